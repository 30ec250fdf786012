//! Regions of interest and box suppression.

use super::prelude::*;
use super::resize::{SAMPLE, SETTINGS};
use crate::rules::resize::Interpolation;
use crate::rules::selection;

const ALIGN: Cost = flops("10 per sample; 4 samples per output element unless the node sets their number", aligning);
const SUPPRESSION: Cost = flops("12 × scores × boxes kept per class", |n| {
    Ok(selection::suppression_flops(n.size(1), n.trailing(1), most_kept(n)))
});

pub const OPS: &[Op] = &[
    op("RoiAlign", aligned, ALIGN).slots(SETTINGS),
    op("MaxRoiPool", |n| regions(n, &n.sizes("pooled_shape")), EACH).slots(SETTINGS),
    op("NonMaxSuppression", suppressed, SUPPRESSION).typed(INT64).slots(&[Fixed; 5]),
];

pub const RUNTIME: &[Op] = &[op("CropAndResize", |n| regions(n, &n.vector_of(3, 2)?), SAMPLE).slots(SETTINGS)];

const KEPT_BOXES: &[Output] = &[out("count").typed(INT32), out("boxes"), out("scores"), out("classes").typed(INT32)];
const PADDED_SUPPRESSION: Cost = flops("12 × scores × boxes kept", |n| {
    Ok(selection::suppression_flops(n.size(1), n.fixed::<3>(1)?[1], n.int("max_output_boxes").into()))
});

pub const TENSOR_RT: &[Op] = &[multi("EfficientNMS_TRT", KEPT_BOXES, padded, PADDED_SUPPRESSION).slots(&[Fixed; 3])];

/// How many boxes each image has, and then the boxes, scores and classes, padded to the most that it may have.
fn padded(n: &Args) -> Outcome<Vec<Shape>> {
    let (batch, most) = (n.leading(0), n.int("max_output_boxes"));
    n.listed([shape![batch, 1], shape![batch, most, 4], shape![batch, most], shape![batch, most]])
}

fn regions(n: &Args, size: &[Dim]) -> Outcome<Shape> {
    let [_, channels, _, _] = n.fixed(0)?;
    Ok(shape![n.leading(1), channels, ..size])
}

fn aligned(n: &Args) -> Outcome<Shape> {
    regions(n, &["output_height", "output_width"].map(|key| n.int_or(key, 1).into()))
}

fn aligning(n: &Args) -> Outcome<Count> {
    let stated = n.int_or("sampling_ratio", 0);
    let per_side = Dim::from(if stated > 0 { stated } else { 2 });
    let samples = n.out_size() * per_side * per_side;
    Ok(Interpolation::Linear.flops(samples, 2) + samples)
}

/// For each image and class.
fn most_kept(n: &Args) -> Dim {
    let Some(limit) = n.optional(2) else { return 0.into() };
    match limit.single().int() {
        Some(limit) if limit >= i32::MAX.into() => n.trailing(1),
        _ => tighter(n.scalar(2), n.trailing(1)).max(0),
    }
}

fn suppressed(n: &Args) -> Outcome<Shape> {
    let [batch, classes, _] = n.fixed(1)?;
    Ok(shape![Dim::at_most(batch * classes * most_kept(n)), 3])
}
