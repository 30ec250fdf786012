//! Matrix products and convolutions.

use super::declared::result;
use crate::dialect::hlo::keys;
use crate::op::prelude::*;
use crate::rules::contraction::{self, Contraction, Factor as Side};
use crate::rules::einsum::{Einsum, einsum};
use crate::rules::layout::Layout;
use crate::rules::window::{Padding, Sliding};
use crate::rules::xla::{Convolution, Signs};

const PRODUCT: &str = "MACs: outputs × summed sizes";
const CONVOLUTION: &str = "MACs: outputs × window × input channels / groups; transposed, those of its forward twin";
const FACTORS: &[Slot] = &[Factor, Kernel];

pub const OPS: &[Op] = &[
    op("stablehlo.dot_general", |n| Ok(dot_general(n)?.shape), macs(PRODUCT, dot_general_macs)).slots(FACTORS),
    op("stablehlo.dot", |n| Ok(dot(n)?.shape), macs(PRODUCT, |n| Ok(dot(n)?.macs))).slots(FACTORS),
    op("stablehlo.einsum", |n| Ok(summed(n)?.shape), macs(PRODUCT, |n| Ok(summed(n)?.macs))).slots(FACTORS),
    op("stablehlo.unary_einsum", |n| Ok(summed(n)?.shape), REDUCTION),
    op("chlo.ragged_dot", ragged, macs("MACs: each row against one group's matrix", ragged_macs)).slots(FACTORS),
    op(
        "stablehlo.convolution stablehlo.dynamic_conv",
        |n| convolution(n)?.shape(n.shape(0), n.shape(1)),
        macs(CONVOLUTION, |n| convolution(n)?.macs(n.shape(0), n.shape(1))).of(Kind::Convolution),
    )
    .slots(&[Data, Kernel]),
];

fn dot_general(n: &Args) -> Outcome<Contraction> {
    let side = |input, batch, summed| {
        Ok(Side { dims: n.dims(input)?, batch_axes: n.ints(batch), summed_axes: n.ints(summed) })
    };
    let left = side(0, "lhs_batching_dimensions", "lhs_contracting_dimensions")?;
    contraction::general(left, side(1, "rhs_batching_dimensions", "rhs_contracting_dimensions")?)
}

fn dot_general_macs(n: &Args) -> Outcome<Count> {
    Ok(n.out_size() * dot_general(n)?.inner)
}

fn dot(n: &Args) -> Outcome<Contraction> {
    contraction::matmul(n.dims(0)?, n.dims(1)?, [false; 2])
}

fn summed(n: &Args) -> Outcome<Einsum> {
    einsum(n.text("einsum_config"), &n.inputs.iter().map(|input| &input.shape).collect::<Vec<_>>())
}

fn ragged(n: &Args) -> Outcome<Shape> {
    match (n.dims(0)?, result(n).shape.rank()) {
        (&[rows, _], Some(2)) => Ok(shape![rows, ANY]),
        _ => Err(Stop::Unknown),
    }
}

fn ragged_macs(n: &Args) -> Outcome<Count> {
    match (n.dims(0)?, n.out_dims(0)?) {
        ([_, _], &[.., columns]) => Ok(n.size(0) * columns),
        _ => Err(Stop::Unknown),
    }
}

fn layout(n: &Args, [batch, spatial, channels]: [&str; 3]) -> Outcome<Layout> {
    Layout::new(n.int(batch), n.ints(spatial), n.int(channels))
}

fn convolution(n: &Args) -> Outcome<Convolution> {
    let input = layout(n, ["input_batch_dimension", "input_spatial_dimensions", "input_feature_dimension"])?;
    let output = layout(n, ["output_batch_dimension", "output_spatial_dimensions", "output_feature_dimension"])?;
    let filter =
        layout(n, ["kernel_output_feature_dimension", "kernel_spatial_dimensions", "kernel_input_feature_dimension"])?;
    if output.rank() != input.rank() {
        contradiction!("the input has rank {} and the output {}", input.rank(), output.rank());
    }
    let padding = if n.has(2) { n.vector(2)? } else { n.sizes("padding") };
    let sliding = Sliding {
        strides: n.sizes("window_strides"),
        dilations: n.sizes("rhs_dilation"),
        padding: Padding::from_pairs(&padding),
        may_be_empty: n.shape(0).is_numeric() && n.shape(1).is_numeric(),
        rounds_up: false,
    };
    let (input_dilations, batch_groups) = (n.sizes("lhs_dilation"), n.int("batch_group_count").into());
    let signs = Signs {
        is_in_transposed_layer: n.flag(keys::IN_TRANSPOSED_LAYER),
        has_reversed_kernel: n.flag(keys::HAS_REVERSED_KERNEL),
    };
    Ok(Convolution { input, filter, output, sliding, input_dilations, batch_groups, signs })
}
