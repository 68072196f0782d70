//! A checked fragment as a block of Rust: splices, holes and emitter calls in the order of the text.

use std::ops::Range;

use ir_front::check::Checked;
use ir_front::diagnostic::Diagnostics;
use ir_front::parse::Grammar;
use ir_model::hash::Map;
use ir_model::opcode::Opcode;
use ir_model::plan::Step;
use ir_model::{
    Body, Definition, Detail, Flags, GlobalKind, Id, Instruction, Module, Name, Operand, Role,
    SpliceId, TypeId, Value,
};
use proc_macro2::{Ident, Literal, Span, TokenStream, TokenTree};
use quote::{quote, quote_spanned};

use super::callee;
use super::class::{Classes, hole_class, splice_class};
use crate::body::{self, Encoded, emitter};
use crate::input::Input;
use crate::name::identifier;
use crate::rust_type;

/// Expressions that borrow the user's builder and module. Each call borrows anew, so that holes and
/// splices are free to use `&mut self`.
pub struct Places {
    pub builder: TokenStream,
    pub module: Option<TokenStream>,
}

/// Checks that each input of a hole can be a Rust variable there, and gives whether all can.
pub fn check(module: &Module, input: &mut Input) -> bool {
    let mut diagnostics = Diagnostics::default();
    for body in &module.bodies {
        let holes = body
            .blocks
            .iter()
            .zip(0..)
            .flat_map(|(block, at)| block.instructions.iter().map(move |hole| (hole, at)));
        for (hole, at) in holes.filter(|(hole, _)| hole.opcode == Opcode::Rust) {
            let mut seen = Vec::new();
            for operand in &hole.operands {
                let Value::Local(id) = operand.value else {
                    continue;
                };
                let (local, variable) = (&body.locals[id], variable(body, operand, input));
                let problem = match (local.definition, &variable) {
                    (Definition::Result { block, .. }, _) if block > at => {
                        "is defined further down; move its block above this one"
                    }
                    (_, None) => "cannot be the name of a Rust variable; rename it",
                    _ if seen.contains(&variable) => {
                        "gives a Rust variable that this block already has"
                    }
                    _ => "",
                };
                if !problem.is_empty() {
                    diagnostics.error(operand.span, format!("`%{}` {problem}", local.name));
                }
                seen.push(variable);
            }
        }
    }
    let is_fine = diagnostics.is_empty();
    diagnostics
        .into_sorted()
        .iter()
        .for_each(|diagnostic| input.report(diagnostic));
    is_fine
}

/// The Rust variable for an input of a hole: `x_addr` for `%x.addr`, and `_0` for `%0`.
fn variable(body: &Body, operand: &Operand, input: &Input) -> Option<Ident> {
    let Value::Local(local) = operand.value else {
        return None;
    };
    let name = match &body.locals[local].name {
        Name::Text(text) => String::from_utf8_lossy(text).into_owned(),
        number => format!("_{number}"),
    };
    // The name's own token has the hygiene that the block's uses of it have.
    identifier(
        &name,
        input.span(ir_front::source::Span {
            start: operand.span.end - 1,
            ..operand.span
        }),
    )
}

pub fn fragment(
    krate: &TokenStream,
    places: &Places,
    grammar: Grammar,
    checked: Checked,
    input: &Input,
) -> TokenStream {
    let module: Module = (*checked).clone();
    let encoded = Encoded::new(ir_front::plan(checked, &input.sources));
    let (emitter, builder, plan) = (emitter(), &places.builder, &encoded.plan);
    let mut expander = Expander {
        builder,
        module: &module,
        input,
        calls: callee::calls(&module),
        next_splice: 0,
        encoded: &encoded,
        run: 0..0,
        variables: Vec::new(),
        code: TokenStream::new(),
    };

    let (start, end) = match &places.module {
        Some(place) => (quote!(in_module(#plan, #place)), expander.global()),
        None => (quote!(at(#plan, #builder)), expander.blocks(grammar)),
    };
    let declaration = body::declare(&expander.variables);
    let (rust_types, code) = (rust_type::declare(&module, input), expander.code);
    body::block(
        krate,
        &quote!(#rust_types let mut #emitter = __ir::Emitter::#start; #declaration #code #emitter.#end),
    )
}

struct Expander<'a> {
    builder: &'a TokenStream,
    module: &'a Module,
    input: &'a Input,
    /// The call of each spliced callee.
    calls: Map<SpliceId, &'a Instruction>,
    /// The first splice that has not been evaluated.
    next_splice: usize,
    encoded: &'a Encoded,
    /// The latest steps that need no Rust between them, and are still to be written.
    run: Range<usize>,
    /// The variables that `code` assigns.
    variables: Vec<Ident>,
    code: TokenStream,
}

impl Expander<'_> {
    /// Writes a `define`, a `declare` or a variable, and gives the call that ends it.
    fn global(&mut self) -> TokenStream {
        let (emitter, builder, header) = (
            emitter(),
            self.builder,
            Ident::new("header", Span::mixed_site()),
        );
        let first = self.module.bodies.first().and_then(|body| {
            body.blocks
                .iter()
                .find_map(|block| block.instructions.first())
        });
        self.splices_before(first.map_or(u32::MAX, |first| first.whole.start), None);
        let tables = &self.module.tables;
        if !matches!(
            tables.globals[tables.order[0]].kind,
            GlobalKind::Function(_)
        ) {
            return quote!(finish_variable());
        }
        self.code
            .extend(quote!(let #header = #emitter.header(#builder);));
        if first.is_some() {
            self.blocks(Grammar::Function);
        }
        quote!(finish_function(#builder, #header))
    }

    /// Writes a body, and gives the call that ends it.
    fn blocks(&mut self, grammar: Grammar) -> TokenStream {
        let (builder, body) = (self.builder, &self.module.bodies[0]);
        let mut classes = Classes::new(self.module, body);
        let mut instructions = body.blocks.iter().flat_map(|block| &block.instructions);
        let mut end = quote!(finish(#builder));
        // Which of a hole's results comes next.
        let mut element = 0;
        for (index, step) in self.encoded.steps.iter().enumerate().skip(1) {
            let Step::Instruction { site, operands, .. } = step else {
                self.add_to_run(index);
                continue;
            };
            let instruction = instructions.next().expect("each instruction is one step");
            self.splices_before(instruction.whole.end, Some(*site));
            let class = classes.visit(instruction);
            match (instruction.opcode, &instruction.head.detail) {
                (_, &Detail::Hole(number)) => {
                    let is_same = |next: &&Instruction| matches!(next.head.detail, Detail::Hole(other) if other == number);
                    let later = instructions.clone().take_while(is_same).count();
                    let indices = body::indices(operands);
                    let site = quote!(#site, &#indices);
                    self.write_run();
                    match element {
                        0 => self.hole(instruction, number, later + 1, site, &classes),
                        _ => self.tuple_element(instruction, outcome_of(number, element), site),
                    }
                    element = if later > 0 { element + 1 } else { 0 };
                }
                (Opcode::Yield, _) => {
                    self.write_run();
                    let is_optional = instruction.head.flags.contains(Flags::OPTIONAL);
                    let method = if is_optional {
                        quote!(yield_if_reached)
                    } else {
                        quote!(yield_values)
                    };
                    let (indices, convert) = (
                        body::indices(operands),
                        convert(&instruction.operands, &classes),
                    );
                    end = quote!(#method(#builder, #site, &#indices, #convert));
                }
                _ => self.add_to_run(index),
            }
            let is_instruction = !matches!(
                instruction.opcode,
                Opcode::Yield | Opcode::DbgDeclare | Opcode::DbgValue
            );
            if grammar == Grammar::Instruction && is_instruction {
                end = quote!(finish_instruction(#builder, #class));
            }
        }
        self.write_run();
        end
    }

    fn add_to_run(&mut self, step: usize) {
        if self.run.is_empty() {
            self.run.start = step;
        }
        self.run.end = step + 1;
    }

    fn write_run(&mut self) {
        let run = std::mem::take(&mut self.run);
        self.code.extend(self.encoded.calls(run, self.builder));
    }

    /// Evaluates the splices that start before `end`. `site` is their instruction, if they have one.
    fn splices_before(&mut self, end: u32, site: Option<u32>) {
        let (emitter, builder) = (emitter(), self.builder);
        let splices = &self.module.splices;
        let pending = (self.next_splice..splices.len()).map(SpliceId::new);
        for id in pending.take_while(|&id| splices[id].span.start < end) {
            let splice = &splices[id];
            self.write_run();
            self.next_splice = id.index() + 1;
            let (class, number) = (splice_class(id), id.0);
            self.variables.push(class.clone());
            let value = match self.calls.get(&id) {
                Some(call) => {
                    callee::evaluate(&self.input.splices[id], call, &self.module.tables.types)
                }
                None => body::evaluate(self.module, self.input, id, "Operand"),
            };
            let take = quote!(#emitter.splice(#number, #value));
            if splice.role == Role::RustType || !self.may_emit(id, splice.repeated) {
                self.code.extend(quote!(#class = #take;));
                continue;
            }
            let leave = site.map(|site| quote!(#emitter.leave_splice(#builder, #site);));
            self.code.extend(quote! {
                #class = if #emitter.enter_splice(#builder) { #take } else { __ir::class::skipped() };
                #leave
            });
        }
    }

    /// Whether a splice runs code of the user's: an expression, or an iterator.
    fn may_emit(&self, id: SpliceId, repeated: bool) -> bool {
        repeated
            || matches!(
                self.input.splices[id].expression.clone().into_iter().next(),
                Some(TokenTree::Group(_))
            )
    }

    /// Runs a hole that has this many results, and takes the first.
    fn hole(
        &mut self,
        hole: &Instruction,
        number: u32,
        results: usize,
        site: TokenStream,
        classes: &Classes<'_>,
    ) {
        let (emitter, builder, body) = (emitter(), self.builder, &self.module.bodies[0]);
        let (class, block) = (hole_class(hole), &self.input.holes[number as usize]);
        let variables = hole
            .operands
            .iter()
            .map(|operand| variable(body, operand, self.input));
        let convert = convert(&hole.operands, classes);

        let span = body::shown_at(block.span());
        let (running, value) = (Ident::new("hole", span), Ident::new("value", span));
        let leave = Ident::new(
            if hole.head.ty == TypeId::VOID {
                "leave_void_hole"
            } else {
                "leave_hole"
            },
            span,
        );
        let length = Literal::usize_unsuffixed(results);
        let first = Ident::new("outcome", Span::mixed_site());
        let rest: Vec<_> = (1..results).map(|at| outcome_of(number, at)).collect();
        let outcomes = match results {
            1 => quote_spanned!(span=> __ir::Outcome::outcome(&#value)),
            _ => quote_spanned!(span=> __ir::Outcomes::<#length>::outcomes(&#value)),
        };
        let inputs = Ident::new("inputs", Span::mixed_site());
        // The hole's variables are out of scope before `builder` is evaluated, as one may have its name.
        self.code.extend(quote! {
            (#class #(, #rest)*) = match #emitter.enter_hole(#builder, #site, #convert) {
                __ir::class::Some((#running, #inputs)) => {
                    let (#first #(, #rest)*) = {
                        let (#(#variables),*) = #inputs;
                        #[allow(clippy::diverging_sub_expression)]
                        let #value = #block;
                        #[allow(unreachable_code)]
                        let #first = #outcomes;
                        #first
                    };
                    (#emitter.#leave(#builder, #running, #first) #(, #rest)*)
                }
                _ => __ir::class::skipped(),
            };
        });
        self.variables.extend(rest);
        self.variables.push(class);
    }

    /// Takes a further result of the hole that has just run.
    fn tuple_element(&mut self, hole: &Instruction, outcome: Ident, site: TokenStream) {
        let (emitter, builder, class) = (emitter(), self.builder, hole_class(hole));
        let running = Ident::new("hole", Span::mixed_site());
        self.code.extend(quote! {
            #class = match #emitter.enter_hole(#builder, #site, |_| __ir::class::Ok(())) {
                __ir::class::Some((#running, ())) => #emitter.leave_hole(#builder, #running, #outcome),
                _ => __ir::class::skipped(),
            };
        });
        self.variables.push(class);
    }
}

/// The variable that holds the outcome of one element of a hole's tuple.
fn outcome_of(hole: u32, element: usize) -> Ident {
    Ident::new(&format!("outcome{hole}_{element}"), Span::mixed_site())
}

/// A closure that takes the operands' values as inkwell's types: one alone, and else a tuple.
fn convert(operands: &[Operand], classes: &Classes<'_>) -> TokenStream {
    let outputs = Ident::new("outputs", Span::mixed_site());
    let classes = operands.iter().map(|operand| classes.of_operand(operand));
    quote!(|#outputs| __ir::class::Ok((#(#outputs.take(#classes)?),*)))
}
