//! Accesses outside their object, stores to constants, and loads of what nothing writes.

use ir_model::intrinsic;
use ir_model::opcode::Opcode;
use ir_model::typing::{Constness, counted};
use ir_model::{Global, GlobalKind, Instruction, Linkage, LocalId, Operand, Table, Type, Variable};

use super::{Linter, callee};
use crate::check::checker::Code;
use crate::check::flow::members;
use crate::check::global::is_interposable;
use crate::check::operand::constness;
use crate::check::origin::{Object, Origin, Origins};
use crate::source::Span;

/// One use of memory by an instruction.
struct Touch<'a> {
    pointer: &'a Operand,
    /// How many bytes, if that is known.
    len: Option<u64>,
    writes: bool,
}

impl Linter<'_> {
    pub(super) fn accesses(&mut self, code: Code<'_>, live: &[&Instruction]) {
        let origins = Origins::new(self.types, self.sizes, code.body, code.dominators);
        let mut written = self.written_slots(code, &origins);
        for instruction in live {
            for touch in self.touches(instruction).into_iter().flatten() {
                let Some(origin) = origins.of(touch.pointer).filter(|_| touch.len != Some(0))
                else {
                    continue;
                };
                let problem = self
                    .read_only(&touch, origin)
                    .or_else(|| self.outside(code, &touch, origin))
                    .or_else(|| self.unwritten(code, origin, &mut written));
                if let Some(problem) = problem
                    && !self.mistakes.any_within(instruction.whole)
                    && let Some((name, span)) = self.describe(code, origin.object)
                {
                    self.report(touch.pointer.span, format!("`{name}` {problem}"))
                        .note(span, format!("`{name}` is defined"));
                }
            }
        }
    }

    fn touches<'a>(&self, instruction: &'a Instruction) -> [Option<Touch<'a>>; 2] {
        let touch = |pointer, len, writes| {
            Some(Touch {
                pointer,
                len,
                writes,
            })
        };
        let stored = |ty| self.sizes.of(ty).map(|extent| extent.stored);
        match (instruction.opcode, instruction.operands.as_slice()) {
            (Opcode::Load, [pointer]) => [touch(pointer, stored(instruction.head.ty), false), None],
            (Opcode::Store, [value, pointer])
            | (Opcode::AtomicRmw | Opcode::CmpXchg, [pointer, value, ..]) => {
                [touch(pointer, stored(value.ty), true), None]
            }
            (Opcode::Call, [_, to, from, len, ..]) => {
                match (self.intrinsic(instruction), constness(self.types, len)) {
                    (Some("memcpy" | "memmove" | "memset"), Constness::Int(len)) => {
                        [touch(to, Some(len), true), touch(from, Some(len), false)]
                    }
                    _ => [None, None],
                }
            }
            _ => [None, None],
        }
    }

    fn intrinsic(&self, call: &Instruction) -> Option<&str> {
        intrinsic::base_name(callee(self.tables, call)?.name.text()?)
    }

    fn read_only(&self, touch: &Touch<'_>, origin: Origin) -> Option<String> {
        let Object::Global(id) = origin.object else {
            return None;
        };
        let is_constant = variable(&self.tables.globals[id])?.constant;
        (touch.writes && is_constant).then(|| {
            "is `constant`, so writing to it is undefined behaviour; make it a `global`".into()
        })
    }

    /// Reports each slot once, by counting it as `written` from then on.
    fn unwritten(
        &self,
        code: Code<'_>,
        origin: Origin,
        written: &mut Table<LocalId, bool>,
    ) -> Option<String> {
        let Object::Slot(slot) = origin.object else {
            return None;
        };
        let problem = "is never written, so this reads an undefined value; `store` to it first";
        (self.sees_all_writes
            && !std::mem::replace(&mut written[slot], true)
            && self.holds_data(code, slot))
        .then(|| problem.into())
    }

    fn outside(&self, code: Code<'_>, touch: &Touch<'_>, origin: Origin) -> Option<String> {
        let (start, len, size) = (
            i128::from(origin.offset?),
            touch.len?,
            self.size(code, origin.object)?,
        );
        (start < 0 || start + i128::from(len) > size.into()).then(|| {
            let (verb, size, len) = (
                if touch.writes { "writes" } else { "reads" },
                counted(size, "byte"),
                counted(len, "byte"),
            );
            format!(
                "has {size}, but this {verb} {len} at offset {start}, which is undefined behaviour"
            )
        })
    }

    fn size(&self, code: Code<'_>, object: Object) -> Option<u64> {
        match object {
            Object::Slot(slot) => {
                let alloca = code.body.producer(slot)?;
                let Constness::Int(count) = alloca
                    .operands
                    .first()
                    .map_or(Constness::Int(1), |count| constness(self.types, count))
                else {
                    return None;
                };
                self.sizes.of(alloca.head.ty)?.size.checked_mul(count)
            }
            Object::Global(id) => {
                // The linker decides how much lies behind a variable that it may replace, extend or place.
                let global = &self.tables.globals[id];
                let is_whole = !is_interposable(global)
                    && global.symbol.linkage != Linkage::Appending
                    && global.symbol.section.is_none();
                let is_defined = variable(global)?.initializer.is_some();
                (is_whole && is_defined).then_some(self.sizes.of(global.ty)?.size)
            }
            Object::Param(_) => None,
        }
    }

    /// The slots whose address is used for anything but reading them or marking their lifetime.
    fn written_slots(&self, code: Code<'_>, origins: &Origins<'_>) -> Table<LocalId, bool> {
        let mut written = code.body.locals.map(|_| false);
        for (_, instruction) in code.instructions() {
            let harmless = match instruction.opcode {
                Opcode::Load => true,
                Opcode::GetElementPtr | Opcode::BitCast => instruction
                    .head
                    .result
                    .is_some_and(|result| origins.of_local(result).is_some()),
                _ => matches!(
                    self.intrinsic(instruction),
                    Some("lifetime.start" | "lifetime.end")
                ),
            };
            for operand in members(&instruction.operands).filter(|_| !harmless) {
                if let Some(Origin {
                    object: Object::Slot(slot),
                    ..
                }) = origins.of(operand)
                {
                    written[slot] = true;
                }
            }
        }
        written
    }

    /// C++ gives an empty class one byte, and passes it by loading that byte. Rust reads slots of its
    /// `MaybeUninit` and of types with no values in the same way.
    fn holds_data(&self, code: Code<'_>, slot: LocalId) -> bool {
        let is_empty_class = |ty| {
            matches!(self.types[ty], Type::Named(_))
                && self.sizes.of(ty).is_none_or(|extent| extent.size <= 1)
        };
        let optimised = code
            .function
            .is_some_and(|(_, function)| self.may_be_optimised(function));
        !optimised
            && code
                .body
                .producer(slot)
                .is_some_and(|alloca| !is_empty_class(alloca.head.ty))
    }

    fn describe(&self, code: Code<'_>, object: Object) -> Option<(String, Span)> {
        match object {
            Object::Slot(slot) => Some((
                format!("%{}", code.body.locals[slot].name),
                code.body.locals[slot].span,
            )),
            Object::Global(id) => Some((
                format!("@{}", self.tables.globals[id].name),
                self.tables.globals[id].span,
            )),
            Object::Param(_) => None,
        }
    }
}

pub(super) fn variable(global: &Global) -> Option<&Variable> {
    match &global.kind {
        GlobalKind::Variable(variable) => Some(variable),
        _ => None,
    }
}
