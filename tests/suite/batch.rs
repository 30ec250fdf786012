//! Which leading sizes are a batch, and which batch a graph gets.

use serde_json::{Value, json};

use crate::graphs::*;
use crate::harness::{Folder, assert_has};

fn batch_and_macs(lines: &[String], options: &str) -> (Value, Value) {
    let report = nodes(lines, options);
    (report["batch"].clone(), report["totals"]["macs"].clone())
}

fn lone_image(sizes: &[i64]) -> [String; 4] {
    [input("x", sizes), int("front", 0), op("one", "ExpandDims", &["x", "front"]), conv("c", "one", [3, 3, 3, 2], 1)]
}

fn reshaped(sizes: &[i64], to: &[i64]) -> String {
    [input("x", sizes), ints("to", to), op("r", "Reshape", &["x", "to"])].concat()
}

#[test]
fn a_height_is_no_batch_where_the_graph_puts_an_axis_in_front() {
    let macs = json!(8 * 8 * 27 * 2);
    assert_eq!(batch_and_macs(&lone_image(&[8, 8, 3]), ""), (Value::Null, macs.clone()));
    assert_eq!(batch_and_macs(&lone_image(&[-1, -1, 3]), "--input x=8,8,3"), (Value::Null, macs.clone()));
    let by_reshape = [reshaped(&[8, 8, 3], &[1, 8, 8, 3]), conv("c", "r", [3, 3, 3, 2], 1)];
    assert_eq!(batch_and_macs(&by_reshape, ""), (Value::Null, macs));
    Folder::with_graph(&graph(&lone_image(&[-1, 8, 3]))).refuses("nodes", &["--input x=N,8,3"]);
}

#[test]
fn a_length_that_is_cut_into_frames_is_no_batch() {
    let framed = [reshaped(&[-1], &[-1, 9]), dense("d", "r", [9, 2])];
    let folder = Folder::with_graph(&graph(&framed));
    folder.refuses("nodes", &["--input x=N"]);
    assert_eq!(folder.json("params")["totals"]["params"], 18);
    assert_eq!(batch_and_macs(&framed, "--input x=90"), (Value::Null, json!(180)));
}

#[test]
fn a_batch_survives_being_merged_with_another_axis() {
    let merged = [reshaped(&[4, 5, 9], &[-1, 9]), dense("d", "r", [9, 2])];
    assert_eq!(batch_and_macs(&merged, ""), (json!(4), json!(20 * 18)));
}

#[test]
fn the_rows_of_a_table_are_no_batch() {
    let scorer = |rows| {
        let transposed = attr("transpose_b", "b: true");
        [input("x", &[2, 10]), input("table", &[rows, 10]), node("scores", "MatMul", &["x", "table"], &transposed)]
    };
    assert_eq!(batch_and_macs(&scorer(200), ""), (json!(2), json!(2 * 200 * 10)));
    Folder::with_graph(&graph(&scorer(-1))).refuses("nodes", &["--input table=N,10"]);
}

#[test]
fn inputs_that_disagree_have_no_batch() {
    let towers = [input("x", &[2, 3]), input("y", &[5, 3]), dense("a", "x", [3, 1]), dense("b", "y", [3, 1])];
    assert_eq!(batch_and_macs(&towers, ""), (Value::Null, json!(21)));
}

#[test]
fn a_graph_that_works_at_one_batch_gets_it() {
    let baked = [reshaped(&[-1, 4], &[16, 2, 2]), ints("back", &[-1, 4]), op("flat", "Reshape", &["r", "back"])];
    let lines = [baked.concat(), dense("d", "flat", [4, 3])];
    assert_eq!(batch_and_macs(&lines, ""), (json!(16), json!(16 * 12)));
    assert_has(&nodes(&lines, "")["assumptions"].to_string(), &["batch 16, the only one"]);
    Folder::with_graph(&graph(&lines)).refuses("nodes --batch 3", &["do not fit"]);
}

#[test]
fn noise_drawn_for_a_whole_batch_gives_that_batch() {
    let lines = [
        input("x", &[-1, 6]),
        dense("encoder", "x", [6, 2]),
        ints("sizes", &[50, 2]),
        op("noise", "RandomStandardNormal", &["sizes"]),
        op("z", "Mul", &["encoder/MatMul", "noise"]),
        dense("decoder", "z", [2, 6]),
    ];
    assert_eq!(batch_and_macs(&lines, ""), (json!(50), json!(50 * 24)));
}

#[test]
fn weights_are_counted_even_where_the_shapes_contradict_each_other() {
    let folder = Folder::with_graph(&graph(&[input("x", &[1, 5]), dense("d", "x", [4, 3])]));
    let totals = &folder.json("params")["totals"];
    assert_eq!((&totals["params"], &totals["macs"]), (&json!(12), &Value::Null));
    folder.refuses("flops", &["the inner sizes differ"]);
}
