; One function for each kind of edge.

define i32 @nested(i32 %n) {
entry:
  br label %outer
outer:
  %i = phi i32 [0, %entry], [%i.next, %outer.latch]
  %rows = icmp slt i32 %i, %n
  br i1 %rows, label %inner, label %exit
inner:
  %j = phi i32 [0, %outer], [%j.next, %body]
  %finished = icmp sge i32 %j, %i
  br i1 %finished, label %outer.latch, label %body
body:
  %j.next = add i32 %j, 1
  br label %inner
outer.latch:
  %i.next = add i32 %i, 1
  br label %outer
exit:
  ret i32 %i
}

define void @spin(ptr %flag) {
  br label %wait
wait:
  %set = load volatile i1, ptr %flag
  br i1 %set, label %done, label %wait
done:
  ret void
}

define i32 @classify(i32 %c) {
entry:
  switch i32 %c, label %join [
    i32 9, label %space
    i32 32, label %space
    i32 -1, label %end
    i32 48, label %zero
  ]
space:
  br label %join
end:
  ret i32 -1
zero:
  br label %join
join:
  %kind = phi i32 [0, %entry], [1, %space], [2, %zero]
  ret i32 %kind
}

declare i32 @personality(...)

define void @guarded(ptr %f) personality ptr @personality {
entry:
  invoke void %f() to label %fine unwind label %cleanup
fine:
  ret void
cleanup:
  %exception = landingpad { ptr, i32 } cleanup
  resume { ptr, i32 } %exception
}

define void @"<script>&amp;\22加法"(i1 %"a|{b}") {
"\\N\\l\22: x":
  call void asm "</text>]]>\0A}\0Adefine \00\1B\FF\E2\80\AE", ""()
  br i1 %"a|{b}", label %"循环", label %"\\E5\8A\A0"
"循环":
  br label %"循环"
"\\E5\8A\A0":
  ret void
}
