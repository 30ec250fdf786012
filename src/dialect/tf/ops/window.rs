//! The attributes of a window that slides over an image, shared by convolutions, pooling and patches.

use super::prelude::*;
use crate::graph::Attrs;
use crate::rules::layout::Layout;
use crate::rules::window::{Padding, Sliding};

pub fn layout(n: &Args, rank: usize) -> Outcome<Layout> {
    match n.text("data_format") {
        "" | "NHWC" | "NDHWC" | "CHANNELS_LAST" => Layout::channels_last(rank),
        "NCHW" | "NCDHW" | "CHANNELS_FIRST" => Layout::channels_first(rank),
        "NCHW_VECT_C" => Err(Stop::Unknown),
        other => contradiction!("`data_format` is {other:?}, which is not a layout"),
    }
}

/// Whether a node that computes has the layout NHWC, by name or by default.
pub fn is_nhwc(op: &str, attrs: Attrs) -> bool {
    const FAMILIES: [&str; 6] = ["AvgPool", "MaxPool", "BiasAdd", "Conv2D", "DepthwiseConv2d", "BatchNorm"];
    let has_no_layout = op.contains("3D") || op.ends_with("WithArgmax") || op.contains("Global") || op == "BiasAddV1";
    let unfused = op.trim_start_matches('_').trim_start_matches("Fused");
    let is_default = || !has_no_layout && FAMILIES.iter().any(|family| unfused.starts_with(family));
    attrs.text("data_format").map_or_else(is_default, |format| format == "NHWC")
}

/// An attribute with a positive integer for each axis of the image, the batch and the channels included.
pub fn per_axis(n: &Args, key: &str, rank: usize) -> Outcome<Dims> {
    match n.ints(key) {
        values if values.len() == rank && values.iter().all(|&value| value > 0) => Ok(n.sizes(key)),
        values => contradiction!("attribute `{key}` must hold {rank} positive integers, not {values:?}"),
    }
}

/// Of an entry per axis, those of the spatial axes.
pub fn spatial(layout: &Layout, entries: Dims) -> Outcome<Dims> {
    Ok(layout.split(&entries.into())?.spatial)
}

pub fn sliding(n: &Args, layout: &Layout) -> Outcome<Sliding> {
    sliding_by(n, layout, per_axis(n, "strides", layout.rank())?)
}

pub fn sliding_by(n: &Args, layout: &Layout, strides: Dims) -> Outcome<Sliding> {
    let rates = if n.has_attr("rates") { "rates" } else { "dilations" };
    let dilations = match n.ints(rates) {
        [] => Dims::new(),
        _ => spatial(layout, per_axis(n, rates, layout.rank())?)?,
    };
    Ok(Sliding { strides: spatial(layout, strides)?, dilations, padding: padding(n, layout)?, ..Sliding::default() })
}

fn padding(n: &Args, layout: &Layout) -> Outcome<Padding> {
    // Kernels with a fused `Pad` have its amounts under another name.
    let is_fused = !n.ints("padding_list").is_empty();
    let pairs = n.ints(if is_fused { "padding_list" } else { "explicit_paddings" });
    match n.text("padding") {
        "SAME" => Ok(Padding::Same),
        "VALID" if !is_fused => Ok(Padding::Valid),
        "VALID" | "EXPLICIT" if pairs.len() == 2 * layout.rank() => {
            let side = |side: usize| spatial(layout, pairs.chunks(2).map(|pair| pair[side].into()).collect());
            Ok(Padding::Explicit { before: side(0)?, after: side(1)? })
        }
        other => {
            contradiction!("`padding` is {other:?}; it must be SAME, VALID, or EXPLICIT with a pair per axis")
        }
    }
}
