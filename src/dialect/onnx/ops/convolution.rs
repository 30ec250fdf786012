//! Convolutions.

use super::matmul::LAYER;
use super::prelude::*;
use crate::rules::convolution::{self, Filter};
use crate::rules::layout::Layout;
use crate::rules::resize::Interpolation;
use crate::rules::window::{Padding, Sliding};

const TAPS: &str = "MACs = output elements × filter window × input channels per group";
const BIASED: &str =
    "MACs = output elements × filter window × input channels per group; 1 per output element for a bias";

const PLAIN: Cost = macs(BIASED, taps::<1>).plus(|n| Ok(n.added(&[2]))).of(Kind::Convolution);
const FUSED: Cost = macs("those of Conv; 1 per output element each for an added input and an activation", taps::<1>)
    .plus(|n| Ok(n.added(&[2, 3]) + n.out_size() * usize::from(n.has_attr("activation"))))
    .of(Kind::Convolution);
const DEFORMED: Cost = macs("those of Conv; a linear interpolation per tap and input channel", taps::<1>)
    .plus(|n| Ok(n.added(&[3]) + deformation(n)?))
    .of(Kind::Convolution);
const CAUSAL: Cost = macs(BIASED, |n| Ok(n.out_size() * Count::product(n.after(1, 1)?)))
    .plus(|n| Ok(n.added(&[2])))
    .of(Kind::Convolution);

const QUANTIZED: &[Slot] = &[Factor, Fixed, Fixed, Kernel, Fixed, Fixed, Fixed, Fixed, Bias];

pub const OPS: &[Op] = &[
    op("Conv", convolve::<1>, PLAIN).slots(LAYER),
    op("ConvTranspose", |n| transposed(n, sliding(n)?), spreading::<2>()).slots(LAYER),
    op("DeformConv", convolve::<1>, DEFORMED).slots(&[Factor, Kernel, Fixed, Bias, Fixed]),
    op("ConvInteger", convolve::<1>, integer::<1>()).typed(INT32).slots(&[Factor, Kernel, Fixed, Fixed]),
    quantized("QLinearConv"),
    causal("CausalConvWithState"),
];

pub const RUNTIME: &[Op] = &[
    op("FusedConv NhwcConv NhwcFusedConv", convolve::<1>, FUSED).slots(LAYER),
    quantized("com.microsoft.QLinearConv"),
    causal("com.microsoft.CausalConvWithState"),
    op("ConvTransposeWithDynamicPads", transposed_by_input, spreading::<3>()).slots(&[Factor, Kernel, Fixed, Bias]),
];

const fn integer<const FILTER: usize>() -> Cost {
    macs(TAPS, taps::<FILTER>).of(Kind::Convolution)
}

const fn spreading<const BIAS: usize>() -> Cost {
    macs("those of the forward convolution; 1 per output element for a bias", |n| Ok(filter(n, 1)?.macs(n.size(0))))
        .plus(|n| Ok(n.added(&[BIAS])))
        .of(Kind::Convolution)
}

const fn quantized(name: &'static str) -> Op {
    op(name, convolve::<3>, integer::<3>()).typed(Input(7)).slots(QUANTIZED)
}

const fn causal(name: &'static str) -> Op {
    multi(name, &[], with_state, CAUSAL).slots(&[Factor, Kernel, Bias, Fixed])
}

pub fn layout(n: &Args, rank: usize) -> Outcome<Layout> {
    let is_channels_last = n.op.starts_with("Nhwc") || n.op.ends_with("NHWC") || n.flag("channels_last");
    if is_channels_last { Layout::channels_last(rank) } else { Layout::channels_first(rank) }
}

pub fn sliding(n: &Args) -> Outcome<Sliding> {
    let padding = match n.text_or("auto_pad", "NOTSET") {
        "NOTSET" | "" => Padding::from_halves(&n.sizes("pads")),
        "SAME_UPPER" | "SAME_LOWER" => Padding::Same,
        "VALID" => Padding::Valid,
        other => contradiction!("{other:?} is no kind of padding"),
    };
    let (strides, dilations) = (n.sizes("strides"), n.sizes("dilations"));
    Ok(Sliding { strides, dilations, padding, rounds_up: n.flag("ceil_mode"), may_be_empty: false })
}

/// Only `NhwcConv` has the filter's channels last too.
fn filter(n: &Args, input: usize) -> Outcome<Filter> {
    let rank = n.shape(input).rank().or(n.shape(0).rank()).ok_or(Stop::Unknown)?;
    let layout = if n.op == "NhwcConv" { Layout::channels_last(rank) } else { Layout::channels_first(rank) };
    Filter::laid_out(&layout?, n.shape(input))
}

fn taps<const FILTER: usize>(n: &Args) -> Outcome<Count> {
    Ok(filter(n, FILTER)?.macs(n.out_size()))
}

fn groups(n: &Args) -> Dim {
    n.int_or("group", 1).into()
}

fn convolve<const FILTER: usize>(n: &Args) -> Outcome<Shape> {
    let filter = filter(n, FILTER)?;
    let layout = layout(n, filter.window.len() + 2)?;
    Ok(layout.join(&convolution::grouped(&layout.split(n.shape(0))?, &filter, groups(n), &sliding(n)?)?))
}

fn transposed(n: &Args, sliding: Sliding) -> Outcome<Shape> {
    let filter = filter(n, 1)?;
    let layout = layout(n, filter.window.len() + 2)?;
    let x = layout.split(n.shape(0))?;
    let spread = |sliding| convolution::transposed(&x, &filter, groups(n), sliding, &n.sizes("output_padding"));
    let mut y = spread(&sliding)?;
    let unpadded = Sliding { padding: Padding::Valid, ..sliding.clone() };
    // Padding only cuts, so a window that is shorter than its stride leaves the output short.
    if sliding.padding == Padding::Same {
        for (size, whole) in y.spatial.iter_mut().zip(spread(&unpadded)?.spatial) {
            *size = (*size).min(whole);
        }
    }
    let stated = n.sizes("output_shape");
    if let Some(skipped) = stated.len().checked_sub(y.spatial.len()) {
        y.spatial = stated[skipped..].into();
    }
    Ok(layout.join(&y))
}

fn transposed_by_input(n: &Args) -> Outcome<Shape> {
    let pads = if n.has(2) { n.vector(2)? } else { Dims::new() };
    transposed(n, Sliding { padding: Padding::from_halves(&pads), ..sliding(n)? })
}

/// Each tap of each input channel is sampled between its neighbours.
fn deformation(n: &Args) -> Outcome<Count> {
    let (filter, positions) = (filter(n, 1)?, after(n.out_dims(0)?, 2)?);
    let samples = Count::product(positions) * n.leading(0) * Count::product(&filter.window) * filter.inputs * groups(n);
    Ok(Interpolation::Linear.flops(samples, positions.len()))
}

/// The state is the end of the input, along its length, that the next run's windows reach back to.
fn with_state(n: &Args) -> Outcome<Vec<Shape>> {
    if n.flag("input_channels") {
        return Err(Stop::Unknown);
    }
    let mut state = Dims::from_slice(n.dims(0)?);
    let (channels, length) = match state[..] {
        [_, _, ref channels @ ..] if n.flag("channels_last") => (Dim::product(channels), 1),
        [_, channels, .., _] => (channels, state.len() - 1),
        _ => contradiction!("the input must have a batch, channels and a length"),
    };
    agree(channels, n.leading(1), "the channels of the input and the filter")?;
    state[length] = (n.trailing(1) - 1) * n.int_or("dilation", 1);
    // onnxruntime can keep the state in other forms, and then gives it as it takes it.
    let has_own_form = n.flag("state_window") || n.flag("state_length") || n.int_or("state_channels_last", -1) >= 0;
    let state = if has_own_form { n.state_like(3) } else { state.into() };
    n.listed([n.like(0), state, shape![n.leading(0), n.int_or("state_update_capacity", 0), channels]])
}
