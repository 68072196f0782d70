/* LLVM's headers define the functions that initialise its targets, so the library lacks them.
 * llvm-sys builds them only where it has found an llvm-config itself. These are weak so that
 * they never clash with those. */

#ifdef _MSC_VER
#define WEAK
#else
#define WEAK __attribute__((weak))
#endif

#ifdef STATIC

#include <llvm-c/Target.h>

#define ALL(part) \
    WEAK void LLVM_InitializeAll##part##s(void) { LLVMInitializeAll##part##s(); }

#define ONE(part) \
    WEAK int LLVM_InitializeNative##part(void) { return LLVMInitializeNative##part(); }

ONE(Target)

#else

/* A shared LLVM may come without headers, so ask the loaded library which targets it has. */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <stdio.h>

static const char *const TARGETS[] = {
    "AArch64", "AMDGPU", "ARC",     "ARM",       "AVR",  "BPF",   "CSKY",        "DirectX",
    "Hexagon", "Lanai",  "M68k",    "LoongArch", "Mips", "NVPTX", "MSP430",      "PowerPC",
    "RISCV",   "Sparc",  "SystemZ", "SPIRV",     "VE",   "X86",   "WebAssembly", "XCore",
    "Xtensa",
};

/* Returns 1 on failure, as LLVM's functions do. */
static int initialise(const char *target, const char *part) {
    char name[64];
    snprintf(name, sizeof name, "LLVMInitialize%s%s", target, part);
    void (*function)(void) = (void (*)(void))dlsym(RTLD_DEFAULT, name);
    if (function) function();
    return !function;
}

#define ALL(part)                                                       \
    WEAK void LLVM_InitializeAll##part##s(void) {                       \
        for (size_t i = 0; i < sizeof TARGETS / sizeof *TARGETS; i++)   \
            initialise(TARGETS[i], #part);                              \
    }

#define ONE(part) \
    WEAK int LLVM_InitializeNative##part(void) { return initialise(NATIVE, #part); }

WEAK int LLVM_InitializeNativeTarget(void) {
    return initialise(NATIVE, "TargetInfo") || initialise(NATIVE, "Target") ||
           initialise(NATIVE, "TargetMC");
}

#endif

ALL(TargetInfo) ALL(Target) ALL(TargetMC) ALL(AsmPrinter) ALL(AsmParser) ALL(Disassembler)
ONE(AsmPrinter) ONE(AsmParser) ONE(Disassembler)
