; What older releases printed, apart from intrinsics.
%node = type { i32, %node*, void (%node*)* }

@text = private unnamed_addr constant [3 x i8] c"%d\00"
@first = global i8* getelementptr inbounds ([3 x i8], [3 x i8]* @text, i32 0, i32 0)
@punned = global i32 addrspace(1)** bitcast (i8** @first to i32 addrspace(1)**)

declare i32 @printf(i8* nocapture readonly, ...) nounwind
declare void @none() readnone
declare void @reads() readonly argmemonly
declare void @writes() writeonly inaccessiblememonly
declare void @either() inaccessiblemem_or_argmemonly
declare void @grouped() #0
declare void @framed() "no-frame-pointer-elim"="true" "null-pointer-is-valid"="true"

define i32 @walk(%node* nocapture %n, <2 x i8*> %v) {
  %1 = getelementptr inbounds %node, %node* %n, i32 0, i32 0
  %2 = load i32, i32* %1, !tbaa !1
  store i32 %2, i32* %1, !tbaa !2
  %3 = bitcast %node* %n to i8*
  %4 = call i32 (i8*, ...) @printf(i8* nocapture %3, i32 %2) readonly
  call void bitcast (void ()* @none to void (i32)*)(i32 1) #0
  br label %5

; <label>:5:
  br label %5, !llvm.loop !3
}

attributes #0 = { argmemonly nounwind readonly }

!llvm.module.flags = !{!4, !5, !6}

!0 = !{!"root"}
!1 = !{!"int", !0}
!2 = !{!"constant int", !0, i64 1}
!3 = distinct !{!3, !{!"llvm.vectorizer.width", i32 4}}
!4 = !{i32 7, !"PIC Level", i32 2}
!5 = !{i32 1, !"PIE Level", i32 2}
!6 = !{i32 1, !"branch-target-enforcement", i32 0}
