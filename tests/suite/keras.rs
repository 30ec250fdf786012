//! Keras's own files. `cases` holds each built-in layer's parameters and shapes against Keras's.

use std::io::{Cursor, Write};

use flate2::{Compression, Crc, write::DeflateEncoder};
use graphprof::{Model, Settings};
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use serde_json::{Value, json};

use crate::harness::{Folder, assert_has, gunzip, row, rows, testdata};

fn layer(class: &str, name: &str, mut config: Value, inbound: Value) -> Value {
    config["name"] = name.into();
    json!({"class_name": class, "name": name, "config": config, "inbound_nodes": inbound})
}

fn input(shape: Value) -> Value {
    layer("InputLayer", "x", json!({"batch_input_shape": shape}), json!([]))
}

/// In Keras 2's form, from `x` to the last layer.
fn functional(layers: Vec<Value>) -> Value {
    let outputs = json!([[layers.last().unwrap()["name"], 0, 0]]);
    json!({"class_name": "Model", "config": {"layers": layers, "input_layers": [["x", 0, 0]], "output_layers": outputs}})
}

fn with_config(config: Value) -> Folder {
    Folder::empty().with("model.json", config.to_string())
}

fn sample(name: &str) -> Vec<u8> {
    gunzip(&testdata(&format!("keras/{name}.gz")))
}

#[test]
fn macs_are_those_of_the_graph_that_tensorflow_traces() {
    let folder = Folder::of("keras");
    let case: Value = serde_json::from_str(&folder.read("case.json")).unwrap();
    let whole = rows(&case["checks"]).iter().filter(|check| check["totals"]["complete"] == true);
    for model in whole.map(|check| check["model"].as_str().unwrap()) {
        let graph = model.split('.').next().unwrap().replace("recurrent2", "recurrent3");
        let traced = folder.json(&format!("nodes {graph}.pb"));
        assert_eq!(
            folder.json(&format!("nodes {model} --batch 2"))["totals"]["macs"],
            traced["totals"]["macs"],
            "{model}"
        );
    }
}

#[test]
fn layers_behind_a_custom_one_count_where_their_input_is_recorded() {
    let folder = Folder::of("keras");
    for model in ["custom3.keras", "custom3.h5"] {
        let report = folder.json(&format!("nodes {model} --batch 2"));
        assert_eq!(report["totals"]["macs"], 2 * 3 * (7 * 5 + 5 * 2));
        assert_has(&report["incomplete"].to_string(), &["--op-cost CustomAttention=", "--op-cost Lambda=", "export()"]);
    }
    let resized = folder.json("nodes custom3.keras --input input_layer=2,9,4");
    assert_eq!(resized["totals"]["macs"], 0, "the records are for another length");
}

#[test]
fn the_two_directions_of_a_layer_are_not_taken_for_namesakes() {
    let report = Folder::of("keras").json("nodes recurrent2.h5 --batch 2");
    assert!(!report["assumptions"].to_string().contains("distinct"), "{}", report["assumptions"]);
}

#[test]
fn quantized_kernels_count_by_element_and_take_their_stored_bytes() {
    let totals = &Folder::of("keras").json("params quantized3.keras")["totals"];
    let (int8, int4, biases) = (9 * 4 + 4 * 6 + 4 * 36, 6 * 8, 6 + 4 * 6 + 8);
    assert_eq!(totals["params"], int8 + int4 + biases);
    assert_eq!(totals["weight_bytes"], int8 + int4 / 2 + 4 * biases);
}

#[test]
fn a_derived_step_replaces_the_stored_optimizer_state() {
    let folder = Folder::of("keras");
    let state =
        |option: &str| folder.json(&format!("nodes trained3.keras {option}"))["totals"]["optimizer_state"].clone();
    let trainable = 25 + 10 + 6;
    assert_eq!([state(""), state("--train momentum"), state("--train sgd")], [2 * trainable, trainable, 0]);
}

#[test]
fn training_attention_leaves_out_only_the_inputs_gradient() {
    let attention = layer(
        "MultiHeadAttention",
        "a",
        json!({"num_heads": 2, "key_dim": 3}),
        json!([[["x", 0, 0, {"value": ["x", 0, 0]}]]]),
    );
    let folder = with_config(functional(vec![input(json!([null, 5, 4])), attention]));
    let (projection, scores) = (5 * 4 * 6, 2 * 5 * 5 * 3);
    let macs = 3 * projection * 2 + (2 * scores + projection) * 3;
    assert_eq!(folder.json("nodes model.json --train sgd")["totals"]["macs"], macs);
}

#[test]
fn the_first_keras_2_wrote_a_sequential_model_as_a_list() {
    let folder = with_config(json!({"class_name": "Sequential", "config": [
        {"class_name": "Conv2D", "config": {"name": "c", "batch_input_shape": [null, 3, 8, 8], "filters": 4,
            "kernel_size": [3, 3], "data_format": "channels_first", "activation": "relu"}},
        {"class_name": "Flatten", "config": {"name": "f"}},
        {"class_name": "Dense", "config": {"name": "d", "units": 2, "trainable": false}},
    ]}));
    let report = folder.json("nodes model.json");
    assert_eq!(row(&report["nodes"], "c")["float_ops"], 144 * (2 * 27 + 2));
    assert_eq!([&report["totals"]["params"], &report["totals"]["trainable_params"]], [112 + 290, 112]);
    folder.refuses("nodes model.json --input c_input=1,5,8,8", &["`c`", "differ: 5 and 3"]);
}

#[test]
fn a_tensorflow_op_layer_holds_a_node_with_its_constants() {
    let node =
        |op: &str, constant: Value| json!({"node_def": {"op": op, "input": ["a", "b"]}, "constants": {"1": constant}});
    let folder = with_config(functional(vec![
        input(json!([null, 4, 6])),
        layer("TensorFlowOpLayer", "half", node("RealDiv", json!(2.0)), json!([[["x", 0, 0, {}]]])),
        layer("TensorFlowOpLayer", "mean", node("Mean", json!([1])), json!([[["half", 0, 0, {}]]])),
    ]));
    let report = folder.json("nodes model.json");
    assert_eq!(row(&report["nodes"], "mean")["output_shapes"], json!([[1, 6]]));
    assert_eq!([&report["totals"]["params"], &report["totals"]["float_ops"]], [0, 48]);
}

#[test]
fn layers_that_only_a_loss_needs_are_part_of_the_model() {
    let after = |source: &str| json!([[[source, 0, 0, {}]]]);
    let folder = with_config(functional(vec![
        input(json!([null, 4])),
        layer("Dense", "critic", json!({"units": 3}), after("x")),
        layer("Lambda", "norm", json!({}), after("critic")),
        layer("AddLoss", "add_loss", json!({}), after("norm")),
        layer("Dense", "out", json!({"units": 2}), after("x")),
    ]));
    let totals = &folder.json("nodes model.json")["totals"];
    assert_eq!([&totals["params"], &totals["macs"]], [15 + 10, 12 + 8]);
    assert_eq!(totals["complete"], true);
}

#[test]
fn a_config_may_be_saved_as_a_string_or_without_its_class() {
    let dense = layer("Dense", "d", json!({"units": 3}), json!([[["x", 0, 0, {}]]]));
    let model = functional(vec![input(json!([null, 4])), dense]);
    let sequential = json!({"name": "s", "layers": model["config"]["layers"]});
    for config in [model.to_string().into(), model["config"].clone(), sequential] {
        let totals = &with_config(config).json("nodes model.json")["totals"];
        assert_eq!([&totals["params"], &totals["macs"]], [15, 12]);
    }
}

#[test]
fn a_config_alone_tells_the_weights_of_renormalization_and_of_unshared_filters() {
    let params = |class: &str, config: Value| {
        let layers = vec![input(json!([null, 9, 6])), layer(class, "l", config, json!([[["x", 0, 0, {}]]]))];
        let totals = &with_config(functional(layers)).json("nodes model.json")["totals"];
        [totals["params"].clone(), totals["trainable_params"].clone()]
    };
    assert_eq!(params("BatchNormalization", json!({"axis": [2], "renorm": true})), [7 * 6, 2 * 6]);
    let unshared = json!({"filters": 5, "kernel_size": [3], "strides": [2], "padding": "valid"});
    assert_eq!(params("LocallyConnected1D", unshared), [4 * 5 * (3 * 6 + 1); 2]);
}

#[test]
fn functions_have_their_own_librarys_defaults() {
    let shape = |class: &str, config: Value, call: Value| {
        let layers = vec![input(json!([2, 4, 6, 1])), layer(class, "f", config, json!([call]))];
        row(&with_config(functional(layers)).json("nodes model.json")["nodes"], "f")["output_shapes"][0].clone()
    };
    let of_tensorflow =
        |name: &str, keywords| shape("TFOpLambda", json!({"function": name}), json!(["x", 0, 0, keywords]));
    assert_eq!(of_tensorflow("math.argmax", json!({})), json!([4, 6, 1]));
    assert_eq!(of_tensorflow("math.cumsum", json!({})), json!([2, 4, 6, 1]));
    assert_eq!(
        of_tensorflow("nn.bias_add", json!({"bias": [1.0, 2.0, 3.0, 4.0], "data_format": "NCHW"})),
        json!([2, 4, 6, 1])
    );
    assert_eq!(
        of_tensorflow("nn.depth_to_space", json!({"block_size": 2, "data_format": "NCHW"})),
        json!([2, 1, 12, 2])
    );
    let x = json!({"class_name": "__keras_tensor__", "config": {"keras_history": ["x", 0, 0]}});
    let of_keras = |class| shape(class, json!({"axis": null}), json!({"args": [x], "kwargs": {}}));
    assert_eq!([of_keras("Argmax"), of_keras("Cumsum")], [json!([]), json!([48])]);
}

#[test]
fn a_tensorflow_js_layers_model_has_its_weights_in_the_manifest() {
    let custom = layer("Mixer", "mix", json!({}), json!([[["x", 0, 0, {}]]]));
    let topology = json!({"model_config": functional(vec![input(json!([null, 4])), custom])});
    let manifest = json!([{"weights": [{"name": "mix/w", "shape": [4, 5], "dtype": "float32"}]}]);
    let report = with_config(json!({"modelTopology": topology, "weightsManifest": manifest})).json("nodes model.json");
    assert_eq!((&report["totals"]["params"], &report["totals"]["complete"]), (&json!(20), &json!(false)));
}

#[test]
fn a_config_alone_does_not_tell_a_custom_layers_parameters() {
    let custom = layer("Mixer", "mix", json!({}), json!([[["x", 0, 0, {}]]]));
    let report = with_config(functional(vec![input(json!([null, 4])), custom])).json("nodes model.json");
    assert_eq!(report["totals"]["params_at_most"], Value::Null);
}

#[test]
fn a_config_that_is_wired_wrongly_is_refused() {
    let reading = |source: &str| layer("ReLU", "r", json!({}), json!([[[source, 0, 0, {}]]]));
    let refuses = |layer: Value, parts: &[&str]| {
        with_config(functional(vec![input(json!([null, 4])), layer])).refuses("nodes model.json", parts);
    };
    refuses(reading("r"), &["`r` reads its own output"]);
    refuses(reading("lost"), &["`r`", "model again"]);
    refuses(json!({"name": "r"}), &["no `class_name`"]);
}

#[test]
fn models_that_double_with_each_nesting_are_refused() {
    let mut model = functional(vec![input(json!([null, 4]))]);
    for _ in 0..24 {
        let twice = layer("Model", "m", model["config"].take(), json!([[["x", 0, 0, {}]], [["m", 1, 0, {}]]]));
        model = functional(vec![input(json!([null, 4])), twice]);
        model["config"]["output_layers"] = json!([["m", 2, 0]]);
    }
    with_config(model).refuses("nodes model.json", &["layer calls", "limit"]);
}

#[test]
fn configs_past_the_limits_are_refused() {
    let refuses = |shape: Value, name: &str, parts: &[&str]| {
        let relu = layer("ReLU", name, json!({}), json!([[["x", 0, 0, {}]]]));
        with_config(functional(vec![input(shape), relu])).refuses("nodes model.json", parts);
    };
    refuses(json!(vec![1; 65]), "r", &["model.json", "`x`", "rank 65"]);
    refuses(json!([1_u64 << 32, 1_u64 << 32]), "r", &["model.json", "`x`", "2^63 elements"]);
    refuses(json!([1, 4]), &"a/".repeat(1001), &["model.json", "`a/a/", "limit"]);
    let nest = |inner, _| json!({"class_name": "Sequential", "config": {"layers": [inner]}});
    let nested = (0..43).fold(input(json!([1, 4])), nest);
    with_config(nested).refuses("nodes model.json", &["model.json", "line 1", "more than 128 deep", "fewer models"]);
}

#[test]
fn stored_arrays_past_the_limits_are_refused() {
    let folder = Folder::of("keras");
    folder.refuses("params long-path.h5", &["long-path.h5", "`aaa", "longer than 4096 bytes", "shorten"]);
    folder.refuses("params huge-array.h5", &["huge-array.h5", "`dense/kernel`", "2^63 elements"]);
}

/// An archive of one compressed member, which claims to unpack to `size` bytes.
fn deflated(name: &str, contents: &[u8], size: u32) -> Vec<u8> {
    let mut encoder = DeflateEncoder::new(Vec::new(), Compression::fast());
    encoder.write_all(contents).unwrap();
    let mut zip = zip::ZipWriter::new(Cursor::new(Vec::new()));
    let stored = zip::write::SimpleFileOptions::default().compression_method(zip::CompressionMethod::Stored);
    zip.start_file(name, stored).unwrap();
    zip.write_all(&encoder.finish().unwrap()).unwrap();
    let (mut bytes, mut crc) = (zip.finish().unwrap().into_inner(), Crc::new());
    crc.update(contents);
    let directory = memchr::memmem::rfind(&bytes, b"PK\x01\x02").unwrap();
    for method in [8, directory + 10] {
        bytes[method] = 8;
        bytes[method + 6..][..4].copy_from_slice(&crc.sum().to_le_bytes());
        bytes[method + 14..][..4].copy_from_slice(&size.to_le_bytes());
    }
    bytes
}

#[test]
fn a_compressed_archive_is_read_up_to_a_limit() {
    let config = sample("nested3.json");
    let folder = Folder::of("keras")
        .with("packed.keras", deflated("model/config.json", &config, config.len() as u32))
        .with("huge.keras", deflated("config.json", &config, 3 << 30));
    assert_eq!(folder.json("nodes packed.keras")["totals"], folder.json("nodes nested3.keras")["totals"]);
    folder.refuses("nodes huge.keras", &["unpacks to more than", "limit"]);
}

#[test]
fn cut_files_and_missing_shards_are_refused() {
    for name in ["trained3.keras", "trained2.h5", "nested3.weights.h5", "nested2.json"] {
        let whole = sample(name);
        for length in [whole.len() / 2, whole.len() - 30] {
            Folder::empty().with(name, &whole[..length]).refuses(&format!("nodes {name}"), &[name, "cut short"]);
        }
    }
    let list = Folder::empty().with("sharded.weights.json", sample("sharded.weights.json"));
    list.refuses("params sharded.weights.json", &["sharded_00000.weights.h5", "not beside"]);
}

proptest! {
    #![proptest_config(Config { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

    #[test]
    fn damaged_files_never_panic(
        name in prop::sample::select(&["trained3.keras", "trained2.h5", "renamed2.h5", "operations2.json", "attention3.json"]),
        changes in prop::collection::vec((any::<prop::sample::Index>(), prop::sample::select(b"\0\x01\x08\xff0129-")), 1..40),
    ) {
        let mut bytes = sample(name);
        // Text stays JSON only if digits alone change.
        let is_text = name.ends_with("json");
        let places: Vec<usize> = (0..bytes.len()).filter(|&at| !is_text || bytes[at].is_ascii_digit()).collect();
        for (place, byte) in changes.into_iter().take(if is_text { 3 } else { 40 }) {
            bytes[*place.get(&places)] = if is_text { b'0' + byte % 10 } else { byte };
        }
        if let Ok(profile) = Model::from_bytes(&bytes[..]).and_then(|model| model.profile(&Settings::default())) {
            prop_assert!(profile.summary().is_ok());
        }
    }
}
