//! Seeded properties of random convolutional networks, and of damaged files.

use graphprof::{Format, Model, Settings, View};
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use serde_json::Value;

use crate::graphs::*;
use crate::harness::{Folder, gunzip, rows, sum, testdata};

fn seeded(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(7), failure_persistence: None, ..Config::default() }
}

/// A network's text, and its MACs for one 16 × 16 × 3 image.
fn network() -> impl Strategy<Value = (String, u128)> {
    prop::collection::vec((1..4_i64, 1..9_i64, 1..3_i64, 0..3), 1..7).prop_map(|layers| {
        let (mut lines, mut from, mut size, mut depth, mut macs) =
            (vec![input("x", &[-1, 16, 16, 3])], "x".to_owned(), 16, 3, 0);
        for (at, (window, width, stride, stage)) in layers.into_iter().enumerate() {
            let name = format!("net/stage{stage}/layer{at}");
            lines.extend([
                conv(&name, &from, [window, window, depth, width], stride),
                op(&format!("{name}/Relu"), "Relu", &[&format!("{name}/Conv2D")]),
            ]);
            size = (size + stride - 1) / stride;
            macs += size * size * window * window * depth * width;
            (from, depth) = (format!("{name}/Relu"), width);
        }
        (graph(&lines), macs as u128)
    })
}

fn report(model: impl Into<Vec<u8>>, view: View) -> Value {
    let profile = Model::from_bytes(model).unwrap().profile(&Settings::default()).unwrap();
    serde_json::from_str(&profile.report(view).unwrap().render(Format::Json).unwrap()).unwrap()
}

/// Any outcome will do but a panic, and what is counted must add up.
fn survives(bytes: Vec<u8>) {
    if let Ok(profile) = Model::from_bytes(bytes).and_then(|model| model.profile(&Settings::default().with_memory())) {
        assert_eq!(
            profile.nodes().filter_map(|node| node.float_ops()).sum::<u128>(),
            profile.totals().float_ops.unwrap_or(0)
        );
        profile.summary().unwrap().render(Format::Table).unwrap();
    }
}

proptest! {
    #![proptest_config(seeded(24))]

    #[test]
    fn node_order_and_encoding_change_nothing((text, shuffled) in network().prop_flat_map(|(text, _)| {
        (Just(text.clone()), Just(text.lines().map(String::from).collect::<Vec<_>>()).prop_shuffle())
    })) {
        let shuffled = shuffled.join("\n");
        for view in [View::Scope, View::Op, View::Graph, View::Params] {
            let want = report(text.clone(), view);
            for got in [report(shuffled.clone(), view), report(binary("tf.GraphDef", &shuffled), view)] {
                prop_assert_eq!((&got["rows"], &got["totals"]), (&want["rows"], &want["totals"]));
            }
        }
        let peak = |text: &str| Model::from_bytes(text).unwrap().profile(&Settings::default().with_memory()).unwrap().peak_bytes();
        prop_assert_eq!(peak(&text), peak(&shuffled));
    }

    #[test]
    fn macs_are_linear_in_the_batch((text, macs) in network(), batch in 1..1_000_000_u64) {
        let totals = Model::from_bytes(text).unwrap().profile(&Settings::default().batch(batch)).unwrap().totals();
        prop_assert_eq!(totals.macs, Some(macs * u128::from(batch)));
    }

    #[test]
    fn totals_are_the_sum_of_the_rows((text, _) in network()) {
        let folder = Folder::with_graph(&text);
        for (command, table) in [("scope", "rows"), ("graph --max-depth 99", "rows"), ("op", "rows"), ("flops", "rows"), ("nodes", "nodes"), ("summary", "layers"), ("summary", "op_types"), ("roofline --device T4", "layers")] {
            let report = folder.json(command);
            prop_assert_eq!(&report["totals"]["float_ops"], sum(&report[table], "float_ops"), "{}", command);
        }
    }

    #[test]
    fn a_diff_is_antisymmetric_and_adds_up((old, old_macs) in network(), (new, new_macs) in network()) {
        let folder = Folder::empty().with("old", old).with("new", new);
        let changes = |command, sign| {
            let report = folder.json(command);
            // Aligned layers go by their new names, so only the figures mirror each other.
            let mut changes: Vec<_> = rows(&report["changes"]).iter().map(|row| sign * row["macs"].as_i64().unwrap()).collect();
            changes.sort();
            changes
        };
        prop_assert_eq!(changes("diff old new", 1), changes("diff new old", -1));
        prop_assert_eq!(changes("diff old new", 1).iter().sum::<i64>(), new_macs as i64 - old_macs as i64);
        prop_assert_eq!(changes("diff old old", 1).len(), 0);
    }
}

proptest! {
    #![proptest_config(seeded(300))]

    #[test]
    fn mutated_bytes_never_panic(
        file in prop::sample::select(&["exported/nested-loop-training.meta.gz", "exported/while-gradient.pb.gz", "ops/array/model.pb.gz", "ops/lists/model.pb.gz"][..]),
        edits in prop::collection::vec((any::<prop::sample::Index>(), any::<u8>()), 1..4),
    ) {
        let mut bytes = gunzip(&testdata(file));
        edits.into_iter().for_each(|(at, byte)| *at.get_mut(&mut bytes) = byte);
        survives(bytes);
    }

    #[test]
    fn mutated_attributes_never_panic(
        file in prop::sample::select(&["transposed_convolution", "nested_loops_v1", "nested_loops_v2", "partitioned_variable"][..]),
        edits in prop::collection::vec((any::<prop::sample::Index>(), prop::sample::select(&[0, -1, -7, 2, 1 << 31, i64::MAX, i64::MIN][..])), 1..4),
    ) {
        let mut lines: Vec<String> = std::fs::read_to_string(testdata(&format!("pitfalls/{file}.pbtxt"))).unwrap().lines().map(String::from).collect();
        let numeric: Vec<usize> = (0..lines.len()).filter(|&at| ["i:", "size:", "int_val:"].iter().any(|key| lines[at].trim().starts_with(key))).collect();
        for (at, value) in edits {
            let line = &mut lines[*at.get(&numeric)];
            *line = format!("{}: {value}", line.split(':').next().unwrap());
        }
        survives(lines.join("\n").into_bytes());
    }
}

/// Whether a tensor is data, its sizes if so, and otherwise its values as a list or a scalar.
type Drawn = (bool, Vec<i64>, Vec<i64>, i64);

#[test]
fn every_op_survives_arbitrary_inputs_and_attributes() {
    let table = Folder::empty().json("ops --dialect tensorflow");
    let names: Vec<String> = rows(&table["ops"]).iter().map(|op| op["op"].as_str().unwrap().to_owned()).collect();
    let size = || prop::sample::select(&[-1, 0, 1, 1, 2, 2, 3, 4, 1 << 40][..]);
    let number = || prop::sample::select(&[i64::MIN, -3, -1, 0, 0, 1, 1, 2, 3, i64::MAX][..]);
    let tensor = (any::<bool>(), prop::collection::vec(size(), 0..6), prop::collection::vec(number(), 0..5), number());
    let keys = [
        "axis",
        "num",
        "num_split",
        "N",
        "batch_dims",
        "block_size",
        "begin_mask",
        "ellipsis_mask",
        "new_axis_mask",
        "shrink_axis_mask",
        "k",
        "stride",
        "window_size",
        "concat_dim",
        "top_paths",
    ];
    let case = (
        prop::collection::vec(tensor, 0..6),
        prop::collection::vec(number(), keys.len()),
        prop::collection::vec(1..3_i64, 4..6),
    );
    let outcome = proptest::test_runner::TestRunner::new(seeded(30)).run(&case, |(tensors, numbers, window)| {
        let inputs: Vec<String> = (0..tensors.len()).map(|at| format!("in{at}")).collect();
        let source = |(name, (is_data, sizes, values, value)): (&String, &Drawn)| match (is_data, sizes.len() % 3) {
            (true, _) => input(name, sizes),
            (false, 0) => int(name, *value),
            (false, 1) => ints(name, values),
            (false, _) => constant(name, "DT_INT64", &[values.len() as i64, 2], &format!("int64_val: {values:?}")),
        };
        let sources: String = inputs.iter().zip(&tensors).map(source).collect();
        let lists = ["strides", "ksize", "ksizes"].map(|key| attr(key, &format!("list {{ i: {window:?} }}"))).concat();
        let attrs =
            keys.iter().zip(numbers).map(|(key, number)| attr(key, &format!("i: {number}"))).collect::<String>()
                + &lists
                + &attr("padding", "s: 'VALID'");
        let inputs: Vec<&str> = inputs.iter().map(String::as_str).collect();
        names
            .iter()
            .for_each(|name| survives(graph(&[sources.clone(), node("y", name, &inputs, &attrs)]).into_bytes()));
        Ok(())
    });
    outcome.unwrap();
}
