/* Keeps a shared LLVM from registering its static destructors: see src/llvm/exit.rs.
 *
 * The dynamic loader prefers a program's `__cxa_atexit` to glibc's, so LLVM calls the one here.
 * Both symbols are weak, which stable Rust cannot say: copies of this crate then share them, and a
 * sanitizer's or another crate's definition may take the function's place. rustc exports neither
 * from a cdylib. */

#define _GNU_SOURCE
#include <dlfcn.h>
#include <link.h>
#include <stdint.h>
#include <string.h>

/* LLVM's `__dso_handle`, once one of its destructors has been left out. */
__attribute__((weak, visibility("hidden"))) _Atomic uintptr_t ir_llvm_dso_handle;

/* `libLLVM.so.22.1` or `libLLVM-22.so`, but not a plugin such as `libLLVMHello.so`. */
static int names_llvm(const char *path) {
    const char *slash = strrchr(path, '/'), *name = slash ? slash + 1 : path;
    return !strncmp(name, "libLLVM.", 8) || !strncmp(name, "libLLVM-", 8);
}

static int is_in_llvm(struct dl_phdr_info *library, size_t size, void *address) {
    (void)size;
    uintptr_t offset = (uintptr_t)address - library->dlpi_addr;
    for (int i = 0; i < library->dlpi_phnum; i++) {
        const ElfW(Phdr) *segment = &library->dlpi_phdr[i];
        if (segment->p_type == PT_LOAD && offset - segment->p_vaddr < segment->p_memsz)
            return names_llvm(library->dlpi_name);
    }
    return 0;
}

typedef int Register(void (*function)(void *), void *argument, void *handle);

/* Passes on every registration but LLVM's. It is first called before `main`. */
__attribute__((weak, visibility("default")))
int __cxa_atexit(void (*function)(void *), void *argument, void *handle) {
    uintptr_t known = ir_llvm_dso_handle;
    if (known ? known == (uintptr_t)handle : dl_iterate_phdr(is_in_llvm, handle)) {
        ir_llvm_dso_handle = (uintptr_t)handle;
        return 0;
    }
    Register *next = (Register *)dlsym(RTLD_NEXT, "__cxa_atexit");
    /* A cdylib that another library needs comes after glibc in the loader's order. */
    if (!next) next = (Register *)dlsym(RTLD_DEFAULT, "__cxa_atexit");
    return next(function, argument, handle);
}
