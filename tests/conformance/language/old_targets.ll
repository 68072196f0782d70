; What LLVM rewrites for ARM, NVIDIA and Objective-C.
target triple = "aarch64-apple-macos"

%class = type { ptr }

@category = global %class zeroinitializer, section "__DATA, __objc_catlist, regular, no_dead_strip"

define void @kernel() "guarded-control-stack"="true" {
  ret void
}

!llvm.module.flags = !{!0}
!nvvm.annotations = !{!1}

!0 = !{i32 8, !"branch-target-enforcement", i32 1}
!1 = !{ptr @kernel, !"kernel", i32 1}
