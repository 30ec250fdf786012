//! A subgraph's inputs and operators to the nodes of a body.

use std::ops::Range;

use smallvec::SmallVec;

use super::naming::Namer;
use super::subgraph::{Operator, Subgraph};
use super::{Loader, custom, outputs};
use crate::base::edges::{NodeId, Port};
use crate::base::error::Result;
use crate::dialect::tflite::layers::Layers;
use crate::dialect::tflite::{NUMBERS, ops};
use crate::graph::{Attr, BodyBuilder, CALLEES};
use crate::op::Slot;
use crate::tensor::Fact;

/// A body that one subgraph or several are added to.
#[derive(Default)]
pub struct Target {
    pub body: BodyBuilder,
    pub namer: Namer,
    pub is_function: bool,
}

pub struct NodeWriter<'w, 'a> {
    pub(super) loader: &'w mut Loader<'a>,
    pub(super) target: &'w mut Target,
    pub(super) subgraph: &'a Subgraph<'a>,
    layers: Layers<'a>,
    /// By tensor: what holds it at this point of the run.
    pub(super) ports: Vec<Option<Port>>,
}

type Attrs<'k> = Vec<(&'k str, Attr)>;

impl<'w, 'a> NodeWriter<'w, 'a> {
    pub fn new(loader: &'w mut Loader<'a>, target: &'w mut Target, subgraph: &'a Subgraph<'a>) -> Self {
        let layers = Layers::new(subgraph.operators.iter().map(|operator| subgraph.name(operator.output(0))));
        Self { loader, target, subgraph, layers, ports: vec![None; subgraph.tensors.len()] }
    }

    /// Adds the inputs as nodes of `input_op`, and then the operators in order. Returns the operators' nodes.
    pub fn write(&mut self, input_op: &str) -> Result<Range<NodeId>> {
        for &index in &self.subgraph.inputs {
            let tensor = &self.subgraph.tensors[index];
            let shape = if self.loader.marks_ranks { tensor.recorded_shape() } else { tensor.shape.clone() };
            let mut attrs = described(Fact::new(tensor.dtype, shape));
            attrs.push((NUMBERS, Attr::Ints(vec![self.subgraph.number_of(index)])));
            let node = self.tensor_node(index, tensor.name);
            self.define(node, input_op, attrs, &[])?;
        }
        // Operators get their names ahead of constants, which often repeat them.
        let first = self.target.body.names.len() as NodeId;
        for (index, operator) in self.subgraph.operators.iter().enumerate() {
            self.name_operator(index, operator);
        }
        let nodes = first..self.target.body.names.len() as NodeId;
        for (node, operator) in nodes.clone().zip(&self.subgraph.operators) {
            let place = || format!("operator {} ({})", node - first, operator.name().escape_debug());
            self.add_operator(node, operator).map_err(|error| error.at(place()))?;
        }
        Ok(nodes)
    }

    pub fn result(&mut self, index: usize) -> Result<Port> {
        self.port(index, (None, Slot::Data))
    }

    pub fn tensor_name(&mut self, index: usize) -> Result<String> {
        let port = self.result(index)?;
        Ok(self.target.namer.tensor(&self.target.body, port))
    }

    fn name_operator(&mut self, index: usize, operator: &Operator) {
        let Target { body, namer, .. } = self.target;
        let name = |slot| self.subgraph.name(operator.output(slot));
        let node = namer.node(body, name(0), || format!("{}_{index}", operator.name()));
        for slot in 1..operator.outputs.len() {
            namer.later_output(body, name(slot), Port::new(node, slot as u32));
        }
    }

    fn add_operator(&mut self, node: NodeId, operator: &'a Operator) -> Result<()> {
        let (op, layer) = (ops::find(operator.name()), self.layer_of(operator));
        let mut inputs = SmallVec::<[Port; 4]>::new();
        for (slot, &input) in operator.inputs.iter().enumerate() {
            inputs.push(match input {
                Some(index) => self.port(index, (layer, op.slot(slot)))?,
                None => self.target.body.omitted()?,
            });
        }
        if custom::hides_weights(operator) {
            inputs.push(self.add_hidden_weights(node)?);
        }
        let mut attrs: Attrs = outputs::attrs(self.loader, self.subgraph, operator)?;
        match self.options(node, operator)? {
            Some(options) => {
                attrs.extend(options);
                self.define(node, operator.name(), attrs, &inputs)?;
            }
            None => self.define(node, &format!("CUSTOM_{}", operator.name()), attrs, &inputs)?,
        }
        if let Some(layer) = layer {
            self.target.body.set_layer(node, layer);
        }
        for (slot, output) in (0..).zip(&operator.outputs) {
            output.iter().for_each(|&index| self.ports[index] = Some(Port::new(node, slot)));
        }
        Ok(())
    }

    /// `None` for a custom operator that only shares its name with a known one.
    fn options(&mut self, node: NodeId, operator: &'a Operator) -> Result<Option<Attrs<'a>>> {
        let mut attrs: Attrs = operator.options.clone();
        let mut callees = Vec::new();
        for index in operator.callees() {
            callees.push(self.loader.call(index)?);
        }
        let Some(custom) = custom::decode(operator, self.subgraph) else { return Ok(None) };
        attrs.extend(custom);
        if !callees.is_empty() {
            attrs.push((CALLEES, Attr::Functions(callees)));
        }
        if operator.name() == "VAR_HANDLE" {
            let (tensor, declaration) = self.loader.variables.describe(operator);
            attrs.extend(described(tensor));
            self.target.body.weights.insert(node, declaration);
        }
        Ok(Some(attrs))
    }

    fn layer_of(&self, operator: &Operator) -> Option<&'a str> {
        let (op, subgraph) = (ops::find(operator.name()), self.subgraph);
        let is_weight = |&slot: &usize| matches!(op.slot(slot), Slot::Kernel | Slot::Bias);
        let name = |slot| subgraph.name(subgraph.stored_source(operator.input(slot)));
        let weights: SmallVec<[&str; 4]> = (0..operator.inputs.len()).filter(is_weight).map(name).collect();
        self.layers.of(subgraph.name(operator.output(0)), &weights)
    }

    pub(super) fn define(&mut self, node: NodeId, op: &str, attrs: Attrs, inputs: &[Port]) -> Result<()> {
        let body = &mut self.target.body;
        let attrs: SmallVec<[u32; 8]> = attrs.into_iter().map(|(key, value)| body.add_attr(key, value)).collect();
        let (op, device) = (body.ops.intern(op), body.devices.intern(""));
        body.edges.set(node, inputs, &[]);
        body.define(node, op, device, &attrs)
    }
}

pub fn described(tensor: Fact) -> Attrs<'static> {
    vec![("dtype", Attr::Type(tensor.dtype)), ("shape", Attr::Shape(tensor.shape))]
}
