//! The table against TensorFlow's answers, and against itself at open sizes.

mod answers;
mod defaults;
mod malformed;
mod open_sizes;

use std::collections::{BTreeMap, BTreeSet};
use std::io::Read;
use std::path::{Path, PathBuf};

use crate::base::edges::{NodeId, Port};
use crate::dialect::format::Contents;
use crate::graph::{Body, Graph};
use crate::op::{Args, Role, Stores};
use crate::size::{self, Count};
use crate::tensor::{Fact, Shape};

fn testdata(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("testdata").join(name)
}

fn gunzip(path: &Path) -> Vec<u8> {
    let mut bytes = Vec::new();
    flate2::read::GzDecoder::new(std::fs::File::open(path).unwrap()).read_to_end(&mut bytes).unwrap();
    bytes
}

/// The graphs of single ops, by the name of their folder.
fn fixtures() -> BTreeMap<String, Graph> {
    let families = std::fs::read_dir(testdata("ops")).unwrap().map(|entry| entry.unwrap().path());
    let named =
        |folder: PathBuf| (folder.file_name().unwrap().display().to_string(), load(&folder.join("model.pb.gz")));
    families.chain([testdata("registry")]).map(named).collect()
}

fn load(path: &Path) -> Graph {
    let loaded = crate::open::load(gunzip(path).into(), None, &[]).unwrap();
    let Contents::Graph(graph) = loaded.contents else { panic!("{path:?} holds no graph") };
    *graph
}

/// The nodes of each example, which share a scope, in the order that they run.
fn examples(body: &Body) -> BTreeMap<&str, Vec<NodeId>> {
    let mut examples = BTreeMap::<_, Vec<_>>::new();
    for node in body.edges.nodes() {
        examples.entry(body.name(node).split('/').next().unwrap()).or_default().push(node);
    }
    examples
}

struct Inferred {
    outputs: Vec<Fact>,
    macs: Count,
    flops: Count,
}

/// Applies each node's rule, with `input` changing the shapes of the placeholders. It enters no function.
fn infer(body: &Body, nodes: &[NodeId], input: impl Fn(&Shape) -> Shape) -> Result<BTreeMap<NodeId, Inferred>, String> {
    let (mut known, stores) = (BTreeMap::<NodeId, Inferred>::new(), Stores::default());
    for &node in nodes {
        let (name, op) = (body.op(node), super::find(body.op(node)));
        let ports = body.edges.inputs(node).iter();
        let facts: Vec<Fact> = ports.map(|&port| fact_at(&known, port)).collect();
        let inputs: Vec<&Fact> = facts.iter().collect();
        let failed = |fault| format!("{}: {fault}", body.name(node));

        let mut args = Args::new(name, body.attrs(node), &inputs, &[]);
        args.stores = Some((&stores, node.into()));
        size::set_origin(Some(node));
        let mut outputs = op.infer(&args).map_err(failed)?.into_vec();
        size::set_origin(None);
        if op.role == Role::Placeholder {
            outputs[0].shape = input(&outputs[0].shape);
        }
        if !outputs.iter().filter_map(|output| output.shape.dims()).flatten().all(|size| size.is_valid()) {
            return Err(failed("a size is negative".into()));
        }
        let (macs, flops) = op.count(&Args::new(name, body.attrs(node), &inputs, &outputs)).map_err(failed)?;
        known.insert(node, Inferred { outputs, macs, flops });
    }
    Ok(known)
}

fn fact_at(known: &BTreeMap<NodeId, Inferred>, port: Port) -> Fact {
    known.get(&port.node).and_then(|source| source.outputs.get(port.index as usize)).cloned().unwrap_or_default()
}

#[test]
fn no_op_is_listed_twice() {
    let mut names: Vec<_> = super::CATALOG.all().map(|(name, ..)| name).collect();
    names.sort_unstable();
    assert_eq!(names.windows(2).find(|pair| pair[0] == pair[1]), None);
}

#[test]
fn every_op_is_in_a_test() {
    let fixtures = fixtures();
    let tested: BTreeSet<&str> = fixtures.values().flat_map(|graph| graph.main.ops.iter()).collect();
    let untested: Vec<_> = super::CATALOG.all().map(|(name, ..)| name).filter(|name| !tested.contains(name)).collect();
    assert!(untested.is_empty(), "add examples of {untested:?} to testdata/export/op_examples/");
}

#[test]
fn a_name_does_not_make_an_op_a_dataset() {
    assert!(super::find("MapDataset").cost.is_free());
    assert!(super::find("MyOwnDataset").cost.is_hidden && super::find("ReduceDataset").cost.is_hidden);
}
