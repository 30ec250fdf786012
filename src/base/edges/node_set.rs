//! A set of nodes, as a bit for each.

use fixedbitset::FixedBitSet;
use petgraph::visit::VisitMap;

use super::NodeId;

/// Some of a graph's nodes.
#[derive(Clone, Default, Debug)]
pub struct NodeSet(pub(super) FixedBitSet);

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
