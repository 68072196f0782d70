declare void @a() nounwnd                           ; error at `nounwnd`: did you mean `nounwind`?
declare void @b(ptr noalais %p, i32 zeroex)         ; error at `noalais`: `noalias` ; error at `zeroex`: `zeroext`
declare dso_locl void @c()                          ; error at `dso_locl`: did you mean `dso_local`?
declare void @d() nothing_like_it(1) cold           ; error at `nothing_like_it`: unknown attribute
declare void @e(ptr byval %p)                       ; error at `byval`: `byval(%T)`
declare void @f(ptr dereferenceable(0))             ; error: at least one byte
declare void @g(ptr align 6)                        ; error at `6`: a power of two
declare void @h() memory(raed)                      ; error at `raed`: did you mean `read`?
declare void @i() memory(argmem: read, write)       ; error at `write`: comes first
declare void @j() memory(heap: read)                ; error at `heap:`: `argmem:`
declare void @k(ptr captures(none, address))        ; error at `address`: cannot be combined
declare void @l(i8 range(i8 0, 256))                ; error at `256`: does not fit in `i8`
declare void @m(i8 range(i8 -1, 255))               ; error: must differ
declare void @n(float nofpclass(big))               ; error at `big`: a class of floats
declare void @o(ptr initializes((0, 4), (4, 8)))    ; error at `(4, 8)`: gaps between them
declare ptr @p(i64) allocsize(0, 0)                 ; error at `0`: different parameters
declare ptr @q() allockind("new")                   ; error at `"new"`: `realloc`
declare void @r() nounwind unnamed_addr             ; error at `unnamed_addr`: comes earlier
declare void @s() nonnull                           ; error at `nonnull`:
attributes #0 = { noinlne "key"="value" }           ; error at `noinlne`: did you mean `noinline`?
attributes #1 = { }                                 ; error at `#1`: cannot be empty
attributes #2 = { cold, hot }                       ; error at `,`: expected an attribute or `}`
; ---
; As in LLVM, a group that is never defined means nothing.
declare void @f() #7
