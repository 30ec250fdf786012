//! The files of external data that a model names.

use crate::dialect::onnx::proto::schema::{attribute, entry, function, graph, model, node, sparse_tensor, tensor};
use crate::read::wire::{self, Value, utf8};

/// The messages on the way from a model to its tensors.
#[derive(Clone, Copy)]
enum Message {
    Model,
    Function,
    Graph,
    Node,
    Attribute,
    SparseTensor,
    Tensor,
    ExternalData,
}

impl Message {
    fn within(self, field: u32) -> Option<Self> {
        use Message::*;
        Some(match (self, field) {
            (Model, model::FUNCTIONS) => Function,
            (Model, model::GRAPH) | (Attribute, attribute::G) => Graph,
            (Graph, graph::NODE) | (Function, function::NODE) => Node,
            (Node, node::ATTRIBUTE) | (Function, function::ATTRIBUTE_PROTO) => Attribute,
            (Graph, graph::SPARSE_INITIALIZER) | (Attribute, attribute::SPARSE_TENSOR) => SparseTensor,
            (Graph, graph::INITIALIZER) | (Attribute, attribute::T) => Tensor,
            (SparseTensor, sparse_tensor::VALUES | sparse_tensor::INDICES) => Tensor,
            (Tensor, tensor::EXTERNAL_DATA) => ExternalData,
            _ => return None,
        })
    }
}

/// A path for each tensor that has one.
pub fn named(model: &[u8]) -> Vec<String> {
    let (mut paths, mut pending) = (Vec::new(), vec![(Message::Model, model)]);
    while let Some((outer, message)) = pending.pop() {
        for field in wire::fields(message).map_while(Result::ok) {
            let (number, Value::Bytes(bytes)) = field else { continue };
            match outer.within(number) {
                Some(Message::ExternalData) => paths.extend(location(bytes).map(String::from)),
                Some(inner) => pending.push((inner, bytes)),
                None => {}
            }
        }
    }
    paths
}

fn location(pair: &[u8]) -> Option<&str> {
    let is_location = wire::field(pair, entry::KEY).ok()? == b"location";
    utf8(wire::field(pair, entry::VALUE).ok()?).ok().filter(|_| is_location)
}
