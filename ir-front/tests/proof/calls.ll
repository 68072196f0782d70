; Calls that match, whatever their attributes claim.
declare i32 @host(i32) noreturn

define internal fastcc zeroext i8 @helper(i8 signext %x) noreturn {
  ret i8 %x
}

define i32 @matching(i32 range(i32 0, 1) %a, float %x) mustprogress memory(none) {
  tail call fastcc zeroext i8 @helper(i8 signext 1), !range !0
  call fastcc i8 @helper(i8 1)
  call i32 @host(i32 noundef %a)
  call i32 @llvm.ctlz.i32(i32 %a, i1 false)
  call float @llvm.powi.f32.i32(float %x, i32 %a)
  call { i32, i1 } @llvm.smul.with.overflow.i32(i32 %a, i32 %a)
  %r = call i32 @matching(i32 %a, float %x)
  ret i32 %r
}

!0 = !{i8 0, i8 1}

declare i32 @puts(ptr)

define void @mismatched(ptr %p) {
  call i8 @helper(i8 1) ; refused: another convention
  call fastcc i8 @helper(i8 zeroext 1) ; refused: another convention
  call fastcc i8 @helper() ; refused: another type
  call i32 @puts(ptr %p) ; refused: neither a function of this module
  call void %p() ; refused: through a pointer
  call void asm "nop", ""() ; refused: assembly
  call i32 @host(i32 inreg 0) ; refused: `inreg`
  call i32 @host(i32 0) [ "deopt"() ] ; refused: bundles
  ret void
}

define void @intrinsics(i32 %a, i1 %c, float %x) {
  call i32 @llvm.abs.i32(i32 %a, i1 true) ; hazard: last argument
  call i32 @llvm.cttz.i32(i32 %a, i1 true) ; hazard: last argument
  call void @llvm.assume(i1 %c) ; hazard: assumption
  call void @llvm.trap() ; hazard: trap
  call i32 @llvm.ushl.sat.i32(i32 %a, i32 %a) ; refused: not among the harmless
  call i200 @llvm.fptosi.sat.i200.f32(float %x) ; refused: over 128 bits
  call ptr @llvm.stacksave.p0() ; refused: not among the harmless
  call float @llvm.powi.f32.i64(float %x, i64 1) ; refused: not among the harmless
  ret void
}

define void @must_tail() {
  musttail call void @must_tail() ; refused: `musttail`
  ret void
}

; === An obstacle counts however far away it is.
define internal i32 @inner(i32 %a) {
  %r = add i32 %a, undef ; refused: `undef`
  ret i32 %r
}

define internal i32 @middle(i32 %a) {
  %r = call i32 @inner(i32 %a)
  ret i32 %r
}

define i32 @outer(i32 %a) {
  %r = call i32 @middle(i32 %a)
  ret i32 %r
}

; === Guards follow a pointer into a helper.
define internal i32 @first(ptr %p) {
  %x = load i32, ptr %p ; hazard: does not stem
  ret i32 %x
}

define i32 @lends(ptr %slice, i64 %len) {
  %slot = alloca i32
  call i32 @first(ptr %slot) ; hazard: escapes
  %x = call i32 @first(ptr %slice)
  call i32 @lends(ptr %slice, i64 1000) ; hazard: valid reference or slice
  ret i32 %x
}

; === What Rust guarantees of a slice, a caller in IR does not.
define i32 @trusts(ptr %ref) {
  %x = load i32, ptr %ref
  ret i32 %x
}

define i32 @forges(ptr %p) {
  %x = call i32 @trusts(ptr %p) ; refused: valid reference or slice
  ret i32 %x
}

; === Headers.
declare i32 @personality(...)

define weak void @replaceable() { ; refused: lets another definition in
  ret void
}
define available_externally void @elsewhere() { ; refused: lets another definition in
  ret void
}
define linkonce_odr void @inline_function() {
  ret void
}
define ghccc void @convention() { ; refused: convention
  ret void
}
define void @variadic(...) { ; refused: variable arguments
  ret void
}
define void @prologue() prologue i8 195 { ; refused: prologue
  ret void
}
define void @collected() gc "shadow-stack" { ; refused: collectors
  ret void
}
define void @catches() personality ptr @personality { ; refused: exception
  ret void
}
define void @copies(ptr byval(i32) %p) { ; refused: `byval`
  ret void
}
define void @grouped() #0 {
  ret void
}
define void @twice() returns_twice { ; refused: `returns_twice`
  ret void
}
define void @0() { ; refused: printable name
  ret void
}

attributes #0 = { naked } ; refused: `naked`

; === Results
define internal ptr @same(ptr %p) {
  ret ptr %p
}

define internal ptr @either(ptr %p, ptr %q, i1 %c) {
  %either = select i1 %c, ptr %p, ptr %q
  ret ptr %either
}

define ptr @results(ptr %slice, i64 %len, ptr %ref, i1 %c) {
  %one_of_two = call ptr @either(ptr %slice, ptr %ref, i1 %c)
  load i32, ptr %one_of_two ; refused: does not stem
  load {}, ptr %slice ; refused: accesses of this type
  ret ptr null
}

define i32 @follows(ptr %slice, i64 %len) {
  %known = call ptr @same(ptr %slice)
  %x = load i32, ptr %known ; hazard: does not stem
  ret i32 %x
}

; === Hints
define void @hints(ptr %p) {
  call void @llvm.prefetch.p0(ptr %p, i32 0, i32 3, i32 1)
  call void @llvm.experimental.noalias.scope.decl(metadata !0)
  ret void
}

!0 = !{!1}
!1 = distinct !{!1, !2}
!2 = distinct !{!2}
