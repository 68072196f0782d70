define i64 @total(ptr %ints, ptr %floats, ptr %out, i64 %n, i64 %seed) {
entry:
  br label %loop
loop:
  %i = phi i64 [0, %entry], [%next, %loop]
  %before = phi i64 [0, %entry], [%sum, %loop]
  %at = getelementptr inbounds i32, ptr %ints, i64 %i
  %value = load i32, ptr %at
  %wide = zext i32 %value to i64
  %sum = add i64 %before, %wide
  %next = add nuw i64 %i, 1
  %more = icmp ult i64 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret i64 %sum
}
