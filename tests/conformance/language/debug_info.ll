; Debug info, among metadata that must stay.
@g = global i32 0, !dbg !10

define i32 @records(i32 %x, i1 %c) !dbg !4 {
entry:
  %slot = alloca i32, !DIAssignID !13
    #dbg_declare(ptr %slot, !7, !DIExpression(), !8)
    #dbg_value(!DIArgList(i32 %x, i32 1), !7, !DIExpression(DW_OP_LLVM_arg, 0, DW_OP_LLVM_arg, 1, DW_OP_plus, DW_OP_stack_value), !8)
  store i32 %x, ptr %slot, !dbg !8, !mine !{!"kept"}
  br label %loop, !dbg !DILocation(line: 3, scope: !4)
loop:
  br i1 %c, label %loop, label %other, !dbg !8, !llvm.loop !20
other:
  br i1 %c, label %other, label %done, !llvm.loop !21
done:
  ret i32 %x, !dbg !8
}

!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2, !3}
!llvm.ident = !{!22}

!0 = distinct !DICompileUnit(language: DW_LANG_C11, file: !1, emissionKind: FullDebug, globals: !{!10})
!1 = !DIFile(filename: "a.c", directory: "/")
!2 = !{i32 2, !"Debug Info Version", i32 3}
!3 = !{i32 7, !"Dwarf Version", i32 5}
!4 = distinct !DISubprogram(name: "records", file: !1, type: !5, flags: DIFlagPrototyped | DIFlagArtificial, spFlags: DISPFlagDefinition, unit: !0)
!5 = !DISubroutineType(types: !{!6, !6})
!6 = !DIBasicType(name: "int", size: 32, encoding: DW_ATE_signed)
!7 = !DILocalVariable(name: "x", arg: 1, scope: !4, type: !6)
!8 = !DILocation(line: 2, column: 1, scope: !4)
!10 = !DIGlobalVariableExpression(var: !11, expr: !DIExpression())
!11 = distinct !DIGlobalVariable(name: "g", scope: !0, type: !6, isDefinition: true)
!13 = distinct !DIAssignID()
!20 = distinct !{!20, !8, !8, !{!"llvm.loop.mustprogress"}}
!21 = distinct !{!21, !8}
!22 = !{!"a compiler"}
