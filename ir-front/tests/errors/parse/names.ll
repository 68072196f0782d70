%Point = type { i32, i32 }
@total = global i32 0
define i32 @first(i32 %count, i32 %private) {
entry:
  %a = add i32 %cuont, 1                  ; error at `%cuont`: did you mean `%count`?
  %b = add i32 %cuont, %a
  %c = load i32, ptr %total               ; error at `%total`: did you mean the global `@total`?
  %d = load i32, ptr @totl                ; error at `@totl`: did you mean `@total`?
  %e = alloca %point                      ; error at `%point`: did you mean `%Point`?
  %f = call i32 @puts(ptr %e)             ; error at `@puts`: needs a `declare`
  br label %exti                          ; error at `%exti`: the label `%exti` is not defined; did you mean `%exit`?
exit:
  ret i32 %b
}
define i32 @second() {
  ret i32 %private                        ; error at `%private`: names are local to their function
}
; ---
define i32 @twice(i32 %a, i32 %a) {       ; error at `%a`: defined twice
top:
  %x = add i32 1, 2
  %x = add i32 %x, 1                      ; error at `%x`: assigned only once
  br label %end
end:
  ret i32 %x
end:                                      ; error at `end:`: the first definition is at line
  ret i32 0
}
declare i32 @twice(i32, i32)              ; error at `@twice`: needs no `declare`
%T = type { i8 }
%T = type { i16 }                         ; error at `%T`: defined twice
$c = comdat any
$c = comdat any                           ; error at `$c`: defined twice
!0 = !{}
!0 = !{}                                  ; error at `!0`: defined twice
; ---
define i32 @numbers(i32 %0) {
  %1 = add i32 %0, 1                      ; error at `%1`: the entry block, which has no label
  %2 = add i32 %1, 1
  %9 = add i32 %2, 1
  %5 = add i32 %9, 1                      ; error at `%5`: `%10` or greater
  %6 = add i32 %5, 1
  ret i32 %6
}
@4 = global i8 0
@2 = global i8 0                          ; error at `@2`: `@5` or greater
; ---
; Whatever has no name takes the next number, and there may be gaps.
define i32 @implied(i32, i32 %4) {
  add i32 %0, %4
  br label %7
  %"8" = add i32 %6, 1
  ret i32 %"8"
}
; ---
@g = global i8 0, comdat($grup), !kind !3 ; error at `$grup`: did you mean `$group`? ; error at `!3`: not defined
$group = comdat any
@"a\00b" = global i8 0                    ; error: NUL
; ---
%List = type { i32, %List }               ; error at `%List`: holds itself
%A = type { [2 x %B] }                    ; error at `%A`: holds itself
%B = type { %A }
%Fine = type { i32, %Fine* }
@list = global %List zeroinitializer
@early = external global %Word
%Word = type i32                          ; error at `%Word`: must be defined before it is used
%Byte = type i8
@byte = global %Byte 7
; ---
@größe = global i8 0                      ; error at `@größe`: not ASCII needs quotes
; ---
define i8 @f(i8 %a) {
  %größe = add i8 %a, 1                   ; error at `%größe`: not ASCII needs quotes
  %b = add i8 %a，1                       ; error at `，`: IR is ASCII
  ret i8 %größe                           ; error at `%größe`: not ASCII needs quotes
}
