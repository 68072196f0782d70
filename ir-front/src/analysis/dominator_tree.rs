//! The dominator tree, by Lengauer and Tarjan's simple algorithm, without recursion.

use super::cfg::ControlFlowGraph;

const NONE: usize = usize::MAX;

/// Node `a` dominates node `b` if every path from the entry to `b` goes through `a`.
#[derive(Clone, Debug, Default)]
pub struct DominatorTree {
    /// The reachable nodes, each after all that dominate it.
    pub order: Vec<usize>,
    /// For each node, the range of preorder numbers in its subtree; empty if it is unreachable.
    subtrees: Vec<(usize, usize)>,
}

impl DominatorTree {
    /// The dominators of a graph.
    pub fn new(cfg: &ControlFlowGraph) -> Self {
        let search = DepthFirstSearch::new(cfg);
        let immediate = search.immediate_dominators(cfg);
        let mut sizes = vec![1; immediate.len()];
        for node in (1..immediate.len()).rev() {
            sizes[immediate[node]] += sizes[node];
        }
        let mut subtrees = vec![(0, 0); cfg.successors.len()];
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
struct DepthFirstSearch {
    /// The node that has each number.
    nodes: Vec<usize>,
    /// The number of each node.
    numbers: Vec<usize>,
    /// The number from which each number was reached.
    parents: Vec<usize>,
}

impl DepthFirstSearch {
    fn new(cfg: &ControlFlowGraph) -> Self {
        let mut search = Self {
            nodes: Vec::new(),
            numbers: vec![NONE; cfg.successors.len()],
            parents: Vec::new(),
        };
        let mut stack = if cfg.successors.is_empty() {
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
                    cfg.successors[node]
                        .iter()
                        .rev()
                        .map(|&next| (next, number)),
                );
            }
        }
        search
    }

    /// The number of the immediate dominator of each number.
    fn immediate_dominators(&self, cfg: &ControlFlowGraph) -> Vec<usize> {
        let count = self.nodes.len();
        let mut forest = Forest {
            ancestors: vec![NONE; count],
            best: (0..count).collect(),
            semi: (0..count).collect(),
            trail: Vec::new(),
        };
        let (mut immediate, mut buckets) = (vec![0; count], vec![Vec::new(); count]);
        for node in (1..count).rev() {
            for &before in &cfg.predecessors[self.nodes[node]] {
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
            let mut cfg = ControlFlowGraph::default();
            (cfg.successors, cfg.predecessors) = (vec![Vec::new(); count], vec![Vec::new(); count]);
            for _ in 0..count * 2 {
                let (from, to) = (random.usize(..count), random.usize(..count));
                cfg.successors[from].push(to);
                cfg.predecessors[to].push(from);
            }
            let dominators = DominatorTree::new(&cfg);
            for (above, node) in (0..count * count).map(|pair| (pair / count, pair % count)) {
                let avoidable = above != node && cfg.path(node, |from, _| from != above).is_some();
                assert_eq!(
                    dominators.dominates(above, node),
                    !avoidable,
                    "{above} over {node} in {cfg:?}"
                );
            }
        }
    }
}
