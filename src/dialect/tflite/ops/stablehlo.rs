//! The StableHLO ops that have no plain counterpart. Those that combine values are taken to spend 1 FLOP on a pair.

use super::prelude::*;
use crate::rules::contraction::{self, Contraction};
use crate::rules::layout::Layout;
use crate::rules::reduction::Reduction;
use crate::rules::slice::{self, Range};
use crate::rules::window::{Padding, Sliding};
use crate::rules::{arrange, generate, join, pooling, reshape, selection, xla};

const WINDOWS: &str = "window × output elements";
const POOL: Cost = flops(WINDOWS, |n| Ok(pooling::flops(&n.sizes("window"), n.out_size()))).of(Kind::Pooling);
const LISTED_POOL: Cost = flops(WINDOWS, |n| Ok(pooling::flops(&n.vector(2)?, n.out_size()))).of(Kind::Pooling);
const SORTING: Cost = flops("log2(length + 1) per element", |n| {
    let dims = n.dims(0)?;
    Ok(selection::top_k_flops(n.size(0), dims[axis_of(n.int_or("axis", 0), dims.len())?]))
});
const SCATTERING: Cost = flops("1 per update", |n| Ok(n.size(n.last())));
const PRODUCT: Cost = macs("MACs = output elements × summed sizes", |n| Ok(dot(n)?.macs));
const CONVOLUTION: Cost = macs("MACs = output elements × filter window × input channels per group", |n| {
    convolution(n)?.macs(n.shape(0), n.shape(1))
})
.of(Kind::Convolution);

pub const OPS: &[Op] = &[
    tensor("STABLEHLO_RESHAPE", |n| reshape::reshape(n.tensor(0), stated(n)?), FREE).role(Role::Alias),
    op("STABLEHLO_BROADCAST_IN_DIM", |n| Ok(stated(n)?.into()), FREE).role(Role::Move),
    tensor("STABLEHLO_IOTA", iota, FREE),
    tensor("STABLEHLO_TRANSPOSE", |n| arrange::transpose(n.tensor(0), &n.sizes("axes")), FREE).role(Role::Move),
    tensor("STABLEHLO_CONCATENATE", |n| join::concat(n.inputs, n.int_or("axis", 0).into()), FREE).join(),
    op("STABLEHLO_PAD", pad, FREE).role(Role::Move),
    tensor("STABLEHLO_SLICE", ranges, FREE).role(Role::Lookup),
    op("STABLEHLO_DYNAMIC_SLICE", |n| Ok(n.sizes("slice_sizes").into()), FREE).role(Role::Lookup),
    op("STABLEHLO_DYNAMIC_UPDATE_SLICE", like::<0>, FREE),
    op("STABLEHLO_GATHER", gather, FREE).slots(&[Table]).role(Role::Lookup),
    multi("STABLEHLO_SCATTER", |n| each_output(n, n.like(0)), SCATTERING),
    multi("STABLEHLO_SORT", |n| each_output(n, n.like(0)), SORTING),
    multi("STABLEHLO_REDUCE", reduce, REDUCTION),
    multi("STABLEHLO_REDUCE_WINDOW", reduce_window, POOL),
    op("REDUCE_WINDOW", reduce_listed_window, LISTED_POOL),
    multi("STABLEHLO_RNG_BIT_GENERATOR", |n| Ok(vec![n.like(0), recorded(n, 1)]), FREE).role(Role::Random),
    op("STABLEHLO_DOT_GENERAL", |n| Ok(dot(n)?.shape), PRODUCT).slots(&[Factor, Kernel]),
    op("STABLEHLO_CONVOLUTION", |n| convolution(n)?.shape(n.shape(0), n.shape(1)), CONVOLUTION)
        .slots(&[Factor, Kernel]),
];

/// The shape of a result is part of such an op, so it holds whatever the inputs are.
fn stated(n: &Args) -> Outcome<Dims> {
    Ok(dims_of(&recorded(n, 0))?.into())
}

fn each_output(n: &Args, shape: Shape) -> Outcome<Vec<Shape>> {
    Ok(vec![shape; output_count(n)])
}

fn iota(n: &Args) -> Outcome<Fact> {
    let dims = stated(n)?;
    let axis = axis_of(n.int_or("axis", 0), dims.len())?;
    Ok(generate::iota(output_dtype(n), dims.into(), axis))
}

fn pad(n: &Args) -> Outcome<Shape> {
    let rates: Dims = n.sizes("interior").iter().map(|&holes| holes + 1).collect();
    let margins: Vec<_> = n.sizes("low").into_iter().zip(n.sizes("high")).map(Into::into).collect();
    Ok(arrange::padded(&xla::spaced(n.dims(0)?, &rates), &margins)?.into())
}

fn ranges(n: &Args) -> Outcome<Fact> {
    let bounds = n.sizes("starts").into_iter().zip(n.sizes("limits")).zip(n.sizes("strides"));
    let ranges = bounds.map(|((begin, end), step)| Range { begin: Some(begin), end: Some(end), step });
    slice::along(n.tensor(0), (0..).zip(ranges))
}

fn gather(n: &Args) -> Outcome<Shape> {
    let gather = xla::Gather {
        offset_axes: n.ints("offset_dims"),
        dropped_axes: n.ints("collapsed_slice_dims"),
        coordinate_axis: n.int_or("index_vector_dim", 0),
        slice: &n.sizes("slice_sizes"),
    };
    gather.shape(n.dims(1)?)
}

fn reduce(n: &Args) -> Outcome<Vec<Shape>> {
    each_output(n, Reduction { axes: Some(n.ints("axes")), keeps_axes: false }.shape(n.dims(0)?)?)
}

fn padded_sliding(n: &Args) -> Sliding {
    let (strides, dilations, padding) = (n.sizes("strides"), n.sizes("dilations"), n.sizes("padding"));
    Sliding { strides, dilations, padding: Padding::from_pairs(&padding), may_be_empty: true, ..Sliding::default() }
}

fn reduce_window(n: &Args) -> Outcome<Vec<Shape>> {
    let base = xla::spaced(n.dims(0)?, &n.sizes("base_dilations"));
    each_output(n, padded_sliding(n).positions(&base, &n.sizes("window"))?.into())
}

/// It takes its window, strides and dilations as inputs.
fn reduce_listed_window(n: &Args) -> Outcome<Shape> {
    let sliding = Sliding { strides: n.vector(3)?, dilations: n.vector(4)?, may_be_empty: true, ..Sliding::default() };
    Ok(sliding.positions(n.dims(0)?, &n.vector(2)?)?.into())
}

fn dot(n: &Args) -> Outcome<Contraction> {
    let factor =
        |dims, batch, summed| contraction::Factor { dims, batch_axes: n.ints(batch), summed_axes: n.ints(summed) };
    contraction::general(factor(n.dims(0)?, "lhs_batch", "lhs_summed"), factor(n.dims(1)?, "rhs_batch", "rhs_summed"))
}

fn convolution(n: &Args) -> Outcome<xla::Convolution> {
    let layout = |batch, spatial, channels| Layout::new(n.int_or(batch, 0), n.ints(spatial), n.int_or(channels, 0));
    Ok(xla::Convolution {
        input: layout("input_batch", "input_spatial", "input_feature")?,
        filter: layout("kernel_output", "kernel_spatial", "kernel_input")?,
        output: layout("output_batch", "output_spatial", "output_feature")?,
        sliding: padded_sliding(n),
        input_dilations: n.sizes("base_dilations"),
        batch_groups: n.int_or("batch_groups", 1).into(),
        signs: xla::Signs::default(),
    })
}
