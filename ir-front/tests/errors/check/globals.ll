$group = comdat any
@a = private hidden global i32 0 ; error: cannot be `hidden`
@b = common global i32 1 ; error at `1`: must start as zero
@c = appending global i32 0 ; error: cannot have `appending` linkage
@d = external global i32, comdat($group) ; error: cannot be in a comdat
@e = global <vscale x 2 x i32> zeroinitializer ; error: a type of fixed size
@f = dllimport global i32 0 ; error: cannot be defined here
@llvm.global_ctors = appending global [1 x ptr] [ptr @declared] ; error: `{ i32, ptr, ptr }`
@llvm.used = global [1 x ptr] [ptr @a] ; error: must have `appending` linkage

@to_nothing = alias i32, ptr @declared ; error at `@declared`: is not defined in this module
@one = alias i32, ptr @other ; error: standing for itself
@other = alias i32, ptr @one
@chosen = ifunc void (), ptr @declared ; error at `@declared`: a resolver must be

declare void @declared()
declare internal void @nowhere() ; error: a declaration cannot have `internal` linkage
declare fastcc void @variadic(...) ; error: cannot be variadic
declare void @takes(token) ; error at `token`: only an intrinsic
