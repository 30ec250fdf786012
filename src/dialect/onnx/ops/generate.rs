//! Inputs, constants, and tensors made from sizes or at random.

use super::prelude::*;
use crate::dialect::onnx::keys;
use crate::rules::generate;

pub const OPS: &[Op] = &[
    op(keys::INPUT, |n| Ok(n.shape_attr("shape")), FREE).typed(Attribute("dtype")).role(Role::Placeholder),
    facts(keys::INITIALIZER, constant, FREE).role(Role::Const),
    facts("Constant", constant, FREE).role(Role::Const),
    tensor("ConstantOfShape", filled, FREE),
    tensor("Shape", shape_of, FREE).role(Role::ShapeOnly),
    tensor("Size", |n| Ok(generate::size_of(DType::I64, n.shape(0))), FREE).role(Role::ShapeOnly),
    tensor("Range", range, FREE),
    op("EyeLike", like::<0>, FREE).typed(Attribute("dtype")).role(Role::ShapeOnly),
    op("RandomNormal RandomUniform", |n| Ok(n.sizes("shape").into()), FREE)
        .typed(AttributeOr("dtype", DType::F32))
        .role(Role::Random),
    op("Bernoulli RandomNormalLike RandomUniformLike", like::<0>, FREE).typed(Attribute("dtype")).role(Role::Random),
    op("Multinomial", |n| Ok(shape![n.leading(0), n.int_or("sample_size", 1)]), FREE)
        .typed(AttributeOr("dtype", DType::I32))
        .role(Role::Random),
];

fn constant(n: &Args) -> Outcome<Facts> {
    n.require("value");
    Ok(smallvec![n.constant("value").ok_or(Stop::Unknown)?.fact.clone()])
}

fn filled(n: &Args) -> Outcome<Fact> {
    let (dtype, value) = match n.constant("value") {
        Some(value) => (value.fact.dtype, value.fact.single()),
        None => (DType::F32, Scalar::Float(0.0)),
    };
    Ok(generate::fill(dtype, n.spelled(0), value))
}

fn shape_of(n: &Args) -> Outcome<Fact> {
    let Some(dims) = n.shape(0).dims() else { return Ok(generate::shape_of(DType::I64, n.shape(0))) };
    let rank = dims.len() as i64;
    let place = |key, default| match n.int_or(key, default) {
        from_end @ ..0 => (from_end + rank).max(0) as usize,
        place => place.min(rank) as usize,
    };
    Ok(generate::integers(DType::I64, dims.get(place("start", 0)..place("end", rank)).unwrap_or_default()))
}

pub fn range(n: &Args) -> Outcome<Fact> {
    let dtype = n.fact(0).dtype;
    let step = n.optional(2).map_or(Scalar::Int(1).cast(dtype), Fact::single);
    // The length is worked out in double precision, whatever the floats' type.
    let precise = if dtype.is_float() { DType::F64 } else { dtype };
    let range = Fact { dtype, ..generate::range(precise, [n.fact(0).single(), n.fact(1).single(), step])? };
    // A length that the data decides, such as a sum of durations, still equals itself further on.
    Ok(if range.shape.leading().is_some_and(Dim::is_unknown) { Fact::new(dtype, shape![by_data()]) } else { range })
}
