//! Extreme input is either counted exactly or refused with the limit that it passes.

use crate::graphs::*;
use crate::harness::{Folder, assert_has, tree_rows};

fn refuses(lines: &[String], parts: &[&str]) {
    Folder::with_graph(&graph(lines)).refuses("flops", parts);
}

/// A model that calls `f0`, where each function up to the last has these nodes, which call the next.
fn call_levels(levels: usize, nodes: impl Fn(&str) -> Vec<String>) -> Vec<String> {
    let level = |at: usize| function(&format!("f{at}"), &["x"], &nodes(&format!("f{}", at + 1)), &["b:output:0"]);
    let last = function(&format!("f{levels}"), &["x"], &[op("y", "Relu", &["x"])], &["y:activations:0"]);
    [input("x", &[1]), call("top", "f0", &["x"]), last].into_iter().chain((0..levels).map(level)).collect()
}

#[test]
fn runaway_calls() {
    let doubling = |next: &str| vec![call("a", next, &["x"]), call("b", next, &["a:output:0"])];
    assert_eq!(Folder::with_graph(&graph(&call_levels(10, doubling))).json("nodes")["totals"]["float_ops"], 1024);
    refuses(&call_levels(60, doubling), &["more than 4000000 nodes"]);
    refuses(&call_levels(5000, |next| vec![call("b", next, &["x"])]), &["nest more than 100 deep"]);
    refuses(&call_levels(1, |_| vec![call("b", "f0", &["x"])]), &["recursion"]);
}

#[test]
fn a_billion_trips_are_counted_at_once() {
    assert_eq!(
        Folder::with_graph(&counted_loop(0, "Less", 1_000_000_000, 1)).json("nodes")["totals"]["macs"],
        16_000_000_000_i64
    );
}

#[test]
fn huge_tensors_are_never_expanded() {
    let huge = [1_000_000_000, 1_000_000_000];
    let lines = [
        constant("c", "DT_FLOAT", &huge, "float_val: 1"),
        ints("sizes", &huge),
        input("v", &[]),
        op("f", "Fill", &["sizes", "v"]),
        op("y", "Relu", &["f"]),
    ];
    assert_has(&Folder::with_graph(&graph(&lines)).text("flops"), &["FLOPs:  1,000,000,000,000,000,000"]);
    refuses(&[input("x", &[1 << 40, 1 << 40]), op("y", "Relu", &["x"])], &["`x`", "2^63"]);
    refuses(&[input("x", &[1 << 62]), ints("k", &[4]), op("y", "Tile", &["x", "k"])], &["`y`", "overflow"]);
    refuses(&[input("x", &[1; 65]), op("y", "Relu", &["x"])], &["rank 65"]);
}

#[test]
fn impossible_structure() {
    refuses(&[input(&"a/".repeat(100_000), &[1])], &["scopes deep"]);
    refuses(&[op("a", "Relu", &["b"]), op("b", "Relu", &["a"])], &["cycle"]);
    refuses(&[op("a", "NoOp", &["^a"])], &["cycle"]);
    refuses(&[op("a", "Acme", &[]), op("b", "Relu", &["a:2000000000"])], &["2000000000", "limit"]);
    refuses(&[input("x", &[4]), node("y", "Unpack", &["x"], &attr("num", "i: 2000000000"))], &["`num`"]);
    Folder::with_graph(&"node { a ".repeat(10_000).replace("a node", "a"))
        .refuses("flops", &["nest more than 100 deep"]);
}

#[test]
fn a_chain_of_a_million_nodes() {
    let links = (1..=1_000_000).rev().map(|at| format!("node{{name:'{at}' op:'Neg' input:'{}'}}\n", at - 1));
    let folder = Folder::with_graph(&(links.collect::<String>() + &input("0", &[2])));
    assert_eq!(
        tree_rows(&folder.text("graph --select float_ops --max-depth 2")),
        ["_TFProfRoot (--/2.00m flops)", "  1000000 (2/2.00m flops)"]
    );
    folder.refuses("graph --max-depth 20000 --format folded", &["50000000 frames"]);
}

/// Loops within loops around one 4 by 4 product, whose 64 MACs run `trips` to the power of `depth` times.
fn nested_loops(depth: usize, trips: i64) -> Vec<String> {
    let test = [int("limit", trips), op("go", "Less", &["i", "limit:output:0"])];
    let mut lines = vec![input("x", &[4, 4]), int("zero", 0), while_loop("loop", "test", "body1", &["zero", "x"])];
    lines.push(function("test", &["i", "h"], &test, &["go:z:0"]));
    for level in 1..=depth {
        let deeper = while_loop("y", "test", &format!("body{}", level + 1), &["zero:output:0", "h"]);
        let (inner, result) = match level == depth {
            true => (op("y", "MatMul", &["h", "h"]), "y:product:0"),
            false => (deeper, "y:output:1"),
        };
        let body = [int("zero", 0), int("one", 1), op("next", "AddV2", &["i", "one:output:0"]), inner];
        lines.push(function(&format!("body{level}"), &["i", "h"], &body, &["next:z:0", result]));
    }
    lines
}

#[test]
fn nested_loops_and_their_cost() {
    assert_eq!(nodes(&nested_loops(16, 3), "")["totals"]["macs"], 64 * 3_u64.pow(16));
    refuses(&nested_loops(17, 3), &["model.pbtxt", "`loop`", "more than 16", "in parts"]);
    let just_below = Folder::with_graph(&graph(&nested_loops(3, 1 << 30))).text("flops --format json");
    assert_has(&just_below, &[&format!("\"macs\":{},", 64_u128 << 90)]);
    refuses(&nested_loops(3, 1 << 32), &["`loop/y/y/y`", "2^100", "--loop-trips"]);
}

/// A `Relu` of one element in each branch, on the side that holds the next.
fn nested_branches(depth: usize) -> Vec<String> {
    let mut lines = vec![input("relu0", &[1])];
    for level in 1..=depth {
        let [choice, switch, relu, merge] = ["flag", "switch", "relu", "merge"].map(|name| format!("{name}{level}"));
        let inner = if level == depth { relu.clone() } else { format!("merge{}", level + 1) };
        lines.push(flag(&choice) + &op(&switch, "Switch", &[&format!("relu{}", level - 1), &choice]));
        lines.push(op(&relu, "Relu", &[&format!("{switch}:1")]) + &op(&merge, "Merge", &[&inner, &switch]));
    }
    lines
}

#[test]
fn each_limit_on_structure_is_where_the_docs_put_it() {
    let flops = |lines: &[String]| nodes(lines, "")["totals"]["float_ops"].clone();
    assert_eq!(flops(&nested_branches(1000)), 1000);
    refuses(&nested_branches(1001), &["model.pbtxt", "branches nest more than 1000", "in parts"]);

    let scoped = |scopes| [input("x", &[2]), op(&("a/".repeat(scopes) + "y"), "Relu", &["x"])];
    assert_eq!(flops(&scoped(1000)), 2);
    refuses(&scoped(1001), &["model.pbtxt", "`a/a/", "1000 scopes", "in parts"]);

    let unpacked = |count: i64| {
        let parts = node("parts", "Unpack", &["x"], &attr("num", &format!("i: {count}")));
        [input("x", &[count, 2]), parts, op("y", "Relu", &["parts:99999"])]
    };
    assert_eq!(flops(&unpacked(100_000)), 2);
    refuses(&unpacked(100_001), &["model.pbtxt", "`parts`", "100000"]);

    assert_eq!(flops(&[input("x", &[1; 64]), op("y", "Relu", &["x"])]), 1);
    let nested = |depth| [input("x", &[2]), op("y", "Relu", &["x"]), "later {".repeat(depth) + &"}".repeat(depth)];
    assert_eq!(flops(&nested(100)), 2);
    refuses(&nested(101), &["model.pbtxt", "line 3", "more than 100 deep"]);
}

#[test]
fn a_formula_of_too_many_terms_asks_for_sizes() {
    let relu = |at| input(&format!("x{at}"), &[1, -1]) + &op(&format!("y{at}"), "Relu", &[&format!("x{at}")]);
    let model = |inputs| Folder::with_graph(&graph(&(0..inputs).map(relu).collect::<Vec<_>>()));
    let formula = model(1024).json("formula")["formulas"]["float_ops"].to_string();
    assert_eq!(formula.matches('+').count(), 1023);
    model(1025).refuses("formula", &["model.pbtxt", "1024 terms", "--size"]);
}

#[test]
fn a_sweep_of_a_thousand_points() {
    let folder = Folder::with_graph(&graph(&[input("x", &[-1, 4]), dense("a", "x", [4, 3])]));
    let sweep =
        |last: u32| format!("sweep --batch {}", (1..=last).map(|n| n.to_string()).collect::<Vec<_>>().join(","));
    assert_eq!(folder.json(&sweep(1000))["points"][999]["macs"], 12_000);
    folder.refuses(&sweep(1001), &["1000 points", "fewer"]);
}

/// The harness leaves the program less memory than the limit on pipes.
#[cfg(target_os = "linux")]
#[test]
fn an_endless_stream_is_refused() {
    Folder::empty().refuses("flops /dev/zero", &["/dev/zero", "save the data to a file"]);
}
