; All that a variable, an alias, an ifunc or a module's header can say.
source_filename = "dir\\na\22me\FF.c"
target datalayout = "e-m:e-p270:32:32-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

module asm ".text"
module asm ""
module asm "one:\0A\09nop"

$any = comdat any
$exact = comdat exactmatch
$largest = comdat largest
$apart = comdat nodeduplicate
$"same size" = comdat samesize
$unused = comdat any

@0 = private constant i8 0
@1 = internal global ptr @3
@"2" = global i8 2
@3 = global ptr @0
@"\01raw name" = available_externally global i8 0
@a-b$c._ = linkonce global i8 0
@linkonce_odr = linkonce_odr hidden global i8 0
@weak = weak protected global i8 0
@weak_odr = weak_odr dllexport global i8 0
@common = common global i8 0, align 1
@extern_weak = extern_weak global i8
@hidden_weak = extern_weak hidden global i8
@local_weak = extern_weak dso_local global i8
@imported = external dllimport constant i8
@near = external dso_local global i8
@far = dso_preemptable default global i8 0
@llvm.used = appending global [1 x ptr] [ptr @near], section "llvm.metadata"
@llvm.global_ctors = appending global [1 x { i32, ptr, ptr }] [{ i32, ptr, ptr } { i32 65535, ptr @"2nd.start", ptr null }]

@general = thread_local global i8 0
@dynamic = thread_local(localdynamic) unnamed_addr global i8 0
@initial = external thread_local(initialexec) global i8
@exec = internal thread_local(localexec) local_unnamed_addr addrspace(2) externally_initialized global i8 0

@any = global i8 0, comdat
@in_exact = global i8 0, section "da\22ta", comdat($exact), align 4096
@largest = global i8 0, align 2, comdat
@in_apart = global i8 0, comdat($apart)
@in_same = global i8 0, comdat($"same size")
@aligned = global i8 0, align 2147483648

@alias = alias i8, ptr @any
@weak_alias = weak_odr hidden unnamed_addr alias i32, ptr @alias
@inner = private alias i8, getelementptr (i8, ptr @any, i64 1)
@local_alias = dso_local thread_local(initialexec) alias i8, ptr @general
@spaced = internal alias i8, ptr addrspace(2) @exec
@4 = alias void (), ptr @5
@chosen = ifunc i32 (i32), ptr @choose
@weakly_chosen = weak_odr dso_local hidden ifunc void (), ptr @choose

define internal void @5() {
  ret void
}

define internal ptr @choose() comdat($any) {
  ret ptr @5
}

declare void @"2nd.start"()
