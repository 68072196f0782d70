define i64 @scramble(ptr %ints, ptr %floats, ptr %out, i64 %n, i64 %seed) {
  %sum = add i64 %seed, %n
  %high = lshr i64 %sum, 33
  %folded = xor i64 %sum, %high
  %result = mul i64 %folded, 6364136223846793005
  ret i64 %result
}
