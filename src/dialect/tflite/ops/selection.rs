//! Keeping the best values or boxes.

use super::prelude::*;
use crate::rules::{generate, selection};

const TOP_K: Cost = flops("log2(k + 1) per input element", |n| Ok(selection::top_k_flops(n.size(0), n.scalar(1))));
const SUPPRESSION: Cost = flops("12 per overlap test, each box against each box that may be kept", |n| {
    Ok(selection::suppression_flops(n.size(1), n.leading(0), n.scalar(2)))
});

pub const OPS: &[Op] = &[
    multi("TOPK_V2", |n| Ok(vec![selection::top_k(n.dims(0)?, -1, n.scalar(1))?; 2]), TOP_K),
    tensors("NON_MAX_SUPPRESSION_V4", |n| Ok(kept(n, 1)), SUPPRESSION),
    tensors("NON_MAX_SUPPRESSION_V5", |n| Ok(kept(n, 2)), SUPPRESSION),
];

/// Vectors that are padded to the most boxes allowed, and then how many of them are valid.
fn kept(n: &Args, vectors: usize) -> Vec<Fact> {
    let valid = generate::integer(DType::I32, selection::survivors(n.leading(0), n.scalar(2)));
    std::iter::repeat_n(Fact::new(DType::I32, shape![n.scalar(2)]), vectors).chain([valid]).collect()
}
