define void @f(ptr %p, i1 %c) {
  %a = load i32, ptr %p, !range !{i8 0, i8 2} ; error: integers of the result's type
  %b = load i32, ptr %p, !range !{i32 0, i32 2, i32 2, i32 4} ; error: with gaps between them
  %d = load i32, ptr %p, !nonnull !{} ; error: a `load` of a pointer
  %e = load ptr, ptr %p, !align !{i64 3} ; error: a power of two
  %f = add i32 1, 1, !range !{i32 0, i32 2} ; error: applies only to `load`
  %g = load i32, ptr %p, !alias.scope !{!"scope"} ; error: a list of scopes
  %h = load i32, ptr %p, !range !{i32 0, i32 2}, !mine !{null}
  br i1 %c, label %done, label %done, !prof !{!"branch_weights", i32 1} ; error: one weight for each way
done:
  ret void
}

!llvm.module.flags = !{!0, !1, !2, !3}
!0 = !{i32 1, !"wchar_size", i32 4}
!1 = !{i32 1, !"wchar_size", i32 2} ; error: the name of an earlier one
!2 = !{i32 9, !"mine", i32 2} ; error: an integer from 1 to 8
!3 = !{i32 1, !"short"} ; error: three operands
!llvm.ident = !{!4}
!4 = !{i32 1} ; error: exactly one string
!5 = !{ptr 1} ; error at `1`: expected `ptr`
; ---
define void @f(ptr %p) {
  store i8 0, ptr %p, !captures !{!"address"}       ; error at `!captures`: a `store` of a pointer
  %q = inttoptr i64 8 to ptr, !nofree !{i8 1}       ; error at `!nofree`: the empty node
  ret void
}
; ---
@g = global i32 0
!llvm.module.flags = !{!0, !1, !2, !3, !4, !5, !6, !7}
!0 = !{i32 2, !"PIC Level", !"big"} ; error: must have an integer
!1 = !{i32 2, !"uwtable", !{}} ; error: must have an integer
!2 = !{i32 2, !"RtLibUseGOT", float 1.0} ; error: must have an integer
!3 = !{i32 2, !"CodeView", i64 ptrtoint (ptr @g to i64)} ; error: must have an integer
!4 = !{i32 2, !"Dwarf Version", i32 70} ; error: does not define
!5 = !{i32 2, !"darwin.target_variant.triple", i32 1} ; error: must have a string
!6 = !{i32 2, !"frame-pointer", i32 2}
!7 = !{i32 2, !"a flag of our own", !"anything"}
!llvm.dependent-libraries = !{!8}
!8 = !{i32 1} ; error: exactly one string
!llvm.linker.options = !{!9}
!9 = !{!"-l", null} ; error: only strings
; ---
!llvm.module.flags = !{!0, !1, !2, !3}
!0 = !{i32 1, !"amdgpu_code_object_version", i32 400} ; error: the old form of this module flag
!1 = !{i32 1, !"Objective-C Image Info Version", i32 0} ; error: the old form of this module flag
!2 = !{i32 1, !"Objective-C Image Info Section", !"a, b"} ; error: the old form of this module flag
!3 = !{i32 4, !"Objective-C Garbage Collection", i32 256} ; error: the old form of this module flag
; ---
!llvm.module.flags = !{!0, !1, !2, !3}
!0 = !{i32 1, !"Objective-C Class Properties", i32 64}
!1 = !{i32 1, !"Objective-C Image Info Version", i32 0}
!2 = !{i32 1, !"Objective-C Image Info Section", !"a,b"}
!3 = !{i32 1, !"Objective-C Garbage Collection", i8 0}
