//! Parts of the model whose only reader is a summary or a queue: a loss, or layers whose weights nothing else uses.

use super::chores::is_chore_op;
use crate::base::edges::{NodeId, NodeSet};
use crate::cost::expand::Expanded;
use crate::cost::flow::{Flow, is_variable};
use crate::cost::gradients::Gradients;
use crate::op::Role;

/// The roots to add. `leftovers` are other nodes that may end such a part.
pub fn model_parts(
    step: &Expanded,
    flow: &Flow,
    gradients: &Gradients,
    needed: &NodeSet,
    leftovers: impl Iterator<Item = NodeId>,
) -> Vec<NodeId> {
    let reporters = step.ids().filter(|&id| matches!(step.role(id), Role::Summary | Role::Pipeline));
    let read = reporters.flat_map(|id| step.edges.inputs(id)).map(|port| port.node);
    let mut reported: Vec<NodeId> =
        read.chain(leftovers).filter(|&id| !needed.has(id) && !is_chore_op(step, id)).collect();
    if reported.iter().all(|&id| step.role(id) == Role::Const) {
        return Vec::new();
    }
    let from_idle_layer = flow.downstream(idle_layers(step, flow, needed));
    reported.retain(|&id| from_idle_layer.has(id));
    // A loss's gradient does not read the loss itself.
    let differentiated = gradients.pairs.iter().filter(|(gradient, _)| needed.has(*gradient));
    reported.extend(differentiated.map(|&(_, forward)| forward).filter(|&forward| !needed.has(forward)));
    reported
}

/// The products that apply to the input a weight that no needed product uses.
fn idle_layers(step: &Expanded, flow: &Flow, needed: &NodeSet) -> Vec<NodeId> {
    let products = || step.ids().filter(|&id| step.is_product(id));
    let in_use = step.edges.reach(products().filter(|&id| needed.has(id)));
    let is_large_constant = |id| step.role(id) == Role::Const && step.output(id).values().is_none();
    let weights = step.ids().filter(|&id| is_variable(step, id) || is_large_constant(id));
    let from_idle_weight = flow.downstream(weights.filter(|&id| !in_use.has(id)));
    products().filter(|&id| !needed.has(id) && from_idle_weight.has(id) && flow.from_input.has(id)).collect()
}
