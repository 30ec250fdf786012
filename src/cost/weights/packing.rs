//! A weight that packs several values into each byte, where plain arithmetic takes them apart.

use foldhash::HashSet;

use super::marks;
use super::patterns::arithmetic;
use super::quantization::is_narrow;
use crate::base::edges::{NodeId, Port};
use crate::cost::Analysis;
use crate::profile::Weight;
use crate::rules::ScalarOp;
use crate::rules::axes::shape;
use crate::tensor::{DType, Shape};

/// How many nodes are searched for the unpacked values.
const REACH: usize = 256;

/// Gives such a weight its logical shape.
pub fn unpack(analysis: &Analysis, id: NodeId, weight: &mut Weight) {
    if !matches!(weight.tensor.dtype, DType::I8 | DType::U8) || weight.stored_bytes.is_some() {
        return;
    }
    let Some(shape) = logical_shape(analysis, id, &weight.tensor.shape) else { return };
    if shape.elements().get() > weight.tensor.shape.elements().get() {
        weight.stored_bytes = weight.tensor.bytes().known();
        (weight.tensor.dtype, weight.tensor.shape) = (DType::PACKED_I4, shape);
    }
}

fn logical_shape(analysis: &Analysis, id: NodeId, stored: &Shape) -> Option<Shape> {
    let unpacked = unpacked(analysis, id)?;
    let shape = &analysis.step.output(unpacked).shape;
    if !analysis.flow.from_input.has(unpacked) {
        return Some(shape.clone());
    }
    // Only the rows that were looked up are unpacked.
    let ((_, rows), &width) = (stored.dims()?.split_last()?, shape.dims()?.last()?);
    Some(shape![..rows, width])
}

/// The narrow tensor that comes of masking a weight's bits, and that is then widened or multiplied.
fn unpacked(analysis: &Analysis, id: NodeId) -> Option<NodeId> {
    let Analysis { step, flow, .. } = analysis;
    let (mut pending, mut seen) = (vec![(id, false)], HashSet::default());
    while let Some((id, is_masked)) = pending.pop().filter(|_| seen.len() < REACH) {
        for &Port { node: reader, .. } in flow.readers(id) {
            if step.role(reader).enters_functions() {
                continue;
            }
            let dtype = step.output(reader).dereferenced().dtype;
            match (dtype.is_float() || step.site(reader).op.cost.has_macs(), is_masked) {
                (true, true) => return Some(id),
                (true, false) => continue,
                (false, _) => {}
            }
            let masks =
                arithmetic(step, reader) == Some(ScalarOp::And) && marks(step, reader).spells_out_quantization();
            if is_narrow(dtype) && seen.insert((reader, is_masked || masks)) {
                pending.push((reader, is_masked || masks));
            }
        }
    }
    None
}
