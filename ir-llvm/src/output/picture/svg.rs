//! Writes graphs as SVG.

use std::fmt::{self, Display, Formatter};

use super::graph::{Block, Graph, PLAIN_COLOUR};
use super::route::{self, Drawing, LINE, PADDING, Rect, Stroke, text_height, text_width};

const MARGIN: f64 = 14.0;
const FONT: &str = "ui-monospace, Menlo, Consolas, 'DejaVu Sans Mono', monospace";

/// The functions, one under the other.
pub(super) struct Svg<'a>(pub(super) &'a [Graph]);

impl Display for Svg<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let drawings: Vec<_> = self
            .0
            .iter()
            .map(|graph| (graph, route::draw(graph)))
            .collect();
        let extent = |graph: &Graph, drawing: &Drawing| text_height(&graph.title) + drawing.height;
        let widths = drawings
            .iter()
            .map(|(graph, it)| it.width.max(text_width(&graph.title) + 2.0 * MARGIN));
        let width = widths.fold(MARGIN, f64::max).ceil();
        let height = drawings
            .iter()
            .fold(PADDING, |sum, (graph, it)| sum + extent(graph, it));

        write!(
            f,
            r#"<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" "#
        )?;
        write!(
            f,
            r#"viewBox="0 0 {width} {height}" font-family="{FONT}" font-size="12" "#
        )?;
        writeln!(f, r##"fill="#1f2328" xml:space="preserve">"##)?;
        writeln!(f, r#"<rect width="100%" height="100%" fill="white"/>"#)?;
        let mut top = PADDING;
        for (graph, drawing) in &drawings {
            lines(f, &graph.title, MARGIN, top, BOLD)?;
            writeln!(
                f,
                r#"<g transform="translate(0 {})">"#,
                top + text_height(&graph.title)
            )?;
            function(f, graph, drawing)?;
            writeln!(f, "</g>")?;
            top += extent(graph, drawing);
        }
        writeln!(f, "</svg>")
    }
}

const BOLD: &str = r#" font-weight="bold""#;

fn function(f: &mut Formatter<'_>, graph: &Graph, drawing: &Drawing) -> fmt::Result {
    for line in &drawing.strokes {
        stroke(f, line)?;
    }
    for (edge, &(x, y, colour)) in graph.edges.iter().zip(&drawing.starts) {
        if !edge.label.is_empty() {
            text(
                f,
                &edge.label,
                x + 4.0,
                y + 12.0,
                &format!(r#" fill="{colour}""#),
            )?;
        }
    }
    graph
        .blocks
        .iter()
        .zip(&drawing.blocks)
        .try_for_each(|(it, &rect)| block(f, it, rect))
}

fn stroke(f: &mut Formatter<'_>, stroke: &Stroke) -> fmt::Result {
    let Stroke {
        path,
        colour,
        back,
        tip,
    } = stroke;
    let dashes = if *back {
        r#" stroke-dasharray="5 3""#
    } else {
        ""
    };
    writeln!(
        f,
        r#"<path d="{path}" fill="none" stroke="{colour}" stroke-width="1.4"{dashes}/>"#
    )?;
    tip.iter().try_for_each(|(x, y)| {
        writeln!(f, r#"<path d="M{x:.1} {y:.1}l-4 -9h8z" fill="{colour}"/>"#)
    })
}

fn block(f: &mut Formatter<'_>, block: &Block, rect: Rect) -> fmt::Result {
    let Rect {
        x,
        y,
        width,
        height,
    } = rect;
    let heading = text_height(&block.label);
    let frame = format!(r#"<rect x="{x:.1}" y="{y:.1}" width="{width:.1}""#);
    writeln!(f, r##"{frame} height="{heading}" fill="#eaeef2"/>"##)?;
    writeln!(
        f,
        r#"{frame} height="{height}" rx="3" fill="none" stroke="{PLAIN_COLOUR}"/>"#
    )?;
    lines(f, &block.label, x + PADDING, y, BOLD)?;
    lines(f, &block.lines, x + PADDING, y + heading, "")
}

fn lines(f: &mut Formatter<'_>, lines: &[String], x: f64, top: f64, style: &str) -> fmt::Result {
    (lines.iter().zip(1..))
        .try_for_each(|(line, number)| text(f, line, x, top + f64::from(number) * LINE, style))
}

fn text(f: &mut Formatter<'_>, text: &str, x: f64, baseline: f64, style: &str) -> fmt::Result {
    let text = text
        .replace('&', "&amp;")
        .replace('<', "&lt;")
        .replace('>', "&gt;");
    writeln!(
        f,
        r#"<text x="{x:.1}" y="{baseline:.1}"{style}>{text}</text>"#
    )
}
