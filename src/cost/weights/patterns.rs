//! Layers that are spelled out in plain arithmetic, told by their form.

use super::uses::{Uses, slot};
use crate::base::edges::{NodeId, Port};
use crate::cost::Analysis;
use crate::cost::expand::Expanded;
use crate::op::{Role, Slot};
use crate::rules::ScalarOp::{self, Add, Div, Mul, Neg, Rsqrt, Sqrt, Sub};
use crate::tensor::Shape;

/// How many ops may lie between the parts of a pattern.
const REACH: usize = 8;

/// Whether a tensor is a batch norm's stored mean or variance, in the fused op or spelled out.
pub fn is_norm_statistic(analysis: &Analysis, uses: &Uses) -> bool {
    uses.readers.iter().any(|&reader| {
        slot(analysis.step, reader) == Slot::Statistic
            || takes_variance(analysis, reader)
            || takes_mean(analysis, reader)
    })
}

/// `sqrt(variance + epsilon)`.
fn takes_variance(analysis: &Analysis, Port { node, .. }: Port) -> bool {
    let Analysis { step, flow, .. } = analysis;
    arithmetic(step, node) == Some(Add)
        && !flow.is_activation.has(node)
        && flow.readers(node).iter().any(|next| is_root(step, next.node))
}

/// `(x - mean) / deviation`, `-mean * scale` or `offset - mean * scale`.
fn takes_mean(analysis: &Analysis, reader: Port) -> bool {
    let step = analysis.step;
    let mut next = analysis.flow.readers(reader.node).iter().copied();
    let is_subtracted = |port: Port| port.index == 1 && arithmetic(step, port.node) == Some(Sub);
    match arithmetic(step, reader.node) {
        Some(Mul) => is_scaled_by_deviation(analysis, reader) && next.any(is_subtracted),
        operation if operation == Some(Neg) || is_subtracted(reader) => {
            next.any(|next| is_scaled_by_deviation(analysis, next))
        }
        _ => false,
    }
}

/// Whether a reader multiplies or divides by a stored variance's root, perhaps scaled.
fn is_scaled_by_deviation(analysis: &Analysis, reader: Port) -> bool {
    let step = analysis.step;
    let Some(other) = other_operand(step, reader).filter(|_| is_scaling(step, reader.node)) else { return false };
    let scales_root = is_scaling(step, other)
        && step.edges.inputs(other).iter().any(|port| is_root(step, unaliased(step, port.node)));
    (is_root(step, other) || scales_root) && !analysis.flow.is_activation.has(other)
}

/// Whether a constant is a matrix that is laid over attention's scores.
pub fn is_mask(analysis: &Analysis, shape: &Shape, uses: &Uses) -> bool {
    let step = analysis.step;
    let meets_scores = |&reader: &Port| {
        matches!(arithmetic(step, reader.node), Some(Add | Sub | Mul))
            && other_operand(step, reader).is_some_and(|other| is_scores(analysis, other))
    };
    is_matrix(shape) && uses.readers.iter().any(meets_scores)
}

/// Whether a tensor is a product of two activations, perhaps scaled, shifted or reshaped since.
fn is_scores(analysis: &Analysis, id: NodeId) -> bool {
    let Analysis { step, flow, .. } = analysis;
    let activations = |id: NodeId| step.edges.inputs(id).iter().filter(|port| flow.from_input.has(port.node));
    let before = |&id: &NodeId| {
        let keeps_scores = step.role(id).is_alias() || step.role(id) == Role::Move || arithmetic(step, id).is_some();
        activations(id).next().filter(|_| keeps_scores).map(|port| port.node)
    };
    let origin = std::iter::successors(Some(id), before).take(REACH).last().unwrap_or(id);
    // A quantized product's zero point is computed from its data, but is no factor.
    let op = step.site(origin).op;
    let operands = step.edges.inputs(origin).iter().enumerate();
    let factors = operands.filter(|&(input, port)| op.slot(input) != Slot::Fixed && flow.from_input.has(port.node));
    op.cost.has_macs() && factors.count() == 2
}

/// Whether a reader adds its operand to a product, which may have been converted, scaled or reshaped since.
pub fn shifts_product(step: &Expanded, reader: Port) -> bool {
    let keeps_product =
        |id| step.role(id).is_alias() || step.role(id) == Role::Move || arithmetic(step, id) == Some(Mul);
    let follows_product = |other| step.upstream(other, keeps_product).take(REACH).any(|id| step.is_product(id));
    step.role(reader.node) == Role::Elementwise
        && arithmetic(step, reader.node).is_none_or(|operation| operation == Add)
        && other_operand(step, reader).is_some_and(follows_product)
}

/// Whether a constant is one of the tables in `x * cos + rotated * sin`, whole or looked up by position.
pub fn is_rotary_table(analysis: &Analysis, table: NodeId, uses: &Uses) -> bool {
    let step = analysis.step;
    let shape = |id| &step.output(id).shape;
    let is_twin = |other: NodeId| other != table && shape(other) == shape(table);
    let is_paired = |sum: Port| {
        matches!(arithmetic(step, sum.node), Some(Add | Sub))
            && other_operand(step, sum).and_then(|term| constant_factor(step, term)).is_some_and(is_twin)
    };
    let rotates = |reader: &Port| {
        arithmetic(step, reader.node) == Some(Mul) && analysis.flow.readers(reader.node).iter().copied().any(is_paired)
    };
    let rows_rotate = |reader: &Port| {
        step.role(reader.node) == Role::Lookup && Uses::of(analysis, reader.node).readers.iter().any(rotates)
    };
    is_matrix(shape(table))
        && uses.readers.iter().any(|reader| rotates(reader) || reader.index == 0 && rows_rotate(reader))
}

/// The constant that one factor of a multiplication is taken from.
fn constant_factor(step: &Expanded, product: NodeId) -> Option<NodeId> {
    let passes_on = |id| step.role(id).is_alias() || matches!(step.role(id), Role::Move | Role::Lookup);
    let factors = step.edges.inputs(product).iter().filter(|_| arithmetic(step, product) == Some(Mul));
    let mut origins = factors.filter_map(|port| step.upstream(port.node, passes_on).take(REACH).last());
    origins.find(|&origin| step.role(origin) == Role::Const)
}

/// Whether it varies along two axes or more, as a value per channel does not.
pub fn is_matrix(shape: &Shape) -> bool {
    shape.dims().unwrap_or_default().iter().filter(|size| size.get() > Some(1)).count() > 1
}

pub fn arithmetic(step: &Expanded, id: NodeId) -> Option<ScalarOp> {
    step.site(id).op.scalar
}

pub fn other_operand(step: &Expanded, reader: Port) -> Option<NodeId> {
    step.input(reader.node, usize::from(reader.index == 0)).map(|port| unaliased(step, port.node))
}

/// What a tensor was before it was reshaped or broadcast.
fn unaliased(step: &Expanded, id: NodeId) -> NodeId {
    step.upstream(id, |id| step.role(id) == Role::Alias).take(REACH).last().unwrap_or(id)
}

fn is_root(step: &Expanded, id: NodeId) -> bool {
    matches!(arithmetic(step, id), Some(Rsqrt | Sqrt))
}

fn is_scaling(step: &Expanded, id: NodeId) -> bool {
    matches!(arithmetic(step, id), Some(Mul | Div))
}
