//! Which tensors are parameters, on graphs small enough to work out.

use serde_json::Value;

use crate::graphs::*;
use crate::harness::{Folder, assert_has};

fn totals(nodes: &[String], options: &str) -> Value {
    Folder::with_graph(&graph(nodes)).totals(options)
}

/// Its values differ, so that it is no stand-in.
fn floats(name: &str, sizes: &[i64]) -> String {
    constant(name, "DT_FLOAT", sizes, "float_val: [1, 2]")
}

#[test]
fn a_constant_that_an_unknown_op_reads_bounds_the_parameters() {
    let known = [input("x", &[1, 4]), floats("w", &[4, 3]), op("y", "MatMul", &["x", "w"])].concat();
    let unknown = [floats("kernel", &[3, 5]), ints("axes", &[0, 1]), op("z", "MyDense", &["y", "kernel", "axes"])];
    let folder = Folder::with_graph(&graph(&[known, unknown.concat()]));
    let bounds = |line: &str| {
        let totals = &folder.json(line)["totals"];
        (totals["params"].as_i64(), totals["params_at_most"].as_i64())
    };
    assert_eq!(bounds("nodes"), (Some(12), Some(12 + 15)));
    assert_eq!(bounds("nodes --op-cost MyDense=30"), (Some(27), Some(27)));
    assert_eq!(folder.run("model.pbtxt --fail-over params=20").code, 1);
    folder.text("nodes --format json -o stored.json");
    assert_eq!(bounds("nodes stored.json"), (Some(12), Some(27)));
}

#[test]
fn a_variable_that_nothing_uses_is_mentioned_and_not_counted() {
    let idle = variable("old", &[5, 5]) + &op("old/read", "Identity", &["old"]);
    let folder = Folder::with_graph(&graph(&[input("x", &[1, 4]), dense("a", "x", [4, 3]), idle.clone()]));
    let report = folder.json("nodes");
    assert_eq!(report["totals"]["params"], 12);
    assert_has(&report["assumptions"].to_string(), &["25 more variable elements"]);
    // A graph of variables alone is all weights.
    assert_eq!(totals(&[idle], "")["params"], 25);
}

#[test]
fn an_unused_variable_that_is_listed_as_trainable_counts_and_is_mentioned() {
    let nodes = graph(&[input("x", &[1, 4]), dense("a", "x", [4, 3]), variable("old", &[5, 5])]);
    let list = "collection_def { key: 'trainable_variables' value { node_list { value: ['a/kernel:0', 'old:0'] } } }";
    let report = Folder::with_graph(&format!("graph_def {{ {nodes} }} {list}")).json("nodes");
    assert_eq!(report["totals"]["trainable_params"], 12 + 25);
    assert_has(&report["assumptions"].to_string(), &["25 parameters", "nothing uses them"]);
}

#[test]
fn a_running_sum_is_a_metric_unless_a_layer_reads_it() {
    let summed = [input("x", &[1, 4]), variable("seen", &[1, 4]), op("add", "AssignAdd", &["seen", "x"])].concat();
    let shifted = summed + &op("shifted", "Sub", &["x", "seen"]);
    assert_eq!(totals(&[shifted.clone(), dense("a", "x", [4, 3])], "")["params"], 12);
    assert_eq!(totals(&[shifted, dense("a", "shifted", [4, 3])], "")["params"], 12 + 4);
}

#[test]
fn masks_and_rotary_tables_are_no_parameters() {
    let attention = [
        input("x", &[5, 4]),
        floats("positions", &[5, 4]),
        op("placed", "AddV2", &["x", "positions"]),
        floats("w", &[4, 6]),
        op("q", "MatMul", &["placed", "w"]),
        floats("cos", &[5, 6]),
        floats("sin", &[5, 6]),
        op("turned", "Neg", &["q"]),
        op("first", "Mul", &["q", "cos"]),
        op("second", "Mul", &["turned", "sin"]),
        op("rotated", "AddV2", &["first", "second"]),
        node("scores", "MatMul", &["rotated", "rotated"], &attr("transpose_b", "b: true")),
        floats("mask", &[5, 5]),
        op("masked", "AddV2", &["scores", "mask"]),
    ];
    assert_eq!(totals(&attention, "")["params"], 5 * 4 + 4 * 6);
}

#[test]
fn a_quantized_weight_counts_without_its_range() {
    let bound = |name: &str| floats(name, &[]) + &op(&format!("{name}/read"), "Identity", &[name]);
    let layer = [
        input("x", &[1, 4]),
        constant("w", "DT_QUINT8", &[4, 3], "int_val: [1, 2]"),
        bound("low"),
        bound("high"),
        op("real", "Dequantize", &["w", "low/read", "high/read"]),
        op("y", "MatMul", &["x", "real"]),
    ];
    let totals = totals(&layer, "");
    assert_eq!([&totals["params"], &totals["weight_bytes"]], [12, 12]);
}

#[test]
fn joined_gates_and_a_class_token_are_parameters() {
    let join = |name, parts: [&str; 2]| node(name, "ConcatV2", &[parts[0], parts[1], "axis"], &attr("N", "i: 2"));
    let layer = [
        input("x", &[3, 4]),
        int("axis", 0),
        floats("token", &[1, 4]),
        join("tokens", ["token", "x"]),
        floats("upper", &[2, 5]),
        floats("lower", &[2, 5]),
        join("w", ["upper", "lower"]),
        op("y", "MatMul", &["tokens", "w"]),
    ];
    assert_eq!(totals(&layer, "")["params"], 4 + 2 * 10);
}

#[test]
fn a_grid_behind_the_last_layer_is_no_parameter() {
    let detector = [
        input("x", &[6, 4]),
        floats("w", &[4, 2]),
        op("y", "MatMul", &["x", "w"]),
        floats("bias", &[2]),
        op("offsets", "AddV2", &["y", "bias"]),
        floats("grid", &[6, 2]),
        op("boxes", "AddV2", &["offsets", "grid"]),
    ];
    assert_eq!(totals(&detector, "")["params"], 4 * 2 + 2);
}

#[test]
fn damaged_keras_metadata_matters_only_where_it_is_needed() {
    let damaged = b"\x0a\x7f";
    let untraced = Folder::of("weights/keras2-untraced").with("keras_metadata.pb", damaged);
    untraced.refuses("params saved_model.pb", &["keras_metadata.pb", "cut short"]);
    let traced = Folder::of("exported/keras2-nested");
    let whole = traced.json("params saved_model.pb");
    assert_eq!(traced.with("keras_metadata.pb", damaged).json("params saved_model.pb"), whole);
}

#[test]
fn the_first_variable_op_writes_an_unknown_shape_as_a_scalar() {
    let with_record = |recorded: &str| {
        let attrs = attr("dtype", "type: DT_FLOAT") + &attr("shape", "shape {}");
        let weight = node("w", "Variable", &[], &(attrs + &attr("_output_shapes", &format!("list {{ {recorded} }}"))));
        let model = graph(&[input("x", &[1, 4]), weight, op("y", "Mul", &["x", "w"])]);
        Folder::with_graph(&model).json("params")["totals"]["params_at_most"].clone()
    };
    assert_eq!(with_record("shape {}"), 1);
    assert_eq!(with_record("shape { dim { size: 4 } }"), 4);
    assert!(with_record("shape { unknown_rank: true }").is_null());
}
