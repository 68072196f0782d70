//! `define` and `declare` in the user's module.

use inkwell::builder::Builder;
use inkwell::module::{Linkage, Module};
use inkwell::values::FunctionValue;
use ir_core::model::GlobalId;

use crate::Error;
use crate::emit::code::seal;
use crate::emit::fault::{Fault, Made, c_string};
use crate::emit::items::Items;
use crate::emit::{Emitter, LazyPlan, Work};
use crate::llvm::ir::{Build, Cursor, Meta, Unit, Val, Watch};

/// A function whose header has been built.
pub struct Header<'ctx> {
    function: Val<'ctx>,
    /// There while its body is being written.
    draft: Option<Draft<'ctx>>,
}

struct Draft<'ctx> {
    cursor: Option<Cursor<'ctx>>,
    location: Option<Meta<'ctx>>,
    /// Whether the module declared the function before.
    was_declared: bool,
    /// A hole may free the module before it leaves.
    watch: Watch<'ctx>,
}

impl<'ctx> Emitter<'ctx> {
    /// Starts a `define` or a `declare`.
    pub fn in_module(plan: &'static LazyPlan, module: &Module<'ctx>) -> Self {
        Self(Ok(Work {
            code: None,
            items: Items::new(plan.get(), Unit::of(module), true),
            lines: None,
        }))
    }

    /// Finds or adds the function. If it needs the body that follows, the builder moves into it.
    pub fn header(&mut self, builder: &Builder<'ctx>) -> Option<Header<'ctx>> {
        self.step(|work| header(work, builder))
    }

    /// Ends a `define` or a `declare`, and puts the builder back.
    pub fn function(
        &mut self,
        builder: &Builder<'ctx>,
        header: Option<Header<'ctx>>,
    ) -> Result<FunctionValue<'ctx>, Error> {
        let finished = self.step(|work| work.finish_body(builder)).is_some();
        let function = header.and_then(|mut header| {
            if let Some(draft) = &header.draft {
                match draft.cursor {
                    Some(cursor) => cursor.place(builder),
                    None => builder.clear_insertion_position(),
                }
                Build(builder).set_location(draft.location);
            }
            header.draft.take_if(|_| finished);
            header.function.as_function()
        });
        self.outcome(function)
    }
}

fn header<'ctx>(work: &mut Work<'ctx>, builder: &Builder<'ctx>) -> Made<Header<'ctx>> {
    let (plan, items) = (work.items.plan, &mut work.items);
    let id = plan.tables.order[0];
    if items.declare_if_intrinsic(id)? {
        return Ok(Header {
            function: items.global(id)?,
            draft: None,
        });
    }
    let existing = existing(items, id)?;
    let function = existing.map_or_else(|| items.declare(id), Ok)?;
    items.bind_global(id, function);
    let Some(scope) = plan
        .scopes
        .first()
        .filter(|_| function.entry_block().is_none())
    else {
        if existing.is_none() {
            items
                .complete(id)
                .inspect_err(|_| function.delete_function())?;
        }
        return Ok(Header {
            function,
            draft: None,
        });
    };
    if !Build(builder).is_for(function.ty()) {
        return Err(Fault::invalid(
            "the builder and the module belong to different contexts",
        ));
    }

    let draft = Draft {
        cursor: Cursor::of(builder),
        location: Build(builder).location(),
        was_declared: existing.is_some(),
        watch: Watch::new(function),
    };
    let header = Header {
        function,
        draft: Some(draft),
    };
    items.add_blocks(scope, function);
    items.complete(id)?;
    work.start_body(builder, 0)?;
    // The location is in another function's scope.
    Build(builder).set_location(None);
    Ok(header)
}

/// The function of this name in the module, which must have this type.
fn existing<'ctx>(items: &mut Items<'ctx>, id: GlobalId) -> Made<Option<Val<'ctx>>> {
    let global = &items.plan.tables.globals[id];
    let (ty, name) = (items.ty(global.ty)?, c_string(items.symbol(&global.name)?)?);
    let what = || format!("the module's `@{}`", name.to_string_lossy());
    match items.unit.find(&name) {
        Some(other) if !other.is_function() => {
            Err(Fault::invalid(format!("{} is not a function", what())))
        }
        Some(other) if other.value_type() != ty => {
            Err(Fault::wrong_type(what(), ty, other.value_type()))
        }
        found => Ok(found),
    }
}

/// A body that fails, or that a hole leaves, must not pass for the function.
///
/// Rust may still hold its values, so it is not deleted. It stays as a valid private function with
/// no name, which nothing calls and the optimiser drops.
impl Drop for Header<'_> {
    fn drop(&mut self) {
        let (Some(draft), function) = (
            self.draft.as_ref().filter(|draft| draft.watch.is_alive()),
            self.function,
        ) else {
            return;
        };
        function.blocks().for_each(seal);

        let name = function.name();
        function.set_name(b"");
        function.as_global().set_linkage(Linkage::Private);
        if draft.was_declared {
            let declaration = function
                .unit()
                .add_function(c"", function.value_type(), None);
            declaration.set_name(&name);
            if let (Some(new), Some(old)) = (declaration.as_function(), function.as_function()) {
                new.set_call_conventions(old.get_call_conventions());
            }
            function.replace_uses(declaration);
        }
    }
}
