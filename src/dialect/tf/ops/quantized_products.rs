//! Quantized convolutions and matrix products. What is fused behind them works on integers, and so is free.

use super::axis_numbers::{QUANTIZED_CONVOLUTION, layouts};
use super::convolution::{DEPTHWISE, FORWARD, convolve, convolve_depthwise};
use super::matmul::{PRODUCT, product};
use super::prelude::*;
use super::quantized::{MIN_OUTPUT, ranged};
use crate::rules::layout::Layout;
use crate::rules::window::{Padding, Sliding};
use crate::rules::xla::Convolution;

const MIN_OUT: &[Output] = &[out("out"), out("min_out").typed(FLOAT32), out("max_out").typed(FLOAT32)];
const SCALED: &[Slot] = &[Factor, Kernel, Fixed, Fixed, Fixed, Fixed, Fixed, Fixed];
const BIASED: &[Slot] = &[Factor, Kernel, Bias, Fixed, Fixed, Fixed, Fixed, Fixed, Fixed];
const UNIFORM: Cost = macs(FORWARD.text, |n| uniform_convolution(n)?.macs(n.shape(0), n.shape(1)));

pub const OPS: &[Op] = &[
    convolution("QuantizedConv2D QuantizedConv2DAndRelu QuantizedConv2DPerChannel", DType::QI32).slots(SCALED),
    convolution("QuantizedConv2DAndRequantize", DType::QI8).slots(SCALED),
    convolution("QuantizedConv2DAndReluAndRequantize", DType::QU8).slots(SCALED),
    convolution(
        "QuantizedConv2DWithBias QuantizedConv2DWithBiasAndRelu QuantizedConv2DWithBiasSumAndRelu",
        DType::QI32,
    ),
    convolution("QuantizedConv2DWithBiasAndRequantize", DType::QI8),
    convolution(
        "QuantizedConv2DWithBiasAndReluAndRequantize QuantizedConv2DWithBiasSumAndReluAndRequantize
         QuantizedConv2DWithBiasSignedSumAndReluAndRequantize",
        DType::QU8,
    ),
    depthwise("QuantizedDepthwiseConv2D", DType::QI32).slots(SCALED),
    depthwise("QuantizedDepthwiseConv2DWithBias QuantizedDepthwiseConv2DWithBiasAndRelu", DType::QI32),
    depthwise("QuantizedDepthwiseConv2DWithBiasAndReluAndRequantize", DType::QU8),
    matrices("QuantizedMatMul", DType::QI32).slots(SCALED),
    matrices("QuantizedMatMulWithBias QuantizedMatMulWithBiasAndRelu", DType::QI32),
    matrices("QuantizedMatMulWithBiasAndRequantize QuantizedMatMulWithBiasAndReluAndRequantize", DType::QU8),
    op("QuantizedMatMulWithBiasAndDequantize", product, PRODUCT).typed(Attribute("Toutput")).slots(BIASED),
    op("UniformQuantizedDot UniformQuantizedDotHybrid", product, PRODUCT).typed(Attribute("Tout")).slots(SCALED),
    op(
        "UniformQuantizedConvolution UniformQuantizedConvolutionHybrid",
        |n| uniform_convolution(n)?.shape(n.shape(0), n.shape(1)),
        UNIFORM,
    )
    .typed(Attribute("Tout"))
    .slots(SCALED),
];

const fn convolution(names: &'static str, result: DType) -> Op {
    multi(names, MIN_OUTPUT, |n| ranged(convolve::<4>(n)), FORWARD).typed(AttributeOr("out_type", result)).slots(BIASED)
}

const fn depthwise(names: &'static str, result: DType) -> Op {
    multi(names, MIN_OUTPUT, |n| ranged(convolve_depthwise(n)), DEPTHWISE)
        .typed(AttributeOr("out_type", result))
        .slots(BIASED)
}

const fn matrices(names: &'static str, result: DType) -> Op {
    multi(names, MIN_OUT, |n| ranged(product(n)), PRODUCT).typed(AttributeOr("Toutput", result)).slots(BIASED)
}

fn uniform_convolution(n: &Args) -> Outcome<Convolution> {
    let [input, filter, output] = if n.text("dimension_numbers").is_empty() {
        let usual = Layout::channels_first(n.dims(1)?.len())?;
        [usual.clone(), usual.clone(), usual]
    } else {
        layouts(n, QUANTIZED_CONVOLUTION)?
    };
    let padding = match n.text("padding") {
        "SAME" => Padding::Same,
        _ => Padding::from_pairs(&n.sizes("explicit_padding")),
    };
    let (strides, dilations) = (n.sizes("window_strides"), n.sizes("rhs_dilation"));
    let sliding = Sliding { strides, dilations, padding, rounds_up: false, may_be_empty: true };
    let (input_dilations, batch_groups) = (n.sizes("lhs_dilation"), n.int_or("batch_group_count", 1).into());
    Ok(Convolution { input, filter, output, sliding, input_dilations, batch_groups, signs: Default::default() })
}
