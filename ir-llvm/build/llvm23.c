/* Lets LLVM 22's bindings serve LLVM 23.
 *
 * Four functions of LLVM 23's C API return enumerators that those bindings lack or number
 * differently, and such a value in a Rust enum is undefined behaviour. The definitions here take
 * their place in the program, call LLVM's own, and answer in LLVM 22's terms.
 * `TRANSLATED` in link.rs lists them. They are weak so that copies of this crate do not clash. */

#ifdef STATIC

/* link.rs has renamed LLVM's own. */
#define TRANSLATE(name, translation)                                    \
    int real_##name(void *);                                            \
    __attribute__((weak)) int name(void *object) {                      \
        return translation(real_##name(object));                        \
    }

#else

#define _GNU_SOURCE
#include <dlfcn.h>

/* They are hidden so that LLVM and other C code in the process still reach LLVM's own. */
#define TRANSLATE(name, translation)                                    \
    __attribute__((weak, visibility("hidden"))) int name(void *object) { \
        static int (*_Atomic cached)(void *);                           \
        int (*real)(void *) = cached;                                   \
        if (!real) cached = real = (int (*)(void *))dlsym(RTLD_NEXT, #name); \
        return translation(real(object));                               \
    }

#endif

/* LLVM 23 splits `br` in two. */
static int opcode(int found) {
    enum { BR = 2, UNCOND_BR = 70, COND_BR = 71 };
    return found == UNCOND_BR || found == COND_BR ? BR : found;
}

/* A byte type passes for `x86_amx`, which has no accessors to misuse. inkwell refuses both alike. */
static int type_kind(int found) {
    enum { X86_AMX = 19, BYTE = 21 };
    return found == BYTE ? X86_AMX : found;
}

/* LLVM 23 puts byte constants in the middle, which moves all later kinds up by one. They pass for
 * constants of a target's type, which have no accessors either. */
static int value_kind(int found) {
    enum { CONSTANT_BYTE = 19, CONSTANT_TARGET_NONE_IN_22 = 26 };
    if (found == CONSTANT_BYTE) return CONSTANT_TARGET_NONE_IN_22;
    return found > CONSTANT_BYTE ? found - 1 : found;
}

/* Like `fmax` and `fmin`, the new operations prefer a number to a NaN. */
static int atomic_operation(int found) {
    enum { FMAX = 13, FMIN = 14, FMAXIMUMNUM = 21, FMINIMUMNUM = 22 };
    return found == FMAXIMUMNUM ? FMAX : found == FMINIMUMNUM ? FMIN : found;
}

TRANSLATE(LLVMGetAtomicRMWBinOp, atomic_operation)
TRANSLATE(LLVMGetInstructionOpcode, opcode)
TRANSLATE(LLVMGetTypeKind, type_kind)
TRANSLATE(LLVMGetValueKind, value_kind)
