define internal i64 @inner(i64 %turns) {
entry:
  br label %loop
loop:
  %state = phi i64 [ 1, %entry ], [ %next, %loop ]
  %left = phi i64 [ %turns, %entry ], [ %fewer, %loop ]
  %scaled = mul i64 %state, 31
  %next = xor i64 %scaled, %left
  %fewer = sub i64 %left, 1
  %done = icmp eq i64 %fewer, 0
  br i1 %done, label %exit, label %loop
exit:
  ret i64 %next
}
