//! What ends a model: softmax, losses and decoders.

use super::prelude::*;
use super::sparse::{by_part, sparse};

const DECODED: &[Output] = &[
    out("decoded_indices").typed(INT64).list("top_paths"),
    out("decoded_values").typed(INT64).list("top_paths"),
    out("decoded_shape").typed(INT64).list("top_paths"),
    out("log_probability"),
];

pub const OPS: &[Op] = &[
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
    // A beam search's last step, from TensorFlow 1's contrib and from TensorFlow Addons.
    op("GatherTree Addons>GatherTree", like::<0>, FREE),
    op("BoostedTreesPredict", |n| Ok(shape![n.leading(1), n.int("logits_dimension")]), HIDDEN).typed(FLOAT32),
];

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
