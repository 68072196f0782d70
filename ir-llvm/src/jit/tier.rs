//! What the two tiers of a module have in common.
//!
//! The first tier owns every variable, and the second imports them. A function whose address is taken gets
//! a stub in the first tier, which jumps through the table. Both tiers use that as its address, so
//! pointers compare equal, and those that were stored early reach the optimised code too.

use inkwell::module::{Linkage, Module};
use ir_model::convention::Property::Common;
use ir_model::{Flags, convention};

use super::forward::{is_address_taken, is_variadic, replace_address};
use super::{Image, Symbols, names};
use crate::boundary::table;
use crate::codegen::prelink::is_emitted;
use crate::codegen::{Contents, Rewriter};
use crate::llvm::ir::{Build, Unit, Val};

/// The globals that the tiers share. Each is a position among the module's definitions, which is the same
/// in every copy of the module.
///
/// Both tables have the module's own entries, and then the code of each function. The first tier's goes on
/// with the stub of each function and the address of each variable.
pub(super) struct Sharing {
    functions: Vec<usize>,
    variables: Vec<usize>,
    own_entries: usize,
}

impl Sharing {
    /// For a lowered module. None if its code and its variables cannot be taken apart: the address of a
    /// block belongs to one tier, assembly and sections find things by name, and a coroutine names itself.
    pub(super) fn of(module: &Module<'_>) -> Option<Self> {
        let (unit, contents) = (Unit::of(module), Contents::of(module));
        let (globals, pointer) = (definitions(unit), unit.context().pointer_type(0));
        let is_tied = |&it: &Val<'_>| {
            it.section().is_some() || it.ty() != pointer || it.is_function() && defies_stub(it)
        };
        if contents.is_indivisible || contents.uses_family("coro") || globals.iter().any(is_tied) {
            return None;
        }
        let positions = |wanted: fn(Val<'_>) -> bool| {
            (0..globals.len())
                .filter(|&at| wanted(globals[at]))
                .collect()
        };
        Some(Self {
            functions: positions(|it| it.is_function() && is_address_taken(it)),
            variables: positions(|it| !it.is_function() && it.is_used()),
            own_entries: table::entries(unit).len(),
        })
    }

    pub(super) fn is_empty(&self) -> bool {
        self.functions.is_empty() && self.variables.is_empty()
    }

    /// How many entries the second tier replaces.
    pub(super) fn entries(&self) -> usize {
        self.own_entries + self.functions.len()
    }

    /// Makes a lowered module the first tier.
    pub(super) fn export(&self, module: &Module<'_>) {
        let rewriter = Rewriter::new(module);
        let (functions, stubs, variables) = self.declare_stubs(&rewriter);
        table::append(
            rewriter.unit,
            &[&functions[..], &stubs, &variables].concat(),
        );
        let table = (rewriter.unit.find(table::NAME)).expect("the module has a table");
        for (entry, stub) in (self.own_entries..).zip(stubs) {
            stub.as_global().set_linkage(Linkage::Internal);
            rewriter.begin_block(stub);
            let index = rewriter.context.int_type(32).int(1 + entry as u64);
            let slot =
                Build(&rewriter.builder).gep(rewriter.pointer, table, &[index], Flags::INBOUNDS);
            rewriter.forward(stub, rewriter.load_slot(slot));
        }
    }

    /// Makes a lowered module the second tier.
    pub(super) fn import(&self, module: &Module<'_>) {
        let rewriter = Rewriter::new(module);
        let (functions, stubs, variables) = self.declare_stubs(&rewriter);
        table::append(rewriter.unit, &functions);
        for (&stub, function) in stubs.iter().zip(functions) {
            // The optimiser can then inline a call through a pointer that it knows.
            if !is_variadic(stub.value_type()) {
                stub.as_global().set_linkage(Linkage::AvailableExternally);
                rewriter.begin_block(stub);
                rewriter.forward(stub, function);
            }
        }
        // SAFETY: each variable is listed once, and no constant is held.
        let variables = variables.into_iter().map(|it| unsafe { it.redeclare() });
        for (index, global) in stubs.into_iter().chain(variables).enumerate() {
            global.set_name(format!("{}{}", names::HOST_PREFIX, symbol(index)).as_bytes());
        }
    }

    /// What the second tier imports.
    ///
    /// # Safety
    /// The image is that of the first tier.
    pub(super) unsafe fn symbols(&self, image: &Image) -> Symbols {
        let imports = 0..self.functions.len() + self.variables.len();
        // SAFETY: `export` added these entries.
        let address = |index| unsafe { image.entry(self.entries() + index) };
        let mut symbols = Symbols::new();
        for index in imports {
            symbols.insert(symbol(index), address(index));
        }
        symbols
    }

    /// Gives the functions, their stubs and the variables.
    fn declare_stubs<'ctx>(
        &self,
        rewriter: &Rewriter<'_, 'ctx>,
    ) -> (Vec<Val<'ctx>>, Vec<Val<'ctx>>, Vec<Val<'ctx>>) {
        let globals = definitions(rewriter.unit);
        let [functions, variables] = [&self.functions, &self.variables]
            .map(|it| Vec::from_iter(it.iter().map(|&at| globals[at])));
        let stub = |&function: &Val<'ctx>| {
            let stub = rewriter.declare_like(c"ir.stub", function);
            replace_address(function, stub);
            stub
        };
        let stubs = functions.iter().map(stub).collect();
        (functions, stubs, variables)
    }
}

/// Whether a stub cannot stand for a function: its address leads to prefix or prologue data, or its arguments
/// may fill every register that the stub could jump through.
fn defies_stub(function: Val<'_>) -> bool {
    /// Every convention has a register left after this many.
    const FEW_PARAMS: usize = 6;
    function.has_prefix()
        || function.has_prologue()
        || !convention::has(function.function_convention(), Common)
            && function.param_count() > FEW_PARAMS
            && is_address_taken(function)
}

fn definitions(unit: Unit<'_>) -> Vec<Val<'_>> {
    let mut globals = unit.globals();
    globals.retain(|&global| is_emitted(global) && global.name() != table::NAME.to_bytes());
    globals
}

fn symbol(index: usize) -> String {
    format!("ir.first_tier.{index}")
}
