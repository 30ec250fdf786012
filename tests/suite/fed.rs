//! What a graph shows of inputs that its file says little about.

use serde_json::{Value, json};

use crate::graphs::*;
use crate::harness::{Folder, assert_has};

fn without_rank(name: &str, dtype: &str) -> String {
    node(name, "Placeholder", &[], &attr("dtype", &format!("type: {dtype}")))
}

fn float(name: &str, value: f32) -> String {
    constant(name, "DT_FLOAT", &[], &format!("float_val: {value}"))
}

fn report(lines: &[String], command: &str) -> Value {
    Folder::with_graph(&graph(lines)).json(command)
}

#[test]
fn a_matrix_shows_the_rank_and_width_of_its_input() {
    let scaled = float("scale", 0.5) + &op("scaled", "Mul", &["x", "scale"]);
    let lines = [without_rank("x", "DT_FLOAT"), scaled, dense("d", "scaled", [4, 3])];
    assert_eq!(report(&lines, "nodes")["totals"]["float_ops"], 4 + 2 * 12);
    assert_eq!(report(&lines, "nodes --batch 5")["totals"]["macs"], 5 * 12);
    assert_eq!(report(&lines, "nodes --input x=2,4")["totals"]["macs"], 2 * 12);
    assert_has(&report(&lines, "nodes")["assumptions"].to_string(), &["the file gives no rank: `x`"]);
}

#[test]
fn graphs_before_version_22_write_an_unknown_rank_as_a_scalar() {
    let old = input("x", &[]) + &dense("d", "x", [4, 3]) + "versions { producer: 21 }";
    assert_eq!(Folder::with_graph(&old).json("nodes")["totals"]["macs"], 12);
    Folder::with_graph(&old.replace("producer: 21", "producer: 22")).refuses("nodes", &["must have rank 2"]);
}

#[test]
fn a_convolution_leaves_the_height_and_width_open() {
    let transposed = ints("order", &[0, 2, 3, 1]) + &op("image", "Transpose", &["x", "order"]);
    let lines = [without_rank("x", "DT_FLOAT"), transposed, conv("c", "image", [3, 3, 2, 5], 1)];
    let folder = Folder::with_graph(&graph(&lines));
    assert_eq!(folder.json("formula")["formulas"]["macs"], "90 * batch * height * width");
    folder.refuses("nodes", &["--input x=1,2,N,N"]);
}

#[test]
fn a_reshape_shows_an_example_only_if_nothing_else_reads_it() {
    let reshaped = ints("sizes", &[-1, 4]) + &op("rows", "Reshape", &["x", "sizes"]);
    let mut lines = vec![without_rank("x", "DT_FLOAT"), reshaped, dense("d", "rows", [4, 3])];
    assert_eq!(report(&lines, "nodes")["totals"]["macs"], 12);
    lines.push(op("other", "Softmax", &["x"]));
    Folder::with_graph(&graph(&lines)).refuses("nodes", &["--input x=N,N,…"]);
}

#[test]
fn labels_have_the_shape_of_their_logits() {
    let recorded = attr("_output_shapes", "list { shape { dim { size: -1 } dim { size: 3 } } }");
    let one_hot = [int("depth", 3), float("on", 1.0), float("off", 0.0)].concat()
        + &op("labels", "OneHot", &["y", "depth", "on", "off"]);
    let lines = [
        input("x", &[-1, 3]),
        node("logits", "Identity", &["x"], &recorded),
        without_rank("y", "DT_INT32"),
        one_hot,
        op("loss", "SoftmaxCrossEntropyWithLogits", &["logits", "labels"]),
    ];
    let report = report(&lines, "nodes --batch 2");
    assert_eq!((&report["inputs"]["y"]["shape"], &report["totals"]["float_ops"]), (&json!([2]), &json!(8 * 6)));
}

#[test]
fn a_first_state_has_the_batch_of_the_inputs() {
    let state = [
        typed("rows", "Placeholder", "DT_INT64", &[]),
        int("units", 5),
        op("sizes", "Pack", &["rows", "units"]),
        float("zero", 0.0),
        op("state", "Fill", &["sizes", "zero"]),
        op("next", "Tanh", &["state"]),
    ];
    for (leading, options, batch) in [(-1, "", 1), (-1, "--batch 3", 3), (7, "", 7)] {
        let lines = [state.concat(), input("x", &[leading, 4]), dense("d", "x", [4, 3])];
        let report = report(&lines, &format!("nodes {options}"));
        assert_has(&report["assumptions"].to_string(), &["a tensor of zeros: `rows`"]);
        let totals = &report["totals"];
        assert_eq!((&totals["float_ops"], &totals["complete"]), (&json!(batch * (24 + 5)), &json!(true)));
    }
}

#[test]
fn one_size_settles_those_that_the_graph_ties_to_it() {
    let lines = [
        input("a", &[-1, -1]),
        input("b", &[-1, -1]),
        op("both", "AddN", &["a", "b"]),
        // Single precision rounds this scaling, so it has no formula.
        op("count", "Size", &["both"]),
        node("real", "Cast", &["count"], &attr("DstT", "type: DT_FLOAT")),
        float("share", 0.3),
        op("scaled", "Mul", &["real", "share"]),
        float("zero", 0.0),
        float("one", 1.0),
        op("steps", "Range", &["zero", "scaled", "one"]),
        op("y", "Exp", &["steps"]),
    ];
    assert_eq!(report(&lines, "nodes --size length=15")["totals"]["float_ops"], 15 + 1 + 5);
}
