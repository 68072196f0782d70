//! Answers the linker when an object needs a symbol that it does not define.

use std::ffi::{CStr, c_void};
use std::sync::{Arc, Mutex};
use std::{ptr, slice};

use inkwell::llvm_sys::error::LLVMErrorRef;
use inkwell::llvm_sys::orc2::*;

use super::lock;

/// Gives the address of a symbol, by its name in the IR.
pub(crate) type Resolver = Arc<dyn Fn(&CStr) -> Option<usize> + Send + Sync>;

/// The state of one JITDylib's generator. ORC may call that on any thread that is linking.
pub(super) struct Imports {
    pub(super) resolver: Option<Resolver>,
    pub(super) missing: Vec<String>,
    /// The address to give a missing symbol, so that linking goes on.
    pub(super) placeholder: Option<usize>,
    /// What the object format puts before every name, or 0.
    prefix: u8,
}

impl Imports {
    /// # Safety
    /// `dylib` is live.
    pub(super) unsafe fn attach(dylib: LLVMOrcJITDylibRef, prefix: u8) -> &'static Mutex<Self> {
        extern "C" fn keep(_: *mut c_void) {}
        let imports = &*Box::leak(Box::new(Mutex::new(Self {
            resolver: None,
            missing: Vec::new(),
            placeholder: None,
            prefix,
        })));
        let state = ptr::from_ref(imports) as *mut c_void;
        // SAFETY: the dylib takes the generator over. Like the state, it is never freed.
        unsafe {
            let generator = LLVMOrcCreateCustomCAPIDefinitionGenerator(generate, state, keep);
            LLVMOrcJITDylibAddGenerator(dylib, generator);
        }
        imports
    }

    fn resolve(&mut self, symbol: &CStr, required: bool) -> Option<usize> {
        let prefixed = symbol.to_bytes().first() == Some(&self.prefix);
        let name = &symbol[usize::from(prefixed)..];
        let address = self.resolver.as_ref().and_then(|resolver| resolver(name));
        if address.is_none() && required {
            self.missing.push(name.to_string_lossy().into_owned());
        }
        address.or(self.placeholder)
    }
}

extern "C" fn generate(
    _: LLVMOrcDefinitionGeneratorRef,
    state: *mut c_void,
    _: *mut LLVMOrcLookupStateRef,
    _: LLVMOrcLookupKind,
    dylib: LLVMOrcJITDylibRef,
    _: LLVMOrcJITDylibLookupFlags,
    wanted: LLVMOrcCLookupSet,
    count: usize,
) -> LLVMErrorRef {
    use LLVMOrcSymbolLookupFlags::LLVMOrcSymbolLookupFlagsRequiredSymbol as REQUIRED;
    if count == 0 {
        return ptr::null_mut();
    }
    // SAFETY: `state` is what `attach` registered, and LLVM passes `count` live names. Defining a
    // symbol consumes a reference to its name, hence the retain.
    unsafe {
        let mut imports = lock(&*state.cast::<Mutex<Imports>>());
        let mut found = Vec::with_capacity(count);
        for symbol in slice::from_raw_parts(wanted, count) {
            let name = CStr::from_ptr(LLVMOrcSymbolStringPoolEntryStr(symbol.Name));
            if let Some(address) = imports.resolve(name, symbol.LookupFlags == REQUIRED) {
                LLVMOrcRetainSymbolStringPoolEntry(symbol.Name);
                found.push(definition(symbol.Name, address));
            }
        }
        LLVMOrcJITDylibDefine(
            dylib,
            LLVMOrcAbsoluteSymbols(found.as_mut_ptr(), found.len()),
        )
    }
}

fn definition(name: LLVMOrcSymbolStringPoolEntryRef, address: usize) -> LLVMOrcCSymbolMapPair {
    LLVMOrcCSymbolMapPair {
        Name: name,
        Sym: LLVMJITEvaluatedSymbol {
            Address: address as u64,
            Flags: LLVMJITSymbolFlags {
                GenericFlags: LLVMJITSymbolGenericFlags::LLVMJITSymbolGenericFlagsExported as u8,
                TargetFlags: 0,
            },
        },
    }
}
