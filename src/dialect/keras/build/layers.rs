//! The node of a built-in layer, and of a custom one.

use super::draft::{Attributes, Inputs};
use super::{Builder, Outputs, Site, attributes};
use crate::base::edges::Port;
use crate::base::error::Result;
use crate::dialect::keras::config::argument::Argument;
use crate::dialect::keras::config::json;
use crate::dialect::keras::ops;
use crate::dialect::keras::signature::Signature;
use crate::graph::Attr;
use crate::op::Role;
use crate::rules::axes::{ANY, shape};
use crate::tensor::{DType, Fact, Shape};

impl Site<'_> {
    /// The positional tensors, then those given by keyword.
    pub(super) fn all_tensors(&self) -> Result<Vec<Port>> {
        let named = self.arguments.named.iter().flat_map(|(_, argument)| argument.tensors());
        self.tensors.iter().copied().map(Ok).chain(named.map(|reference| self.port(reference))).collect()
    }

    /// The tensors for these keywords, and all the others.
    fn operands(&self, keywords: &[&str]) -> Result<(Inputs, Vec<Port>)> {
        let (leading, rest) = self.tensors.split_at(keywords.len().min(self.tensors.len()));
        let mut operands: Inputs = (0..keywords.len()).map(|at| leading.get(at).copied()).collect();
        let mut others = rest.to_vec();
        for (key, argument) in &self.arguments.named {
            let first = keywords.iter().position(|keyword| keyword == key || *key == "inputs" || *key == "sequences");
            for (offset, reference) in argument.tensors().into_iter().enumerate() {
                match first.and_then(|first| operands.get_mut(first + offset)) {
                    Some(operand) => *operand = Some(self.port(reference)?),
                    None => others.push(self.port(reference)?),
                }
            }
        }
        Ok((operands, others))
    }

    /// The shapes that the file records for the tensors of the call.
    fn recorded_inputs(&self) -> Vec<Shape> {
        let recorded = self.arguments.tensors().into_iter().filter_map(|reference| reference.recorded.as_ref());
        let shapes: Vec<Shape> = recorded.map(|fact| fact.shape.clone()).collect();
        if shapes.is_empty() { attributes::shapes(&self.layer.entry["build_config"]["input_shape"]) } else { shapes }
    }
}

impl Builder {
    /// `overrides` are a wrapper's settings for the layer.
    pub(super) fn built_in(&mut self, site: Site, signature: &Signature, overrides: Attributes) -> Result<Outputs> {
        let (mut inputs, others) = site.operands(signature.operands)?;
        let mut variables = self.variables(site, &inputs)?;
        for name in signature.weights {
            let place = variables.iter().position(|(own, _)| own == name);
            inputs.push(place.map(|place| variables.remove(place).1));
        }
        let is_merge = signature.operands.is_empty() && ops::merges(site.layer.class);
        let others = if is_merge && !site.tensors.is_empty() { site.tensors } else { &others };
        inputs.extend(others.iter().copied().chain(variables.into_iter().map(|(_, port)| port)).map(Some));
        let mut attrs = attributes::of_config(site.layer.config);
        attrs.extend(attributes::of_keywords(site.arguments).into_iter().chain(overrides));
        let class = match attrs.iter().any(|(key, _)| **key == *"return_sequences") {
            true => site.layer.class.trim_end_matches("Cell"),
            false => site.layer.class,
        };
        // The engine looks for a table in input 0.
        if ops::find(class).is_some_and(|op| op.role == Role::Lookup) {
            inputs.swap(0, 1);
        }
        let port = self.draft.add(site.node(class, inputs, attrs))?;
        self.custom_activation(site, port)
    }

    /// An activation function that is not Keras's own gets a node of unknown cost.
    fn custom_activation(&mut self, site: Site, port: Port) -> Result<Outputs> {
        let name = attributes::activation(&site.layer.config["activation"]);
        let is_recurrent = site.layer.config.get("recurrent_initializer").is_some();
        let Some(name) = name.filter(|name| ops::activation_flops(name).is_none() && !is_recurrent) else {
            return Ok(port.into());
        };
        let op = custom_op(&name);
        let attrs = vec![(ops::KEEPS_SHAPE.into(), Attr::Bool(true))];
        Ok(self.draft.add(site.part("activation", &op, vec![Some(port)], attrs))?.into())
    }

    pub(super) fn custom(&mut self, site: Site) -> Result<Outputs> {
        let op = custom_op(site.layer.class);
        let port = self.without_rule(site, &op)?;
        if let Some(shape) = lambda_shape(site) {
            self.draft.record(port, &Fact::new(DType::F32, shape));
        }
        Ok(port.into())
    }

    pub(super) fn without_rule(&mut self, site: Site, op: &str) -> Result<Port> {
        let mut inputs: Inputs = site.all_tensors()?.into_iter().map(Some).collect();
        inputs.extend(self.variables(site, &[])?.into_iter().map(|(_, port)| Some(port)));
        let attrs = vec![(ops::RECORDED_INPUTS.into(), Attr::Shapes(site.recorded_inputs()))];
        self.draft.add(site.node(op, inputs, attrs))
    }
}

/// A name that no rule has.
fn custom_op(class: &str) -> String {
    if ops::find(class).is_some() { format!("Custom{class}") } else { class.to_owned() }
}

/// The `output_shape` that a Lambda states, which leaves out the batch.
fn lambda_shape(site: Site) -> Option<Shape> {
    let stated = json::shape(&site.layer.config["output_shape"]).filter(|_| site.layer.class == "Lambda")?;
    let is_one_tensor = !matches!(site.arguments.positional.first(), Some(Argument::Map(_)));
    is_one_tensor.then_some(shape![ANY, ..stated.dims()?])
}
