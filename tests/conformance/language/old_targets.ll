; What LLVM rewrites for ARM and NVIDIA.
target triple = "aarch64-apple-macos"

define void @kernel() "guarded-control-stack"="true" {
  ret void
}

!llvm.module.flags = !{!0}
!nvvm.annotations = !{!1}

!0 = !{i32 8, !"branch-target-enforcement", i32 1}
!1 = !{ptr @kernel, !"kernel", i32 1}
