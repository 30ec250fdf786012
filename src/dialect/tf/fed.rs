//! What a graph's use of an input shows of the data that is fed to it.

use super::ops;
use crate::base::edges::{Edges, NodeId, Port};
use crate::graph::{Attr, Body};
use crate::op::Role;
use crate::rules::ScalarOp;
use crate::size::Dim;
use crate::tensor::{Dims, Fact, Shape};

/// Readers to look at for one input. Its first layer comes within a few.
const MOST_VISITS: usize = 64;
/// Reads and identities between a stored tensor and its user.
const MOST_HOPS: usize = 8;

/// Looks ahead from one input, before any shape is inferred.
pub struct Uses<'g> {
    body: &'g Body,
    consumers: &'g Edges,
    visits_left: usize,
}

impl<'g> Uses<'g> {
    pub fn new(body: &'g Body, consumers: &'g Edges) -> Self {
        Self { body, consumers, visits_left: MOST_VISITS }
    }

    /// The shape that a tensor must have for its readers.
    pub fn demanded_shape(&mut self, tensor: Port) -> Shape {
        let mut shape = Shape::UNKNOWN;
        let readers = self.readers(tensor);
        for &reader in &readers {
            if self.visits_left == 0 {
                break;
            }
            self.visits_left -= 1;
            let demand = self.demand_of(reader, readers.len() == 1);
            shape = shape.refined(&demand.unwrap_or_default());
        }
        shape
    }

    /// Whether an integer is the leading size of a tensor of zeros, as in a recurrent layer's first state.
    pub fn sizes_a_state(&self, integer: Port) -> bool {
        let leads = |tensor: Port, ops: &[&str]| -> Vec<NodeId> {
            let is_match = |reader: &Port| reader.index == 0 && ops.contains(&self.body.op(reader.node));
            self.readers(tensor).into_iter().filter(is_match).map(|reader| reader.node).collect()
        };
        let mut shapes = leads(integer, &["Pack"]);
        for vector in leads(integer, &["ExpandDims"]) {
            shapes.extend(leads(Port::new(vector, 0), &["ConcatV2"]));
        }
        let mut fills = shapes.into_iter().flat_map(|shape| leads(Port::new(shape, 0), &["Fill"]));
        fills.any(|fill| self.is_float_zero(fill, 1))
    }

    fn readers(&self, tensor: Port) -> Vec<Port> {
        let reads_it = |reader: &&Port| self.operand(reader.node, reader.index as usize) == Some(tensor);
        self.consumers.inputs(tensor.node).iter().take(MOST_VISITS).filter(reads_it).copied().collect()
    }

    fn operand(&self, node: NodeId, slot: usize) -> Option<Port> {
        self.body.edges.inputs(node).get(slot).copied()
    }

    fn demand_of(&mut self, reader: Port, is_only_reader: bool) -> Option<Shape> {
        let (node, result) = (reader.node, Port::new(reader.node, 0));
        match (self.body.op(node), reader.index) {
            ("MatMul" | "_FusedMatMul", 0) => self.rows(node),
            ("Conv2D" | "_FusedConv2D" | "DepthwiseConv2dNative" | "Conv3D", 0) => self.images(node),
            ("SoftmaxCrossEntropyWithLogits", 1) => self.recorded(self.operand(node, 0)?),
            ("SparseSoftmaxCrossEntropyWithLogits", 1) | ("ParseExample", 0) => Some(Shape::of_rank(1)),
            ("Reshape", 0) => self.flattened_labels(node).or_else(|| self.examples(node).filter(|_| is_only_reader)),
            ("OneHot", 0) => self.indices(node),
            ("Transpose", 0) => self.unpermuted(node),
            _ => self.keeps_shape(reader).then(|| self.demanded_shape(result)),
        }
    }

    fn keeps_shape(&self, reader: Port) -> bool {
        let op = ops::find(self.body.op(reader.node));
        let operands = self.body.edges.inputs(reader.node);
        let is_it_or_stored = |(slot, &operand)| slot == reader.index || self.stored(operand).is_some();
        match op.role {
            Role::Identity => reader.index == 0,
            Role::Elementwise | Role::Affine => (0..).zip(operands).all(is_it_or_stored),
            _ => op.scalar == Some(ScalarOp::Cast),
        }
    }

    fn rows(&self, product: NodeId) -> Option<Shape> {
        let is_set = |key| self.body.attrs(product).get(key) == Some(&Attr::Bool(true));
        let matrix = self.stored(self.operand(product, 1)?)?;
        let inner = *matrix.dims()?.get(usize::from(is_set("transpose_b")))?;
        let sizes = if is_set("transpose_a") { [inner, Dim::UNKNOWN] } else { [Dim::UNKNOWN, inner] };
        Some(sizes.into_iter().collect())
    }

    /// A grouped convolution could take more channels, but no first layer is one.
    fn images(&self, convolution: NodeId) -> Option<Shape> {
        let filter = self.stored(self.operand(convolution, 1)?)?;
        let &[.., channels, _] = filter.dims()? else { return None };
        let mut sizes = Dims::from_elem(Dim::UNKNOWN, filter.rank()?);
        let format = self.body.attrs(convolution).text("data_format").unwrap_or_default();
        let axis = if format.starts_with("NC") { 1 } else { sizes.len() - 1 };
        sizes[axis] = channels;
        Some(sizes.into())
    }

    /// Any input with as many elements costs the same as the one that a reshape to `[-1, …]` makes of it.
    fn examples(&self, reshape: NodeId) -> Option<Shape> {
        let target = self.integers(reshape, 1)?;
        (target.first() == Some(&-1)).then(|| Shape::declared(target))
    }

    /// TensorFlow 1 flattens logits and labels alike before a cross entropy.
    fn flattened_labels(&self, reshape: NodeId) -> Option<Shape> {
        let is_loss = |reader: &Port| reader.index == 1 && self.body.op(reader.node) == "SoftmaxCrossEntropyWithLogits";
        let loss = self.readers(Port::new(reshape, 0)).into_iter().find(is_loss)?;
        let flattened = self.operand(loss.node, 0).filter(|logits| self.body.op(logits.node) == "Reshape")?;
        self.recorded(self.operand(flattened.node, 0)?)
    }

    fn indices(&mut self, one_hot: NodeId) -> Option<Shape> {
        let is_last = matches!(self.body.attrs(one_hot).get("axis"), None | Some(Attr::Int(-1)));
        let encoded = self.demanded_shape(Port::new(one_hot, 0));
        let (_, indices) = encoded.dims().filter(|_| is_last)?.split_last()?;
        Some(indices.into())
    }

    fn unpermuted(&mut self, transpose: NodeId) -> Option<Shape> {
        let order = self.integers(transpose, 1)?;
        let permuted = Shape::of_rank(order.len()).refined(&self.demanded_shape(Port::new(transpose, 0)));
        let sizes = permuted.dims()?;
        let size_of = |axis| Some(sizes[order.iter().position(|&from| from == axis)?]);
        (0..order.len() as i64).map(size_of).collect()
    }

    /// The shape of the constant or variable that a tensor is read from.
    fn stored(&self, mut tensor: Port) -> Option<Shape> {
        for _ in 0..MOST_HOPS {
            let attrs = self.body.attrs(tensor.node);
            match ops::find(self.body.op(tensor.node)).role {
                Role::Const => return Some(attrs.constant()?.fact.shape.clone()),
                Role::Variable => return attrs.shapes("shape").first().cloned(),
                Role::Identity | Role::Read => tensor = self.operand(tensor.node, tensor.index as usize)?,
                _ => return None,
            }
        }
        None
    }

    fn recorded(&self, tensor: Port) -> Option<Shape> {
        self.body.attrs(tensor.node).shapes("_output_shapes").get(tensor.index as usize).cloned()
    }

    fn constant(&self, node: NodeId, slot: usize) -> Option<&'g Fact> {
        Some(&self.body.attrs(self.operand(node, slot)?.node).constant()?.fact)
    }

    fn integers(&self, node: NodeId, slot: usize) -> Option<Vec<i64>> {
        self.constant(node, slot)?.values()?.iter().map(|value| value.int()).collect()
    }

    fn is_float_zero(&self, node: NodeId, slot: usize) -> bool {
        self.constant(node, slot).is_some_and(|value| value.dtype.is_float() && value.single().truth() == Some(false))
    }
}
