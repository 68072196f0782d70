//! The `query` example: its compiler against an interpreter, and its command line.

#[path = "../../../examples/query/compiler.rs"]
mod compiler;
#[path = "../../../examples/query/groups.rs"]
mod groups;
#[path = "../../../examples/query/lexer.rs"]
mod lexer;
#[path = "../../../examples/query/parser.rs"]
mod parser;
#[path = "../../../examples/query/plan.rs"]
mod plan;
#[path = "../../../examples/query/table.rs"]
mod table;

mod answers;
mod command;
mod interpreter;
mod random;
