//! The ops of QONNX, in which Brevitas and QKeras export networks of few bits. The values stay floats.

use super::convolution::sliding;
use super::matmul::{LAYER, PLAIN, shape};
use super::pooling::{POOL, pool};
use super::prelude::*;
use crate::rules::layout::Layout;
use crate::rules::pooling;
use crate::rules::selection::search_flops;
use crate::rules::window::{Padding, Sliding};

const THRESHOLDS: Cost =
    flops("log2(thresholds + 1) per element", |n| Ok(search_flops(n.size(0), (n.trailing(1) + 1).into())));
const SQUARE_POOL: Cost =
    flops("window × output elements", |n| Ok(pooling::flops(&square(n, "kernel"), n.out_size()))).of(Kind::Pooling);

/// Scales, zero points, bit widths and thresholds follow the data.
const SETTINGS: &[Slot] = &[Data, Fixed, Fixed, Fixed, Fixed, Fixed];

pub const OPS: &[Op] = &[
    op("FloatQuant IntQuant Quant Trunc", like::<0>, SIMULATED_QUANTIZATION).slots(SETTINGS).role(Role::Move),
    op("BipolarQuant", like::<0>, per_output!(2, "the sign and the scale")).slots(SETTINGS).role(Role::Move),
    op("MultiThreshold", like::<0>, THRESHOLDS).slots(SETTINGS).role(Role::Move),
    op("XnorPopcountMatMul", shape::<1>, PLAIN).slots(LAYER),
    op("Im2Col", patches, FREE),
    op("MaxPoolNHWC", pool, POOL),
    op("QuantAvgPool2d", square_pool, SQUARE_POOL),
];

fn patches(n: &Args) -> Outcome<Shape> {
    let layout = Layout::channels_last(4)?;
    let padding = Padding::from_halves(&n.sizes("pad_amount"));
    let sliding = Sliding { strides: n.sizes("stride"), padding, ..sliding(n)? };
    Ok(layout.join(&pooling::patches(&layout.split(n.shape(0))?, &n.sizes("kernel_size"), &sliding)?))
}

fn square(n: &Args, key: &str) -> Dims {
    Dims::from_elem(n.int(key).into(), 2)
}

fn square_pool(n: &Args) -> Outcome<Shape> {
    let layout = if n.text("data_layout") == "NHWC" { Layout::channels_last(4)? } else { Layout::channels_first(4)? };
    let sliding = Sliding { strides: square(n, "stride"), ..Sliding::default() };
    Ok(layout.join(&pooling::pooled(&layout.split(n.shape(0))?, &square(n, "kernel"), &sliding)?))
}
