//! Holds the ranges that the proof claims against every value of small types.

use std::fmt::Write;

use fastrand::Rng;
use ir_model::IntPredicate::{self, *};
use ir_model::keyword::Keyword;
use ir_model::opcode::Opcode::{self, *};
use ir_model::{Detail, Id, Instruction, Operand, Value};

use super::program::{Mode, RustSide};
use super::{PointerAnalysis, Program, Range, ValueRanges, ValueRef, cfg, signed};
use crate::check::Lints;
use crate::diagnostic::Diagnostics;
use crate::layout::Layout;
use crate::parse::Grammar;
use crate::source::{Source, Sources};

const BINARY: [Opcode; 13] = [
    Add, Sub, Mul, Shl, LShr, AShr, And, Or, Xor, UDiv, URem, SDiv, SRem,
];
const PREDICATES: [IntPredicate; 10] = [Eq, Ne, Ugt, Uge, Ult, Ule, Sgt, Sge, Slt, Sle];

/// Numbers are kept as signed. This wraps one to a width.
fn wrap(bits: u32, value: i128) -> i128 {
    value << (128 - bits) >> (128 - bits)
}

fn unsigned(bits: u32, value: i128) -> i128 {
    value.rem_euclid(1 << bits)
}

/// The result before wrapping, with the operands read as signed or not; none if it is undefined or poison.
fn exact(opcode: Opcode, bits: u32, a: i128, b: i128, is_signed: bool) -> Option<i128> {
    let (ua, ub) = (unsigned(bits, a), unsigned(bits, b));
    let (x, y) = if is_signed { (a, b) } else { (ua, ub) };
    let amount = Some(ub).filter(|&amount| amount < bits.into());
    let divisor = Some(b).filter(|&b| b != 0 && wrap(bits, a / b) == a / b);
    Some(match opcode {
        Add => x + y,
        Sub => x - y,
        Mul => x * y,
        Shl => x << amount?,
        LShr => ua >> amount?,
        AShr => a >> amount?,
        And => a & b,
        Or => a | b,
        Xor => a ^ b,
        UDiv => ua.checked_div(ub)?,
        URem => ua.checked_rem(ub)?,
        SDiv => a / divisor?,
        _ => a % divisor?,
    })
}

fn compare(predicate: IntPredicate, bits: u32, a: i128, b: i128) -> bool {
    let order = match predicate {
        Ugt | Uge | Ult | Ule => unsigned(bits, a).cmp(&unsigned(bits, b)),
        _ => a.cmp(&b),
    };
    match predicate {
        Eq => order.is_eq(),
        Ne => order.is_ne(),
        Ugt | Sgt => order.is_gt(),
        Uge | Sge => order.is_ge(),
        Ult | Slt => order.is_lt(),
        Ule | Sle => order.is_le(),
    }
}

/// Goes by the fields alone.
fn holds(range: Range, value: i128) -> bool {
    let value = wrap(range.bits, value);
    let bits = value as u128 & u128::MAX >> (128 - range.bits);
    (range.unsigned.0..=range.unsigned.1).contains(&bits)
        && (range.signed.0..=range.signed.1).contains(&value)
        && value.trailing_zeros() >= range.zeros
}

fn values(bits: u32) -> std::ops::Range<i128> {
    -1 << (bits - 1)..1 << (bits - 1)
}

fn random_range(rng: &mut Rng, bits: u32) -> (Range, Vec<i128>) {
    let points = (0..rng.u8(1..4)).map(|_| Range::constant(bits, rng.i128(values(bits))));
    let range = points.reduce(Range::join).unwrap();
    (
        range,
        values(bits).filter(|&value| holds(range, value)).collect(),
    )
}

#[test]
fn each_operation_has_all_its_results_in_its_range() {
    let mut rng = Rng::with_seed(1);
    for round in 0..1000 {
        let bits = 1 + round % 5;
        let ((left, lefts), (right, rights)) =
            (random_range(&mut rng, bits), random_range(&mut rng, bits));
        let pairs = || {
            lefts
                .iter()
                .flat_map(|&a| rights.iter().map(move |&b| (a, b)))
        };
        for opcode in BINARY {
            let case = (left, opcode, right);
            let range = left.binary(opcode, right);
            let keeps = [
                left.without_unsigned_wrap(opcode, right).is_some(),
                left.without_signed_wrap(opcode, right).is_some(),
            ];
            for (a, b) in pairs() {
                let [plain, with_sign] =
                    [false, true].map(|is_signed| exact(opcode, bits, a, b, is_signed));
                // Guards let a long shift give any value.
                let is_shift = matches!(opcode, Shl | LShr | AShr);
                assert!(
                    plain.map_or(!is_shift || range == Range::full(bits), |result| holds(
                        range, result
                    )),
                    "{case:?}"
                );
                assert!(
                    !keeps[0] || plain.is_some_and(|result| result == unsigned(bits, result)),
                    "{case:?}"
                );
                assert!(
                    !keeps[1] || with_sign.is_some_and(|result| result == wrap(bits, result)),
                    "{case:?}"
                );
            }
        }
        for predicate in PREDICATES {
            let range = left.constrain(predicate, right);
            for (a, _) in pairs().filter(|&(a, b)| compare(predicate, bits, a, b)) {
                assert!(
                    range.is_some_and(|range| holds(range, a)),
                    "{left:?} {predicate:?} {right:?}"
                );
            }
        }
        let widened = left.widen(right, &[rng.i128(-20..20)]);
        assert!(
            lefts
                .iter()
                .chain(&rights)
                .all(|&value| holds(widened, value))
        );
        for a in values(bits) {
            assert_eq!(left.contains(a), holds(left, a), "{left:?}");
        }
        for &a in &lefts {
            assert!(
                holds(left.abs(), a.abs()) && holds(left.cast(Trunc, bits.div_ceil(2)), a),
                "{left:?}"
            );
            for wide in [bits + 1, 128] {
                assert!(
                    holds(left.cast(SExt, wide), a)
                        && holds(left.cast(ZExt, wide), unsigned(bits, a)),
                    "{left:?}"
                );
            }
        }
    }
}

const BITS: u32 = 4;
const BLOCKS: usize = 5;

/// Random control flow over two `i4` parameters. Each block starts with two phis, and may use a variable.
fn random_function(rng: &mut Rng) -> String {
    let targets: Vec<[usize; 2]> = (0..BLOCKS)
        .map(|block| [(block + 1).min(BLOCKS - 1), rng.usize(1..BLOCKS)])
        .collect();
    let (mut bodies, mut outputs) = (Vec::new(), Vec::new());
    for (block, &[next, other]) in targets.iter().enumerate() {
        let mut known = vec!["%a".to_owned(), "%b".to_owned()];
        let mut body = String::new();
        match block {
            0 => body += "%slot = alloca i4\n store i4 0, ptr %slot\n",
            _ => known.extend([format!("%x{block}"), format!("%y{block}")]),
        }
        let pick = |rng: &mut Rng, known: &[String]| match rng.u8(..3) {
            0 => rng
                .choice([0, 0, 1, 1, 2, 3, 7, -1, -8])
                .unwrap()
                .to_string(),
            _ => known[rng.usize(..known.len()).max(rng.usize(..known.len()))].clone(),
        };
        let test = |rng: &mut Rng, known: &[String]| {
            let predicate = rng
                .choice([Ne, Ult, Slt].iter().chain(&PREDICATES).collect::<Vec<_>>())
                .unwrap()
                .keyword();
            let limit = pick(rng, &known[..2]);
            format!("icmp {predicate} i4 {}, {limit}", pick(rng, known))
        };
        for index in 0..rng.usize(1..4) {
            let (name, a, b) = (
                format!("%v{block}.{index}"),
                pick(rng, &known),
                pick(rng, &known),
            );
            let line = match rng.u8(..10) {
                0..3 => format!(
                    "{name} = add i4 {a}, {}",
                    rng.choice([1, 1, 2, -1]).unwrap()
                ),
                3 => format!("{name} = load i4, ptr %slot"),
                4 => format!("store i4 {a}, ptr %slot\n {name} = load i4, ptr %slot"),
                5 => format!(
                    "{name}.c = {}\n {name} = select i1 {name}.c, i4 {a}, i4 {b}",
                    test(rng, &known)
                ),
                6 => format!(
                    "{name} = call i4 @llvm.{}.i4(i4 {a}, i4 {b})",
                    rng.choice(["umin", "umax", "smin", "smax"]).unwrap()
                ),
                _ => format!(
                    "{name} = {} i4 {a}, {b}",
                    rng.choice(BINARY).unwrap().keyword()
                ),
            };
            writeln!(body, "{line}").unwrap();
            known.push(name);
        }
        let [yes, no] = if rng.bool() {
            [next, other]
        } else {
            [other, next]
        };
        let (first, second) = (test(rng, &known), test(rng, &known));
        let join = rng.choice([
            "and i1 %c, %c",
            "and i1 %c, %c",
            "and i1 %c, %d",
            "or i1 %c, %d",
            "xor i1 %c, true",
            "select i1 %c, i1 %d, i1 false",
            "select i1 %c, i1 true, i1 %d",
        ]);
        let ending = format!(
            "%c = {first}\n %d = {second}\n %e = {}\n br i1 %e, label %b{yes}, label %b{no}\n",
            join.unwrap()
        );
        body += &["%c", "%d", "%e"].iter().fold(ending, |text, name| {
            text.replace(name, &format!("{name}{block}"))
        });
        bodies.push(body);
        outputs.push([pick(rng, &known), pick(rng, &known)]);
    }
    let mut text = "define void @f(i4 %a, i4 %b) {\n".to_owned();
    for (block, body) in bodies.iter().enumerate() {
        writeln!(text, "b{block}:").unwrap();
        for (index, name) in ["x", "y"].iter().enumerate().filter(|_| block > 0) {
            let edges = (0..BLOCKS).flat_map(|from| targets[from].map(|to| (from, to)));
            let inputs = (edges.filter(|&(_, to)| to == block))
                .map(|(from, _)| format!("[{}, %b{from}]", outputs[from][index]));
            writeln!(
                text,
                "%{name}{block} = phi i4 {}",
                inputs.collect::<Vec<_>>().join(", ")
            )
            .unwrap();
        }
        text += body;
    }
    text + "}"
}

/// The result of an instruction other than a phi, a branch or an access; none if it is undefined.
fn execute(
    program: &Program,
    instruction: &Instruction,
    of: impl Fn(usize) -> i128,
    rng: &mut Rng,
) -> Option<i128> {
    let bits = program.type_info.bits(instruction.operands.last()?.ty)?;
    Some(match (instruction.opcode, &instruction.head.detail) {
        (ICmp, &Detail::IntPredicate(predicate)) => {
            -i128::from(compare(predicate, bits, of(0), of(1)))
        }
        (Select, _) => of(if of(0) != 0 { 1 } else { 2 }),
        (Call, _) => {
            let predicate = match program.intrinsic(instruction)?.name {
                "umin" => Ult,
                "umax" => Ugt,
                "smin" => Slt,
                _ => Sgt,
            };
            of(if compare(predicate, bits, of(1), of(2)) {
                1
            } else {
                2
            })
        }
        (opcode, _) => {
            let any = matches!(opcode, Shl | LShr | AShr).then(|| rng.i128(..));
            wrap(bits, exact(opcode, bits, of(0), of(1), true).or(any)?)
        }
    })
}

/// Runs a function, and gives each operand of each instruction with its value to `visit`.
fn run<'a>(
    program: &Program,
    pointers: &PointerAnalysis<'a>,
    arguments: [i128; 2],
    mut visit: impl FnMut(usize, &'a Operand, i128),
) {
    let (body, mut rng) = (pointers.body, Rng::with_seed(0));
    let (mut locals, mut slot) = (vec![0; body.locals.len()], 0);
    (body.params.iter().zip(arguments)).for_each(|(param, value)| locals[param.index()] = value);
    let read = |locals: &[i128], operand: &Operand| match operand.value {
        Value::Local(local) => locals[local.index()],
        _ => signed(&program.tables.types, operand).unwrap_or(0),
    };
    let (mut from, mut block) = (0, 0);
    for _ in 0..40 {
        let on_entry = locals.clone();
        for instruction in &body.blocks[block].instructions {
            let operands = &instruction.operands;
            let of = |index: usize| read(&locals, &operands[index]);
            for (index, operand) in operands
                .iter()
                .enumerate()
                .filter(|_| instruction.opcode != Phi)
            {
                visit(block, operand, of(index));
            }
            let result = match instruction.opcode {
                Phi => (operands.chunks(2))
                    .find(|input| cfg::label(body, &input[1]) == Some(from))
                    .map(|input| read(&on_entry, &input[0])),
                Alloca | Load => Some(slot),
                Store => Some(std::mem::replace(&mut slot, of(0))),
                Br => {
                    (from, block) = (
                        block,
                        cfg::label(body, &operands[if of(0) != 0 { 1 } else { 2 }]).unwrap(),
                    );
                    break;
                }
                _ => execute(program, instruction, of, &mut rng),
            };
            match (result, instruction.head.result) {
                (None, _) => return,
                (Some(value), Some(local)) => locals[local.index()] = value,
                _ => {}
            }
        }
    }
}

/// `IR_SEEDS` asks for more functions.
#[test]
fn every_run_of_a_function_stays_in_its_ranges() {
    let seeds = std::env::var("IR_SEEDS").map_or(60, |count| count.parse().unwrap());
    let (mut narrow, mut relations) = (0, 0);
    for seed in 0..seeds {
        let text = random_function(&mut Rng::with_seed(seed));
        let sources = Sources::from(Source::file("random.ll", text.as_str()));
        let lints = Lints {
            allow_undefined_behavior: true,
            ..Lints::default()
        };
        let module = crate::analyse(
            &sources,
            Grammar::Module,
            lints,
            &mut Diagnostics::default(),
        );
        let (module, layout, rust) = (module.expect(&text), Layout::host(), RustSide::default());
        let program = Program::new(&module, &layout, &rust, Mode::Plain);
        let body = &module.bodies[0];
        let pointers = PointerAnalysis::new(
            &program,
            body.function.unwrap(),
            Vec::new(),
            &Default::default(),
        );
        let ranges = ValueRanges::new(&program, &pointers);
        // For each use, its range, and the parameters that it is said to be below.
        let mut claims = ir_model::hash::Map::default();
        for arguments in values(BITS).flat_map(|a| values(BITS).map(move |b| [a, b])) {
            run(&program, &pointers, arguments, |block, operand, value| {
                let (range, bounds) =
                    claims
                        .entry(std::ptr::from_ref(operand))
                        .or_insert_with(|| {
                            let range =
                                ranges.of(operand, block).filter(|range| range.bits == BITS);
                            let bounds = [(Ult, 0), (Ule, 0), (Ult, 1), (Ule, 1)].into_iter();
                            let bounds: Vec<_> = (bounds.filter(|&(predicate, param)| {
                                range.is_some()
                                    && ranges.proves(
                                        ValueRef::of(operand),
                                        predicate,
                                        ValueRef::Node(body.params[param].index()),
                                        block,
                                    )
                            }))
                            .collect();
                            let is_local = matches!(operand.value, Value::Local(_));
                            narrow += u64::from(
                                is_local && range.is_some_and(|range| range != Range::full(BITS)),
                            );
                            relations += u64::from(is_local && !bounds.is_empty());
                            (range, bounds)
                        });
                let is_right = range.is_none_or(|range| holds(range, value))
                    && (bounds.iter()).all(|&(predicate, param)| {
                        compare(predicate, BITS, value, arguments[param])
                    });
                assert!(
                    is_right,
                    "seed {seed}, f{arguments:?}: {value} at byte {}, against {range:?} {bounds:?}\n{text}",
                    operand.span.start
                );
            });
        }
    }
    assert!(
        narrow > 5 * seeds && relations > seeds,
        "{narrow} ranges, {relations} relations"
    );
}
