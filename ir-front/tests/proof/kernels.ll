; The plain part of the C library.
declare float @expf(float) noreturn
declare double @ldexp(double, i32)
declare double @sinf(double)
declare double @lgamma(double)
declare extern_weak double @cos(double)
declare i32 @memcmp(ptr, ptr, i64)
declare ptr @memchr(ptr, i32, i64)
declare i64 @strlen(ptr)
@padded = constant { i8, i32 } { i8 1, i32 2 }

define void @maths(float %x, double %y) {
  call float @expf(float %x)
  call double @ldexp(double %y, i32 3)
  call double @sinf(double %y) ; refused: the type that the C library gives it
  call double @lgamma(double %y) ; refused: nor one of the C library's
  call double @cos(double %y) ; refused: does not cover
  call i64 @llvm.lround.i64.f64(double %y)
  call i32 @llvm.llrint.i32.f64(double %y) ; refused: the types that C has it in
  call { double, i64 } @llvm.frexp.f64.i64(double %y) ; refused: the types that C has it in
  call double @expf(double %y) ; refused: another type
  ret void
}

define void @bytes(ptr %slice, i64 %len) {
  call i32 @memcmp(ptr %slice, ptr %slice, i64 %len) ; hazard: out of bounds
  call i64 @strlen(ptr %slice) ; hazard: out of bounds
  %found = call ptr @memchr(ptr %slice, i32 0, i64 %len) ; hazard: out of bounds
  load i8, ptr %found ; hazard: does not stem
  ret void
}

define void @other_bytes(ptr %slice, i64 %len, ptr %raw) {
  call i32 @memcmp(ptr %slice, ptr %raw, i64 %len) ; refused: does not stem
  call i64 @strlen(ptr @padded) ; refused: padding
  ret void
}

; === `strlen` is guarded with the real `memchr`.
declare i64 @strlen(ptr)
@memchr = constant i8 0

define void @shadowed(ptr %ref) {
  call i64 @strlen(ptr %ref) ; refused: another meaning
  ret void
}

; === Its guard would pass `memchr` a pointer, and not a copy.
declare i64 @strlen(ptr)
declare ptr @memchr(ptr byval(i8), i32, i64)

define void @misdeclared(ptr %ref) {
  call i64 @strlen(ptr %ref) ; refused: whose declaration
  ret void
}

; === Atomics that Rust shares.
define void @atomics(ptr %ref_atomic, ptr %ref_mut) {
  atomicrmw add ptr %ref_atomic, i32 1 monotonic
  load i32, ptr %ref_atomic ; refused: not an atomic access of its size
  load atomic i16, ptr %ref_atomic monotonic, align 2 ; refused: not an atomic access of its size
  store atomic i32 0, ptr %ref_atomic syncscope("singlethread") monotonic, align 4 ; refused: not an atomic access
  call void @llvm.memcpy(ptr %ref_mut, ptr %ref_atomic, i64 4, i1 false) ; refused: not an atomic access
  ret void
}

; === The intrinsics of a target.
define void @targets(<16 x i8> %v, <1 x i64> %m, ptr %ref_mut) {
  call <16 x i8> @llvm.x86.ssse3.pshuf.b.128(<16 x i8> %v, <16 x i8> %v)
  call i32 @llvm.aarch64.crc32w(i32 1, i32 2)
  call <16 x i8> @llvm.x86.sse3.ldu.dq(ptr %ref_mut) ; refused: takes or gives a pointer
  call i64 @llvm.x86.rdtsc() ; refused: state of the CPU
  call i64 @llvm.x86.xgetbv(i32 0) ; refused: state of the CPU
  call void @llvm.x86.int(i8 3) ; refused: state of the CPU
  call <1 x i64> @llvm.x86.ssse3.pshuf.b(<1 x i64> %m, <1 x i64> %m) ; refused: MMX
  call i32 @llvm.wasm.trunc.signed.i32.f32(float 1.0) ; refused: nor one of x86's or AArch64's
  ret void
}

; === Masked accesses.
@padded = constant [4 x { i8, i32 }] zeroinitializer

define void @masked(ptr %slice_mut, i64 %len, <4 x i1> %on, <4 x i32> %v) {
  call <4 x i32> @llvm.masked.load(ptr %slice_mut, <4 x i1> %on, <4 x i32> %v) ; hazard: a lane
  call void @llvm.masked.store(<4 x i32> %v, ptr %slice_mut, i32 4, <4 x i1> %on) ; hazard: a lane
  call void @llvm.masked.compressstore(<4 x i32> %v, ptr %slice_mut, <4 x i1> %on) ; hazard: a lane
  %each = getelementptr i32, ptr %slice_mut, <4 x i32> %v
  call void @llvm.masked.scatter(<4 x i32> %v, <4 x ptr> %each, <4 x i1> %on) ; hazard: a lane
  ret void
}

define void @unguarded(ptr %ref_mut, ptr %raw, <4 x i1> %on, <4 x i32> %v) {
  call <4 x i32> @llvm.masked.load(ptr %raw, <4 x i1> %on, <4 x i32> %v) ; refused: does not stem
  call <4 x i32> @llvm.masked.load(ptr @padded, <4 x i1> %on, <4 x i32> %v) ; refused: padding
  call void @llvm.masked.store(<4 x i1> %on, ptr %ref_mut, <4 x i1> %on) ; refused: only lanes of numbers
  call void @llvm.masked.store(<129 x i8> zeroinitializer, ptr %ref_mut, <129 x i1> zeroinitializer) ; refused: over 128 lanes
  %each = getelementptr i32, ptr %raw, <4 x i32> %v
  call <4 x i32> @llvm.masked.gather(<4 x ptr> %each, <4 x i1> %on, <4 x i32> %v) ; refused: does not stem
  call <4 x i32> @llvm.masked.gather(<4 x ptr> zeroinitializer, <4 x i1> %on, <4 x i32> %v) ; refused: one pointer
  call void @llvm.masked.store(<4 x ptr> %each, ptr %ref_mut, <4 x i1> %on) ; refused: only lanes of numbers
  extractelement <4 x ptr> %each, i32 0 ; refused: values of type
  ret void
}

; === Tables of pointers.
@text = constant [4 x i8] c"abc\00"
@changing = global [4 x i8] c"abc\00"
@unset = constant [4 x i8] undef
@names = constant [3 x ptr] [ptr @text, ptr getelementptr inbounds (i8, ptr @text, i64 2), ptr null]
@to_changing = constant [2 x ptr] [ptr @text, ptr @changing]
@to_unset = constant [2 x ptr] [ptr @text, ptr @unset]
@past_the_end = constant ptr getelementptr inbounds (i8, ptr @text, i64 5)
@reassigned = global ptr @text
@near = constant [1 x i32] [i32 trunc (i64 sub (i64 ptrtoint (ptr @text to i64), i64 ptrtoint (ptr @near to i64)) to i32)]
@from_elsewhere = constant [1 x i32] [i32 trunc (i64 sub (i64 ptrtoint (ptr @text to i64), i64 ptrtoint (ptr @near to i64)) to i32)]

define void @tables(i64 %i) {
  %a = load ptr, ptr @names
  load i8, ptr %a ; hazard: does not stem
  %b = call ptr @llvm.load.relative.i64(ptr @near, i64 %i) ; hazard: table
  load i8, ptr %b ; hazard: does not stem
  ret void
}

define void @other_tables(i64 %i) {
  %a = load ptr, ptr @to_changing
  load i8, ptr %a ; refused: does not stem
  %b = load ptr, ptr @to_unset
  load i8, ptr %b ; refused: does not stem
  %c = load ptr, ptr @reassigned
  load i8, ptr %c ; refused: does not stem
  load ptr, ptr @past_the_end ; refused: poison
  call ptr @llvm.load.relative.i64(ptr @from_elsewhere, i64 %i) ; refused: not a constant table
  ret void
}
