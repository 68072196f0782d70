//! Well-typed functions with variables and structured control flow, from the instructions of `generate`.

use fastrand::Rng;

use crate::generate::{PRELUDE, Scope, TYPES, instruction, value};

const VARIABLES: usize = 4;

/// A module with one function.
pub fn module(random: &mut Rng) -> String {
    let mut scope: Scope = vec![("i32", "%n".into()), ("ptr", "%p".into())];
    let mut text = format!("{PRELUDE}define i32 @f ( i32 %n , ptr %p ) {{\nb0:\n");
    for index in 0..VARIABLES {
        let ty = TYPES[random.usize(..TYPES.len())];
        text += &format!("var {ty} %x{index} = {}\n", value(ty, &scope, random));
        scope.push((ty, format!("%x{index}")));
    }
    text += &statements(0, false, scope.clone(), random);
    let result = value("i32", &scope, random);
    text + &format!("br label %b1\nb1:\n%r = phi i32 [ {result} , %b0 ]\nret i32 %r\n}}\n")
}

fn statements(depth: usize, in_loop: bool, mut scope: Scope, random: &mut Rng) -> String {
    let mut text = String::new();
    for index in 0..random.usize(1..5) {
        let name = format!("%v{depth}.{index}");
        let braces = |in_loop, scope: &Scope, random: &mut Rng| {
            format!(
                "{{\n{}}}",
                statements(depth + 1, in_loop, scope.clone(), random)
            )
        };
        let condition = value("i1", &scope, random);
        text += &match random.u8(..if depth < 3 { 10 } else { 6 }) {
            0..3 => instruction(&name, &mut scope, random),
            3..5 => assignment(&scope, random),
            5 => {
                let exits = ["br label %b1", "ret i32 %n", "break", "continue"];
                let exit = exits[random.usize(..if in_loop { 4 } else { 2 })];
                format!("if i1 {condition} {{ {exit} }}\n")
            }
            6 => format!("if i1 {condition} {}\n", braces(in_loop, &scope, random)),
            7 => {
                let [yes, no] = [(); 2].map(|()| braces(in_loop, &scope, random));
                format!("if i1 {condition} {yes} else {no}\n")
            }
            8 => format!("loop {}\n", braces(true, &scope, random)),
            _ => {
                let ty = TYPES[random.usize(1..4)];
                let [start, end, step] = [(); 3].map(|()| value(ty, &scope, random));
                let sign = if random.bool() { "unsigned " } else { "" };
                let inner = [scope.clone(), vec![(ty, name.clone())]].concat();
                let body = braces(true, &inner, random);
                format!("for {sign}{ty} {name} = {start} to {end} step {step} {body}\n")
            }
        };
    }
    text
}

/// Assigns an instruction's result to a variable of its type, or else a value to some variable.
fn assignment(scope: &Scope, random: &mut Rng) -> String {
    let variables = &scope[2..2 + VARIABLES];
    let mut after = scope.clone();
    let text = instruction("$", &mut after, random);
    let result = after.get(scope.len()).map(|result| result.0);
    match variables.iter().find(|variable| Some(variable.0) == result) {
        Some((_, name)) => text.replacen('$', name, 1),
        None => {
            let (ty, name) = &variables[random.usize(..VARIABLES)];
            format!("{name} = {ty} {}\n", value(ty, scope, random))
        }
    }
}
