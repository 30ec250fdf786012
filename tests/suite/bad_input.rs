//! Bad input gets exit status 2 and one message.

use crate::graphs::*;
use crate::harness::{Folder, testdata};

#[test]
fn foreign_files_are_named_by_kind() {
    let files: [(&[u8], &[&str]); 8] = [
        (b"", &["empty"]),
        (b"\x08\x07\x12\x04tf2o\x3a\x02\x12\x00", &["opset"]),
        (b"\x1c\0\0\0TFL3\0\0", &["cut short or damaged"]),
        (b"\x89HDF\r\n\x1a\n\0", &["HDF5", "cut short"]),
        (
            b"PK\x03\x04\x14\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\x0d\0\0\0metadata.json",
            &["zip archive", "cut short"],
        ),
        (b"version https://git-lfs.github.com/spec/v1\noid sha256:00\n", &["git lfs pull"]),
        (b"<!DOCTYPE html><html>", &["no model"]),
        (b"{\"layers\": {}}", &["no model of Keras 1.0 or later", "not a report of nodes"]),
    ];
    for (bytes, parts) in files {
        Folder::empty().with("model.pb", bytes).refuses("flops model.pb", &[&["model.pb"], parts].concat());
    }
    Folder::empty().refuses("flops nosuch.pb", &["nosuch.pb", "cannot read"]);
    Folder::empty().refuses("flops", &["name the model"]);
    Folder::empty().refuses("", &["name the model", "--help"]);
    Folder::empty().with("a.pb", "").with("b.meta", "").refuses("flops", &["`a.pb`, `b.meta`"]);
}

#[test]
fn a_truncated_file_is_refused() {
    let whole = std::fs::read(testdata("resnet20/saved_model.pb")).unwrap();
    for length in [7, 1000, whole.len() / 2, whole.len() - 1] {
        Folder::empty().with("model.pb", &whole[..length]).refuses("flops", &["cut short"]);
    }
    Folder::with_graph("node { name: 'a' op: 'Const'\n").refuses("flops", &["line 2, column 1", "cut short"]);
}

#[test]
fn broken_graphs_name_the_node_and_the_sizes() {
    let refuses = |lines: &[String], parts| Folder::with_graph(&graph(lines)).refuses("flops", parts);
    refuses(&[op("y", "Relu", &["gone"])], &["`y`", "`gone`"]);
    refuses(&[input("x", &[1]), input("x", &[2])], &["two nodes are named `x`"]);
    refuses(&[input("x", &[1, 5]), dense("a", "x", [4, 3])], &["`a/MatMul`", "5 and 4", "[1,5]", "[4,3]"]);
    refuses(&[input("x", &[1]), op("y", "Relu", &["x:1"])], &["`y`", "output 1 of `x`"]);
    refuses(&[op("y", "MatMul", &[])], &["`y`", "input 0 is missing"]);
    refuses(&[input("x", &[1, 4, 4, 1]), conv("c", "x", [1, 1, 1, 1], 0)], &["`c/Conv2D`", "`strides`", "positive"]);
    refuses(&[input("x", &[1, 4, 4, 1]), op("p", "MaxPool", &["x"])], &["`p`", "`ksize`"]);
    refuses(
        &[input("x", &[2, 2]), node("y", "MatMul", &["x", "x"], &attr("transpose_a", "s: 'yes'"))],
        &["`transpose_a` must be a boolean"],
    );
    refuses(&[input("x", &[1]), call("y", "gone", &["x"])], &["function `gone`"]);
}

#[test]
fn bad_options_are_refused() {
    let folder = Folder::with_graph(&graph(&[input("x", &[1, 4]), dense("a", "x", [4, 3])]));
    folder.refuses("flops --show-name-regexes '('", &["--show-name-regexes", "unclosed group"]);
    folder.refuses("flops --order-by size", &["size", "float_ops"]);
    folder.refuses("flops --input x=1,-4", &["\"-4\" is no size"]);
    folder.refuses("flops --input x=4", &["wrong number of sizes"]);
    folder.refuses("flops --input y=1", &["`y`", "the inputs are `x`"]);
    folder.refuses("flops --outputs y", &["`y`"]);
    folder.refuses("flops --loop-trips y=2", &["no loop is named `y`"]);
    folder.refuses("flops --op-cost Acme=2", &["`Acme`"]);
    folder.refuses("flops --batch 1,2", &["sweep"]);
    folder.refuses("flop", &["similar subcommand"]);
}
