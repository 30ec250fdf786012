//! What each built-in layer's node reads: its leading tensors, then its weights, then any other tensors.

use std::sync::LazyLock;

use foldhash::HashMap;
use serde_json::Value;

use super::ops;

pub struct Signature {
    classes: &'static str,
    /// Keys that the config must have. A custom layer of the same name, as tutorials write them, lacks one.
    keys: &'static str,
    /// The keywords of the leading tensors. With none, the node reads all the tensors that it is called with.
    pub operands: &'static [&'static str],
    /// In the order in which Keras stores them. A node has a place for each, even for one that its layer lacks.
    pub weights: &'static [&'static str],
}

const fn layer(classes: &'static str, keys: &'static str, weights: &'static [&'static str]) -> Signature {
    Signature { classes, keys, operands: &["inputs"], weights }
}

pub const LORA: [&str; 2] = ["lora_a", "lora_b"];
/// What batch renormalization keeps besides.
pub const RENORM: [&str; 3] = ["moving_stddev", "renorm_mean", "renorm_stddev"];
const AFFINE: &[&str] = &["kernel", "bias", LORA[0], LORA[1]];
const RECURRENT: &[&str] = &["kernel", "recurrent_kernel", "bias"];
const ATTENDED: &[&str] = &["query", "value", "key"];
#[rustfmt::skip]
const PROJECTIONS: &[&str] = &[
    "query/kernel", "query/bias", "key/kernel", "key/bias", "value/kernel", "value/bias",
    "attention_output/kernel", "attention_output/bias", "gate/kernel", "gate/bias",
];

const WEIGHTLESS: Signature = Signature { classes: "", keys: "", operands: &[], weights: &[] };

const SIGNATURES: &[Signature] = &[
    layer("Dense TernaryDense", "units", AFFINE),
    layer("EinsumDense", "equation output_shape", AFFINE),
    layer(
        "Conv1D Conv2D Conv3D Conv1DTranspose Conv2DTranspose Conv3DTranspose LocallyConnected1D LocallyConnected2D",
        "filters kernel_size",
        AFFINE,
    ),
    layer("DepthwiseConv1D DepthwiseConv2D", "kernel_size", &["kernel", "bias"]),
    layer("SeparableConv1D SeparableConv2D", "filters kernel_size", &["depthwise_kernel", "pointwise_kernel", "bias"]),
    layer("Embedding", "input_dim output_dim", &["embeddings", LORA[0], LORA[1]]),
    layer("ReversibleEmbedding", "input_dim output_dim", &["embeddings", LORA[0], LORA[1], "reverse_embeddings"]),
    layer("SimpleRNN GRU LSTM CuDNNGRU CuDNNLSTM SimpleRNNCell GRUCell LSTMCell", "units", RECURRENT),
    layer("ConvLSTM1D ConvLSTM2D ConvLSTM3D", "filters kernel_size", RECURRENT),
    layer(
        "BatchNormalization BatchNormalizationV1 BatchNormalizationV2 SyncBatchNormalization",
        "axis",
        &["gamma", "beta", "moving_mean", "moving_variance", RENORM[0], RENORM[1], RENORM[2]],
    ),
    layer("LayerNormalization", "axis", &["gamma", "beta"]),
    layer("GroupNormalization", "groups axis", &["gamma", "beta"]),
    layer("RMSNormalization", "axis", &["scale"]),
    layer("Normalization", "axis", &["mean", "variance", "count"]),
    layer("LayerScale", "init_values projection_dim", &["gamma"]),
    Signature { classes: "CustomScaleLayer", keys: "scale", ..WEIGHTLESS },
    layer("PReLU", "", &["alpha"]),
    Signature { operands: ATTENDED, ..layer("MultiHeadAttention", "num_heads key_dim", PROJECTIONS) },
    Signature { operands: ATTENDED, ..layer("GroupedQueryAttention", "num_query_heads head_dim", PROJECTIONS) },
    Signature { operands: ATTENDED, ..layer("Attention AdditiveAttention", "use_scale", &["scale", "score_weight"]) },
    layer("STFTSpectrogram", "frame_length", &["real_kernel", "imag_kernel"]),
    layer("Resizing CenterCrop RandomCrop", "height width", &[]),
    layer("Rescaling", "scale", &[]),
    layer("Reshape", "target_shape", &[]),
    layer("Activation", "activation", &[]),
    layer("UnitNormalization", "axis", &[]),
    Signature { classes: "Dot", keys: "axes", ..WEIGHTLESS },
];

/// `None` for a custom layer.
pub fn find(class: &str, config: &Value) -> Option<&'static Signature> {
    static BY_CLASS: LazyLock<HashMap<&str, &Signature>> = LazyLock::new(|| {
        let classes = |signature: &'static Signature| signature.classes.split(' ').map(move |class| (class, signature));
        SIGNATURES.iter().flat_map(classes).collect()
    });
    // The table's other names, in lower case, are those of functions.
    ops::find(class).filter(|_| class.starts_with(char::is_uppercase))?;
    let signature = BY_CLASS.get(class).copied().unwrap_or(&WEIGHTLESS);
    signature.keys.split_ascii_whitespace().all(|key| config.get(key).is_some()).then_some(signature)
}
