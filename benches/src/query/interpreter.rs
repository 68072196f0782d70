//! Runs each node of a plan over a batch of rows, in a loop that rustc has vectorised.
//!
//! It has only the operations that the benchmark's queries use.

use super::example::plan::{Answer, Node, Op, Operator, Plan, Type};
use super::example::table::{Column, Table};

/// Small enough for a query's batches to stay in the first-level cache.
const ROWS: usize = 256;
const LANES: usize = 16;

/// Integers, the bits of floats, or 0 and 1.
#[derive(Clone)]
#[repr(align(64))]
struct Batch([i64; ROWS]);

/// The table must have a whole number of batches.
pub fn sum(plan: &Plan, table: &Table) -> Answer {
    let mut batches: Vec<_> = plan
        .nodes
        .iter()
        .map(|node| Batch([constant(node); ROWS]))
        .collect();
    let is_float = plan.nodes[plan.value].ty == Type::Float;
    let (mut ints, mut floats) = (0, [0.0; LANES]);
    for start in (0..table.rows()).step_by(ROWS) {
        for (id, node) in plan.nodes.iter().enumerate() {
            let (earlier, rest) = batches.split_at_mut(id);
            let out = &mut rest[0];
            match node.op {
                Op::Column(index) => out.load(&table.columns()[index].1, start),
                Op::ToFloat(x) => out.map(&earlier[x].0, |x| bits(x as f64)),
                Op::Binary(operator, x, y) => {
                    out.binary(operator, plan.nodes[x].ty, &earlier[x], &earlier[y])
                }
                Op::True | Op::Int(_) | Op::Float(_) => {}
                Op::Negate(_) | Op::Not(_) => unimplemented!(),
            }
        }
        let (values, filter) = (&batches[plan.value].0, &batches[plan.filter].0);
        if is_float {
            for (values, filter) in values.chunks_exact(LANES).zip(filter.chunks_exact(LANES)) {
                (0..LANES).for_each(|lane| floats[lane] += float(values[lane] & -filter[lane]));
            }
        } else {
            ints += values
                .iter()
                .zip(filter)
                .map(|(value, keep)| value & -keep)
                .sum::<i64>();
        }
    }
    if is_float {
        Answer::Float(floats.iter().sum())
    } else {
        Answer::Int(ints)
    }
}

impl Batch {
    fn load(&mut self, column: &Column, start: usize) {
        match column {
            Column::U8(values) => self.map(&values[start..], i64::from),
            Column::I16(values) => self.map(&values[start..], i64::from),
            Column::I32(values) => self.map(&values[start..], i64::from),
            Column::I64(values) => self.map(&values[start..], i64::from),
            Column::F32(values) => self.map(&values[start..], |value| bits(value.into())),
            Column::F64(values) => self.map(&values[start..], bits),
        }
    }

    fn binary(&mut self, operator: Operator, ty: Type, x: &Self, y: &Self) {
        match (operator, ty) {
            (Operator::Subtract, Type::Float) => self.zip(x, y, |x, y| bits(float(x) - float(y))),
            (Operator::Multiply, Type::Float) => self.zip(x, y, |x, y| bits(float(x) * float(y))),
            (Operator::Less, Type::Float) => self.zip(x, y, |x, y| (float(x) < float(y)).into()),
            (Operator::Add, Type::Int) => self.zip(x, y, i64::wrapping_add),
            (Operator::Multiply, Type::Int) => self.zip(x, y, i64::wrapping_mul),
            (Operator::Less, Type::Int) => self.zip(x, y, |x, y| (x < y).into()),
            (Operator::Greater, Type::Int) => self.zip(x, y, |x, y| (x > y).into()),
            (Operator::Equal, Type::Int) => self.zip(x, y, |x, y| (x == y).into()),
            (Operator::And, _) => self.zip(x, y, |x, y| x & y),
            (Operator::Or, _) => self.zip(x, y, |x, y| x | y),
            _ => unimplemented!(),
        }
    }

    fn map<T: Copy>(&mut self, values: &[T], operation: impl Fn(T) -> i64) {
        self.0
            .iter_mut()
            .zip(&values[..ROWS])
            .for_each(|(out, &value)| *out = operation(value));
    }

    fn zip(&mut self, x: &Self, y: &Self, operation: impl Fn(i64, i64) -> i64) {
        (0..ROWS).for_each(|row| self.0[row] = operation(x.0[row], y.0[row]));
    }
}

fn constant(node: &Node) -> i64 {
    match node.op {
        Op::True => 1,
        Op::Int(value) => value,
        Op::Float(value) => bits(value),
        _ => 0,
    }
}

fn bits(value: f64) -> i64 {
    value.to_bits().cast_signed()
}

fn float(bits: i64) -> f64 {
    f64::from_bits(bits.cast_unsigned())
}
