; Each rule of the range analysis, beside a near miss.
define void @masks(i64 %x, i64 %n, i32 %m, <4 x i32> %v) {
  %six = and i64 %n, 63
  lshr i64 %x, %six
  %seven = and i64 %n, 127
  lshr i64 %x, %seven ; hazard: shift amount
  %odd = or i64 %n, 1
  udiv i64 %x, %odd
  sdiv i64 %x, %odd ; hazard: overflows
  %either = or i64 %n, %x
  udiv i64 %x, %either ; hazard: may be zero
  %rest = urem i32 %m, 4
  extractelement <4 x i32> %v, i32 %rest
  %signed = srem i32 %m, 4
  extractelement <4 x i32> %v, i32 %signed ; hazard: past the end
  %lanes = and <4 x i32> %v, splat (i32 31)
  shl <4 x i32> %v, %lanes
  %uneven = and <4 x i32> %v, <i32 31, i32 31, i32 32, i32 31>
  shl <4 x i32> %v, %uneven ; hazard: shift amount
  %least = call i64 @llvm.umin.i64(i64 %n, i64 63)
  shl i64 %x, %least
  %negative = call i64 @llvm.smin.i64(i64 %n, i64 63)
  shl i64 %x, %negative ; hazard: shift amount
  %top = call i64 @llvm.ctlz.i64(i64 %odd, i1 true)
  shl i64 %x, %top
  %all = call i64 @llvm.ctlz.i64(i64 %n, i1 false)
  shl i64 %x, %all ; hazard: shift amount
  ret void
}

define void @flags(i32 %a, i32 %b, i64 %x) {
  %wide = zext i32 %a to i64
  %other = zext i32 %b to i64
  %sum = add nuw nsw i64 %wide, %other
  mul nuw i64 %wide, %other
  mul nsw i64 %wide, %other ; hazard: `nsw`
  sub nsw i64 %wide, %other
  sub nuw i64 %wide, %other ; hazard: `nuw`
  %half = lshr i64 %sum, 1
  trunc nuw i64 %half to i32
  trunc nsw i64 %half to i32 ; hazard: `nsw`
  trunc nuw i64 %sum to i32 ; hazard: `nuw`
  %high = shl nuw i64 %wide, 32
  shl nuw i64 %wide, 33 ; hazard: `nuw`
  or disjoint i64 %high, %other
  or disjoint i64 %high, %sum ; hazard: `disjoint`
  lshr exact i64 %high, 32
  lshr exact i64 %high, 33 ; hazard: `exact`
  ret void
}

define void @signs(i32 %a, i64 %x) {
  %sum = zext i32 %a to i64
  %high = shl i64 %sum, 32
  %long = zext nneg i64 %sum to i128
  zext nneg i64 %high to i128 ; hazard: `nneg`
  icmp samesign ult i64 %sum, 9
  icmp samesign ult i64 %sum, -9 ; hazard: `samesign`
  %full = zext i64 %x to i128
  mul nuw i128 %full, %full
  mul nsw i128 %full, %full ; hazard: `nsw`
  call i64 @llvm.abs.i64(i64 %sum, i1 true)
  call i64 @llvm.abs.i64(i64 %high, i1 true) ; hazard: last argument
  ret void
}

define void @comparisons(i32 %a, i32 %b, i1 %c) {
entry:
  %zero = icmp eq i32 %b, 0
  %small = icmp ult i32 %a, 32
  %clamped = select i1 %small, i32 %a, i32 31
  shl i32 %b, %clamped
  %crossed = select i1 %small, i32 31, i32 %a
  shl i32 %b, %crossed ; hazard: shift amount
  br i1 %zero, label %none, label %some
none:
  udiv i32 %a, %b ; hazard: may be zero
  br label %join
some:
  udiv i32 %a, %b
  br label %join
join:
  udiv i32 %a, %b ; hazard: may be zero
  %both = and i1 %small, %c
  br i1 %both, label %inside, label %outside
inside:
  shl i32 %b, %a
  %either = or i1 %zero, %c
  br i1 %either, label %maybe, label %neither
maybe:
  udiv i32 %a, %b ; hazard: may be zero
  ret void
neither:
  udiv i32 %a, %b
  %enough = icmp uge i32 %b, %a
  br i1 %enough, label %subtract, label %same
subtract:
  sub nuw i32 %b, %a
  sub nuw i32 %a, %b ; hazard: `nuw`
  ret void
outside:
  shl i32 %b, %a ; hazard: shift amount
  br i1 %small, label %same, label %same
same:
  shl i32 %b, %a ; hazard: shift amount
  ret void
}

define i32 @gcd(i32 %x, i32 %y) {
entry:
  %done = icmp eq i32 %y, 0
  br i1 %done, label %end, label %loop
loop:
  %a = phi i32 [%x, %entry], [%b, %loop]
  %b = phi i32 [%y, %entry], [%rest, %loop]
  %rest = urem i32 %a, %b
  urem i32 %b, %a ; hazard: may be zero
  %more = icmp ne i32 %rest, 0
  br i1 %more, label %loop, label %end
end:
  ret i32 0
}

define void @variables(i32 %x, i1 %c) {
entry:
  %kept = alloca i32
  %changed = alloca i32
  %patched = alloca [2 x i32]
  store i32 %x, ptr %kept
  store i32 %x, ptr %changed
  store i32 %x, ptr %patched
  %test = load i32, ptr %kept
  %zero = icmp eq i32 %test, 0
  br i1 %zero, label %end, label %loop
loop:
  %a = load i32, ptr %kept
  udiv i32 1, %a
  %b = load i32, ptr %changed
  udiv i32 1, %b ; hazard: may be zero
  %less = sub i32 %b, 1
  store i32 %less, ptr %changed
  br i1 %c, label %loop, label %end
end:
  ret void
}

; === Indices
@bytes = constant [256 x i8] zeroinitializer
@words = global [255 x i32] zeroinitializer
@pairs = constant [4 x { i8, i32 }] zeroinitializer

define void @tables(i8 %byte, i64 %n, ptr %ref) {
  %index = zext i8 %byte to i64
  %in = getelementptr inbounds nuw i8, ptr @bytes, i64 %index
  load i8, ptr %in
  load i16, ptr %in, align 1 ; hazard: out of bounds
  store i8 0, ptr %in ; hazard: read-only
  %last = getelementptr inbounds i32, ptr @words, i64 %index
  load i32, ptr %last ; hazard: out of bounds
  getelementptr inbounds i32, ptr %last, i64 1 ; hazard: `inbounds`
  %signed = getelementptr i8, ptr @bytes, i8 %byte
  load i8, ptr %signed ; hazard: out of bounds
  %centred = getelementptr inbounds i8, ptr getelementptr (i8, ptr @bytes, i64 128), i8 %byte
  load i8, ptr %centred
  getelementptr nuw i8, ptr getelementptr (i8, ptr @bytes, i64 128), i8 %byte ; hazard: `nuw`
  %two = and i64 %n, 3
  %field = getelementptr inbounds [4 x { i8, i32 }], ptr @pairs, i64 0, i64 %two, i32 1
  load i32, ptr %field
  %padded = getelementptr inbounds i32, ptr getelementptr (i8, ptr @pairs, i64 4), i64 %two
  load i32, ptr %padded ; hazard: no value of this type
  %scaled = shl i64 %two, 2
  %aligned = getelementptr i8, ptr %ref, i64 %scaled
  load i32, ptr %aligned
  %odd = getelementptr i8, ptr %ref, i64 %two
  load i32, ptr %odd ; hazard: misaligned
  load i32, ptr %odd, align 1
  ret void
}

define void @slots(i1 %bit) {
  %full = alloca [2 x i32]
  %half = alloca [2 x i32]
  %index = zext i1 %bit to i64
  store [2 x i32] zeroinitializer, ptr %full
  %in.full = getelementptr i32, ptr %full, i64 %index
  load i32, ptr %in.full
  %in.half = getelementptr i32, ptr %half, i64 %index
  store i32 0, ptr %half
  store i32 0, ptr %in.half
  load i32, ptr %in.half ; hazard: before it is written
  ret void
}

define void @counted() {
entry:
  br label %up
up:
  %i = phi i64 [0, %entry], [%i.next, %up]
  %p = getelementptr inbounds i8, ptr @bytes, i64 %i
  load i64, ptr %p, align 1
  load i72, ptr %p, align 1 ; hazard: out of bounds
  %i.next = add nuw nsw i64 %i, 8
  %i.done = icmp eq i64 %i.next, 256
  br i1 %i.done, label %down, label %up
down:
  %j = phi i32 [255, %up], [%j.next, %down]
  %q = getelementptr inbounds i8, ptr @bytes, i32 %j
  load i8, ptr %q
  %j.next = add nsw i32 %j, -1
  %j.more = icmp sgt i32 %j, 0
  br i1 %j.more, label %down, label %skipping
skipping:
  %k = phi i64 [0, %down], [%k.next, %skipping]
  %r = getelementptr i8, ptr @bytes, i64 %k
  load i8, ptr %r ; hazard: out of bounds
  %k.next = add i64 %k, 3
  %k.done = icmp eq i64 %k.next, 256
  br i1 %k.done, label %end, label %skipping
end:
  ret void
}

define void @walks(ptr %slice, i64 %len, ptr %slice.other, i64 %other.len) {
entry:
  br label %test
test:
  %i = phi i64 [0, %entry], [%next, %body]
  %early = getelementptr i32, ptr %slice, i64 %i
  load i32, ptr %early ; hazard: out of bounds
  %done = icmp eq i64 %i, %len
  br i1 %done, label %end, label %body
body:
  load i32, ptr %early
  load i64, ptr %early, align 4 ; hazard: out of bounds
  %wide = getelementptr i64, ptr %slice, i64 %i
  load i32, ptr %wide ; hazard: out of bounds
  %twice = getelementptr i32, ptr %early, i64 %i
  load i32, ptr %twice ; hazard: out of bounds
  %other = getelementptr i32, ptr %slice.other, i64 %i
  load i32, ptr %other ; hazard: out of bounds
  %next = add nuw nsw i64 %i, 1
  br label %test
end:
  ret void
}

define void @rotated(ptr %slice, i64 %len, i64 %hash) {
entry:
  %empty = icmp eq i64 %len, 0
  br i1 %empty, label %unguarded, label %loop
loop:
  %i = phi i64 [0, %entry], [%i.next, %loop]
  load i32, ptr %slice
  load i64, ptr %slice, align 4 ; hazard: out of bounds
  %p = getelementptr inbounds i32, ptr %slice, i64 %i
  load i32, ptr %p
  %bucket = urem i64 %hash, %len
  %q = getelementptr inbounds i32, ptr %slice, i64 %bucket
  load i32, ptr %q
  %i.next = add nuw i64 %i, 1
  %i.done = icmp eq i64 %i.next, %len
  br i1 %i.done, label %unguarded, label %loop
unguarded:
  %j = phi i64 [0, %entry], [0, %loop], [%j.next, %unguarded]
  %r = getelementptr i32, ptr %slice, i64 %j
  load i32, ptr %r ; hazard: out of bounds
  %j.next = add i64 %j, 1
  %j.done = icmp eq i64 %j.next, %len
  br i1 %j.done, label %end, label %unguarded
end:
  ret void
}

define void @signed_tests(ptr %slice, i64 %len, i64 %index) {
entry:
  br label %test
test:
  %i = phi i64 [0, %entry], [%next, %body]
  %more = icmp slt i64 %i, %len
  br i1 %more, label %body, label %after
body:
  %p = getelementptr inbounds i32, ptr %slice, i64 %i
  load i32, ptr %p
  %next = add nsw i64 %i, 1
  br label %test
after:
  %below = icmp slt i64 %index, %len
  br i1 %below, label %negative, label %end
negative:
  %q = getelementptr i32, ptr %slice, i64 %index
  load i32, ptr %q ; hazard: out of bounds
  ret void
end:
  ret void
}

define void @two_slices(ptr %slice, i64 %len, ptr %slice.other, i64 %other.len) {
entry:
  %shorter = call i64 @llvm.umin.i64(i64 %len, i64 %other.len)
  %longer = call i64 @llvm.umax.i64(i64 %len, i64 %other.len)
  for unsigned i64 %i = 0 to %shorter {
    %p = getelementptr i32, ptr %slice, i64 %i
    load i32, ptr %p
  }
  for unsigned i64 %j = 0 to %longer {
    %q = getelementptr i32, ptr %slice, i64 %j
    load i32, ptr %q ; hazard: out of bounds
  }
  %fits = icmp ule i64 %len, %other.len
  for i64 %k = 0 to %len {
    %r = getelementptr i32, ptr %slice.other, i64 %k
    if i1 %fits {
      load i32, ptr %r
    } else {
      load i32, ptr %r ; hazard: out of bounds
    }
  }
  ret void
}

; === Placeholders
define <2 x i32> @overwritten(i32 %x) {
  %one = insertelement <2 x i32> poison, i32 %x, i32 0
  %two = insertelement <2 x i32> %one, i32 %x, i32 1
  %splat = shufflevector <2 x i32> %one, <2 x i32> poison, <2 x i32> zeroinitializer
  %first = extractelement <2 x i32> %one, i32 0
  add i32 %first, 1
  %inner = insertvalue { [2 x i32], i32 } undef, i32 %x, 0, 1
  %outer = insertvalue { [2 x i32], i32 } %inner, i32 %x, 1
  %whole = insertvalue { [2 x i32], i32 } %outer, i32 %x, 0, 0
  freeze { [2 x i32], i32 } %whole
  %sum = add <2 x i32> %two, %splat
  ret <2 x i32> %sum
}

define <2 x i32> @left_over(i32 %x, i1 %bit, <2 x i32> %v) {
entry:
  %one = insertelement <2 x i32> poison, i32 %x, i32 0 ; hazard: `poison`
  %again = insertelement <2 x i32> %one, i32 %x, i32 0
  %start = insertelement <2 x i32> poison, i32 %x, i32 0 ; hazard: `poison`
  %any = insertelement <2 x i32> %start, i32 %x, i1 %bit
  add <2 x i32> %any, %v
  %read = insertelement <2 x i32> poison, i32 %x, i32 0 ; hazard: `poison`
  %second = extractelement <2 x i32> %read, i32 1
  add i32 %second, 1
  %picked = shufflevector <2 x i32> %v, <2 x i32> poison, <2 x i32> <i32 0, i32 2> ; hazard: `poison`
  add <2 x i32> %picked, %v
  %masked = shufflevector <2 x i32> %v, <2 x i32> %v, <2 x i32> <i32 0, i32 poison> ; hazard: `poison`
  %inner = insertvalue { [2 x i32], i32 } undef, i32 %x, 0, 1 ; hazard: `undef`
  %outer = insertvalue { [2 x i32], i32 } %inner, i32 %x, 1
  %array = extractvalue { [2 x i32], i32 } %outer, 0
  select i1 %bit, [2 x i32] %array, [2 x i32] %array
  br label %next
next:
  phi <2 x i32> [%masked, %entry]
  ret <2 x i32> %again
}
