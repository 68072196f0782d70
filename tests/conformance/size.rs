//! Modules that are large in one direction. Tests run on small stacks, so recursion would show.

use ir_runtime::inkwell::context::Context;

use crate::oracle::assert_identical;
use crate::support::direct::recipe;

fn agrees(text: &str) {
    let recipe = recipe(text.as_bytes()).unwrap_or_else(|error| panic!("{error}"));
    assert_identical(&recipe.build(&Context::create()).unwrap(), text.as_bytes());
}

fn repeated(count: usize, item: impl Fn(usize) -> String) -> String {
    (0..count).map(item).collect()
}

#[test]
fn a_megabyte_of_numbers() {
    let numbers = repeated((1 << 18) - 1, |index| format!(", i32 {}", index * 7919));
    agrees(&format!(
        "@numbers = constant [{} x i32] [i32 -1{numbers}]",
        1 << 18
    ));
}

#[test]
fn a_megabyte_of_text() {
    let text = repeated(1 << 20, |index| format!("\\{:02X}", index % 251));
    agrees(&format!("@text = constant [{} x i8] c\"{text}\"", 1 << 20));
}

#[test]
fn ten_thousand_blocks_that_each_use_a_later_value() {
    let block = |at| {
        format!(
            "b{at}: %v{at} = add i32 %v{}, 1 br label %b{}\n",
            at + 1,
            at - 1
        )
    };
    let blocks = repeated(10_000, |index| block(index + 1));
    agrees(&format!(
        "define i32 @f(i32 %v10001) {{ br label %b10000\n{blocks} b0: ret i32 %v1 }}"
    ));
}

#[test]
fn a_long_chain_of_metadata() {
    let nodes = repeated(2_000, |index| {
        format!("!{index} = distinct !{{!{}}}\n", index + 1)
    });
    agrees(&format!("!chain = !{{!0}}\n{nodes}!2000 = !{{!0}}"));
}
