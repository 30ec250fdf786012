//! Convolutions of every kind.

use super::activation::activated;
use super::dense::AFFINE;
use super::prelude::*;
use crate::rules::convolution::{self, Filter};

const KERNEL: usize = 1;

pub const OPS: &[Op] = &[
    op(
        "Conv1D Conv2D Conv3D",
        |n| convolved(n, &grouped(n)?),
        products(
            "MACs = output elements × window × channels per group (+ kernel × LoRA rank); then bias and activation",
            |n| {
                let filter = grouped(n)?;
                Ok(adapted(n, filter.macs(computed(n, &slid(n, &filter)?)), filter.elements()))
            },
        )
        .of(Kind::Convolution)
        .plus(|n| Ok(finish(n)? + adapter_flops(n, grouped(n)?.elements())))
        .keeping(before_activation),
    )
    .typed(FLOAT_POLICY)
    .slots(AFFINE),
    op(
        "LocallyConnected1D LocallyConnected2D",
        |n| convolved(n, &unshared(n)?),
        macs("MACs = output elements × window × input channels; then bias and activation", |n| {
            Ok(unshared(n)?.macs(n.out_size()))
        })
        .of(Kind::Convolution)
        .plus(finish),
    )
    .typed(FLOAT_POLICY)
    .slots(AFFINE),
    op(
        "DepthwiseConv1D DepthwiseConv2D",
        |n| convolved(n, &depthwise(n)?),
        macs("MACs = output elements × window; then bias and activation", depthwise_macs)
            .of(Kind::Convolution)
            .plus(finish),
    )
    .typed(FLOAT_POLICY)
    .slots(AFFINE),
    op(
        "SeparableConv1D SeparableConv2D",
        separable,
        products("MACs = positions × depthwise channels × (window + filters); then bias and activation", two_products)
            .of(Kind::Convolution)
            .plus(finish)
            .keeping(|n| Ok(slid(n, &depthwise(n)?)?.elements() + before_activation(n)?)),
    )
    .typed(FLOAT_POLICY)
    .slots(&[Data, Kernel, Kernel, Bias]),
    op(
        "Conv1DTranspose Conv2DTranspose Conv3DTranspose",
        transposed,
        macs("MACs = input elements × window × filters; then bias and activation", |n| {
            Ok(undone(n)?.macs(image(n)?.elements()))
        })
        .of(Kind::Convolution)
        .plus(finish),
    )
    .typed(FLOAT_POLICY)
    .slots(AFFINE),
];

fn finish(n: &Args) -> Outcome<Count> {
    Ok(epilogue(n, n.flag_or("use_bias", true)))
}

fn convolved(n: &Args, filter: &Filter) -> Outcome<Shape> {
    activated(n, layout(n)?.join(&slid(n, filter)?))
}

fn slid(n: &Args, filter: &Filter) -> Outcome<Image> {
    convolution::forward(&image(n)?, filter, &sliding(n)?)
}

fn grouped(n: &Args) -> Outcome<Filter> {
    let per_group = exact_quotient(image(n)?.channels, n.int_or("groups", 1).into())?;
    Ok(Filter { window: window(n), inputs: fitted(n, per_group, KERNEL, -2)?, outputs: size(n, "filters") })
}

fn unshared(n: &Args) -> Outcome<Filter> {
    Ok(Filter { window: window(n), inputs: image(n)?.channels, outputs: size(n, "filters") })
}

fn depthwise(n: &Args) -> Outcome<Filter> {
    let channels = fitted(n, image(n)?.channels, KERNEL, -2)?;
    Ok(Filter::depthwise(&window(n), channels * n.int_or("depth_multiplier", 1)))
}

fn separable(n: &Args) -> Outcome<Shape> {
    let spread = slid(n, &depthwise(n)?)?;
    activated(n, layout(n)?.join(&Image { channels: size(n, "filters"), ..spread }))
}

fn depthwise_macs(n: &Args) -> Outcome<Count> {
    let filter = depthwise(n)?;
    Ok(filter.macs(computed(n, &slid(n, &filter)?)))
}

fn two_products(n: &Args) -> Outcome<Products> {
    let pointwise = Filter { window: Dims::new(), inputs: depthwise(n)?.outputs, outputs: size(n, "filters") };
    let [x, first, second] = [0, 1, 2].map(Operands::one);
    Ok(smallvec![
        Product::new(depthwise_macs(n)?, x, first),
        Product::new(pointwise.macs(n.out_size()), x | first, second)
    ])
}

/// The elements that TensorFlow computes for an output. It deals a dilated convolution's positions into `rate` equal
/// parts, so it rounds each size up to a multiple of the rate.
pub fn computed(n: &Args, output: &Image) -> Count {
    let mut output = output.clone();
    for (size, rate) in output.spatial.iter_mut().zip(per_axis(n, "dilation_rate", spatial_axes(n))) {
        *size = size.div_ceil(rate) * rate;
    }
    output.elements()
}

/// The filter of the convolution that a transposed one undoes.
fn undone(n: &Args) -> Outcome<Filter> {
    Ok(Filter { window: window(n), inputs: size(n, "filters"), outputs: fitted(n, image(n)?.channels, KERNEL, -1)? })
}

fn transposed(n: &Args) -> Outcome<Shape> {
    let (filter, mut sliding) = (undone(n)?, sliding(n)?);
    let stride = |axis: usize| sliding.strides.get(axis).copied().unwrap_or(1.into());
    let spans = spans(n, &sliding.dilations);
    let mut extra = per_axis(n, "output_padding", spans.len());
    if extra.is_empty() {
        // A window that is shorter than its stride still gives a whole stride of output.
        extra = spans.iter().enumerate().map(|(axis, &span)| (stride(axis) - span).max(0)).collect();
    } else if sliding.padding == Padding::Same {
        let halves: Dims = spans.iter().map(|&span| span / 2).collect();
        sliding.padding = Padding::Explicit { before: halves.clone(), after: halves };
    }
    let mut result = convolution::transposed(&image(n)?, &filter, 1.into(), &sliding, &extra)?;
    // Keras 1 states the result.
    if n.has_attr("output_shape") {
        result.spatial = layout(n)?.split(&Shape::declared(n.ints("output_shape").iter().copied()))?.spatial;
    }
    activated(n, layout(n)?.join(&result))
}
