//! TensorFlow Lite's files.

use graphprof::{Model, Settings};
use proptest::prelude::*;
use serde_json::Value;

use crate::cases::check_folder;
use crate::harness::{Folder, assert_has, gunzip, row, rows, testdata};

fn converted() -> Folder {
    Folder::of("tflite/converted")
}

fn bytes_of(name: &str) -> Vec<u8> {
    gunzip(&testdata(&format!("tflite/{name}.tflite.gz")))
}

/// The MACs and the peak.
fn figures(bytes: &[u8]) -> graphprof::Result<(Option<u128>, Option<u128>)> {
    let profile = Model::from_bytes(bytes)?.profile(&Settings::default().with_memory())?;
    Ok((profile.nodes().map(|node| node.macs()).sum(), profile.peak_bytes()))
}

#[test]
fn builtin_ops_have_the_shapes_that_the_interpreter_gives() {
    check_folder("tflite/ops");
}

#[test]
fn conversion_keeps_the_source_models_figures() {
    check_folder("tflite/converted");
}

#[test]
fn custom_ops_packed_weights_and_odd_graphs() {
    check_folder("tflite/built");
}

#[test]
fn a_model_past_a_limit_is_refused_with_the_place_and_a_remedy() {
    check_folder("tflite/limits");
}

#[test]
fn activations_take_what_tensorflow_lite_micro_plans() {
    let folder = converted();
    let case: Value = serde_json::from_str(&folder.read("case.json")).unwrap();
    let arenas = case["arenas"].as_object().unwrap();
    assert!(!arenas.is_empty());
    for (model, planned) in arenas {
        assert_eq!(&folder.json(&format!("memory {model}"))["peak_activation_bytes"], planned, "{model}");
    }
}

#[test]
fn the_arena_is_a_budget_for_a_model_and_for_its_stored_report() {
    let folder = converted();
    for model in ["gaps.tflite", "streaming.tflite"] {
        let planned = folder.json(&format!("memory {model}"))["peak_activation_bytes"].as_u64().unwrap();
        folder.text(&format!("nodes {model} --format json --output {model}.json"));
        for input in [model.to_owned(), format!("{model}.json")] {
            let code = |limit| folder.run(&format!("{input} --fail-over peak_activation_bytes={limit}")).code;
            assert_eq!([code(planned), code(planned - 1)], [0, 1], "{input}");
        }
    }
}

#[test]
fn a_training_step_is_derived_unless_the_model_computes_in_integers() {
    let (folder, stem, rest) = (converted(), 36 * 16 * 72, 36 * 16 * (9 + 16) + 144 * 8);
    for model in ["cnn-float32", "cnn-float16", "cnn-dynamic"] {
        assert_eq!(folder.json(&format!("{model}.tflite --train sgd"))["totals"]["macs"], 2 * stem + 3 * rest);
    }
    folder.refuses("cnn-int8.tflite --train sgd", &["computes in integers"]);
}

#[test]
fn sparse_weights_take_less_than_dense_ones() {
    let bytes = |model| converted().json(model)["totals"]["weight_bytes"].as_u64().unwrap();
    assert!(bytes("cnn-sparse.tflite") < bytes("cnn-float32.tflite") / 2);
}

#[test]
fn dynamic_sizes_give_formulas() {
    let formula = converted().json("formula gru-flex.tflite");
    assert_eq!(formula["formulas"]["macs"], format!("{} * batch * length", 3 * 6 * (5 + 6)));
}

#[test]
fn weights_and_work_lie_in_the_source_models_layers() {
    let nodes = converted().json("nodes cnn-float16.tflite");
    let in_stem = |node: &&Value| node["layer"].as_str().unwrap().ends_with("/stem");
    let total = |key| rows(&nodes["nodes"]).iter().filter(in_stem).filter_map(|node| node[key].as_i64()).sum::<i64>();
    assert_eq!((total("params"), total("macs")), (16 * (72 + 1), 36 * 16 * 72));
}

#[test]
fn a_loops_weights_lie_in_its_cell() {
    let nodes = converted().json("nodes gru.tflite --input x=2,9,5");
    let in_cell = |node: &&Value| node["layer"].as_str().unwrap().ends_with("/gru_cell");
    let params: i64 = rows(&nodes["nodes"]).iter().filter(in_cell).filter_map(|node| node["params"].as_i64()).sum();
    assert_eq!(params, 3 * 6 * (5 + 6 + 2));
}

#[test]
fn a_file_is_known_by_its_content_and_found_in_its_folder() {
    let folder =
        Folder::empty().with("gaps/model.tflite", bytes_of("converted/gaps")).with("a.bin", bytes_of("built/int4"));
    assert_eq!(folder.json("gaps")["totals"]["macs"], 16 * 12 + 12 * 8 + 8 * 16);
    assert_eq!(row(&folder.json("nodes a.bin")["nodes"], "y")["op"], "FULLY_CONNECTED");
}

#[test]
fn faults_are_named_with_their_place() {
    let folder = Folder::of("tflite/built");
    folder.refuses("short-buffer.tflite", &["subgraph 0: operator 0 (FULLY_CONNECTED)", "needs 35 bytes", "has 34"]);
    folder.refuses("recursive.tflite", &["recursive.tflite", "node `y`", "recursion"]);
    assert_has(&folder.text("custom.tflite"), &["`Mystery` is unknown", "--op-cost"]);
    assert_has(&folder.text("compiled.tflite"), &["compiled for an accelerator"]);
}

/// The last few bytes may be padding or metadata, whose loss changes nothing.
#[test]
fn a_cut_file_is_refused_or_gives_the_same_figures() {
    for name in ["converted/cnn-offsets", "converted/video-flex", "built/mediapipe"] {
        let bytes = bytes_of(name);
        let whole = figures(&bytes).unwrap();
        for length in (8..bytes.len()).step_by(bytes.len() / 300 + 1) {
            match figures(&bytes[..length]) {
                Ok(cut) => assert_eq!(cut, whole, "{name} cut to {length}"),
                Err(error) => assert_has(&error.to_string(), &["cut short"]),
            }
        }
    }
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 600,
        rng_seed: proptest::test_runner::RngSeed::Fixed(15),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn damage_gives_an_answer_or_a_message(
        name in prop::sample::select(&["converted/video-flex", "converted/branches", "built/stablehlo", "built/detector"][..]),
        changes in prop::collection::vec((any::<prop::sample::Index>(), any::<u8>()), 1..4),
    ) {
        let mut bytes = bytes_of(name);
        for (place, value) in changes {
            *place.get_mut(&mut bytes) = value;
        }
        prop_assert!(figures(&bytes).err().is_none_or(|error| !error.to_string().is_empty()));
    }
}
