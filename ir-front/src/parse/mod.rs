//! Tokens to a module, by recursive descent.
//!
//! If it is evident what was meant, a mistake is reported and parsing goes on as if it were fixed. Any other
//! mistake abandons the instruction or top-level entity, and `recover` finds the next.

mod advice;
mod attribute;
mod body;
mod call;
mod constant;
mod control;
mod convention;
mod cursor;
mod data_array;
mod debug;
mod entity;
mod flags;
mod for_loop;
mod function;
mod global;
mod hole;
mod instruction;
mod memory;
mod metadata;
mod names;
mod operand;
mod recover;
mod rust_type;
mod scope;
mod splice;
mod structured;
mod symbol;
mod types;
mod variable;

use ir_model::Module;

pub(crate) use self::attribute::{CAPTURED_PARTS, MEMORY_ACCESSES};
use crate::desugar::{Construct, Sugar};
use crate::diagnostic::{Diagnostics, Suggester};
use crate::layout::Layout;
use crate::lex::{Token, Tokens};
use crate::source::{Sources, Span};

/// What the text is expected to be.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Grammar {
    /// A whole module, which may splice Rust data.
    Module,
    /// One instruction with no result name, for a builder. It becomes a body of one block.
    Instruction,
    /// Instructions and labels for a builder. The last block may be left open.
    Blocks,
    /// One `define`, `declare` or variable, for the user's module.
    Function,
}

/// Parsing of a construct failed, and the reason has been reported.
#[derive(Clone, Copy, Debug)]
struct Reported;

type Parsed<T = ()> = Result<T, Reported>;

struct Parser<'a> {
    sources: &'a Sources,
    text: &'a [u8],
    tokens: &'a [Token],
    grammar: Grammar,
    diagnostics: &'a mut Diagnostics,
    suggester: Suggester,

    /// The index of `token`.
    at: usize,
    token: Token,
    /// The text of `token` if it is a word, and otherwise empty.
    word: &'a str,
    /// The span of the token before.
    previous: Span,
    /// How many types, constants, nodes and braces of control flow are open.
    depth: usize,
    /// Inside a repetition, whether it has had a splice yet.
    repetition: Option<bool>,

    module: Module,
    sugar: Vec<(usize, Sugar)>,
    constructs: Vec<Construct>,
    layout: Layout,
    names: names::Names,
    scope: scope::Scope,
    debug: debug::DebugInfo,
    /// How deeply each type nests, by its id.
    type_depths: Vec<usize>,
    /// The unsupported constructs that have been reported.
    refused: Vec<&'static str>,
}

/// What the text holds.
pub(crate) struct Syntax {
    pub module: Module,
    /// The variables and control flow of each body that has any, with the body's index.
    pub sugar: Vec<(usize, Sugar)>,
    /// Where those are, in the order of the text.
    pub constructs: Vec<Construct>,
}

pub(crate) fn parse(
    sources: &Sources,
    tokens: &Tokens,
    grammar: Grammar,
    diagnostics: &mut Diagnostics,
) -> Syntax {
    let mut parser = Parser {
        sources,
        text: &tokens.text,
        tokens: &tokens.list,
        grammar,
        diagnostics,
        suggester: Suggester::default(),
        at: 0,
        token: tokens.list[0],
        word: "",
        previous: tokens.list[0].span,
        depth: 0,
        repetition: None,
        module: Module {
            splices: splice::table(sources),
            ..Module::default()
        },
        sugar: Vec::new(),
        constructs: Vec::new(),
        layout: Layout::default(),
        names: names::Names::default(),
        scope: scope::Scope::default(),
        debug: debug::DebugInfo::default(),
        type_depths: Vec::new(),
        refused: Vec::new(),
    };
    parser.seek(0);
    parser.input();
    parser.report_undefined_nodes();
    parser.drop_debug_info();
    Syntax {
        module: parser.module,
        sugar: parser.sugar,
        constructs: parser.constructs,
    }
}
