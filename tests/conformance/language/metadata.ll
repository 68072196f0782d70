; Nodes of every shape, and every place that takes one.
@g = global i32 0, !type !20, !type !21, !mine !{!"inline"}
@h = external global i32, !absolute_symbol !{i64 0, i64 256}

declare i64 @llvm.read_register.i64(metadata)
declare i1 @llvm.type.test(ptr, metadata)

define i32 @attached(ptr %p, i1 %c) !prof !{!"function_entry_count", i64 3} !mine !0 {
entry:
  %a = load i32, ptr %p, align 4, !tbaa !30, !range !{i32 0, i32 9}, !noundef !{}, !invariant.load !{}
  store i32 %a, ptr %p, !alias.scope !{!41}, !noalias !{!42}, !nontemporal !{i32 1}
  %b = add i32 1, 2, !mine !1, !\31odd\20kind !2
  %twice = add i32 %a, %b, !mine !1, !mine !2
  %sp = call i64 @llvm.read_register.i64(metadata !{!"rsp"})
  %is = call i1 @llvm.type.test(ptr %p, metadata !"name")
  %local = call i1 @llvm.type.test(ptr %p, metadata i32 %later)
  %constant = call i1 @llvm.type.test(ptr %p, metadata ptr @g)
  call void @llvm.experimental.noalias.scope.decl(metadata !{!41})
  %later = add i32 %a, 1, !a !23, !b !24, !c !25
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %i, %loop ], !mine !3
  %slot = alloca i8, align 1, !mine !3
  %part = extractvalue { i8 } zeroinitializer, 0, !mine !3
  br i1 %c, label %loop, label %done, !llvm.loop !50
done:
  ret i32 %a, !mine !{!{!{}}}
}

@late = global i8 0, !c !0, !unseen !0, !a !0

!shapes = !{!0, !1, !2, !3, !4, !5, !6, !7, !8}
!cycles = !{!10, !11, !13, !15, !16, !17, !18, !22}
!lone = !{!23, !24, !25}
!shapes = !{!0}
!none = !{}
!\30\20odd = !{!1}
!llvm.module.flags = !{!60, !61, !62}

!0 = !{}
!1 = !{null, !"", !"\00\FF", i1 true, double 1.5, ptr @g, ptr @attached, [2 x i8] c"ab", i64 ptrtoint (ptr @h to i64)}
!2 = distinct !{}
!3 = distinct !{}
!4 = distinct !{null}
!5 = distinct !{!0, i32 1}
!6 = distinct !{!0, i32 1}
!7 = !{!0, i32 1}
!8 = !{!0, i32 1}

!10 = !{!10}
!11 = !{!12, i32 1}
!12 = !{!11, i32 2}
!13 = distinct !{!14}
!14 = !{!13, !13}
!15 = !{!13, !13}
!16 = !{i32 1, !16, !16}
!17 = distinct !{!18, !19}
!18 = !{!17}
!19 = !{!17}

!20 = !{i64 0, !"first"}
!21 = !{i64 8, !"second"}
!22 = !{!26, !27}
!23 = !{!28}
!28 = !{null}
!24 = !{i8 1}
!25 = distinct !{i8 1}
!26 = !{!22}
!27 = !{!22}
!30 = !{!31, !31, i64 0}
!31 = !{!"int", !32, i64 0}
!32 = !{!"root"}
!40 = distinct !{!40, !"domain"}
!41 = distinct !{!41, !40}
!42 = !{!42, !40}
!50 = distinct !{!50, !51, !{!"llvm.loop.unroll.count", i32 4}}
!51 = !{!"llvm.loop.mustprogress"}
!60 = !{i32 1, !"wchar_size", i32 4}
!61 = !{i32 8, !"PIC Level", i32 2}
!62 = !{i32 7, !"uwtable", i32 2}
!99 = !{!"never used"}
