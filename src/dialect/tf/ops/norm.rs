//! Biases and normalisation.

use super::prelude::*;
use super::window::layout;
use crate::rules::flops as each;

const NORM_OUTPUTS: &[Output] = &[
    out("y"),
    per_channel("batch_mean"),
    per_channel("batch_variance"),
    per_channel("reserve_space_1"),
    per_channel("reserve_space_2"),
    per_channel("reserve_space_3"),
];
const NORM: Cost = flops("2 per element; in training 6, with the mean and variance", norm_flops).of_norm();
const FUSED_NORM: Cost = flops("a batch norm's, and 1 per element for each side input and the activation", |n| {
    let has_activation = n.text_or("activation_mode", "Identity") != "Identity";
    Ok(norm_flops(n)? + n.size(0) * (n.inputs.len().saturating_sub(5) + usize::from(has_activation)))
})
.of_norm();
const NORM_GRADIENT: Cost =
    flops("5 per element; in training 8", |n| Ok(n.size(0) * if is_training(n) { each::NORM_GRADIENT } else { 5 }));

pub const OPS: &[Op] = &[
    op("BiasAdd BiasAddV1", bias_add, EACH).slots(&[Data, Bias]).role(Role::Affine),
    op("BiasAddGrad", |n| Ok(shape![channels(n)?]), REDUCTION).gradient(),
    fused_norm("FusedBatchNorm FusedBatchNormV2", |n| batch_norm(n, 5), NORM),
    fused_norm("FusedBatchNormV3", |n| batch_norm(n, 6), NORM),
    fused_norm("_FusedBatchNormEx", |n| batch_norm(n, 6), FUSED_NORM),
    multi(
        "BatchNormWithGlobalNormalizationGrad",
        &[out("dx"), out("dm"), out("dv"), out("db"), out("dg")],
        |n| Ok([vec![n.like(0)], vec![n.like(1); 4]].concat()),
        per_output!(5),
    )
    .gradient(),
    op("BatchNormWithGlobalNormalization", like::<0>, STORED_NORM)
        .slots(&[Data, Statistic, Statistic, Bias, Scale])
        .role(Role::Affine),
    norm_gradient("FusedBatchNormGrad FusedBatchNormGradV2", &gradient_outputs("reserve_space_3", "reserve_space_4")),
    norm_gradient("FusedBatchNormGradV3", &gradient_outputs("reserve_space_4", "reserve_space_5")),
    op(
        "LRN",
        like::<0>,
        flops("(window + 4) per element", |n| Ok(n.size(0) * (lrn_window(n) + each::LOCAL_RESPONSE_NORM)))
            .of(Kind::Norm),
    ),
    op("LRNGrad", like::<0>, flops("(2 × window + 8) per element", |n| Ok(n.size(0) * (lrn_window(n) * 2 + 8))))
        .gradient(),
];

/// An output in the type of the scale, which may be wider than that of the data.
const fn per_channel(name: &'static str) -> Output {
    out(name).typed(Attribute("U"))
}

const fn fused_norm(names: &'static str, rule: fn(&Args) -> Outcome<Vec<Shape>>, cost: Cost) -> Op {
    multi(names, NORM_OUTPUTS, rule, cost).slots(&[Data, Scale, Bias, Statistic, Statistic]).role(Role::Affine)
}

const fn gradient_outputs(scratch: &'static str, more_scratch: &'static str) -> [Output; 5] {
    let (scale, offset) = (per_channel("scale_backprop"), per_channel("offset_backprop"));
    [out("x_backprop"), scale, offset, per_channel(scratch), per_channel(more_scratch)]
}

const fn norm_gradient(names: &'static str, outputs: &'static [Output]) -> Op {
    multi(names, outputs, batch_norm_gradient, NORM_GRADIENT).gradient()
}

fn is_training(n: &Args) -> bool {
    n.flag_or("is_training", true)
}

fn channels(n: &Args) -> Outcome<Dim> {
    let Some(dims) = n.shape(0).dims() else { return Ok(ANY) };
    Ok(if let [only] = dims { *only } else { layout(n, dims.len())?.split(n.shape(0))?.channels })
}

fn bias_add(n: &Args) -> Outcome<Shape> {
    agree(channels(n)?, n.fixed::<1>(1)?[0], "the channels of the input and the bias")?;
    Ok(n.like(0))
}

fn batch_norm(n: &Args, outputs: usize) -> Outcome<Vec<Shape>> {
    let mut shapes =
        vec![shape![agree(channels(n)?, n.leading(1), "the channels of the input and the scale")?]; outputs];
    shapes[0] = n.like(0);
    // The last scratch output is as a CPU makes it.
    shapes.iter_mut().skip(5).for_each(|scratch| *scratch = SCALAR);
    Ok(shapes)
}

fn batch_norm_gradient(n: &Args) -> Outcome<Vec<Shape>> {
    Ok(vec![common(n, 0..2)?, n.like(2), n.like(2), shape![0], shape![0]])
}

fn norm_flops(n: &Args) -> Outcome<Count> {
    Ok(n.size(0) * if is_training(n) { each::MEASURED_NORM } else { each::STORED_NORM })
}

fn lrn_window(n: &Args) -> Dim {
    Dim::from(n.int_or("depth_radius", 5)) * 2 + 1
}
