//! Evaluates a plan a row at a time, as plainly as can be.

use std::collections::BTreeMap;

use super::plan::{Aggregate, Answer, Op, Operator, Plan, Type};
use super::table::{Column, Table};

#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Value {
    Int(i64),
    Float(f64),
    Bool(bool),
}

use Value::{Bool, Float, Int};

/// The answer, and how far another order of addition may move any number in it.
pub fn interpret(plan: &Plan, table: &Table) -> (Answer, f64) {
    let Some(key) = plan.key else {
        return aggregate(plan, table, 0..table.rows());
    };
    let mut groups: BTreeMap<i64, Vec<usize>> = BTreeMap::new();
    for row in 0..table.rows() {
        if let [Bool(true), Int(key)] =
            [plan.filter, key].map(|node| evaluate(plan, table, row, node))
        {
            groups.entry(key).or_default().push(row);
        }
    }
    let (mut answers, mut rounding) = (Vec::new(), 0.0_f64);
    for (key, rows) in groups {
        let (answer, error) = aggregate(plan, table, rows);
        answers.push((key, answer));
        rounding = rounding.max(if error.is_finite() { error } else { 0.0 });
    }
    (Answer::Groups(answers), rounding)
}

fn aggregate(plan: &Plan, table: &Table, rows: impl IntoIterator<Item = usize>) -> (Answer, f64) {
    let (mut ints, mut floats) = (Vec::new(), Vec::new());
    for row in rows {
        let value = |node| evaluate(plan, table, row, node);
        match (value(plan.filter), value(plan.value)) {
            (Bool(true), Int(value)) => ints.push(value),
            (Bool(true), Float(value)) => floats.push(value),
            _ => {}
        }
    }
    match (plan.aggregate, plan.nodes[plan.value].ty) {
        (Aggregate::Count, _) => (Answer::Int((ints.len() + floats.len()) as i64), 0.0),
        (aggregate, Type::Float) => of_floats(aggregate, &floats),
        (Aggregate::Min, _) => (
            ints.into_iter().min().map_or(Answer::Null, Answer::Int),
            0.0,
        ),
        (Aggregate::Max, _) => (
            ints.into_iter().max().map_or(Answer::Null, Answer::Int),
            0.0,
        ),
        _ => (
            Answer::Int(ints.into_iter().fold(0, i64::wrapping_add)),
            0.0,
        ),
    }
}

fn of_floats(aggregate: Aggregate, values: &[f64]) -> (Answer, f64) {
    let (values, count) = (values.iter().copied(), values.len() as f64);
    let sum: f64 = values.clone().sum();
    let rounding = values.clone().map(f64::abs).sum::<f64>() * count * f64::EPSILON;
    match aggregate {
        Aggregate::Sum => (Answer::Float(sum), rounding),
        _ if count == 0.0 => (Answer::Null, 0.0),
        Aggregate::Average => (Answer::Float(sum / count), rounding / count),
        _ if values.clone().any(f64::is_nan) => (Answer::Float(f64::NAN), 0.0),
        Aggregate::Min => (Answer::Float(values.fold(f64::INFINITY, f64::min)), 0.0),
        _ => (Answer::Float(values.fold(f64::NEG_INFINITY, f64::max)), 0.0),
    }
}

fn evaluate(plan: &Plan, table: &Table, row: usize, node: usize) -> Value {
    let operand = |node| evaluate(plan, table, row, node);
    match plan.nodes[node].op {
        Op::True => Bool(true),
        Op::Int(value) => Int(value),
        Op::Float(value) => Float(value),
        Op::Column(index) => cell(&table.columns()[index].1, row),
        Op::Binary(operator, x, y) => binary(operator, operand(x), operand(y)),
        op @ (Op::ToFloat(x) | Op::Negate(x) | Op::Not(x)) => match (op, operand(x)) {
            (Op::ToFloat(_), Int(x)) => Float(x as f64),
            (Op::Negate(_), Int(x)) => Int(x.wrapping_neg()),
            (Op::Negate(_), Float(x)) => Float(-x),
            (Op::Not(_), Bool(x)) => Bool(!x),
            _ => panic!("the parser let a wrong type through"),
        },
    }
}

fn cell(column: &Column, row: usize) -> Value {
    match column {
        Column::U8(values) => Int(values[row].into()),
        Column::I16(values) => Int(values[row].into()),
        Column::I32(values) => Int(values[row].into()),
        Column::I64(values) => Int(values[row]),
        Column::F32(values) => Float(values[row].into()),
        Column::F64(values) => Float(values[row]),
    }
}

fn binary(operator: Operator, x: Value, y: Value) -> Value {
    match (operator, x, y) {
        (Operator::Add, Int(x), Int(y)) => Int(x.wrapping_add(y)),
        (Operator::Subtract, Int(x), Int(y)) => Int(x.wrapping_sub(y)),
        (Operator::Multiply, Int(x), Int(y)) => Int(x.wrapping_mul(y)),
        (Operator::Remainder, Int(x), Int(y)) => Int(x.checked_rem(y).unwrap_or(0)),
        (Operator::Add, Float(x), Float(y)) => Float(x + y),
        (Operator::Subtract, Float(x), Float(y)) => Float(x - y),
        (Operator::Multiply, Float(x), Float(y)) => Float(x * y),
        (Operator::Divide, Float(x), Float(y)) => Float(x / y),
        (Operator::And, Bool(x), Bool(y)) => Bool(x && y),
        (Operator::Or, Bool(x), Bool(y)) => Bool(x || y),
        (Operator::Less, ..) => Bool(x < y),
        (Operator::LessOrEqual, ..) => Bool(x <= y),
        (Operator::Greater, ..) => Bool(x > y),
        (Operator::GreaterOrEqual, ..) => Bool(x >= y),
        (Operator::Equal, ..) => Bool(x == y),
        (Operator::NotEqual, ..) => Bool(x != y),
        _ => panic!("the parser let a wrong type through"),
    }
}
