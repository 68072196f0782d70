//! Gives blocks their final positions, and joins them with lines that pass no block.
//!
//! Lines run straight down beside the blocks, and bend only in the gaps between rows.

use ir_model::hash::Map;

use super::flow::Flow;
use super::graph::{BACK_COLOUR, Edge, Graph, PLAIN_COLOUR};
use super::listing::columns;
use super::place::Placement;
use crate::sort;

/// The cell of one character. Monospace fonts are 0.6 em wide, give or take.
pub(super) const COLUMN: f64 = 7.3;
pub(super) const LINE: f64 = 16.0;
pub(super) const PADDING: f64 = 8.0;
/// The least distance between the ends of two lines.
const PITCH: f64 = 16.0;
/// How far from its row a back edge turns round.
const TURN: f64 = 20.0;

#[derive(Clone, Copy, Default)]
pub(super) struct Rect {
    pub(super) x: f64,
    pub(super) y: f64,
    pub(super) width: f64,
    pub(super) height: f64,
}

/// A line, as SVG path data.
pub(super) struct Stroke {
    pub(super) path: String,
    pub(super) colour: &'static str,
    pub(super) back: bool,
    /// The tip of its arrow, which points down. A line that joins a lane has none.
    pub(super) tip: Option<(f64, f64)>,
}

/// A graph with everything in its place.
pub(super) struct Drawing {
    pub(super) blocks: Vec<Rect>,
    /// For each edge, where it leaves its block, and its colour.
    pub(super) starts: Vec<(f64, f64, &'static str)>,
    pub(super) strokes: Vec<Stroke>,
    pub(super) width: f64,
    pub(super) height: f64,
}

pub(super) fn draw(graph: &Graph) -> Drawing {
    let flow = Flow::of(graph);
    let blocks = sizes(graph);
    let widths: Vec<f64> = blocks.iter().map(|block| block.width).collect();
    let placement = Placement::new(graph, &flow, &widths);
    let mut router = Router {
        graph,
        flow,
        placement,
        blocks,
        rows: Vec::new(),
        exits: Vec::new(),
        entries: Map::default(),
    };
    router.choose_ports();
    router.stack_rows();
    Drawing {
        strokes: router.strokes(),
        starts: (0..graph.edges.len())
            .map(|edge| router.start(edge))
            .collect(),
        width: router.placement.width,
        height: router
            .rows
            .last()
            .map_or(0.0, |row| row.bottom + LINE + TURN),
        blocks: router.blocks,
    }
}

/// The height of a part of a block that holds `lines`.
pub(super) fn text_height(lines: &[String]) -> f64 {
    lines.len() as f64 * LINE + PADDING
}

pub(super) fn text_width(lines: &[String]) -> f64 {
    lines.iter().map(|line| columns(line)).max().unwrap_or(0) as f64 * COLUMN
}

/// The width that an edge and its label take under their block.
fn exit_width(edge: &Edge) -> f64 {
    PITCH + columns(&edge.label) as f64 * COLUMN
}

/// Each block is wide enough for its text, and for the lines that leave and enter it.
fn sizes(graph: &Graph) -> Vec<Rect> {
    let (mut exits, mut entries) = (vec![0.0; graph.blocks.len()], vec![0.0; graph.blocks.len()]);
    for edge in &graph.edges {
        exits[edge.from] += exit_width(edge);
        entries[edge.to] += PITCH / 4.0;
    }
    let sizes = graph.blocks.iter().enumerate().map(|(index, block)| {
        let text = text_width(&block.label).max(text_width(&block.lines));
        let width = text.max(exits[index]).max(f64::min(entries[index], 600.0)) + 2.0 * PADDING;
        Rect {
            width,
            height: text_height(&block.label) + text_height(&block.lines),
            ..Rect::default()
        }
    });
    sizes.collect()
}

#[derive(Clone, Copy)]
struct Row {
    top: f64,
    bottom: f64,
}

struct Router<'a> {
    graph: &'a Graph,
    flow: Flow,
    placement: Placement,
    blocks: Vec<Rect>,
    rows: Vec<Row>,
    /// For each edge, the `x` at which it leaves its block.
    exits: Vec<f64>,
    /// The `x` at which a line enters a block, by that block and the block or lane that it is from.
    entries: Map<(usize, usize), f64>,
}

impl Router<'_> {
    fn x(&self, item: usize) -> f64 {
        self.placement.items[item].x
    }

    /// Ends each line as nearly in line with its other end as its block allows.
    fn choose_ports(&mut self) {
        let edges = &self.graph.edges;
        self.exits = vec![0.0; edges.len()];
        let mut arriving = vec![Vec::new(); self.blocks.len()];
        for block in 0..self.blocks.len() {
            self.blocks[block].x = self.x(block) - self.blocks[block].width / 2.0;
            let ports = self.flow.out[block].iter().map(|&edge| {
                let towards = self.x(self.placement.lane[edge].unwrap_or(edges[edge].to));
                // A back edge turns left at once, so it goes first and cuts no other's label.
                let towards = if self.flow.back[edge] {
                    f64::NEG_INFINITY
                } else {
                    towards
                };
                Port {
                    key: edge,
                    x: towards,
                    width: exit_width(&edges[edge]),
                }
            });
            for Port { key: edge, x, .. } in spread(ports.collect(), self.blocks[block]) {
                self.exits[edge] = x;
                let (from, x) =
                    self.placement.lane[edge].map_or((block, x), |lane| (lane, self.x(lane)));
                arriving[edges[edge].to].push((from, x));
            }
        }
        for (block, mut arriving) in arriving.into_iter().enumerate() {
            // The edges in one lane arrive as one line.
            sort::by_key(&mut arriving, |&(from, _)| from);
            arriving.dedup();
            let rect = self.blocks[block];
            let width = PITCH.min((rect.width - 2.0 * PADDING) / arriving.len() as f64);
            let ports = arriving.into_iter().map(|(key, x)| Port { key, x, width });
            let ports = spread(ports.collect(), rect);
            self.entries
                .extend(ports.iter().map(|port| ((block, port.key), port.x)));
        }
    }

    /// The gap under a row grows with the distance that lines go sideways in it.
    fn stack_rows(&mut self) {
        let count = self.flow.row.iter().max().map_or(0, |last| last + 1);
        let (mut heights, mut sideways) = (vec![0.0_f64; count], vec![0.0_f64; count]);
        for (block, &row) in self.blocks.iter().zip(&self.flow.row) {
            heights[row] = heights[row].max(block.height);
        }
        for (index, edge) in self.graph.edges.iter().enumerate() {
            let lane = self.placement.lane[index];
            let entry = self.entries[&(edge.to, lane.unwrap_or(edge.from))];
            let middle = lane.map_or(entry, |lane| self.x(lane));
            let (below, above) = (
                self.flow.row[edge.from],
                self.flow.row[edge.to].saturating_sub(1),
            );
            sideways[below] = sideways[below].max((middle - self.exits[index]).abs());
            sideways[above] = sideways[above].max((middle - entry).abs());
        }
        let mut top = TURN;
        for (height, sideways) in heights.into_iter().zip(sideways) {
            self.rows.push(Row {
                top,
                bottom: top + height,
            });
            top += height + LINE + (28.0 + sideways / 8.0).min(200.0).round();
        }
        for (block, &row) in self.blocks.iter_mut().zip(&self.flow.row) {
            block.y = self.rows[row].top;
        }
    }

    fn start(&self, index: usize) -> (f64, f64, &'static str) {
        let edge = &self.graph.edges[index];
        let block = self.blocks[edge.from];
        let colour = if self.flow.back[index] {
            BACK_COLOUR
        } else {
            edge.colour()
        };
        (self.exits[index], block.y + block.height, colour)
    }

    fn strokes(&self) -> Vec<Stroke> {
        let mut strokes = Vec::new();
        let mut lanes = vec![Vec::new(); self.placement.items.len()];
        for edge in 0..self.graph.edges.len() {
            strokes.push(self.leave(edge));
            if let Some(lane) = self.placement.lane[edge] {
                lanes[lane].push(edge);
            }
        }
        for (lane, edges) in lanes.iter().enumerate() {
            if !edges.is_empty() {
                strokes.push(self.follow(lane, edges));
            }
        }
        strokes
    }

    /// The line from an edge's block to its lane, or to its target in the next row.
    fn leave(&self, index: usize) -> Stroke {
        let (edge, back) = (&self.graph.edges[index], self.flow.back[index]);
        let row = self.flow.row[edge.from];
        let (x, y, colour) = self.start(index);
        let below = self.rows[row].bottom + LINE;
        let (rest, tip) = match self.placement.lane[index] {
            Some(lane) if back => (turn(x, self.x(lane), below - TURN / 4.0, TURN / 2.0), None),
            Some(lane) => (
                bend((x, below), (self.x(lane), self.rows[row + 1].top)),
                None,
            ),
            None => {
                let tip = (self.entries[&(edge.to, edge.from)], self.rows[row + 1].top);
                (bend((x, below), (tip.0, tip.1 - PADDING)), Some(tip))
            }
        };
        Stroke {
            path: format!("M{x:.1} {y:.1}{rest}"),
            colour,
            back,
            tip,
        }
    }

    /// The line along a lane, to the target of its `edges`.
    fn follow(&self, lane: usize, edges: &[usize]) -> Stroke {
        let (to, back) = (self.graph.edges[edges[0]].to, self.flow.back[edges[0]]);
        let rows = &self.placement.items[lane].rows;
        let (top, bottom) = (
            self.rows[*rows.start()].top,
            self.rows[*rows.end()].bottom + LINE,
        );
        let (x, tip) = (self.x(lane), (self.entries[&(to, lane)], self.blocks[to].y));
        let path = if back {
            format!(
                "M{x:.1} {:.1}{}",
                bottom - TURN / 4.0,
                turn(x, tip.0, top - PADDING, -TURN / 2.0)
            )
        } else {
            format!(
                "M{x:.1} {top:.1}{}",
                bend((x, bottom), (tip.0, tip.1 - PADDING))
            )
        };
        let colours = edges.iter().map(|&edge| self.start(edge).2);
        let colour = colours.reduce(|a, b| if a == b { a } else { PLAIN_COLOUR });
        Stroke {
            path,
            colour: colour.unwrap_or(PLAIN_COLOUR),
            back,
            tip: Some(tip),
        }
    }
}

/// Goes down to the first point, then curves to the second.
fn bend((x0, y0): (f64, f64), (x1, y1): (f64, f64)) -> String {
    let middle = y0.midpoint(y1);
    format!("V{y0:.1}C{x0:.1} {middle:.1} {x1:.1} {middle:.1} {x1:.1} {y1:.1}")
}

/// Goes to `y`, then makes a U from `x0` to `x1` that is `depth` deep.
fn turn(x0: f64, x1: f64, y: f64, depth: f64) -> String {
    let radius = depth.abs().min((x1 - x0).abs() / 2.0).copysign(x1 - x0);
    let (far, from, to) = (y + depth, x0 + radius, x1 - radius);
    format!("V{y:.1}Q{x0:.1} {far:.1} {from:.1} {far:.1}H{to:.1}Q{x1:.1} {far:.1} {x1:.1} {y:.1}")
}

/// The end of a line on a block. It takes `width` from `x` to the right.
struct Port {
    key: usize,
    x: f64,
    width: f64,
}

/// Moves the ports onto the block and apart, and keeps their order.
fn spread(mut ports: Vec<Port>, block: Rect) -> Vec<Port> {
    sort::by(&mut ports, |a, b| a.x.total_cmp(&b.x));
    let mut limit = block.x + PADDING + PITCH / 2.0;
    for port in &mut ports {
        port.x = port.x.max(limit);
        limit = port.x + port.width;
    }
    limit = block.x + block.width - PADDING;
    for port in ports.iter_mut().rev() {
        port.x = port.x.min(limit - port.width);
        limit = port.x;
    }
    ports
}
