; What a compiler writes around its code is harmless.
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-f80:128-n8:16:32:64-S128"
@llvm.used = appending global [1 x ptr] [ptr @f], section "llvm.metadata"
!llvm.module.flags = !{!0}
!llvm.ident = !{!1}
!0 = !{i32 8, !"PIC Level", i32 2}
!1 = !{!"a compiler"}
define internal void @uncalled() {
  call void asm "pause", ""()
  ret void
}
define void @f() {
  ret void
}

; === Each of the rest takes effect without a call.
module asm "nop" ; refused: module assembly
define void @f() {
  ret void
}

; ===
define internal void @uncalled() {
  call void asm "fmod: ud2", ""() ; refused: even if it never runs
  ret void
}
define void @f() {
  ret void
}

; ===
@llvm.global_ctors = appending global [1 x { i32, ptr, ptr }] [{ i32, ptr, ptr } { i32 0, ptr @f, ptr null }] ; refused: constructors
define void @f() {
  ret void
}

; ===
@hook = global ptr null, section ".init_array" ; refused: section
define void @f() {
  ret void
}

; ===
@hook = global ptr null #0 ; refused: section
attributes #0 = { "bss-section"=".init_array" }
define void @f() {
  ret void
}

; ===
@chosen = ifunc void (), ptr @resolver ; refused: resolver
define internal ptr @resolver() {
  ret ptr @f
}
define void @f() {
  ret void
}

; ===
!llvm.module.flags = !{!0} ; refused: how all code is generated
!0 = !{i32 1, !"override-stack-alignment", i32 64}
define void @f() {
  ret void
}

; ===
declare ghccc double @exp2(double) ; refused: library function
define void @f() {
  ret void
}

; ===
@ir.checked.fault = global i8 0 ; refused: generated code
define void @f() {
  ret void
}

; ===
target datalayout = "E-i64:64" ; refused: layout
define void @f() {
  ret void
}

; ===
target datalayout = "e-p:32:32-i64:64" ; refused: layout
define void @f() {
  ret void
}

; ===
target datalayout = "e-i64:32" ; refused: layout
@pair = global { i32, i64 } zeroinitializer
define void @f() {
  ret void
}
