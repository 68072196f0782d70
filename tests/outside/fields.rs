//! Random structs, whose every field IR reads and writes as Rust does.

use std::fmt::Write;
use std::process::Command;

use fastrand::Rng;

use crate::support::command::printed;
use crate::support::scratch::Scratch;

const SCALARS: [&str; 12] = [
    "bool",
    "u8",
    "i16",
    "u32",
    "char",
    "i64",
    "usize",
    "u128",
    "f32",
    "f64",
    "*const u8",
    "*mut Vec<u8>",
];
const REPRS: [&str; 6] = [
    "Rust",
    "Rust",
    "C",
    "Rust, packed",
    "C, packed(2)",
    "align(32)",
];

/// A type, and the path and type of each scalar in it.
#[derive(Clone)]
struct Type {
    name: String,
    scalars: Vec<(String, &'static str)>,
    /// A packed struct cannot hold a struct with `align`.
    is_aligned: bool,
}

fn compound(name: String, parts: impl IntoIterator<Item = (String, Type)>) -> Type {
    let (mut scalars, mut is_aligned) = (Vec::new(), false);
    for (step, part) in parts {
        scalars.extend((part.scalars.iter()).map(|(path, ty)| (format!("{step}{path}"), *ty)));
        is_aligned |= part.is_aligned;
    }
    Type {
        name,
        scalars,
        is_aligned,
    }
}

/// Makes up a type, and adds the structs that it needs to `source`.
fn random_type(rng: &mut Rng, depth: u32, source: &mut String) -> Type {
    let mut parts = |rng: &mut Rng| {
        Vec::from_iter((0..rng.u32(1..=4)).map(|_| random_type(rng, depth - 1, source)))
    };
    match if depth == 0 { 0 } else { rng.u32(..6) } {
        0 | 1 => {
            let name = rng.choice(SCALARS).unwrap();
            Type {
                name: name.to_owned(),
                scalars: vec![(String::new(), name)],
                is_aligned: false,
            }
        }
        2 => {
            let (element, len) = (random_type(rng, depth - 1, source), rng.usize(1..=3));
            compound(
                format!("[{}; {len}]", element.name),
                (0..len).map(|at| (format!("[{at}]"), element.clone())),
            )
        }
        3 => {
            let parts = parts(rng);
            let names: String = parts.iter().map(|part| format!("{},", part.name)).collect();
            compound(
                format!("({names})"),
                (0..).map(|at| format!(".{at}")).zip(parts),
            )
        }
        _ => {
            let parts = parts(rng);
            random_struct(rng, parts, source)
        }
    }
}

/// A struct that is generic in its first field.
fn random_struct(rng: &mut Rng, parts: Vec<Type>, source: &mut String) -> Type {
    let (name, holds_aligned) = (
        format!("S{}", source.len()),
        parts.iter().any(|part| part.is_aligned),
    );
    let repr = rng
        .choice(REPRS)
        .filter(|repr| !(holds_aligned && repr.contains("packed")))
        .unwrap_or("C");
    let fields: String = (parts.iter().enumerate().skip(1))
        .map(|(at, part)| format!("f{at}: {},", part.name))
        .collect();
    writeln!(
        source,
        "#[repr({repr})] struct {name}<T> {{ f0: T, {fields} }}"
    )
    .unwrap();
    let mut ty = compound(
        format!("{name}<{}>", parts[0].name),
        (0..).map(|at| format!(".f{at}")).zip(parts),
    );
    ty.is_aligned |= repr.contains("align");
    ty
}

/// A value of a scalar type that is not zero.
fn random_value(rng: &mut Rng, ty: &str) -> String {
    match ty {
        "bool" => "true".to_owned(),
        "char" => format!("'{}'", rng.alphabetic()),
        _ if ty.starts_with('*') => format!("{}_usize as {ty}", rng.usize(1..)),
        _ => format!("{}_u128 as {ty}", rng.u128(..1 << 120) | 1),
    }
}

/// Rust fills the first of three values. IR copies each scalar to the second by its path, and to the
/// third through a `getelementptr`.
fn write_check(rng: &mut Rng, Type { name, scalars, .. }: &Type, source: &mut String) {
    let (mut fill, mut copy, mut compare) = (String::new(), String::new(), String::new());
    for (at, (path, ty)) in scalars.iter().enumerate() {
        let indices = path
            .replace('[', ", i64 ")
            .replace("].", "], .")
            .replace(']', "");
        let value = random_value(rng, ty);
        fill += &format!("values[0]{path} = {value};\n");
        copy += &format!(
            "%x{at} = load #<{name}>{path}, ptr %first
            store #<{name}>{path} %x{at}, ptr %second
            %p{at} = getelementptr #<{name}>, ptr %first, i64 2, {indices}
            store #<{ty}> %x{at}, ptr %p{at}, align 1\n"
        );
        compare += &format!(
            "assert_eq!({{ value{path} }}, {value}, {:?});\n",
            format!("{name}{path}")
        );
    }
    writeln!(
        source,
        "|jit| {{
            let mut values: [{name}; 3] = unsafe {{ std::mem::zeroed() }};
            {fill}
            let context = Context::create();
            let (module, builder) = (context.create_module(\"m\"), context.create_builder());
            ir!(builder, module => define void @copy(ptr %first) {{
                %second = getelementptr #<{name}>, ptr %first, i64 1
                {copy}
                ret void
            }}).unwrap();
            let copy = jit.compile(module).unwrap().get::<fn(*mut {name})>(\"copy\").unwrap();
            unsafe {{ copy.call(values.as_mut_ptr()) }};
            for value in &values {{ {compare} }}
        }},"
    )
    .unwrap();
}

#[test]
fn ir_and_rust_agree_on_every_field() {
    let (mut structs, mut checks, mut scalars) = (String::new(), String::new(), 0);
    for seed in 0..12 {
        let rng = &mut Rng::with_seed(seed);
        let parts = (0..3).map(|_| random_type(rng, 3, &mut structs)).collect();
        let ty = random_struct(rng, parts, &mut structs);
        write_check(rng, &ty, &mut checks);
        scalars += ty.scalars.len();
    }
    assert!(scalars > 100, "the structs have only {scalars} scalars");
    let scratch = Scratch::new("random-fields");
    scratch.write(
        "src/main.rs",
        format!(
            "use ir_runtime::{{Jit, Opt, inkwell::context::Context, ir}};
            {structs}
            fn main() {{
                let checks: &[fn(&Jit)] = &[{checks}];
                for opt in [Opt::None, Opt::Default] {{
                    let jit = Jit::builder().opt(opt).build().unwrap();
                    checks.iter().for_each(|check| check(&jit));
                }}
                print!(\"{{}}\", checks.len());
            }}"
        ),
    );
    assert_eq!(printed(&mut Command::new(scratch.build())).0, "12");
}
