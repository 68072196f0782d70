//! The operand bundles that LLVM gives a meaning.

use ir_model::attribute::{self, Syntax};
use ir_model::intrinsic::Slot::{self, Any, Int, Literal};
use ir_model::typing::counted;
use ir_model::{Bundle, Call, Detail, Instruction, Operand};

use super::call::CallSite;
use super::checker::Checker;
use crate::analysis::cfg::has_repetition;

const ATTACHED_CALL: &str = "clang.arc.attachedcall";

/// The tags that a call may have only once, each with its inputs if they are fixed.
const UNIQUE: &[(&str, Option<&[Slot]>)] = &[
    ("deopt", None),
    ("gc-transition", None),
    ("gc-live", None),
    (ATTACHED_CALL, None),
    ("funclet", Some(&[Any])),
    ("preallocated", Some(&[Any])),
    ("convergencectrl", Some(&[Any])),
    ("cfguardtarget", Some(&[Any])),
    ("kcfi", Some(&[Literal(32)])),
    ("ptrauth", Some(&[Literal(32), Int(64)])),
];

/// Each bundle of a call, with its share of the call's `inputs`.
fn with_inputs<'a>(
    call: &'a Call,
    mut inputs: &'a [Operand],
) -> impl Iterator<Item = (&'a Bundle, &'a [Operand])> {
    call.bundles.iter().map(move |bundle| {
        let own;
        (own, inputs) = inputs.split_at(bundle.inputs as usize);
        (bundle, own)
    })
}

/// Whether an operand is the function in an Objective-C `"clang.arc.attachedcall"` bundle, which may be an intrinsic.
pub(super) fn is_attached_call(instruction: &Instruction, operand: &Operand) -> bool {
    let Detail::Call(call) = &instruction.head.detail else {
        return false;
    };
    with_inputs(call, call.split(&instruction.operands).inputs).any(|(bundle, inputs)| {
        bundle.tag == ATTACHED_CALL.as_bytes()
            && matches!(inputs, [only] if std::ptr::eq(only, operand))
    })
}

impl Checker<'_> {
    pub(super) fn bundles(&mut self, site: &CallSite<'_>) {
        if site.call.bundles.is_empty() {
            return;
        }
        let base = site
            .callee
            .and_then(|callee| ir_model::intrinsic::base_name(callee.name.text()?));
        let mut seen = [false; UNIQUE.len()];
        for (bundle, inputs) in with_inputs(site.call, site.operands.inputs) {
            if base == Some("assume") {
                self.assumption(bundle, inputs);
            }
            let Some(row) = UNIQUE
                .iter()
                .position(|(tag, _)| tag.as_bytes() == bundle.tag)
            else {
                continue;
            };
            let (tag, slots) = UNIQUE[row];
            if std::mem::replace(&mut seen[row], true) {
                self.error(
                    bundle.span,
                    format!("a call can have only one `\"{tag}\"` bundle"),
                );
            } else if let Some(slots) = slots.filter(|_| !has_repetition(inputs)) {
                self.bundle_inputs(bundle, tag, slots, inputs);
            }
            let callee = site.callee.filter(|callee| callee.function().is_some());
            self.require(
                tag != "ptrauth" || callee.is_none(),
                bundle.span,
                "a direct call cannot have a `\"ptrauth\"` bundle",
            );

            let starts = matches!(
                base,
                Some("experimental.convergence.entry" | "experimental.convergence.anchor")
            );
            self.require(
                tag != "convergencectrl" || !starts,
                bundle.span,
                "this intrinsic makes a token, and takes none",
            );
        }
    }

    /// A bundle of `@llvm.assume` states an attribute of a value, as in `"align"(ptr %p, i64 8)`.
    fn assumption(&mut self, bundle: &Bundle, inputs: &[Operand]) {
        let tag = String::from_utf8_lossy(&bundle.tag);
        let (counts, what) = match (&*tag, attribute::find(&tag).map(|row| row.syntax)) {
            ("ignore", _) => return,
            ("separate_storage", _) => (2..=2, "two pointers"),
            ("align", _) => (2..=3, "a pointer, an alignment and perhaps an offset"),
            (_, Some(Syntax::Bytes)) => (2..=2, "a pointer and a number of bytes"),
            (_, Some(_)) => (0..=2, "at most two inputs"),
            (_, None) => {
                return self.error_once(
                    bundle.span,
                    "the tag of an assumption is an attribute, such as `\"nonnull\"`",
                );
            }
        };
        if !counts.contains(&inputs.len()) && !has_repetition(inputs) {
            self.error_once(
                bundle.span,
                format!("the assumption `\"{tag}\"` takes {what}"),
            );
        }
    }

    fn bundle_inputs(&mut self, bundle: &Bundle, tag: &str, slots: &[Slot], inputs: &[Operand]) {
        if slots.len() != inputs.len() {
            let message = format!(
                "a `\"{tag}\"` bundle takes {}, but this has {}",
                counted(slots.len(), "input"),
                inputs.len()
            );
            return self.error_once(bundle.span, message);
        }
        for (slot, input) in slots.iter().zip(inputs) {
            let is_literal = self.may_be_literal(input);
            if !slot.admits(&self.types, input.ty, &[])
                || (matches!(slot, Literal(_)) && !is_literal)
            {
                self.error_once(
                    input.span,
                    format!(
                        "a `\"{tag}\"` bundle takes {} here",
                        slot.describe(&|_| String::new())
                    ),
                );
            }
        }
    }
}
