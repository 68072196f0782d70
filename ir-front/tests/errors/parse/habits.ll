; What people write out of habit from other languages. Each is one mistake, and names stay defined.
@text = constant [3 x i8] c"a\n\0"          ; error: two hex digits
@table = global i8[4] zeroinitializer       ; error at `i8[4]`: `[4 x i8]`
declare i32 @puts(ptr)
define void @g(%n: i32) {                   ; error at `%n`: type comes first
  ret void
}
define i32 @f(i32 %n) {
  i32 %a = add i32 %n, 1                    ; error at `i32`: remove `i32`
  let %b = add i32 %a, 1                    ; error at `let`: remove `let`
  %c := add i32 %b, 1                       ; error at `:=`: expected `=`
  %d = %c * 2                               ; error at `%c`: `mul i32 %c, 2`
  %e = @f(i32 %d)                           ; error at `@f`: called with `call`
  %f = add i32 nsw %e, 1                    ; error at `nsw`: right after the opcode
  %g = call i32 @puts(ptr "hi")             ; error at `"hi"`: no pointer
  %h = icmp eq i32 %f, %g # equal           ; error at `#`: a comment starts with `;`
  %i = icmp eq i32 %a, %b
  br %i, label done, label %done            ; error at `%i`: write `i1 %i` ; error at `done`: write `%done`
done:
  br 7                                      ; error at `7`: write `label %7`
7:
  ret %c                                    ; error at `%c`: write `i32 %c`
}
; ---
define i32 @edges(i32 %0) {
  br label %next
next:
  %a = phi i32 [ %1, 0 ]                    ; error at `0`: follows the value
  %b = phi i32 [ %1, %0 ]                   ; error at `%1, %0`: write `[%0, %1]`
  %c = phi i32 [ 0, %0 ]                    ; error at `%0`: the entry block is `%1`
  %d = phi i32 [ 0, %entry ]                ; error at `%entry`: write `%1`
  %e = add i64 %0, %0                       ; error at `i64`: both operands are `i32`
  ret i32 0
}
; ---
define i32 @nested(i32 %n) {
  %a = add i32 (mul i32 %n, 2), 1           ; error at `mul`: on a line of its own
  %b = add i32 1, (mul i32 %a, 2)           ; error at `mul`: on a line of its own
  %c = add i32 mul i32 %b, 2, 1             ; error at `mul`: on a line of its own
  %d = call i32 @nested(add i32 %c, 1)      ; error at `add`: on a line of its own
  %e = add i32 (call i32 @nested(i32 %d)), 1 ; error at `call`: on a line of its own
  ret (sub i32 %e, 1)                       ; error at `sub`: on a line of its own
}
