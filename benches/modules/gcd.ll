define i64 @gcd(ptr %ints, ptr %floats, ptr %out, i64 %n, i64 %seed) {
entry:
  %is_done = icmp eq i64 %n, 0
  br i1 %is_done, label %done, label %again
done:
  ret i64 %seed
again:
  %rest = urem i64 %seed, %n
  %result = call i64 @gcd(ptr %ints, ptr %floats, ptr %out, i64 %rest, i64 %n)
  ret i64 %result
}
