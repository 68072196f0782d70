@table = constant [4 x i32] zeroinitializer
@elsewhere = external global [0 x i32]
@callback = global ptr null
%empty = type { i8 }

declare i32 @printf(ptr, ...)
declare i32 @unprototyped(...)
declare i32 @twice(i32)
declare fastcc void @quick()
declare void @fill(ptr)

define void @arithmetic(i32 %n, <2 x i32> %v) {
  %a = shl i32 %n, 32 ; error at `32`: the amount must be from 0 to 31
  %b = lshr i32 %n, -1 ; error at `-1`: by -1 gives poison
  %c = ashr <2 x i32> %v, splat (i32 40) ; error: by 40 gives poison
  %d = sdiv i32 %n, 0 ; error at `0`: by zero
  %e = urem <2 x i32> %v, <i32 1, i32 0> ; error: by zero
  %f = shl i32 %n, 31
  br i1 false, label %never, label %done
never:
  %g = udiv i32 %n, 0
  br label %done
done:
  ret void
}

define void @calls(ptr %p) {
  call i32 @printf(ptr %p) ; error at `i32`: must state its whole type here: `i32 (ptr, ...)`
  call i64 @twice(i32 1) ; error at `i64`: returns `i32`
  call i32 @twice(i64 1) ; error at `i64`: takes `i32` as argument 1
  call i32 @twice() ; error at `@twice`: takes 1 argument, but this call has 0
  call i32 @twice(i32 1, i32 2) ; error at `2`: takes 1 argument
  call void @quick() ; error at `@quick`: write `fastcc`
  call void @callback() ; error at `@callback`: is a variable
  call i32 (i32, ...) @unprototyped(i32 1)
  call i32 (i32, ...) @twice(i32 1)
  ret void
}

define void @memory(i64 %i) {
  %array = alloca [4 x i32]
  %unwritten = alloca i32
  %escapes = alloca i32
  %class = alloca %empty
  %end = getelementptr [4 x i32], ptr %array, i64 0, i64 4
  store i32 0, ptr %end ; error at `%end`: `%array` has 16 bytes, but this writes 4 bytes at offset 16
  %last = getelementptr i32, ptr %end, i64 -1
  store i32 0, ptr %last
  %wide = load i64, ptr %last ; error: reads 8 bytes at offset 12
  %before = load i8, ptr getelementptr (i8, ptr @table, i64 -1) ; error: at offset -1
  call void @llvm.memset.p0.i64(ptr %array, i8 0, i64 17, i1 false) ; error: writes 17 bytes
  %some = getelementptr i32, ptr @table, i64 %i
  store i32 0, ptr %some ; error at `%some`: `@table` is `constant`
  %a = load i32, ptr %unwritten ; error at `%unwritten`: is never written
  call void @fill(ptr %escapes)
  %b = load i32, ptr %escapes
  %c = load i8, ptr %class
  %d = load i32, ptr getelementptr (i32, ptr @elsewhere, i64 9)
  ret void
}

define void @unrolled(i1 %impossible) "target-cpu"="x86-64" "stack-protector-buffer-size"="8" {
  br i1 %impossible, label %fifth, label %done
fifth:
  %a = load i32, ptr getelementptr (i32, ptr @table, i64 4)
  br label %done
done:
  ret void
}
; ---
; allow undefined_behavior
define i32 @allowed(i32 %n) {
  %r = sdiv i32 %n, 0
  ret i32 %r
}
; ---
define i32 @handwritten_simd(i1 %c, i32 %n) "target-cpu"="x86-64" "target-features"="+avx2" {
  %slot = alloca i32
  br i1 %c, label %then, label %done
then:
  %a = shl i32 %n, 40 ; error: put `#[allow(undefined_behavior)]` on the `mod`
  %b = load i32, ptr %slot ; error: is never written
  br label %done
done:
  ret i32 0
}
; ---
define i32 @signed_by_a_compiler() "target-cpu"="x86-64" {
  %slot = alloca i32
  %x = load i32, ptr %slot
  ret i32 %x
}
!llvm.ident = !{!0}
!0 = !{!"a compiler"}
; ---
declare i32 @printf(ptr, ...)
declare void @log(float, ...)
@number = constant [7 x i8] c"%%%+4d\00"
@narrow = constant [14 x i8] c"%c %hhd %hx%s\00"
@padded = constant [6 x i8] c"%*.1f\00"
@numbered = constant [5 x i8] c"%1$c\00"

define void @own(i32 %count, ...) {
  ret void
}
define void @promotions(ptr %p, half %h, float %f, double %d, i1 %bit, i8 %byte, i16 %short) {
  call i32 (ptr, ...) @printf(ptr %p, float %f) ; error at `float`: widen it with `fpext`
  call void (float, ...) @log(float %f, double %d, half %h) ; error at `half`: to `double`
  call i32 (ptr, ...) @printf(ptr @number, i8 %byte) ; error at `i8`: `sext` or `zext`
  call i32 (ptr, ...) @printf(ptr @number, i1 %bit) ; error at `i1`: to `i32`
  call i32 (ptr, ...) @printf(ptr @number, i8 -1) ; error at `i8`: to `i32`
  call i32 (ptr, ...) @printf(ptr @padded, i16 %short, double %d) ; error at `i16`: to `i32`
  call i32 (ptr, ...) @printf(ptr @number, i8 signext %byte)
  call i32 (ptr, ...) @printf(ptr @number, i8 7)
  call i32 (ptr, ...) @printf(ptr @narrow, i8 %byte, i8 %byte, i16 %short, ptr %p)
  call i32 (ptr, ...) @printf(ptr @numbered, i8 %byte)
  call i32 (ptr, ...) @printf(ptr %p, i8 %byte)
  call void (i32, ...) @own(i32 1, float %f)
  ret void
}
define void @struct_of_one_float(float %f) noinline optnone "stack-protector-buffer-size"="8" {
  call void (float, ...) @log(float %f, float %f)
  ret void
}
; ---
@bytes = global [2305843009213693951 x i8] zeroinitializer
define void @huge_offsets() {
  %slots = alloca [2305843009213693951 x i8], i64 -1
  %last = getelementptr i8, ptr @bytes, i64 9223372036854775807
  store i64 0, ptr %last ; error: at offset 9223372036854775807
  %wrapped = getelementptr i64, ptr %last, i64 -9223372036854775808
  store i64 0, ptr %wrapped
  call void @llvm.memset.p0.i64(ptr %last, i8 0, i64 -1, i1 false) ; error: writes 18446744073709551615 bytes
  call void @llvm.memset.p0.i64(ptr %slots, i8 0, i64 -1, i1 false)
  ret void
}
