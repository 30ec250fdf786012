//! Keras 1's weights. It names them as `lstm_1_W_i`, keeps each gate apart, and may store a filter channels first.

use super::Weight;
use super::store::Stored;
use crate::base::names::without_number;
use crate::dialect::keras::config::json::items;
use crate::dialect::keras::config::{Layer, keras1};
use crate::rules::axes::shape;
use crate::size::Dim;
use crate::tensor::{Dims, Shape};

const ENDINGS: [(&str, &[&str]); 10] = [
    ("_W", &["kernel", "embeddings"]),
    ("_U", &["recurrent_kernel"]),
    ("_b", &["bias"]),
    ("_gamma", &["gamma"]),
    ("_beta", &["beta"]),
    ("_running_mean", &["moving_mean"]),
    ("_running_std", &["moving_variance"]),
    ("_alphas", &["alpha"]),
    ("_depthwise_kernel", &["depthwise_kernel"]),
    ("_pointwise_kernel", &["pointwise_kernel"]),
];
const GATES: [&str; 7] = ["_i", "_f", "_c", "_o", "_z", "_r", "_h"];

/// The layer that an array is named after, and the names that later versions have for such an array.
pub fn split_name(stored: &Stored) -> Option<(&str, &'static [&'static str])> {
    let leaf = without_number(stored.leaf());
    let stem = GATES.iter().find_map(|gate| leaf.strip_suffix(gate)).unwrap_or(leaf);
    ENDINGS.iter().find_map(|&(ending, names)| Some((stem.strip_suffix(ending)?, names)))
}

pub fn has_gates_apart(layer: &Layer) -> bool {
    keras1::was_upgraded(layer.config) && ["LSTM", "GRU"].iter().any(|cell| layer.class.contains(cell))
}

/// One more gate's part of a weight.
pub fn add_gate(whole: &mut Weight, part: &Shape) {
    if let (Some([outer @ .., width]), Some([.., more])) = (whole.fact.shape.dims(), part.dims()) {
        whole.fact.shape = shape![..outer, *width + *more];
    }
}

/// Gives a filter the axes that later versions have, whichever way it was stored.
pub fn lay_out_filter(layer: &Layer, weight: &mut Weight) {
    let is_filter = layer.class.starts_with("Conv") && weight.name.ends_with("kernel");
    if !is_filter || !keras1::was_upgraded(layer.config) {
        return;
    }
    let size = |size: &serde_json::Value| Dim::declared(size.as_i64().unwrap_or(-1));
    let window: Dims = items(&layer.config["kernel_size"]).iter().map(size).collect();
    let filters = size(&layer.config["filters"]) * if layer.class.contains("LSTM") { 4 } else { 1 };
    let Some(stored) = weight.fact.shape.dims() else { return };
    let (elements, per_channel) = (Dim::product(stored), Dim::product(&window) * filters);
    let Some(channels) = elements.get().zip(per_channel.get()).and_then(|(all, each)| all.checked_div(each)) else {
        return;
    };
    weight.fact.shape = match layer.class.ends_with("Transpose") {
        true => shape![..window, filters, Dim::from(channels)],
        false => shape![..window, Dim::from(channels), filters],
    };
}
