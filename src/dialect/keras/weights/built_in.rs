//! Names and classes for the weights of a built-in layer.

use super::store::Stored;
use super::{Weight, keras1};
use crate::base::names::{self, without_number};
use crate::dialect::keras::config::Layer;
use crate::dialect::keras::config::json;
use crate::dialect::keras::signature::{LORA, RENORM, Signature};
use crate::graph::Declared;
use crate::size::Dim;
use crate::tensor::{DType, Fact, Shape};

const UNTRAINED: [&str; 5] = ["moving_mean", "moving_variance", "mean", "variance", "count"];

pub fn describe(layer: &Layer, signature: &Signature, arrays: Vec<Stored>) -> Vec<Weight> {
    let expected = expected(layer, signature);
    let has_states = arrays.iter().any(|stored| stored.parts().next() == Some("cell"));
    let mut weights: Vec<Weight> = Vec::new();
    let has_gates_apart = keras1::has_gates_apart(layer);
    for stored in arrays {
        let is_state = has_states && stored.owner().is_empty();
        let name = if is_state { None } else { known_name(&stored, &expected, has_gates_apart) };
        let namesake = name.and_then(|name| weights.iter_mut().find(|weight| weight.name == name));
        match (name, namesake) {
            (Some(name), None) => weights.push(named(name, stored.fact)),
            (_, Some(whole)) if has_gates_apart => keras1::add_gate(whole, &stored.fact.shape),
            _ => {
                let class = other(layer, &stored, is_state);
                weights.push(Weight::new(super::custom::name(&stored), stored.fact, class));
            }
        }
    }
    for weight in &mut weights {
        keras1::lay_out_filter(layer, weight);
        unpack(layer, weight);
    }
    adapt(layer, &mut weights);
    weights
}

/// The weights that the layer's config calls for, in stored order. Adapters are merged into the kernel when it is saved.
pub fn expected(layer: &Layer, signature: &Signature) -> Vec<&'static str> {
    let config = layer.config;
    let is_present = |&name: &&str| match names::leaf(name) {
        _ if name.starts_with("gate/") && config["use_gate"] != true => false,
        "bias" if layer.class == "EinsumDense" => !config["bias_axes"].is_null(),
        "bias" => layer.has("use_bias"),
        "gamma" => layer.has("scale") || config["rms_scaling"] == true,
        "beta" => layer.has("center") && config["rms_scaling"] != true,
        "scale" => layer.has("use_scale"),
        "score_weight" => config["score_mode"] == "concat",
        "reverse_embeddings" => config["tie_weights"] == false,
        "mean" | "variance" | "count" => config["mean"].is_null(),
        "real_kernel" => config["mode"] != "imag",
        "imag_kernel" => config["mode"] != "real",
        own if RENORM.contains(&own) => config["renorm"] == true,
        own => !LORA.contains(&own),
    };
    let mut names: Vec<&str> = signature.weights.iter().copied().filter(is_present).collect();
    // These two methods store the bias first.
    if ["gptq", "awq"].iter().any(|method| quantization(layer).starts_with(method)) {
        names.reverse();
    }
    names
}

/// The mode of the layer's policy, such as `int4`. Empty if it is not quantized.
pub fn quantization<'j>(layer: &Layer<'j>) -> &'j str {
    let policy = &layer.config["dtype"];
    let named = || Some(policy.as_str()?.split_once("_from_")?.0);
    policy["config"]["mode"].as_str().or_else(named).unwrap_or_default()
}

pub fn named(name: &str, fact: Fact) -> Weight {
    let is_fixed = UNTRAINED.contains(&name) || RENORM.contains(&name) || !fact.dtype.is_float();
    Weight::new(name, fact, if is_fixed { Declared::NonTrainable } else { Declared::Trainable })
}

fn known_name(stored: &Stored, expected: &[&'static str], has_gates_apart: bool) -> Option<&'static str> {
    let projection = projection(stored.owner());
    let mut candidates = expected.iter().copied().filter(|name| match name.split_once('/') {
        Some((owner, _)) => owner == projection,
        None => true,
    });
    let leaf = without_number(stored.leaf());
    let position = stored.number().or_else(|| stored.leaf().strip_prefix("param_")?.parse().ok());
    match (position, leaf) {
        (Some(position), _) if has_gates_apart => candidates.nth(position % expected.len().max(1)),
        (Some(position), _) => candidates.nth(position),
        (_, "lora_kernel_a" | "lora_embeddings_a") => Some(LORA[0]),
        (_, "lora_kernel_b" | "lora_embeddings_b") => Some(LORA[1]),
        (_, "depthwise_kernel") if !expected.contains(&leaf) => Some("kernel"),
        (_, "concat_score_weight") => Some("score_weight"),
        _ => {
            let old_names = keras1::split_name(stored).map_or(&[][..], |(_, names)| names);
            candidates.find(|name| names::leaf(name) == leaf || old_names.contains(name))
        }
    }
}

/// An attention layer's inner layer has one name as a layer, and another as an attribute.
fn projection(owner: &str) -> &str {
    let own = names::leaf(owner);
    match without_number(own).trim_start_matches('_').trim_end_matches("_dense") {
        "output" => "attention_output",
        name => name,
    }
}

/// The class of an array that the layer's signature does not name.
fn other(layer: &Layer, stored: &Stored, is_state: bool) -> Declared {
    // An attention layer's policy does not tell that of its projections, which have nothing else to store.
    let is_quantized =
        !quantization(layer).is_empty() || layer.class.ends_with("Attention") && stored.number().is_some();
    let is_table = ["Lookup", "Vectorization", "Encoding"].iter().any(|kind| layer.class.ends_with(kind));
    let leaf = stored.leaf();
    match () {
        () if is_state || leaf.contains("state") => Declared::Local,
        () if is_quantized || is_table || leaf.ends_with("_scale") => Declared::NoWeight,
        // Earlier versions of batch renormalization keep other statistics.
        () if layer.class.contains("BatchNormalization") && !leaf.ends_with("gamma") && !leaf.ends_with("beta") => {
            Declared::NonTrainable
        }
        () => Declared::Trainable,
    }
}

/// Gives a kernel that packs several values into each byte its logical shape.
fn unpack(layer: &Layer, weight: &mut Weight) {
    if !matches!(weight.fact.dtype, DType::I8 | DType::U8) || weight.class == Declared::NoWeight {
        return;
    }
    let built = &layer.entry["build_config"];
    let of_attention = ["query_shape", "value_shape", "key_shape"].map(|key| &built["shapes_dict"][key]);
    let built_for: Vec<Shape> =
        [&built["input_shape"]].into_iter().chain(of_attention).filter_map(json::shape).collect();
    if let Some(shape) = super::planned::shape(layer, &weight.name, &built_for) {
        weight.stored_bytes = weight.fact.bytes().get();
        let is_narrow = weight.stored_bytes < shape.elements().get();
        weight.fact = Fact::new(if is_narrow { DType::PACKED_I4 } else { weight.fact.dtype }, shape);
    }
}

/// With LoRA the kernel is frozen, and the two adapters are made anew when the model is loaded.
pub fn adapt(layer: &Layer, weights: &mut Vec<Weight>) {
    let Some(rank) = layer.config["lora_rank"].as_i64().filter(|&rank| rank > 0) else { return };
    let Some(kernel) = weights.iter_mut().find(|weight| ["kernel", "embeddings"].contains(&&*weight.name)) else {
        return;
    };
    kernel.class = Declared::NonTrainable;
    let Some((&outputs, inputs)) = kernel.fact.shape.dims().and_then(<[Dim]>::split_last) else { return };
    let rank = Dim::from(rank);
    let shapes: [Shape; 2] = [inputs.iter().copied().chain([rank]).collect(), [rank, outputs].into_iter().collect()];
    let dtype = Some(kernel.fact.dtype).filter(|dtype| dtype.is_float()).unwrap_or(DType::F32);
    if weights.iter().all(|weight| weight.name != LORA[0]) {
        weights.extend(LORA.into_iter().zip(shapes).map(|(name, shape)| named(name, Fact::new(dtype, shape))));
    }
}
