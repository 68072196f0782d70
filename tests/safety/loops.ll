; Loops over slices, in the ways that people and compilers write them.

define i32 @indexed(ptr %values, i64 %len) {
entry:
  br label %test
test:
  %i = phi i64 [0, %entry], [%next, %body]
  %sum = phi i32 [0, %entry], [%more, %body]
  %goes_on = icmp ult i64 %i, %len
  br i1 %goes_on, label %body, label %done
body:
  %p = getelementptr inbounds i32, ptr %values, i64 %i
  %x = load i32, ptr %p
  %more = add i32 %sum, %x
  %next = add nuw i64 %i, 1
  br label %test
done:
  ret i32 %sum
}

define void @rotated(ptr %values, i64 %len) {
entry:
  %is_empty = icmp eq i64 %len, 0
  br i1 %is_empty, label %done, label %body
body:
  %i = phi i64 [0, %entry], [%next, %body]
  %p = getelementptr inbounds nuw i32, ptr %values, i64 %i
  %x = load i32, ptr %p
  %y = mul i32 %x, 3
  store i32 %y, ptr %p
  %next = add nuw nsw i64 %i, 1
  %is_last = icmp eq i64 %next, %len
  br i1 %is_last, label %done, label %body
done:
  ret void
}

define void @walking(ptr %values, i64 %len) {
entry:
  %end = getelementptr i32, ptr %values, i64 %len
  br label %test
test:
  %p = phi ptr [%values, %entry], [%next, %body]
  %goes_on = icmp ne ptr %p, %end
  br i1 %goes_on, label %body, label %done
body:
  %x = load i32, ptr %p
  %y = mul i32 %x, 3
  store i32 %y, ptr %p
  %next = getelementptr inbounds i8, ptr %p, i64 4
  br label %test
done:
  ret void
}

define void @backwards(ptr %values, i64 %len) {
entry:
  br label %test
test:
  %left = phi i64 [%len, %entry], [%i, %body]
  %goes_on = icmp ne i64 %left, 0
  br i1 %goes_on, label %body, label %done
body:
  %i = sub nuw i64 %left, 1
  %p = getelementptr inbounds i32, ptr %values, i64 %i
  %x = load i32, ptr %p
  %y = mul i32 %x, 3
  store i32 %y, ptr %p
  br label %test
done:
  ret void
}

define internal void @triple(ptr %p) {
  %x = load i32, ptr %p
  %y = mul i32 %x, 3
  store i32 %y, ptr %p
  ret void
}

define void @spilled(ptr %values, i64 %len) {
entry:
  %values.addr = alloca ptr
  %i.addr = alloca i64
  store ptr %values, ptr %values.addr
  store i64 0, ptr %i.addr
  br label %test
test:
  %i = load i64, ptr %i.addr
  %goes_on = icmp slt i64 %i, %len
  br i1 %goes_on, label %body, label %done
body:
  %start = load ptr, ptr %values.addr
  %p = getelementptr inbounds i32, ptr %start, i64 %i
  call void @triple(ptr %p)
  %next = add nsw i64 %i, 1
  store i64 %next, ptr %i.addr
  br label %test
done:
  ret void
}

define void @pairs(ptr %pairs, i64 %len) {
entry:
  br label %test
test:
  %i = phi i64 [0, %entry], [%next, %body]
  %goes_on = icmp ult i64 %i, %len
  br i1 %goes_on, label %body, label %done
body:
  %first = getelementptr inbounds [2 x i32], ptr %pairs, i64 %i, i64 0
  %second = getelementptr inbounds [2 x i32], ptr %pairs, i64 %i, i64 1
  call void @triple(ptr %first)
  call void @triple(ptr %second)
  %next = add nuw i64 %i, 1
  br label %test
done:
  ret void
}

; `%from` may be the shorter, so its guard stays.
define void @zipped(ptr %to, i64 %len, ptr %from, i64 %from.len) {
entry:
  br label %test
test:
  %i = phi i64 [0, %entry], [%next, %body]
  %goes_on = icmp ult i64 %i, %len
  br i1 %goes_on, label %body, label %done
body:
  %p = getelementptr inbounds i32, ptr %to, i64 %i
  %q = getelementptr inbounds i32, ptr %from, i64 %i
  %x = load i32, ptr %p
  %y = load i32, ptr %q
  %z = add i32 %x, %y
  store i32 %z, ptr %p
  %next = add nuw i64 %i, 1
  br label %test
done:
  ret void
}

; So does that of `%right`. With no store in the loop, LLVM tests it once, before the loop.
define i32 @dot(ptr %left, i64 %len, ptr %right, i64 %right.len) {
entry:
  br label %test
test:
  %i = phi i64 [0, %entry], [%next, %body]
  %sum = phi i32 [0, %entry], [%more, %body]
  %goes_on = icmp ult i64 %i, %len
  br i1 %goes_on, label %body, label %done
body:
  %p = getelementptr inbounds i32, ptr %left, i64 %i
  %q = getelementptr inbounds i32, ptr %right, i64 %i
  %x = load i32, ptr %p
  %y = load i32, ptr %q
  %z = mul i32 %x, %y
  %more = add i32 %sum, %z
  %next = add nuw i64 %i, 1
  br label %test
done:
  ret i32 %sum
}
