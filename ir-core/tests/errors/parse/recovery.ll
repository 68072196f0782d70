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
