//! Links a module of `ir!` into the user's module.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};

use inkwell::module::{Linkage, Module};
use ir_model::interface::Interface;
use ir_model::plan::FAULT;

use super::rust::{mark_host_only, symbol_for};
use super::{is_read_only, variable};
use crate::codegen::prelink::key_constructors;
use crate::codegen::{Backend, verify};
use crate::emit::Recipe;
use crate::llvm::ir::{Class, Prototype, Unit, Val};
use crate::{Error, ErrorKind, output};

impl Recipe {
    /// Adds the module to `target`, unless that has it already. `hosts` has an address for each of the
    /// interface's hosts, and `on_fault` is that of the function which failed guards call.
    ///
    /// # Errors
    /// If the module cannot be built, or one of its names means something else in `target`.
    pub fn link_into(
        &self,
        target: &Module<'_>,
        interface: &Interface,
        hosts: &[usize],
        on_fault: usize,
    ) -> Result<(), Error> {
        let (unit, context) = (Unit::of(target), target.get_context());
        let hash = BuildHasherDefault::<DefaultHasher>::new().hash_one(self.key());
        let stamp = format!("{}.{hash:016x}", self.name());
        let is_stamp = |node: &Val<'_>| node.metadata_label() == Some(stamp.as_bytes());
        if unit.named_metadata(LINKED).iter().any(is_stamp) {
            return Ok(());
        }
        let source = self.emit(context, &Backend::native()?.setting(false))?;
        verify(&source)?;
        // The linker would give these to a target that has none, and inkwell's handle would dangle.
        source.set_triple(&target.get_triple());
        source.set_data_layout(&target.get_data_layout());
        let names = interface.hosts.iter().map(String::as_str).chain([FAULT]);
        bind_hosts(&source, names.zip(hosts.iter().copied().chain([on_fault])))?;

        share_state(&source, &stamp);
        let declarations = self.declarations_to_define(&source, unit)?;
        let shared = make_shared(&source, unit);
        declarations.iter().for_each(|(old, _)| old.set_name(b""));
        let linked = output::link(target, source);
        for (old, name) in declarations {
            take_over(old, &name);
        }
        linked?;
        for global in shared.iter().filter_map(|name| find(unit, name)) {
            global.as_global().set_linkage(Linkage::LinkOnceODR);
            // A constant's value may come from a parameter. This lets each module of a namespace keep its own.
            if global.class() == Class::Variable && global.as_global().is_constant() {
                global.as_global().set_unnamed_addr(true);
            }
        }
        let stamp = unit.context().metadata_string(stamp.as_bytes());
        unit.add_named_metadata(LINKED, Some(unit.context().node(&[Some(stamp)]).into()));
        Ok(())
    }

    /// The declarations in `target` that `source` defines, with their names.
    fn declarations_to_define<'ctx>(
        &self,
        source: &Module<'ctx>,
        target: Unit<'ctx>,
    ) -> Result<Vec<(Val<'ctx>, Vec<u8>)>, Error> {
        let mut found = Vec::new();
        for new in Unit::of(source)
            .globals()
            .into_iter()
            .filter(|it| !it.has_local_linkage())
        {
            let Some(old) = find(target, &new.name()) else {
                continue;
            };
            let is_defined = |global: Val<'_>| !global.as_global().is_declaration();
            let is_mergeable = match old.as_global().get_linkage() {
                Linkage::AvailableExternally => false,
                _ => is_odr(new) || new.as_global().get_linkage() == Linkage::Appending,
            };
            let problem = if old.class() != new.class() || old.value_type() != new.value_type() {
                format!("as `{}`, not `{}`", old.value_type(), new.value_type())
            } else if is_defined(new) && is_defined(old) && !is_mergeable {
                "with a definition of its own".to_owned()
            } else {
                found.extend((is_defined(new) && !is_defined(old)).then(|| (old, old.name())));
                continue;
            };
            let (module, name) = (self.name(), new.name_text());
            let message =
                format!("cannot link module `{module}`: the other module has `@{name}` {problem}");
            return Err(Error::new(ErrorKind::Link, message));
        }
        Ok(found)
    }
}

/// Named metadata that lists the modules which have been linked in.
const LINKED: &std::ffi::CStr = c"ir.linked";

/// Renames each declaration to the symbol by which the JIT finds its address.
fn bind_hosts<'a>(
    module: &Module<'_>,
    hosts: impl Iterator<Item = (&'a str, usize)>,
) -> Result<(), Error> {
    let unit = Unit::of(module);
    for (name, address) in hosts {
        let Some(mut host) = find(unit, name.as_bytes()) else {
            continue;
        };
        if !host.is_function() {
            variable::bind(host, is_read_only(address))?;
        } else if host.entry_block().is_some() {
            // SAFETY: it was looked up above. It is the trap of failed guards, which gives way to a panic.
            host = unsafe { host.redeclare() };
        }
        host.set_name(symbol_for(name, host.value_type(), address).to_bytes());
        mark_host_only(unit);
    }
    Ok(())
}

/// The linker or the namespace keeps one copy of each exported variable, however many modules have linked this
/// one in. So this exports the other mutable ones too, and has the constructors and destructors run for that copy alone.
fn share_state(module: &Module<'_>, stamp: &str) {
    for (index, variable) in module.get_globals().enumerate() {
        let value = Val::of(&variable);
        if value.has_local_linkage() && !variable.is_constant() {
            value.set_name(format!("{stamp}.{index}.{}", value.name_text()).as_bytes());
            variable.set_linkage(Linkage::LinkOnceODR);
        }
    }
    let add_key = || {
        let byte = module.get_context().i8_type();
        let key = module.add_global(byte, None, stamp);
        key.set_initializer(&byte.const_zero());
        key
    };
    key_constructors(Unit::of(module), || {
        Val::of(&module.get_global(stamp).unwrap_or_else(add_key))
    });
}

/// Keeps the linker from dropping unused definitions, and gives their names. They end as `linkonce_odr`,
/// so that modules which have linked in the same one can be used together.
fn make_shared(module: &Module<'_>, target: Unit<'_>) -> Vec<Vec<u8>> {
    let mut names = Vec::new();
    for value in Unit::of(module).globals() {
        let global = value.as_global();
        let is_in_target = find(target, &value.name())
            .is_some_and(|old| !old.as_global().is_declaration() && !old.has_local_linkage());
        if is_in_target && is_odr(value) {
            // A `weak_odr` would make the linker free the target's `linkonce_odr`, which the user may hold.
            global.set_linkage(Linkage::LinkOnceODR);
        } else if !global.is_declaration()
            && matches!(
                global.get_linkage(),
                Linkage::External | Linkage::LinkOnceODR
            )
        {
            global.set_linkage(Linkage::WeakODR);
            names.push(value.name());
        }
    }
    names
}

/// LLVM's linker frees a declaration that it replaces, but the user may hold that one. So it was kept
/// from the linker, and now takes over the definition that has its name.
fn take_over(old: Val<'_>, name: &[u8]) {
    if let Some(new) = find(old.unit(), name) {
        if new.is_function() {
            Prototype::of(new).restore(old);
            new.move_body_to(old);
        } else {
            let (from, to) = (new.as_global(), old.as_global());
            new.operands().for_each(|value| to.set_initializer(&value));
            to.set_constant(from.is_constant());
            to.set_alignment(from.get_alignment());
            to.set_thread_local_mode(from.get_thread_local_mode());
        }
        // SAFETY: the linker has just made it, and only this function has seen it.
        unsafe { new.replace_and_delete(old) };
    }
    old.set_name(name);
}

fn find<'ctx>(unit: Unit<'ctx>, name: &[u8]) -> Option<Val<'ctx>> {
    unit.find(&std::ffi::CString::new(name).ok()?)
}

/// Whether any other definition of its name means the same.
fn is_odr(global: Val<'_>) -> bool {
    matches!(
        global.as_global().get_linkage(),
        Linkage::LinkOnceODR | Linkage::WeakODR
    )
}
