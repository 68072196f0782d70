; It's text, so a comment can hold anything: 1) first
define i32 @square(i32 %x) {
  %r = mul i32 %x, %x
  ret i32 %r
}
