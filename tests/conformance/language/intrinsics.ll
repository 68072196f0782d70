; Intrinsics that are declared, undeclared, unmangled and mangled wrongly.
%pair = type { i32, i32 }

declare i32 @llvm.ctpop.i32(i32) cold
declare double @llvm.fabs.f64(double noundef %named) #0
declare coldcc void @llvm.trap() addrspace(2)
declare void @llvm.not.an.intrinsic(i32) nounwind
declare i8 @llvm.abs.i8(i8, i1)

define void @calls(i32 %n, <4 x float> %v, ptr %p, ptr addrspace(1) %q, %pair %pair) {
  %slot = alloca i32
  call void @llvm.lifetime.start.p0(ptr %slot)
  %1 = call i32 @llvm.ctpop.i32(i32 %n)
  %2 = call i64 @llvm.bswap(i64 1)
  %3 = call i16 @llvm.bitreverse.i99(i16 1)
  %4 = call fast double @llvm.fabs.f64(double 1.0)
  %5 = call i32 @llvm.umax(i32 %n, i32 1)
  %6 = call i8 @llvm.umax(i8 2, i8 1)
  %7 = call i8 @llvm.umax.i8(i8 2, i8 1)
  %8 = call { i32, i1 } @llvm.sadd.with.overflow(i32 %n, i32 %n)
  %9 = call reassoc float @llvm.vector.reduce.fadd(float 0.0, <4 x float> %v)
  %10 = call <4 x float> @llvm.masked.load(ptr align 4 %p, <4 x i1> splat (i1 true), <4 x float> %v)
  %11 = call <4 x float> @llvm.x86.sse.rcp.ps(<4 x float> %v)
  %12 = call <vscale x 2 x i64> @llvm.stepvector()
  %13 = call i1 @llvm.is.constant(%pair %pair)
  %14 = call double @llvm.experimental.constrained.fadd(double 1.0, double 2.0, metadata !"round.dynamic", metadata !"fpexcept.strict") strictfp
  call void @llvm.memcpy(ptr align 4 %p, ptr addrspace(1) %q, i32 %n, i1 false)
  call void @llvm.assume(i1 true) [ "align"(ptr %p, i64 8), "nonnull"(ptr %p) ]
  call void (i64, i32, ...) @llvm.experimental.stackmap(i64 1, i32 0, i32 %n)
  call void @llvm.not.an.intrinsic(i32 %n)
  call void @llvm.lifetime.end(ptr %slot)
  ret void
}

attributes #0 = { nounwind "mine" }
