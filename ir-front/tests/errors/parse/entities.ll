defin i32 @misspelt(i32 %a) {             ; error at `defin`: did you mean `define`?
  ret i32 %a
}
define int @foreign(int %a) {             ; error at `int`: write `i32` ; error at `int`: write `i32`
  ret i32 %a
}
define i32 bare(i32 a) {                  ; error at `bare`: write `@bare` ; error at `a`: write `%a`
  ret i32 %a
}
define @untyped(%a, i32 %b i32 %c) {      ; error at `@untyped`: the type of the result ; error at `%a`: a type before ; error at `i32`: expected `,`
  ret i32 %c
}
define void @empty(void) {                ; error at `void`: remove `void`
  ret void
}
declare void @body() {                    ; error at `{`: write `define`
  ret void
}
define void @bodiless()                   ; error at `)`: `declare`
define void @unopened()                   ; error at `)`: expected `{`
  ret void
}
define void @unclosed() {                 ; error at `{`: no closing `}`
  ret void
define i32 @unreadable(i32 %a, = ) {      ; error at `=`: expected a type
  ret i32 %a
}
define dso_local internal void @order() { ; error at `internal`: must come before `dso_local`
  call i32 @misspelt(i32 1)
  call i32 @foreign(i32 1)
  call i32 @bare(i32 1)
  call i32 @unreadable(i32 1)
  call void @bodiless()
  ret void
}
  ret void                                ; error at `ret`: code belongs inside a function
}
; ---
@kind = i32 0                             ; error at `i32`: expected `global` or `constant`
@const = const i32 0                      ; error at `const`: did you mean `constant`?
@value = global i32                       ; error at `i32`: expected an initial value
@both = external global i32 0             ; error at `0`: remove `external`
@comma = global i32 0 section "s"         ; error at `section`: expected `,`
@elements = global [2 x i32] [1, 2]       ; error at `1`: as in `i32 1`
@text = constant [2 x i8] "hi"            ; error at `"hi"`: write `c"hi"`
@hex = global i32 0xFF                    ; error at `0xFF`: write `u0xFF`
@suffix = global float 1.0f               ; error at `1.0f`: numbers are written as
@exponent = global double 1e5             ; error at `1e5`: `1.0e5`
@long = global half 0xH12345              ; error at `0xH12345`: at most 4 hexadecimal digits
@removed = global i32 mul (i32 2, i32 3)  ; error at `mul`: no longer a constant expression
@local = global ptr %x                    ; error at `%x`: cannot hold the local
@zero = global i0 0                       ; error at `i0`: bits
@holes = global [2 x void] undef          ; error at `[2 x void]`: cannot hold
%Field = type { i8, void }                ; error at `void`: cannot hold
%Missing = { i8 }                         ; error at `{`: expected `type`
%sigil = global i32 0                     ; error at `%sigil`: write `@sigil`
@uses = global [4 x ptr] [ptr @kind, ptr @value, ptr @elements, ptr @sigil]
@typed = external global %Missing
target datalayout = "e-zz"                ; error at `"e-zz"`:
!0 = metadata !{i32 1}                    ; error at `metadata`: remove `metadata`
!1 = !{"text"}                            ; error at `"text"`: starts with `!`
; ---
@a = constant [2 x i8] c"hi               ; error: a string here has no closing
@b = constant [2 x i8] c"ho"
@c = global ptr @a
; ---
@a = global i8 0 /* open                  ; error: this comment has no closing
; ---
@a = global i8 0，align 1                  ; error at `，`: IR is ASCII
; ---
; What the model has no form for is refused once, by name.
@a = global i8 0, partition "p"           ; error at `partition`: does not support `partition`
@b = global i8 0, partition "q"
@c = global i8 0, code_model "large"      ; error at `code_model`: does not support `code_model`
@e = global ptr ptrauth (ptr @a, i32 0)   ; error at `ptrauth`: `ptrauth` constants
declare void @f(target("spirv.Event"))    ; error at `target`: target extension types
uselistorder ptr @a, { 1, 0 }             ; error at `uselistorder`: `uselistorder` directives
^0 = flags: 8                             ; error at `^0`: summary entries
^1 = blockcount: 1
define void @g() personality ptr null {
  invoke void @g() to label %done unwind label %pad
pad:
  %token = cleanuppad within none []      ; error at `cleanuppad`: funclets
  cleanupret from %token unwind to caller
done:
  ret void
}
