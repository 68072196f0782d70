//! Constructors become one function, and destructors are tied to the module's handle.

use std::ffi::CStr;

use ir_model::typing::Constness;

use super::ifunc::Resolver;
use super::{Lowering, Refusal};
use crate::jit::names;
use crate::llvm::ir::{Class, Val};

/// The priority of a constructor or destructor that states none.
const DEFAULT_PRIORITY: u64 = 65535;

/// A function of the C library that keeps functions to call later: its name and its number of
/// parameters, then what stands in for it and how many that has before the module's handle.
type Registrar = (&'static CStr, usize, &'static CStr, usize);

const REGISTRARS: &[Registrar] = &[
    (c"atexit", 1, names::AT_EXIT, 2),
    (c"__cxa_atexit", 3, names::AT_EXIT, 2),
    (c"__cxa_thread_atexit", 3, names::AT_THREAD_EXIT, 2),
    (c"__cxa_thread_atexit_impl", 3, names::AT_THREAD_EXIT, 2),
    // Apple's `__cxa_thread_atexit`. clang gives it the same three arguments.
    (c"_tlv_atexit", 3, names::AT_THREAD_EXIT, 2),
];

/// glibc has the first of each kind in `libc_nonshared.a`, where it passes the caller's handle on.
const GLIBC_REGISTRARS: &[Registrar] = &[
    (c"at_quick_exit", 1, names::AT_QUICK_EXIT, 1),
    (c"__cxa_at_quick_exit", 2, names::AT_QUICK_EXIT, 1),
    (c"pthread_atfork", 3, names::AT_FORK, 3),
    (c"__pthread_atfork", 3, names::AT_FORK, 3),
    (c"__register_atfork", 4, names::AT_FORK, 3),
];

impl<'ctx> Lowering<'ctx> {
    /// Whatever handle the module passes, its handlers must be run or forgotten before it is freed.
    pub(super) fn redirect_exit_handlers(&self) -> Result<(), Refusal> {
        let has_glibc = cfg!(all(target_os = "linux", target_env = "gnu"));
        let glibc = GLIBC_REGISTRARS.iter().filter(|_| has_glibc);
        for &(name, declared, runtime, needed) in REGISTRARS.iter().chain(glibc) {
            let Some(declaration) = self.unit.find(name) else {
                continue;
            };
            if !declaration.is_function()
                || declaration.entry_block().is_some()
                || declaration.ty() != self.pointer
            {
                continue;
            }
            let parameters = vec![self.pointer; declared];
            let function =
                self.begin_function(c"", self.context.int_type(32).function(&parameters, false));
            let passed = (0..declared).map(|index| function.param(index));
            let padded = passed.chain([self.pointer.zero()]).take(needed);
            self.builder
                .build_return(Some(&self.register(runtime, padded)))?;
            declaration.supersede_with(function);
        }
        Ok(())
    }

    fn register(
        &self,
        runtime: &CStr,
        arguments: impl IntoIterator<Item = Val<'ctx>>,
    ) -> Val<'ctx> {
        let arguments: Vec<_> = arguments.into_iter().chain([self.handle()]).collect();
        self.call_runtime(runtime, self.context.int_type(32), &arguments)
    }

    /// A function that does all that must be done before the first call, if there is anything.
    pub(super) fn add_constructor(
        &self,
        resolvers: &[Resolver<'ctx>],
    ) -> Result<Option<Val<'ctx>>, Refusal> {
        let constructors = self.take_list(c"llvm.global_ctors", ".init_array");
        let destructors = self.take_list(c"llvm.global_dtors", ".fini_array");
        if resolvers.is_empty() && constructors.is_empty() && destructors.is_empty() {
            return Ok(None);
        }
        let void = self.context.void_type();
        let function = self.begin_function(c"ir.jit.construct", void.function(&[], false));
        for resolver in resolvers {
            let address = self.call(resolver.function, self.pointer, &[]);
            self.builder
                .build_store(resolver.slot.as_pointer(), address)?;
        }
        // Handlers run last in, first out: so by falling priority, after those that constructors add.
        for destructor in destructors {
            self.register(names::AT_EXIT, [destructor, self.pointer.zero()]);
        }
        for constructor in constructors {
            self.call_constructor(constructor);
        }
        self.builder.build_return(None)?;
        Ok(Some(function))
    }

    /// One in `.init_array` may take `argc`, `argv` and `envp`, and a call of another type is undefined.
    fn call_constructor(&self, constructor: Val<'ctx>) {
        let Some(function) = constructor.as_function() else {
            self.call(constructor, self.context.void_type(), &[]);
            return;
        };
        let ty = constructor.value_type();
        let zeros: Vec<_> = ty
            .params()
            .into_iter()
            .map(|parameter| parameter.zero())
            .collect();
        self.call(constructor, ty.result(), &zeros)
            .set_call_convention(function.get_call_conventions());
    }

    /// Removes an intrinsic list and its like in a section, and gives the functions by rising priority.
    fn take_list(&self, list: &CStr, section: &str) -> Vec<Val<'ctx>> {
        let mut functions = Vec::new();
        if let Some(list) = self
            .unit
            .find(list)
            .filter(|list| list.class() == Class::Variable)
        {
            let rows = list.operands().flat_map(elements);
            functions.extend(rows.filter_map(|row| match row.element(0)?.constness() {
                Constness::Int(priority) => Some((priority, row.element(1)?)),
                _ => None,
            }));
            list.discard();
        }
        for variable in self
            .unit
            .globals()
            .into_iter()
            .filter(|global| global.class() == Class::Variable)
        {
            let Some(suffix) = variable
                .section()
                .and_then(|own| own.strip_prefix(section).map(str::to_owned))
            else {
                continue;
            };
            let priority = suffix
                .trim_start_matches('.')
                .parse()
                .unwrap_or(DEFAULT_PRIORITY);
            let slots = variable
                .operands()
                .flat_map(|value| [value].into_iter().chain(elements(value)));
            functions.extend(slots.map(|slot| (priority, slot)));
            variable.set_section(c"");
        }
        functions.retain(|&(_, function)| function.ty() == self.pointer && !function.is_null());
        functions.sort_by_key(|&(priority, _)| priority);
        functions
            .into_iter()
            .map(|(_, function)| function)
            .collect()
    }
}

/// What a constant aggregate holds, unless it is all zeros or plain data.
fn elements(constant: Val<'_>) -> Vec<Val<'_>> {
    match constant.class() {
        Class::Aggregate => constant.operands().collect(),
        _ => Vec::new(),
    }
}
