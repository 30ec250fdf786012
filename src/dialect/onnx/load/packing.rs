//! Stored tensors that are not what their shape says: packed weights, learned scalars, and arrays that are no weights.

use foldhash::HashMap;

use super::auxiliary;
use super::message::Node;
use super::model::Model;
use super::tensor::Stored;
use crate::dialect::onnx::ops::RUNTIME;
use crate::graph::{Declaration, Declared};
use crate::size::Dim;
use crate::tensor::{DType, Dims, Shape};

enum Packing {
    /// It stands for a tensor of this shape.
    Whole(Shape),
    /// Each byte of the last axis holds values of so many bits.
    LastAxis {
        bits: i64,
    },
    NoWeight,
}

/// By tensor. A subgraph's node may be what tells of a tensor of the main graph.
pub struct Packings<'m>(HashMap<&'m str, Packing>);

impl<'m> Packings<'m> {
    pub fn of(model: &'m Model<'_>) -> Self {
        let mut packings = Self(HashMap::default());
        let graph = &model.graph;
        graph.for_each_node(&mut |node| packings.add_packed(node));
        let literals = graph.initializers.iter().filter(|stored| model.literals.has_initializer(stored));
        for name in literals.map(|stored| stored.name.as_str()).chain(auxiliary::tensors(graph)) {
            packings.0.insert(name, Packing::NoWeight);
        }
        packings
    }

    fn add_packed(&mut self, node: &'m Node<'_>) {
        let decoded = |key: &str| node.attribute(key)?.decoded().ok();
        let int = |key: &str| decoded(key)?.i;
        let mut add = |slot, packing| drop(self.0.insert(node.input(slot), packing));
        match (node.domain, node.op) {
            (RUNTIME, "MatMulNBits" | "MatMulBnb4") => {
                if let (Some(inputs @ 0..), Some(units @ 0..)) = (int("K"), int("N")) {
                    add(1, Packing::Whole(Shape::declared([inputs, units])));
                }
            }
            (RUNTIME, "GatherBlockQuantized") => add(0, Packing::LastAxis { bits: int("bits").unwrap_or(4) }),
            (RUNTIME, "QMoE") => {
                for (slot, layer) in [(2, "fc1"), (5, "fc2"), (8, "fc3")] {
                    let bits = int(&format!("{layer}_expert_weight_bits")).or(int("expert_weight_bits"));
                    add(slot, Packing::LastAxis { bits: bits.unwrap_or(4) });
                }
            }
            ("", "DequantizePacked") => {
                if let Some(shape) = decoded("shape").filter(|shape| shape.ints.iter().all(|&size| size >= 0)) {
                    add(0, Packing::Whole(Shape::declared(shape.ints)));
                }
            }
            _ => {}
        }
    }

    pub fn declaration(&self, tensor: &str, stored: &Stored) -> Declaration {
        let mut declaration = Declaration { stored_bytes: stored.bytes, ..Declaration::default() };
        match self.0.get(tensor) {
            Some(Packing::Whole(shape)) => declaration.logical_shape = Some(shape.clone()),
            Some(&Packing::LastAxis { bits: bits @ 1..8 }) if stored.fact.dtype == DType::U8 => {
                declaration.logical_shape = unpacked(&stored.fact.shape, bits);
            }
            Some(Packing::NoWeight) => declaration.class = Some(Declared::NoWeight),
            None if is_learned_scalar(stored) => declaration.class = Some(Declared::Trainable),
            _ => {}
        }
        declaration
    }
}

/// Its use cannot tell a learned scalar from a setting, so PyTorch's usual names for parameters decide.
fn is_learned_scalar(stored: &Stored) -> bool {
    let leaf = stored.name.rsplit_once('.').map(|(_, leaf)| leaf);
    let is_named =
        matches!(leaf, Some("weight" | "bias" | "alpha" | "beta" | "gamma")) || stored.name.ends_with("logit_scale");
    is_named && stored.fact.dtype.is_float() && stored.elements() == 1
}

fn unpacked(shape: &Shape, bits: i64) -> Option<Shape> {
    let mut dims = Dims::from_slice(shape.dims()?);
    let last: &mut Dim = dims.last_mut()?;
    *last = *last * 8 / bits;
    Some(dims.into())
}
