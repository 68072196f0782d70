//! Random control flow, nested through holes, agrees with an interpreter.

use ir_runtime::inkwell::basic_block::BasicBlock;
use ir_runtime::inkwell::context::Context;
use ir_runtime::inkwell::values::IntValue;
use ir_runtime::{Error, ir};

use crate::{Bench, Outcome};

#[derive(Debug)]
enum Node {
    Number(i32),
    /// The function's argument, or the innermost loop's running value.
    Variable,
    Sum(Box<[Node; 2]>),
    /// Tests the first for being odd.
    If(Box<[Node; 3]>),
    /// Feeds the second its own value three times, starting from the first.
    Loop(Box<[Node; 2]>),
    /// Leaves the innermost loop with the value that the turn began with.
    Break,
    Return(Box<Node>),
}

fn generate(random: &mut fastrand::Rng, depth: u32, in_loop: bool) -> Node {
    let kind = random.u32(..if depth == 0 { 5 } else { 20 });
    let number = random.i32(-9..10);
    let mut child = |in_loop| generate(random, depth - 1, in_loop);
    match kind {
        0 if in_loop => Node::Break,
        0..=1 => Node::Number(number),
        2..=4 => Node::Variable,
        5..=8 => Node::Sum(Box::new([child(in_loop), child(in_loop)])),
        9..=15 => Node::If(Box::new([child(in_loop), child(in_loop), child(in_loop)])),
        16..=17 => Node::Loop(Box::new([child(in_loop), child(true)])),
        _ => Node::Return(Box::new(child(in_loop))),
    }
}

enum Jump {
    Break,
    Return(i32),
}

fn interpret(node: &Node, variable: i32) -> Result<i32, Jump> {
    match node {
        Node::Number(number) => Ok(*number),
        Node::Variable => Ok(variable),
        Node::Sum(parts) => {
            Ok(interpret(&parts[0], variable)?.wrapping_add(interpret(&parts[1], variable)?))
        }
        Node::If(parts) => interpret(
            &parts[if interpret(&parts[0], variable)? % 2 != 0 {
                1
            } else {
                2
            }],
            variable,
        ),
        Node::Loop(parts) => {
            let mut value = interpret(&parts[0], variable)?;
            for _ in 0..3 {
                match interpret(&parts[1], value) {
                    Err(Jump::Break) => break,
                    other => value = other?,
                }
            }
            Ok(value)
        }
        Node::Break => Err(Jump::Break),
        Node::Return(value) => Err(Jump::Return(interpret(value, variable)?)),
    }
}

fn emit<'ctx>(
    bench: &Bench<'ctx>,
    node: &Node,
    variable: IntValue<'ctx>,
    exit: Option<BasicBlock<'ctx>>,
) -> Result<Option<IntValue<'ctx>>, Error> {
    let (builder, child) = (&bench.builder, |node| emit(bench, node, variable, exit));
    match node {
        Node::Number(number) => Ok(Some(
            bench.context.i32_type().const_int(*number as u64, true),
        )),
        Node::Variable => Ok(Some(variable)),
        Node::Sum(parts) => ir!(builder => {
            %a = rust i32 () { child(&parts[0])? }
            %b = rust _ () { child(&parts[1])? }
            %sum = add i32 %a, %b
            yield? %sum
        }),
        Node::If(parts) => ir!(builder => {
            %test = rust _ () { child(&parts[0])? }
            %odd = trunc _ %test to i1
            br i1 %odd, label %then, label %else
        then:
            %a = rust _ () { child(&parts[1])? }
            br label %join
        else:
            %b = rust _ () { child(&parts[2])? }
            br label %join
        join:
            %r = phi _ [%a, %then], [%b, %else]
            yield? %r
        }),
        Node::Loop(parts) => ir!(builder => {
        before:
            %start = rust i32 () { child(&parts[0])? }
            br label %head
        head:
            %turn = phi i32 [0, %before], [%next, %body]
            %value = phi i32 [%start, %before], [%new, %body]
            %more = icmp ult i32 %turn, 3
            br i1 %more, label %body, label %done
        body:
            %new = rust i32 (%value, %done) { emit(bench, &parts[1], value, Some(done))? }
            %next = add i32 %turn, 1
            br label %head
        done:
            %result = phi i32 [%value, %head], [%value, %body]
            yield? %result
        }),
        Node::Break => ir!(builder => br label #{exit.unwrap()}).map(|_| None),
        Node::Return(value) => {
            ir!(builder => { %value = rust _ () { child(value)? } ret _ %value }).map(|()| None)
        }
    }
}

#[test]
fn random_programs_agree_with_an_interpreter() -> Outcome {
    let mut random = fastrand::Rng::with_seed(4);
    let (inputs, mut diverged) = ([0, 1, 2, -7, 12, 255], 0);
    for _ in 0..300 {
        let program = generate(&mut random, 5, false);
        let context = Context::create();
        let bench = Bench::of(&context, context.i32_type(), 1);
        match emit(&bench, &program, bench.param(0).into_int_value(), None)? {
            Some(value) => _ = ir!(bench.builder => ret i32 #value)?,
            None => diverged += 1,
        }
        bench.code();
        let expected = inputs.map(|input| match interpret(&program, input) {
            Ok(value) | Err(Jump::Return(value)) => value,
            Err(Jump::Break) => unreachable!("`Break` is only generated in a loop"),
        });
        assert_eq!(bench.run(inputs)?, expected, "{program:?}");
    }
    assert!(
        (30..270).contains(&diverged),
        "{diverged} programs of 300 never come back"
    );
    Ok(())
}
