//! The pairs in `docs/inkwell.md`, whose code `docs/build.rs` cuts out of the page.

use proc_macro2::{Delimiter, TokenStream, TokenTree};

/// One side of the guide, and a `build` that calls each of its methods.
macro_rules! side {
    ($side:ident) => {
        #[allow(unused, reason = "both sides share the page's imports and fields")]
        mod $side {
            pub const SOURCE: &str = include_str!(concat!(env!("OUT_DIR"), "/", stringify!($side), ".rs"));
            include!(concat!(env!("OUT_DIR"), "/", stringify!($side), ".rs"));

            /// The arms of the `if` come back as `comes_back` says.
            pub fn build(comes_back: [bool; 2]) -> Result<String> {
                let context = &Context::create();
                let (module, builder) = (context.create_module("guide"), context.create_builder());
                let int = context.i64_type();
                // `#<T>` would add this mark on one side only.
                module.add_global_metadata("ir.host", &context.metadata_node(&[]))?;
                let panic = ir!(builder, module => declare void @panic(i64))?;
                let function = ir!(builder, module => declare i64 @f(ptr, i64))?;
                let machine = function.get_params()[0].into_pointer_value();
                let len = function.get_params()[1].into_int_value();
                let block = |name| context.append_basic_block(function, name);
                builder.position_at_end(block("entry"));
                let c = Compiler { context, module, builder, function };

                let fuel = c.refuel(machine, c.fuel(machine)?)?;
                c.repeat(fuel, |i| c.guard(i, len, panic))?;
                let (sum, overflow) = c.checked_add(fuel, len)?;
                let (arms, other) = ([block("three"), block("five")], block("other"));
                c.dispatch(sum, &[3, 5], &arms, other)?;
                for arm in arms {
                    c.builder.position_at_end(arm);
                    c.builder.build_unconditional_branch(other)?;
                }
                c.builder.position_at_end(other);
                let value = c.choose(overflow, |taken| {
                    let value = if taken { fuel } else { sum };
                    if comes_back[usize::from(taken)] {
                        return Ok(Some(value.into()));
                    }
                    c.builder.build_return(Some(&value))?;
                    Ok(None)
                })?;
                if let Some(value) = value {
                    c.builder.build_return(Some(&value))?;
                }
                c.module.verify()?;
                // A spliced function has a symbol of its own.
                let symbol = format!("\"ir.rust.{}.0\"", std::any::type_name_of_val(&refuel));
                Ok(c.module.to_string().replace(&symbol, "refuel"))
            }
        }
    };
}

side!(with_inkwell);
side!(with_ir);

/// A module's blocks and declarations, in an order that does not depend on the layout.
fn paragraphs(module: &str) -> Vec<String> {
    let mut paragraphs: Vec<_> = module
        .split("\n\n")
        .map(|text| text.trim_end_matches("\n}").to_owned())
        .collect();
    paragraphs.sort();
    paragraphs
}

#[test]
fn each_pair_builds_the_same_ir() {
    for comes_back in [[true, true], [true, false], [false, true], [false, false]] {
        let (by_hand, quoted) = (
            with_inkwell::build(comes_back).unwrap(),
            with_ir::build(comes_back).unwrap(),
        );
        assert_eq!(
            paragraphs(&by_hand),
            paragraphs(&quoted),
            "{by_hand}\n{quoted}"
        );
    }
}

fn count(tokens: TokenStream) -> usize {
    let size = |token| {
        if let TokenTree::Group(group) = token {
            2 + count(group.stream())
        } else {
            1
        }
    };
    tokens.into_iter().map(size).sum()
}

fn in_braces(tokens: TokenStream) -> impl Iterator<Item = TokenStream> {
    tokens.into_iter().filter_map(|token| match token {
        TokenTree::Group(group) if group.delimiter() == Delimiter::Brace => Some(group.stream()),
        _ => None,
    })
}

fn tokens_in_method_bodies(source: &str) -> usize {
    let methods = in_braces(source.parse().unwrap()).last().unwrap();
    in_braces(methods).map(count).sum()
}

#[test]
fn ir_takes_at_most_half_the_tokens() {
    let [by_hand, quoted] = [with_inkwell::SOURCE, with_ir::SOURCE].map(tokens_in_method_bodies);
    let row = format!("| {by_hand} tokens | {quoted} tokens |");
    assert!(2 * quoted <= by_hand, "{row}");
    assert!(
        include_str!("../../docs/inkwell.md").contains(&row),
        "the page should say {row}"
    );
}
