//! Compact adjacency lists that petgraph's traversals run on.
//!
//! petgraph's own containers keep neither the order of a node's inputs nor lists that nodes share. Training
//! graphs need both: millions of their control edges are one list, repeated.

use std::ops::Range;

use fixedbitset::FixedBitSet;
use petgraph::visit::{DfsPostOrder, GraphBase, IntoNeighbors, VisitMap, Visitable};

pub type NodeId = u32;

/// Output `index` of a node.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub struct Port {
    pub node: NodeId,
    pub index: u32,
}

impl Port {
    pub fn new(node: NodeId, index: u32) -> Self {
        Self { node, index }
    }
}

#[derive(Clone, Default, Debug)]
struct Spans {
    inputs: Range<u32>,
    controls: Range<u32>,
    shared: Option<Shared>,
}

/// A list of controls that many nodes have in common.
#[derive(Clone, Copy, Debug)]
pub struct Shared {
    /// From [`Edges::add_shared_list`].
    pub list: u32,
    /// How many of the node's own controls come before it.
    pub position: u32,
}

/// For each node, the ports it reads and the nodes it waits for.
#[derive(Clone, Default, Debug)]
pub struct Edges {
    spans: Vec<Spans>,
    inputs: Vec<Port>,
    controls: Vec<NodeId>,
    shared_lists: Vec<Range<u32>>,
}

fn part<'a, T>(pool: &'a [T], span: &Range<u32>) -> &'a [T] {
    &pool[span.start as usize..span.end as usize]
}

fn append<T: Copy>(pool: &mut Vec<T>, items: &[T]) -> Range<u32> {
    let start = pool.len() as u32;
    // Most lists are too short to be worth a call to memcpy.
    items.iter().for_each(|&item| pool.push(item));
    start..pool.len() as u32
}

impl Edges {
    pub fn len(&self) -> usize {
        self.spans.len()
    }

    pub fn nodes(&self) -> Range<NodeId> {
        0..self.len() as NodeId
    }

    /// Gives a node its edges, and returns where the controls are stored, for [`Self::add_shared_list`].
    pub fn set(&mut self, node: NodeId, inputs: &[Port], controls: &[NodeId]) -> Range<u32> {
        if self.len() <= node as usize {
            self.spans.resize(node as usize + 1, Spans::default());
        }
        let (inputs, controls) = (append(&mut self.inputs, inputs), append(&mut self.controls, controls));
        self.spans[node as usize] = Spans { inputs, controls: controls.clone(), shared: None };
        controls
    }

    /// Makes some stored controls a list that other nodes can share.
    pub fn add_shared_list(&mut self, stored: Range<u32>) -> u32 {
        self.shared_lists.push(stored);
        self.shared_lists.len() as u32 - 1
    }

    pub fn share(&mut self, node: NodeId, shared: Shared) {
        self.spans[node as usize].shared = Some(shared);
    }

    pub fn inputs(&self, node: NodeId) -> &[Port] {
        part(&self.inputs, &self.spans[node as usize].inputs)
    }

    pub fn inputs_mut(&mut self, node: NodeId) -> &mut [Port] {
        let span = &self.spans[node as usize].inputs;
        &mut self.inputs[span.start as usize..span.end as usize]
    }

    pub fn controls(&self, node: NodeId) -> impl DoubleEndedIterator<Item = NodeId> + Clone + '_ {
        let spans = &self.spans[node as usize];
        let (before, after) =
            part(&self.controls, &spans.controls).split_at(spans.shared.map_or(0, |shared| shared.position as usize));
        let shared =
            spans.shared.map_or(&[][..], |shared| part(&self.controls, &self.shared_lists[shared.list as usize]));
        before.iter().chain(shared).chain(after).copied()
    }

    /// Producers of the inputs, then the controls.
    pub fn sources(&self, node: NodeId) -> impl DoubleEndedIterator<Item = NodeId> + Clone + '_ {
        self.inputs(node).iter().map(|port| port.node).chain(self.controls(node))
    }

    /// Whether any edge starts at each node.
    pub fn consumed(&self) -> Vec<bool> {
        let mut consumed = vec![false; self.len()];
        let inputs = self.nodes().flat_map(|node| self.inputs(node)).map(|port| port.node);
        inputs.chain(self.controls.iter().copied()).for_each(|node| consumed[node as usize] = true);
        consumed
    }

    /// The data edges turned round: a node's "inputs" are then its consumers, each with the slot that it reads into.
    pub fn consumers(&self) -> Self {
        let mut spans = vec![Spans::default(); self.len()];
        let all_inputs =
            || self.nodes().flat_map(|node| self.inputs(node).iter().zip(0..).map(move |edge| (node, edge)));
        all_inputs().for_each(|(_, (port, _))| spans[port.node as usize].inputs.end += 1);
        let mut total = 0;
        for span in &mut spans {
            let count = span.inputs.end;
            span.inputs = total..total;
            total += count;
        }
        let mut inputs = vec![Port::new(0, 0); total as usize];
        for (node, (port, slot)) in all_inputs() {
            let end = &mut spans[port.node as usize].inputs.end;
            inputs[*end as usize] = Port::new(node, slot);
            *end += 1;
        }
        Self { spans, inputs, ..Self::default() }
    }

    /// Drops the nodes that `keep` refuses, and points every edge where `redirect` says.
    pub fn project(mut self, keep: impl Fn(NodeId) -> bool, redirect: impl Fn(Port) -> Port) -> Self {
        let mut ids = 0..;
        self.spans.retain(|_| ids.next().is_some_and(&keep));
        self.inputs.iter_mut().for_each(|port| *port = redirect(*port));
        self.controls.iter_mut().for_each(|node| *node = redirect(Port::new(*node, 0)).node);
        self
    }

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

/// Some of a graph's nodes.
#[derive(Clone, Default, Debug)]
pub struct NodeSet(FixedBitSet);

impl NodeSet {
    pub fn new(nodes: usize) -> Self {
        Self(FixedBitSet::with_capacity(nodes))
    }

    pub fn of(nodes: usize, members: &[NodeId]) -> Self {
        let mut set = Self::new(nodes);
        members.iter().for_each(|&node| set.set(node, true));
        set
    }

    pub fn has(&self, node: NodeId) -> bool {
        self.0.contains(node as usize)
    }

    pub fn set(&mut self, node: NodeId, member: bool) {
        self.0.set(node as usize, member);
    }
}

/// From a flag for each node.
impl FromIterator<bool> for NodeSet {
    fn from_iter<I: IntoIterator<Item = bool>>(flags: I) -> Self {
        let flags = flags.into_iter();
        let mut set = Self::new(flags.size_hint().0);
        for (node, flag) in flags.enumerate() {
            set.0.grow(node + 1);
            set.0.set(node, flag);
        }
        set
    }
}

impl VisitMap<NodeId> for NodeSet {
    #[inline]
    fn visit(&mut self, node: NodeId) -> bool {
        !self.0.put(node as usize)
    }

    fn is_visited(&self, node: &NodeId) -> bool {
        self.has(*node)
    }

    fn unvisit(&mut self, node: NodeId) -> bool {
        let was_visited = self.has(node);
        self.set(node, false);
        was_visited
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
