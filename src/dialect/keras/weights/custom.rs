//! The weights of a layer whose class is unknown. Only their names and shapes tell what they are.

use super::Weight;
use super::store::Stored;
use crate::base::names::{leaf, without_number};
use crate::graph::Declared;
use crate::tensor::DType;

const STATISTICS: [&str; 5] = ["moving_mean", "moving_variance", "running_mean", "running_std", "moving_stddev"];

pub fn describe(arrays: Vec<Stored>) -> Vec<Weight> {
    let mut weights = Vec::new();
    for siblings in arrays.chunk_by(|a, b| a.owner() == b.owner()) {
        let statistics = statistics(siblings);
        let is_quantized = siblings.iter().any(|stored| stored.fact.dtype == DType::I8);
        for (at, stored) in siblings.iter().enumerate() {
            let class = match () {
                () if is_metric(siblings) => Declared::Local,
                () if at >= siblings.len() - statistics || is_named_statistic(stored) => Declared::NonTrainable,
                () if stored.fact.dtype == DType::I8 => Declared::NonTrainable,
                () if is_quantized && at + 1 == siblings.len() => Declared::NoWeight,
                () => Declared::Trainable,
            };
            weights.push(Weight::new(name(stored), stored.fact.clone(), class));
        }
    }
    weights
}

pub fn name(stored: &Stored) -> String {
    let owner = stored.owner().strip_prefix("layers/").unwrap_or(stored.owner()).replace("/layers/", "/");
    if owner.is_empty() { stored.leaf().to_owned() } else { format!("{owner}/{}", stored.leaf()) }
}

/// An attribute of a model that keeps just a total and a count.
fn is_metric(siblings: &[Stored]) -> bool {
    let is_tally = |stored: &Stored| stored.fact.shape.rank() == Some(0) && stored.number().is_some();
    let is_attribute = |owner: &str| !owner.is_empty() && !owner.contains('/');
    matches!(siblings, [total, count] if is_tally(total) && is_tally(count) && is_attribute(total.owner()))
}

fn is_named_statistic(stored: &Stored) -> bool {
    let leaf = without_number(stored.leaf());
    STATISTICS.iter().any(|statistic| leaf.ends_with(statistic))
}

/// How many of one owner's variables, from the last, are a norm's statistics.
fn statistics(siblings: &[Stored]) -> usize {
    let is_like_first = |stored: &Stored| stored.fact == siblings[0].fact;
    let is_counter = |stored: &Stored| stored.fact.dtype.is_integer() && stored.fact.shape.rank() == Some(0);
    let is_batch_norm = || leaf(siblings[0].owner()).starts_with("batch_norm");
    match siblings {
        // A Normalization layer's mean, variance and count.
        [_, _, _] if siblings.iter().filter(|stored| is_counter(stored)).count() == 1 => 3,
        [first, ..] if first.number().is_none() || first.fact.shape.rank() != Some(1) => 0,
        [_, _, _] | [_, _, _, _] if siblings.iter().all(is_like_first) => 2,
        [_, _] if is_batch_norm() => 2,
        _ => 0,
    }
}
