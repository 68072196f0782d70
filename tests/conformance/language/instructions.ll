; Arithmetic, casts, vectors and control flow, with every flag.
@g = global i32 0

define void @integers(i32 %a, i32 %b, <2 x i7> %v) {
  %add = add nuw nsw i32 %a, %b
  %sub = sub nsw nuw i32 %a, 1
  %mul = mul nuw <2 x i7> %v, <i7 1, i7 -1>
  %udiv = udiv exact i32 %a, %b
  %sdiv = sdiv exact i32 %a, %b
  %urem = urem i32 %a, %b
  %srem = srem i32 %a, %b
  %shl = shl nuw nsw i32 %a, %b
  %lshr = lshr exact i32 %a, 0
  %ashr = ashr exact i32 %a, %b
  %and = and i32 %a, -1
  %or = or disjoint i32 %a, 0
  %xor = xor i32 %a, %a
  %less = icmp samesign ult i32 %a, %b
  %each = icmp sge <2 x i7> %v, zeroinitializer
  %frozen = freeze <2 x i7> %v
  ret void
}

define void @floats(float %a, <2 x double> %v, i1 %c, [2 x float] %pair) {
  %neg = fneg nsz float %a
  %add = fadd fast float %a, %a
  %sub = fsub nnan ninf float -0.0, %a
  %mul = fmul arcp contract <2 x double> %v, %v
  %div = fdiv afn reassoc float %a, 2.0
  %rem = frem reassoc nnan ninf nsz arcp contract afn float %a, %a
  %never = fcmp false float %a, %a
  %always = fcmp nnan true <2 x double> %v, %v
  %unordered = fcmp fast uno float %a, 0.0
  %either = select nsz i1 %c, float %a, float %neg
  %both = select ninf i1 %c, [2 x float] %pair, [2 x float] zeroinitializer
  %narrow = fptrunc nnan <2 x double> %v to <2 x half>
  %wide = fpext contract float %a to fp128
  ret void
}

define void @casts(i64 %n, double %d, ptr %p, <2 x ptr> %v) {
  %1 = trunc nuw nsw i64 %n to i1
  %2 = zext nneg i64 %n to i65
  %3 = sext i1 %1 to i8
  %4 = fptoui double %d to i3
  %5 = fptosi double %d to i128
  %6 = uitofp nneg i64 %n to bfloat
  %7 = sitofp i64 %n to x86_fp80
  %8 = ptrtoint <2 x ptr> %v to <2 x i8>
  %9 = ptrtoaddr ptr %p to i64
  %10 = inttoptr i1 %1 to ptr addrspace(2)
  %11 = bitcast double %d to <8 x i8>
  %12 = addrspacecast <2 x ptr> %v to <2 x ptr addrspace(1)>
  %same = bitcast ptr %p to ptr
  %same.number = bitcast i64 7 to i64
  %same.global = bitcast ptr @g to ptr
  %20 = bitcast ptr %p to <1 x ptr>
  ret void
}

; LLVM's builder would fold each of these away.
define i32 @constants() {
  %a = add nsw i32 2147483647, 1
  %b = fneg float 1.0
  %c = icmp eq ptr @g, null
  %d = select i1 true, i32 1, i32 2
  %e = getelementptr inbounds i32, ptr @g, i64 0
  %f = getelementptr i32, ptr @g
  %g = ptrtoint ptr @g to i64
  %h = insertvalue { i32, i8 } poison, i32 1, 0
  %i = extractvalue [1 x i8] c"a", 0
  %j = insertelement <2 x i8> undef, i8 1, i32 0
  %k = extractelement <2 x i8> <i8 1, i8 2>, i1 true
  %l = shufflevector <2 x i8> zeroinitializer, <2 x i8> poison, <4 x i32> <i32 0, i32 undef, i32 3, i32 poison>
  %m = freeze i32 poison
  %n = fcmp olt double 1.0, 2.0
  %o = zext i1 true to i32
  br i1 false, label %end, label %end
end:
  ret i32 %a
}

define <vscale x 4 x i32> @scalable(i32 %x) {
  %first = insertelement <vscale x 4 x i32> poison, i32 %x, i64 0
  %all = shufflevector <vscale x 4 x i32> %first, <vscale x 4 x i32> poison, <vscale x 4 x i32> zeroinitializer
  %none = shufflevector <vscale x 4 x i32> %first, <vscale x 4 x i32> %all, <vscale x 2 x i32> poison
  ret <vscale x 4 x i32> %all
}

; LLVM lists a block's predecessors in the order of its uses, and these come out of order.
define i32 @edges(i32 %x, i1 %c, ptr %to) {
"the entry":
  switch i32 %x, label %join [
    i32 0, label %late
    i32 -1, label %join
    i32 7, label %"0"
    i32 8, label %join
  ]
use:
  %twice = add i32 %defined.later, %defined.later
  br i1 %c, label %join, label %"0"
join:
  %r = phi i32 [ 1, %"the entry" ], [ %twice, %use ], [ 1, %"the entry" ], [ %r, %join ], [ 1, %"the entry" ], [ 2, %"0" ], [ 2, %"0" ]
  br i1 %c, label %join, label %-1
"0":
  indirectbr ptr %to, [label %join, label %-1, label %join]
late:
  %defined.later = mul i32 %x, %x
  switch i1 %c, label %use []
-1:
  ret i32 0
  %lonely = phi fast float
  %itself = add i32 %x, 1
  indirectbr ptr %to, []
  unreachable
}
