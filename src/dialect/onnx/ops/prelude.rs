//! What ONNX's op table is written with.

use crate::dialect::onnx::keys;
pub use crate::op::prelude::*;
pub use crate::rules::flops as each;

pub const FIRST: Typing = Input(0);

/// What ONNX's ops have in common.
pub trait OnnxArgs {
    /// How many outputs the node lists.
    fn output_count(&self) -> usize;

    /// Of all that an op can give, those that the node lists. One that it leaves out is empty.
    fn listed(&self, shapes: impl IntoIterator<Item = Shape>) -> Outcome<Vec<Shape>>;

    /// Axes, which were an attribute and are an input in later opsets. `None` if the node has neither.
    fn axes(&self, input: usize) -> Outcome<Option<Vec<i64>>>;

    /// An element type that the node may name.
    fn stated_type(&self, key: &str) -> Option<DType>;

    /// One FLOP per element of output 0 for each of these inputs that the node has.
    fn added(&self, inputs: &[usize]) -> Count;

    /// The shape of a state that the node may leave out.
    fn state_like(&self, input: usize) -> Shape;
}

impl OnnxArgs for Args<'_> {
    fn output_count(&self) -> usize {
        if self.has_attr(keys::OUTPUTS) { self.ints(keys::OUTPUTS).len() } else { 1 }
    }

    fn listed(&self, shapes: impl IntoIterator<Item = Shape>) -> Outcome<Vec<Shape>> {
        let named = if self.has_attr(keys::OUTPUTS) { self.ints(keys::OUTPUTS) } else { &[1] };
        Ok(shapes.into_iter().zip(named).map(|(shape, &named)| if named == 1 { shape } else { shape![0] }).collect())
    }

    fn axes(&self, input: usize) -> Outcome<Option<Vec<i64>>> {
        if self.has(input) {
            return self.known_vector(input).map(Some);
        }
        Ok(self.has_attr("axes").then(|| self.ints("axes").to_vec()))
    }

    fn stated_type(&self, key: &str) -> Option<DType> {
        self.attrs.dtype(key).filter(|&dtype| dtype != DType::UNKNOWN)
    }

    fn added(&self, inputs: &[usize]) -> Count {
        self.out_size() * inputs.iter().filter(|&&input| self.has(input)).count()
    }

    fn state_like(&self, input: usize) -> Shape {
        if self.has(input) { self.like(input) } else { Shape::UNKNOWN }
    }
}

/// The axes that a node names, or else all of them.
pub fn chosen_axes(axes: Option<Vec<i64>>, rank: usize) -> Outcome<Axes> {
    axes.map_or(Ok((0..rank).collect()), |axes| axes_of(&axes, rank))
}

/// A result, and a mask or a sum of the same shape.
pub fn twice(n: &Args) -> Outcome<Vec<Shape>> {
    n.listed([n.like(0), n.like(0)])
}
