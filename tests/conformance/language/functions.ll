; Headers, conventions and attributes.
%big = type { i64, i64, i64 }

$everything = comdat any

declare ccc void @c()
declare fastcc void @fast()
declare coldcc void @cold()
declare tailcc void @tail()
declare ghccc void @ghc()
declare cc 11 void @hipe()
declare cc1023 void @last()
declare anyregcc void @anyreg()
declare preserve_mostcc void @most()
declare preserve_allcc void @all()
declare preserve_nonecc void @none()
declare cxx_fast_tlscc void @tls()
declare swiftcc void @swift(ptr swiftself, ptr swifterror, ptr swiftasync)
declare swifttailcc void @swift_tail()
declare cfguard_checkcc void @guard()
declare x86_stdcallcc void @stdcall()
declare x86_vectorcallcc void @vectorcall()
declare x86_intrcc void @interrupt(ptr byval(i8))
declare win64cc void @win64()
declare arm_aapcs_vfpcc void @vfp()
declare aarch64_sve_vector_pcs void @sve()
declare riscv_vls_cc(128) void @vls()
declare amdgpu_kernel void @kernel()
declare ptx_device void @device()
declare spir_func void @spir()

declare zeroext i8 @numbers(i8 signext, i8 noext, i32 inreg noundef, i8 returned, i32 range(i32 -1, 10), <2 x i8> range(i8 1, 0))
declare range(i128 0, 18446744073709551616) i128 @wide(float nofpclass(nan inf), double nofpclass(nzero psub), half nofpclass(3))
declare noalias nonnull align 16 dereferenceable(8) ptr @pointers(ptr nest, ptr nofree readonly, ptr writeonly writable, ptr readnone)
declare dereferenceable_or_null(4294967296) ptr @sizes(ptr align(8), ptr align 4294967296, i32 alignstack(16))
declare void @captured(ptr captures(none), ptr captures(address, read_provenance), ptr captures(address_is_null, ret: address, provenance))
declare void @written(ptr initializes((0, 4), (8, 12)) dead_on_unwind, ptr dead_on_return, ptr "key"="value" "flag")
declare void @typed(ptr sret(%big), ptr byval(%big) align 8, ptr byref([2 x %big]), ptr inalloca(i32))
declare void @prepared(ptr preallocated(%big))
declare ptr @allocate(i64 allocalign, i64, i64) allockind("alloc,zeroed,aligned") allocsize(1, 2) "alloc-family"="mine"
declare void @release(ptr allocptr) allockind("free") #9

declare void @reads() memory(read)
declare void @mixed() memory(read, argmem: readwrite, inaccessiblemem: none, errnomem: write)
declare void @pure() memory(none) speculatable willreturn nosync nocallback norecurse mustprogress
declare void @tables() uwtable vscale_range(2)
declare void @sync_tables() uwtable(sync) vscale_range(1, 16) alignstack(32)
declare void @small() minsize optsize cold noreturn noduplicate nomerge convergent nobuiltin nonlazybind
declare void @guarded() sspstrong safestack shadowcallstack sanitize_address sanitize_thread nocf_check noredzone
declare void @grouped() nounwind "a"="inline" #0 #1 "b"="inline"
declare void @aligned() #2
declare void @strings() "" "\00\FF"="\22" "empty"=""
declare extern_weak void @elsewhere() local_unnamed_addr addrspace(3)
declare !kind !0 void @annotated()

define weak_odr dso_local protected x86_64_sysvcc noundef i32 @everything(i32 %named, i32, ptr %1, ...) unnamed_addr #0 section ".hot" comdat align 64 gc "shadow-stack" prefix i32 7 prologue [2 x i8] c"\EB\00" personality ptr @c !kind !0 {
  ret i32 %0
}

define void @calls(ptr %p, ptr addrspace(3) %far) noinline optnone {
  call fastcc void @fast() nounwind #1
  tail call void @c() builtin
  notail call cc 11 void @hipe() memory(argmem: read)
  %1 = call noundef range(i32 0, 5) i32 (i32, ...) %p(i32 signext 1, ptr byval(%big) align 8 %p, double inreg 1.0)
  %2 = call nnan ninf nofpclass(nan) float %p()
  call i8 %p()
  call addrspace(3) void %far()
  call addrspace(3) void @elsewhere()
  call void null()
  call void @c() [ "deopt"(i32 1, ptr %p), "mine"(), "\FF"(%big zeroinitializer) ]
  ret void
}

define i32 @forwards(i32 %x, ...) {
  %r = musttail call i32 (i32, ...) @forwards(i32 %x, ...)
  ret i32 %r
}

attributes #0 = { "a"="first" "b"="first" inlinehint }
attributes #1 = { "a"="second" alignstack=8 }
attributes #2 = { align=32 hot }
attributes #7 = { naked }
attributes #9 = { nounwind }

!0 = !{}
