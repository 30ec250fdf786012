//! tfprof's FLOP formulas, mistakes included, for reproducing published figures.

use super::prelude::*;
use crate::op::costs::evaluate;

type Formula = fn(&Args) -> Outcome<Count>;

/// The ops that TensorFlow 1.2 had a formula for.
const FIRST_FIVE: [&str; 5] = ["MatMul", "Conv2D", "DepthwiseConv2dNative", "BiasAdd", "Dilation2D"];

/// The FLOPs that tfprof gives a node. Its formula for AddN counts the node's control inputs too.
pub fn flops(args: &Args, controls: usize, is_first_version: bool) -> Result<Count, String> {
    match args.op {
        op if is_first_version && !FIRST_FIVE.contains(&op) => Ok(Count::ZERO),
        "AddN" => Ok(args.size(0) * (args.last() + controls)),
        _ => evaluate(formula(args), args),
    }
}

fn formula(n: &Args) -> Option<Formula> {
    let is_nhwc = || super::is_nhwc(n.op, n.attrs);
    Some(match n.op {
        "Reciprocal" | "Square" | "Log" | "Neg" | "AssignAdd" | "AssignSub" | "BiasAdd" | "Mean" => |n| Ok(n.size(0)),
        "Rsqrt" => |n| Ok(n.size(0) * 2),
        "Softmax" => |n| Ok(n.size(0) * 5),
        "L2Loss" => |n| Ok(n.size(0) * 3 - 1),
        "Add" | "AddV2" | "Sub" | "Mul" | "RealDiv" | "Maximum" | "Minimum" | "Pow" | "Greater" | "GreaterEqual"
        | "Less" | "LessEqual" | "Equal" | "NotEqual" => |n| Ok(n.out_size()),
        "SquaredDifference" => |n| Ok(n.out_size() * 2),
        "RsqrtGrad" => |n| Ok(n.out_size() * 4),
        "Sum" | "ArgMax" | "ArgMin" | "BiasAddGrad" => |n| Ok(n.size(0) - n.out_size()),
        "MatMul" => |n| Ok(n.out_size() * n.fixed::<2>(0)?[usize::from(!n.flag("transpose_a"))] * 2),
        "BatchMatMul" | "BatchMatMulV2" | "BatchMatMulV3" => |n| Ok(n.out_size() * n.inner::<1>(0)?.1[0] * 2),
        "Conv2D" | "Conv3D" => |n| Ok(n.out_size() * Count::product(n.inner::<1>(1)?.0) * 2),
        "DepthwiseConv2dNative" => |n| Ok(n.out_size() * Count::product(n.inner::<2>(1)?.0) * 2),
        "Dilation2D" => |n| Ok(n.out_size() * Count::product(n.inner::<1>(1)?.0) * 2),
        "AvgPool" | "MaxPool" if is_nhwc() => |n| Ok(product(n, "ksize") * n.out_size()),
        "AvgPoolGrad" if is_nhwc() => |n| Ok(product(n, "ksize") * n.size(1) * 2),
        "MaxPoolGrad" if is_nhwc() => |n| Ok((product(n, "ksize") + 1) * n.size(1)),
        "Conv2DBackpropInput" if is_nhwc() => |n| convolution_gradient(n, n.out(0), n.size(1)),
        "Conv2DBackpropFilter" if is_nhwc() => |n| convolution_gradient(n, n.shape(0), n.out_size()),
        _ => return None,
    })
}

fn product(n: &Args, key: &str) -> Count {
    Count::product(&n.sizes(key))
}

fn convolution_gradient(n: &Args, image: &Shape, filter: Count) -> Outcome<Count> {
    let channels = image.dims().and_then(|dims| dims.last().copied()).unwrap_or(ANY);
    Ok(image.elements() * filter * 2 / (product(n, "strides") * channels))
}
