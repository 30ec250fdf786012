//! What belongs to a step and to which phase, told by evidence and not by names.

use serde_json::{Value, json};

use crate::graphs::*;
use crate::harness::row;

/// 24 FLOPs.
fn layer() -> String {
    input("x", &[1, 4]) + &dense("d", "x", [4, 3])
}

fn initializer() -> String {
    let drawn = [ints("sizes", &[4, 3]), op("drawn", "RandomUniform", &["sizes"]), op("first", "Neg", &["drawn"])];
    drawn.concat() + &op("set", "Assign", &["d/kernel", "first"])
}

#[test]
fn initializers_do_not_run_whatever_gathers_them() {
    let empty = op("no_tables", "NoOp", &[]);
    for group in [["^set", "^no_tables"], ["^set", "^d/MatMul"]] {
        let lines = [layer(), initializer(), empty.clone(), op("all", "NoOp", &group)];
        assert_eq!(nodes(&lines, "")["totals"]["float_ops"], 24, "{group:?}");
    }
}

#[test]
fn an_empty_group_does_not_make_a_chore_of_what_waits_for_it() {
    let lines = [layer(), op("no_updates", "NoOp", &[]), op("y", "Neg", &["d/MatMul", "^no_updates"])];
    assert_eq!(nodes(&lines, "")["totals"]["float_ops"], 27);
}

#[test]
fn a_branch_that_only_a_summary_reads_does_not_run() {
    let lines = [
        layer(),
        op("y", "Neg", &["d/MatMul"]),
        op("norm", "L2Loss", &["d/MatMul"]),
        op("is_odd", "IsNan", &["norm"]),
        op("switch", "Switch", &["norm", "is_odd"]),
        op("pivot", "Identity", &["switch:1"]),
        op("shown", "Merge", &["switch", "switch:1"]),
        int("tag", 0),
        op("log", "ScalarSummary", &["tag", "shown"]),
    ];
    assert_eq!(nodes(&lines, "")["totals"]["float_ops"], 27);
}

#[test]
fn a_scope_that_ends_in_grad_is_a_gradient_only_under_a_root_with_a_seed() {
    let edges = [layer(), op("edge", "Neg", &["d/MatMul"]), op("net/edge_grad/Abs", "Abs", &["edge"])].concat();
    let phase = |lines: &[String]| row(&nodes(lines, "")["nodes"], "net/edge_grad/Abs")["phase"].clone();
    assert_eq!(phase(std::slice::from_ref(&edges)), "forward");
    assert_eq!(phase(&[edges, op("net/grad_ys_0", "OnesLike", &["edge"])]), "backward");
}

#[test]
fn a_symbolic_gradient_costs_a_product_for_each_operand() {
    let call = attr("f", "func { name: 'layer' }");
    let lines = |last: &str| {
        let body = [op("product", "MatMul", &["x", "w"]), op("y", last, &["product:product:0"])];
        [
            input("x", &[2, 4]),
            variable("w", &[4, 3]),
            input("dy", &[2, 3]),
            node("back", "SymbolicGradient", &["x", "w", "dy"], &call),
            function("layer", &["x", "w"], &body, &["y:y:0"]),
        ]
    };
    let report = nodes(&lines("Identity"), "--phase backward");
    assert_eq!(report["totals"]["macs"], 2 * 24);
    assert_eq!(row(&report["nodes"], "back")["output_shapes"], json!([[2, 4], [4, 3]]));
    // The slope of tanh needs its result, so the product runs again.
    assert_eq!(nodes(&lines("Tanh"), "--phase backward")["totals"]["macs"], 3 * 24);
}

#[test]
fn an_unknown_in_one_figure_leaves_the_others_exact() {
    let lines =
        [layer(), op("hits", "Where", &["x"]), op("some", "GatherNd", &["x", "hits"]), op("y", "Exp", &["some"])];
    let totals = &nodes(&lines, "")["totals"];
    let bounds = ["macs", "macs_at_most", "float_ops", "float_ops_at_most"].map(|key| totals[key].clone());
    assert_eq!(bounds, [12, 12, 24, 24 + 4]);
    assert_eq!(totals["complete"], false);
}

#[test]
fn a_branch_of_unknown_cost_leaves_the_total_unbounded() {
    let lines = [
        layer(),
        flag("p"),
        op("switch", "Switch", &["d/MatMul", "p"]),
        op("known", "Exp", &["switch"]),
        op("unknown", "Mystery", &["switch:1"]),
        op("y", "Merge", &["known", "unknown"]),
    ];
    assert_eq!(nodes(&lines, "")["totals"]["float_ops_at_most"], Value::Null);
}

#[test]
fn a_savers_function_neither_runs_nor_changes_the_weights() {
    let restore = [
        node("read", "RestoreV2", &["prefix"], &attr("dtypes", "list { type: DT_FLOAT }")),
        op("value", "Identity", &["read:tensors:0"]),
        op("set", "AssignVariableOp", &["w", "value:output:0"]),
        op("done", "Identity", &["prefix", "^set"]),
    ];
    let lines = [
        input("x", &[1, 4]),
        typed("w", "VarHandleOp", "DT_FLOAT", &[4, 3]),
        op("kernel", "ReadVariableOp", &["w"]),
        op("y", "MatMul", &["x", "kernel"]),
        typed("filename", "Placeholder", "DT_STRING", &[]),
        call("restore_w", "restore", &["filename", "w"]),
        function("restore", &["prefix", "w"], &restore, &["done:output:0"]),
    ];
    let totals = &nodes(&lines, "")["totals"];
    assert_eq!((&totals["params"], &totals["trainable_params"]), (&json!(12), &json!(12)));
}
