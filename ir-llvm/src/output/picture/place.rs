//! Spreads blocks sideways, with a free lane for each edge that passes their rows.
//!
//! A lane is one straight item however many rows it spans, and edges to the same block share it,
//! so there are never more than three items for each block.

use std::ops::RangeInclusive;

use super::flow::Flow;
use super::graph::Graph;
use crate::sort;

/// The space that stays free on each side of a block, and of a lane.
const BLOCK_MARGIN: f64 = 14.0;
const LANE_MARGIN: f64 = 7.0;
const ROUNDS: usize = 24;

/// A block or a lane. The first items are the blocks.
pub(super) struct Item {
    pub(super) rows: RangeInclusive<usize>,
    /// The centre.
    pub(super) x: f64,
    /// Half the width, with the margin.
    half_width: f64,
    /// The items that edges join it to.
    joined: Vec<usize>,
    /// The items next to it in any of its rows.
    left: Vec<usize>,
    right: Vec<usize>,
}

impl Item {
    fn new(row: usize, half_width: f64) -> Self {
        Self {
            rows: row..=row,
            x: 0.0,
            half_width,
            joined: Vec::new(),
            left: Vec::new(),
            right: Vec::new(),
        }
    }
}

pub(super) struct Placement {
    pub(super) items: Vec<Item>,
    /// For each edge, its lane. An edge to the next row needs none.
    pub(super) lane: Vec<Option<usize>>,
    pub(super) width: f64,
    blocks: usize,
}

impl Placement {
    pub(super) fn new(graph: &Graph, flow: &Flow, widths: &[f64]) -> Self {
        let blocks = flow.row.iter().zip(widths);
        let items = blocks
            .map(|(&row, width)| Item::new(row, width / 2.0 + BLOCK_MARGIN))
            .collect();
        let mut this = Self {
            items,
            lane: Vec::new(),
            width: 0.0,
            blocks: widths.len(),
        };
        let back_lanes = this.add_lanes(graph, flow);
        let order = this.order(graph, flow, &back_lanes);
        this.find_neighbours(&order);
        for _ in 0..ROUNDS {
            this.push_apart(&order);
            this.refine(&order);
        }
        let left = this
            .items
            .iter()
            .map(|item| item.x - item.half_width)
            .fold(f64::INFINITY, f64::min);
        for item in &mut this.items {
            item.x -= left;
            this.width = this.width.max(item.x + item.half_width);
        }
        this
    }

    /// Returns the lane of the back edges to each block.
    fn add_lanes(&mut self, graph: &Graph, flow: &Flow) -> Vec<Option<usize>> {
        let (mut forward_lanes, mut back_lanes) =
            (vec![None; self.blocks], vec![None; self.blocks]);
        for (edge, &back) in graph.edges.iter().zip(&flow.back) {
            let (from, to) = (flow.row[edge.from], flow.row[edge.to]);
            let (lanes, first, last) = if back {
                (&mut back_lanes, to, from)
            } else {
                (&mut forward_lanes, from + 1, to - 1)
            };
            let lane = (first <= last).then(|| {
                let lane = *lanes[edge.to].get_or_insert_with(|| {
                    self.items.push(Item::new(first, LANE_MARGIN));
                    self.items.len() - 1
                });
                let rows = &mut self.items[lane].rows;
                *rows = first.min(*rows.start())..=last.max(*rows.end());
                lane
            });
            match lane {
                Some(lane) => self.items[lane].joined.extend([edge.from, edge.to]),
                None => {
                    self.items[edge.from].joined.push(edge.to);
                    self.items[edge.to].joined.push(edge.from);
                }
            }
            self.lane.push(lane);
        }
        back_lanes
    }

    /// All items from left to right. In depth-first order, with each back lane to the left of its
    /// loop, the edges of nested `if`s and loops do not cross.
    fn order(&self, graph: &Graph, flow: &Flow, back_lanes: &[Option<usize>]) -> Vec<usize> {
        let mut order = Vec::with_capacity(self.items.len());
        let mut seen = vec![false; self.items.len()];
        let mut stack: Vec<usize> = (0..self.blocks).rev().collect();
        while let Some(item) = stack.pop() {
            if std::mem::replace(&mut seen[item], true) {
                continue;
            }
            if item < self.blocks {
                order.extend(back_lanes[item]);
                for &edge in flow.out[item]
                    .iter()
                    .rev()
                    .filter(|&&edge| !flow.back[edge])
                {
                    stack.push(graph.edges[edge].to);
                    stack.extend(self.lane[edge]);
                }
            }
            order.push(item);
        }
        order
    }

    fn find_neighbours(&mut self, order: &[usize]) {
        let rows = self
            .items
            .iter()
            .map(|item| item.rows.end() + 1)
            .max()
            .unwrap_or(0);
        let mut rightmost = vec![None; rows];
        for &item in order {
            let span = &mut rightmost[self.items[item].rows.clone()];
            for left in span.chunk_by(|a, b| a == b).filter_map(|run| run[0]) {
                self.items[item].left.push(left);
                self.items[left].right.push(item);
            }
            span.fill(Some(item));
        }
    }

    /// The median of the items that `item` is joined to.
    fn ideal_x(&self, item: usize) -> f64 {
        let item = &self.items[item];
        let mut xs: Vec<f64> = item
            .joined
            .iter()
            .map(|&other| self.items[other].x)
            .collect();
        sort::by(&mut xs, f64::total_cmp);
        if xs.is_empty() {
            item.x
        } else {
            xs[(xs.len() - 1) / 2].midpoint(xs[xs.len() / 2])
        }
    }

    /// The range that its neighbours leave to `item`, when they stand at `x`.
    fn free_range(&self, item: usize, x: impl Fn(usize) -> f64) -> (f64, f64) {
        let item = &self.items[item];
        let distance = |other: usize| item.half_width + self.items[other].half_width;
        (
            item.left
                .iter()
                .map(|&left| x(left) + distance(left))
                .fold(f64::NEG_INFINITY, f64::max),
            item.right
                .iter()
                .map(|&right| x(right) - distance(right))
                .fold(f64::INFINITY, f64::min),
        )
    }

    /// Moves every block to its ideal position, and resolves overlaps once to the right and once to the left.
    /// Both results are free of overlaps, so their mean is too, and it favours neither side.
    fn push_apart(&mut self, order: &[usize]) {
        let ideal_x = |item| {
            if item < self.blocks {
                self.ideal_x(item)
            } else {
                self.items[item].x
            }
        };
        let mut rightwards: Vec<f64> = (0..self.items.len()).map(ideal_x).collect();
        let mut leftwards = rightwards.clone();
        for &item in order {
            rightwards[item] =
                rightwards[item].max(self.free_range(item, |other| rightwards[other]).0);
        }
        for &item in order.iter().rev() {
            leftwards[item] =
                leftwards[item].min(self.free_range(item, |other| leftwards[other]).1);
        }
        for (index, item) in self.items.iter_mut().enumerate() {
            item.x = leftwards[index].midpoint(rightwards[index]);
        }
    }

    /// Moves each item as near to its ideal position as it can go without moving another.
    fn refine(&mut self, order: &[usize]) {
        for &item in order.iter().chain(order.iter().rev()) {
            let (min, max) = self.free_range(item, |other| self.items[other].x);
            self.items[item].x = self.ideal_x(item).min(max).max(min);
        }
    }
}
