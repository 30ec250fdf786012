//! XLA's operations as TensorFlow ops, which older JAX exports and sharded models hold.

use super::axis_numbers::{self, DotAxes, GatherAxes, XLA_CONVOLUTION};
use super::convolution::FORWARD;
use super::prelude::*;
use crate::rules::arrange::{margins_from_halves, padded};
use crate::rules::contraction::{self, Contraction};
use crate::rules::selection::top_k_flops;
use crate::rules::window::{Padding, Sliding};
use crate::rules::xla::{Convolution, Gather, spaced};

const RESULT: Typing = Attribute("preferred_element_type");
const DOT: Cost = macs("MACs = output elements × inner size", |n| Ok(dot(n)?.macs));
const CONVOLUTION: Cost = macs(FORWARD.text, |n| convolution(n)?.macs(n.shape(0), n.shape(1)));
const SORTING: &str = "log2(length + 1) per element";
const SORT: Cost = flops(SORTING, |n| Ok(top_k_flops(n.size(0), n.trailing(0))));
const SORT_ALONG: Cost = flops(SORTING, |n| {
    let dims = n.dims(0)?;
    Ok(top_k_flops(n.size(0), dims[axis_of(n.known_scalar(n.last())?, dims.len())?]))
});
const WINDOWS: Cost = flops("window × output elements", |n| Ok(rules::pooling::flops(&n.vector(2)?, n.out_size())));
const SPREAD: Cost = flops("(window + 1) × pooled elements", |n| Ok((Count::product(&n.vector(1)?) + 1) * n.size(4)));

pub const OPS: &[Op] = &[
    op("XlaDot XlaDotV2", |n| Ok(dot(n)?.shape), DOT).typed(RESULT).slots(&[Factor, Kernel]),
    op("XlaConv XlaConvV2", |n| convolution(n)?.shape(n.shape(0), n.shape(1)), CONVOLUTION)
        .typed(RESULT)
        .slots(&[Factor, Kernel]),
    op("XlaGather", gather, FREE).slots(&[Table]).role(Role::Lookup),
    op("XlaScatter", like::<0>, per_input!(1, 2)),
    op("XlaDynamicSlice", spelled::<2>, FREE).role(Role::Lookup),
    op("XlaDynamicUpdateSlice", like::<0>, FREE),
    op("XlaPad", pad, FREE).role(Role::Move),
    op("XlaReducePrecision", like::<0>, FREE).role(Role::Move),
    op("XlaReduce", reduce, REDUCTION),
    facts("XlaVariadicReduce XlaVariadicReduceV2", reduce_each, REDUCTION),
    op("XlaReduceWindow", reduce_windows, WINDOWS),
    op("XlaSelectAndScatter", like::<0>, SPREAD).gradient(),
    op("XlaSort", like::<0>, SORT),
    facts("XlaKeyValueSort", |n| Ok(sorted(n, 2)), SORT).outputs(&[out("sorted_keys"), out("sorted_values")]),
    facts("XlaVariadicSort", |n| Ok(sorted(n, n.last())), SORT_ALONG),
    multi(
        "XlaRngBitGenerator",
        &[out("output_key").typed(Is(DType::U64)), out("output").typed(AttributeOr("dtype", DType::U64))],
        |n| Ok(vec![n.like(1), n.spelled(2)]),
        FREE,
    ),
];

fn dot(n: &Args) -> Outcome<Contraction> {
    let axes: DotAxes = axis_numbers::decode(n)?;
    let left = contraction::Factor { dims: n.dims(0)?, batch_axes: &axes.left_batch, summed_axes: &axes.left_summed };
    let right =
        contraction::Factor { dims: n.dims(1)?, batch_axes: &axes.right_batch, summed_axes: &axes.right_summed };
    contraction::general(left, right)
}

fn sliding(n: &Args, [strides, padding, dilations]: [usize; 3]) -> Outcome<Sliding> {
    let padding = Padding::from_pairs(&n.vector(padding)?);
    let (strides, dilations) = (n.vector(strides)?, n.vector(dilations)?);
    Ok(Sliding { strides, dilations, padding, rounds_up: false, may_be_empty: true })
}

fn convolution(n: &Args) -> Outcome<Convolution> {
    let [input, filter, output] = axis_numbers::layouts(n, XLA_CONVOLUTION)?;
    let (input_dilations, batch_groups) = (n.vector(4)?, n.int_or("batch_group_count", 1).into());
    Ok(Convolution {
        input,
        filter,
        output,
        sliding: sliding(n, [2, 3, 5])?,
        input_dilations,
        batch_groups,
        signs: Default::default(),
    })
}

fn gather(n: &Args) -> Outcome<Shape> {
    let axes: GatherAxes = axis_numbers::decode(n)?;
    let (slice, dropped_axes) = (&n.vector(2)?, &[axes.collapsed, axes.operand_batch].concat());
    Gather { offset_axes: &axes.offsets, dropped_axes, coordinate_axis: axes.coordinates, slice }.shape(n.dims(1)?)
}

/// Input 4 has the padding between the elements.
fn pad(n: &Args) -> Outcome<Shape> {
    let dims = n.dims(0)?;
    let rates: Dims = n.vector_of(4, dims.len())?.iter().map(|&holes| holes + 1).collect();
    let amounts = [&n.vector_of(2, dims.len())?[..], &n.vector_of(3, dims.len())?].concat();
    Ok(padded(&spaced(dims, &rates), &margins_from_halves(&amounts))?.into())
}

fn reduce(n: &Args) -> Outcome<Shape> {
    let dims = n.dims(0)?;
    Ok(without_axes(dims, &axes_of(n.ints("dimensions_to_reduce"), dims.len())?).into())
}

/// The inputs are some operands, and then the first value for each.
fn reduce_each(n: &Args) -> Outcome<Facts> {
    let shape = reduce(n)?;
    Ok((0..n.inputs.len() / 2).map(|input| Fact::new(n.fact(input).dtype, shape.clone())).collect())
}

fn reduce_windows(n: &Args) -> Outcome<Shape> {
    Ok(sliding(n, [3, 6, 5])?.positions(&spaced(n.dims(0)?, &n.vector(4)?), &n.vector(2)?)?.into())
}

fn sorted(n: &Args, operands: usize) -> Facts {
    (0..operands).map(|input| n.fact(input).without_values()).collect()
}
