; Slots and variables, at constant offsets and of their own types.
%Pair = type { i8, i32 }
@table = constant [2 x %Pair] [%Pair { i8 1, i32 2 }, %Pair zeroinitializer]
@text = constant [3 x i8] c"hi\00"
@names = constant [1 x ptr] [ptr @text]
@count = global i32 0

define i32 @typed(i1 %c, ptr %ref_mut) {
entry:
  %pair = alloca %Pair
  %flag = alloca i1
  %name = alloca ptr
  %many = alloca i32, i32 3
  %second = getelementptr inbounds nuw %Pair, ptr %pair, i32 0, i32 1
  %third = getelementptr inbounds i32, ptr %many, i64 2
  store i1 %c, ptr %flag
  store ptr @text, ptr %name
  store i8 0, ptr %pair
  br i1 %c, label %then, label %else
then:
  store i32 1, ptr %second
  br label %join
else:
  store %Pair zeroinitializer, ptr %pair
  br label %join
join:
  load i1, ptr %flag
  load %Pair, ptr %pair
  load ptr, ptr @names
  %x = load i32, ptr getelementptr inbounds ([2 x %Pair], ptr @table, i64 0, i64 1, i32 1)
  store i32 %x, ptr %third
  store volatile i32 %x, ptr @count
  %last = getelementptr inbounds i32, ptr %ref_mut, i64 3
  store float 1.0, ptr %last
  ret i32 %x
}

define void @unwritten(i1 %c) {
entry:
  %one_arm = alloca i32
  %too_late = alloca i32
  %half = alloca %Pair
  store i8 0, ptr %half
  load %Pair, ptr %half ; hazard: before it is written
  br i1 %c, label %then, label %loop
then:
  store i32 0, ptr %one_arm
  br label %loop
loop:
  load i32, ptr %one_arm ; hazard: before it is written
  load i32, ptr %too_late ; hazard: before it is written
  store i32 0, ptr %too_late
  %each_turn = alloca i32
  br i1 %c, label %write, label %read
write:
  store i32 0, ptr %each_turn
  br label %loop
read:
  load i32, ptr %each_turn ; hazard: before it is written
  ret void
}

define void @addresses(i64 %i, ptr %ref, ptr %slice, i64 %len) {
  %slot = alloca [2 x i32], align 4
  %past = getelementptr i32, ptr %slot, i64 2
  store i32 0, ptr %past ; hazard: out of bounds
  %any = getelementptr i32, ptr %slot, i64 %i
  store i32 0, ptr %any ; hazard: out of bounds
  store i32 0, ptr %slot, align 16 ; hazard: misaligned
  store i8 0, ptr @text ; hazard: read-only
  store i32 0, ptr %ref ; hazard: a parameter that lacks `&mut`
  load i32, ptr %slice ; hazard: out of bounds
  load i32, ptr null ; hazard: out of bounds
  getelementptr inbounds [2 x i32], ptr %slot, i64 2, i64 -3 ; hazard: `inbounds`
  ret void
}

define void @puns() {
  %word = alloca i64
  %byte = alloca i8
  store i64 0, ptr %word
  store i8 2, ptr %byte
  load i1, ptr %byte ; hazard: no value of this type
  load ptr, ptr %word ; hazard: no value of this type
  load i32, ptr @table ; hazard: no value of this type
  load i64, ptr @names ; hazard: no value of this type
  store %Pair zeroinitializer, ptr %word ; hazard: no value of this type
  load <8 x i1>, ptr %byte ; refused: accesses of this type
  load atomic i64, ptr %word seq_cst, align 1 ; refused: accesses of this type
  ret void
}

define void @gaps_for_rust(ptr %ref_mut, ptr %slice_mut, i64 %len) {
  store %Pair zeroinitializer, ptr %ref_mut ; refused: padding
  store ptr @text, ptr %ref_mut, align 4 ; refused: padding
  call void @llvm.memcpy.p0.p0.i64(ptr %slice_mut, ptr @table, i64 8, i1 false) ; refused: padding
  ret void
}

define void @unknown_pointers(ptr %p, i64 %address, i1 %c) {
  load i8, ptr %p ; refused: does not stem
  %forged = inttoptr i64 %address to ptr
  store i8 0, ptr %forged ; refused: does not stem
  %loaded = load ptr, ptr @kept
  load i8, ptr %loaded ; refused: does not stem
  %either = select i1 %c, ptr @count, ptr %p
  atomicrmw add ptr %either, i32 1 seq_cst ; refused: does not stem
  call void @llvm.memset.p0.i64(ptr %p, i8 0, i64 1, i1 false) ; refused: does not stem
  ret void
}

@kept = global ptr null
declare void @host(ptr)

define ptr @escapes(ptr %p, i1 %c) {
  %slot = alloca i32
  %other = alloca i32
  store ptr %slot, ptr @kept ; refused: escapes
  call void @host(ptr %slot) ; refused: escapes
  %address = ptrtoint ptr %slot to i64
  %forged = inttoptr i64 %address to ptr
  load i8, ptr %forged ; refused: does not stem
  icmp eq ptr %slot, %other ; refused: escapes
  select i1 %c, ptr %slot, ptr %p ; refused: escapes
  insertvalue { ptr } zeroinitializer, ptr %slot, 0 ; refused: escapes
  ret ptr %slot ; refused: escapes
}

define void @slots(i64 %n) {
  alloca i8, i64 %n ; hazard: any size
  alloca i8, i64 -1 ; refused: type and size
  alloca i8, align 8192 ; refused: aligned to over
  alloca [4294967296 x i8] ; refused: over 8 MiB
  ret void
}

; === What unoptimised compilers write.
@initial = private constant [2 x i32] [i32 1, i32 2]

define i32 @spills(ptr %slice, i64 %len) {
  %p.addr = alloca ptr
  %local = alloca [2 x i32]
  call void @llvm.lifetime.start.p0(ptr %local) ; hazard: lifetime
  call void @llvm.memcpy.p0.p0.i64(ptr %local, ptr @initial, i64 8, i1 false) ; hazard: out of bounds
  store ptr %slice, ptr %p.addr
  store ptr %local, ptr %p.addr ; hazard: escapes
  %p = load ptr, ptr %p.addr
  %x = load i32, ptr %p ; hazard: does not stem
  ret i32 %x
}

; === A spill that can be written in another way is no spill.
define i32 @overwritten(ptr %slice, i64 %len) {
  %p.addr = alloca ptr
  store ptr %slice, ptr %p.addr
  store i64 %len, ptr %p.addr ; hazard: no value of this type
  %p = load ptr, ptr %p.addr
  %x = load i32, ptr %p ; refused: does not stem
  ret i32 %x
}

; === Variables that proved code may not name.
@elsewhere = external global i32
@weak = weak global i32 0
@undefined = global [2 x i32] [i32 0, i32 undef]
@early = externally_initialized global i32 0
@each_thread = thread_local global i32 0
@huge = global [4294967296 x i8] zeroinitializer
@plain = global i32 0
@alias = alias i32, ptr @plain
@wild = global ptr getelementptr inbounds (i8, ptr @plain, i64 100)

define void @variables() {
  load i32, ptr @elsewhere ; refused: defined elsewhere
  load i32, ptr @weak ; refused: defined elsewhere
  load i32, ptr @undefined ; refused: may start as `undef`
  load i32, ptr @early ; refused: may start as `undef`
  load i32, ptr @each_thread ; refused: thread-local
  load i8, ptr @huge ; refused: over 1 GiB
  load i32, ptr @alias ; refused: neither a variable
  load ptr, ptr @wild ; refused: may start as `undef`
  ret void
}
; === Offsets and sizes near 2^64
define i32 @past_the_end(ptr %ref_huge) {
  %half = getelementptr i8, ptr %ref_huge, i64 9223372036854775807
  %last = getelementptr i8, ptr %half, i64 9223372036854775806
  %x = load i32, ptr %last, align 1 ; hazard: out of bounds
  ret i32 %x
}
define i8 @far_steps(ptr %slice_huge, i64 %len) {
  %back = getelementptr i8, ptr %slice_huge, i64 -9223372036854775808
  %far = getelementptr [1152921504606846975 x i16], ptr %back, i64 9223372036854775807, i64 %len
  %x = load i8, ptr %far ; hazard: out of bounds
  ret i8 %x
}
