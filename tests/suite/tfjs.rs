//! TensorFlow.js models, whose shapes lie in shard files.

use crate::harness::{Folder, assert_has, testdata};

/// Four output pixels of a 2-to-3 convolution, reshaped to two rows for a 6 by 5 matrix.
const CONV_MACS: i64 = 4 * 2 * 3;
const ALL_MACS: i64 = CONV_MACS + 2 * 6 * 5;

fn model() -> String {
    std::fs::read_to_string(testdata("tfjs/model.json")).unwrap()
}

/// The files part in the middle of the shape's bytes.
fn with_shards(json: &str, shape: &[u8]) -> Folder {
    let bytes = [&[1; 6 * 4], shape, &[1; 30 * 4]].concat();
    Folder::empty().with("web/model.json", json).with("web/a.bin", &bytes[..25]).with("web/b.bin", &bytes[25..])
}

fn plain_shape() -> Vec<u8> {
    [(-1_i32).to_le_bytes(), 6_i32.to_le_bytes()].concat()
}

#[test]
fn shapes_come_from_the_shards() {
    for json in [model(), format!("\u{feff}{}", model().replace('\n', "\r\n"))] {
        let totals = &with_shards(&json, &plain_shape()).json("nodes web")["totals"];
        assert_eq!((&totals["macs"], &totals["params"]), (&ALL_MACS.into(), &36.into()));
        assert_eq!(totals["complete"], true);
    }
}

#[test]
fn quantized_shapes_and_strings_before_them() {
    let entries = r#"{"name": "labels", "shape": [1], "dtype": "string"},
        {"name": "shape", "shape": [2], "dtype": "int32", "quantization": {"dtype": "uint8", "scale": 0.5, "min": -1}}"#;
    let json = model().replace(r#"{"name": "shape", "shape": [2], "dtype": "int32"}"#, entries);
    assert_eq!(with_shards(&json, b"\x03\0\0\0cat\x00\x0e").json("nodes web")["totals"]["macs"], ALL_MACS);
}

#[test]
fn values_that_cannot_be_trusted_are_unknown_and_not_zero() {
    let outside = with_shards(&model(), &plain_shape());
    let outside =
        outside.with("web/inner/model.json", model().replace(r#"["a.bin", "b.bin"]"#, r#"["../a.bin", "../b.bin"]"#));
    let pointer = with_shards(&model(), &plain_shape()).with("web/b.bin", "version https://git-lfs.github.com/spec/v1");
    for (folder, path) in [(outside, "web/inner"), (pointer, "web"), (Folder::of("tfjs"), "model.json")] {
        let report = folder.json(&format!("nodes {path}"));
        assert_eq!((&report["totals"]["macs"], &report["totals"]["complete"]), (&CONV_MACS.into(), &false.into()));
        assert_has(&report["assumptions"].to_string(), &["shard files"]);
    }
}

#[test]
fn other_json_is_refused() {
    let refuses = |json: &str, parts| Folder::empty().with("model.json", json).refuses("flops model.json", parts);
    refuses(&model()[..900], &["damaged", "line"]);
    refuses(&model().replace(r#""-1""#, r#""many""#), &["`size`", "many"]);
}

#[test]
fn output_spares_the_shards() {
    let folder = with_shards(&model(), &plain_shape());
    assert_eq!(folder.run("nodes web -o web/a.bin").code, 2);
    assert_eq!(std::fs::metadata(folder.path("web/a.bin")).unwrap().len(), 25);
}
