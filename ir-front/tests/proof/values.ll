; Operations that are defined for every input.
define i32 @total(i32 %a, i32 %b, double %x, <4 x i32> %v, ptr %p) {
  %sum = add i32 %a, %b
  %wide = sext i32 %sum to i256
  %square = mul i256 %wide, %wide
  %third = udiv i32 %a, 3
  %rest = srem i32 %a, -7
  %high = ashr i32 %a, 31
  %lanes = lshr <4 x i32> %v, <i32 0, i32 1, i32 2, i32 31>
  %halves = sdiv <4 x i32> %v, splat (i32 2)
  %last = extractelement <4 x i32> %v, i8 3
  %turned = shufflevector <4 x i32> %v, <4 x i32> %lanes, <2 x i32> <i32 7, i32 0>
  %ratio = fdiv reassoc contract double %x, 0.0
  %modulo = frem double %x, %x
  %address = ptrtoint ptr %p to i64
  %moved = getelementptr i32, ptr %p, i32 %a
  %same = getelementptr inbounds [2 x i32], ptr %p, i32 0, i32 0
  %is_null = icmp eq ptr %moved, null
  br i1 %is_null, label %forever, label %done
forever:
  br label %forever
dead:
  %never = udiv i32 %a, %b
  unreachable
done:
  ret i32 %sum
}

define void @division(i32 %a, i32 %b, <2 x i8> %v, i1 %bit) {
  udiv i32 %a, %b ; hazard: may be zero
  urem i32 %a, 0 ; hazard: may be zero
  sdiv i32 %a, -1 ; hazard: overflows
  srem i32 %a, 4294967295 ; hazard: overflows
  sdiv i1 %bit, true ; hazard: overflows
  udiv <2 x i8> %v, <i8 1, i8 256> ; hazard: may be zero
  udiv <2 x i8> %v, zeroinitializer ; hazard: may be zero
  udiv exact i32 %a, 2 ; hazard: `exact`
  ret void
}

define void @shifts(i32 %a, i32 %b, <2 x i8> %v) {
  shl i32 %a, %b ; hazard: shift amount
  lshr i32 %a, 32 ; hazard: shift amount
  ashr i32 %a, -1 ; hazard: shift amount
  shl <2 x i8> %v, <i8 7, i8 8> ; hazard: shift amount
  shl nuw i32 %a, 1 ; hazard: `nuw`
  ashr exact i32 %a, 1 ; hazard: `exact`
  ret void
}

define void @integer_flags(i32 %a, ptr %p) {
  add nsw i32 %a, 1 ; hazard: `nsw`
  sub nuw i32 %a, 1 ; hazard: `nuw`
  trunc nsw i32 %a to i8 ; hazard: `nsw`
  or disjoint i32 %a, 1 ; hazard: `disjoint`
  zext nneg i32 %a to i64 ; hazard: `nneg`
  icmp samesign ult i32 %a, 1 ; hazard: `samesign`
  getelementptr inbounds i8, ptr %p, i64 1 ; hazard: `inbounds`
  getelementptr nuw i8, ptr %p, i32 %a ; hazard: `inbounds`
  ret void
}

define void @floats(double %x, i1 %c) {
  fadd nnan double %x, %x ; hazard: `nnan`
  fcmp ninf olt double %x, 0.0 ; hazard: `ninf`
  select fast i1 %c, double %x, double %x ; hazard: `fast`
  call nnan double @llvm.sqrt.f64(double %x) ; hazard: `nnan`
  fptosi double %x to i32 ; hazard: cannot hold
  fptoui double %x to i128 ; hazard: cannot hold
  unreachable ; hazard: may be reached
}

define void @lanes(<4 x i32> %v, i32 %i) {
  extractelement <4 x i32> %v, i32 %i ; hazard: past the end
  insertelement <4 x i32> %v, i32 0, i32 4 ; hazard: past the end
  ret void
}

@g = global i32 0

define i32 @constants(i32 %a) {
  add i32 %a, undef ; refused: `undef`
  add <2 x i32> zeroinitializer, <i32 1, i32 poison> ; hazard: `poison`
  add i32 %a, add nsw (i32 ptrtoint (ptr @g to i32), i32 1) ; refused: constant expression
  icmp eq ptr null, getelementptr inbounds (i8, ptr @g, i64 5) ; refused: constant expression
  icmp eq ptr null, blockaddress(@constants, %next) ; refused: kind of constant
  br label %next
next:
  ret i32 poison ; refused: `poison`
}

define void @types(double %x, ptr %p) {
  fpext double %x to x86_fp80 ; refused: `x86_fp80`
  add <vscale x 2 x i32> zeroinitializer, zeroinitializer ; refused: vscale
  zext i1 true to i100000 ; refused: `i100000`
  freeze [100000 x i8] zeroinitializer ; refused: [100000 x i8]
  addrspacecast ptr %p to ptr addrspace(256) ; refused: addrspace
  freeze <2 x ptr> zeroinitializer ; refused: <2 x ptr>
  va_arg ptr %p, i32 ; refused: `va_arg`
  indirectbr ptr %p, [] ; refused: `indirectbr`
}
; === Wide values
define [2 x <1024 x i64>] @widest([2 x <1024 x i64>] %a) {
  ret [2 x <1024 x i64>] %a
}
define void @many_lanes() {
  %u = extractvalue [4 x <1024 x i1>] zeroinitializer, 2
  %v = extractvalue [5 x <1024 x i1>] zeroinitializer, 2 ; refused: values of type
  ret void
}
define void @wide_integers() {
  %v = freeze [65 x i1024] zeroinitializer ; refused: wider than the limit
  ret void
}
define void @emulated_lanes() {
  %a = lshr <1024 x i24> zeroinitializer, splat (i24 3)
  %b = lshr <1025 x i24> zeroinitializer, splat (i24 3) ; refused: wider than the limit
  %c = lshr <512 x i128> zeroinitializer, splat (i128 3)
  %d = lshr <513 x i65> zeroinitializer, splat (i65 3) ; refused: wider than the limit
  ret void
}
%wide = type [4 x <1024 x i64>]
define void @many_parameters(%wide, %wide, %wide, %wide, i8) { ; refused: together are wider
  ret void
}
define void @many_parts(i1 %c, [1024 x i8] %x, [1024 x i8] %y) {
  %a = select i1 %c, [1024 x i8] %x, [1024 x i8] %y
  %b = select i1 %c, [1025 x i8] zeroinitializer, [1025 x i8] zeroinitializer ; refused: wider than the limit
  ret void
}
define void @one_bit({ <1 x i1> } %a) {
  ret void
}
define void @many_pointers(%wide, %wide, %wide, <4092 x i8>, ptr) { ; refused: this wide in all
  ret void
}

; === Shifts into the sign bit of the widest type that has ranges
define void @sign_bit(i128 %n) {
  shl nsw i128 1, 126
  shl nsw i128 1, 127 ; hazard: nsw
  %amount = and i128 %n, 127
  shl nsw i128 1, %amount ; hazard: nsw
  shl nuw i128 1, %amount
  ret void
}

; === A spliced index may select any field, so it overwrites none for certain
define [2 x i32] @spliced_field() {
  %half = insertvalue [2 x i32] poison, i32 1, 1 ; hazard: `undef` and `poison`
  %whole = insertvalue [2 x i32] %half, i32 2, #index
  ret [2 x i32] %whole
}
define i32 @spliced_read() {
  %half = insertvalue [2 x i32] poison, i32 1, 0 ; hazard: `undef` and `poison`
  %field = extractvalue [2 x i32] %half, #index
  ret i32 %field
}

; === Vectors of addresses have the same limits as other values
define void @addresses() {
  %a = getelementptr i8, <4 x ptr> zeroinitializer, i64 1
  %b = getelementptr i8, <vscale x 2 x ptr> zeroinitializer, i64 1 ; refused: values of type
  %c = getelementptr i8, <100000 x ptr> zeroinitializer, i64 1 ; refused: wider than the limit
  ret void
}

; === Repetitions, which hide the positions of operands
define i32 @repeated_edges(i1 %c) {
entry:
  br i1 %c, label %then, label %end
then:
  br label %end
end:
  %x = phi i32 #([#values, %then]),*, [0, %entry] ; refused: values of type
  ret i32 %x
}
define internal ptr @last(i32 %a, i32 %b, ptr %p) { ret ptr %p }
define internal void @first(ptr %p, i32 %a, i32 %b) { ret void }
define void @repeated_arguments() {
  %slot = alloca i32
  %same = call ptr (i32, i32, ptr) @last(#(i32 #values),*, ptr %slot) ; refused: values of type
  call void (ptr, i32, i32) @first(ptr %slot, #(i32 #values),*) ; refused: values of type
  ret void
}
