%opaque = type opaque
@a = global double 1 ; error at `1`: write `1.0`
@b = global float 0x3FB999999999999A ; error at `0x3FB999999999999A`: the nearest `float` is `f0x3DCCCCCD`
@c = global ptr 0 ; error at `0`: write `null`
@d = global i32 true ; error at `true`: write `1`
@e = global [3 x i8] c"hello" ; error: this string has 5 bytes; write `[5 x i8]`
@f = global [3 x i8] c"hi" ; error: end the string with `\00`
@g = global ptr c"hi" ; error: put the string in a global
@h = global [2 x i32] [i32 1, i64 2] ; error at `i64`: holds `i32` there
@i = global [2 x i32] [i32 1] ; error: has 2 elements, but this constant has 1
@j = global { i32 } [i32 1] ; error: write it in `{…}`
@k = global <2 x i32> 1 ; error: `splat (…)`
@l = global i32 ptrtoint (ptr @a to i64) ; error: expected `i32`, but this `ptrtoint` gives `i64`
@m = global ptr addrspace(1) @a ; error at `@a`: of type `ptr`
@n = global %opaque undef ; error: needs a type of fixed size
@o = global ptr blockaddress(@function, %entry) ; error: the entry block has no address

define void @function() {
entry:
  ret void
}
; ---
@missing = global ptr blockaddress(@f, %nowhere)    ; error: has no block `%nowhere`
@value = global ptr blockaddress(@f, %x)            ; error: has no block `%x`
@declared = global ptr blockaddress(@g, %next)      ; error: a function that is defined here
@fine = global ptr blockaddress(@f, %next)
declare void @g()
define void @f() {
  %x = add i8 1, 1
  br label %next
next:
  ret void
}
