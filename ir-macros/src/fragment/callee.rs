//! A spliced callee, which may turn out to be a Rust function.

use ir_front::call_type;
use ir_model::hash::Map;
use ir_model::{Detail, Instruction, Module, SpliceId, Type, TypeId, Types, Value};
use proc_macro2::{Ident, TokenStream};
use quote::{quote, quote_spanned};

use crate::body::{place, shown_at};
use crate::input::Splice;
use crate::module::form::{Form, MAX_FIELDS};
use crate::name::local;

/// The call of each spliced callee.
pub fn calls(module: &Module) -> Map<SpliceId, &Instruction> {
    let blocks = module.bodies.iter().flat_map(|body| &body.blocks);
    let calls = blocks
        .flat_map(|block| &block.instructions)
        .filter_map(
            |call| match (&call.head.detail, &call.operands.first()?.value) {
                (Detail::Call(_), &Value::Splice(id)) => Some((id, call)),
                _ => None,
            },
        );
    calls.collect()
}

/// An expression of type `Splice` for the callee of `call`. The runtime's `callee` explains the steps.
pub fn evaluate(splice: &Splice, call: &Instruction, types: &Types) -> TokenStream {
    let Detail::Call(detail) = &call.head.detail else {
        unreachable!("only a call has a callee")
    };
    let span = shown_at(splice.span);
    let [callee, kind, inner] =
        ["__ir_callee", "__ir_kind", "spliced_callee"].map(|name| Ident::new(name, span));
    let count = detail.split(&call.operands).arguments.len();
    let names: Vec<_> = (0..count).map(|index| local(&index.to_string())).collect();
    let units = names.iter().map(|_| quote!(()));
    let call_inner = quote_spanned!(span=> #inner(#(#names),*));
    let call_inner = quote!(unsafe { #call_inner });
    let closure = quote_spanned!(span=> move |#(#names),*| #call_inner);
    let function = quote_spanned!(span=> #kind.pick(#callee, &#closure));
    let spliced = match forms(call, types) {
        Some((params, result)) => {
            let private = quote!(__ir);
            let markers = params.iter().map(|form| form.marker(&private));
            let in_memory = result.as_ref().is_some_and(Form::in_memory);
            let result = result.map_or_else(|| quote!(()), |form| form.marker(&private));
            let declared = quote!(fn(#(#markers),*) -> #result);
            quote_spanned!(span=> <_ as __ir::callee::Fits<_, #declared, _>>::splice(#callee, #function, #in_memory))
        }
        None => quote_spanned!(span=> <_ as __ir::callee::Typed<_, _>>::splice(#callee, #function)),
    };
    let value = place(&splice.expression);
    quote_spanned!(span=> match &#value {
        #callee => {
            use __ir::callee::methods::*;
            let #kind = (&&&__ir::Probe(#callee)).callee_kind();
            let #inner = #kind.inner(|#(#units),*| (), #callee);
            if false {
                let #callee = #kind.coerced(#callee);
                *#kind.pointer() = #callee;
            }
            #spliced
        }
    })
}

/// The forms of a call's arguments and of its result, if they are all written out and Rust has them.
fn forms(call: &Instruction, types: &Types) -> Option<(Vec<Form>, Option<Form>)> {
    let Type::Function {
        result,
        params,
        variadic: false,
    } = call_type(types, call)
    else {
        return None;
    };
    // A function pointer takes up one more parameter of its thunk.
    let params = (params.len() < MAX_FIELDS).then_some(params)?;
    let params = params.iter().map(|&ty| Form::of_type(ty, types));
    let result = match result {
        TypeId::VOID => None,
        ty => Some(Form::of_type(ty, types)?),
    };
    Some((params.collect::<Option<_>>()?, result))
}
