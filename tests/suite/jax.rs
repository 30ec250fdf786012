//! JAX's exports. Their totals are checked in `cases`.

use serde_json::json;

use crate::harness::{Folder, assert_has, row, rows, sum};

fn read(folder: &Folder, name: &str) -> Vec<u8> {
    std::fs::read(folder.path(name)).unwrap()
}

/// Replaces every occurrence with as many bytes.
fn replaced(mut bytes: Vec<u8>, old: &[u8], new: &[u8]) -> Vec<u8> {
    let places: Vec<usize> = (0..bytes.len()).filter(|&at| bytes[at..].starts_with(old)).collect();
    assert!(!places.is_empty());
    places.iter().for_each(|&at| bytes[at..at + old.len()].copy_from_slice(new));
    bytes
}

fn edited(name: &str, old: &[u8], new: &[u8]) -> Folder {
    let folder = Folder::of("jax");
    let bytes = replaced(read(&folder, name), old, new);
    folder.with(name, bytes)
}

#[test]
fn variables_lie_in_the_modules_that_use_them() {
    let folder = Folder::of("jax");
    let summary = folder.json("decoder --input tokens=1,1 --input cache=3,2,1,7,2,4");
    let qkv = row(&summary["layers"], "blocks/qkv");
    assert_eq!((&qkv["params"], &qkv["macs"]), (&json!(3 * (8 * 24 + 24)), &json!(3 * 8 * 24)));
    let nodes = folder.json("nodes unet --input image=1,8,8,3");
    assert_eq!(row(&nodes["nodes"], "UNet/up/conv_general_dilated")["macs"], 2 * 2 * 16 * 16 * 8);
}

#[test]
fn polymorphic_shapes_give_formulas_and_guards() {
    let folder = Folder::of("jax");
    let per_token = 4 * 8 * (6 + 8) + 3 * 5 * (6 + 5) + 13 * 4;
    assert_has(&folder.text("formula tagger"), &[&format!(" {per_token} batch length\n")]);
    assert_has(&folder.text("formula unet"), &["height % 4 = 0"]);
    assert_eq!(folder.json("formula strided")["guards"], json!(["height >= 16", "width >= 16"]));
}

#[test]
fn sizes_that_the_module_cannot_take_are_refused() {
    let folder = Folder::of("jax");
    folder.refuses("nodes strided --input image=1,15,20,3", &["refuses these sizes", "h >= 16"]);
    folder.refuses("nodes control.mlirbc --input x=5,4", &["exported for", "[2,4]"]);
}

#[test]
fn a_training_step_has_phases_and_optimizer_state() {
    let totals = |phase| Folder::of("jax").json(&format!("nodes training --phase {phase}"))["totals"].clone();
    let first_layer = 2 * 12 * 12 * 27 * 4;
    let forward = first_layer + 2 * 6 * 6 * 18 * 8 + 2 * 9 * 8 * 8 + 2 * 9 * 16 * 8 * 3;
    assert_eq!(totals("forward")["macs"], forward);
    assert_eq!(totals("backward")["macs"], 2 * forward - first_layer);
}

#[test]
fn library_calls_cost_what_the_textbook_says() {
    let answer = Folder::of("jax").json("nodes linear-algebra --input matrices=3,6,6");
    let cubed = 3 * 6 * 6 * 6;
    for (op, flops) in [
        ("lapack_spotrf_ffi", cubed / 3),
        ("lapack_sgetrf_ffi", 2 * cubed / 3),
        ("lapack_strsm_ffi", 3 * 6 * 6 * 2),
        ("lapack_sgeqrf_ffi", 2 * cubed),
        ("lapack_sgesdd_ffi", 21 * cubed),
        ("lapack_ssyevd_ffi", 9 * cubed),
        ("stablehlo.fft", 2 * (2 * 16 * 4 * 5 / 2)),
        ("chlo.erf", 2 * 16),
    ] {
        let nodes = rows(&answer["nodes"]).iter().filter(|node| node["op"] == op);
        assert_eq!(sum(&nodes.cloned().collect(), "float_ops"), flops, "{op}");
    }
    assert_eq!(answer["totals"]["complete"], true);
}

#[test]
fn a_cumulative_sum_and_a_scatter_add_each_element_once() {
    let answer = Folder::of("jax").json("nodes experts --input x=70,8");
    for op in ["stablehlo.dynamic_reduce_window", "stablehlo.scatter"] {
        let nodes = rows(&answer["nodes"]).iter().filter(|node| node["op"] == op);
        assert_eq!(sum(&nodes.cloned().collect(), "float_ops"), 70 * 2, "{op}");
    }
}

#[test]
fn what_the_module_hides_is_incomplete() {
    let folder = Folder::of("jax");
    let answer = folder.json("nodes kernel.mlirbc");
    assert_eq!(answer["incomplete"][0]["remedy"], "--op-cost my_kernel=FLOPS");
    assert_eq!(answer["totals"]["macs"], 2 * 32);
    assert_eq!(folder.json("nodes until-small.mlirbc")["incomplete"][0]["remedy"], "--loop-trips while=N");
    assert_eq!(folder.json("nodes until-small.mlirbc --loop-trips while=7")["totals"]["macs"], 7 * 32);
}

#[test]
fn arguments_taken_for_weights_are_named() {
    assert_has(&Folder::of("jax").text("arguments.mlirbc"), &["taken to be the arguments `variables`"]);
}

#[test]
fn tags_say_which_arguments_are_weights() {
    let folder = Folder::of("jax");
    let params =
        |tags: &str| folder.json(&format!("params int8-arguments.mlirbc --tags {tags}"))["totals"]["params"].clone();
    let counts = ["params/kernel", "params,x", "not:x", "params,not:params/bias", "''"].map(params);
    assert_eq!(counts, [48, 48 + 6 + 16, 48 + 6, 48, 0]);
    assert!(!folder.text("int8-arguments.mlirbc --tags params").contains("taken to be"));
    folder.refuses("int8-arguments.mlirbc --tags param", &["no argument `param`", "`params`", "`x`"]);
}

#[test]
fn a_newer_version_is_incomplete_and_named() {
    for (file, model) in [("frozen/saved_model.pb", "frozen"), ("constants.mlirbc", "constants.mlirbc")] {
        let folder = edited(file, b"StableHLO_v1.", b"StableHLO_v7.");
        let answer = folder.json(&format!("nodes {model}"));
        assert_eq!((&answer["totals"]["complete"], &answer["totals"]["macs"]), (&json!(false), &json!(2658)));
        assert_has(answer["incomplete"][0]["cause"].as_str().unwrap(), &["StableHLO 7.", "1.20"]);
    }
}

#[test]
fn a_newer_layout_leaves_only_the_variables() {
    let (old, new) = (b"ML\xefR\x0dStableHLO_v1.", b"ML\xefR\x0fStableHLO_v2.");
    let answer = edited("keras/saved_model.pb", old, new).json("nodes keras");
    assert_eq!(answer["totals"]["params"], Folder::of("jax").json("nodes keras")["totals"]["params"]);
    assert_has(answer["incomplete"][0]["cause"].as_str().unwrap(), &["StableHLO 2."]);
    edited("constants.mlirbc", old, new).refuses("constants.mlirbc", &["StableHLO 2.", "update graphprof"]);
}

#[test]
fn a_later_version_of_an_op_is_unknown() {
    let answer = edited("mirrored.mlirbc", b"dot_general_v2", b"dot_general_v3").json("nodes mirrored.mlirbc");
    assert_eq!(answer["incomplete"][0]["remedy"], "--op-cost vhlo.dot_general_v3=FLOPS");
}

#[test]
fn a_damaged_module_is_an_error_only_if_it_is_called() {
    let folder = edited("frozen/saved_model.pb", b"return_v1", b"retarn_v1");
    folder.refuses("frozen", &["XlaCallModule", "damaged", "export the model again"]);
    // Only the saved gradient has this op.
    let folder = edited("keras/saved_model.pb", b"scatter_v2\0", b"scatter_v2!");
    assert_eq!(folder.json("nodes keras")["totals"]["complete"], true);
}

#[test]
fn calls_past_the_limits_are_refused() {
    let folder = Folder::of("jax");
    folder.refuses("deep.mlirbc", &["more than 100 deep"]);
    folder.refuses("doubling.mlirbc", &["limit"]);
    folder.refuses("recursive.mlirbc", &["`main` calls itself"]);
}

#[test]
fn names_ranks_and_results_past_the_limits_are_refused() {
    let folder = Folder::of("jax");
    folder.refuses("long-name.mlirbc", &["long-name.mlirbc", "`fff", "longer than 1000 bytes", "rename it"]);
    folder.refuses("high-rank.mlirbc", &["high-rank.mlirbc", "rank 65", "fewer axes"]);
    folder.refuses(
        "many-results.mlirbc",
        &["many-results.mlirbc", "`custom_call`", "100000 outputs", "stack its arrays"],
    );
}

#[test]
fn a_training_step_is_derived_although_the_export_has_no_gradient() {
    let totals = |options| Folder::of("jax").json(&format!("nodes unet --size height=8 --size width=8 {options}"));
    let (forward, stem) = (totals("")["totals"]["macs"].as_i64().unwrap(), 8 * 8 * 27 * 8);
    assert_eq!(totals("--train sgd")["totals"]["macs"], 3 * forward - stem);
}
