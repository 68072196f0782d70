//! A random program as the text of a module.

use super::program::{FUEL, Range, Statement};

pub fn module(program: &[Statement]) -> String {
    let body = statements(program, 0, 0, "0");
    format!(
        "define i64 @f(i64 %seed) {{\nvar i64 %hash = %seed\nvar i64 %fuel = {FUEL}\nvar i64 %t = 0\nvar i1 %c = false\n{body}ret i64 %hash\n}}\n"
    )
}

fn mix(number: &str) -> String {
    format!(
        "%t = xor i64 %hash, {number}\n%t = mul i64 %t, 6364136223846793005\n%hash = add i64 %t, 1\n"
    )
}

/// Names are made from the depth and the position, so braces that follow each other reuse them.
fn statements(list: &[Statement], depth: usize, loops: usize, counter: &str) -> String {
    let exit = |word: &str, out: usize| match out {
        0 => format!("{word}\n"),
        _ => format!("br label %l{}.{word}\n", loops - 1 - out),
    };
    let statement = |(index, statement): (usize, &Statement)| match statement {
        Statement::Mix(number) => format!("%t = xor i64 {counter}, {number}\n{}", mix("%t")),
        Statement::If(arms, otherwise) => {
            let (mut tests, mut chain) = (String::new(), Vec::new());
            for (bit, body) in arms {
                let name = format!("%bit.{depth}.{index}.{}", chain.len());
                tests += &format!("%t = lshr i64 %hash, {bit}\n{name} = trunc i64 %t to i1\n");
                chain.push(format!(
                    "if i1 {name} {{\n{}}}",
                    statements(body, depth + 1, loops, counter)
                ));
            }
            if !otherwise.is_empty() {
                chain.push(format!(
                    "{{\n{}}}",
                    statements(otherwise, depth + 1, loops, counter)
                ));
            }
            tests + &chain.join(" else ") + "\n"
        }
        Statement::Loop(range, body) => {
            let wide = format!("%wide{loops}");
            let (head, counter) = match range {
                Some(range) => (
                    head(*range, &format!("{depth}.{index}"), loops, &wide),
                    &*wide,
                ),
                None => (format!("l{loops}: loop {{\n"), counter),
            };
            let turn =
                "%fuel = sub i64 %fuel, 1\n%c = icmp eq i64 %fuel, 0\nif i1 %c { ret i64 %hash }\n";
            format!(
                "{head}{turn}{}{}}}\n",
                mix(counter),
                statements(body, depth + 1, loops + 1, counter)
            )
        }
        Statement::Break(out) => exit("break", *out),
        Statement::Continue(out) => exit("continue", *out),
        Statement::Return => "ret i64 %hash\n".to_owned(),
    };
    list.iter().enumerate().map(statement).collect()
}

fn head(range: Range, name: &str, loops: usize, wide: &str) -> String {
    let Range {
        bits,
        start,
        end,
        step,
        ..
    } = range;
    let (sign, extend) = if range.is_unsigned {
        ("unsigned ", "zext")
    } else {
        ("", "sext")
    };
    let mut variables = String::new();
    let mut operand = |role: &str, value: i128, is_literal: bool| {
        if is_literal {
            return value.to_string();
        }
        variables += &format!("var i{bits} %{role}.{name} = {value}\n");
        format!("%{role}.{name}")
    };
    let (end, step) = (
        operand("end", end, start % 2 == 0),
        operand("step", step, range.is_literal),
    );
    let extend = if bits == 64 { "bitcast" } else { extend };
    format!(
        "{variables}l{loops}: for {sign}i{bits} %i{loops} = {start} to {end} step {step} {{\n{wide} = {extend} i{bits} %i{loops} to i64\n"
    )
}
