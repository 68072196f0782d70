//! A checked module as calls to the emitter.

use std::env;
use std::path::PathBuf;

use ir_front::check::Checked;
use ir_front::source::{self, Source};
use ir_model::plan::{Plan, Step};
use ir_model::{Role, Splice, SpliceId};
use proc_macro2::{Delimiter, Group, Ident, Literal, Punct, Spacing, Span, TokenStream, TokenTree};
use quote::{ToTokens, TokenStreamExt, quote, quote_spanned};

use crate::input::Input;
use crate::remap::remap;

/// rustc's time grows faster than a function's length, so a module's calls are cut into parts this long.
const CALLS_PER_PART: usize = 200;

/// An expression of type `Recipe`, which evaluates the module's splices.
pub fn recipe(krate: &TokenStream, name: &str, checked: Checked, input: &Input) -> TokenStream {
    let arguments: Vec<_> = (checked.splices.iter())
        .map(|(id, splice)| evaluate(input, id, splice, "Data"))
        .collect();
    let (mut plan, steps) = ir_front::plan(checked, &input.sources);
    // The macro is built with the user's profile, whose release binaries must hold no path of this machine.
    if cfg!(debug_assertions) {
        plan.folders = folders(input);
    }
    let plan = lazy_plan(&plan);

    let (emitter, builder) = (emitter(), Ident::new("builder", Span::mixed_site()));
    let parts = steps.chunks(CALLS_PER_PART).map(|steps| {
        let mut calls = TokenStream::new();
        let builder = builder.to_token_stream();
        for step in steps {
            call(step, &builder, &mut calls);
        }
        quote!(|#emitter, #builder| { #calls })
    });
    let recipe = quote! {
        __ir::Recipe::new(#name, #plan, &[#(#arguments.argument()),*], &[#(#parts),*])
    };
    block(krate, &recipe)
}

/// A block in which `__ir` names the runtime's hidden module.
///
/// A path that starts with `$crate` has the span of the whole call, so its errors could not land on a splice.
pub fn block(krate: &TokenStream, code: &TokenStream) -> TokenStream {
    quote!({
        use #krate::__private as __ir;
        #code
    })
}

/// A span that errors show at `token`, while names resolve, and lints stay quiet, as in generated code.
pub fn shown_at(token: Span) -> Span {
    Span::mixed_site().located_at(token)
}

/// The folder of each source: rustc's working directory for Rust files, and the crate's root for included ones.
fn folders(input: &Input) -> Vec<String> {
    let folder = |(start, source): (u32, &Source)| {
        let is_rust = input.span(source::Span { start, end: start }).file() == source.file;
        let folder = if is_rust {
            env::current_dir().ok()
        } else {
            env::var_os("CARGO_MANIFEST_DIR").map(PathBuf::from)
        };
        remap(&folder.unwrap_or_default())
            .to_string_lossy()
            .into_owned()
    };
    input.sources.iter().map(folder).collect()
}

/// The emitter's variable, which the user's code cannot name.
pub fn emitter() -> Ident {
    Ident::new("emitter", Span::mixed_site())
}

/// An expression of type `&'static LazyPlan`.
pub fn lazy_plan(plan: &Plan) -> TokenStream {
    let bytes = Literal::byte_string(&plan.to_bytes());
    quote!({
        static PLAN: __ir::LazyPlan = __ir::LazyPlan::new(#bytes);
        &PLAN
    })
}

/// Appends the call for a step.
///
/// There may be 100,000 of these, and the macro runs unoptimised, so each is a few tokens, made directly.
pub fn call(step: &Step, builder: &TokenStream, calls: &mut TokenStream) {
    let (method, arguments) = match step {
        Step::Body(index) => ("body", vec![number(*index)]),
        Step::Block(label) => ("block", vec![number(label.0)]),
        Step::Instruction {
            opcode,
            site,
            operands,
            ..
        } => {
            let opcode = Ident::new(&format!("{opcode:?}"), Span::mixed_site());
            (
                "instruction",
                vec![
                    Ident::new("__ir", Span::call_site()).into(),
                    Punct::new(':', Spacing::Joint).into(),
                    punct(':'),
                    opcode.into(),
                    punct(','),
                    number(*site),
                    punct(','),
                    punct('&'),
                    indices(operands),
                ],
            )
        }
    };
    let mut list = builder.clone();
    list.append(punct(','));
    list.extend(arguments);
    let method = Ident::new(method, Span::mixed_site());
    calls.extend([
        emitter().into(),
        punct('.'),
        method.into(),
        Group::new(Delimiter::Parenthesis, list).into(),
        punct(';'),
    ]);
}

/// An array of operand indices.
pub fn indices(operands: &[i32]) -> TokenTree {
    let mut list = Vec::with_capacity(operands.len() * 3);
    for &operand in operands {
        if operand < 0 {
            list.push(punct('-'));
        }
        list.extend([number(operand.unsigned_abs()), punct(',')]);
    }
    Group::new(Delimiter::Bracket, list.into_iter().collect()).into()
}

fn number(value: u32) -> TokenTree {
    Literal::u32_unsuffixed(value).into()
}

fn punct(character: char) -> TokenTree {
    Punct::new(character, Spacing::Alone).into()
}

/// An expression of type `Splice`. `operand` names the trait for operands, which a module narrows.
pub fn evaluate(input: &Input, id: SpliceId, splice: &Splice, operand: &str) -> TokenStream {
    let crate::input::Splice { expression, span } = &input.splices[id];
    let role = match splice.role {
        Role::Operand => operand.to_owned(),
        role => format!("{role:?}"),
    };
    let span = shown_at(*span);
    let (role, value) = (Ident::new(&role, span), place(expression));
    if !splice.repeated {
        return quote_spanned!(span=> __ir::role::#role::splice(&#value));
    }
    quote_spanned!(span=> {
        use __ir::repeat::{FromCollection as _, FromIterator as _, FromSingle as _};
        #value.splice_each_item(|item| __ir::role::#role::splice(item))
    })
}

/// A splice's expression, such that borrowing it moves nothing. A block would move its value.
fn place(expression: &TokenStream) -> TokenStream {
    let Some(TokenTree::Group(block)) = expression.clone().into_iter().next() else {
        return expression.clone();
    };
    let is_semicolon = |token| matches!(token, TokenTree::Punct(punct) if punct.as_char() == ';');
    if block.delimiter() != Delimiter::Brace || block.stream().into_iter().any(is_semicolon) {
        return quote!((#expression));
    }
    let mut inside = Group::new(Delimiter::Parenthesis, block.stream());
    inside.set_span(shown_at(block.span()));
    inside.into_token_stream()
}
