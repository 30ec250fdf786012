//! Orders and searches over the edges.

use petgraph::visit::{DfsPostOrder, GraphBase, IntoNeighbors, VisitMap, Visitable};

use super::{Edges, NodeId, NodeSet, Port, part};

impl Edges {
    /// Every node after its sources, or else a node on a cycle.
    pub fn topological_order(&self) -> Result<Vec<NodeId>, NodeId> {
        let latest: Vec<NodeId> = self
            .shared_lists
            .iter()
            .map(|list| part(&self.controls, list).iter().copied().max().unwrap_or(0))
            .collect();
        let last_node = |source: NodeId| (source as usize).checked_sub(self.len()).map_or(source, |list| latest[list]);
        if self.nodes().all(|node| self.neighbors(node).all(|source| last_node(source) < node)) {
            return Ok(self.nodes().collect());
        }
        let (mut order, mut search) = (Vec::with_capacity(self.len()), DfsPostOrder::empty(self));
        for start in self.nodes() {
            search.move_to(start);
            while let Some(node) = search.next(self) {
                if let Some(source) =
                    self.neighbors(node).find(|&source| source == node || !search.finished.has(source))
                {
                    return Err(node.min(source));
                }
                order.extend(self.nodes().contains(&node).then_some(node));
            }
        }
        Ok(order)
    }

    /// The nodes that edges lead to from `starts`, those included.
    pub fn reach(&self, starts: impl IntoIterator<Item = NodeId>) -> NodeSet {
        self.reach_avoiding(starts, NodeSet::new(self.len()))
    }

    /// Adds to `seen` what [`Self::reach`] finds without passing through a node already in it.
    pub fn reach_avoiding(&self, starts: impl IntoIterator<Item = NodeId>, mut seen: NodeSet) -> NodeSet {
        seen.0.grow(self.len() + self.shared_lists.len());
        // petgraph's `Dfs` marks a node only as it leaves the stack, which takes twice as long.
        let mut pending: Vec<NodeId> = starts.into_iter().filter(|&start| seen.visit(start)).collect();
        while let Some(node) = pending.pop() {
            self.neighbors(node).filter(|&source| seen.visit(source)).for_each(|source| pending.push(source));
        }
        seen
    }
}

impl GraphBase for Edges {
    type NodeId = NodeId;
    type EdgeId = (NodeId, NodeId);
}

impl Visitable for Edges {
    type Map = NodeSet;

    fn visit_map(&self) -> NodeSet {
        NodeSet::new(self.len() + self.shared_lists.len())
    }

    fn reset_map(&self, map: &mut NodeSet) {
        *map = self.visit_map();
    }
}

/// The sources of one node, as a traversal sees them.
pub struct Neighbors<'a> {
    inputs: std::slice::Iter<'a, Port>,
    controls: std::slice::Iter<'a, NodeId>,
    shared: Option<NodeId>,
}

impl Iterator for Neighbors<'_> {
    type Item = NodeId;

    #[inline]
    fn next(&mut self) -> Option<NodeId> {
        match self.inputs.next() {
            Some(port) => Some(port.node),
            None => self.controls.next().copied().or_else(|| self.shared.take()),
        }
    }

    /// A loop for each list is faster than one over all three.
    #[inline]
    fn fold<B, F: FnMut(B, NodeId) -> B>(self, first: B, step: F) -> B {
        self.inputs.map(|port| port.node).chain(self.controls.copied()).chain(self.shared).fold(first, step)
    }
}

/// To a traversal, a shared list is a node of its own, numbered after the real ones. So it is walked once.
impl<'a> IntoNeighbors for &'a Edges {
    type Neighbors = Neighbors<'a>;

    #[inline(always)]
    fn neighbors(self, node: NodeId) -> Neighbors<'a> {
        let (inputs, controls, shared) = match self.spans.get(node as usize) {
            Some(spans) => {
                (&spans.inputs, &spans.controls, spans.shared.map(|shared| self.len() as NodeId + shared.list))
            }
            None => (&(0..0), &self.shared_lists[node as usize - self.len()], None),
        };
        Neighbors { inputs: part(&self.inputs, inputs).iter(), controls: part(&self.controls, controls).iter(), shared }
    }
}
