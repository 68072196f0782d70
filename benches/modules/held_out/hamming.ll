define i64 @hamming(ptr %ints, ptr %floats, ptr %out, i64 %n, i64 %seed) {
entry:
  %key = trunc i64 %seed to i32
  br label %loop
loop:
  %i = phi i64 [0, %entry], [%next, %loop]
  %before = phi i32 [0, %entry], [%sum, %loop]
  %at = getelementptr inbounds i32, ptr %ints, i64 %i
  %value = load i32, ptr %at
  %different = xor i32 %value, %key
  %distance = call i32 @llvm.ctpop.i32(i32 %different)
  %sum = add i32 %before, %distance
  %next = add nuw i64 %i, 1
  %more = icmp ult i64 %next, %n
  br i1 %more, label %loop, label %done
done:
  %result = zext i32 %sum to i64
  ret i64 %result
}
