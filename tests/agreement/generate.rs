//! Well-typed functions over random control-flow graphs, as text with a space around every word.

use std::fmt::Write;

use fastrand::Rng;

pub const TYPES: &[&str] = &[
    "i1",
    "i8",
    "i32",
    "i64",
    "float",
    "double",
    "ptr",
    "<4 x i32>",
    "<4 x i1>",
    "<4 x float>",
    "%pair",
    "[3 x i64]",
];

pub const PRELUDE: &str = "\
%pair = type { i32 , [3 x i64] }
@g = global %pair { i32 1 , [3 x i64] zeroinitializer }
declare i32 @callee ( ptr , i64 )
declare void @variadic ( i32 , ... )
";

/// A result type, and an instruction in which `$n` stands for a value of the type `TYPES[n]` (in hex).
pub const INSTRUCTIONS: &[(&str, &str)] = &[
    ("i32", "add nsw i32 $2 , $2"),
    ("i64", "udiv exact i64 $3 , $3"),
    ("i8", "shl i8 $1 , $1"),
    ("i1", "or disjoint i1 $0 , $0"),
    ("<4 x i32>", "xor <4 x i32> $7 , $7"),
    ("float", "fmul fast float $4 , $4"),
    ("double", "fneg double $5"),
    ("<4 x float>", "fadd <4 x float> $9 , $9"),
    ("i1", "icmp slt i32 $2 , $2"),
    ("i1", "icmp eq ptr $6 , $6"),
    ("i1", "fcmp olt double $5 , $5"),
    ("<4 x i1>", "icmp ult <4 x i32> $7 , $7"),
    ("i64", "select i1 $0 , i64 $3 , i64 $3"),
    (
        "<4 x float>",
        "select nnan <4 x i1> $8 , <4 x float> $9 , <4 x float> $9",
    ),
    ("%pair", "freeze %pair $a"),
    ("i8", "trunc i32 $2 to i8"),
    ("i64", "sext i32 $2 to i64"),
    ("<4 x i32>", "zext <4 x i1> $8 to <4 x i32>"),
    ("double", "fpext float $4 to double"),
    ("float", "fptrunc double $5 to float"),
    ("i32", "fptosi float $4 to i32"),
    ("double", "uitofp i8 $1 to double"),
    ("i64", "ptrtoint ptr $6 to i64"),
    ("ptr", "inttoptr i64 $3 to ptr"),
    ("float", "bitcast i32 $2 to float"),
    ("ptr", "alloca %pair , i32 $2"),
    ("[3 x i64]", "load [3 x i64] , ptr $6"),
    ("i32", "load atomic i32 , ptr $6 acquire , align 4"),
    ("", "store double $5 , ptr $6"),
    ("", "store atomic i64 $3 , ptr $6 release , align 8"),
    ("", "fence seq_cst"),
    ("", "cmpxchg ptr $6 , i32 $2 , i32 $2 acq_rel monotonic"),
    ("i64", "atomicrmw add ptr $6 , i64 $3 monotonic"),
    ("float", "atomicrmw fadd ptr $6 , float $4 seq_cst"),
    (
        "ptr",
        "getelementptr inbounds %pair , ptr $6 , i64 $3 , i32 1 , i8 $1",
    ),
    ("", "getelementptr i8 , ptr $6 , <4 x i32> $7"),
    ("float", "extractelement <4 x float> $9 , i64 $3"),
    ("<4 x i32>", "insertelement <4 x i32> $7 , i32 $2 , i8 $1"),
    (
        "<4 x i32>",
        "shufflevector <4 x i32> $7 , <4 x i32> $7 , <4 x i32> < i32 0 , i32 7 , i32 poison , i32 2 >",
    ),
    ("i64", "extractvalue %pair $a , 1 , 2"),
    ("%pair", "insertvalue %pair $a , i32 $2 , 0"),
    (
        "i32",
        "call i32 @callee ( ptr nonnull $6 , i64 signext $3 )",
    ),
    (
        "",
        "call void ( i32 , ... ) @variadic ( i32 $2 , double noundef $5 )",
    ),
    ("i32", "call i32 @llvm.smax.i32 ( i32 $2 , i32 $2 )"),
    ("i64", "call i64 @llvm.abs.i64 ( i64 $3 , i1 false )"),
];

/// The values that a block can use, each with its type.
pub type Scope = Vec<(&'static str, String)>;

/// A module with one function.
pub fn module(random: &mut Rng) -> String {
    let count = random.usize(1..7);
    let successors: Vec<Vec<usize>> = (0..count)
        .map(|block| targets(block, count, random))
        .collect();
    let mut scopes: Vec<Scope> = Vec::new();
    let mut code = Vec::new();
    for (block, targets) in successors.iter().enumerate() {
        // The entry dominates every block.
        let mut scope = scopes
            .first()
            .cloned()
            .unwrap_or_else(|| vec![("i32", "%n".into()), ("ptr", "%p".into())]);
        if block > 0 {
            scope.push(("i32", format!("%phi{block}")));
        }
        let mut text: String = (0..random.usize(1..5))
            .map(|index| instruction(&format!("%v{block}.{index}"), &mut scope, random))
            .collect();
        text += &terminator(targets, &scope, random);
        code.push(text);
        scopes.push(scope);
    }
    let mut text = format!(
        "{PRELUDE}define i32 @f ( i32 %n , ptr %p ) {{\nb0:\n{}\n",
        code[0]
    );
    for (block, code) in code.iter().enumerate().skip(1) {
        let entries =
            successors
                .iter()
                .zip(&scopes)
                .enumerate()
                .flat_map(|(from, (targets, scope))| {
                    let entry = format!("[ {} , %b{from} ]", value("i32", scope, random));
                    vec![entry; targets.iter().filter(|&&target| target == block).count()]
                });
        let entries = entries.collect::<Vec<_>>().join(" , ");
        writeln!(text, "b{block}:\n%phi{block} = phi i32 {entries}\n{code}").unwrap();
    }
    text + "}\n"
}

fn targets(block: usize, count: usize, random: &mut Rng) -> Vec<usize> {
    if block + 1 == count {
        return Vec::new();
    }
    std::iter::once(block + 1)
        .chain((0..random.usize(..3)).map(|_| random.usize(1..count)))
        .collect()
}

pub fn instruction(name: &str, scope: &mut Scope, random: &mut Rng) -> String {
    let (ty, template) = INSTRUCTIONS[random.usize(..INSTRUCTIONS.len())];
    let words = template
        .split(' ')
        .map(|word| match word.strip_prefix('$') {
            Some(digit) => value(
                TYPES[usize::from_str_radix(digit, 16).unwrap()],
                scope,
                random,
            ),
            None => word.into(),
        });
    let text = words.collect::<Vec<_>>().join(" ");
    if ty.is_empty() {
        return format!("{text}\n");
    }
    scope.push((ty, name.into()));
    format!("{name} = {text}\n")
}

fn terminator(targets: &[usize], scope: &Scope, random: &mut Rng) -> String {
    let (number, bit) = (value("i32", scope, random), value("i1", scope, random));
    match targets {
        [] => format!("ret i32 {number}"),
        [only] => format!("br label %b{only}"),
        [yes, no] => format!("br i1 {bit} , label %b{yes} , label %b{no}"),
        [default, first, second, ..] => format!(
            "switch i32 {number} , label %b{default} [ i32 0 , label %b{first} i32 1 , label %b{second} ]"
        ),
    }
}

pub fn value(ty: &str, scope: &Scope, random: &mut Rng) -> String {
    let locals: Vec<_> = scope
        .iter()
        .filter(|local| local.0 == ty)
        .map(|local| local.1.as_str())
        .collect();
    let constant = match ty {
        "i1" => "true",
        "i8" | "i32" | "i64" => "3",
        "float" | "double" => "1.5",
        "ptr" => "@g",
        _ => "zeroinitializer",
    };
    random
        .choice(locals)
        .filter(|_| random.usize(..5) > 0)
        .unwrap_or(constant)
        .into()
}
