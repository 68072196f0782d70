//! Draws control-flow graphs.
//!
//! `graph` reads the blocks and edges, which is all that `dot` needs. For `svg`, `flow` puts the
//! blocks in rows, `place` spreads them sideways and `route` joins them.

mod dot;
mod flow;
mod graph;
mod listing;
mod place;
mod route;
mod svg;

use inkwell::module::Module;

use crate::error::Error;

/// The graph of `function`, or of every defined function, in Graphviz's language.
pub(super) fn dot(module: &Module<'_>, function: Option<&str>) -> Result<String, Error> {
    Ok(dot::Dot(&graph::read(module, function)?).to_string())
}

/// The same graphs, laid out and drawn.
pub(super) fn svg(module: &Module<'_>, function: Option<&str>) -> Result<String, Error> {
    Ok(svg::Svg(&graph::read(module, function)?).to_string())
}
