define i64 @if_else(ptr %ints, ptr %floats, ptr %out, i64 %n, i64 %seed) {
entry:
  %slot = alloca i64
  %is_large = icmp sgt i64 %n, 100
  br i1 %is_large, label %large, label %small
large:
  %less = sub i64 %seed, %n
  store i64 %less, ptr %slot
  br label %join
small:
  store i64 %seed, ptr %slot
  br label %join
join:
  %result = load i64, ptr %slot
  ret i64 %result
}
