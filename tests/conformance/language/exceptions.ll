; Exceptions, tokens and inline assembly.
@kind = external constant ptr

declare i32 @personality(...)
declare i32 @risky(i32)

define i32 @catches(ptr %f) personality ptr @personality {
  %a = invoke fastcc noundef i32 %f(i32 signext 1) cold [ "deopt"(i8 1) ] to label %next unwind label %pad, !prof !0
next:
  invoke i32 @risky(i32 %a) to label %2 unwind label %cleanup
2:
  invoke void asm sideeffect unwind "call thrower", ""() to label %done unwind label %pad
done:
  ret i32 %1
pad:
  %from = phi i32 [ 0, %0 ], [ %1, %2 ]
  %caught = landingpad { ptr, i32 } catch ptr @kind filter [1 x ptr] [ptr @kind] filter [0 x ptr] zeroinitializer catch ptr null
  resume { ptr, i32 } %caught
cleanup:
  %passing = landingpad { ptr, i32 } cleanup
  resume { ptr, i32 } %passing
}

define void @assembles(i32 %x, ptr %p) {
  %a = call i32 asm "bswap $0", "=r,0"(i32 %x)
  %b = call { i32, i64 } asm sideeffect alignstack inteldialect "a\0A\09b", "=&r,={rax},~{memory},~{dirflag}"(), !srcloc !1
  call void asm "", "=*m,*m"(ptr elementtype(i32) %p, ptr elementtype([2 x i8]) %p) nounwind
  %c = callbr i32 asm "jmp ${2:l}", "=r,r,!i,!i"(i32 %x) to label %on [label %away, label %on]
on:
  callbr void asm sideeffect "", ""() to label %away []
away:
  ret void
}

define void @tokens() convergent {
  %entry = call token @llvm.experimental.convergence.entry()
  %r = call i32 @risky(i32 0) convergent [ "convergencectrl"(token %entry) ]
  %saved = call i8 @llvm.coro.suspend(token none, i1 false)
  ret void
}

!0 = !{!"branch_weights", i32 9, i32 1}
!1 = !{i64 42}
