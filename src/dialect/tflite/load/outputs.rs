//! What the file says of an operator's outputs, as attributes.

use super::Loader;
use super::subgraph::{Operator, Subgraph};
use super::tensor::Tensor;
use crate::base::error::Result;
use crate::dialect::tflite::{NUMBERS, SHAPES, TYPES, UNWRITTEN, ops};
use crate::graph::Attr;
use crate::tensor::{DType, Shape};

pub fn attrs(loader: &Loader, subgraph: &Subgraph, operator: &Operator) -> Result<Vec<(&'static str, Attr)>> {
    let tensors = || operator.outputs.iter().map(|output| output.map(|index| &subgraph.tensors[index]));
    let types = tensors().map(|tensor| tensor.map_or(DType::UNKNOWN, |tensor| tensor.dtype));
    let numbers = operator.outputs.iter().map(|output| subgraph.number_of(output.unwrap_or(0)));
    let mut attrs = vec![(TYPES, Attr::Types(types.collect())), (NUMBERS, Attr::Ints(numbers.collect()))];
    // An older file gives a size that depends on the data as 1, so its shapes serve only where nothing else does.
    let is_sole_source = operator.code.is_custom || operator.name().starts_with("STABLEHLO");
    if loader.marks_dynamic_sizes || is_sole_source || ops::find(operator.name()).cost.is_hidden {
        let shapes = tensors().map(|tensor| tensor.map_or(Shape::UNKNOWN, Tensor::recorded_shape));
        attrs.push((SHAPES, Attr::Shapes(shapes.collect())));
    }
    if let ("DEQUANTIZE", Some(input)) = (operator.name(), operator.input(0)) {
        attrs.extend(subgraph.tensors[input].widened(loader.model)?.map(|value| ("value", Attr::Tensor(value))));
    }
    if let ("WHILE", &[_, body]) = (operator.name(), &operator.callees()[..]) {
        attrs.push((UNWRITTEN, Attr::Shapes(unwritten(subgraph, operator, loader.subgraph(body)?)?)));
    }
    Ok(attrs)
}

/// The runtime neither resizes nor writes a loop's output that the body only hands on and that nothing reads.
fn unwritten(subgraph: &Subgraph, operator: &Operator, body: &Subgraph) -> Result<Vec<Shape>> {
    let mut shapes = Vec::new();
    for ((output, given), returned) in operator.outputs.iter().zip(&body.inputs).zip(&body.outputs) {
        shapes.push(match output.map(|index| &subgraph.tensors[index]) {
            Some(tensor) if given == returned && !tensor.is_read => tensor.stored()?.shape,
            _ => Shape::UNKNOWN,
        });
    }
    Ok(shapes)
}
