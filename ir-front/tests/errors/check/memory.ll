%point = type { i32, [2 x double], ptr }
%opaque = type opaque

define void @indices(ptr %p, i32 %i) {
  %a = getelementptr %point, ptr %p, i32 0, i32 3 ; error at `3`: has 3 fields, counted from 0
  %b = getelementptr %point, ptr %p, i32 0, i64 1 ; error at `1`: must be `i32`, not `i64`
  %c = getelementptr %point, ptr %p, i32 0, i32 %i ; error at `%i`: must be a constant
  %d = getelementptr i32, ptr %p, i32 0, i32 %i ; error at `%i`: one too many
  %e = getelementptr %point, ptr %p, i32 0, i32 2, i32 5 ; error at `5`: `load` the pointer
  %f = getelementptr i8, i32 %i, i32 1 ; error at `%i`: starts from a pointer
  %g = alloca %opaque ; error at `%opaque`: a type with a size
  %h = load i32, i32 %i ; error at `%i`: needs a pointer
  ret void
}

define void @parts(%point %s, <2 x i32> %v, <2 x i32> %mask) {
  %a = extractvalue %point %s, 1, 2 ; error at `2`: there is no element 2
  %b = extractvalue <2 x i32> %v, 0 ; error at `%v`: use `extractelement`
  %c = insertvalue %point %s, i64 1, 0 ; error: the field of this `insertvalue` is `i32`
  %d = insertelement <2 x i32> %v, i8 1, i32 0 ; error: an element of this `insertelement` is `i32`
  %e = shufflevector <2 x i32> %v, <2 x i32> %v, <2 x i32> <i32 0, i32 4> ; error: picks element 4
  %f = shufflevector <2 x i32> %v, <2 x i32> %v, <2 x i32> %mask ; error at `%mask`: must be a constant
  ret void
}

define void @atomics(ptr %p) {
  %a = load atomic i32, ptr %p release, align 4 ; error: cannot be `release`
  store atomic i24 0, ptr %p seq_cst, align 4 ; error: power of two
  %b = cmpxchg ptr %p, i32 0, i32 1 seq_cst release ; error: cannot fail with `release`
  %c = cmpxchg ptr %p, float 0.0, float 1.0 seq_cst seq_cst ; error: an integer or a pointer
  %d = atomicrmw fadd ptr %p, i32 1 seq_cst ; error: takes floats
  fence monotonic ; error: cannot be `monotonic`
  ret void
}
