//! The scales and zero points of a quantized weight, where plain arithmetic applies them.

use super::marks;
use super::patterns::{arithmetic, is_matrix, other_operand};
use super::uses::Uses;
use crate::base::edges::{NodeId, Port};
use crate::cost::Analysis;
use crate::cost::expand::Expanded;
use crate::op::Role;
use crate::rules::ScalarOp::{Add, Div, Mul, Sub};
use crate::tensor::{DType, Fact};

/// How many nodes may lie between a weight's codes and their scale. Each call that they pass through adds a few.
const REACH: usize = 40;
/// How often a scale may be sliced, or joined with that of the data, before it is applied.
const PREPARATIONS: usize = 6;

/// Whether all that a tensor does is to turn a quantized weight's codes into its values.
pub fn is_scale_or_zero_point(analysis: &Analysis, id: NodeId, uses: &Uses) -> bool {
    let step = analysis.step;
    if !uses.computing(step).all(|reader| marks(step, reader.node).spells_out_quantization()) {
        return false;
    }
    let held = step.output(id).dereferenced();
    let Some(elements) = held.shape.elements().get() else { return false };
    held.dtype.is_float() && is_read_as_indices(step, uses)
        || Candidate { analysis, elements }.only_decodes(uses, PREPARATIONS)
}

pub fn is_narrow(dtype: DType) -> bool {
    dtype != DType::BOOL && dtype.can_be_weight() && dtype.bits() <= 8
}

/// As is the list that gives each row its group's scale, which Keras keeps in floats.
fn is_read_as_indices(step: &Expanded, uses: &Uses) -> bool {
    let is_index = |reader: Port| {
        step.input(reader.node, reader.index as usize).is_some_and(|port| step.fact(port).dtype == DType::I32)
    };
    uses.computing(step).next().is_some() && uses.computing(step).all(is_index)
}

struct Candidate<'a> {
    analysis: &'a Analysis<'a>,
    elements: u128,
}

impl Candidate<'_> {
    fn only_decodes(&self, uses: &Uses, preparations: usize) -> bool {
        let mut readers = uses.computing(self.analysis.step).peekable();
        readers.peek().is_some() && readers.all(|reader| self.decodes(reader, preparations))
    }

    fn decodes(&self, reader: Port, preparations: usize) -> bool {
        let step = self.analysis.step;
        let other = other_operand(step, reader);
        let result_decodes =
            || preparations > 0 && self.only_decodes(&Uses::of(self.analysis, reader.node), preparations - 1);
        match arithmetic(step, reader.node) {
            Some(Mul | Div) => other.is_some_and(|other| self.is_unscaled(other)) || result_decodes(),
            Some(Add | Sub) => other.is_some_and(|other| self.is_codes(other) || self.is_scaled_codes(other)),
            _ => self.passed_on(reader.node) == Some(reader.index as usize) && result_decodes(),
        }
    }

    /// Codes, or a product with them. A factor that comes after another is a layer's own, such as a norm's.
    fn is_unscaled(&self, id: NodeId) -> bool {
        let step = self.analysis.step;
        let mut origin = self.origin(id);
        if let Some(product) = self.beside_scale_of_data(origin) {
            origin = product;
        }
        let factors = step.edges.inputs(origin);
        self.is_codes(id) || step.is_product(origin) && factors.iter().any(|port| self.is_codes(port.node))
    }

    /// Where the data is quantized too, its own scale may be applied first.
    fn beside_scale_of_data(&self, id: NodeId) -> Option<NodeId> {
        let Analysis { step, flow, .. } = self.analysis;
        let &[left, right] = step.edges.inputs(id) else { return None };
        let is_of_data = flow.from_input.has(right.node) || self.fact(self.origin(right.node)).shape.rank() == Some(0);
        (matches!(arithmetic(step, id), Some(Mul | Div)) && is_of_data).then(|| self.origin(left.node))
    }

    fn is_scaled_codes(&self, id: NodeId) -> bool {
        let (step, origin) = (self.analysis.step, self.origin(id));
        arithmetic(step, origin) == Some(Mul) && step.edges.inputs(origin).iter().any(|port| self.is_codes(port.node))
    }

    /// Whether a tensor is a narrow weight, perhaps unpacked, cast, sliced or shifted. It is larger than its scales.
    fn is_codes(&self, id: NodeId) -> bool {
        let Analysis { step, flow, .. } = self.analysis;
        let before = |&id: &NodeId| {
            let keeps_codes = arithmetic(step, id) == Some(Sub) || is_narrow(self.fact(id).dtype);
            step.input(id, self.passed_on(id).or(keeps_codes.then_some(0))?).map(|port| port.node)
        };
        let is_narrow_weight = |id: NodeId| {
            let Fact { dtype, shape, .. } = self.fact(id);
            is_narrow(*dtype)
                && is_matrix(shape)
                && shape.elements().get() > Some(self.elements)
                && !flow.from_input.has(id)
        };
        std::iter::successors(Some(id), before).take(REACH).any(is_narrow_weight)
    }

    /// The node that computed what a tensor holds.
    fn origin(&self, id: NodeId) -> NodeId {
        let before = |&id: &NodeId| self.analysis.step.input(id, self.passed_on(id)?).map(|port| port.node);
        std::iter::successors(Some(id), before).take(REACH).last().unwrap_or(id)
    }

    /// The input whose elements a node gives as they are. A lookup may end in a choice, for indices out of range.
    fn passed_on(&self, id: NodeId) -> Option<usize> {
        let step = self.analysis.step;
        if let &[condition, _, _] = step.edges.inputs(id)
            && step.fact(condition).dtype == DType::BOOL
        {
            return Some(1);
        }
        let role = step.role(id);
        (role.is_alias() || matches!(role, Role::Move | Role::Lookup)).then_some(0)
    }

    fn fact(&self, id: NodeId) -> &Fact {
        self.analysis.step.output(id)
    }
}
