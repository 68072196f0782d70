; Saved on Windows, with a comment in Latin-1: déjà vu
define i32 @triple(i32 %x) {
	%r = mul i32 %x, 3
	ret i32 %r
}