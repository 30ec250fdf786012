//! Biases, normalisation, softmax, losses and top-k.

use super::prelude::*;
use super::sparse::{by_part, sparse};
use super::window::layout;
use crate::rules::{flops as each, selection};

const NORM_OUTPUTS: &[Output] = &[
    out("y"),
    out("batch_mean").typed(Attribute("U")),
    out("batch_variance").typed(Attribute("U")),
    out("reserve_space_1").typed(Attribute("U")),
    out("reserve_space_2").typed(Attribute("U")),
    out("reserve_space_3").typed(Attribute("U")),
];
const NORM: Cost = flops("2 per element; in training 6, with the mean and variance", norm_flops).of_norm();
const FUSED_NORM: Cost = flops("a batch norm's, and 1 per element for each side input and the activation", |n| {
    let has_activation = n.text_or("activation_mode", "Identity") != "Identity";
    Ok(norm_flops(n)? + n.size(0) * (n.inputs.len().saturating_sub(5) + usize::from(has_activation)))
})
.of_norm();
const APPROXIMATE_TOP_K: Cost =
    flops("log2(k + 1) per input element", |n| Ok(selection::top_k_flops(n.size(0), n.int("k").into())));
const NORM_GRADIENT: Cost =
    flops("5 per element; in training 8", |n| Ok(n.size(0) * if is_training(n) { each::NORM_GRADIENT } else { 5 }));
const TOP_K: Cost = flops("log2(k + 1) per input element", |n| {
    Ok(selection::top_k_flops(n.size(0), split_inner::<1>(n.out_dims(0)?)?.1[0]))
});
const DECODED: &[Output] = &[
    out("decoded_indices").typed(INT64).list("top_paths"),
    out("decoded_values").typed(INT64).list("top_paths"),
    out("decoded_shape").typed(INT64).list("top_paths"),
    out("log_probability"),
];

pub const OPS: &[Op] = &[
    op("BiasAdd BiasAddV1", bias_add, EACH).slots(&[Data, Bias]).role(Role::Affine),
    op("BiasAddGrad", |n| Ok(shape![channels(n)?]), REDUCTION).gradient(),
    multi("FusedBatchNorm FusedBatchNormV2", NORM_OUTPUTS, |n| batch_norm(n, 5), NORM)
        .slots(&[Data, Scale, Bias, Statistic, Statistic])
        .role(Role::Affine),
    multi("FusedBatchNormV3", NORM_OUTPUTS, |n| batch_norm(n, 6), NORM)
        .slots(&[Data, Scale, Bias, Statistic, Statistic])
        .role(Role::Affine),
    multi("_FusedBatchNormEx", NORM_OUTPUTS, |n| batch_norm(n, 6), FUSED_NORM)
        .slots(&[Data, Scale, Bias, Statistic, Statistic])
        .role(Role::Affine),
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
    multi(
        "FusedBatchNormGrad FusedBatchNormGradV2",
        &[
            out("x_backprop"),
            out("scale_backprop").typed(Attribute("U")),
            out("offset_backprop").typed(Attribute("U")),
            out("reserve_space_3").typed(Attribute("U")),
            out("reserve_space_4").typed(Attribute("U")),
        ],
        batch_norm_gradient,
        NORM_GRADIENT,
    )
    .gradient(),
    multi(
        "FusedBatchNormGradV3",
        &[
            out("x_backprop"),
            out("scale_backprop").typed(Attribute("U")),
            out("offset_backprop").typed(Attribute("U")),
            out("reserve_space_4").typed(Attribute("U")),
            out("reserve_space_5").typed(Attribute("U")),
        ],
        batch_norm_gradient,
        NORM_GRADIENT,
    )
    .gradient(),
    op(
        "LRN",
        like::<0>,
        flops("(window + 4) per element", |n| Ok(n.size(0) * (lrn_window(n) + each::LOCAL_RESPONSE_NORM)))
            .of(Kind::Norm),
    ),
    op("LRNGrad", like::<0>, flops("(2 × window + 8) per element", |n| Ok(n.size(0) * (lrn_window(n) * 2 + 8))))
        .gradient(),
    op("Softmax LogSoftmax", like::<0>, SOFTMAX),
    multi(
        "SoftmaxCrossEntropyWithLogits",
        &[out("loss"), out("backprop")],
        |n| cross_entropy(broadcast::<2>(n).unwrap_or(n.like(0))),
        per_input!(8, 0, "softmax, loss and gradient"),
    ),
    multi(
        "SparseSoftmaxCrossEntropyWithLogits",
        &[out("loss"), out("backprop")],
        sparse_cross_entropy,
        per_input!(6, 0, "softmax and gradient"),
    ),
    multi(
        "CTCLoss CTCLossV2",
        &[out("loss"), out("gradient")],
        |n| Ok(vec![shape![n.fixed::<3>(0)?[1]], n.like(0)]),
        flops("6 per logit + 18 × steps × (2 × labels + batch)", ctc_cost),
    ),
    facts("CTCGreedyDecoder", |n| ctc_decode(n, 1), EACH_INPUT).outputs(&[
        out("decoded_indices"),
        out("decoded_values"),
        out("decoded_shape"),
        out("log_probability"),
    ]),
    facts(
        "CTCBeamSearchDecoder",
        |n| ctc_decode(n, n.count("top_paths")),
        flops("beam width per logit", |n| Ok(n.size(0) * Dim::from(n.int("beam_width")))),
    )
    .outputs(DECODED),
    multi(
        "TopKV2",
        &[out("values"), out("indices").typed(AttributeOr("index_type", DType::I32))],
        |n| top_k(n, n.scalar(1)),
        TOP_K,
    ),
    multi("TopK", &[out("values"), out("indices").typed(INT32)], |n| top_k(n, n.int("k").into()), TOP_K),
    // Its `T` is the type of the labels.
    op("InTopK InTopKV2", |n| Ok(shape![n.leading(0)]), EACH_INPUT).typed(BOOL).computes_in(FLOAT32),
    op("NthElement", |n| Ok(n.inner::<1>(0)?.0.into()), EACH_INPUT),
    multi("ApproxTopK", &[out("values"), out("indices").typed(INT32)], approximate_top_k, APPROXIMATE_TOP_K),
    multi(
        "TopKUnique TopKWithUnique",
        &[out("topk"), out("topk_indices").typed(INT32)],
        |n| top_k(n, n.int("k").into()),
        TOP_K,
    ),
    op("KthOrderStatistic", |n| Ok(shape![n.leading(0)]), EACH_INPUT),
    multi(
        "NearestNeighbors",
        &[out("nearest_center_indices").typed(INT64), out("nearest_center_distances")],
        |n| top_k(n, n.scalar(2).min(n.leading(1))),
        macs("MACs = points × centers × size", |n| Ok(n.size(0) * n.leading(1))),
    ),
    op("BoostedTreesPredict", |n| Ok(shape![n.leading(1), n.int("logits_dimension")]), HIDDEN).typed(FLOAT32),
];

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

fn lrn_window(n: &Args) -> Dim {
    Dim::from(n.int_or("depth_radius", 5)) * 2 + 1
}

fn cross_entropy(logits: Shape) -> Outcome<Vec<Shape>> {
    Ok(vec![shape![logits.leading().unwrap_or(ANY)], logits])
}

fn sparse_cross_entropy(n: &Args) -> Outcome<Vec<Shape>> {
    cross_entropy(n.shape(0).with_leading(agree(
        n.leading(0),
        n.leading(1),
        "the batches of the logits and the labels",
    )?))
}

fn ctc_cost(n: &Args) -> Outcome<Count> {
    let [steps, batch, _] = n.fixed(0)?;
    Ok(n.size(0) * 6 + (n.size(2) * 2 + batch) * steps * 18)
}

fn ctc_decode(n: &Args, paths: usize) -> Outcome<Facts> {
    let [steps, batch, _] = n.fixed(0)?;
    let path = |_| sparse(DType::I64, Dim::at_most(steps * batch), &shape![batch, Dim::at_most(steps)]);
    let mut outputs = by_part((0..paths).map(path));
    outputs.push(Fact::new(n.dtype(), shape![batch, paths]));
    Ok(outputs)
}

fn top_k(n: &Args, k: Dim) -> Outcome<Vec<Shape>> {
    Ok(vec![selection::top_k(n.dims(0)?, -1, k)?; 2])
}

/// Without a last sort, how many candidates remain is the device's choice.
fn approximate_top_k(n: &Args) -> Outcome<Vec<Shape>> {
    let k = if n.flag_or("aggregate_to_topk", true) { n.int("k").into() } else { ANY };
    Ok(vec![selection::top_k(n.dims(0)?, n.int_or("reduction_dimension", -1), k)?; 2])
}

fn norm_flops(n: &Args) -> Outcome<Count> {
    Ok(n.size(0) * if is_training(n) { each::MEASURED_NORM } else { each::STORED_NORM })
}
