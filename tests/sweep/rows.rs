//! Functions that use one opcode or one intrinsic. Many are ill-typed, and the checker sorts those out.

use fastrand::Rng;
use ir_model::intrinsic::{self, Intrinsic, Slot};
use ir_model::keyword::Keyword;
use ir_model::opcode::{Form, Opcode};
use ir_model::{FloatPredicate, IntPredicate, Update};

use crate::shapes::{Shape, partners};

/// A row of the opcode table or of the intrinsic table.
#[derive(Clone, Copy)]
pub enum Row {
    Opcode(Opcode),
    Intrinsic(Intrinsic),
}

impl Row {
    pub fn all() -> impl Iterator<Item = Self> {
        let opcodes = Opcode::ALL.iter().copied().map(Self::Opcode);
        opcodes.chain(intrinsic::all().map(Self::Intrinsic))
    }

    pub fn name(self) -> String {
        match self {
            Self::Opcode(opcode) => opcode.keyword().into(),
            Self::Intrinsic(intrinsic) => format!("llvm.{}", intrinsic.name),
        }
    }

    /// Modules that use the row on the type `ty`. Each defines `@f`, and its other globals start with `@f`.
    pub fn cases(self, ty: Shape, rng: &mut Rng) -> Vec<String> {
        let mut cases = match self {
            Self::Opcode(opcode) => opcode_cases(opcode, ty, rng),
            Self::Intrinsic(intrinsic) => (partners(ty, rng).into_iter())
                .flat_map(|other| [other, Shape::scalar(other.element)])
                .flat_map(|other| [0, 1].map(|literal| call(intrinsic, ty, other, literal)))
                .collect(),
        };
        cases.sort();
        cases.dedup();
        cases
    }
}

/// A function of `%a`, `%b` and `%c`, as far as it has parameters, that returns the `%r` of its body.
fn function(result: impl ToString, params: &[Shape], body: &str) -> String {
    let params: Vec<_> = (params.iter().zip('a'..))
        .map(|(ty, name)| format!("{ty} %{name}"))
        .collect();
    let (result, params) = (result.to_string(), params.join(", "));
    let value = if result == "void" { "" } else { "%r" };
    format!("define {result} @f({params}) {{\n  {body}\n  ret {result} {value}\n}}\n")
}

fn opcode_cases(opcode: Opcode, ty: Shape, rng: &mut Rng) -> Vec<String> {
    // Some flags bring guards, which are code to compile too.
    let flag = rng.choice(opcode.flags().words().collect::<Vec<_>>());
    let word = opcode.keyword();
    let flagged = format!("{word} {}", flag.unwrap_or_default());
    match opcode.form() {
        Form::Unary => vec![function(ty, &[ty], &format!("%r = {word} {ty} %a"))],
        Form::Binary => [(word, "%b"), (&flagged, "%b"), (word, &ty.literal(3))]
            .map(|(word, right)| function(ty, &[ty, ty], &format!("%r = {word} {ty} %a, {right}")))
            .into(),
        Form::Compare => [pick::<IntPredicate>(rng), pick::<FloatPredicate>(rng)]
            .map(|predicate| format!("%r = {word} {predicate} {ty} %a, %b"))
            .map(|body| function(ty.of("i1"), &[ty, ty], &body))
            .into(),
        Form::Cast => (partners(ty, rng).into_iter().chain(same_width(ty)))
            .map(|to| {
                let word = if rng.bool() { word } else { &flagged };
                function(to, &[ty], &format!("%r = {word} {ty} %a to {to}"))
            })
            .collect(),
        Form::Call => {
            let callee =
                format!("define {ty} @f.callee({ty} %a) noinline optnone {{ ret {ty} %a }}");
            let body = format!("%r = {word} {ty} @f.callee({ty} %a)");
            vec![function(ty, &[ty], &body) + &callee]
        }
        Form::Own => own_form_cases(opcode, ty, rng),
    }
}

fn pick<K: Keyword>(rng: &mut Rng) -> &'static str {
    rng.choice(K::ALL).unwrap().keyword()
}

/// The vector of bits that an integer can be cast to.
fn same_width(ty: Shape) -> Option<Shape> {
    let bits: u32 = ty.element.strip_prefix('i')?.parse().ok()?;
    Some(Shape {
        lanes: Some(bits * ty.lanes.unwrap_or(1)),
        element: "i1",
    })
}

fn own_form_cases(opcode: Opcode, ty: Shape, rng: &mut Rng) -> Vec<String> {
    use Opcode::*;
    let [bit, index, pointer, element] = ["i1", "i32", "ptr", ty.element].map(Shape::scalar);
    let global = format!("@f.global = global {ty} zeroinitializer\n");
    let unary = |body: String| function(ty, &[ty, ty, bit], &body);
    let effect = |body: String| function("void", &[ty, ty], &body);
    let access =
        |body: &dyn Fn(&str) -> String| ["", "atomic"].map(|atomic| body(atomic) + &global).into();
    let ordering = |atomic: &str| {
        if atomic.is_empty() {
            ""
        } else {
            "seq_cst, align 16"
        }
    };
    match opcode {
        Ret => vec![format!("define {ty} @f({ty} %a) {{ ret {ty} %a }}\n")],
        Br | Phi => vec![unary(format!(
            "entry: br i1 %c, label %x, label %y  x: fence seq_cst  br label %y
             y: %r = phi {ty} [%a, %entry], [%b, %x]"
        ))],
        Switch => vec![effect(format!(
            "switch {ty} %a, label %y [{ty} 0, label %x  {ty} -1, label %x]
             x: fence seq_cst  br label %y  y:"
        ))],
        Unreachable => vec!["define void @f() { unreachable }\n".into()],
        Fence => vec![function("void", &[], "fence acquire")],
        Select => [bit, ty.of("i1")]
            .map(|test| {
                let body = format!("%r = select {test} %c, {ty} %a, {ty} %b");
                function(ty, &[ty, ty, test], &body)
            })
            .into(),
        Alloca => vec![
            unary(format!(
                "%p = alloca {ty}  store volatile {ty} %a, ptr %p  %r = load volatile {ty}, ptr %p"
            )),
            effect(format!(
                "%p = alloca i8, {ty} %a  store volatile i8 1, ptr %p"
            )),
        ],
        Load => access(&|atomic| {
            unary(format!(
                "%r = load {atomic} {ty}, ptr @f.global {}",
                ordering(atomic)
            ))
        }),
        Store => access(&|atomic| {
            effect(format!(
                "store {atomic} {ty} %a, ptr @f.global {}",
                ordering(atomic)
            ))
        }),
        CmpXchg => {
            let body = format!("%r = cmpxchg ptr @f.global, {ty} %a, {ty} %b seq_cst seq_cst");
            vec![function(format!("{{ {ty}, i1 }}"), &[ty, ty], &body) + &global]
        }
        AtomicRmw => (Update::ALL.iter().map(|it| it.keyword()))
            .map(|it| {
                unary(format!(
                    "%r = atomicrmw {it} ptr @f.global, {ty} %a seq_cst"
                )) + &global
            })
            .collect(),
        GetElementPtr => [(ty, index), (index, ty)]
            .map(|(pointee, index)| {
                let body = format!("%r = getelementptr {pointee}, ptr %a, {index} %b");
                function(pointer, &[pointer, index], &body)
            })
            .into(),
        ExtractElement => ["0", "%b"]
            .map(|at| format!("%r = extractelement {ty} %a, i32 {at}"))
            .map(|body| function(element, &[ty, index], &body))
            .into(),
        InsertElement => ["0", "%c"]
            .map(|at| format!("%r = insertelement {ty} %a, {element} %b, i32 {at}"))
            .map(|body| function(ty, &[ty, element, index], &body))
            .into(),
        ShuffleVector => {
            let lanes = ty.lanes.unwrap_or(1);
            let mask: Vec<_> = (0..lanes)
                .map(|_| format!("i32 {}", rng.u32(..2 * lanes)))
                .collect();
            let mask = format!("{} <{}>", ty.of("i32"), mask.join(", "));
            vec![unary(format!(
                "%r = shufflevector {ty} %a, {ty} %b, {mask}"
            ))]
        }
        ExtractValue | InsertValue => vec![unary(format!(
            "%s = insertvalue {{ i8, {ty} }} zeroinitializer, {ty} %a, 1
             %r = extractvalue {{ i8, {ty} }} %s, 1"
        ))],
        VaArg => vec![function(
            ty,
            &[pointer],
            &format!("%r = va_arg ptr %a, {ty}"),
        )],
        // These need a personality, a block's address or a macro, which no proved function has.
        IndirectBr | LandingPad | Rust | Yield | DbgDeclare | DbgValue => Vec::new(),
        _ => panic!("the sweep has no case for `{}`", opcode.keyword()),
    }
}

/// A call whose first overloaded parameter has the type `first`, and whose other overloaded types are `other`.
/// `literal` is the value of each immediate argument. Unless it is 0, the last argument is a constant too.
fn call(intrinsic: Intrinsic, first: Shape, other: Shape, literal: i32) -> String {
    let form = intrinsic.forms[0];
    let mut overloads = [first].into_iter();
    let types: Vec<_> = (form[1..].iter())
        .map(|&slot| resolve(slot, first, || overloads.next().unwrap_or(other)))
        .collect();
    let (mut arguments, last) = (Vec::new(), types.len().saturating_sub(1));
    for ((slot, ty), name) in form[1..].iter().zip(&types).zip('a'..) {
        arguments.push(match slot {
            Slot::Literal(_) | Slot::DoubleLiteral => format!("{ty} {}", ty.literal(literal)),
            Slot::Pointer => "ptr %slot".into(),
            Slot::Metadata => "metadata !0".into(),
            _ if literal != 0 && arguments.len() == last && last > 0 => {
                format!("{ty} {}", ty.literal(3))
            }
            _ => format!("{ty} %{name}"),
        });
    }
    let spell = |slot: &Slot| resolve(*slot, first, || other).to_string();
    let result = match form[0] {
        Slot::Pair(left, right) => format!("{{ {}, {} }}", spell(left), spell(right)),
        slot => spell(&slot),
    };
    let name = if result == "void" { "" } else { "%r = " };
    let body = format!(
        "%slot = alloca [64 x i8]  {name}call {result} @llvm.{}({})",
        intrinsic.name,
        arguments.join(", ")
    );
    function(result, &types, &body)
}

/// A type for a slot. Slots that refer to another position are taken to mean the one of type `first`.
fn resolve(slot: Slot, first: Shape, overload: impl FnOnce() -> Shape) -> Shape {
    match slot {
        Slot::Void => Shape::scalar("void"),
        Slot::Pointer | Slot::Metadata => Shape::scalar("ptr"),
        Slot::DoubleLiteral => Shape::scalar("double"),
        Slot::Int(bits) | Slot::Literal(bits) => Shape::scalar(format!("i{bits}").leak()),
        Slot::Same(_) => first,
        Slot::Element(_) => Shape::scalar(first.element),
        Slot::BitsLike(_) => first.of("i1"),
        _ => overload(),
    }
}
