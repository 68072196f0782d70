//! Prepares a prelinked module for the system's linker, which may put it in a program or a shared library.

use std::ffi::{CStr, CString};

use inkwell::ThreadLocalMode;
use inkwell::attributes::AttributeLoc;
use inkwell::module::Linkage;
use ir_model::hash::Set;
use ir_model::interface::Interface;
use ir_model::plan::FAULT;

use super::cpu::Target;
use super::template::{self, ENTRY, OWN_PREFIX};
use crate::boundary::{host_symbol, table};
use crate::codegen::{Rewriter, module_error, prelink};
use crate::llvm::ir::{Class, Val};
use crate::llvm::is_section_bound;
use crate::{Error, ErrorKind};

/// The library calls that the runtime provides, in the order of the template's operands.
const LIBCALLS: [&str; 2] = ["__truncsfbf2", "__truncdfbf2"];
/// The index of the fault handler among the template's operands. The hosts follow it.
const HANDLER: usize = 1 + LIBCALLS.len();

/// The symbol that stands for each of the template's operands, from `{1}` on.
pub(super) fn operands(target: &Target, interface: &Interface) -> Vec<String> {
    let prefix = if target.is_apple() { "_" } else { "" };
    let libcalls = LIBCALLS.iter().map(|name| format!("{prefix}{name}"));
    let imports = (HANDLER..=HANDLER + interface.hosts.len()).map(operand);
    libcalls.chain(imports).collect()
}

fn operand(index: usize) -> String {
    format!("ir.aot.operand.{index}")
}

/// `present` is the variable that takes the entry's argument.
pub(super) fn prepare<'ctx>(
    rewriter: &Rewriter<'_, 'ctx>,
    target: &Target,
    interface: &Interface,
    present: Val<'ctx>,
) -> Result<(), Error> {
    let unit = rewriter.unit;
    // They describe a whole program: `PIE Level`, for one, picks thread-locals that no library can have.
    unit.clear_named_metadata(c"llvm.module.flags");
    let assembly: Vec<_> = unit.assembly_texts().collect();
    let assembly_may_name = may_be_named_by(&assembly);
    for global in unit.globals() {
        let name = global.name();
        if name.starts_with(b"llvm.") {
            continue;
        }
        if global.class() == Class::Variable && global.is_thread_local() {
            let mode = ThreadLocalMode::GeneralDynamicTLSModel;
            global.as_global().set_thread_local_mode(Some(mode));
        }
        // Windows probes every large frame anyway, and there LLVM takes the attribute for a function's name.
        if let Some(function) = global
            .as_function()
            .filter(|_| target.triple.contains("-windows"))
        {
            function.remove_string_attribute(AttributeLoc::Function, "probe-stack");
        }
        if prelink::is_emitted(global) {
            if assembly.is_empty() {
                make_private(global);
            }
            // `add_entry` looks the table up.
            if name != table::NAME.to_bytes() && !assembly_may_name(&global.name_text()) {
                // No other text of the user's reaches the symbol. Profilers show this much.
                let name = template::plain(&global.name_text());
                global.set_name(format!("{OWN_PREFIX}{name}").as_bytes());
            }
            continue;
        }
        check_import(&name, interface)
            .map_err(|it| module_error(ErrorKind::Unsupported, rewriter.module, &it))?;
        let is_inline_copy = global.is_function() && global.entry_block().is_some();
        if !is_inline_copy && !global.is_thread_local() {
            // `dso_local` and `hidden` would not hold for a symbol of a shared library.
            // SAFETY: the loop visits each global once.
            unsafe { global.redeclare() };
        }
    }

    let handlers = [FAULT.into(), prelink::MISSING_FEATURE.to_string_lossy()];
    let handlers = handlers.map(|name| (name.into_owned(), HANDLER));
    let hosts = interface.hosts.iter().map(|name| host_symbol(name));
    for (name, index) in handlers.into_iter().chain(hosts.zip(HANDLER + 1..)) {
        let name = CString::new(name).unwrap_or_default();
        rewriter.rename_import(&name, &unmangled(&operand(index)));
    }
    if let Some(own) = unit.find(c"atexit").filter(|&it| prelink::is_emitted(it)) {
        own.set_name(b"ir.own.atexit");
    }
    rewriter.rename_import(prelink::AT_EXIT, c"atexit");
    rewriter.add_entry(present);
    Ok(())
}

/// A name that LLVM writes as it is, without the `_` of Mach-O.
fn unmangled(name: &str) -> CString {
    CString::new(format!("\x01{name}")).expect("our names have no NUL")
}

fn check_import(name: &[u8], interface: &Interface) -> Result<(), String> {
    let text = String::from_utf8_lossy(name);
    if interface.hosts.iter().any(|it| host_symbol(it) == text) {
        return Ok(());
    }
    let name = text.escape_debug();
    if is_section_bound(text.as_bytes()) {
        return Err(format!(
            "`@{name}` is the bound of a section, which an `#[aot]` module cannot keep to itself; use the JIT"
        ));
    }
    // Versions of LLVM disagree on how assembly escapes these, and rustc's reads what ours wrote.
    let is_plain =
        |c: char| !(c.is_control() || matches!(c, '"' | '\\' | char::REPLACEMENT_CHARACTER));
    match text.trim_start_matches('\x01').chars().all(is_plain) {
        true => Ok(()),
        false => Err(format!(
            "`#[aot]` cannot ask the linker for a symbol named `{name}`"
        )),
    }
}

/// A test of whether the user's assembly may refer to a name, which then cannot be changed.
fn may_be_named_by(assembly: &[String]) -> impl Fn(&str) -> bool {
    fn words(text: &str) -> impl Iterator<Item = &str> {
        (text.split(|c: char| !c.is_ascii_alphanumeric())).filter(|word| !word.is_empty())
    }
    // An assembler macro can put a name together from its `\arguments`.
    let has_macros = assembly.iter().any(|text| text.contains('\\'));
    let used: Set<_> = assembly.iter().flat_map(|text| words(text)).collect();
    move |name| has_macros || !used.is_empty() && words(name).all(|word| used.contains(word))
}

/// A definition's section goes too, since other modules and the module's other variants would share it.
fn make_private(global: Val<'_>) {
    if global.class() != Class::Alias {
        global.set_section(c"");
    }
    if global.as_global().get_linkage() != Linkage::Private {
        global.as_global().set_linkage(Linkage::Internal);
    }
}

impl<'ctx> Rewriter<'_, 'ctx> {
    /// Renames a declaration, or merges it with the one that has the new name.
    fn rename_import(&self, old: &CStr, new: &CStr) {
        match (self.unit.find(old), self.unit.find(new)) {
            // SAFETY: the declaration was looked up above, and is not used again.
            (Some(import), Some(other)) => unsafe { import.replace_and_delete(other) },
            (Some(import), None) => import.set_name(new.to_bytes()),
            (None, _) => {}
        }
    }

    /// Adds the one function that Rust calls by name. It notes the machine's features and gives the table.
    fn add_entry(&self, present: Val<'ctx>) {
        let table = self
            .unit
            .find(table::NAME)
            .expect("the module has its table");
        table.as_global().set_linkage(Linkage::Private);
        let ty = self.pointer.function(&[present.value_type()], false);
        let entry = self.begin_function(&unmangled(ENTRY), ty);
        entry.as_global().set_linkage(Linkage::External);
        self.store(entry.param(0), present);
        self.ret(Some(table));
    }
}
