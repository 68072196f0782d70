; A mistake does not shift the numbers that follow it.
declare i32 @f(i1)
define i32 @numbers() {
  %1 = i64                                ; error at `i64`: expected an opcode
  %2 call i32 @f(i1 true)                 ; error at `call`: expected `=`
  %3 = call call i32 @f(i1 true)          ; error at `call`: expected a type
  %4 = call i32 @f(i1 false               ; error at `false`: expected `,` or `)`
  br lable %5, !llvm.loop !0              ; error at `lable`: did you mean `label`?
5:
  ret 32 %4                               ; error at `32`: expected a type
}
!0 !{}                                    ; error at `!`: expected `=`
; ---
@array = global 2 x i8] c"hi"             ; error at `2`: expected a type
define i32 (i32) {                        ; error at `i32 (i32)`: the function's name
  ret i32 0
}
; ---
attributes #0 = { "a"="b "c"="d" }        ; error: no closing
attributes #1 = { "e"="f" }
; ---
define void @f() personality (i32)* @f {  ; error at `(`: expected a type
  invoke void @f() to label %done unwind label %pad
pad:
  %caught = landingpad { ptr, i32 } cleanup
  br label %done
done:
  ret void
}
; ---
; A name that was deleted is one mistake.
define i32 @equals_is_left(i32 %n) {
  %a = add i32 %n, %n
  = add i32 %a, 1                         ; error at `=`: expected a name
  ret i32 %b
}
define i32 @numbers_move(ptr %p) {
  call i32 @equals_is_left(i32 0)
  %1 = load i32, ptr %p                   ; error at `%1`: a result with no name
  ret i32 %call
}
define i32 @nothing_is_left(i32 %n) {
  mul i32 %n, 2
  ret i32 %twice                          ; error at `%twice`: `%twice =` may be missing before the `mul`
}
; ---
; Without its `(`, a name runs into the first type.
define i32 @twicei32 %n) {                ; error at `%n`: expected `(`
  ret i32 %n
}
define void @f(ptr %p) {
  call i32 @twice(i32 1)
  call void @fptr %p)                     ; error at `%p`: expected `(`
  ret void
}
; ---
; A broken instruction hides nothing in other blocks.
define i32 @f(i1 %c, ptr %p) {
entry:
  br i1 %c, label %then, label %join
then:
  %x = load i32, ptr %p
  stor i32 1, ptr %p                      ; error at `stor`: did you mean `store`?
  br label %join
join:
  %y = phi i32 [ 0, %entry ]              ; error at `phi`: no value for the edge from `%then`
  %z = add i32 %x, %y                     ; error at `%x`: not defined on every path
  br i1 %c label %last, label %last       ; error at `label`: expected `,`
last:                                     ; error: has no terminator
  %w = phi i32 [ %z, %join ], [ %z, %join ]
  %v = sext i32 %w, i64                   ; error at `,`: expected `to`
}
define i32 @g() {
  %slot = alloca i32
  %v = load i32, ptr %slot                ; error at `%slot`: is never written
  ret i32 %v
}
; ---
; A result that is ignored does not excuse a name.
define i32 @f() {
  call i32 @f(                            ; error at `(`: expected a type
  call i32 @f()
  ret i32 %nothing                        ; error at `%nothing`: is not defined
}
