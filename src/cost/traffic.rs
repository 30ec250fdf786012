//! The bytes that each node allocates, reads and writes.

use super::Analysis;
use super::expand::Expanded;
use super::flow::is_variable;
use super::weights::Uses;
use crate::base::edges::{NodeId, Port};
use crate::op::{Role, Slot};
use crate::profile::{Amount, Row};
use crate::size::Count;
use crate::tensor::{Content, DType, Fact};

/// The input whose buffer an output shares, if it allocates none.
pub fn aliased_slot(step: &Expanded, port: Port) -> Option<usize> {
    let role = step.role(port.node);
    match role {
        Role::Identity => Some(port.index as usize),
        Role::Switch | Role::Take | Role::Put(_) => Some(0),
        _ => (port.index == 0 && (role.is_alias() || role.writes_variable())).then_some(0),
    }
}

/// The size of a tensor, or of the variable behind it. Other handles and strings count as nothing.
pub fn size(analysis: &Analysis, port: Port) -> Count {
    let fact = analysis.step.fact(port);
    if fact.dtype == DType::RESOURCE && fact.held().is_empty() {
        return Count::ZERO;
    }
    let tensor = fact.dereferenced();
    match analysis.settings.precision {
        Some(precision) => Fact::new(precision.of_activation(tensor.dtype), tensor.shape.clone()).bytes(),
        None => tensor.bytes(),
    }
}

/// The bytes that an op of several steps keeps of its inner results, for its gradient.
pub fn kept_inside(analysis: &Analysis, id: NodeId) -> Count {
    let site = analysis.step.site(id);
    let Some(output) = site.outputs.first().filter(|_| site.op.cost.keeps_inner_results()) else { return Count::ZERO };
    let dtype = analysis.settings.activation_dtype(output.dtype);
    site.at.with_args(site.node, |args| site.op.cost.inner_elements(args)) * usize::from(dtype.bits() / 8)
}

/// The bytes that an output newly takes. Weights and folded constants are not activations.
pub fn allocated(analysis: &Analysis, rows: &[Row], port: Port) -> Count {
    let step = analysis.step;
    let (id, fact) = (port.node, step.fact(port));
    let is_free = aliased_slot(step, port).is_some()
        || step.role(id).enters_functions()
        || is_variable(step, id)
        || rows[id as usize].weight.is_some();
    if is_free || fact.values().is_some() || fact.content == Content::Absent {
        Count::ZERO
    } else {
        size(analysis, port)
    }
}

/// The bytes that one run of a site newly takes.
pub fn written(analysis: &Analysis, rows: &[Row], id: NodeId) -> Count {
    let outputs = super::ends::ports(analysis.step, id).filter(|_| super::runs(&rows[id as usize]));
    outputs.fold(Count::ZERO, |sum, port| sum + allocated(analysis, rows, port))
}

/// Each op reads its inputs once and writes its outputs once.
fn moved(analysis: &Analysis, id: NodeId, written: Amount) -> Amount {
    let step = analysis.step;
    let read = |skipped| {
        step.edges
            .inputs(id)
            .iter()
            .skip(skipped)
            .filter(|&&port| step.fact(port).values().is_none())
            .map(|&port| Amount::from(size(analysis, port)))
            .sum::<Amount>()
    };
    let input = |slot| step.input(id, slot).map_or(Amount::ZERO, |port| size(analysis, port).into());
    match step.role(id) {
        Role::Lookup => read(1) + written + written,
        Role::Put(slot) => input(slot) + input(slot),
        Role::Optimizer => read(0) + input(0),
        Role::Assign | Role::Modify | Role::Accumulate => read(1) + read(1),
        Role::ShapeOnly | Role::Random => written,
        Role::Compute | Role::Sum | Role::Elementwise | Role::Affine | Role::Move | Role::Decode => read(0) + written,
        _ => Amount::ZERO,
    }
}

pub fn add_bytes(analysis: &Analysis, rows: &mut [Row]) {
    for id in analysis.step.ids() {
        if super::runs(&rows[id as usize]) {
            let written = written(analysis, rows, id).into();
            let row = &mut rows[id as usize];
            (row.activation_bytes, row.moved_bytes) = (written, moved(analysis, id, written) * row.runs);
        }
    }
}

pub fn weights_read(analysis: &Analysis, rows: &[Row]) -> Amount {
    let step = analysis.step;
    let mut sum = Amount::ZERO;
    for (id, row) in step.ids().zip(rows).filter(|(_, row)| row.weight_bytes() != Amount::ZERO && super::runs(row)) {
        let readers = Uses::of(analysis, id).readers;
        let is_lookup = |reader: &Port| step.site(reader.node).op.slot(reader.index as usize) == Slot::Table;
        let taken =
            |reader: &Port| Amount::from(step.output(reader.node).shape.elements()) * rows[reader.node as usize].runs;
        let share = readers.iter().map(taken).sum::<Amount>().value().min(row.params().value());
        sum += match !readers.is_empty() && readers.iter().all(is_lookup) {
            true => (row.weight_bytes() * Amount::new(share)).divided(row.params().value()),
            false => row.weight_bytes(),
        };
    }
    sum
}
