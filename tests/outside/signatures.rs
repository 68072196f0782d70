//! Signatures made from a seed carry random values from Rust to IR to Rust and back.

use fastrand::Rng;

use crate::detached;
use crate::support::command::printed;
use crate::support::scratch::Scratch;

const SIGNATURES: usize = 34;

const CONVENTIONS: &[&str] = &[
    "ccc",
    "ccc",
    "fastcc",
    "coldcc",
    "tailcc",
    "swiftcc",
    "preserve_mostcc",
    #[cfg(target_arch = "x86_64")]
    "win64cc",
];

/// A type on both sides, and a Rust expression of it.
struct Sample {
    ir: String,
    rust: String,
    value: String,
}

/// Makes values of one scalar type.
type Scalar = (&'static str, &'static str, fn(&mut Rng) -> String);

const SCALARS: &[Scalar] = &[
    ("i1", "bool", |rng| rng.bool().to_string()),
    ("i8", "i8", |rng| rng.i8(..).to_string()),
    ("i8", "u8", |rng| rng.u8(..).to_string()),
    ("i16", "i16", |rng| rng.i16(..).to_string()),
    ("i16", "u16", |rng| rng.u16(..).to_string()),
    ("i32", "i32", |rng| rng.i32(..).to_string()),
    ("i32", "u32", |rng| rng.u32(..).to_string()),
    ("i64", "i64", |rng| rng.i64(..).to_string()),
    ("i64", "usize", |rng| rng.u64(..).to_string()),
    ("i128", "i128", |rng| rng.i128(..).to_string()),
    ("float", "f32", |rng| format!("{:?}", rng.f32() - 0.5)),
    ("double", "f64", |rng| format!("{:?}", rng.f64() - 0.5)),
    ("ptr", "*const u8", |rng| {
        format!("{}_usize as _", rng.u64(..))
    }),
];

/// `shape` decides the type and `data` the value, so that an array's elements can share the first.
fn sample(shape: &mut Rng, data: &mut Rng, depth: u32) -> Sample {
    match shape.u8(..if depth == 0 { 1 } else { 6 }) {
        0..3 => {
            let (ir, rust, value) = shape.choice(SCALARS).unwrap();
            Sample {
                ir: (*ir).into(),
                rust: (*rust).into(),
                value: value(data),
            }
        }
        3 => {
            let fields: Vec<_> = (0..shape.u8(1..5))
                .map(|_| sample(shape, data, depth - 1))
                .collect();
            tuple(&fields, shape.u8(..4) == 0)
        }
        kind => {
            let (open, close, depth, most) = if kind == 4 {
                ('[', ']', depth - 1, 4)
            } else {
                ('<', '>', 0, 16)
            };
            let (len, seed) = (shape.u8(1..=most), shape.u64(..));
            let items: Vec<_> = (0..len)
                .map(|_| sample(&mut Rng::with_seed(seed), data, depth))
                .collect();
            Sample {
                ir: format!("{open}{len} x {}{close}", items[0].ir),
                rust: format!("[{}; {len}]", items[0].rust),
                value: format!("[{}]", list(&items, |_, item| item.value.clone())),
            }
        }
    }
}

fn tuple(fields: &[Sample], packed: bool) -> Sample {
    let ir = list(fields, |_, field| field.ir.clone());
    Sample {
        ir: if packed {
            format!("<{{ {ir} }}>")
        } else {
            format!("{{ {ir} }}")
        },
        rust: format!("({},)", list(fields, |_, field| field.rust.clone())),
        value: format!("({},)", list(fields, |_, field| field.value.clone())),
    }
}

fn list(samples: &[Sample], spell: impl Fn(usize, &Sample) -> String) -> String {
    let items: Vec<_> = samples
        .iter()
        .enumerate()
        .map(|(index, item)| spell(index, item))
        .collect();
    items.join(", ")
}

/// A module that sends `count` values through IR to a host, and has the host's result sent back. Both ends
/// compare with the values as written, so a fault on the way in cannot cancel one on the way out.
fn round_trip(rng: &mut Rng, count: usize) -> String {
    let (data, depth) = (&mut rng.fork(), rng.u32(..3));
    let params: Vec<_> = (0..count).map(|_| sample(rng, data, depth)).collect();
    let Sample { ir, rust, value } = sample(rng, data, depth);
    let convention = rng.choice(CONVENTIONS).unwrap();
    let in_rust = list(&params, |n, param| format!("p{n}: {}", param.rust));
    let in_ir = list(&params, |n, param| format!("{} %p{n}", param.ir));
    let values = list(&params, |_, param| param.value.clone());
    let checks = list(&params, |n, param| {
        format!("assert_eq!(p{n}, {})", param.value)
    });
    format!(
        "pub fn host({in_rust}) -> {rust} {{ let _: [(); {count}] = [{checks}]; {value} }}
        ir_runtime::ir! {{
            mod m {{
                use super::host;
                #[unsafe(trusted)] pub fn relay({in_rust}) -> {rust};
                declare {convention} {ir} @host({in_ir})
                define {convention} {ir} @relay({in_ir}) noinline {{
                    %result = call {convention} {ir} @host({in_ir})
                    ret {ir} %result
                }}
            }}
        }}
        pub fn run(jit: &ir_runtime::Jit) {{
            assert_eq!(m::module().compile(jit).unwrap().relay({values}), {value});
        }}"
    )
}

#[test]
fn every_value_survives() {
    let rng = &mut Rng::with_seed(22);
    let (mut modules, mut runs) = (String::new(), String::new());
    for n in 0..SIGNATURES {
        modules += &format!("mod trip{n} {{ {} }}\n", round_trip(rng, n % 17));
        runs += &format!("trip{n}::run(&jit);\n");
    }
    let main = format!(
        "use ir_runtime::{{Jit, Opt}};
        {modules}
        fn main() {{
            for opt in [Opt::None, Opt::Default] {{
                let jit = Jit::builder().opt(opt).build().unwrap();
                {runs}
            }}
        }}"
    );
    let scratch = Scratch::new("signatures");
    scratch.write("src/main.rs", main);
    // All conversions are inlined into this crate, so its dependencies need no release build.
    for level in ["-Copt-level=0", "-Copt-level=2"] {
        printed(scratch.cargo("rustc").args(["--", level]));
        printed(&mut detached(scratch.program("debug")));
    }
}
