//! Compiles a plan into one loop. Its body has no branches, so LLVM can vectorise it.

use ir_runtime::inkwell::builder::Builder;
use ir_runtime::inkwell::context::Context;
use ir_runtime::inkwell::module::Module;
use ir_runtime::inkwell::types::BasicTypeEnum;
use ir_runtime::inkwell::values::{BasicValueEnum, InstructionOpcode, IntValue, PointerValue};
use ir_runtime::inkwell::{FloatPredicate, IntPredicate};
use ir_runtime::{Error, Function, Jit, ir};

use super::plan::{Aggregate, Answer, Node, Op, Operator, Plan, Type};
use super::table::{Column, Table};

/// Takes the columns, their length and a place for the total, and gives how many rows matched.
type Scan = fn(*const *const u8, usize, *mut u64) -> i64;

/// A query as machine code, tied to the table whose column types it assumes.
pub struct Kernel<'a> {
    scan: Function<Scan>,
    table: &'a Table,
    aggregate: Aggregate,
    ty: Type,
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
        })
    }

    pub fn run(&self) -> Answer {
        let columns: Vec<_> = self
            .table
            .columns()
            .iter()
            .map(|(_, column)| column.as_ptr())
            .collect();
        let mut bits = 0;
        // SAFETY: the code reads these columns as their own types, and each has this many rows.
        let matches = unsafe {
            self.scan
                .call(columns.as_ptr(), self.table.rows(), &raw mut bits)
        };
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
    let neutral = compiler.neutral();
    let ty = neutral.get_type();
    let mut values = Vec::new();
    ir!(compiler.builder, module => define i64 @scan(ptr %columns, i64 %rows, ptr %out) {
        var i64 %matches = 0
        var #ty %total = #neutral
        for unsigned i64 %row = 0 to %rows {
            rust void (%columns, %row) { values = compiler.nodes(columns, row)? }
            // A row that fails the filter contributes a value that changes nothing.
            %chosen = select i1 #{values[plan.filter]}, #ty #{values[plan.value]}, #ty #neutral
            // Else LLVM moves the `select` past a float minimum, and then cannot vectorise that.
            %term = freeze #ty %chosen
            %total = rust #ty (%total, %term) { compiler.accumulate(total, term)? }
            %matched = zext i1 #{values[plan.filter]} to i64
            %matches = add i64 %matches, %matched
        }
        store #ty %total, ptr %out
        ret i64 %matches
    })?;
    Ok(module)
}

type Value<'ctx> = BasicValueEnum<'ctx>;

struct Compiler<'a, 'ctx> {
    context: &'ctx Context,
    builder: Builder<'ctx>,
    plan: &'a Plan,
    table: &'a Table,
}

impl<'ctx> Compiler<'_, 'ctx> {
    fn neutral(&self) -> Value<'ctx> {
        let (int, float) = match self.plan.aggregate {
            Aggregate::Min => (i64::MAX, f64::INFINITY),
            Aggregate::Max => (i64::MIN, f64::NEG_INFINITY),
            Aggregate::Sum | Aggregate::Count | Aggregate::Average => (0, 0.0),
        };
        if self.plan.nodes[self.plan.value].ty == Type::Float {
            self.float(float)
        } else {
            self.int(int)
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
