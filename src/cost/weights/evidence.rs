//! What speaks for a constant's being a weight.

use foldhash::HashMap;

use super::uses::{Uses, feeding, slot};
use super::{declaration, marks, patterns, quantization};
use crate::base::edges::{NodeId, NodeSet, Port};
use crate::cost::Analysis;
use crate::cost::expand::Expanded;
use crate::op::{Role, Slot};
use crate::profile::NoWeight;
use crate::rules::ScalarOp;
use crate::tensor::{Fact, Shape};

/// The most channels that a picture or a sound has.
const INPUT_CHANNELS: u128 = 4;

/// Gates are joined, then the biases of input and state, then directions.
const NESTED_JOINS: usize = 4;

/// Weakest first.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub enum Evidence {
    /// It is combined with activations element by element.
    Operand,
    /// It is a filter, a matrix, a table or a bias.
    Layer,
    /// Freezing made it of a variable.
    Mark,
}

pub struct Examiner<'a> {
    analysis: &'a Analysis<'a>,
    /// In a graph that has products, and whose weights are constants.
    layers: Option<Layers>,
    /// For each node that joins constants, whether a layer takes the whole as its weight.
    joins: HashMap<NodeId, bool>,
}

/// Where the nodes lie relative to the products, which are in both sets.
struct Layers {
    after: NodeSet,
    before: NodeSet,
}

impl<'a> Examiner<'a> {
    pub fn new(analysis: &'a Analysis<'a>, has_variables: bool) -> Self {
        let step = analysis.step;
        let products: Vec<NodeId> = step.ids().filter(|&id| step.is_product(id) && !has_variables).collect();
        let layers = (!products.is_empty()).then(|| Layers {
            after: analysis.flow.downstream(products.iter().copied()),
            before: feeding(analysis, products),
        });
        Self { analysis, layers, joins: HashMap::default() }
    }

    pub fn evidence(&mut self, id: NodeId, uses: &Uses) -> Result<Evidence, NoWeight> {
        let step = self.analysis.step;
        let fact = step.output(id);
        if !fact.dtype.can_be_weight() && !is_quantized(step, id, uses) {
            return Err(NoWeight::NotNumeric);
        }
        if uses.is_auxiliary(step) || quantization::is_scale_or_zero_point(self.analysis, id, uses) {
            return Err(NoWeight::Auxiliary);
        }
        if uses.has_read_mark || marks(step, id).is_frozen_variable(step.name(id)) {
            return Ok(Evidence::Mark);
        }
        if fact.shape.rank() == Some(0) {
            return Err(NoWeight::Scalar);
        }
        if uses.readers.iter().any(|&reader| self.multiplies_by(reader)) {
            return Ok(Evidence::Layer);
        }
        if is_repeated(step, id) {
            return Err(NoWeight::StandIn);
        }
        if patterns::is_mask(self.analysis, &fact.shape, uses) || patterns::is_rotary_table(self.analysis, id, uses) {
            return Err(NoWeight::Auxiliary);
        }
        if uses.readers.iter().any(|&reader| takes_weight(step, reader, &fact.shape) || self.builds_weight(reader, 1)) {
            return Ok(Evidence::Layer);
        }
        if uses.readers.iter().any(|&reader| self.computes_with(reader, fact)) {
            return Ok(Evidence::Operand);
        }
        Err(NoWeight::NoLayer)
    }

    /// Whether the reader is a product, and this operand is not its data.
    fn multiplies_by(&self, reader: Port) -> bool {
        let Analysis { step, flow, .. } = self.analysis;
        let has_other_data = || step.edges.inputs(reader.node).iter().any(|port| flow.from_input.has(port.node));
        step.is_product(reader.node)
            && match slot(step, reader) {
                Slot::Fixed => false,
                Slot::Data | Slot::Factor => has_other_data(),
                _ => true,
            }
    }

    /// Whether the reader joins constants into a layer's weight, as exporters do with a recurrent cell's gates.
    fn builds_weight(&mut self, reader: Port, depth: usize) -> bool {
        let analysis = self.analysis;
        if !is_join(analysis.step, reader) || analysis.flow.is_activation.has(reader.node) {
            return false;
        }
        if let Some(&known) = self.joins.get(&reader.node) {
            return known;
        }
        let builds = Uses::of(analysis, reader.node).readers.into_iter().any(|next| {
            matches!(slot(analysis.step, next), Slot::Kernel | Slot::Bias)
                || is_added_bias(analysis, next)
                || depth < NESTED_JOINS && self.builds_weight(next, depth + 1)
        });
        self.joins.insert(reader.node, builds);
        builds
    }

    fn computes_with(&self, reader: Port, constant: &Fact) -> bool {
        let Analysis { step, flow, .. } = self.analysis;
        match step.role(reader.node) {
            _ if slot(step, reader) == Slot::Fixed => false,
            // One value is a setting, such as attention's scale, unless it is the bias of a layer with one unit.
            _ if constant.shape.elements().get() == Some(1) => patterns::shifts_product(step, reader),
            Role::Elementwise => !self.is_outside_model(reader.node, &constant.shape),
            Role::Lookup => reader.index == 0,
            // A table of positions is projected, or one half of a low-rank matrix is multiplied by the other.
            _ if slot(step, reader) == Slot::Factor => patterns::is_matrix(&constant.shape),
            // A class token is put in front of the activations.
            _ => is_join(step, reader) && flow.is_activation.has(reader.node) && constant.dtype.is_float(),
        }
    }

    /// A few values applied to the input ahead of every layer are its channel means or scales. A matrix applied
    /// behind the last is a detector's grid or anchors.
    fn is_outside_model(&self, reader: NodeId, shape: &Shape) -> bool {
        let Some(layers) = &self.layers else { return false };
        if layers.after.has(reader) {
            !layers.before.has(reader) && patterns::is_matrix(shape)
        } else {
            self.analysis.flow.from_input.has(reader) && shape.elements().get() <= Some(INPUT_CHANNELS)
        }
    }
}

/// A format without fused layers adds a bias as it adds anything.
fn is_added_bias(analysis: &Analysis, reader: Port) -> bool {
    let is_sum = analysis.step.site(reader.node).op.scalar == Some(ScalarOp::Add);
    is_sum && marks(analysis.step, reader.node).embeds_weights() && analysis.flow.is_activation.has(reader.node)
}

fn is_join(step: &Expanded, reader: Port) -> bool {
    step.site(reader.node).op.is_join
}

fn takes_weight(step: &Expanded, reader: Port, shape: &Shape) -> bool {
    match slot(step, reader) {
        Slot::Kernel | Slot::Bias | Slot::Scale | Slot::Statistic => true,
        Slot::Table => shape.rank() > Some(1),
        Slot::Data | Slot::Factor | Slot::Fixed | Slot::OptimizerState => false,
    }
}

/// Wide integers are a weight only as a quantized layer's bias, or when they pack narrower ones.
fn is_quantized(step: &Expanded, id: NodeId, uses: &Uses) -> bool {
    let is_bias = |&reader: &Port| step.is_product(reader.node) && slot(step, reader) == Slot::Bias;
    let is_packed = declaration(step, id).is_some_and(|declaration| declaration.logical_shape.is_some());
    uses.is_dequantized || is_packed || uses.readers.iter().any(is_bias)
}

/// Whether the file stores one value for all of a constant's many elements.
pub fn is_repeated(step: &Expanded, id: NodeId) -> bool {
    let constant = step.site(id).attrs().constant();
    constant.is_some_and(|constant| constant.is_repeated && constant.fact.shape.elements().get() != Some(1))
}
