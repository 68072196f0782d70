; Intrinsics that LLVM rewrites as it reads them. All around them must stay as it is.
target datalayout = "e-m:e-i64:64-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

%pair = type { i32, i32 }

@g = global %pair zeroinitializer

declare void @llvm.lifetime.start.p0i8(i64 immarg, i8* nocapture)
declare void @llvm.lifetime.end(i64, i8* nocapture)
declare void @llvm.memcpy.p0i8.p0i8.i64(i8*, i8*, i64, i32, i1)
declare void @llvm.memset.p0i8.i32(i8*, i8, i32, i1)
declare i32 @llvm.ctlz.i32(i32)
declare i64 @llvm.objectsize.i64.p0i8(i8*, i1)
declare void @llvm.va_start(i8*)
declare i8* @llvm.stacksave()
declare i8* @llvm.thread.pointer()
declare i64 @llvm.bswap(i64)
declare i16 @llvm.bitreverse.i99(i16)
declare i32 @llvm.flt.rounds()
declare i32 @llvm.experimental.vector.reduce.add.v4i32(<4 x i32>)
declare <4 x i32> @llvm.masked.load.v4i32.p0v4i32(<4 x i32>*, i32, <4 x i1>, <4 x i32>)
declare <4 x i32> @llvm.x86.sse41.pmaxsd(<4 x i32>, <4 x i32>)
declare <4 x float> @llvm.x86.sse.sqrt.ps(<4 x float>)
declare void @other() "no-frame-pointer-elim"="true"

define i32 @calls(i8* %p, i32 %n, <4 x i32> %v, <4 x i1> %mask, ...) {
entry:
  %slot = alloca %pair
  %bytes = bitcast %pair* %slot to i8*
  call void @llvm.lifetime.start.p0i8(i64 8, i8* nonnull %bytes) nounwind
  call void @llvm.memcpy.p0i8.p0i8.i64(i8* %bytes, i8* %p, i64 8, i32 4, i1 false)
  call void @llvm.memset.p0i8.i32(i8* %p, i8 0, i32 %n, i1 true)
  %zeros = call i32 @llvm.ctlz.i32(i32 %n)
  %size = call i64 @llvm.objectsize.i64.p0i8(i8* %p, i1 true)
  call void @llvm.va_start(i8* %p)
  %stack = call i8* @llvm.stacksave()
  %mode = call i32 @llvm.flt.rounds()
  %loaded = call <4 x i32> @llvm.masked.load.v4i32.p0v4i32(<4 x i32>* %p, i32 4, <4 x i1> %mask, <4 x i32> %v)
  %most = call <4 x i32> @llvm.x86.sse41.pmaxsd(<4 x i32> %v, <4 x i32> %loaded)
  %sum = call i32 @llvm.experimental.vector.reduce.add.v4i32(<4 x i32> %most)
  %undeclared = call i32 @llvm.cttz.i32(i32 %sum)
  call void @other() "no-frame-pointer-elim-non-leaf"
  %thread = tail call i8* @llvm.thread.pointer()
  switch i32 %n, label %done [ i32 0, label %loop  i32 1, label %done ]
loop:
  %again = icmp eq i32 %zeros, 0
  br i1 %again, label %done, label %loop, !llvm.loop !0
done:
  call void @llvm.lifetime.end(i64 -1, i8* %bytes)
  call void @llvm.lifetime.end(i64 8, i8* %p)
  ret i32 %sum
}

!llvm.module.flags = !{!1}

!0 = distinct !{!0, !{!"llvm.loop.mustprogress"}}
!1 = !{i32 1, !"wchar_size", i32 4}
