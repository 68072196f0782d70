//! What instructions refer to, made from the plan on first use.

mod attribute;
mod constant;
mod data;
mod expression;
mod global;
mod hints;
mod intrinsic;
mod metadata;
mod outdated;
mod repeat;
mod rust;
mod types;

use ir_model::hash::Map;
use ir_model::plan::{Line, Plan};
use ir_model::{Count, GlobalId, Int, Name, NodeId, SpliceId};

pub(crate) use self::expression::{cast_without_bytes, is_identity, typed};
pub(crate) use self::outdated::has_old_conventions;
use super::failure::{Failure, Result, bail, invalid};
use super::small_table::SmallTable;
use super::splice::{RustData, SpliceValue, Spliced, Splices};
use crate::boundary::rust::mark_host_only;
use crate::llvm::ir::scratch::Template;
use crate::llvm::ir::{Attr, Ctx, Node, Ty, Unit, Val};

/// The types, constants, globals and metadata of one plan in one LLVM module.
pub(crate) struct Items<'ctx> {
    pub(crate) plan: &'static Plan,
    pub(crate) context: Ctx<'ctx>,
    pub(crate) unit: Unit<'ctx>,
    /// The function that is being written, which spliced instructions and blocks must be in.
    pub(crate) function: Option<Val<'ctx>>,
    /// Whether the module is the user's, so that nothing is known of what it holds.
    pub(crate) is_fragment: bool,
    /// Whether an intrinsic is in a form that LLVM must upgrade.
    pub(crate) is_outdated: bool,
    /// Whether a `#<T>` is among the splices, so that the checker has not seen every type.
    pub(crate) has_rust_types: bool,
    /// Whether to leave out what only the optimiser reads.
    pub(crate) omits_hints: bool,
    /// The line that an error would name.
    pub(crate) line: Line,
    /// The iteration of the repetition that is being expanded.
    pub(crate) iteration: Option<usize>,
    pub(crate) splices: Splices<'ctx>,
    types: SmallTable<Ty<'ctx>, 12>,
    /// Allocated on first use, which most fragments never reach.
    cache: Option<Box<Cache<'ctx>>>,
}

/// The items that have been made so far.
#[derive(Default)]
struct Cache<'ctx> {
    globals: Vec<Option<Val<'ctx>>>,
    intrinsics: Map<(&'static Name, Ty<'ctx>), Val<'ctx>>,
    blocks: Map<(GlobalId, &'static Name), Val<'ctx>>,
    attributes: Map<&'static str, Attr<'ctx>>,
    nodes: Map<NodeId, Node<'ctx>>,
    templates: Map<(String, Vec<Ty<'ctx>>), Template<'ctx>>,
}

impl<'ctx> Items<'ctx> {
    #[inline]
    pub(crate) fn new(plan: &'static Plan, unit: Unit<'ctx>, is_fragment: bool) -> Self {
        Self::in_context(plan, unit, unit.context(), is_fragment)
    }

    /// For a caller that has the module's context at hand.
    #[inline]
    pub(crate) fn in_context(
        plan: &'static Plan,
        unit: Unit<'ctx>,
        context: Ctx<'ctx>,
        is_fragment: bool,
    ) -> Self {
        Self {
            plan,
            context,
            unit,
            function: None,
            is_fragment,
            is_outdated: false,
            has_rust_types: false,
            omits_hints: false,
            line: plan.line,
            iteration: None,
            splices: Splices::new(),
            types: SmallTable::new(),
            cache: None,
        }
    }

    fn cache(&mut self) -> &mut Cache<'ctx> {
        self.cache.get_or_insert_default()
    }

    pub(crate) fn set_splice(&mut self, id: SpliceId, value: SpliceValue<Spliced<'ctx>>) {
        if let SpliceValue::One(Spliced::Data(RustData::Type(_))) = value {
            self.has_rust_types = true;
            mark_host_only(self.unit);
        }
        self.splices.push(id, value);
    }

    /// The value of a splice that is one inkwell value, as most are.
    #[inline]
    pub(crate) fn single_value(&self, id: SpliceId) -> Option<Val<'ctx>> {
        match self.splices.get(id) {
            Some(&SpliceValue::One(Spliced::Value(value))) => Some(value),
            _ => None,
        }
    }

    /// What a splice gave, for this iteration of its repetition.
    #[inline]
    pub(crate) fn splice(&self, id: SpliceId) -> Result<&Spliced<'ctx>> {
        match self.splices.get(id) {
            Some(SpliceValue::One(one)) => Ok(one),
            Some(SpliceValue::Sequence(items)) => self
                .iteration
                .and_then(|iteration| items.get(iteration))
                .ok_or(Failure::Unreachable),
            Some(SpliceValue::Skipped) | None => Err(Failure::Unreachable),
        }
    }

    /// How messages name a splice.
    pub(crate) fn describe(&self, id: SpliceId) -> String {
        let text = &self.plan.splices[id];
        match (self.iteration, self.splices.get(id)) {
            (Some(iteration), Some(SpliceValue::Sequence(_))) => {
                format!("item {iteration} of `{text}`")
            }
            _ => format!("`{text}`"),
        }
    }

    /// The error for a splice whose value does not suit its position.
    #[cold]
    pub(crate) fn splice_error(&self, id: SpliceId, problem: impl std::fmt::Display) -> Failure {
        invalid!("{} {problem}", self.describe(id))
    }

    /// A length or an alignment. A `#<T>` gives its alignment.
    pub(crate) fn count(&self, count: Count) -> Result<u64> {
        match count {
            Count::Known(count) => Ok(count),
            Count::Splice(id) => match self.splice(id)? {
                &Spliced::Data(RustData::Int(Int::Small(count), _))
                    if let Ok(count) = count.try_into() =>
                {
                    Ok(count)
                }
                Spliced::Data(RustData::Type(rust)) => Ok(rust.align as u64),
                _ => Err(self.splice_error(id, "is negative or too large")),
            },
        }
    }

    /// An alignment in bytes.
    pub(crate) fn alignment(&self, align: Count) -> Result<u32> {
        match self.count(align)? {
            bytes if !bytes.is_power_of_two() => bail!("`align {bytes}` is not a power of two"),
            bytes => bytes
                .try_into()
                .map_err(|_| Failure::unsupported(format_args!("`align {bytes}`"))),
        }
    }

    /// A detached instruction that the C API has no call for. See [`Template::new`].
    pub(crate) fn instantiate(
        &mut self,
        text: String,
        types: &[Ty<'ctx>],
        result: Ty<'ctx>,
        operands: &[Val<'ctx>],
    ) -> Result<Val<'ctx>> {
        use std::collections::hash_map::Entry;
        let template = match self.cache().templates.entry((text, types.to_vec())) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(new) => {
                let text = &new.key().0;
                let opcode = text.split(' ').next().unwrap_or(text);
                let template = Template::new(text, types, result).map_err(|reason| {
                    Failure::unsupported(format_args!("this `{opcode}` ({reason})"))
                })?;
                new.insert(template)
            }
        };
        Ok(template.instantiate(operands))
    }
}
