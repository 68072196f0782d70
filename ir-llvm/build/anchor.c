/* Linked but never loaded: see `anchor` in link.rs. The linker keeps a library only if the
 * program uses one of its symbols, so these are the ways into LLVM that need no earlier call. */

void LLVMContextCreate(void) {}
void LLVMGetGlobalContext(void) {}
void LLVMGetVersion(void) {}
void LLVMGetDefaultTargetTriple(void) {}
void LLVMGetFirstTarget(void) {}
void LLVMGetTargetFromName(void) {}
void LLVMGetTargetFromTriple(void) {}
void LLVMCreateMemoryBufferWithMemoryRangeCopy(void) {}
void LLVMCreatePassBuilderOptions(void) {}
void LLVMCreateTargetData(void) {}
void LLVMDisposeMessage(void) {}
void LLVMLookupIntrinsicID(void) {}
void LLVMGetEnumAttributeKindForName(void) {}
