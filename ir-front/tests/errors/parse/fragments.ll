; grammar: instruction
switch i32 #tag, label #otherwise [ #(i32 #keys, label #arms)* ]
; ---
; grammar: instruction
call _ #callee(i32 1, #(_ noundef #args),*) #0, !kind !0
attributes #0 = { cold }
!0 = !{}
; ---
; grammar: instruction
phi #ty #([#values, #blocks]),*
; ---
; grammar: instruction
phi #ty
; ---
; grammar: instruction
%named = getelementptr inbounds %struct.elsewhere, ptr @#name, i32 0, #(i32 #indices),*
; ---
; grammar: instruction
#cast nuw i64 #x to #ty
; ---
; grammar: blocks
  %0 = #op nsw #ty #x, 1
  %1 = icmp #predicate #ty %0, #y
  %slot = alloca { i8, #(#fields),* }, align #n
  %v = load <#lanes x float>, ptr @elsewhere
  %e = extractvalue _ #pair, #index
  br i1 %1, label %then, label #other
then:
  %r = rust i32 (%0, %then) {}
  rust void () {}
  yield? %r, %then, i32 7
; ---
; grammar: function
define private #ty @#name(#ty %x, #(#types),*) {
  ret #ty %x
}
; ---
; grammar: blocks
  call void #f(#(i32 1),*)                ; error: has no splice
  call void #f(#(#(i32 #x),*),*)          ; error at `#(`: do not nest
  %a = add #x, 1                          ; error at `#x`: write `_ #x`
  %b = rust i32 (i32 %a) {}               ; error at `i32`: with no type
  yield %b                                ; error at `yield`: must be the last
  ret void
; ---
; grammar: instruction
add i32 #x, 1
ret void                                  ; error at `ret`: `ir!(builder => { … })`
; ---
; grammar: function
declare void @f(#(#types %x),*)           ; error at `%x`: has no name
; ---
; grammar: function
declare void @f()
@g = global i8 0                          ; error at `@g`: expected the end of the fragment
; ---
; grammar: blocks
  %a = add i32 %count, 1                  ; error at `%count`: spliced with `#`
  %b = add i32 width, 1                   ; error at `width`: a Rust variable is written `#width`
  %c = rust { width }                     ; error at `{`: expected a type and the values
  %d = rust i32 { width }                 ; error at `{`: expected the values that the block uses
  %e = rust { i32, { i1 } } () {}
  %a                                      ; error at `%a`: write `yield %a`
; ---
; A module splices data, and nothing else.
@table = constant [#len x i32] #values
define i32 @f(i32 %a) {
  %x = udiv i32 %a, #divisor
  %y = add #ty %x, 1                      ; error at `#ty`: a type can be spliced in a fragment
  %z = add _ %x, 1                        ; error at `_`: belongs in a fragment
  %h = rust i32 () {}                     ; error at `rust`: belongs in a fragment
  call void #callee()                     ; error at `#callee`: a callee can be spliced
  yield %x                                ; error at `yield`: at the end of a fragment
}
; ---
; grammar: instruction
add i64 #s.a, 1                           ; error at `.a`: splice an expression in braces
; ---
; grammar: blocks
#(store i8 #values, ptr #p)*              ; error at `#(`: repeat instructions with a loop in Rust
