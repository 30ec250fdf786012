//! Compact adjacency lists that petgraph's traversals run on.
//!
//! petgraph's own containers keep neither the order of a node's inputs nor lists that nodes share. Training
//! graphs need both: millions of their control edges are one list, repeated.

mod node_set;
mod traversal;

use std::ops::Range;

pub use node_set::NodeSet;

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
}
