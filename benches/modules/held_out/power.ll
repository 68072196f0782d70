define internal i64 @raise(i64 %base, i64 %exponent) {
entry:
  %is_zero = icmp eq i64 %exponent, 0
  br i1 %is_zero, label %one, label %halve
one:
  ret i64 1
halve:
  %square = mul i64 %base, %base
  %half = lshr i64 %exponent, 1
  %rest = call i64 @raise(i64 %square, i64 %half)
  %is_odd = trunc i64 %exponent to i1
  %factor = select i1 %is_odd, i64 %base, i64 1
  %result = mul i64 %rest, %factor
  ret i64 %result
}

define i64 @power(ptr %ints, ptr %floats, ptr %out, i64 %n, i64 %seed) {
  %exponent = add i64 %seed, %n
  %result = call i64 @raise(i64 %seed, i64 %exponent)
  ret i64 %result
}
