//! Control-flow graphs.

use std::fmt::Write;
use std::{env, fs};

use ir_runtime::inkwell::context::Context;
use ir_runtime::{ErrorKind, Format, Output};

use crate::{GCD, assert_contains, assert_error, sample};

pub const SHAPES: &str = include_str!("shapes.ll");
const ODD_NAME: &str = "<script>&amp;\"加法";

fn draw(text: &str, function: &str, format: Format) -> String {
    Output::new(&sample(&Context::create(), text))
        .function(function)
        .text(format)
        .unwrap()
}

/// A function `@f` whose blocks branch anywhere, so it has irreducible loops and dead blocks too.
pub fn random_function(rng: &mut fastrand::Rng, blocks: usize) -> String {
    let mut text = String::from("define void @f(i1 %c, i32 %n) {\n");
    for block in 0..blocks {
        let [a, b, c] = [(); 3].map(|()| match rng.u8(..4) {
            0 => rng.usize(1..blocks),
            _ => (block + rng.usize(1..4)).min(blocks - 1),
        });
        let terminator = match rng.u8(..8) {
            0 => "ret void".to_owned(),
            1 | 2 => format!("br label %b{a}"),
            3 => format!("switch i32 %n, label %b{a} [i32 1, label %b{b} i32 2, label %b{c}]"),
            _ => format!("br i1 %c, label %b{a}, label %b{b}"),
        };
        writeln!(text, "b{block}: {terminator}").unwrap();
    }
    text + "}"
}

#[test]
fn the_picture_in_the_readme_is_current() {
    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/docs/gcd.svg");
    let picture = draw(GCD, "gcd", Format::Svg);
    if env::var_os("IR_BLESS").is_some() {
        fs::write(path, &picture).unwrap();
    }
    assert_eq!(
        fs::read_to_string(path).unwrap().replace('\r', ""),
        picture,
        "run with IR_BLESS=1 to redraw it"
    );
}

#[test]
fn edges_are_labelled() {
    // Blocks are numbered in the order of the text.
    let labels = |function| {
        let dot = draw(SHAPES, function, Format::Dot);
        let edges = dot
            .lines()
            .filter(|line| line.contains(" -> "))
            .map(|line| {
                let ends = line.trim().split(" [").next().unwrap().replace("f0b", "");
                let style = if line.contains("dir=back, style=dashed") {
                    " back"
                } else {
                    ""
                };
                format!("{ends}{style}: {}", line.rsplit('"').nth(1).unwrap())
            });
        edges.collect::<Vec<_>>()
    };
    assert_eq!(
        labels("spin"),
        ["0 -> 1: ", "1 -> 2: true", "1 -> 1 back: false"]
    );
    assert_eq!(labels("guarded"), ["0 -> 1: normal", "0 -> 2: unwind"]);
    assert_eq!(
        labels("classify")[..4],
        [
            "0 -> 4: default",
            "0 -> 1: 9, 32",
            "0 -> 2: -1",
            "0 -> 3: 48"
        ]
    );
    let back: Vec<_> = labels("nested")
        .into_iter()
        .filter(|edge| edge.contains("back"))
        .collect();
    assert_eq!(back, ["2 -> 3 back: ", "1 -> 4 back: "]);
    assert_contains(
        &draw(SHAPES, "classify", Format::Svg),
        &[">default<", ">9, 32<", ">-1<"],
    );
}

#[test]
fn every_defined_function_is_drawn_unless_one_is_chosen() {
    let context = Context::create();
    let module = sample(&context, SHAPES);
    let titles = |output: Output<'_>| {
        output
            .text(Format::Svg)
            .unwrap()
            .matches(">define ")
            .count()
    };
    assert_eq!(titles(Output::new(&module)), 5);
    assert_eq!(titles(Output::new(&module).function("spin")), 1);
    assert_eq!(titles(Output::new(&context.create_module("empty"))), 0);
    let result = Output::new(&module)
        .function("personality")
        .text(Format::Dot);
    assert_error(
        result,
        ErrorKind::Link,
        &["no function `personality`", "`nested`, `spin`"],
    );
}

#[test]
fn names_and_strings_stay_text() {
    let svg = draw(SHAPES, ODD_NAME, Format::Svg);
    assert_contains(
        &svg,
        &[
            r#"@"&lt;script&gt;&amp;amp;\22加法"(i1 %"a|{b}")"#,
            r#">"\\N\\l\22: x":<"#,
            r"&lt;/text&gt;]]&gt;\0A}\0Adefine \00\1B\FF\E2\80\AE",
            r#">"\\E5\8A\A0":<"#,
        ],
    );
    let dot = draw(SHAPES, ODD_NAME, Format::Dot);
    assert_contains(
        &dot,
        &[
            r#"@\"<script>&amp;amp;\\22加法\""#,
            r#""\"\\\\N\\\\l\\22: x\":\l""#,
        ],
    );
}

#[test]
fn long_lines_are_wrapped_and_lose_nothing() {
    let text = format!(
        r#"define void @f() {{ call void asm "{}", ""() ret void }}"#,
        "Z".repeat(1000)
    );
    let svg = draw(&text, "f", Format::Svg);
    assert_eq!(svg.matches('Z').count(), 1000);
    assert!(!svg.contains(&"Z".repeat(89)));
}

fn attribute<'a>(element: &'a str, name: &str) -> &'a str {
    element
        .split(&format!(" {name}=\""))
        .nth(1)
        .unwrap()
        .split('"')
        .next()
        .unwrap()
}

/// `[left, top, right, bottom]` around each piece of a path, control points included.
fn piece_bounds(path: &str) -> Vec<[f64; 4]> {
    let mut at = (0.0, 0.0);
    let pieces = path
        .match_indices(char::is_alphabetic)
        .zip(path.split(char::is_alphabetic).skip(1));
    let bounds = pieces.map(|((_, command), numbers)| {
        let numbers: Vec<f64> = numbers
            .split(' ')
            .map(|number| number.parse().unwrap())
            .collect();
        let mut points = match command {
            "V" => vec![(at.0, numbers[0])],
            "H" => vec![(numbers[0], at.1)],
            _ => numbers
                .chunks(2)
                .map(|point| (point[0], point[1]))
                .collect(),
        };
        let from = std::mem::replace(&mut at, points[points.len() - 1]);
        points.extend((command != "M").then_some(from));
        points.iter().fold(
            [at.0, at.1, at.0, at.1],
            |[left, top, right, bottom], &(x, y)| {
                [left.min(x), top.min(y), right.max(x), bottom.max(y)]
            },
        )
    });
    bounds.collect()
}

#[test]
fn blocks_overlap_neither_each_other_nor_any_line() {
    let mut rng = fastrand::Rng::with_seed(7);
    for blocks in (2..60).chain([300]) {
        let text = random_function(&mut rng, blocks);
        let svg = draw(&text, "f", Format::Svg);
        let number = |element, name| attribute(element, name).parse::<f64>().unwrap();
        let frames = svg.lines().filter(|line| line.contains(" rx=")).map(|it| {
            let (x, y) = (number(it, "x"), number(it, "y"));
            [x, y, x + number(it, "width"), y + number(it, "height")]
        });
        let mut shapes: Vec<_> = frames.collect();
        assert_eq!(shapes.len(), blocks);
        let lines = svg.lines().filter(|line| line.contains("stroke-width"));
        shapes.extend(lines.flat_map(|line| piece_bounds(attribute(line, "d"))));

        let width = number(&svg, "width");
        for (index, a) in shapes.iter().enumerate() {
            assert!(
                a[0] >= 0.0 && a[2] <= width,
                "{a:?} is outside the picture of {text}"
            );
            for b in &shapes[..index.min(blocks)] {
                let apart = a[2] <= b[0] || b[2] <= a[0] || a[3] <= b[1] || b[3] <= a[1];
                assert!(apart, "{a:?} overlaps the block {b:?} in {text}");
            }
        }
    }
}

#[test]
fn a_chain_of_ten_thousand_blocks_is_drawn() {
    let mut text = String::from("define void @f(i1 %c) {\n");
    for block in 0..10_000 {
        writeln!(
            text,
            "b{block}: br i1 %c, label %b{}, label %fail",
            block + 1
        )
        .unwrap();
    }
    text += "b10000: ret void\nfail: unreachable }";
    assert_eq!(
        draw(&text, "f", Format::Svg).matches(">false<").count(),
        10_000
    );
}
