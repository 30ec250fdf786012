//! Layers that move data.

use super::prelude::*;
use super::preprocessing::{INTERPOLATED, interpolation_flops};
use crate::rules::{arrange, reshape};

/// The op that puts a sequence's steps into the batch, for a TimeDistributed layer.
pub const STEPS_TO_BATCH: &str = "StepsToBatch";

pub const OPS: &[Op] = &[
    op("Reshape", reshaped, FREE).role(Role::Alias),
    op("Flatten", |n| Ok(shape![n.leading(0), n.shape(0).dims().map_or(Ok(ANY), flat)?]), FREE).role(Role::Alias),
    op("Permute", permuted, FREE).role(Role::Move),
    op("RepeatVector", |n| with_axis(&n.ranked(0, 2)?, 1, size(n, "n")), FREE),
    op(
        "ZeroPadding1D ZeroPadding2D ZeroPadding3D",
        |n| with_spatial(n, |sizes| arrange::padded(sizes, &margins(n, "padding"))),
        FREE,
    ),
    op(
        "Cropping1D Cropping2D Cropping3D",
        |n| with_spatial(n, |sizes| arrange::cropped(sizes, &margins(n, "cropping"))),
        FREE,
    ),
    op(
        "UpSampling1D UpSampling2D UpSampling3D",
        upsampled,
        flops(INTERPOLATED, |n| interpolation_flops(n, n.text_or("interpolation", "nearest"))),
    ),
    op(STEPS_TO_BATCH, |n| Ok(shape![Dim::product(&steps(n, 0)?), ..n.after(0, 2)?]), FREE).role(Role::Alias),
    op("TimeDistributed", |n| Ok(shape![..steps(n, 1)?, ..n.after(0, 1)?]), FREE).role(Role::Alias),
];

fn flat(dims: &[Dim]) -> Outcome<Dim> {
    Ok(Dim::product(after(dims, 1)?))
}

/// The batch and the number of steps.
fn steps(n: &Args, input: usize) -> Outcome<[Dim; 2]> {
    match *n.dims(input)? {
        [batch, steps, ..] => Ok([batch, steps]),
        _ => contradiction!("the input must have a batch and steps"),
    }
}

fn reshaped(n: &Args) -> Outcome<Shape> {
    let elements = n.shape(0).dims().map_or(Ok(ANY), flat)?;
    let target = reshape::resolved(elements, per_axis(n, "target_shape", 1))?;
    Ok(shape![n.leading(0), ..dims_of(&target)?])
}

fn permuted(n: &Args) -> Outcome<Shape> {
    let order: Dims = [0.into()].into_iter().chain(per_axis(n, "dims", 1)).collect();
    Ok(arrange::transpose(n.fact(0), &order)?.shape)
}

/// One amount for all sides, one for both sides of each axis, or a pair for each.
fn margins(n: &Args, key: &str) -> Vec<arrange::Margins> {
    let amounts = per_axis(n, key, 2 * spatial_axes(n));
    if amounts.len() == spatial_axes(n) {
        return amounts.iter().map(|&amount| [amount; 2]).collect();
    }
    arrange::margins_from_pairs(&amounts)
}

fn upsampled(n: &Args) -> Outcome<Shape> {
    with_spatial(n, |sizes| {
        let factors = per_axis(n, "size", sizes.len());
        if factors.len() != sizes.len() {
            contradiction!("`size` must have a factor for each of {} axes", sizes.len());
        }
        Ok(sizes.iter().zip(factors).map(|(&size, factor)| size * factor).collect())
    })
}
