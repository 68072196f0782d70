//! Writes graphs in Graphviz's language.

use std::fmt::{self, Display, Formatter};

use super::flow::Flow;
use super::graph::{BACK_COLOUR, Graph, PLAIN_COLOUR};

/// One cluster for each function.
pub(super) struct Dot<'a>(pub(super) &'a [Graph]);

impl Display for Dot<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let font = r#"fontname="monospace", fontsize=11"#;
        writeln!(f, "digraph {{")?;
        writeln!(
            f,
            r#"  graph [{font}, labeljust=l, color="{PLAIN_COLOUR}"];"#
        )?;
        writeln!(f, "  node [{font}, shape=box];")?;
        writeln!(f, "  edge [{font}];")?;
        for (index, graph) in self.0.iter().enumerate() {
            cluster(f, index, graph)?;
        }
        writeln!(f, "}}")
    }
}

fn cluster(f: &mut Formatter<'_>, id: usize, graph: &Graph) -> fmt::Result {
    writeln!(f, "  subgraph cluster_{id} {{")?;
    writeln!(
        f,
        "    label={};",
        left_aligned(graph.title.iter().map(|line| ("", line)))
    )?;
    for (index, block) in graph.blocks.iter().enumerate() {
        let label = block.label.iter().map(|line| ("", line));
        let text = left_aligned(label.chain(block.lines.iter().map(|line| ("  ", line))));
        writeln!(f, "    f{id}b{index} [label={text}];")?;
    }
    for (edge, back) in graph.edges.iter().zip(Flow::of(graph).back) {
        // Written in reverse, a back edge keeps the loop's header above its body.
        let (tail, head, direction, colour, style) = match back {
            true => (edge.to, edge.from, "back", BACK_COLOUR, "dashed"),
            false => (edge.from, edge.to, "forward", edge.colour(), "solid"),
        };
        write!(
            f,
            "    f{id}b{tail} -> f{id}b{head} [dir={direction}, style={style}, "
        )?;
        writeln!(
            f,
            r#"color="{colour}", fontcolor="{colour}", label="{}"];"#,
            escape(&edge.label)
        )?;
    }
    writeln!(f, "  }}")
}

/// One string for each indented line, because Graphviz limits the length of a string.
fn left_aligned<'a>(lines: impl Iterator<Item = (&'a str, &'a String)>) -> String {
    let strings: Vec<_> = lines
        .map(|(indent, line)| format!(r#""{indent}{}\l""#, escape(line)))
        .collect();
    strings.join("\n      + ")
}

/// Graphviz expands entities and backslash sequences even in plain strings.
fn escape(text: &str) -> String {
    text.replace('\\', r"\\")
        .replace('"', r#"\""#)
        .replace('&', "&amp;")
}
