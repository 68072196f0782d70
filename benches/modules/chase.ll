; Each load waits for the one before.
define i64 @chase(ptr %ints, ptr %floats, ptr %out, i64 %n, i64 %seed) {
entry:
  br label %loop
loop:
  %i = phi i64 [0, %entry], [%next, %loop]
  %link = phi i64 [%seed, %entry], [%wide, %loop]
  %moved = add i64 %link, %i
  %index = and i64 %moved, 4095
  %at = getelementptr inbounds i32, ptr %ints, i64 %index
  %value = load i32, ptr %at
  %wide = zext i32 %value to i64
  %next = add nuw i64 %i, 1
  %more = icmp ult i64 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret i64 %wide
}
