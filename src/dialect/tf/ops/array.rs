//! Ops that reshape, join, pad or reorder a tensor.

use super::prelude::*;
use super::window::layout;
use crate::rules::layout::Image;
use crate::rules::reshape::{self, viewed};
use crate::rules::small::{moved, position};
use crate::rules::{arrange, blocks, join};

pub const OPS: &[Op] = &[
    tensor("Reshape", reshape, FREE).role(Role::Alias),
    tensor("ExpandDims", |n| reshape::unsqueeze(n.tensor(0), &[n.known_scalar(1)?]), FREE).role(Role::Alias),
    tensor("Squeeze", |n| reshape::squeeze(n.tensor(0), n.ints("squeeze_dims")), FREE).role(Role::Alias),
    tensor("EnsureShape", ensure_shape, FREE).role(Role::Alias),
    op("Bitcast", bitcast, FREE).typed(Attribute("type")).role(Role::Alias),
    tensor("Transpose ConjugateTranspose", |n| arrange::transpose(n.tensor(0), &n.vector(1)?), FREE).role(Role::Move),
    tensor("ReverseV2", reverse, FREE).role(Role::Move),
    op("Reverse ReverseSequence Roll DataFormatDimMap", like::<0>, FREE),
    op("DataFormatVecPermute", like::<0>, FREE).fold(fold_format_permutation),
    op("InvertPermutation", like::<0>, FREE).fold(fold_inverse_permutation),
    tensor("Pack", |n| join::stack(n.inputs, n.int_or("axis", 0)), FREE).join(),
    op("ParallelConcat", |n| Ok(n.shape_attr("shape")), FREE),
    tensor("ConcatV2", |n| concat(n, 0..n.last(), n.last()), FREE).join(),
    tensor("Concat", |n| concat(n, 1..n.last() + 1, 0), FREE).join(),
    facts("ConcatOffset", concat_offset, FREE),
    tensor("Tile", |n| arrange::tile(n.tensor(0), &n.vector_of(1, n.rank_or_from(1, 1)?)?), FREE).role(Role::Move),
    tensor("BroadcastTo", |n| rules::broadcast::to(n.tensor(0), &n.vector(1)?), FREE).role(Role::Move),
    tensor("Pad", |n| pad(n, Scalar::Int(0)), FREE).role(Role::Move),
    tensor("PadV2", |n| pad(n, n.fact(2).single()), FREE).role(Role::Move),
    tensor("MirrorPad", |n| pad(n, Scalar::Unknown), FREE),
    op("MirrorPadGrad", unpad, REDUCTION).gradient(),
    op("SpaceToDepth", |n| shuffled(n, blocks::space_to_depth), FREE),
    op("DepthToSpace", |n| shuffled(n, blocks::depth_to_space), FREE),
    op("SpaceToBatchND", |n| space_to_batch(n, &n.vector(1)?, 2), FREE),
    op("SpaceToBatch", |n| space_to_batch(n, &[n.int("block_size").into(); 2], 1), FREE),
    op("BatchToSpaceND", |n| batch_to_space(n, &n.vector(1)?, 2), FREE),
    op("BatchToSpace", |n| batch_to_space(n, &[n.int("block_size").into(); 2], 1), FREE),
    op("TileGrad", untile, REDUCTION).gradient(),
];

pub fn reshape(n: &Args) -> Outcome<Fact> {
    reshape::reshape(n.tensor(0), n.vector(1)?)
}

fn ensure_shape(n: &Args) -> Outcome<Fact> {
    Ok(viewed(n.tensor(0), agree_shapes(n.shape(0), &n.shape_attr("shape"))?))
}

fn bitcast(n: &Args) -> Outcome<Shape> {
    reshape::bitcast(n.shape(0), n.dtype(), n.attrs.dtype("type").unwrap_or_default())
}

fn reverse(n: &Args) -> Outcome<Fact> {
    match n.known_vector(1) {
        Ok(axes) => arrange::reverse(n.tensor(0), &axes),
        Err(_) => Ok(Fact::new(n.dtype(), n.like(0))),
    }
}

fn fold_format_permutation(n: &Args, sizes: &[usize]) -> Option<Values> {
    let x = n.small(0)?;
    let (from, to) = (n.attrs.text("src_format").unwrap_or("NHWC"), n.attrs.text("dst_format").unwrap_or("NCHW"));
    (sizes.first() == Some(&from.len())).then_some(())?;
    tabulate(sizes, |index| x.at(moved(index, 0, from.find(to.chars().nth(index[0])?)?)))
}

fn fold_inverse_permutation(n: &Args, sizes: &[usize]) -> Option<Values> {
    let order = n.fact(0).values()?;
    tabulate(sizes, |index| {
        Some(Scalar::Int(order.iter().position(|&to| position(to) == index.first().copied())? as i64))
    })
}

/// Where each of some shapes starts when they are joined.
fn concat_offset(n: &Args) -> Outcome<Facts> {
    let mut start = Dim::from(0);
    let mut offsets = Facts::new();
    for input in 1..n.inputs.len() {
        let offset = n.fact(input).without_values();
        let (Ok(sizes), Some(axis)) = (n.vector(input), n.scalar(0).get()) else {
            start = ANY;
            offsets.push(offset);
            continue;
        };
        let axis = axis_of(axis, sizes.len())?;
        let mut corner = vec![Scalar::Int(0); sizes.len()];
        corner[axis] = start.into();
        offsets.push(offset.with_values(corner));
        start = start + sizes[axis];
    }
    Ok(offsets)
}

pub fn concat(n: &Args, parts: std::ops::Range<usize>, axis_input: usize) -> Outcome<Fact> {
    join::concat(n.inputs.get(parts).unwrap_or_default(), n.scalar(axis_input))
}

fn pad(n: &Args, filler: Scalar) -> Outcome<Fact> {
    arrange::pad(n.tensor(0), &n.margins(1, n.rank_or_from(1, 2)?)?, filler)
}

fn unpad(n: &Args) -> Outcome<Shape> {
    let rank = n.rank_or_from(1, 2)?;
    Ok(arrange::cropped(&n.ranked(0, rank)?, &n.margins(1, rank)?)?.into())
}

fn shuffled(n: &Args, shuffle: fn(&Image, Dim) -> Outcome<Image>) -> Outcome<Shape> {
    let layout = layout(n, 4)?;
    Ok(layout.join(&shuffle(&layout.split(n.shape(0))?, n.int("block_size").into())?))
}

fn space_to_batch(n: &Args, block: &[Dim], paddings_input: usize) -> Outcome<Shape> {
    blocks::space_to_batch(n.dims(0)?, block, &n.margins(paddings_input, block.len())?)
}

fn batch_to_space(n: &Args, block: &[Dim], crops_input: usize) -> Outcome<Shape> {
    blocks::batch_to_space(n.dims(0)?, block, &n.margins(crops_input, block.len())?)
}

fn untile(n: &Args) -> Outcome<Shape> {
    let dims = n.dims(0)?;
    dims.iter().zip(n.vector_of(1, dims.len())?).map(|(&size, repeats)| exact_quotient(size, repeats)).collect()
}
