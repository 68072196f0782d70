//! The dominator tree, by Lengauer and Tarjan's simple algorithm, without recursion.

use super::flow::Flow;

const NONE: usize = usize::MAX;

/// Which nodes of a [`Flow`] lie on every path to which others.
#[derive(Clone, Debug, Default)]
pub struct Dominators {
    /// The reachable nodes, each after all that dominate it.
    pub order: Vec<usize>,
    /// The stretch of a walk of the tree that each node's subtree takes; empty if it is unreachable.
    subtrees: Vec<(usize, usize)>,
}

impl Dominators {
    /// The dominators of a graph.
    pub fn new(flow: &Flow) -> Self {
        let search = Search::new(flow);
        let immediate = search.immediate_dominators(flow);
        let mut sizes = vec![1; immediate.len()];
        for node in (1..immediate.len()).rev() {
            sizes[immediate[node]] += sizes[node];
        }
        let mut subtrees = vec![(0, 0); flow.successors.len()];
        // Where the next child of each node starts.
        let mut free = vec![1; immediate.len()];
        for (number, &node) in search.nodes.iter().enumerate() {
            let mut start = 0;
            if number > 0 {
                start = free[immediate[number]];
                free[immediate[number]] += sizes[number];
            }
            free[number] = start + 1;
            subtrees[node] = (start, start + sizes[number]);
        }
        Self {
            order: search.nodes,
            subtrees,
        }
    }

    /// Whether some path leads from the entry to the node.
    pub fn is_reachable(&self, node: usize) -> bool {
        self.subtrees[node].1 != 0
    }

    /// Whether every path to `node` passes `above`. That holds if they are one, or if there is no path.
    pub fn dominates(&self, above: usize, node: usize) -> bool {
        let ((start, end), (position, reached)) = (self.subtrees[above], self.subtrees[node]);
        reached == 0 || (start <= position && position < end)
    }
}

/// A depth-first search, which numbers the nodes as it meets them.
struct Search {
    /// By number.
    nodes: Vec<usize>,
    /// By node.
    numbers: Vec<usize>,
    /// The number from which each number was reached.
    parents: Vec<usize>,
}

impl Search {
    fn new(flow: &Flow) -> Self {
        let mut search = Self {
            nodes: Vec::new(),
            numbers: vec![NONE; flow.successors.len()],
            parents: Vec::new(),
        };
        let mut stack = if flow.successors.is_empty() {
            Vec::new()
        } else {
            vec![(0, 0)]
        };
        while let Some((node, parent)) = stack.pop() {
            if search.numbers[node] == NONE {
                let number = search.nodes.len();
                search.numbers[node] = number;
                search.nodes.push(node);
                search.parents.push(parent);
                stack.extend(
                    flow.successors[node]
                        .iter()
                        .rev()
                        .map(|&next| (next, number)),
                );
            }
        }
        search
    }

    /// By number, and as numbers.
    fn immediate_dominators(&self, flow: &Flow) -> Vec<usize> {
        let count = self.nodes.len();
        let mut forest = Forest {
            ancestors: vec![NONE; count],
            best: (0..count).collect(),
            semi: (0..count).collect(),
            trail: Vec::new(),
        };
        let (mut immediate, mut buckets) = (vec![0; count], vec![Vec::new(); count]);
        for node in (1..count).rev() {
            for &before in &flow.predecessors[self.nodes[node]] {
                if self.numbers[before] != NONE {
                    let best = forest.lowest(self.numbers[before]);
                    forest.semi[node] = forest.semi[node].min(forest.semi[best]);
                }
            }
            let parent = self.parents[node];
            buckets[forest.semi[node]].push(node);
            forest.ancestors[node] = parent;
            for waiting in std::mem::take(&mut buckets[parent]) {
                let best = forest.lowest(waiting);
                immediate[waiting] = if forest.semi[best] < forest.semi[waiting] {
                    best
                } else {
                    parent
                };
            }
        }
        for node in 1..count {
            if immediate[node] != forest.semi[node] {
                immediate[node] = immediate[immediate[node]];
            }
        }
        immediate
    }
}

/// The part of the search tree that has been processed, with its paths compressed.
struct Forest {
    ancestors: Vec<usize>,
    best: Vec<usize>,
    semi: Vec<usize>,
    trail: Vec<usize>,
}

impl Forest {
    /// The node with the least semidominator from `start` up to, but not including, its root.
    fn lowest(&mut self, start: usize) -> usize {
        let mut node = start;
        while self.ancestors[node] != NONE && self.ancestors[self.ancestors[node]] != NONE {
            self.trail.push(node);
            node = self.ancestors[node];
        }
        while let Some(node) = self.trail.pop() {
            let ancestor = self.ancestors[node];
            if self.semi[self.best[ancestor]] < self.semi[self.best[node]] {
                self.best[node] = self.best[ancestor];
            }
            self.ancestors[node] = self.ancestors[ancestor];
        }
        self.best[start]
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_node_dominates_what_no_path_reaches_without_it() {
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..500 {
            let count = random.usize(1..14);
            let mut flow = Flow::default();
            (flow.successors, flow.predecessors) =
                (vec![Vec::new(); count], vec![Vec::new(); count]);
            for _ in 0..count * 2 {
                let (from, to) = (random.usize(..count), random.usize(..count));
                flow.successors[from].push(to);
                flow.predecessors[to].push(from);
            }
            let dominators = Dominators::new(&flow);
            for (above, node) in (0..count * count).map(|pair| (pair / count, pair % count)) {
                let avoidable = above != node && flow.path(node, |from, _| from != above).is_some();
                assert_eq!(
                    dominators.dominates(above, node),
                    !avoidable,
                    "{above} over {node} in {flow:?}"
                );
            }
        }
    }
}
