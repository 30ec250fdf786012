//! Ops that reshape, join, cut, pad or reorder a tensor.

use super::prelude::*;
use crate::rules::arrange::{self, Margins, margins_from_pairs};
use crate::rules::layout::Image;
use crate::rules::slice::{self, Masks};
use crate::rules::window::dilated;
use crate::rules::{blocks, join, reshape};

const ACTIVATION: Cost = flops("1 per output element for a fused activation, else 0", activation_flops);

pub const OPS: &[Op] = &[
    tensor("RESHAPE", |n| reshape::reshape(n.tensor(0), target_shape(n)?), FREE).role(Role::Alias),
    tensor("EXPAND_DIMS", |n| reshape::unsqueeze(n.tensor(0), &[n.known_scalar(1)?]), FREE).role(Role::Alias),
    tensor("SQUEEZE", |n| reshape::squeeze(n.tensor(0), n.ints("squeeze_dims")), FREE).role(Role::Alias),
    op("BITCAST", |n| reshape::bitcast(n.shape(0), n.fact(0).dtype, output_dtype(n)), FREE).role(Role::Alias),
    tensor("TRANSPOSE", |n| arrange::transpose(n.tensor(0), &n.vector(1)?), FREE).role(Role::Move),
    tensor("REVERSE_V2", reverse, FREE).role(Role::Move),
    op("REVERSE_SEQUENCE MATRIX_SET_DIAG DYNAMIC_UPDATE_SLICE", like::<0>, FREE),
    op("MATRIX_DIAG", |n| Ok(shape![..n.dims(0)?, n.trailing(0)]), FREE),
    tensor("PACK", |n| join::stack(n.inputs, n.int_or("axis", 0)), FREE).join(),
    tensor("CONCATENATION", concatenation, ACTIVATION).join(),
    tensor("TILE", |n| arrange::tile(n.tensor(0), &n.vector_of(1, n.dims(0)?.len())?), FREE).role(Role::Move),
    tensor("BROADCAST_TO", |n| rules::broadcast::to(n.tensor(0), &n.vector(1)?), FREE).role(Role::Move),
    tensor("PAD PADV2", |n| pad(n, n.optional(2).map_or(Scalar::Int(0), Fact::single)), FREE).role(Role::Move),
    tensor("MIRROR_PAD", |n| pad(n, Scalar::Unknown), FREE),
    op("DILATE", dilate, FREE),
    op("SPACE_TO_DEPTH", |n| shuffled(n, blocks::space_to_depth), FREE),
    op("DEPTH_TO_SPACE", |n| shuffled(n, blocks::depth_to_space), FREE),
    op("SPACE_TO_BATCH_ND", |n| rebatched(n, blocks::space_to_batch), FREE),
    op("BATCH_TO_SPACE_ND", |n| rebatched(n, blocks::batch_to_space), FREE),
    tensor("SLICE", block, FREE).role(Role::Lookup),
    tensor("STRIDED_SLICE", strided, FREE).role(Role::Lookup),
    tensors("SPLIT", |n| join::split_evenly(n.tensor(1), n.scalar(0), output_count(n)), FREE).role(Role::Move),
    tensors("SPLIT_V", split_by_lengths, FREE).role(Role::Move),
    tensors("UNPACK", |n| join::unstack(n.tensor(0), n.int_or("axis", 0), output_count(n)), FREE).role(Role::Move),
];

/// The second input if that is a vector, and otherwise the option, where `[0]` once stood for a scalar. The runtime
/// also prefers the option to a vector that is not of int32.
fn target_shape(n: &Args) -> Outcome<Dims> {
    let is_vector = n.has(1) && n.shape(1).rank().is_none_or(|rank| rank == 1);
    if is_vector && (n.fact(1).dtype == DType::I32 || n.ints("new_shape").is_empty()) {
        return n.vector(1);
    }
    Ok(if n.ints("new_shape") == [0] { Dims::new() } else { n.sizes("new_shape") })
}

fn reverse(n: &Args) -> Outcome<Fact> {
    n.known_vector(1).map_or_else(|_| Ok(n.tensor(0).without_values()), |axes| arrange::reverse(n.tensor(0), &axes))
}

fn concatenation(n: &Args) -> Outcome<Fact> {
    let joined = join::concat(n.inputs, n.int_or("axis", 0).into())?;
    Ok(if has_activation(n) { joined.without_values() } else { joined })
}

fn margins(n: &Args, input: usize, axes: usize) -> Outcome<Vec<Margins>> {
    Ok(margins_from_pairs(&n.vector_of(input, 2 * axes)?))
}

fn pad(n: &Args, filler: Scalar) -> Outcome<Fact> {
    arrange::pad(n.tensor(0), &margins(n, 1, n.dims(0)?.len())?, filler)
}

fn dilate(n: &Args) -> Outcome<Shape> {
    let dims = n.dims(0)?;
    Ok(dims.iter().zip(n.vector_of(1, dims.len())?).map(|(&size, rate)| dilated(size, rate)).collect())
}

fn shuffled(n: &Args, shuffle: fn(&Image, Dim) -> Outcome<Image>) -> Outcome<Shape> {
    Ok(image_shape(&shuffle(&image(n, 0, 2)?, n.int("block_size").into())?))
}

/// Takes the input's sizes, the block and the margins.
type Rebatching = fn(&[Dim], &[Dim], &[Margins]) -> Outcome<Shape>;

fn rebatched(n: &Args, rule: Rebatching) -> Outcome<Shape> {
    let block = n.vector(1)?;
    rule(n.dims(0)?, &block, &margins(n, 2, block.len())?)
}

fn block(n: &Args) -> Outcome<Fact> {
    let rank = n.dims(0)?.len();
    slice::block(n.tensor(0), &n.vector_of(1, rank)?, &n.vector_of(2, rank)?)
}

fn strided(n: &Args) -> Outcome<Fact> {
    let [from_start, to_end, ellipsis, new_axis, shrink] =
        ["begin_mask", "end_mask", "ellipsis_mask", "new_axis_mask", "shrink_axis_mask"].map(|key| n.int_or(key, 0));
    let begin = n.vector(1)?;
    let (end, strides) = (n.vector_of(2, begin.len())?, n.vector_of(3, begin.len())?);
    let masks = Masks { from_start, to_end, ellipsis, new_axis, shrink };
    if !n.flag("offset") {
        return slice::subscript(n.tensor(0), &masks.items(&begin, &end, &strides));
    }
    // `end` then holds lengths, which the runtime takes as they are wherever the slice starts, and whatever the masks.
    let lengths: Dims = end.iter().zip(&strides).map(|(&span, &step)| slice::steps(0.into(), span, step)).collect();
    let ones = Dims::from_elem(1.into(), begin.len());
    let items = Masks { from_start: -1, to_end: 0, ..masks }.items(&begin, &lengths, &ones);
    Ok(slice::subscript(n.tensor(0), &items)?.without_values())
}

fn split_by_lengths(n: &Args) -> Outcome<Vec<Fact>> {
    join::split(n.tensor(0), n.scalar(2), &n.vector_of(1, output_count(n))?)
}
