//! The inputs and outputs of the step.

use std::collections::BTreeMap;

use super::Analysis;
use super::expand::Expanded;
use super::flow::is_input;
use crate::base::edges::{NodeId, Port};
use crate::infer::Selection;
use crate::op::Role;
use crate::profile::settings::Phase;
use crate::profile::{About, Tensor};

/// Each input with the name that `--input` knows it by.
pub type StepInputs = Vec<(String, Port)>;

pub fn describe(analysis: &Analysis, selection: &Selection, about: &mut About) -> StepInputs {
    let inputs = inputs(analysis, selection);
    about.inputs = inputs.iter().map(|(name, port)| (name.clone(), analysis.step.fact(*port).into())).collect();
    about.outputs = outputs(analysis, selection);
    inputs
}

pub fn ports(step: &Expanded, id: NodeId) -> impl Iterator<Item = Port> + use<> {
    (0..step.site(id).outputs.len() as u32).map(move |index| Port::new(id, index))
}

/// A tensor's name for `--input`. A pin holds at every call site that shares the name.
pub fn tensor_name(step: &Expanded, selection: &Selection, port: Port) -> String {
    if let Some(key) = selection.input_key(port) {
        return key.to_owned();
    }
    let shown = step.site(port.node).shown_port(port.index);
    let name = step.names.get(shown.node).split('~').next().unwrap_or_default();
    if shown.index == 0 { name.to_owned() } else { format!("{name}:{}", shown.index) }
}

fn inputs(analysis: &Analysis, selection: &Selection) -> StepInputs {
    let Analysis { step, flow, running, .. } = analysis;
    if selection.signature.is_some() {
        return selection.inputs.iter().map(|&(key, port)| (key.to_owned(), port)).collect();
    }
    let is_fed = |&id: &NodeId| is_input(step, id) && running.needed.has(id) && !flow.readers(id).is_empty();
    let fed = step.ids().filter(is_fed).flat_map(|id| ports(step, id));
    fed.map(|port| (tensor_name(step, selection, port), port)).collect()
}

fn outputs(analysis: &Analysis, selection: &Selection) -> BTreeMap<String, Tensor> {
    let step = analysis.step;
    if !selection.outputs.is_empty() {
        return selection.outputs.iter().map(|(key, port)| (key.clone(), step.fact(*port).into())).collect();
    }
    let results = analysis.running.roots.iter().filter(|&&id| is_result(analysis, id));
    results.map(|&id| (step.name(id).to_owned(), step.output(id).into())).collect()
}

/// Whether a root is a tensor that the forward pass ends in.
fn is_result(analysis: &Analysis, id: NodeId) -> bool {
    let Analysis { step, flow, running, phases, .. } = analysis;
    flow.is_activation.has(id)
        && !flow.readers(id).iter().any(|reader| running.needed.has(reader.node))
        && phases[id as usize] == Phase::Forward
        && !matches!(step.role(id), Role::Placeholder | Role::Exit | Role::ShapeOnly)
        && step.site(id).outputs.first().is_some_and(|output| output.values().is_none())
}
