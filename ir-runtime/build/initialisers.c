/* llvm-sys builds these from LLVM's headers, and only if it finds an llvm-config, which may then
 * be that of another LLVM than the one linked. These ask the loaded library what it has instead.
 * They are weak so that they never clash with those of llvm-sys. */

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
    __attribute__((weak)) void LLVM_InitializeAll##part##s(void) {      \
        for (size_t i = 0; i < sizeof TARGETS / sizeof *TARGETS; i++)   \
            initialise(TARGETS[i], #part);                              \
    }

#define ONE(part)                                                       \
    __attribute__((weak)) int LLVM_InitializeNative##part(void) {       \
        return initialise(NATIVE, #part);                               \
    }

ALL(TargetInfo) ALL(Target) ALL(TargetMC) ALL(AsmPrinter) ALL(AsmParser) ALL(Disassembler)
ONE(AsmPrinter) ONE(AsmParser) ONE(Disassembler)

__attribute__((weak)) int LLVM_InitializeNativeTarget(void) {
    return initialise(NATIVE, "TargetInfo") || initialise(NATIVE, "Target") ||
           initialise(NATIVE, "TargetMC");
}
