//! TensorFlow's kinds of file: tag sets, event files, traces, old checkpoints, and files that change.

use std::io::{BufRead, BufReader, Write};
use std::process::{Command, Stdio};

use graphprof::{Model, Settings};

use crate::graphs::*;
use crate::harness::{Folder, assert_has, row, testdata};

/// The fields of an event.
pub const GRAPH_DEF: u32 = 4;
const META_GRAPH_DEF: u32 = 9;

/// A graph with this many parameters, and as many MACs.
pub fn model_of(params: i64) -> String {
    graph(&[input("x", &[1, 1]), dense("a", "x", [1, params])])
}

/// An event for each field and number of parameters. Checksums are left zero.
pub fn event_file(graphs: &[(u32, i64)]) -> Vec<u8> {
    let mut file = Vec::new();
    let mut write = |field, bytes: Vec<u8>| {
        let mut event = Vec::new();
        prost::encoding::bytes::encode(field, &bytes, &mut event);
        file.extend([&(event.len() as u64).to_le_bytes()[..], &[0; 4], &event, &[0; 4]].concat());
    };
    write(3, b"brain.Event:2".to_vec());
    for &(field, params) in graphs {
        match field {
            GRAPH_DEF => write(field, binary("tf.GraphDef", &model_of(params))),
            _ => write(field, binary("tf.MetaGraph", &format!("graph_def {{ {} }}", model_of(params)))),
        }
    }
    file
}

#[test]
fn the_meta_graph_that_serves_is_the_default() {
    let saved = |tag_sets: &[&str]| {
        let meta_graph = |(params, tags)| {
            format!("meta_graphs {{ meta_info_def {{ tags: [{tags}] }} graph_def {{ {} }} }}", model_of(params))
        };
        Folder::empty().with("saved_model.pbtxt", (2..).zip(tag_sets).map(meta_graph).collect::<String>())
    };
    let params = |tag_sets, options| saved(tag_sets).totals(options)["params"].clone();
    assert_eq!(params(&["'train'", ""], ""), 3);
    assert_eq!(params(&["'train'", "'serve', 'gpu'"], ""), 3);
    assert_eq!(params(&["", "'serve', 'gpu'", "'serve'"], ""), 4);
    assert_eq!(params(&["'serve'", ""], "--tags ''"), 3);
    assert_eq!(params(&["'serve', 'gpu'", "'serve'"], "--tags gpu,serve"), 2);
    saved(&["'train'", "'eval'"]).refuses("nodes", &["`train`, `eval`", "--tags"]);
}

#[test]
fn a_hub_modules_default_signature_runs() {
    let nodes = graph(&[input("x", &[1, 2]), dense("a", "x", [2, 3]), dense("b", "a/MatMul", [3, 5])]);
    let signature = |(key, output)| {
        format!("signature_def {{ key: '{key}' value {{ outputs {{ key: 'y' value {{ name: '{output}' }} }} }} }}")
    };
    let macs = |other| {
        let signatures = [("default", "a/MatMul"), (other, "b/MatMul")].map(signature).concat();
        let saved = format!("meta_graphs {{ graph_def {{ {nodes} }} {signatures} }}");
        Folder::empty().with("saved_model.pbtxt", saved).json("nodes")["totals"]["macs"].clone()
    };
    assert_eq!((macs("classify"), macs("serving_default")), (6.into(), 21.into()));
}

#[test]
fn a_model_imported_into_itself_counts_once() {
    let copy = |number: &str, width| {
        let [x, w, b, product, y] = ["x", "w", "b", "product", "y"].map(|name| format!("{name}{number}"));
        let weights = [variable(&w, &[4, width]), variable(&b, &[width])].concat();
        let layer = [op(&product, "MatMul", &[&x, &w]), op(&y, "Add", &[&product, &b])].concat();
        graph(&[input(&x, &[1, 4]), weights, layer, op(&format!("step{number}"), "NoOp", &[&format!("^{y}")])])
    };
    let totals = |other: String, options: &str| {
        let list = "collection_def { key: 'trainable_variables' value { node_list { value: ['w:0', 'b:0'] } } }";
        let text = format!("graph_def {{ {} {other} }} {list}", copy("", 3));
        let report = Folder::empty().with("model.meta", text).json(&format!("nodes {options}"));
        ["params", "macs"].map(|key| report["totals"][key].as_i64().unwrap())
    };
    assert_eq!(totals(copy("_1", 3) + &copy("_1_1", 3), ""), [15, 12]);
    assert_eq!(totals(copy("_1", 3), "--outputs y_1"), [15, 12]);
    assert_eq!(totals(copy("_1", 5), ""), [15 + 25, 12 + 20], "other shapes make another model");
}

#[test]
fn of_several_graphs_the_last_is_read_and_named() {
    let report = |graphs| Folder::empty().with("events", event_file(graphs)).json("nodes events");
    let rerun = report(&[(GRAPH_DEF, 2), (META_GRAPH_DEF, 2), (GRAPH_DEF, 3)]);
    assert_eq!(rerun["totals"]["params"], 3);
    assert_has(&rerun["assumptions"].to_string(), &["holds 2 graphs, and the last is read"]);
    let repeated = report(&[(GRAPH_DEF, 2), (META_GRAPH_DEF, 2), (GRAPH_DEF, 2), (META_GRAPH_DEF, 2)]);
    assert!(!repeated["assumptions"].to_string().contains("graphs"));
}

#[test]
fn traced_functions() {
    const LAYER: i64 = 2 * 6 * 6;
    let folder = Folder::of("traces");
    for (arguments, macs) in [("looped.tfevents", 5), ("two.tfevents", 1), ("two.tfevents --tags train", 2)] {
        let totals = &folder.totals(arguments);
        assert_eq!((&totals["macs"], &totals["params"]), (&(macs * LAYER).into(), &36.into()), "{arguments}");
        assert_eq!(totals["complete"], true, "{arguments}");
    }
    assert_has(&folder.text("flops two.tfevents"), &["last is read: `layer`", "`train`"]);
    folder.refuses("flops eager.tfevents", &["no graph", "eager"]);
    folder.refuses("flops two.tfevents --tags step", &["`step`", "`layer`, `train`"]);
}

#[test]
fn keras_logs_its_layers() {
    let folder = Folder::of("traces");
    let totals = &folder.json("nodes keras.tfevents")["totals"];
    assert_eq!((&totals["macs"], &totals["params"]), (&(6 * 4 + 4 * 2).into(), &(7 * 4 + 5 * 2).into()));
    assert_has(&folder.text("keras.tfevents"), &["TensorBoard event file", "list of layers"]);
}

#[test]
fn old_and_compressed_checkpoints() {
    let report = Folder::empty().json("nodes testdata/traces/old.ckpt");
    assert_eq!(report["totals"]["params"], 12);
    assert_eq!(row(&report["nodes"], "weights/Adam_1")["weight_shape"], serde_json::json!([4, 3]));
    assert_eq!(Folder::empty().json("params testdata/traces/snappy.index")["totals"]["params"], 12);
}

#[test]
fn a_version_1_checkpoint_needs_all_its_shards() {
    let shard = std::fs::read(testdata("traces/old.ckpt")).unwrap();
    let renamed = regex::bytes::Regex::new("weights").unwrap().replace_all(&shard, b"kernels").into_owned();
    let folder = Folder::empty().with("model.ckpt-7-00000-of-00002", shard);
    folder.refuses("params", &["model.ckpt-7-00001-of-00002", "cannot read"]);
    assert_eq!(folder.with("model.ckpt-7-00001-of-00002", renamed).json("params")["totals"]["params"], 24);
}

#[test]
fn packed_files_and_opencv_graphs_say_what_to_do() {
    let tar = [&[b'a'; 8][..], &[0; 249], b"ustar\0"].concat();
    let files: [(&str, &[u8], &str); 5] = [
        ("m.tar.gz", b"\x1f\x8b\x08\0", "`tar -xf m.tar.gz`"),
        ("m.pb.gz", b"\x1f\x8b\x08\0", "`gunzip m.pb.gz`"),
        ("m.zip", b"PK\x03\x04\x14\0", "`unzip m.zip`"),
        ("m.tar", &tar, "`tar -xf m.tar`"),
        ("m.pb.bz2", b"BZh91AY&SY\x01", "`bunzip2 m.pb.bz2`"),
    ];
    for (name, bytes, remedy) in files {
        Folder::empty().with(name, bytes).refuses(&format!("flops {name}"), &[remedy]);
    }
    let weightless = graph(&[input("x", &[1, 4]), op("y", "MatMul", &["x", "kernel"])]);
    Folder::with_graph(&weightless).refuses("flops", &["`kernel`", "OpenCV", "frozen .pb"]);
}

/// A model whose function holds a 100 by 100 weight.
fn weight_in_a_function() -> Folder {
    let weight = constant("w", "DT_FLOAT", &[100, 100], &format!("tensor_content: '{}'", "abcd".repeat(10_000)));
    let body = function("f", &["x"], &[weight, op("y", "MatMul", &["x", "w:output:0"])], &["y:product:0"]);
    let text = graph(&[input("x", &[3, 100]), call("top", "f", &["x"]), body]);
    Folder::empty().with("model.pb", binary("tf.GraphDef", &text))
}

#[test]
fn a_model_outlives_its_file() {
    let folder = weight_in_a_function();
    let model = Model::open(folder.path("model.pb")).unwrap();
    std::fs::write(folder.path("model.pb"), "").unwrap();
    let totals = model.profile(&Settings::default()).unwrap().totals();
    assert_eq!((totals.macs, totals.params), (Some(30_000), 10_000));
}

#[test]
fn a_shell_outlives_its_file() {
    let folder = weight_in_a_function();
    let mut command = Command::new(env!("CARGO_BIN_EXE_graphprof"));
    command.arg("shell").arg(folder.path("model.pb"));
    let mut shell = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    let mut input = shell.stdin.take().unwrap();
    // The answer shows that the model is loaded, and its function not yet decoded.
    writeln!(input, "help").unwrap();
    BufReader::new(shell.stdout.as_mut().unwrap()).read_line(&mut String::new()).unwrap();
    std::fs::write(folder.path("model.pb"), "").unwrap();
    writeln!(input, "flops").unwrap();
    drop(input);
    assert_has(&String::from_utf8(shell.wait_with_output().unwrap().stdout).unwrap(), &["60,000"]);
}

#[cfg(target_os = "linux")]
#[test]
fn a_file_that_shrinks_during_a_command_is_an_error() {
    let folder = weight_in_a_function();
    let mut command = Command::new(env!("CARGO_BIN_EXE_graphprof"));
    command.arg("flops").arg(folder.path("model.pb")).args(["--op-log", "-"]);
    let mut program = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    let mut log = program.stdin.take().unwrap();
    // More than a pipe holds, so the model is mapped by the time that it is written. Its function is decoded later.
    write!(log, "log_entries {{ name: 'x' }}{}", " ".repeat(2 << 20)).unwrap();
    std::fs::write(folder.path("model.pb"), "").unwrap();
    drop(log);
    let output = program.wait_with_output().unwrap();
    assert_eq!((output.status.code(), output.stdout.len()), (Some(2), 0));
    assert_has(&String::from_utf8(output.stderr).unwrap(), &["shrank", "again"]);
}
