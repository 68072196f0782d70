//! Compiles a query over columns into one vectorised loop.
//!
//! ```text
//! cargo run --example query -- "sum(price * qty) where qty > 10 and price < 99.5"
//! cargo run --example query -- "avg(price) where qty > 10 group by region % 4"
//! ```
//!
//! `plan.rs` says what a query means, `compiler.rs` holds the `ir!` fragments, and `groups.rs` the
//! hash table that they share with Rust.

mod compiler;
mod groups;
mod lexer;
mod parser;
mod plan;
mod table;

use std::error::Error;
use std::io::{self, Write};
use std::process::ExitCode;

use ir_runtime::inkwell::context::Context;
use ir_runtime::{Format, Jit, Opt, Output};

use compiler::Kernel;
use table::Table;

const ROWS: usize = 1_000_000;
const USAGE: &str = "\
usage: query [--ir] 'AGGREGATE(VALUE) [where CONDITION] [group by INTEGER]'

aggregates  sum count min max avg
operators   + - * / %   < <= > >= = !=   and or not   ( )
columns     id (i64), qty (i32), delta (i16), region (u8), price (f64), discount (f32)
--ir        print the optimised IR, and not the answer";

fn main() -> ExitCode {
    let arguments: Vec<_> = std::env::args_os().skip(1).collect();
    let outcome = match &arguments[..] {
        [flag, query] if flag == "--ir" => optimised_ir(&query.to_string_lossy()),
        [query] if query != "--help" && query != "--ir" => answer(&query.to_string_lossy()),
        _ => {
            eprintln!("{USAGE}");
            return ExitCode::from(2);
        }
    };
    match outcome.and_then(|text| Ok(writeln!(io::stdout(), "{text}")?)) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error}");
            ExitCode::FAILURE
        }
    }
}

fn answer(query: &str) -> Result<String, Box<dyn Error>> {
    let table = Table::generate(ROWS);
    let plan = parser::parse(query, &table)?;
    Ok(Kernel::compile(&Jit::new()?, &plan, &table)?
        .run()
        .to_string())
}

fn optimised_ir(query: &str) -> Result<String, Box<dyn Error>> {
    let (context, table) = (Context::create(), Table::generate(0));
    let module = compiler::module(&context, &parser::parse(query, &table)?, &table)?;
    Ok(Output::new(&module)
        .cpu("native")
        .opt(Opt::Default)
        .text(Format::Ir)?)
}
