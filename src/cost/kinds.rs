//! The kind of each node of the forward pass, and its place in the running order.

use super::{Analysis, runs};
use crate::base::edges::{NodeId, Port};
use crate::op::{Kind, Role, Slot};
use crate::profile::Row;
use crate::profile::settings::Phase;
use crate::rules::ScalarOp;
use crate::tensor::DType;

/// `rows` is by site, and has the weights already.
pub fn label(analysis: &Analysis, rows: &mut [Row]) {
    let step = analysis.step;
    let is_other_phase = !analysis.settings.counts(Phase::Forward);
    for (position, &id) in (0..).zip(&step.order) {
        let is_forward = analysis.phases[id as usize] == Phase::Forward && analysis.running.needed.has(id);
        let row = &mut rows[id as usize];
        if is_forward && !step.site(id).is_link && row.weight.is_none() {
            row.kind = kind(analysis, id);
            row.position = ((runs(row) || is_other_phase) && carries_data(analysis, id, row.kind)).then_some(position);
        }
    }
    mark_embeddings(analysis, rows);
    mark_attention(analysis, rows);
}

fn kind(analysis: &Analysis, id: NodeId) -> Kind {
    let step = analysis.step;
    let (op, inputs) = (step.site(id).op, step.edges.inputs(id));
    let is_activation = |port: &Port| analysis.flow.is_activation.has(port.node);
    match op.kind(inputs.len()) {
        Kind::Dense if inputs.len() > 1 && inputs.iter().all(is_activation) => Kind::Product,
        Kind::Elementwise if divides_by_root(analysis, id) => Kind::Norm,
        kind => kind,
    }
}

/// Every norm that is spelled out in simple ops divides by a standard deviation.
fn divides_by_root(analysis: &Analysis, id: NodeId) -> bool {
    let step = analysis.step;
    let divides = |reader: &Port| {
        let scalar = step.site(reader.node).op.scalar;
        matches!((scalar, reader.index), (Some(ScalarOp::Div), 1) | (Some(ScalarOp::Reciprocal), 0))
    };
    let is_inverse_root = match step.site(id).op.scalar {
        Some(ScalarOp::Rsqrt) => true,
        Some(ScalarOp::Sqrt) => analysis.flow.readers(id).iter().any(divides),
        _ => false,
    };
    // Attention divides by the root of a size, which is one known number.
    let is_one_number = || {
        let root = step.output(id);
        root.shape.rank() == Some(0) || root.values().is_some_and(|values| values.len() == 1)
    };
    is_inverse_root && !is_one_number()
}

/// Whether a node's output is what a person would call its layer's: no size, condition, handle or mere copy.
fn carries_data(analysis: &Analysis, id: NodeId, kind: Kind) -> bool {
    let step = analysis.step;
    let Some(output) = step.site(id).outputs.first() else { return false };
    if kind == Kind::Input {
        return output.dtype != DType::RESOURCE && is_read(analysis, id);
    }
    let is_copy = || step.input(id, 0).is_some_and(|input| step.fact(input).shape == output.shape);
    let does_something = match step.role(id) {
        Role::Alias => !is_copy(),
        role => kind != Kind::Other || role == Role::Compute,
    };
    let is_data = output.values().is_none() && ![DType::BOOL, DType::RESOURCE, DType::VARIANT].contains(&output.dtype);
    analysis.flow.is_activation.has(id) && does_something && is_data
}

/// Freezing a loop leaves dozens of placeholders that are only copied and waited for.
fn is_read(analysis: &Analysis, input: NodeId) -> bool {
    let mut pending = vec![input];
    while let Some(id) = pending.pop() {
        for reader in analysis.flow.readers(id) {
            if reader.index > 0 || !matches!(analysis.step.role(reader.node), Role::Identity | Role::Alias) {
                return true;
            }
            pending.push(reader.node);
        }
    }
    false
}

fn mark_embeddings(analysis: &Analysis, rows: &mut [Row]) {
    let step = analysis.step;
    let users: Vec<NodeId> = rows.iter().filter_map(|row| row.weight.as_ref()?.user).collect();
    let has_table = |id: NodeId| (0..step.edges.inputs(id).len()).any(|at| step.site(id).op.slot(at) == Slot::Table);
    for user in users.into_iter().filter(|&user| has_table(user)) {
        rows[user as usize].kind = Kind::Embedding;
    }
}

/// Attention is a product of activations that feeds another, with all that lies between the two.
fn mark_attention(analysis: &Analysis, rows: &mut [Row]) {
    let step = analysis.step;
    if !rows.iter().any(|row| row.kind == Kind::Product) {
        return;
    }
    // For each node that comes of an unpaired product, the input that leads back to it. A product leads to itself.
    let mut back: Vec<Option<NodeId>> = vec![None; rows.len()];
    for &id in &step.order {
        let source = step.edges.inputs(id).iter().map(|port| port.node).find(|&source| back[source as usize].is_some());
        match (rows[id as usize].kind, source) {
            (Kind::Product, None) => back[id as usize] = Some(id),
            (Kind::Product, Some(_)) => {
                rows[id as usize].kind = Kind::Attention;
                let mut next = source;
                while let Some(node) = next.filter(|&node| rows[node as usize].kind != Kind::Attention) {
                    rows[node as usize].kind = Kind::Attention;
                    next = back[node as usize];
                }
            }
            (kind, _) if kind.is_major() || step.role(id) == Role::ShapeOnly => {}
            _ => back[id as usize] = source,
        }
    }
}
