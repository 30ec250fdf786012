//! Where the data of the step comes from and goes to.

use super::expand::Expanded;
use crate::base::edges::{Edges, NodeId, NodeSet, Port};
use crate::op::Role;

pub struct Flow {
    consumers: Edges,
    /// Computed from an input of the step.
    pub from_input: NodeSet,
    /// Computed from an input or by a product, and so differing from example to example.
    pub is_activation: NodeSet,
    /// By site: the variable that its output 0 is, or is read from.
    variables: Vec<Option<NodeId>>,
}

impl Flow {
    pub fn new(step: &Expanded) -> Self {
        let consumers = step.edges.consumers();
        let from_input = consumers.reach(step.ids().filter(|&id| is_input(step, id)));
        let products = step.ids().filter(|&id| step.is_product(id));
        let is_activation = consumers.reach_avoiding(products, from_input.clone());
        let mut variables = vec![None; step.sites.len()];
        for &id in &step.order {
            let source = || step.input(id, 0).and_then(|port| variables[port.node as usize]);
            variables[id as usize] =
                if is_variable(step, id) { Some(id) } else { step.role(id).is_alias().then(source).flatten() };
        }
        Self { consumers, from_input, is_activation, variables }
    }

    /// Each reader of a site's outputs, with the slot that it reads into.
    pub fn readers(&self, id: NodeId) -> &[Port] {
        self.consumers.inputs(id)
    }

    /// These sites and all that is computed from them.
    pub fn downstream(&self, starts: impl IntoIterator<Item = NodeId>) -> NodeSet {
        self.consumers.reach(starts)
    }

    pub fn variable(&self, port: Port) -> Option<NodeId> {
        self.variables[port.node as usize]
    }
}

pub fn is_input(step: &Expanded, id: NodeId) -> bool {
    matches!(step.role(id), Role::Placeholder | Role::Feed) && !is_variable(step, id)
}

/// A placeholder counts if it is a handle that a `tf.function` captured, unless to a table or an iterator.
pub fn is_variable(step: &Expanded, id: NodeId) -> bool {
    step.role(id) == Role::Variable || step.role(id) == Role::Placeholder && !step.output(id).held().is_empty()
}
