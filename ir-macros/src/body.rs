//! A checked module as calls to the emitter.

use std::env;
use std::ops::Range;
use std::path::PathBuf;

use ir_front::check::Checked;
use ir_front::source::{self, Source};
use ir_model::plan::{Plan, Step};
use ir_model::{Module, Role, SpliceId, Type};
use proc_macro2::{Delimiter, Group, Ident, Literal, Punct, Spacing, Span, TokenStream, TokenTree};
use quote::{ToTokens, TokenStreamExt, quote, quote_spanned};

use crate::input::Input;
use crate::name::local;
use crate::remap::remap;
use crate::rust_type;

/// The most steps that one module or fragment spells as calls. Each call costs rustc several times what the
/// macro spends on its instruction, so more steps than this stay in the plan, and the emitter replays them.
const MAX_CALLS: usize = 1000;

/// rustc's time grows faster than a function's length, so a module's calls are cut into parts this long.
const CALLS_PER_PART: usize = 200;

/// A plan as the expansion carries it.
pub struct Encoded {
    /// An expression of type `&'static LazyPlan`.
    pub plan: TokenStream,
    pub steps: Vec<Step>,
    /// Whether the steps travel in the plan.
    is_data: bool,
}

impl Encoded {
    pub fn new(mut plan: Plan) -> Self {
        let is_data = plan.steps.len() > MAX_CALLS;
        let taken = (!is_data).then(|| plan.take_steps());
        let bytes = Literal::byte_string(&plan.to_bytes());
        Self {
            plan: quote!({
                static PLAN: __ir::LazyPlan = __ir::LazyPlan::new(#bytes);
                &PLAN
            }),
            steps: taken.unwrap_or(plan.steps),
            is_data,
        }
    }

    /// The statements that take a run of steps.
    pub fn calls(&self, run: Range<usize>, builder: &TokenStream) -> TokenStream {
        if self.is_data && !run.is_empty() {
            let (emitter, Range { start, end }) = (emitter(), run);
            return quote!(#emitter.replay(#builder, #start, #end););
        }
        let steps = self.steps[run].iter();
        steps.flat_map(|step| call(step, builder)).collect()
    }

    /// Closures that take a module's steps. The recipe itself replays those that are in the plan.
    fn parts(&self) -> impl Iterator<Item = TokenStream> {
        let count = if self.is_data { 0 } else { self.steps.len() };
        (0..count).step_by(CALLS_PER_PART).map(move |start| {
            let (emitter, builder) = (emitter(), local("builder").into_token_stream());
            let calls = self.calls(start..count.min(start + CALLS_PER_PART), &builder);
            quote!(|#emitter, #builder| { #calls })
        })
    }
}

/// An expression of type `Recipe`, which evaluates the module's splices.
pub fn recipe(krate: &TokenStream, name: &str, checked: Checked, input: &Input) -> TokenStream {
    let arguments: Vec<_> = (checked.splices.iter())
        .map(|(id, _)| evaluate(&checked, input, id, "Data"))
        .collect();
    let rust_types = rust_type::declare(&checked, input);
    let mut plan = ir_front::plan(checked, &input.sources);
    // The macro is built with the user's profile, whose release binaries must hold no path of this machine.
    if cfg!(debug_assertions) {
        plan.folders = folders(input);
    }
    let encoded = Encoded::new(plan);
    let (plan, parts) = (&encoded.plan, encoded.parts());
    let recipe = quote! {
        #rust_types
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

/// Declares variables that are assigned later. With a `let` for each, their debug scopes would nest, and a
/// few thousand of those overflow rustc's stack.
pub fn declare(variables: &[Ident]) -> Option<TokenStream> {
    (!variables.is_empty()).then(|| quote!(let (#(#variables,)*);))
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

/// The call for a step. The macro runs unoptimised, so each is a few tokens, made directly.
fn call(step: &Step, builder: &TokenStream) -> [TokenTree; 5] {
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
    [
        emitter().into(),
        punct('.'),
        method.into(),
        Group::new(Delimiter::Parenthesis, list).into(),
        punct(';'),
    ]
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
pub fn evaluate(module: &Module, input: &Input, id: SpliceId, operand: &str) -> TokenStream {
    let (splice, span) = (&module.splices[id], shown_at(input.splices[id].span));
    let class = match module.tables.types[splice.ty] {
        Type::Int(_) => "Int",
        Type::Float(_) => "Float",
        Type::Pointer(_) => "Pointer",
        Type::Array { .. } => "Array",
        Type::Struct(_) | Type::Named(_) => "Struct",
        _ => "",
    };
    let role = match splice.role {
        Role::RustType => {
            let place = rust_type::place(id);
            return quote!((&&#place).splice_type());
        }
        // The emitter's type for a `getelementptr` has each field as member 1.
        Role::Field => return quote!(__ir::role::Count::splice(&1_u8)),
        Role::Operand => format!("{class}{operand}"),
        role => format!("{role:?}"),
    };
    let (role, value) = (
        Ident::new(&role, span),
        place(&input.splices[id].expression),
    );
    let convert = |value| match rust_type::splice_of(module, splice.ty).map(rust_type::value_type) {
        Some(ty) if operand == "Operand" => {
            quote_spanned!(span=> <_ as __ir::layout::OperandOf<_>>::splice(#value, #ty))
        }
        _ => quote_spanned!(span=> __ir::role::#role::splice(#value)),
    };
    if !splice.repeated {
        return convert(quote_spanned!(span=> &#value));
    }
    let item = convert(quote_spanned!(span=> item));
    quote_spanned!(span=> {
        use __ir::repeat::{FromCollection as _, FromIterator as _, FromSingle as _};
        #value.splice_each_item(|item| #item)
    })
}

/// A splice's expression, such that borrowing it moves nothing. A block would move its value.
pub fn place(expression: &TokenStream) -> TokenStream {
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

#[cfg(test)]
mod tests {
    use quote::quote;

    use super::MAX_CALLS;

    /// How many calls of `instruction` and of `replay` are in an expansion.
    fn calls(input: &str) -> [usize; 2] {
        let input: proc_macro2::TokenStream = input.parse().unwrap();
        let code = crate::expand_call(quote!(runtime #input), true).to_string();
        assert!(!code.contains("compile_error"), "{code}");
        [". instruction (", ". replay ("].map(|call| code.matches(call).count())
    }

    #[test]
    fn a_module_is_calls_until_its_functions_together_are_large() {
        let module = |functions| -> String {
            let function = |n| format!("define internal void @f{n}() {{ ret void }}\n");
            (0..functions).map(function).collect()
        };
        // Each function is two steps.
        assert_eq!(calls(&module(MAX_CALLS / 2)), [MAX_CALLS / 2, 0]);
        assert_eq!(calls(&module(MAX_CALLS / 2 + 1)), [0, 0]);
    }

    #[test]
    fn splices_and_holes_do_not_nest_debug_scopes() {
        let lets = |count| {
            let lines = "add #ty #x, 1\n add #<u8> #{y}, 1\n rust void () {}\n rust i8 () {z}\n"
                .repeat(count);
            let input: proc_macro2::TokenStream = format!("b => {{ {lines} }}").parse().unwrap();
            let block: proc_macro2::Group =
                syn::parse2(crate::expand_call(quote!(runtime #input), true)).unwrap();
            (block.stream().into_iter())
                .filter(|token| token.to_string() == "let")
                .count()
        };
        assert_eq!([lets(1), lets(20)], [3, 3]);
    }

    #[test]
    fn a_large_fragment_has_a_call_for_each_run_between_splices() {
        let fragment = |length| {
            let run = "fence seq_cst\n".repeat(length);
            format!("builder => {{ {run} %y = add i8 #x, 1\n {run} }}")
        };
        assert_eq!(calls(&fragment(2)), [5, 0]);
        assert_eq!(calls(&fragment(MAX_CALLS)), [0, 2]);
    }
}
