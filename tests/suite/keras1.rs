//! Keras 1's classes, settings and weights.

use serde_json::{Value, json};

use crate::harness::{Folder, row};

fn layer(class: &str, name: &str, mut config: Value) -> Value {
    config["name"] = name.into();
    json!({"class_name": class, "config": config})
}

fn sequential(layers: Vec<Value>) -> Value {
    json!({"class_name": "Sequential", "config": layers})
}

fn report(file: &Value, options: &str) -> Value {
    let report = Folder::empty().with("model.json", file.to_string()).json(&format!("nodes model.json {options}"));
    assert_eq!(report["totals"]["complete"], true, "{}", report["incomplete"]);
    report
}

/// The config with stored weights of these names and shapes, which a manifest can list without an HDF5 file.
fn with_weights(model: Value, weights: &[(String, Value)]) -> Value {
    let weights: Vec<Value> = weights.iter().map(|(name, shape)| json!({"name": name, "shape": shape})).collect();
    json!({"modelTopology": model, "weightsManifest": [{"weights": weights}]})
}

fn convolution(class: &str, name: &str, mut config: Value) -> Value {
    for (key, value) in [("nb_filter", json!(4)), ("nb_row", json!(3)), ("nb_col", json!(2))] {
        config[key] = value;
    }
    (config["dim_ordering"], config["init"]) = ("th".into(), "uniform".into());
    layer(class, name, config)
}

#[test]
fn layers_that_store_no_ordering_have_that_of_the_others() {
    let model = sequential(vec![
        layer("ZeroPadding2D", "pad", json!({"batch_input_shape": [null, 5, 8, 8], "padding": {"left_pad": 2}})),
        convolution("Convolution2D", "full", json!({"border_mode": "full", "bias": false})),
        layer("MaxPooling2D", "pool", json!({"pool_size": [2, 2], "border_mode": "same", "dim_ordering": "th"})),
        layer("UpSampling2D", "up", json!({"size": [2, 1]})),
        convolution("Deconvolution2D", "undo", json!({"subsample": [2, 2], "output_shape": [null, 4, 22, 13]})),
    ]);
    let report = report(&model, "");
    let shape = |name| row(&report["nodes"], name)["output_shapes"][0].clone();
    let shapes = json!([[1, 5, 8, 10], [1, 4, 10, 11], [1, 4, 5, 6], [1, 4, 10, 6], [1, 4, 22, 13]]);
    assert_eq!(json!(["pad", "full", "pool", "up", "undo"].map(shape)), shapes);
    let (first, second) = (6 * 5 * 4, 6 * 4 * 4);
    assert_eq!(
        [&report["totals"]["params"], &report["totals"]["macs"]],
        [first + second + 4, 110 * first + 60 * second]
    );
}

#[test]
fn a_sequential_model_may_start_by_merging_others_that_share_a_layer() {
    let embedding = layer("Embedding", "words", json!({"input_dim": 9, "output_dim": 4}));
    let branch = |name: &str, length: i64| {
        sequential(vec![layer("Dropout", name, json!({"batch_input_shape": [null, length]})), embedding.clone()])
    };
    let merge = json!({"mode": "dot", "dot_axes": [2, 2], "layers": [branch("story", 7), branch("question", 3)]});
    let model = sequential(vec![
        layer("Merge", "match", merge),
        layer("TimeDistributedDense", "each", json!({"output_dim": 2})),
        layer("GRU", "gru", json!({"output_dim": 5})),
    ]);
    let totals = &report(&model, "")["totals"];
    assert_eq!(totals["params"], 9 * 4 + (3 + 1) * 2 + 3 * 5 * (2 + 5 + 1));
    assert_eq!(totals["macs"], 7 * 3 * 4 + 7 * 3 * 2 + 7 * 3 * 5 * (2 + 5));
}

#[test]
fn stored_weights_count_as_those_that_the_config_calls_for() {
    let norm = layer("BatchNormalization", "norm", json!({"axis": 1}));
    let model = sequential(vec![
        convolution("Convolution2D", "conv", json!({"batch_input_shape": [null, 5, 8, 8]})),
        layer("Sequential", "inner", json!({"layers": [norm]})),
        layer("Reshape", "steps", json!({"target_shape": [24, 7]})),
        layer("LSTM", "lstm", json!({"output_dim": 3, "init": "uniform"})),
    ]);
    let mut others = vec![("conv/conv_W".into(), json!([4, 5, 3, 2])), ("conv/conv_b".into(), json!([4]))];
    others
        .extend(["gamma", "beta", "running_mean", "running_std"].map(|own| (format!("inner/norm_{own}"), json!([4]))));
    let gate = |gate| {
        [("W", json!([7, 3])), ("U", json!([3, 3])), ("b", json!([3]))]
            .map(|(own, shape)| (format!("lstm/lstm_{own}_{gate}"), shape))
    };
    let named = ["i", "c", "f", "o"].map(gate).concat();
    let numbered =
        named.iter().enumerate().map(|(at, (_, shape))| (format!("lstm/param_{at}"), shape.clone())).collect();
    let planned = report(&model, "--train adam");
    assert_eq!(planned["totals"]["params"], 124 + 16 + 4 * 3 * (7 + 3 + 1));
    for gates in [named, numbered] {
        let stored = report(&with_weights(model.clone(), &[others.clone(), gates].concat()), "--train adam");
        assert_eq!(stored["totals"], planned["totals"]);
        assert_eq!(row(&stored["nodes"], "lstm/kernel")["output_shapes"], json!([[7, 12]]));
    }
}
