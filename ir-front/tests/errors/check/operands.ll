@count = global i32 0

define i64 @widths(i32 %n, i64 %m, double %d) {
  %w = add i64 %n, 1 ; error at `%n`: `%n` is `i32`, but this `add` takes `i64`; widen it with `sext i32 %n to i64` or `zext`
  %x = mul i32 %w, 2
  %t = icmp eq i32 %n, %m ; error at `%m`: narrow it with `trunc i64 %m to i32`
  %f = fadd double %d, %n ; error at `%n`: `sitofp i32 %n to double` or `uitofp`
  ret i64 %n ; error at `%n`: is used as `i64`; write `i32`, or widen it
}

define i32 @addresses() {
  %slot = alloca i32
  store i32 1, ptr %slot
  %a = add i32 %slot, 1 ; error at `%slot`: `load i32, ptr %slot`
  %b = add i32 @count, 1 ; error at `@count`: `load i32, ptr @count`
  %c = add ptr %slot, %slot ; error at `ptr`: `getelementptr`
  store ptr %slot, i32 1 ; error at `1`: the value comes first
  ret i32 %a
}

define void @opcodes(i32 %n, double %d) {
  %a = add double %d, %d ; error at `double`: use `fadd`
  %b = fdiv i32 %n, %n ; error at `i32`: use `sdiv` or `udiv`
  %c = icmp eq double %d, %d ; error: use `fcmp`
  %e = fcmp oeq i32 %n, %n ; error: use `icmp`
  %f = select i32 %n, i32 1, i32 2 ; error at `%n`: needs an `i1` condition
  %g = select i1 true, i32 1, i64 2 ; error at `2`: the other choice
  ret i32 %n ; error at `%n`: the function returns `void`
}

define i32 @casts(i32 %n, ptr %p, <4 x i32> %v) {
  %a = zext i32 %n to i8 ; error at `i8`: use `trunc`
  %b = trunc i32 %n to i32 ; error: use the value as it is
  %c = bitcast i32 %n to double ; error: keeps the number of bits
  %d = bitcast ptr %p to i64 ; error: use `ptrtoint`
  %e = sext <4 x i32> %v to <2 x i64> ; error: keeps the number of elements
  %f = ptrtoaddr ptr %p to i32 ; error at `i32`: which is `i64`
  ret void ; error at `ret`: this `ret` has no value
}

define void @labels(i32 %n) {
entry:
  %a = add i32 %next, 1 ; error at `%next`: is a label
  br i1 %n, label %next, label %next ; error at `%n`: `icmp ne i32 %n, 0`
next:
  br label %n ; error at `%n`: takes a label
}
