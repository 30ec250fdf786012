//! The nodes that stand for tensors which no operator makes: constants and states.

use super::nodes::{NodeWriter, Target, described};
use super::subgraph::no_tensor;
use crate::base::edges::{NodeId, Port};
use crate::base::error::{Result, quoted};
use crate::dialect::tflite::{CONSTANT, STATE, layers};
use crate::graph::{Attr, Constant, Declaration, Declared};
use crate::op::Slot;
use crate::read::flatbuffer::damaged;
use crate::tensor::{DType, Fact, Shape};

/// The layer of the operator that reads a tensor, and what it takes the tensor for.
type Use<'a> = (Option<&'a str>, Slot);

impl NodeWriter<'_, '_> {
    /// What holds a tensor now. A constant or a state gets its node when it is first needed.
    pub(super) fn port(&mut self, index: usize, used: Use) -> Result<Port> {
        let Some(tensor) = self.subgraph.tensors.get(index) else {
            return Err(no_tensor(index, self.ports.len()));
        };
        if let Some(port) = self.ports[index] {
            return Ok(port);
        }
        self.add_source(index, used).map_err(|error| error.at(format!("tensor {}", quoted(tensor.name))))
    }

    fn add_source(&mut self, index: usize, used: Use) -> Result<Port> {
        let tensor = &self.subgraph.tensors[index];
        if tensor.is_computed && !tensor.is_variable {
            return Err(damaged("it is read before it is written"));
        }
        let (op, attrs, declaration) = if tensor.is_variable || !tensor.has_buffer()? {
            (STATE, described(tensor.stored()?), Declaration { class: Some(Declared::Local), ..Default::default() })
        } else {
            let (constant, declaration) = tensor.constant(self.loader.model)?;
            (CONSTANT, vec![("value", Attr::Tensor(constant))], declaration)
        };
        let node = self.tensor_node(index, weight_name(tensor.name, used).as_deref().unwrap_or(tensor.name));
        self.define(node, op, attrs, &[])?;
        self.target.body.weights.insert(node, declaration);
        // In a function it would otherwise lie in the caller's layer.
        if let Some(layer) = used.0.filter(|_| self.target.is_function) {
            self.target.body.set_layer(node, layer);
        }
        Ok(Port::new(node, 0))
    }

    /// A constant of unknown size, so that the parameters are not given as exact.
    pub(super) fn add_hidden_weights(&mut self, owner: NodeId) -> Result<Port> {
        let Target { body, namer, .. } = self.target;
        let name = format!("{}/compiled_weights", body.names.get(owner));
        let node = namer.node(body, &name, String::new);
        let constant = Constant { fact: Fact::new(DType::U8, Shape::of_rank(1)), is_repeated: false };
        self.define(node, CONSTANT, vec![("value", Attr::Tensor(constant))], &[])?;
        Ok(Port::new(node, 0))
    }

    pub(super) fn tensor_node(&mut self, index: usize, name: &str) -> NodeId {
        let Target { body, namer, .. } = self.target;
        let node = namer.node(body, name, || format!("tensor_{index}"));
        self.ports[index] = Some(Port::new(node, 0));
        node
    }
}

/// A name after its layer, for a weight whose own is of no use.
fn weight_name(own: &str, (layer, slot): Use) -> Option<String> {
    let part = match slot {
        Slot::Kernel => "kernel",
        Slot::Bias => "bias",
        _ => return None,
    };
    layer.filter(|_| layers::is_unreadable(own)).map(|layer| format!("{layer}/{part}"))
}
