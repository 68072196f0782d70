//! What particular intrinsics require beyond their signatures.

use ir_model::intrinsic::{Intrinsic, Lanes, Property, Slot};
use ir_model::opcode::Opcode;
use ir_model::typing::{Constness, Shape, TypeSystem};
use ir_model::{Definition, GlobalKind, Metadata, Operand, TypeId, Value};

use super::call::CallSite;
use super::checker::{Checker, Code, producer};
use crate::analysis::signed;

/// The strings that constrained operations take as their rounding mode, predicate or exception behaviour.
const MODES: &str = "round.dynamic round.tonearest round.tonearestaway round.downward round.upward \
    round.towardzero fpexcept.ignore fpexcept.maytrap fpexcept.strict \
    oeq ogt oge olt ole one ord uno ueq ugt uge ult ule une";

impl Checker<'_> {
    /// Checks a call that has one of its intrinsic's forms.
    pub(super) fn intrinsic_limits(
        &mut self,
        code: Code<'_>,
        site: &CallSite<'_>,
        intrinsic: Intrinsic,
    ) {
        let name = intrinsic.name;
        let (arguments, result) = (site.operands.arguments, self.return_type(site.ty));
        for &property in intrinsic.properties {
            match (property, arguments, self.types.lane(result)) {
                (Property::Within(index, least, most), ..) => {
                    self.within(&arguments[index], least.into(), most.into())
                }
                (Property::SignedScale, [.., scale], Shape::Int(bits)) => {
                    self.within(scale, 0, i128::from(bits) - 1)
                }
                (Property::UnsignedScale, [.., scale], Shape::Int(bits)) => {
                    self.within(scale, 0, bits.into())
                }
                (Property::CopiesMemory | Property::FillsMemory, [_, _, _, align, _], _) => {
                    self.old_alignment(align, true)
                }
                (Property::Masked(lanes), ..)
                    if let Some(index) = alignment_argument(intrinsic, arguments.len()) =>
                {
                    self.old_alignment(&arguments[index], lanes != Lanes::Consecutive)
                }
                (Property::MarksLifetime, [slot], _) if !matches!(slot.value, Value::Poison) => {
                    self.require_alloca(code, slot)
                }
                _ => {}
            }
        }
        let span = site.instruction.head.type_span;
        match (name, arguments, self.types.lane(result)) {
            ("bswap", _, Shape::Int(bits)) => self.require(
                bits % 16 == 0,
                span,
                "`@llvm.bswap` needs an even number of bytes",
            ),
            ("scmp" | "ucmp", _, Shape::Int(1)) => self.error_once(
                span,
                "the result is -1, 0 or 1, so it needs at least 2 bits",
            ),
            ("stepvector", _, Shape::Int(..8)) => {
                self.error_once(span, "`@llvm.stepvector` needs elements of at least 8 bits")
            }
            ("ptrmask", [_, mask], Shape::Pointer(space)) if !self.is_fragment() => {
                let bits = self.layout.pointer(space).index_bits;
                if matches!(self.types.lane(mask.ty), Shape::Int(found) if found != bits) {
                    self.error_once(
                        mask.type_span,
                        format!("the mask must be as wide as an address: `i{bits}`"),
                    );
                }
            }
            ("vector.extract", [whole, index], _) => self.subvector(whole.ty, result, index),
            ("vector.insert", [whole, part, index], _) => self.subvector(whole.ty, part.ty, index),
            ("gcroot" | "gcread" | "gcwrite", ..) => self.gc_intrinsic(code, site, name),
            ("va_start", ..) => {
                let caller = code.function.map(|(global, _)| self.types.shape(global.ty));
                let is_fixed =
                    matches!(caller, Some(Shape::Function { variadic, .. }) if !variadic);
                self.require(
                    !is_fixed,
                    site.operands.callee.span,
                    "`@llvm.va_start` needs the parameters of its caller to end with `...`",
                );
            }
            ("vector.splice" | "experimental.vector.splice", [.., offset], _) => {
                let fits = matches!(
                    offset.value,
                    Value::Int(_) | Value::Zero | Value::Splice(_) | Value::Error
                );
                self.require(fits, offset.span, "this offset must be a plain number");
            }
            ("fptrunc.round", ..) => self.constrained_modes(site),
            ("experimental.noalias.scope.decl", [list], _) => {
                let is_single = |list| {
                    self.is_node(list, |_, scopes| {
                        scopes.len() == 1 && self.scopes(scopes).is_ok()
                    })
                };
                let fits = !matches!(&list.value, Value::Metadata(list) if !is_single(list));
                self.require(fits, list.span, "this intrinsic takes a list of one scope");
            }
            ("threadlocal.address", [variable], _) => self.thread_local(code, variable),
            _ => {}
        }
    }

    pub(super) fn constrained_modes(&mut self, site: &CallSite<'_>) {
        let is_mode = |text: &[u8]| MODES.split_whitespace().any(|mode| mode.as_bytes() == text);
        for argument in site.operands.arguments {
            if let Value::Metadata(metadata) = &argument.value {
                let known = matches!(&**metadata, Metadata::String(text) if is_mode(text));
                let message = "expected a mode such as `!\"round.dynamic\"`, or a predicate";
                self.require(known, argument.span, message);
            }
        }
    }

    /// Requires a literal to be in a range, read as signed or as unsigned.
    pub(super) fn within(&mut self, argument: &Operand, least: i128, most: i128) {
        if let (Some(value), Constness::Int(unsigned)) =
            (signed(&self.types, argument), self.constness(argument))
            && ![value, unsigned.into()]
                .iter()
                .any(|value| (least..=most).contains(value))
        {
            let message = format!("this argument must be from {least} to {most}, but is {value}");
            self.error_once(argument.span, message);
        }
    }

    fn subvector(&mut self, whole: TypeId, part: TypeId, index: &Operand) {
        let (
            Shape::Vector {
                len: Some(len),
                scalable,
                element,
            },
            Shape::Vector {
                len: Some(taken),
                scalable: also_scalable,
                element: also,
            },
            Constness::Int(start),
        ) = (
            self.types.shape(whole),
            self.types.shape(part),
            self.constness(index),
        )
        else {
            return;
        };
        let inside = scalable != also_scalable || start.saturating_add(taken) <= len;
        if !(self.types.same(element, also) && start.is_multiple_of(taken) && inside) {
            let [whole, part] = [whole, part].map(|ty| self.types.spell(ty));
            let rule = "a part has the same elements, and starts at a multiple of its length";
            self.error_once(
                index.span,
                format!("`{whole}` has no `{part}` at index {start}; {rule}"),
            );
        }
    }

    /// LLVM turns this argument of an old form into an attribute, and aborts if it is no alignment.
    fn old_alignment(&mut self, align: &Operand, may_be_zero: bool) {
        let fits = match self.constness(align) {
            Constness::Int(align) => align.is_power_of_two() || (align == 0 && may_be_zero),
            _ => matches!(align.value, Value::Error),
        };
        self.require(
            fits,
            align.span,
            "this alignment must be a power of two, written out",
        );
    }

    fn require_alloca(&mut self, code: Code<'_>, slot: &Operand) {
        let fits = match producer(code.body, slot) {
            Some(producer) => matches!(producer.opcode, Opcode::Alloca | Opcode::Rust),
            None => self.is_unknown_operand(code, slot),
        };
        self.require(
            fits,
            slot.span,
            "this intrinsic takes the result of an `alloca` itself",
        );
    }

    fn gc_intrinsic(&mut self, code: Code<'_>, site: &CallSite<'_>, name: &str) {
        let fits = code
            .function
            .is_none_or(|(_, function)| function.collector.is_some());
        self.require(
            fits,
            site.operands.callee.span,
            "this intrinsic needs its caller to name a `gc`",
        );
        if let ("gcroot", [root, data]) = (name, site.operands.arguments) {
            // Old code passes a cast of the `alloca`, so the result of any instruction is accepted.
            if producer(code.body, root).is_none() {
                self.require_alloca(code, root);
            }
            let is_constant = self.constness(data) != Constness::Variable;
            self.require(
                is_constant,
                data.span,
                "the data of a root must be a constant",
            );
        }
    }

    fn thread_local(&mut self, code: Code<'_>, variable: &Operand) {
        let fits = match self.global(variable) {
            Some(global) if matches!(global.kind, GlobalKind::Undefined) => true,
            Some(global) => global.symbol.thread_local.is_some(),
            None => self.is_unknown_operand(code, variable),
        };
        self.require(
            fits,
            variable.span,
            "this intrinsic takes a `thread_local` global",
        );
    }

    /// Whether an operand may turn out to be anything: a splice, an expression or an undefined name.
    fn is_unknown_operand(&self, code: Code<'_>, operand: &Operand) -> bool {
        match operand.value {
            Value::Local(local) => code.body.locals[local].definition == Definition::Missing,
            _ => self.constness(operand) == Constness::Unknown,
        }
    }
}

/// The index of the alignment among the arguments of a masked access, if it is called in the old form that has one.
fn alignment_argument(intrinsic: Intrinsic, arguments: usize) -> Option<usize> {
    let form = intrinsic
        .forms
        .iter()
        .find(|form| form.len() == 1 + arguments)?;
    form[1..]
        .iter()
        .position(|slot| matches!(slot, Slot::Literal(_)))
}
