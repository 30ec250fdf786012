//! One flat graph of the step, with every call expanded at its site, so that no later analysis meets a function.

mod bodies;
mod calls;
mod regions;

use std::ops::Range;
use std::sync::Arc;

pub use calls::Differentiated;
use foldhash::HashMap;
pub use regions::{Choice, Kind, Loop, Region};

use crate::base::edges::{Edges, NodeId, NodeSet, Port};
use crate::base::names::{Names, Namesakes};
use crate::graph::Attrs;
use crate::infer::Activation;
use crate::op::{Dialect, Op, Role};
use crate::tensor::Fact;

/// A node at one call site, or a link that passes a tensor into or out of a function.
pub struct Site<'a> {
    pub at: &'a Activation<'a>,
    pub node: NodeId,
    pub op: &'static Op,
    pub outputs: &'a [Fact],
    pub region: u32,
    /// The call, branch or loop whose function this lies in.
    pub caller: Option<NodeId>,
    pub is_link: bool,
    /// The row of a node, or the tensor that a link is reported as.
    pub shown: Port,
}

impl<'a> Site<'a> {
    pub fn op_name(&self) -> &'a str {
        if self.is_link { "" } else { self.at.body.op(self.node) }
    }

    pub fn attrs(&self) -> Attrs<'a> {
        self.at.body.attrs(self.node)
    }

    pub fn dialect(&self) -> &'static dyn Dialect {
        self.at.plan.dialect
    }

    pub fn shown_port(&self, index: u32) -> Port {
        if self.is_link { self.shown } else { Port::new(self.shown.node, index) }
    }
}

/// The main graph's nodes come first, under their own ids.
pub struct Expanded<'a> {
    pub sites: Vec<Site<'a>>,
    pub edges: Edges,
    /// By row.
    pub names: Arc<Names>,
    /// Every site after its sources, but for the back edges of loops.
    pub order: Vec<NodeId>,
    /// Each body at each of its call sites, with the site of its first node. A callee comes after its caller.
    pub bodies: Vec<(NodeId, &'a Activation<'a>)>,
    pub regions: Vec<Region>,
    pub choices: Vec<Choice>,
    pub loops: Vec<Loop>,
    pub differentiated: Vec<Differentiated>,
    /// By site. Most passes read nothing else, and this stays in the cache.
    roles: Vec<Role>,
    /// The first of the links that carry each entered node's outputs.
    results: HashMap<NodeId, NodeId>,
    namesakes: Namesakes,
}

impl<'a> Expanded<'a> {
    pub fn ids(&self) -> Range<NodeId> {
        0..self.sites.len() as NodeId
    }

    pub fn site(&self, id: NodeId) -> &Site<'a> {
        &self.sites[id as usize]
    }

    pub fn role(&self, id: NodeId) -> Role {
        self.roles[id as usize]
    }

    pub fn name(&self, id: NodeId) -> &str {
        self.names.get(self.site(id).shown.node)
    }

    pub fn fact(&self, port: Port) -> &'a Fact {
        Fact::nth(self.site(port.node).outputs, port.index as usize)
    }

    /// A site's first output.
    pub fn output(&self, id: NodeId) -> &'a Fact {
        self.fact(Port::new(id, 0))
    }

    pub fn is_product(&self, id: NodeId) -> bool {
        self.site(id).op.cost.has_macs()
    }

    /// A site and the sources of first operands behind it, up to the first site that does not pass its operand on.
    /// It may go round a loop for ever.
    pub fn upstream(&self, id: NodeId, passes_on: impl Fn(NodeId) -> bool) -> impl Iterator<Item = NodeId> {
        std::iter::successors(Some(id), move |&id| self.input(id, 0).filter(|_| passes_on(id)).map(|port| port.node))
    }

    /// The starts, and every site that `neighbours` leads to from them.
    pub fn spread(&self, mut pending: Vec<NodeId>, neighbours: impl Fn(NodeId, &mut Vec<NodeId>)) -> NodeSet {
        let mut seen = NodeSet::new(self.sites.len());
        while let Some(id) = pending.pop() {
            if !seen.has(id) {
                seen.set(id, true);
                neighbours(id, &mut pending);
            }
        }
        seen
    }

    pub fn input(&self, id: NodeId, slot: usize) -> Option<Port> {
        self.edges.inputs(id).get(slot).copied()
    }

    /// The tensor that a node's output is, once calls are expanded.
    pub fn carrier(&self, port: Port) -> Port {
        let first = self.results.get(&port.node).filter(|_| (port.index as usize) < self.site(port.node).outputs.len());
        first.map_or(port, |first| Port::new(first + port.index, 0))
    }

    /// Whether a site is in the main graph, or carries a result into it.
    pub fn is_top_level(&self, id: NodeId) -> bool {
        self.site(id).at.function.is_none()
    }
}
