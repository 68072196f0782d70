%opaque = type opaque

declare void @a(i32 nonnull) ; error at `nonnull`: applies to pointers, but this is `i32`
declare void @b(ptr zeroext) ; error at `zeroext`: applies to integers
declare void @c(i8 signext zeroext) ; error at `zeroext`: exclude each other
declare void @d(ptr nounwind) ; error at `nounwind`: write it after the parameters
declare void @e(ptr byval(%opaque)) ; error: needs a type with a size
declare void @f(ptr byval(i8) sret(i8)) ; error at `sret(i8)`: exclude each other
declare void @g(ptr nest, ptr nest) ; error: only one parameter
declare i32 @h(ptr sret(i8)) ; error: must return `void`
declare i32 @i(i64 returned) ; error: the result's type
declare void @j(i32 range(i8 0, 2)) ; error: is of `i8`, but the value is of `i32`
declare noundef void @k() ; error at `noundef`: applies to values
declare void @l() noinline alwaysinline ; error at `alwaysinline`: exclude each other
declare ptr @m(i64) allocsize(1) ; error: must name integer parameters
declare void @n() "frame-pointer"="yes" ; error: takes one of `"all"`
declare void @o() nonnull ; error at `nonnull`: does not apply to a function
declare void @shares() #0
declare void @shares_too() #0
declare void @old(ptr nocapture) readonly

attributes #0 = { optnone } ; error at `optnone`: needs `noinline`

define i32 @naked(i32 %n) naked {
  ret i32 %n ; error at `%n`: cannot use its parameters
}
