//! A leftover copy of the model: all that reads or waits for the variables that the file shows to be stale.

use crate::base::edges::{NodeId, NodeSet};
use crate::cost::expand::Expanded;
use crate::graph::Declared;
use crate::op::Role;

pub fn find(step: &Expanded) -> NodeSet {
    let variables: Vec<NodeId> = step.ids().filter(|&id| is_stale_variable(step, id)).collect();
    if variables.is_empty() {
        return NodeSet::new(step.sites.len());
    }
    let mut dependents = vec![Vec::new(); step.sites.len()];
    for id in step.ids() {
        for source in step.edges.sources(id) {
            dependents[source as usize].push(id);
        }
    }
    step.spread(variables, |id, next| next.extend(&dependents[id as usize]))
}

fn is_stale_variable(step: &Expanded, id: NodeId) -> bool {
    let site = step.site(id);
    let declared = || site.at.body.weights.get(&site.node)?.class;
    step.role(id) == Role::Variable && declared() == Some(Declared::Stale)
}
