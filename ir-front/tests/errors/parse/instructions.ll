; Each mistake is reported once, and the uses of its result are not.
define i32 @punctuation(i32 %a, i32 %b, ptr %p) {
  %comma = add i32 %a %b                  ; error at `%b`: expected `,`, found `%b`
  %operand = add i32 %comma,              ; error at `,`: expected a value after `,`
  %third = add i32 %operand, %a, %b       ; error at `%b`: this `add` is complete
  %twice = add i32 %third, i32 %b         ; error at `i32`: the type is written only once
  %untyped = add %a, %twice               ; error at `%a`: write `i32 %a`
  %bare = add i32 a, %untyped             ; error at `a`: a local is written `%a`
  plain = add i32 %bare, 1                ; error at `plain`: write `%plain`
  @global = add i32 %plain, 1             ; error at `@global`: write `%global`
  %equals add i32 %global, 1              ; error at `add`: expected `=`
  %trailing = add i32 %equals, 1,         ; error at `,`: does not end with a comma
  %copy = 5                               ; error at `5`: only an instruction's result gets a name
  %stored = store i32 %copy, ptr %p       ; error at `%stored`: a `store` has no value to name
  store i32 %stored ptr %p                ; error at `ptr`: expected `,`
  store i32 1, %p                         ; error at `%p`: write `ptr %p`
  %nested = add i32 %a, mul i32 %a, %b    ; error at `mul`: cannot stand inside another instruction
  %cast = sext i32 %nested, i64           ; error at `,`: expected `to` and a type
  ret %trailing                           ; error at `%trailing`: expected a type before
}
; ---
define i1 @words(i32 %a, double %d) {
  %x = ad i32 %a, 1                       ; error at `ad`: did you mean `add`?
  %q = div i32 %x, 2                      ; error at `div`: `sdiv` (signed), `udiv` (unsigned)
  %n = not i32 %q                         ; error at `not`: `xor i32 %x, -1`
  %i = add int %n, 1                      ; error at `int`: write `i32`
  %f = fadd f64 %d, 1.0                   ; error at `f64`: write `double`
  %g = fadd doubel %f, 1.0                ; error at `doubel`: did you mean `double`?
  %e = add exact i32 %i, 1                ; error at `exact`: `add` does not take `exact`, which is for `udiv`
  %w = add nws i32 %e, 1                  ; error at `nws`: did you mean `nsw`?
  %c = icmp gt i32 %w, 0                  ; error at `gt`: `sgt` for signed integers or `ugt`
  %k = fcmp eq double %g, 0.0             ; error at `eq`: write `oeq`
  %m = icmp i32 %a, 0                     ; error at `i32`: expected a predicate
  %t = and i1 %c, tru                     ; error at `tru`: did you mean `true`?
  %v = extractvalue { i1 } poison, i32 0  ; error at `i32`: remove its type
  return i1 %t                            ; error at `return`: write `ret`
}
; ---
define void @memory(ptr %p) {
  %old = load i32* %p                     ; error at `i32*`: write `load i32, ptr %p`
  %half = load i32 %p                     ; error at `i32`: write `load i32, ptr %p`
  %none = load %p                         ; error at `%p`: as in `load i32, ptr %p`
  %at = getelementptr [2 x i8]* %p, i32 0 ; error: write `getelementptr [2 x i8], ptr %p`
  %three = alloca i32, align 3            ; error at `3`: a power of two
  %huge = alloca i32, align 8589934592    ; error at `8589934592`: from 0 to 4294967296
  %slot = alloca i32, aling 4             ; error at `aling`: did you mean `align`?
  store i32 %old, ptr %at align 4         ; error at `align`: expected `,` before `align`
  store atomic i32 1, ptr %p release      ; error at `store`: must state its alignment
  store i32 1, ptr %p release, align 4    ; error at `release`: write `store atomic`
  fence seqcst                            ; error at `seqcst`: did you mean `seq_cst`?
  store ptr null, void* %p                ; error at `void*`: write `ptr`
  store ptr null, ptr* %p                 ; error at `ptr*`: write `ptr`
  ret                                     ; error at `ret`: or `void`
}
; ---
declare i32 @get()
declare void @put(i32)
define void @calls() {
  %a = call @get()                        ; error at `@get`: the type of the result
  %b = call i32 get()                     ; error at `get`: write `@get`
  %c = call void @put(i32 %a)             ; error at `%c`: of type `void` has no value
  call void @put(7)                       ; error at `7`: as in `i32 7`
  call void @put(i32 %b,)                 ; error at `,`: does not end with a comma
  call void @put(i32 %c                   ; error at `%c`: expected `,` or `)` after
  call i32 @get                           ; error at `@get`: expected `(` after
  call void @put(i32 1, ...)              ; error at `...`: only a `musttail call`
  ret void
}
; ---
define i32 @branches(i1 %c, i32 %n) {
  br %one                                 ; error at `%one`: write `label %one`
one:
  br i1 %c, label %two                    ; error at `%two`: the label for a false condition
two:
  br i1 %c label %three, label %four      ; error at `label`: expected `,`
%three:                                   ; error at `%three:`: a label is defined as `three:`
  br label four                           ; error at `four`: `%four`
four:
  switch i32 %n, label %six [
    i32 0, label %five,                   ; error at `,`: no commas between them
    i32 1, label %six
  ]
five:
  %p = phi i32 [ 0, label %four ]         ; error at `label`: without `label`
  %q = phi [ 0, %four ]                   ; error at `phi`: the type of the result
  br label %six
six                                       ; error at `six`: a label ends with a colon
  ret i32 0
}
; ---
; A mistake in one instruction does not hide those of the checker in the next.
define i32 @both(i32 %a, i64 %wide) {
  %x = add i32 %a 1                       ; error at `1`: expected `,`
  %y = add i32 %x, %wide                  ; error at `%wide`: i64
  ret i32 %y
}
; ---
; allow undefined_behavior
define void @any_constant_can_be_called() {
  call void null()
  call void poison(ptr undef)
  ret void
}
