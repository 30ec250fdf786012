//! Graphs are often saved without the attributes that have their default values, so leaving one out must change nothing.

use super::{examples, fact_at, fixtures, infer, load, testdata};
use crate::dialect::tf::ops::{find, is_nhwc, tfprof};
use crate::graph::{Attr, Attrs, Body};
use crate::op::{Args, Stores};
use crate::size;
use crate::tensor::{Fact, Shape};

type Entry = (Box<str>, Attr);

fn entries(attrs: Attrs) -> Vec<Entry> {
    attrs.ids.iter().map(|&id| attrs.pool[id as usize].clone()).collect()
}

/// The defaults that a node could take, as `testdata/export/op_defaults.py` found them in TensorFlow's registry.
fn defaults_for(registry: &Body, op: &str, own: Attrs) -> Vec<Entry> {
    let listed = |name: &str| registry.names.find(name).map(|node| entries(registry.attrs(node))).unwrap_or_default();
    let suits_inputs = |(key, default): &Entry| own.get(key).is_none_or(|value| value == default);
    let of_inputs = listed(&format!("{op}/inputs")).into_iter().filter(suits_inputs);
    listed(op).into_iter().chain(of_inputs).collect()
}

/// All that the table says of a node, or `None` if the attributes do not suit it.
fn answer(name: &str, pool: &[Entry], inputs: &[&Fact]) -> Option<String> {
    let ids: Vec<u32> = (0..pool.len() as u32).collect();
    let (op, attrs, stores) = (find(name), Attrs { ids: &ids, pool }, Stores::default());
    let mut args = Args::new(name, attrs, inputs, &[]);
    args.stores = Some((&stores, 0));
    size::set_origin(Some(0));
    let outputs = op.infer(&args);
    size::set_origin(None);
    let outputs = outputs.ok()?;
    let args = Args::new(name, attrs, inputs, &outputs);
    Some(format!("{outputs:?} {:?} {:?}", op.count(&args), tfprof::flops(&args, 0, false)))
}

#[test]
fn an_attribute_left_out_is_its_default() {
    let registry = load(&testdata("registry/defaults.pb.gz"));
    let (mut compared, mut faults) = (0, std::collections::BTreeSet::new());
    for body in fixtures().values().map(|graph| &graph.main) {
        for nodes in examples(body).values() {
            let known = infer(body, nodes, Shape::clone).unwrap();
            for &node in nodes {
                let (op, own) = (body.op(node), body.attrs(node));
                let facts: Vec<Fact> = body.edges.inputs(node).iter().map(|&port| fact_at(&known, port)).collect();
                let inputs: Vec<&Fact> = facts.iter().collect();
                for (key, default) in defaults_for(&registry.main, op, own) {
                    let mut pool = entries(own);
                    pool.retain(|entry| entry.0 != key);
                    let left_out = answer(op, &pool, &inputs);
                    pool.push((key.clone(), default));
                    let spelled_out = answer(op, &pool, &inputs);
                    compared += usize::from(spelled_out.is_some());
                    if spelled_out.is_some() && left_out != spelled_out {
                        faults.insert(format!("{op} without `{key}` gives {left_out:?}, not {spelled_out:?}"));
                    }
                }
            }
        }
    }
    assert!(faults.is_empty(), "{}", Vec::from_iter(faults).join("\n"));
    assert!(compared > 1_000, "only {compared} defaults were compared");
}

#[test]
fn a_layout_left_out_is_nhwc_where_that_is_the_default() {
    let registry = load(&testdata("registry/defaults.pb.gz")).main;
    for node in registry.edges.nodes().filter(|&node| !find(registry.name(node)).cost.is_free()) {
        let (op, default) = (registry.name(node), registry.attrs(node).text("data_format"));
        if !op.ends_with("/inputs") {
            assert_eq!(is_nhwc(op, Attrs { ids: &[], pool: &[] }), default == Some("NHWC"), "{op}");
        }
    }
}
