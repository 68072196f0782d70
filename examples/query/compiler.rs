//! Compiles a plan into one loop. Without `group by`, its body has no branches, so LLVM can vectorise it.

use ir_runtime::inkwell::builder::Builder;
use ir_runtime::inkwell::context::Context;
use ir_runtime::inkwell::module::Module;
use ir_runtime::inkwell::types::BasicTypeEnum;
use ir_runtime::inkwell::values::{BasicValueEnum, InstructionOpcode, IntValue, PointerValue};
use ir_runtime::inkwell::{FloatPredicate, IntPredicate};
use ir_runtime::{Error, Function, Jit, ir};

use super::groups::{Groups, MULTIPLIER, Slot};
use super::plan::{Aggregate, Answer, Node, NodeId, Op, Operator, Plan, Type};
use super::table::{Column, Table};

/// Takes the columns, their length and the table to fill.
type Scan = fn(*const *const u8, usize, *mut Groups);

/// A query as machine code, tied to the table whose column types it assumes.
pub struct Kernel<'a> {
    scan: Function<Scan>,
    table: &'a Table,
    aggregate: Aggregate,
    ty: Type,
    is_grouped: bool,
}

impl<'a> Kernel<'a> {
    pub fn compile(jit: &Jit, plan: &Plan, table: &'a Table) -> Result<Self, Error> {
        let context = Context::create();
        let scan = jit.compile(module(&context, plan, table)?)?.get("scan")?;
        Ok(Self {
            scan,
            table,
            aggregate: plan.aggregate,
            ty: plan.nodes[plan.value].ty,
            is_grouped: plan.key.is_some(),
        })
    }

    pub fn run(&self) -> Answer {
        let columns: Vec<_> = self
            .table
            .columns()
            .iter()
            .map(|(_, column)| column.as_ptr())
            .collect();
        let mut groups = Groups::new(neutral(self.aggregate, self.ty));
        // SAFETY: the code reads these columns as their own types, and each has this many rows.
        unsafe { (self.scan).call(columns.as_ptr(), self.table.rows(), &raw mut groups) };
        if !self.is_grouped {
            return self.answer(groups.all);
        }
        let groups = groups.into_sorted().into_iter();
        Answer::Groups(groups.map(|slot| (slot.key, self.answer(slot))).collect())
    }

    fn answer(&self, slot: Slot) -> Answer {
        let (matches, bits) = (slot.matches, slot.total);
        match (self.aggregate, self.ty) {
            (Aggregate::Count, _) => Answer::Int(matches),
            (Aggregate::Min | Aggregate::Max | Aggregate::Average, _) if matches == 0 => {
                Answer::Null
            }
            (Aggregate::Average, _) => Answer::Float(f64::from_bits(bits) / matches as f64),
            (_, Type::Float) => Answer::Float(f64::from_bits(bits)),
            _ => Answer::Int(bits.cast_signed()),
        }
    }
}

/// A module whose `@scan` is a [`Scan`].
pub fn module<'ctx>(
    context: &'ctx Context,
    plan: &Plan,
    table: &Table,
) -> Result<Module<'ctx>, Error> {
    let module = context.create_module("query");
    let compiler = Compiler {
        context,
        builder: context.create_builder(),
        plan,
        table,
    };
    ir!(compiler.builder, module => define void @scan(ptr %columns, i64 %rows, ptr %groups) {
        rust void (%columns, %rows, %groups) {
            match plan.key {
                Some(key) => compiler.scan_groups(columns, rows, groups, key)?,
                None => compiler.scan_all(columns, rows, groups)?,
            }
        }
        ret void
    })?;
    Ok(module)
}

/// The bits of the total of no rows.
fn neutral(aggregate: Aggregate, ty: Type) -> u64 {
    let (int, float) = match aggregate {
        Aggregate::Min => (i64::MAX, f64::INFINITY),
        Aggregate::Max => (i64::MIN, f64::NEG_INFINITY),
        Aggregate::Sum | Aggregate::Count | Aggregate::Average => (0, 0.0),
    };
    match ty {
        Type::Float => float.to_bits(),
        _ => int.cast_unsigned(),
    }
}

type Value<'ctx> = BasicValueEnum<'ctx>;

struct Compiler<'a, 'ctx> {
    context: &'ctx Context,
    builder: Builder<'ctx>,
    plan: &'a Plan,
    table: &'a Table,
}

impl<'ctx> Compiler<'_, 'ctx> {
    fn scan_all(
        &self,
        columns: PointerValue<'ctx>,
        rows: IntValue<'ctx>,
        groups: PointerValue<'ctx>,
    ) -> Result<(), Error> {
        let (plan, ty, mut values) = (self.plan, self.total_type(), Vec::new());
        ir!(self.builder => {
            %neutral = bitcast i64 #{neutral(plan.aggregate, plan.nodes[plan.value].ty)} to #ty
            var i64 %matches = 0
            var #ty %total = %neutral
            for unsigned i64 %row = 0 to #rows {
                rust void (%row) { values = self.nodes(columns, row)? }
                // A row that fails the filter contributes a value that changes nothing.
                %chosen = select i1 #{values[plan.filter]}, #ty #{values[plan.value]}, #ty %neutral
                // Else LLVM moves the `select` past a float minimum, and then cannot vectorise that.
                %term = freeze #ty %chosen
                %total = rust #ty (%total, %term) { self.accumulate(total, term)? }
                %matched = zext i1 #{values[plan.filter]} to i64
                %matches = add i64 %matches, %matched
            }
            %bits = bitcast #ty %total to i64
            store #<Groups>.all.total %bits, ptr #groups
            store #<Groups>.all.matches %matches, ptr #groups
        })
    }

    fn scan_groups(
        &self,
        columns: PointerValue<'ctx>,
        rows: IntValue<'ctx>,
        groups: PointerValue<'ctx>,
        key: NodeId,
    ) -> Result<(), Error> {
        let (plan, ty, mut values) = (self.plan, self.total_type(), Vec::new());
        ir!(self.builder => {
            for unsigned i64 %row = 0 to #rows {
                rust void (%row) { values = self.nodes(columns, row)? }
                if i1 #{values[plan.filter]} {
                    %slot = rust ptr () { self.find(groups, values[key])? }
                    %matches = load #<Slot>.matches, ptr %slot
                    %more = add i64 %matches, 1
                    store #<Slot>.matches %more, ptr %slot
                    %bits = load #<Slot>.total, ptr %slot
                    %total = bitcast i64 %bits to #ty
                    %new = rust #ty (%total) { self.accumulate(total, values[plan.value])? }
                    %new.bits = bitcast #ty %new to i64
                    store #<Slot>.total %new.bits, ptr %slot
                }
            }
        })
    }

    /// The slot of a key's group, which is added if it is new.
    fn find(
        &self,
        groups: PointerValue<'ctx>,
        key: Value<'ctx>,
    ) -> Result<PointerValue<'ctx>, Error> {
        ir!(self.builder => {
            %slots = load #<Groups>.slots, ptr #groups
            %mask = load #<Groups>.mask, ptr #groups
            %product = mul i64 #key, #MULTIPLIER
            %hash = lshr i64 %product, 32
            var i64 %at = %hash
            var ptr %slot = null
            loop {
                %at = and i64 %at, %mask
                %slot = getelementptr inbounds #<Slot>, ptr %slots, i64 %at
                %is.used = load #<Slot>.is_used, ptr %slot
                if i1 %is.used {
                    %found = load #<Slot>.key, ptr %slot
                    %is.same = icmp eq i64 %found, #key
                    if i1 %is.same { break }
                } else {
                    %slot = call ptr #{Groups::insert}(ptr #groups, i64 #key)
                    break
                }
                %at = add i64 %at, 1
            }
            yield %slot
        })
    }

    fn total_type(&self) -> BasicTypeEnum<'ctx> {
        match self.plan.nodes[self.plan.value].ty {
            Type::Float => self.context.f64_type().into(),
            _ => self.context.i64_type().into(),
        }
    }

    fn accumulate(&self, total: Value<'ctx>, term: Value<'ctx>) -> Result<Value<'ctx>, Error> {
        match (self.plan.aggregate, total.is_float_value()) {
            (Aggregate::Count, _) => Ok(total),
            (Aggregate::Min, false) => ir!(self.builder => call _ @llvm.smin(_ #total, _ #term)),
            (Aggregate::Max, false) => ir!(self.builder => call _ @llvm.smax(_ #total, _ #term)),
            (Aggregate::Min, true) => ir!(self.builder => call _ @llvm.minimum(_ #total, _ #term)),
            (Aggregate::Max, true) => ir!(self.builder => call _ @llvm.maximum(_ #total, _ #term)),
            (Aggregate::Sum | Aggregate::Average, false) => {
                ir!(self.builder => add _ #total, #term)
            }
            // `reassoc` lets each lane of a vector keep a sum of its own.
            (Aggregate::Sum | Aggregate::Average, true) => {
                ir!(self.builder => fadd reassoc _ #total, #term)
            }
        }
    }

    /// The value of every node, for one row.
    fn nodes(
        &self,
        columns: PointerValue<'ctx>,
        row: IntValue<'ctx>,
    ) -> Result<Vec<Value<'ctx>>, Error> {
        let mut values: Vec<Value<'ctx>> = Vec::new();
        for &Node { op, ty } in &self.plan.nodes {
            values.push(match op {
                Op::True => self.context.bool_type().const_all_ones().into(),
                Op::Int(value) => self.int(value),
                Op::Float(value) => self.float(value),
                Op::Column(index) => self.load(columns, index, row)?,
                Op::ToFloat(x) => ir!(self.builder => sitofp i64 #{values[x]} to double)?.into(),
                Op::Negate(x) if ty == Type::Float => ir!(self.builder => fneg _ #{values[x]})?,
                Op::Negate(x) => ir!(self.builder => sub i64 0, #{values[x]})?.into(),
                Op::Not(x) => ir!(self.builder => xor i1 #{values[x]}, true)?.into(),
                Op::Binary(operator, x, y) => self.binary(operator, values[x], values[y])?,
            });
        }
        Ok(values)
    }

    fn load(
        &self,
        columns: PointerValue<'ctx>,
        index: usize,
        row: IntValue<'ctx>,
    ) -> Result<Value<'ctx>, Error> {
        use InstructionOpcode::{FPExt, SExt, ZExt};
        let context = self.context;
        let (int, float): (BasicTypeEnum, BasicTypeEnum) =
            (context.i64_type().into(), context.f64_type().into());
        let (stored, widen, wide) = match self.table.columns()[index].1 {
            Column::U8(_) => (context.i8_type().into(), ZExt, int),
            Column::I16(_) => (context.i16_type().into(), SExt, int),
            Column::I32(_) => (context.i32_type().into(), SExt, int),
            Column::I64(_) => (int, SExt, int),
            Column::F32(_) => (context.f32_type().into(), FPExt, float),
            Column::F64(_) => (float, FPExt, float),
        };
        ir!(self.builder => {
            %entry = getelementptr inbounds ptr, ptr #columns, i64 #index
            %column = load ptr, ptr %entry
            %cell = getelementptr inbounds #stored, ptr %column, i64 #row
            %stored = load #stored, ptr %cell
            // A cast to the type that a value already has emits nothing.
            %wide = #widen #stored %stored to #wide
            yield %wide
        })
    }

    fn binary(
        &self,
        operator: Operator,
        x: Value<'ctx>,
        y: Value<'ctx>,
    ) -> Result<Value<'ctx>, Error> {
        use InstructionOpcode::{Add, FAdd, FMul, FSub, Mul, Sub};
        let arithmetic = |int, float| {
            let opcode: InstructionOpcode = if x.is_float_value() { float } else { int };
            ir!(self.builder => #opcode _ #x, #y)
        };
        let compare = |int: IntPredicate, float: FloatPredicate| match x {
            Value::FloatValue(x) => ir!(self.builder => fcmp #float _ #x, #y).map(Value::from),
            _ => ir!(self.builder => icmp #int i64 #x, #y).map(Value::from),
        };
        match operator {
            Operator::Add => arithmetic(Add, FAdd),
            Operator::Subtract => arithmetic(Sub, FSub),
            Operator::Multiply => arithmetic(Mul, FMul),
            Operator::Divide => ir!(self.builder => fdiv _ #x, #y),
            Operator::Remainder => self.remainder(x, y).map(Value::from),
            Operator::Less => compare(IntPredicate::SLT, FloatPredicate::OLT),
            Operator::LessOrEqual => compare(IntPredicate::SLE, FloatPredicate::OLE),
            Operator::Greater => compare(IntPredicate::SGT, FloatPredicate::OGT),
            Operator::GreaterOrEqual => compare(IntPredicate::SGE, FloatPredicate::OGE),
            Operator::Equal => compare(IntPredicate::EQ, FloatPredicate::OEQ),
            Operator::NotEqual => compare(IntPredicate::NE, FloatPredicate::UNE),
            Operator::And => ir!(self.builder => and _ #x, #y),
            Operator::Or => ir!(self.builder => or _ #x, #y),
        }
    }

    /// `srem` is undefined by 0, and of the least integer by -1. Both should give 0, as it does by 1.
    fn remainder(&self, x: Value<'ctx>, y: Value<'ctx>) -> Result<IntValue<'ctx>, Error> {
        ir!(self.builder => {
            %zero = icmp eq i64 #y, 0
            %minus.one = icmp eq i64 #y, -1
            %undefined = or i1 %zero, %minus.one
            %divisor = select i1 %undefined, i64 1, i64 #y
            %remainder = srem i64 #x, %divisor
            yield %remainder
        })
    }

    fn int(&self, value: i64) -> Value<'ctx> {
        self.context
            .i64_type()
            .const_int(value.cast_unsigned(), true)
            .into()
    }

    fn float(&self, value: f64) -> Value<'ctx> {
        self.context.f64_type().const_float(value).into()
    }
}
