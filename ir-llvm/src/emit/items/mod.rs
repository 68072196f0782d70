//! What instructions refer to, made from the plan on first use.

mod attribute;
mod constant;
mod data;
mod expression;
mod global;
mod intrinsic;
mod metadata;
mod outdated;
mod repeat;
mod types;

use std::collections::HashMap;

use ir_model::plan::{Line, Plan};
use ir_model::{Count, GlobalId, Id, Int, Name, NodeId, SpliceId, TypeId};
use smallvec::SmallVec;

pub(crate) use self::expression::{cast_without_bytes, is_identity, typed};
pub(crate) use self::outdated::has_old_conventions;
use super::fault::{Fault, Made};
use super::splice::{Data, Several, Spliced};
use crate::llvm::ir::scratch::Template;
use crate::llvm::ir::{Attr, Ctx, Node, Ty, Unit, Val};

/// The items of one plan in one LLVM module.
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
    /// The line to blame for a fault.
    pub(crate) line: Line,
    /// The turn of the repetition that is being spelled out.
    pub(crate) turn: Option<usize>,
    splices: SmallVec<[Several<Spliced<'ctx>>; 4]>,
    /// Most fragments need none.
    cache: Option<Box<Cache<'ctx>>>,
}

/// What has been made so far.
#[derive(Default)]
struct Cache<'ctx> {
    types: HashMap<TypeId, Ty<'ctx>>,
    globals: Vec<Option<Val<'ctx>>>,
    intrinsics: HashMap<(&'static Name, Ty<'ctx>), Val<'ctx>>,
    blocks: HashMap<(GlobalId, &'static Name), Val<'ctx>>,
    attributes: HashMap<&'static str, Attr<'ctx>>,
    nodes: HashMap<NodeId, Node<'ctx>>,
    lone_null: Option<Node<'ctx>>,
    templates: HashMap<(String, Vec<Ty<'ctx>>), Template<'ctx>>,
}

impl<'ctx> Items<'ctx> {
    #[inline]
    pub(crate) fn new(plan: &'static Plan, unit: Unit<'ctx>, is_fragment: bool) -> Self {
        let (context, splices) = (unit.context(), SmallVec::new());
        Self {
            plan,
            context,
            unit,
            function: None,
            is_fragment,
            is_outdated: false,
            line: plan.line,
            turn: None,
            splices,
            cache: None,
        }
    }

    fn cache(&mut self) -> &mut Cache<'ctx> {
        self.cache.get_or_insert_default()
    }

    /// Splices run in the order of their ids, and those in dropped code not at all.
    #[inline]
    pub(crate) fn set_splice(&mut self, id: SpliceId, value: Several<Spliced<'ctx>>) {
        while self.splices.len() < id.index() {
            self.splices.push(Several::Skipped);
        }
        self.splices.push(value);
    }

    /// What a splice gave, for this turn of its repetition.
    #[inline]
    pub(crate) fn splice(&self, id: SpliceId) -> Made<&Spliced<'ctx>> {
        match self.splices.get(id.index()) {
            Some(Several::One(one)) => Ok(one),
            Some(Several::Sequence(items)) => self
                .turn
                .and_then(|turn| items.get(turn))
                .ok_or(Fault::Dead),
            Some(Several::Skipped) | None => Err(Fault::Dead),
        }
    }

    /// How messages name a splice.
    pub(crate) fn describe(&self, id: SpliceId) -> String {
        let text = &self.plan.splices[id];
        match (self.turn, self.splices.get(id.index())) {
            (Some(turn), Some(Several::Sequence(_))) => format!("item {turn} of `{text}`"),
            _ => format!("`{text}`"),
        }
    }

    /// The fault for a splice that is not what its place needs.
    #[cold]
    pub(crate) fn misfit(&self, id: SpliceId, problem: impl std::fmt::Display) -> Fault {
        Fault::invalid(format!("{} {problem}", self.describe(id)))
    }

    /// A length or an alignment.
    pub(crate) fn count(&self, count: Count) -> Made<u64> {
        match count {
            Count::Known(count) => Ok(count),
            Count::Splice(id) => match self.splice(id)? {
                &Spliced::Data(Data::Int(Int::Small(count), _))
                    if let Ok(count) = count.try_into() =>
                {
                    Ok(count)
                }
                _ => Err(self.misfit(id, "is negative or too large")),
            },
        }
    }

    /// An alignment in bytes.
    pub(crate) fn alignment(&self, align: Count) -> Made<u32> {
        match self.count(align)? {
            bytes if !bytes.is_power_of_two() => Err(Fault::invalid(format!(
                "`align {bytes}` is not a power of two"
            ))),
            bytes => bytes
                .try_into()
                .map_err(|_| Fault::unsupported(format_args!("`align {bytes}`"))),
        }
    }

    /// A detached instruction that the C API has no call for. See [`Template::new`].
    pub(crate) fn instantiate(
        &mut self,
        text: String,
        types: &[Ty<'ctx>],
        result: Ty<'ctx>,
        operands: &[Val<'ctx>],
    ) -> Made<Val<'ctx>> {
        use std::collections::hash_map::Entry;
        let template = match self.cache().templates.entry((text, types.to_vec())) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(new) => {
                let text = &new.key().0;
                let opcode = text.split(' ').next().unwrap_or(text);
                let template = Template::new(text, types, result).map_err(|reason| {
                    Fault::unsupported(format_args!("this `{opcode}` ({reason})"))
                })?;
                new.insert(template)
            }
        };
        Ok(template.instantiate(operands))
    }
}
