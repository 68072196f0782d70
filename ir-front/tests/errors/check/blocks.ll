define i32 @falls_through(i32 %n) {
entry: ; error: control never falls through, so end it with `br label %next`
  %a = add i32 %n, 1
next:
  %b = phi i32 [%a, %entry]
  ret i32 %b
}

define void @open_end() {
entry: ; error: end it with `ret void`
  %a = add i32 1, 1
}

define void @loops_to_entry() {
entry:
  br label %entry ; error at `%entry`: the entry block, which nothing may branch to
}

define void @cases(i8 %n) {
  switch i8 %n, label %done [
    i8 -1, label %done
    i8 255, label %done ; error at `255`: already has a case
  ]
done:
  ret void
}

define i32 @phis(i1 %c) {
entry:
  br i1 %c, label %then, label %join
then:
  br i1 %c, label %join, label %join
join:
  %good = phi i32 [0, %entry], [1, %then], [1, %then]
  %missing = phi i32 [1, %then], [1, %then] ; error at `phi`: add `[…, %entry]`
  %once = phi i32 [0, %entry], [1, %then] ; error at `phi`: must list it 2 times
  %stranger = phi i32 [0, %join], [1, %then], [1, %then] ; error at `%join`: its predecessors are `%entry`, `%then`
  %differs = phi i32 [0, %entry], [1, %then], [2, %then] ; error at `2`: must have the same value
  %twice = phi i32 [0, %entry], [0, %entry], [1, %then], [1, %then] ; error: lists `%entry` again
  %sum = add i32 %good, 1
  %late = phi i32 [0, %entry], [1, %then], [1, %then] ; error at `phi`: move it up
  ret i32 %sum
}

define void @after_the_end() {
entry:
  ret void
  %x = add i32 1, 1 ; error: it follows the end of another block
}
