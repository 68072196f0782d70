//! The bounds of pointers that are loaded from a constant table. They come from a second table, which
//! has a row for each place in the first, and a last one that admits no access.

use ir_model::IntPredicate::*;
use ir_model::opcode::Opcode::*;
use ir_model::*;

use super::bounds::{Bounds, empty_bounds};
use super::builder::Builder;
use super::memory::OUT_OF_BOUNDS;
use crate::analysis::{PointerTable, Program};

impl Builder<'_, '_> {
    /// Tests the position that `llvm.load.relative` reads.
    pub fn guard_relative_load(&mut self, position: &Operand, table: &PointerTable) {
        let position = self.cast(SExt, position, self.i64);
        let last = self.const_i64(table.size - table.entry_size());
        let is_outside = self.icmp(Ugt, &position, &last);
        self.fault_if(is_outside, OUT_OF_BOUNDS);
        self.guard_aligned(&position, table.entry_size());
    }

    /// Defines `results` as the bounds of the pointer at a `position` in bytes, in the table `id`.
    /// `unit` is that of the alias set which its targets share.
    pub fn load_bounds(
        &mut self,
        program: &Program,
        (id, position): (GlobalId, &Operand),
        unit: u64,
        results: &[LocalId],
    ) {
        let table = &program.pointer_tables[&id];
        let last = table.size / table.entry_size();
        let rows = match self.globals.bounds_tables.get(&id) {
            Some(&rows) => rows,
            None => self.bounds_table(program, table, unit),
        };
        self.globals.bounds_tables.insert(id, rows);
        let row = self.binary(UDiv, position, &self.const_i64(table.entry_size()));
        let row = self.intrinsic("umin", self.i64, vec![row, self.const_i64(last)]);
        let ty = self.globals.tables.globals[rows].ty;
        for (part, &result) in (0..).zip(results) {
            let operands = vec![
                self.operand(TypeId::PTR, Value::Global(rows)),
                self.const_i64(0),
                row.clone(),
                self.int(TypeId::I32, part),
            ];
            let address = self.gep(ty, operands, Flags::empty());
            self.emit(Load, vec![address], Some(result));
        }
    }

    fn bounds_table(&mut self, program: &Program, table: &PointerTable, unit: u64) -> GlobalId {
        let len = table.size / table.entry_size() + 1;
        let mut rows: Vec<Bounds> = vec![empty_bounds(self); len as usize];
        for entry in &table.entries {
            let size = program
                .variable(entry.target)
                .map_or(0, |target| target.size);
            rows[(entry.position / table.entry_size()) as usize] = [
                self.const_i64(entry.offset / unit),
                self.operand(TypeId::PTR, Value::Global(entry.target)),
                self.const_i64(size / unit),
                self.bool(false),
            ];
        }
        let types = &mut self.globals.tables.types;
        let element = types.intern(Type::Struct(Fields {
            types: rows[0].iter().map(|part| part.ty).collect(),
            packed: false,
        }));
        let len = Count::Known(len);
        let ty = types.intern(Type::Array { len, element });
        let row =
            |row: Bounds| self.operand(element, Value::Aggregate(Brackets::Struct, row.into()));
        let rows = Value::Aggregate(Brackets::Array, rows.into_iter().map(row).collect());
        let rows = self.operand(ty, rows);
        self.globals.constant("bounds", rows)
    }
}
