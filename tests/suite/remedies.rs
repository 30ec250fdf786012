//! Following each printed remedy settles its cause.

use regex::Regex;

use crate::graphs::*;
use crate::harness::{Folder, rows};

/// Fills in a remedy's blanks. A tensor of unknown rank is taken to be 4 × 4.
fn filled(remedy: &str) -> String {
    let remedy = remedy.replace("N,N,…", "4,4").replace("=FLOPS", "=7");
    Regex::new(r"\bN\b").unwrap().replace_all(&remedy, "4").into_owned()
}

#[track_caller]
fn assert_settles(model: &str) {
    let (folder, mut options) = (Folder::with_graph(model), String::new());
    let mut settled = Vec::new();
    for _ in 0..4 {
        let report = folder.json(&format!("params {options}"));
        let Some(gap) = rows(&report["incomplete"]).first() else {
            assert!(!settled.is_empty(), "the model has no cause to settle");
            return assert_eq!(folder.totals(&options)["complete"], true);
        };
        assert!(!settled.contains(&gap["cause"]), "{options} leaves {gap}");
        settled.push(gap["cause"].clone());
        options += &format!(" {}", filled(gap["remedy"].as_str().unwrap()));
    }
    panic!("{options} leaves the count incomplete");
}

#[test]
fn open_inputs() {
    assert_settles(&graph(&[input("x", &[-1, -1, -1, 3]), conv("c", "x", [3, 3, 3, 2], 2)]));
    let without_rank = node("x", "Placeholder", &[], &attr("dtype", "type: DT_FLOAT"));
    assert_settles(&graph(&[without_rank, op("y", "Softmax", &["x"])]));
}

#[test]
fn an_unknown_op_and_its_output() {
    assert_settles(&graph(&[input("x", &[1, 4]), op("y", "Mystery", &["x"]), dense("d", "y", [4, 3])]));
}

#[test]
fn sizes_that_the_data_decides_one_after_another() {
    let pick = |name: &str, from: &str| {
        let hits = format!("{name}/hits");
        op(&hits, "Where", &[from]) + &op(name, "GatherNd", &[from, &hits])
    };
    let lines = [
        input("x", &[8]),
        pick("some", "x"),
        op("e", "Exp", &["some"]),
        pick("fewer", "e"),
        op("y", "Exp", &["fewer"]),
    ];
    assert_settles(&graph(&lines));
}

#[test]
fn a_loop_without_an_end_in_sight() {
    assert_settles(&counted_loop(0, "NotEqual", 10, 4));
}
