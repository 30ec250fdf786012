//! Ops that pick the largest or nearest few.

use super::prelude::*;
use crate::rules::selection;

const TOP_K: Cost = flops("log2(k + 1) per input element", |n| {
    Ok(selection::top_k_flops(n.size(0), split_inner::<1>(n.out_dims(0)?)?.1[0]))
});
const APPROXIMATE_TOP_K: Cost =
    flops("log2(k + 1) per input element", |n| Ok(selection::top_k_flops(n.size(0), n.int("k").into())));

pub const OPS: &[Op] = &[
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
];

fn top_k(n: &Args, k: Dim) -> Outcome<Vec<Shape>> {
    Ok(vec![selection::top_k(n.dims(0)?, -1, k)?; 2])
}

/// Without a last sort, how many candidates remain is the device's choice.
fn approximate_top_k(n: &Args) -> Outcome<Vec<Shape>> {
    let k = if n.flag_or("aggregate_to_topk", true) { n.int("k").into() } else { ANY };
    Ok(vec![selection::top_k(n.dims(0)?, n.int_or("reduction_dimension", -1), k)?; 2])
}
