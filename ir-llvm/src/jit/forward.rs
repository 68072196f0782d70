//! IR that reaches a function through a slot in memory, so that the function can change.

use std::ffi::CStr;
use std::sync::LazyLock;

use inkwell::AtomicOrdering;
use inkwell::module::FlagBehavior;
use ir_model::Flags;
use ir_model::attribute::{self, Property};
use ir_model::convention;
use ir_model::typing::Shape;

use super::lower::is_only_callee;
use crate::boundary::{function_behind, slots, table};
use crate::codegen::Rewriter;
use crate::llvm::ir::{Build, Class, Ctx, Key, Slot, Ty, Val};

/// The attributes that decide where an argument or a result goes.
pub(super) fn placing_attributes() -> impl Iterator<Item = &'static str> {
    attribute::with(Property::Relocates).chain(attribute::with(Property::NotFromRust))
}

/// Gives a call or a function the convention of `function`, and the attributes that go with it. Promises
/// such as `nonnull` are left behind, since a replacement need not keep them.
pub(super) fn copy_convention<'ctx>(function: Val<'ctx>, to: Val<'ctx>) {
    let types: Vec<_> = if to.is_function() {
        to.set_function_convention(function.function_convention());
        to.value_type().parts()
    } else {
        to.set_call_convention(function.function_convention());
        [to].into_iter()
            .chain(to.arguments())
            .map(Val::ty)
            .collect()
    };
    static KINDS: LazyLock<Vec<u32>> = LazyLock::new(|| {
        let names = placing_attributes().chain(attribute::with(Property::Extends));
        let names = names.chain(["align", "alignstack"]);
        names.filter_map(Ctx::attribute_kind).collect()
    });
    // A call may have another type than its callee.
    for ((slot, _), _) in
        (slots(function.value_type()).zip(types)).filter(|((_, own), other)| own == other)
    {
        for attribute in function.attributes_at(slot) {
            if matches!(attribute.key(), Key::Kind(kind) if KINDS.contains(&kind)) {
                to.add_attribute(slot, attribute);
            }
        }
    }
}

/// Whether the code can learn the function's address. The table, aliases and ifuncs do not count.
pub(super) fn is_address_taken(function: Val<'_>) -> bool {
    function
        .users()
        .any(|user| !(is_only_callee(user, function) || is_alias(user) || table::is_contents(user)))
}

/// Makes `stub` the address of `function` wherever that is used as a value.
pub(super) fn replace_address<'ctx>(function: Val<'ctx>, stub: Val<'ctx>) {
    let kept: Vec<_> = (function.users())
        .filter(|&user| user.called() == Some(function) || is_alias(user))
        .collect();
    function.replace_uses(stub);
    for user in kept {
        // A callee is its call's last operand, and an alias has only the one.
        user.set_operand(user.operands().count() - 1, function);
    }
}

fn is_alias(value: Val<'_>) -> bool {
    matches!(value.class(), Class::Alias | Class::IFunc)
}

impl<'ctx> Rewriter<'_, 'ctx> {
    /// Declares a function that is called just as `callee` is.
    pub(super) fn declare_like(&self, name: &CStr, callee: Val<'ctx>) -> Val<'ctx> {
        let function = self.unit.add_function(name, callee.value_type(), None);
        if let Some(callee) = function_behind(callee) {
            copy_convention(callee, function);
            function.set_alignment(callee.as_global().get_alignment());
            self.copy_kcfi_type(callee, function);
        }
        function
    }

    /// Code that is built with `-fsanitize=kcfi` traps unless a callee's address follows the hash of its type.
    fn copy_kcfi_type(&self, from: Val<'ctx>, to: Val<'ctx>) {
        let kind = self.context.metadata_kind(b"kcfi_type");
        let Some((_, hash)) = from.attachments().into_iter().find(|it| it.0 == kind) else {
            return;
        };
        // As a value, a node of one constant is just that constant.
        to.attach(kind, self.context.node(&[Some(hash.as_metadata())]), false);
        if self.module.get_flag("kcfi").is_none() {
            let one = self.context.int_type(32).int(1).as_int();
            (self.module).add_basic_value_flag("kcfi", FlagBehavior::Override, one);
        }
    }

    /// The address in a slot, which another thread may be changing.
    pub(super) fn load_slot(&self, slot: Val<'ctx>) -> Val<'ctx> {
        let target = self.load(self.pointer, slot);
        target.set_ordering(AtomicOrdering::Acquire);
        target.set_alignment(align_of::<usize>() as u32);
        target
    }

    /// Ends `stub` by passing all its arguments on to `target`, with a jump where LLVM can make one.
    pub(super) fn forward(&self, stub: Val<'ctx>, target: Val<'ctx>) {
        let ty = stub.value_type();
        if is_variadic(ty) {
            stub.add_attribute(Slot::Function, self.context.string_attribute(b"thunk", b""));
        }
        let arguments: Vec<_> = (0..stub.param_count()).map(|it| stub.param(it)).collect();
        let call = Build(&self.builder).call(ty, target, &arguments);
        copy_convention(stub, call);
        // `musttail` is the only way to pass variadic arguments on. It is a fatal error if the result
        // comes back through memory, and with these attributes on some targets.
        let has = |name| slots(ty).any(|(slot, _)| stub.named_attribute(slot, name).is_some());
        // Before a jump, x86 restores the low 256 bits of each vector register that the convention
        // preserves, which clears the rest of a wider argument.
        let restores_vectors = stub.function_convention() == convention::PRESERVE_ALL
            && (ty.params().iter()).any(|&it| !is_scalar(it));
        let can_jump = is_scalar(ty.result()) && !has("byval") && !has("swifterror");
        call.set_flags(if is_variadic(ty) || can_jump && !restores_vectors {
            Flags::MUSTTAIL
        } else if restores_vectors {
            Flags::NOTAIL
        } else {
            Flags::TAIL
        });
        self.ret((call.ty().shape() != Shape::Void).then_some(call));
    }
}

fn is_scalar(ty: Ty<'_>) -> bool {
    matches!(
        ty.shape(),
        Shape::Void | Shape::Int(..=128) | Shape::Float(_) | Shape::Pointer(_)
    )
}

pub(super) fn is_variadic(ty: Ty<'_>) -> bool {
    matches!(ty.shape(), Shape::Function { variadic: true, .. })
}
