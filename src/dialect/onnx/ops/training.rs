//! Dropout, losses and optimizers.

use super::prelude::*;

const DROPOUT: Cost = flops("2 per output element in training", |n| {
    let trains = n.optional(2).is_some_and(|mode| mode.single().truth() != Some(false));
    Ok(if trains { n.out_size() * 2 } else { Count::ZERO })
});
const LOSS: Cost = flops("2 per label: its weight and the sum", |n| Ok(n.size(1) * 2));
const CROSS_ENTROPY: Cost = flops("5 per score and 2 per label", |n| Ok(n.size(0) * each::SOFTMAX + n.size(1) * 2));

pub const OPS: &[Op] = &[
    multi("Dropout", &[out("output"), out("mask").typed(By(mask_type))], twice, DROPOUT)
        .slots(&[Data, Fixed, Fixed])
        .role(Role::Alias),
    op("NegativeLogLikelihoodLoss", loss, LOSS).slots(&[Data, Fixed, Fixed]),
    multi("SoftmaxCrossEntropyLoss", &[], |n| n.listed([loss(n)?, n.like(0)]), CROSS_ENTROPY)
        .slots(&[Data, Fixed, Fixed]),
];

pub const OPTIMIZERS: &[Op] = &[
    multi("Adagrad", &[], |n| updated(n, 1), flops("8 per element of the weights", |n| Ok(weights(n, 1) * 8))),
    multi("Momentum", &[], |n| updated(n, 1), flops("6 per element of the weights", |n| Ok(weights(n, 1) * 6))),
    multi("Adam", &[], |n| updated(n, 2), flops("14 per element of the weights", |n| Ok(weights(n, 2) * 14))),
];

fn mask_type(n: &Args) -> DType {
    if n.version < 10 { n.fact(0).dtype } else { DType::BOOL }
}

fn loss(n: &Args) -> Outcome<Shape> {
    Ok(if n.text_or("reduction", "mean") == "none" { n.like(1) } else { SCALAR })
}

/// After the rate and the step come the weights, their gradients and so many lists of state.
fn weight_count(n: &Args, states: usize) -> usize {
    n.inputs.len().saturating_sub(2) / (2 + states)
}

fn weights(n: &Args, states: usize) -> Count {
    (0..weight_count(n, states)).map(|weight| n.size(2 + weight)).sum()
}

fn updated(n: &Args, states: usize) -> Outcome<Vec<Shape>> {
    let count = weight_count(n, states);
    n.listed((0..count * (1 + states)).map(|output| n.like(2 + output % count)))
}
