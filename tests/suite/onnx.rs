//! ONNX files, beyond the figures in `testdata/onnx/case.json`.

use std::fs;

use graphprof::{Model, Settings};
use serde_json::{Value, json};

use crate::harness::{Folder, assert_has, gunzip, row, rows, testdata};

#[test]
fn every_op_of_the_standard_has_a_rule() {
    let folder = Folder::of("onnx");
    let case: Value = serde_json::from_str(&folder.read("case.json")).unwrap();
    let table = folder.json("ops --dialect onnx");
    for name in rows(&case["ops"]) {
        assert!(rows(&table["ops"]).iter().any(|op| op["op"] == *name && op["status"] != "unknown"), "{name}");
    }
}

#[test]
fn the_files_names_are_the_symbols_unless_they_are_fillers() {
    let folder = Folder::of("onnx");
    assert_eq!(folder.totals("scan.onnx --size length=100 --batch 3")["macs"], 3 * 100 * 12);
    assert_eq!(folder.json("formula fillers.onnx")["inputs"]["x"]["shape"], json!(["batch", 3, "height", "width"]));
}

#[test]
fn a_merged_decoder_takes_the_branch_that_its_cache_calls_for() {
    let folder = Folder::of("onnx");
    let report = |past: u32| folder.json(&format!("nodes merged.onnx --size sequence_length=3,past_length={past}"));
    assert_eq!(report(0)["totals"]["macs"], 3 * 4 * 8);
    assert_eq!(report(2)["totals"]["macs"], 2 * 4 * 4);
    assert_eq!(row(&report(2)["nodes"], "mask")["output_shapes"], json!([[1, 5]]));
}

#[test]
fn box_suppression_has_an_upper_bound() {
    let totals = Folder::of("onnx").totals("detector.onnx");
    assert_eq!((&totals["complete"], &totals["macs_at_most"]), (&json!(false), &json!(3 * 5 * 3 * 8)));
}

#[test]
fn an_unknown_op_has_a_remedy_and_its_recorded_shape() {
    let folder = Folder::of("onnx");
    assert_has(&folder.text("unknown.onnx"), &["--op-cost Mystery="]);
    let settled = folder.totals("unknown.onnx --batch 5 --op-cost Mystery=0");
    assert_eq!([&settled["complete"], &settled["macs"], &settled["params"]], [&json!(true), &json!(60), &json!(36)]);
}

#[test]
fn weight_bytes_are_those_stored() {
    assert_eq!(Folder::of("onnx").totals("quantized.onnx")["weight_bytes"], 32 * 8 / 2 + 8 * 4 + 4 * 2);
}

#[test]
fn a_tree_costs_its_longest_path() {
    let report = Folder::of("onnx").json("nodes classical.onnx --batch 5");
    assert_eq!(row(&report["nodes"], "value")["float_ops"], 5 * (2 + 1));
}

/// `external.onnx` with another path, of the same length, for its data.
pub fn with_data_in(path: &[u8; 18]) -> Vec<u8> {
    let (mut model, own) = (gunzip(&testdata("onnx/external.onnx.gz")), b"external.onnx.data");
    while let Some(at) = model.windows(own.len()).position(|part| part == own) {
        model[at..at + own.len()].copy_from_slice(path);
    }
    model
}

#[test]
fn a_shape_is_read_from_external_data_but_only_within_the_models_folder() {
    let folder = Folder::of("onnx");
    assert_eq!(folder.totals("external.onnx")["macs"], 6 * 4 * 5);

    fs::rename(folder.path("external.onnx.data"), folder.path("rnal.onnx.data_")).unwrap();
    let totals = folder.with("inner/model.onnx", with_data_in(b"../rnal.onnx.data_")).totals("inner");
    assert_eq!((&totals["complete"], &totals["params"]), (&json!(false), &json!(20)));
}

#[test]
fn a_faulty_model_is_refused_with_the_place() {
    let folder = Folder::of("onnx");
    folder.refuses("nodes contradiction.onnx", &["contradiction.onnx", "`y`", "5 and 4"]);
    folder.refuses("nodes cycle.onnx", &["cycle.onnx", "cycle"]);
    folder.refuses("nodes dangling.onnx", &["node `y`", "`lost`"]);
    folder.refuses("nodes recursion.onnx", &["`Again`", "recursion"]);
    folder.refuses("nodes future.onnx", &["opset 999"]);
}

fn macs(bytes: &[u8]) -> Option<String> {
    let profile = Model::from_bytes(bytes).ok()?.profile(&Settings::default()).ok()?;
    Some(format!("{:?}", profile.totals().macs))
}

#[test]
fn a_cut_file_is_refused_or_whole_and_a_damaged_one_never_panics() {
    for name in ["quantized", "attention", "growing-loop", "sequences", "functions", "classical", "opset9"] {
        let whole = gunzip(&testdata(&format!("onnx/{name}.onnx.gz")));
        let right = macs(&whole).unwrap();
        // Without its functions a model is valid, and their calls are unknown ops.
        for length in (0..whole.len()).filter(|_| name != "functions") {
            assert!(macs(&whole[..length]).is_none_or(|macs| macs == right), "{name} cut at {length}");
        }
        for at in (0..whole.len().min(1500)).step_by(2) {
            let mut damaged = whole.clone();
            damaged[at] ^= 1 << (at / 2 % 8);
            macs(&damaged);
        }
    }
}
