//! The rules of what is counted, on graphs small enough to work out.

use serde_json::{Value, json};

use crate::graphs::*;
use crate::harness::{Folder, assert_has, row, rows};

fn totals(model: &str, options: &str) -> Value {
    Folder::with_graph(model).totals(options)
}

#[test]
fn trip_counts_are_in_closed_form() {
    let loops = [
        (0, "Less", 10, 3, 4),
        (0, "LessEqual", 9, 3, 4),
        (10, "Greater", 0, -4, 3),
        (5, "GreaterEqual", 5, -1, 1),
        (0, "NotEqual", 12, 4, 3),
        (7, "Less", 3, 1, 0),
    ];
    for (start, test, limit, step, trips) in loops {
        let totals = totals(&counted_loop(start, test, limit, step), "");
        assert_eq!(
            (&totals["macs"], &totals["complete"]),
            (&json!(16 * trips), &json!(true)),
            "{start} {test} {limit} by {step}"
        );
    }
}

#[test]
fn a_loop_that_never_ends_is_incomplete() {
    for endless in [counted_loop(0, "Less", 10, -1), counted_loop(0, "NotEqual", 10, 4)] {
        assert_eq!(totals(&endless, "")["complete"], false);
        assert_eq!(totals(&endless, "--loop-trips loop=3")["macs"], 48);
    }
}

#[test]
fn each_call_site_has_its_own_shapes_and_dead_nodes_do_not_run() {
    let layer = function(
        "layer",
        &["x", "w"],
        &[op("MatMul", "MatMul", &["x", "w"]), op("dead", "MatMul", &["x", "w"])],
        &["MatMul:product:0"],
    );
    let sites = [call("one/PartitionedCall", "layer", &["a", "w"]), call("five/PartitionedCall", "layer", &["b", "w"])];
    let report = Folder::with_graph(&graph(&[
        input("a", &[1, 4]),
        input("b", &[5, 4]),
        variable("w", &[4, 3]),
        sites.concat(),
        layer,
    ]))
    .json("nodes");
    assert_eq!(
        (&row(&report["nodes"], "one/MatMul")["macs"], &row(&report["nodes"], "five/MatMul")["macs"]),
        (&json!(12), &json!(60))
    );
    assert_eq!((&row(&report["nodes"], "one/dead")["runs"], &report["totals"]["params"]), (&json!(0), &json!(12)));
}

fn branches(predicate: String) -> String {
    let sides = [
        dense("small", "switch:0", [4, 2]),
        dense("large", "switch:1", [4, 8]),
        op("merge", "Merge", &["small/MatMul", "large/MatMul"]),
    ];
    graph(&[input("x", &[1, 4]), predicate, op("switch", "Switch", &["x", "p"]), sides.concat()])
}

#[test]
fn a_constant_predicate_decides_and_otherwise_the_costlier_branch_counts() {
    let unknown = Folder::with_graph(&branches(flag("p"))).json("nodes");
    assert_eq!((&unknown["totals"]["macs"], &unknown["totals"]["params"]), (&json!(32), &json!(40)));
    assert_has(&unknown["assumptions"].to_string(), &["costlier branch"]);
    let defaulted = totals(
        &branches(constant("no", "DT_BOOL", &[], "bool_val: false") + &op("p", "PlaceholderWithDefault", &["no"])),
        "",
    );
    assert_eq!((&defaulted["macs"], &defaulted["params"]), (&json!(8), &json!(40)));
}

#[test]
fn an_unknown_op_is_never_zero_and_each_cause_has_its_remedy() {
    let folder = Folder::with_graph(&graph(&[
        input("x", &[1, 4]),
        dense("a", "x", [4, 3]),
        op("plugin", "Acme", &["a/MatMul"]),
        dense("b", "plugin", [3, 2]),
        op("y", "Relu", &["b/MatMul"]),
    ]));
    let report = folder.json("nodes");
    assert_eq!(
        (&row(&report["nodes"], "plugin")["float_ops"], &report["totals"]["float_ops"]),
        (&Value::Null, &json!(24))
    );
    let causes: Vec<_> = rows(&report["incomplete"])
        .iter()
        .map(|cause| (cause["remedy"].as_str().unwrap(), cause["nodes"].as_i64().unwrap()))
        .collect();
    assert_eq!(causes, [("--op-cost Acme=FLOPS", 1), ("--input plugin=N,N,…", 2)]);
    assert_has(&folder.text("flops"), &["plugin (?/? flops)", "FLOPs:  ≥24"]);
    assert_eq!(folder.run("flops --strict").code, 1);
    let settled = folder.json("nodes --op-cost Acme=100 --input plugin=1,3 --strict");
    assert_eq!(settled["totals"]["float_ops"], 24 + 100 + 12 + 2);
}

#[test]
fn weights_can_be_listed_without_the_sizes_that_costs_need() {
    let folder = Folder::with_graph(&graph(&[input("x", &[-1, -1, -1, 3]), conv("conv", "x", [3, 3, 3, 8], 1)]));
    folder.refuses("flops", &["model.pbtxt", "--input x=1,N,N,3"]);
    assert_has(&folder.text("params"), &["params: 216", "FLOPs:  unknown"]);
    assert_eq!(folder.json("nodes --input x=2x4x4x3")["totals"]["macs"], 2 * 16 * 216);
}

#[test]
fn an_input_of_unknown_rank_is_a_scalar_only_if_it_is_just_broadcast() {
    let rankless = |name| node(name, "Placeholder", &[], &attr("dtype", "type: DT_FLOAT"));
    assert_eq!(
        totals(&graph(&[input("x", &[2, 4]), rankless("keep"), op("y", "Mul", &["x", "keep"])]), "")["float_ops"],
        8
    );
    let scaled = [
        rankless("x"),
        constant("k", "DT_FLOAT", &[], "float_val: 2"),
        op("scaled", "Mul", &["x", "k"]),
        op("y", "Softmax", &["scaled"]),
    ];
    Folder::with_graph(&graph(&scaled)).refuses("flops", &["--input x="]);
}

#[test]
fn a_pinned_input_gives_the_others_its_batch_and_outdates_recorded_shapes() {
    let hinted =
        node("y", "Acme", &["x"], &attr("_output_shapes", "list { shape { dim { size: 1 } dim { size: 4 } } }"));
    let model = graph(&[input("x", &[1, 4]), hinted, dense("a", "y", [4, 3])]);
    assert_eq!(totals(&model, "--op-cost Acme=0")["macs"], 12);
    assert_eq!(totals(&model, "--op-cost Acme=0 --input x=8,4")["complete"], false);
    let two = graph(&[input("a", &[-1, 4]), input("b", &[-1, 4]), op("y", "Relu", &["b"]), op("z", "Relu", &["a"])]);
    assert_eq!(totals(&two, "--input a=3,4")["float_ops"], 24);
}

#[test]
fn a_batch_option_is_never_silently_ignored() {
    assert_eq!(totals(&graph(&[input("x", &[1, 4]), dense("a", "x", [4, 3])]), "--batch 8")["macs"], 96);
    Folder::of("cifar-resnet20").refuses("flops --batch 8", &["node `", "--batch"]);
    Folder::with_graph(&graph(&[input("x", &[-1, 4]), dense("a", "x", [4, 3])]))
        .refuses("flops --batch 8 --input x=2,4", &["no effect"]);
}

#[test]
fn frozen_weights_are_told_from_stand_ins_and_tables() {
    let floats = |name, values| constant(name, "DT_FLOAT", &[2], values);
    let read =
        |name: &'static str| floats(name, "float_val: [1, 2]") + &op(&format!("{name}/read"), "Identity", &[name]);
    let norm = node(
        "norm",
        "FusedBatchNorm",
        &["shifted", "ones", "beta/read", "mean/read", "variance/read"],
        &attr("is_training", "b: false"),
    );
    let parts = [
        input("x", &[1, 3, 3, 2]),
        floats("offsets", "float_val: [3, 4]"),
        op("shifted", "Add", &["x", "offsets"]),
        floats("ones", "float_val: 1"),
    ];
    let folder = Folder::with_graph(&graph(&[parts.concat(), read("beta"), read("mean"), read("variance"), norm]));
    let totals = &folder.json("nodes")["totals"];
    assert_eq!(
        (&totals["params"], &totals["trainable_params"], &totals["float_ops"]),
        (&json!(6), &json!(2), &json!(18 + 2 * 18))
    );
    assert_has(&folder.text("explain ones"), &["not a weight", "standing in"]);
    assert_has(&folder.text("explain model.pbtxt mean"), &["non_trainable", "batch norm"]);
}

#[test]
fn phases_split_a_training_step() {
    let folder = Folder::of("cifar-resnet20");
    let macs = |phase| folder.json(&format!("nodes --phase {phase}"))["totals"]["macs"].clone();
    assert_eq!([macs("forward"), macs("backward"), macs("update")], [128 * 40_551_040_i64, 2 * 128 * 40_551_040, 0]);
    assert_eq!(folder.json("nodes --outputs logit/xw_plus_b")["totals"]["macs"], macs("forward"));
}

#[test]
fn a_model_whose_only_reader_is_a_summary_still_counts() {
    let logged = [
        input("x", &[1, 4]),
        dense("a", "x", [4, 3]),
        constant("tag", "DT_STRING", &[], ""),
        op("log", "HistogramSummary", &["tag", "a/MatMul"]),
    ];
    assert_eq!(totals(&graph(&logged), "")["macs"], 12);
}

#[test]
fn a_saved_model_reads_as_its_layers() {
    let folder = Folder::empty();
    let flops = folder.text("scope testdata/resnet20");
    assert_has(&flops, &["resnet20/stage1_block1_a_conv/convolution", "stem_conv/kernel (3x3x3x16, 432/432 params"]);
    assert!(!flops.contains("PartitionedCall") && !flops.contains("saver"));
    folder.refuses("testdata/resnet20 --tags train", &["`serve`", "--tags"]);
}

#[test]
fn explain_gives_the_formula_and_the_runs() {
    let folder = Folder::with_graph(&counted_loop(0, "Less", 5, 1));
    let report = folder.json("explain loop/MatMul");
    assert_eq!([&report["runs"], &report["macs_per_run"], &report["macs"]], [5, 16, 80]);
    assert_has(&report.to_string(), &["output elements × inner size", "in loop `loop`: 5 trips"]);
    folder.refuses("explain matmul", &["similar are `loop/MatMul`"]);
}

#[test]
fn recurrent_state_is_no_parameter() {
    let cell = [
        input("x", &[1, 4]),
        variable("state", &[1, 3]),
        dense("a", "x", [4, 3]),
        op("sum", "Add", &["a/MatMul", "state"]),
        op("h", "Tanh", &["sum"]),
        op("keep", "Assign", &["state", "h"]),
        dense("b", "h", [3, 2]),
    ];
    assert_eq!(totals(&graph(&cell), "--outputs b/MatMul,keep")["params"], 4 * 3 + 3 * 2);
    // A codebook that follows an average of the activations is a weight.
    let averaged = [cell[..5].concat(), op("mix", "Add", &["h", "state"]), op("keep", "Assign", &["state", "mix"])];
    assert_eq!(totals(&graph(&averaged), "--outputs h,keep")["params"], 4 * 3 + 3);
}

#[test]
fn a_fixed_table_beside_frozen_variables_is_no_parameter() {
    let matrix = |name| constant(name, "DT_FLOAT", &[2, 2], "float_val: [1, 2, 3, 4]");
    let table = [input("x", &[1, 2]), matrix("mel/b"), op("mel", "MatMul", &["x", "mel/b"])].concat();
    let layer = [matrix("w"), op("w/read", "Identity", &["w"]), op("y", "MatMul", &["mel", "w/read"])].concat();
    assert_eq!(totals(&graph(&[table.clone(), layer]), "")["params"], 4);
    // Converters write every weight that way, and leave no marks.
    assert_eq!(totals(&graph(&[table]), "")["params"], 4);
}

/// The elements of `x` that are not zero, of which only the data tells how many there are.
fn nonzeros(name: &str) -> String {
    let hits = format!("{name}/hits");
    op(&hits, "Where", &["x"]) + &op(name, "GatherNd", &["x", &hits])
}

#[test]
fn a_detector_with_many_classes_has_a_bound() {
    let classes: Vec<String> = (0..1_100).map(|class| format!("class_{class}")).collect();
    let parts: Vec<&str> = classes.iter().map(String::as_str).chain(["axis"]).collect();
    let kept: String = classes.iter().map(|class| nonzeros(class)).collect();
    let lines = [input("x", &[8]), kept, int("axis", 0), op("all", "ConcatV2", &parts), op("y", "Exp", &["all"])];
    let totals = &Folder::with_graph(&graph(&lines)).json("nodes")["totals"];
    assert_eq!(totals["float_ops_at_most"], 1_100 * 8);
}

#[test]
fn padding_a_counted_number_of_boxes_makes_their_size_exact() {
    let lines = [
        input("x", &[8]),
        nonzeros("kept"),
        node("flags", "Cast", &["kept"], &attr("DstT", "type: DT_INT64")),
        int("zero", 0) + &int("one", 1) + &int("most", 100),
        op("count", "Sum", &["flags", "zero"]),
        op("places", "Range", &["zero", "count", "one"]),
        op("boxes", "GatherV2", &["kept", "places", "zero"]),
        op("length", "Size", &["boxes"]),
        op("missing", "Sub", &["most", "length"]),
        op("pair", "Pack", &["zero", "missing"]),
        op("margins", "Pack", &["pair"]),
        op("padded", "Pad", &["boxes", "margins"]),
        op("y", "Exp", &["padded"]),
    ];
    let totals = &Folder::with_graph(&graph(&lines)).json("nodes")["totals"];
    assert_eq!((&totals["float_ops"], &totals["complete"]), (&100.into(), &true.into()));
}
