//! Finds the loops of a graph, and gives each block a row so that only back edges point up.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::graph::Graph;
use crate::sort;

/// The vertical structure of a graph.
pub(super) struct Flow {
    /// For each edge, whether it closes a loop.
    pub(super) back: Vec<bool>,
    /// For each block, its row.
    pub(super) row: Vec<usize>,
    /// For each block, its edges from left to right: those that stay in a loop come first.
    pub(super) out: Vec<Vec<usize>>,
}

impl Flow {
    pub(super) fn of(graph: &Graph) -> Self {
        let mut out = vec![Vec::new(); graph.blocks.len()];
        for (index, edge) in graph.edges.iter().enumerate() {
            out[edge.from].push(index);
        }
        let search = DepthFirstSearch::run(graph, &out);
        let loops = Loops::find(graph, &search);
        for edges in &mut out {
            sort::by_key(edges, |&edge| {
                let back = search.back[edge];
                let to = graph.edges[edge].to;
                (
                    Reverse(if back {
                        loops.depth[to]
                    } else {
                        loops.depth_outside(to)
                    }),
                    !back,
                )
            });
        }
        let row = rows(graph, &out, &search.back, &loops);
        Self {
            back: search.back,
            row,
            out,
        }
    }
}

/// A depth-first search from the entry, and then from each block that it does not reach.
struct DepthFirstSearch {
    back: Vec<bool>,
    postorder: Vec<usize>,
}

impl DepthFirstSearch {
    fn run(graph: &Graph, out: &[Vec<usize>]) -> Self {
        let mut search = Self {
            back: vec![false; graph.edges.len()],
            postorder: Vec::new(),
        };
        let mut seen = vec![false; out.len()];
        let mut open = vec![false; out.len()];
        for root in 0..out.len() {
            let mut stack = Vec::from_iter((!seen[root]).then(|| (root, out[root].iter())));
            while let Some((block, edges)) = stack.last_mut() {
                (seen[*block], open[*block]) = (true, true);
                if let Some(&edge) = edges.next() {
                    let to = graph.edges[edge].to;
                    search.back[edge] = open[to];
                    stack.extend((!seen[to]).then(|| (to, out[to].iter())));
                } else {
                    open[*block] = false;
                    search.postorder.push(*block);
                    stack.pop();
                }
            }
        }
        search
    }
}

/// The loops, each named by its header: the target of its back edges.
struct Loops {
    is_header: Vec<bool>,
    /// For each block, the innermost loop that holds it, apart from one that it heads.
    parent: Vec<Option<usize>>,
    depth: Vec<usize>,
}

impl Loops {
    fn find(graph: &Graph, search: &DepthFirstSearch) -> Self {
        let count = graph.blocks.len();
        let (mut latches, mut sources) = (vec![Vec::new(); count], vec![Vec::new(); count]);
        for (edge, &back) in graph.edges.iter().zip(&search.back) {
            (if back { &mut latches } else { &mut sources })[edge.to].push(edge.from);
        }
        let is_header: Vec<bool> = latches.iter().map(|latches| !latches.is_empty()).collect();
        let mut parent = vec![None; count];
        let mut outermost: Vec<usize> = (0..count).collect();
        let mut finished = vec![false; count];
        // Inner loops come first, and the header of each then represents all of its blocks.
        for &header in &search.postorder {
            while let Some(block) = latches[header].pop() {
                let block = representative(&mut outermost, block);
                if finished[block] {
                    (parent[block], outermost[block]) = (Some(header), header);
                    latches[header].extend(&sources[block]);
                }
            }
            finished[header] = true;
        }
        let mut depth = vec![0; count];
        for &block in search.postorder.iter().rev() {
            depth[block] =
                parent[block].map_or(0, |parent| depth[parent]) + usize::from(is_header[block]);
        }
        Self {
            is_header,
            parent,
            depth,
        }
    }

    fn innermost(&self, block: usize) -> Option<usize> {
        if self.is_header[block] {
            Some(block)
        } else {
            self.parent[block]
        }
    }

    /// How many loops hold the block, apart from one that it heads.
    fn depth_outside(&self, block: usize) -> usize {
        self.parent[block].map_or(0, |parent| self.depth[parent])
    }
}

/// The root of `block`'s set in a union-find forest.
fn representative(forest: &mut [usize], mut block: usize) -> usize {
    while forest[block] != block {
        forest[block] = forest[forest[block]];
        block = forest[block];
    }
    block
}

/// Puts each block below its predecessors, and below any loop that is left to reach it.
fn rows(graph: &Graph, out: &[Vec<usize>], back: &[bool], loops: &Loops) -> Vec<usize> {
    let mut sources = vec![Vec::new(); out.len()];
    for (edge, _) in graph.edges.iter().zip(back).filter(|(_, back)| !**back) {
        sources[edge.to].push(edge.from);
    }
    let mut waiting: Vec<usize> = sources.iter().map(Vec::len).collect();
    // Taking the deepest block first finishes a loop before its exits.
    let by_depth = |block| (loops.depth_outside(block), block);
    let mut ready: BinaryHeap<_> = (0..out.len())
        .filter(|&block| waiting[block] == 0)
        .map(by_depth)
        .collect();
    let mut row = vec![0; out.len()];
    let mut last_row_of_loop = vec![0; out.len()];
    let around =
        |block| std::iter::successors(loops.innermost(block), |&inner| loops.parent[inner]);
    while let Some((depth, block)) = ready.pop() {
        for &source in &sources[block] {
            let left = around(source)
                .take_while(|&header| loops.depth[header] > depth)
                .last();
            let above = left.map_or(row[source], |header| last_row_of_loop[header]);
            row[block] = row[block].max(above + 1);
        }
        for header in around(block) {
            last_row_of_loop[header] = last_row_of_loop[header].max(row[block]);
        }
        for &edge in out[block].iter().filter(|&&edge| !back[edge]) {
            let to = graph.edges[edge].to;
            waiting[to] -= 1;
            ready.extend((waiting[to] == 0).then(|| by_depth(to)));
        }
    }
    row
}
