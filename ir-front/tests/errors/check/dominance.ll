define i32 @one_arm(i1 %c) {
entry:
  br i1 %c, label %then, label %else
then:
  %x = add i32 1, 2
  %y = add i32 3, 4
  br label %join
else:
  br label %join
join:
  %r = phi i32 [0, %then], [%y, %else] ; error at `%y`: the path `%entry` -> `%else` -> `%join` skips
  ret i32 %x ; error at `%x`: the path `%entry` -> `%else` -> `%join` skips its definition
}

define i32 @order() {
  %i = add i32 %i, 1 ; error at `%i`: used in its own definition
  %a = add i32 %b, 1 ; error at `%b`: used before it is defined
  %b = add i32 1, 1
  ret i32 %a
}

define i32 @later_in_the_text_and_in_dead_code() {
entry:
  br label %define
use:
  ret i32 %x
define:
  %x = add i32 1, 1
  br label %use
dead:
  %y = add i32 %y, %x
  br label %dead
}

declare i32 @throws()

define i32 @unwinds() personality ptr @throws {
entry:
  %r = invoke i32 @throws() to label %fine unwind label %pad
fine:
  %s = phi i32 [%r, %entry]
  ret i32 %r
pad:
  %e = landingpad { ptr, i32 } cleanup
  ret i32 %r ; error at `%r`: the path `%entry` -> `%pad` skips
}
