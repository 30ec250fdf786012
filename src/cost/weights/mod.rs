//! Which tensors are weights, and of what class: by the file's declarations, then by use, and last by name.

mod constants;
mod evidence;
mod packing;
mod patterns;
mod quantization;
mod uses;
mod variables;
mod writes;

pub use uses::Uses;

use super::Analysis;
use super::expand::Expanded;
use crate::base::edges::NodeId;
use crate::graph::{Declaration, Declared};
use crate::infer::Selection;
use crate::op::{NamedAs, Role, WeightMarks};
use crate::profile::settings::Settings;
use crate::profile::{Reason, Row, Tensor, Weight};

pub fn classify(analysis: &Analysis, selection: &Selection, settings: &Settings, rows: &mut [Row]) {
    let mut variable_elements = 0;
    for (id, weight) in variables::classify(analysis, selection) {
        let row = &mut rows[id as usize];
        (row.weight, row.is_plumbing) = (Some(Box::new(weight)), false);
        variable_elements += row.params().value();
    }
    for (id, verdict) in constants::classify(analysis, settings, variable_elements) {
        let row = &mut rows[id as usize];
        match verdict {
            Ok(weight) => (row.weight, row.is_plumbing) = (Some(Box::new(weight)), false),
            Err(why) => row.no_weight = Some(why),
        }
    }
}

fn marks(step: &Expanded, id: NodeId) -> &'static dyn WeightMarks {
    step.site(id).dialect().weight_marks()
}

fn declaration<'a>(step: &Expanded<'a>, id: NodeId) -> Option<&'a Declaration> {
    let site = step.site(id);
    site.at.body.weights.get(&site.node)
}

fn declared(step: &Expanded, id: NodeId) -> Option<Declared> {
    declaration(step, id)?.class
}

/// The tensor as the graph holds it, which may be packed.
fn held(step: &Expanded, id: NodeId) -> Tensor {
    step.output(id).dereferenced().into()
}

fn named(step: &Expanded, id: NodeId) -> Option<NamedAs> {
    let shape_of = |name: &str| {
        let other = step.sites[0].at.body.names.find(name)?;
        (step.role(other) == Role::Variable).then(|| held(step, other).shape)
    };
    marks(step, id).named(step.name(id), &held(step, id).shape, &shape_of)
}

/// The weight that a node holds, with the shape and the size that the file declares for it.
fn weight(step: &Expanded, id: NodeId, reason: Reason) -> Weight {
    let mut weight = Weight::new(reason.class(), held(step, id), reason);
    let Some(declaration) = declaration(step, id) else { return weight };
    weight.stored_bytes = declaration.stored_bytes;
    if let Some(shape) = &declaration.logical_shape {
        weight.stored_bytes = weight.stored_bytes.or(weight.tensor.bytes().known());
        weight.tensor.shape = shape.clone();
    }
    weight
}

/// What the nodes that hold one weight have in common.
#[derive(PartialEq, Eq, Hash)]
enum Identity<'a> {
    Buffer(u64),
    Shared(&'a str, &'a str),
    /// A function's node is one tensor, however many sites call the function.
    Node {
        body: u32,
        node: NodeId,
    },
}

impl Identity<'_> {
    fn of(step: &Expanded, id: NodeId) -> Self {
        let site = step.site(id);
        let buffer = declaration(step, id).and_then(|declaration| declaration.buffer);
        buffer.map_or(Self::Node { body: site.at.body.id, node: site.node }, Self::Buffer)
    }
}
