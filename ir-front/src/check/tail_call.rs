//! `musttail`: a call that is sure to reuse its caller's frame.

use ir_model::attribute::{self, Property};
use ir_model::convention::{self, Property::ForTailCalls};
use ir_model::opcode::Opcode;
use ir_model::typing::{Shape, TypeSystem};
use ir_model::{Attribute, Function, Global, Instruction, Value};

use super::attribute::{find, has};
use super::call::CallSite;
use super::checker::{Checker, Code};
use crate::analysis::Position;

impl Checker<'_> {
    pub(super) fn tail_call(
        &mut self,
        code: Code<'_>,
        (block, index): Position,
        site: &CallSite<'_>,
    ) {
        let span = site.instruction.span;
        let is_assembly = matches!(site.operands.callee.value, Value::Assembly(_));
        self.require(
            !is_assembly,
            span,
            "inline assembly cannot be a `musttail` call",
        );
        let returned = is_returned(
            site.instruction,
            &code.body.blocks[block].instructions[index + 1..],
        );
        self.require(
            returned || self.recovering,
            span,
            "a `musttail` call must be followed at once by a `ret` of its result",
        );
        if let Some((global, caller)) = code.function
            && let Some(difference) = self.difference(global, caller, site)
        {
            let message = format!("a `musttail` call must match its caller, but {difference}");
            self.error(span, message)
                .note(global.span, format!("`@{}` is defined", global.name));
        }
    }

    fn difference(
        &self,
        global: &Global,
        caller: &Function,
        site: &CallSite<'_>,
    ) -> Option<String> {
        let (
            Shape::Function {
                result: ours,
                params,
                variadic,
            },
            Shape::Function {
                result: theirs,
                variadic: also_variadic,
                ..
            },
        ) = (self.types.shape(global.ty), self.types.shape(site.ty))
        else {
            return None;
        };
        let inherited = self.is_fragment().then_some(caller.convention);
        if site.call.convention.or(inherited).unwrap_or(convention::C) != caller.convention {
            return Some("their calling conventions differ".into());
        }
        let is_tail_convention = convention::has(caller.convention, ForTailCalls);
        let any_params =
            is_tail_convention || site.callee.is_some_and(|callee| callee.name.is_reserved());
        if variadic != also_variadic
            || !self.types.same(ours, theirs)
            || !(any_params || self.types.same(global.ty, site.ty))
        {
            let [ours, theirs] = [global.ty, site.ty].map(|ty| self.types.spell(ty));
            return Some(format!(
                "its type is `{theirs}` and the caller's is `{ours}`"
            ));
        }
        let (ours, theirs) = (&caller.attributes.params, &site.call.attributes.params);
        if is_tail_convention {
            let name = attribute::with(Property::NotInTailConvention).find(|name| {
                ours.iter()
                    .chain(theirs)
                    .any(|list| has(self.tables, list, name))
            })?;
            return Some(format!(
                "this convention cannot do so with an `{name}` parameter"
            ));
        }
        let kind = |lists: &'_ [Vec<Attribute>], index: usize, name| {
            Some(find(self.tables, lists.get(index)?, name)?.kind.clone())
        };
        (0..params).find_map(|index| {
            let name = attribute::with(Property::MatchedByTailCalls)
                .find(|&name| kind(ours, index, name) != kind(theirs, index, name))?;
            Some(format!(
                "they differ in `{name}` on parameter {}",
                index + 1
            ))
        })
    }
}

fn is_returned(call: &Instruction, rest: &[Instruction]) -> bool {
    let uses = |user: &Instruction, producer: &Instruction| {
        user.operands
            .first()
            .is_none_or(|operand| match operand.value {
                Value::Local(local) => producer.head.result == Some(local),
                _ => matches!(operand.value, Value::Undef | Value::Poison | Value::Error),
            })
    };
    match rest {
        [cast, ret, ..] if cast.opcode == Opcode::BitCast => {
            ret.opcode == Opcode::Ret && uses(cast, call) && uses(ret, cast)
        }
        [ret, ..] if ret.opcode == Opcode::Ret => uses(ret, call),
        // A `rust` hole, or the code that the user builds after the fragment, may emit the `ret`.
        [next, ..] => matches!(next.opcode, Opcode::Rust | Opcode::Yield),
        [] => true,
    }
}
