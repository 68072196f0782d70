; Slots, accesses and atomics, under a layout that changes every default.
target datalayout = "E-p:32:32-p5:16:16-i64:128-i16:16:64-f64:32-v64:256-a:0:64-A5-G1-P2"

%record = type { i8, [4 x { i16, double }] }

@defaulted = global i64 0
@placed = addrspace("G") global i64 0
@named = addrspace("A") global ptr addrspace("P") @slots

declare void @in_data_space() addrspace(0)

define void @slots(i64 %n) {
  %plain = alloca i16, addrspace(5)
  %many = alloca %record, i64 %n, addrspace(5)
  %one = alloca i8, i32 1, align 1024, addrspace("A")
  %wide.one = alloca i8, i64 1, addrspace(5)
  %generic = alloca double
  %other = alloca i64, i8 3, addrspace(7)
  %error = alloca swifterror ptr, addrspace(5)
  %arguments = alloca inalloca <{ i32, i8 }>, align 4, addrspace(5)
  call void @slots(i64 0)
  call addrspace(0) void @in_data_space()
  %count = call i64 @llvm.ctpop.i64(i64 %n)
  ret void
}

define void @accesses(ptr %p, <2 x ptr> %v, i16 %i) {
  %a = load i64, ptr %p
  %b = load volatile <2 x i32>, ptr %p
  %c = load %record, ptr %p, align 1
  %d = load double, ptr addrspace(1) @placed
  store i16 1, ptr %p
  store volatile %record %c, ptr %p, align 2147483648
  %e = getelementptr %record, ptr %p, i16 %i, i32 1, i64 -1, i32 0
  %f = getelementptr inbounds nuw i8, <2 x ptr> %v, i16 %i
  %g = getelementptr nusw %record, ptr %p, <2 x i8> <i8 0, i8 1>, <2 x i32> splat (i32 1)
  %h = getelementptr <vscale x 2 x i8>, ptr %p, i1 true
  %next = va_arg ptr %p, { i8, double }
  ret void
}

define void @atomics(ptr %p, i64 %n, float %x) {
  %1 = load atomic i32, ptr %p unordered, align 4
  %2 = load atomic volatile ptr, ptr %p syncscope("singlethread") acquire, align 8
  store atomic float %x, ptr %p syncscope("agent") release, align 4
  store atomic volatile i8 0, ptr %p syncscope("") seq_cst, align 1
  fence acquire
  fence syncscope("work group") acq_rel
  %3 = cmpxchg ptr %p, i64 0, i64 %n monotonic seq_cst
  %4 = cmpxchg weak volatile ptr %p, ptr null, ptr %p syncscope("singlethread") acq_rel acquire, align 64
  atomicrmw xchg ptr %p, ptr null monotonic
  atomicrmw volatile add ptr %p, i64 1 syncscope("agent") seq_cst, align 32
  atomicrmw sub ptr %p, i8 1 acquire
  atomicrmw and ptr %p, i16 1 release
  atomicrmw nand ptr %p, i128 1 acq_rel
  atomicrmw or ptr %p, i64 %n monotonic
  atomicrmw xor ptr %p, i64 %n monotonic
  atomicrmw max ptr %p, i64 %n monotonic
  atomicrmw min ptr %p, i64 %n monotonic
  atomicrmw umax ptr %p, i64 %n monotonic
  atomicrmw umin ptr %p, i64 %n monotonic
  atomicrmw uinc_wrap ptr %p, i64 %n monotonic
  atomicrmw udec_wrap ptr %p, i64 %n monotonic
  atomicrmw usub_cond ptr %p, i64 %n monotonic
  atomicrmw usub_sat ptr %p, i64 %n monotonic
  atomicrmw fadd ptr %p, <2 x half> zeroinitializer monotonic
  atomicrmw fsub ptr %p, float %x monotonic
  atomicrmw fmax ptr %p, float %x monotonic
  atomicrmw fmin ptr %p, float %x monotonic
  atomicrmw fmaximum ptr %p, float %x monotonic
  atomicrmw fminimum ptr %p, float %x monotonic
  ret void
}
