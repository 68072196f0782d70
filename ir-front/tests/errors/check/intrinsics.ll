declare i32 @llvm.smax.i32(i32, i32)
declare void @llvm.x86.sse.sfence()
declare void @llvm.ppc.dss(i32 immarg)
declare double @llvm.sqtr.f64(double)

define void @mistakes(i32 %n, i1 %flag, ptr %p) {
  call i32 @llvm.ctpopp.i32(i32 %n) ; error at `@llvm.ctpopp.i32`: did you mean `@llvm.ctpop.i32`?
  call double @llvm.sqtr.f64(double 1.0) ; error: did you mean `@llvm.sqrt.f64`?
  call i32 @llvm.abs.i32(i32 %n) ; error: takes 2 arguments (an integer or a vector of them; a literal `i1`)
  call i32 @llvm.ctlz.i32(i32 %n, i1 %flag) ; error at `%flag`: must be a literal
  call i32 @llvm.sqrt.i32(i32 %n) ; error at `%n`: must be a float
  call i32 @llvm.umin.i32(i32 %n, i64 1) ; error at `1`: must be `i32`, but this is `i64`
  call i32 @llvm.sadd.with.overflow.i32(i32 %n, i32 1) ; error: returns a struct of `i32`
  call i64 @llvm.smax.i32(i64 1, i64 2) ; error: is declared as `i32 (i32, i32)`
  call i8 @llvm.bswap.i8(i8 1) ; error: an even number of bytes
  call void @llvm.prefetch.p0(ptr %p, i32 0, i32 4, i32 1) ; error at `4`: from 0 to 3
  call void @llvm.lifetime.start.p0(ptr %p) ; error at `%p`: the result of an `alloca`
  call void @llvm.ppc.dss(i32 %n) ; error at `%n`: must be a literal
  store ptr @llvm.smax.i32, ptr %p ; error at `@llvm.smax.i32`: has no address
  ret void
}

define void @old_and_unlisted(i32 %n, ptr %p) {
  call i32 @llvm.ctlz.i32(i32 %n)
  call i32 @llvm.ctpop(i32 %n)
  call void @llvm.memcpy.p0i8.p0i8.i64(i8* %p, i8* %p, i64 4, i32 1, i1 false)
  call void @llvm.lifetime.start(i64 4, ptr %p)
  call void @llvm.var.annotation(ptr %p, ptr null, ptr null, i32 0)
  call void @llvm.x86.sse.sfence()
  ret void
}

define void @llvm.mine() { ; error: cannot be defined
  ret void
}
; ---
declare i64 @llvm.objectsize.i64(i32) ; error: takes 4 arguments
declare void @llvm.invariant.group.barrier() ; error: but this is `void ()`

define void @would_end_the_process(ptr %p, <2 x i1> %m) {
  call i64 @llvm.objectsize.i64(i32 1)
  call <2 x i8> @llvm.masked.load(ptr %p, i32 3, <2 x i1> %m, <2 x i8> poison) ; error at `3`: a power of two
  ret void
}
; ---
declare void @llvm.x86.sse41.pmaxsd()               ; error: takes 2 arguments
declare void @llvm.experimental.vector.reduce.v2.fadd.f32.v4f32()   ; error: takes 2 arguments
declare void @llvm.experimental.note(metadata)
define void @f(ptr %p, <2 x i8> %v, <2 x i1> %m) {
  call void @llvm.va_start(ptr %p)                  ; error: to end with `...`
  call void @llvm.experimental.note(metadata i64 %later)            ; error at `%later`: is `i32`
  call void @llvm.masked.store(<2 x i8> %v, ptr %p, #(i32 #align),*, <2 x i1> %m)   ; error: written out
  %later = add i32 1, 1
  ret void
}
; ---
define void @assumptions(ptr %p) {
  call void @llvm.assume(i1 true) [ "nonnull"(ptr %p), "align"(ptr %p, i64 8), "cold"(), "ignore"(ptr %p) ]
  call void @llvm.assume(i1 true) [ "align"(ptr %p) ]               ; error at `"align"`: an alignment
  call void @llvm.assume(i1 true) [ "dereferenceable"(ptr %p) ]     ; error: a number of bytes
  call void @llvm.assume(i1 true) [ "aligned"(ptr %p, i64 8) ]      ; error at `"aligned"`: is an attribute
  ret void
}
; ---
declare float @llvm.ldexp.wide(float, i64)
define void @lanes_and_names(<2 x float> %v, <2 x i32> %two, <4 x i32> %four, float %x, i32 %n) {
  call <2 x float> @llvm.ldexp(<2 x float> %v, <2 x i32> %two)
  call <2 x float> @llvm.ldexp(<2 x float> %v, i32 %n) ; error at `%n`: an integer for each value
  call <2 x float> @llvm.ldexp(<2 x float> %v, <4 x i32> %four) ; error at `%four`: an integer for each value
  call <2 x float> @llvm.powi(<2 x float> %v, <2 x i32> %two) ; error at `%two`: must be an integer
  call { <2 x float>, i32 } @llvm.frexp(<2 x float> %v) ; error: an integer for each value
  call half @llvm.fptrunc.round(<2 x float> %v, metadata !"round.upward") ; error: a float for each value
  call float @llvm.ldexp.wide(float %x, i64 1) ; error: did you mean `@llvm.ldexp`?
  call i32 @llvm.ctpop.fast.i32(i32 %n) ; error: did you mean `@llvm.ctpop.i32`?
  call void @llvm.stackguardian() ; error: LLVM has no intrinsic
  ret void
}
