//! How the step changes each variable.

use foldhash::HashMap;

use super::held;
use super::uses::{Uses, slot};
use crate::base::edges::{NodeId, NodeSet, Port};
use crate::base::limits;
use crate::cost::Analysis;
use crate::op::{Role, Slot};
use crate::profile::settings::Phase;

#[derive(Clone, Copy, Default)]
pub struct Writes {
    pub is_written: bool,
    /// By anything but adding to it.
    pub is_assigned: bool,
    pub by_optimizer: bool,
    pub as_slot: bool,
    pub from_gradients: bool,
    pub from_activations: bool,
    pub from_other_variables: bool,
    /// With a result of the forward pass as it stands, not blended into an average.
    pub keeps_result: bool,
}

pub type ByVariable = HashMap<NodeId, Writes>;

pub fn find(analysis: &Analysis, variables: &[NodeId]) -> ByVariable {
    let step = analysis.step;
    let is_writer = |&id: &NodeId| step.role(id).writes_variable() && analysis.running.needed.has(id);
    let writers: Vec<NodeId> = step.ids().filter(is_writer).collect();
    let mut all = ByVariable::default();
    if writers.is_empty() {
        return all;
    }
    let from_gradients = from_gradients(analysis, &writers);
    let weights = variables.iter().copied().filter(|&id| held(step, id).dtype.is_float());
    let from_weights = analysis.flow.downstream(weights);
    for writer in writers {
        for variable in optimizer_slots(analysis, writer) {
            all.entry(variable).or_default().as_slot = true;
        }
        let Some(variable) = target(analysis, writer) else { continue };
        let values = &step.edges.inputs(writer)[1..];
        let any_value = |set: &NodeSet| values.iter().any(|port| set.has(port.node));
        let is_assigned = step.role(writer) != Role::Accumulate;
        let writes = all.entry(variable).or_default();
        writes.is_written = true;
        writes.is_assigned |= is_assigned;
        writes.by_optimizer |= step.role(writer) == Role::Optimizer;
        writes.from_gradients |= any_value(&from_gradients);
        writes.from_activations |= any_value(&analysis.flow.is_activation);
        writes.from_other_variables |= any_value(&from_weights);
        writes.keeps_result |= is_assigned && values.iter().any(|port| is_result(analysis, port.node));
    }
    all
}

fn target(analysis: &Analysis, writer: NodeId) -> Option<NodeId> {
    analysis.flow.variable(analysis.step.input(writer, 0)?)
}

fn optimizer_slots(analysis: &Analysis, writer: NodeId) -> impl Iterator<Item = NodeId> {
    let operands = (0..).zip(analysis.step.edges.inputs(writer));
    operands
        .filter(move |&(index, _)| slot(analysis.step, Port::new(writer, index)) == Slot::OptimizerState)
        .filter_map(|(_, &port)| analysis.flow.variable(port))
}

/// All that gradients go into. Some optimizers add them to their slots, and update the weight from the slots alone.
fn from_gradients(analysis: &Analysis, writers: &[NodeId]) -> NodeSet {
    let gradients = analysis.step.ids().filter(|&id| analysis.phases[id as usize] == Phase::Backward);
    let direct = analysis.flow.downstream(gradients.clone());
    let slots = writers
        .iter()
        .filter(|&&writer| direct.has(writer))
        .filter_map(|&writer| target(analysis, writer))
        .filter(|&variable| !Uses::of(analysis, variable).is_read_in(analysis, Phase::Forward));
    analysis.flow.downstream(gradients.chain(slots))
}

/// Whether a value leaves a loop or goes on through the model, rather than being made only to be stored.
fn is_result(analysis: &Analysis, value: NodeId) -> bool {
    let Analysis { step, flow, .. } = analysis;
    let is_alias = |id| step.role(id).is_alias() && step.role(id) != Role::Exit;
    // Aliases can form a loop's cycle, so the walk is bounded.
    let origin = step.upstream(value, is_alias).take(limits::CALL_DEPTH).last().unwrap_or(value);
    let goes_on = |reader: &Port| !step.role(reader.node).is_alias() && !step.role(reader.node).writes_variable();
    flow.is_activation.has(origin) && (step.role(origin) == Role::Exit || flow.readers(origin).iter().any(goes_on))
}
