//! Constants that hold the addresses of other constants, such as an array of strings.

use ir_model::hash::Map;
use ir_model::opcode::Opcode::{self, PtrToInt, Sub, Trunc};
use ir_model::{GlobalId, Operand, Table, Type, TypeId, Value};

use super::Program;
use super::global::address_obstacle;

/// The guards' own table has a row for every place that a pointer could be in.
const MAX_TABLE: u64 = 1 << 20;

/// A constant in which every address of a variable is within a constant that proved code may read.
pub struct PointerTable {
    /// Whether its entries are 32-bit distances from its start, for `llvm.load.relative`.
    pub is_relative: bool,
    /// In bytes.
    pub size: u64,
    /// There is at least one.
    pub entries: Vec<TableEntry>,
}

/// An address in a [`PointerTable`].
#[derive(Clone, Copy)]
pub struct TableEntry {
    /// Where it is in the table, in bytes.
    pub position: u64,
    pub target: GlobalId,
    /// How far into the target it points, in bytes.
    pub offset: u64,
}

impl PointerTable {
    /// The size and alignment of an entry.
    pub fn entry_size(&self) -> u64 {
        if self.is_relative { 4 } else { 8 }
    }
}

pub(super) fn pointer_tables(program: &Program) -> Map<GlobalId, PointerTable> {
    let ids = || program.tables.globals.iter().map(|(id, _)| id);
    let size_if_readable = |id| {
        let allocation = program.variable(id)?;
        let is_constant = !allocation.writable && allocation.length.is_none();
        (is_constant && address_obstacle(program, id).is_none()).then_some(allocation.size)
    };
    let readable = ids().map(size_if_readable).collect();
    ids()
        .filter_map(|id| Some((id, table(program, &readable, id)?)))
        .collect()
}

/// `readable` has the size of each constant that proved code may use.
fn table(
    program: &Program,
    readable: &Table<GlobalId, Option<u64>>,
    id: GlobalId,
) -> Option<PointerTable> {
    let size = readable[id].filter(|&size| size <= MAX_TABLE)?;
    let variable = program.tables.globals[id].variable()?;
    let (sizes, initializer) = (&program.type_info.sizes, variable.initializer.as_ref()?);
    // Only a table of distances has no `ptr` in it.
    let is_relative = program.type_info.fills_its_size(initializer.ty);
    let mut table = PointerTable {
        is_relative,
        size,
        entries: Vec::new(),
    };
    let mut pending = vec![(0, initializer)];
    while let Some((position, constant)) = pending.pop() {
        let pointer = match &constant.value {
            Value::Aggregate(_, parts) => {
                for (index, part) in parts.iter().enumerate() {
                    let start = match program.tables.types[constant.ty] {
                        Type::Array { .. } | Type::Vector { .. } => {
                            index as u64 * sizes.of(part.ty)?.size
                        }
                        _ => sizes.offset(constant.ty, index)?,
                    };
                    pending.push((position + start, part));
                }
                continue;
            }
            Value::Expression(_) if is_relative => relative_target(constant, id)?,
            Value::Global(target) if program.function(*target).is_some() => continue,
            Value::Null | Value::Zero => continue,
            _ if constant.ty == TypeId::PTR => constant,
            _ => continue,
        };
        let (target, offset) = program.constant_address(pointer)?;
        (readable[target].is_some() && position.is_multiple_of(table.entry_size())).then_some(())?;
        table.entries.push(TableEntry {
            position,
            target,
            offset,
        });
    }
    let is_aligned = program.variable(id)?.align >= 4 || !is_relative;
    (is_aligned && !table.entries.is_empty()).then_some(table)
}

/// `target`, in `i32 trunc (i64 sub (i64 ptrtoint (ptr target), i64 ptrtoint (ptr @table)))`.
fn relative_target(entry: &Operand, table: GlobalId) -> Option<&Operand> {
    fn operands(constant: &Operand, opcode: Opcode) -> Option<&[Operand]> {
        match &constant.value {
            Value::Expression(it) if it.opcode == opcode => Some(&it.operands),
            _ => None,
        }
    }
    let ends = operands(&operands(entry, Trunc)?[0], Sub)?;
    let (target, start) = (operands(&ends[0], PtrToInt)?, operands(&ends[1], PtrToInt)?);
    let is_from_table = start[0].global() == Some(table);
    (is_from_table && entry.ty == TypeId::I32).then_some(&target[0])
}
