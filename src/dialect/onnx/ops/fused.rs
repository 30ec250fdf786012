//! The norms, activations and embeddings that onnxruntime's optimizer fuses, and its copies of standard ops.

use super::elementwise::unary;
use super::norm::SCALED;
use super::prelude::*;
use super::{array, gather, generate};

const ACTIVATION: Cost = flops("1 per output element, and 1 for a bias", |n| Ok(n.added(&[0, 1]))).of(Kind::Activation);
const SKIP_LAYER_NORM: Cost =
    flops("8 per output element, and 1 for a bias", |n| Ok(n.out_size() * each::LAYER_NORM + n.added(&[1, 4])))
        .of_norm();
const SKIP_RMS_NORM: Cost =
    flops("5 per output element, and 1 for a bias", |n| Ok(n.out_size() * each::RMS_NORM + n.added(&[1, 3]))).of_norm();
const EMBEDDING: Cost =
    flops(
        "8 per output element, and 1 for a segment's row",
        |n| Ok(n.out_size() * each::LAYER_NORM + n.added(&[3, 4])),
    )
    .of_norm()
    .of(Kind::Embedding);
const GROUP_NORM: Cost = flops("6 per output element, and 1 each for a skip, a bias and an activation", |n| {
    Ok(n.out_size() * (each::MEASURED_NORM + i32::from(n.flag("activation"))) + n.added(&[3, 4]))
})
.of_norm();

/// The quantized form has its scales and zero points last.
const EMBEDDING_SLOTS: &[Slot] = &[
    Fixed, Fixed, Table, Table, Table, Scale, Bias, Fixed, Fixed, Fixed, Fixed, Fixed, Fixed, Fixed, Fixed, Fixed,
    Fixed, Fixed,
];

pub const OPS: &[Op] = &[
    unary("com.microsoft.Gelu QuickGelu"),
    op("BiasGelu FastGelu", like::<0>, ACTIVATION).slots(&[Data, Bias]).role(Role::Affine),
    op("BiasSplitGelu", halved, per_output!(4, "two biases, the activation and the product")).slots(&[Data, Bias]),
    op("com.microsoft.SwiGLU", gated, per_output!(2, "the activation and the product")),
    op("BiasAdd", like::<0>, per_output!(2)).slots(&[Data, Bias]).role(Role::Affine),
    op("BiasSoftmax", like::<0>, per_output!(6)).slots(&[Data, Fixed]),
    multi("BiasDropout", &[out("output"), out("mask").typed(BOOL)], twice, flops(ADDED, |n| Ok(n.added(&[1, 2]))))
        .slots(&[Data, Bias, Data, Fixed, Fixed]),
    multi("SkipLayerNormalization", &[], skip_norm, SKIP_LAYER_NORM)
        .slots(&[Data, Data, Scale, Bias, Bias])
        .role(Role::Elementwise),
    multi("SkipSimplifiedLayerNormalization", &[], skip_norm, SKIP_RMS_NORM)
        .slots(&[Data, Data, Scale, Bias])
        .role(Role::Elementwise),
    op("GroupNorm", like::<0>, GROUP_NORM).slots(SCALED).role(Role::Affine),
    multi("SkipGroupNorm", &[], twice, GROUP_NORM).slots(&[Data, Scale, Bias, Data, Bias]),
    multi("EmbedLayerNormalization QEmbedLayerNormalization", &[out("output"), MASK_INDEX], embedding, EMBEDDING)
        .slots(EMBEDDING_SLOTS),
    op("RelativePositionBias", |n| Ok(shape![1, n.trailing(0), n.scalar(1), n.scalar(2)]), FREE)
        .slots(&[Table, Fixed, Fixed])
        .role(Role::Lookup),
    tensor("ExpandDims", |n| rules::reshape::unsqueeze(n.fact(0), &[n.known_scalar(1)?]), FREE).role(Role::Alias),
    tensor("com.microsoft.GatherND", gather::gather_nd, FREE).slots(&[Table, Fixed]).role(Role::Lookup),
    tensor("com.microsoft.Pad", array::pad, FREE).slots(&[Data, Fixed, Fixed]).role(Role::Move),
    tensor("com.microsoft.Range", generate::range, FREE),
    op("com.microsoft.Trilu", like::<0>, FREE),
    op("MurmurHash3", like::<0>, FREE).typed(By(hash_type)),
    op("Tokenizer", |n| Ok(shape![..n.dims(0)?, by_data()]), FREE),
];

const ADDED: &str = "1 per output element each for a bias and a residual";
const MASK_INDEX: Output = out("mask_index").typed(INT32);

fn hash_type(n: &Args) -> DType {
    if n.flag_or("positive", true) { DType::U32 } else { DType::I32 }
}

/// One input holds the gate and the values side by side.
fn gated(n: &Args) -> Outcome<Shape> {
    if n.has(1) { Ok(n.like(0)) } else { halved(n) }
}

fn halved(n: &Args) -> Outcome<Shape> {
    let (outer, [width]) = n.inner(0)?;
    Ok(shape![..outer, exact_quotient(width, 2.into())?])
}

fn skip_norm(n: &Args) -> Outcome<Vec<Shape>> {
    let sum = broadcast::<2>(n)?;
    let statistic = shape![..n.inner::<1>(0)?.0, 1];
    n.listed([sum.clone(), statistic.clone(), statistic, sum])
}

fn embedding(n: &Args) -> Outcome<Vec<Shape>> {
    let [batch, length] = n.fixed(0)?;
    let has_positions = n.op == "EmbedLayerNormalization" && n.has(8);
    if !has_positions && !length.require_at_most(n.leading(3)) {
        contradiction!("{length} tokens are more than the {} positions of the table", n.leading(3));
    }
    let embedded = shape![batch, length, n.trailing(2)];
    n.listed([embedded.clone(), shape![batch], embedded])
}
