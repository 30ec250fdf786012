//! Types, shapes and the order of outputs, as `testdata/export/op_answers.py` had TensorFlow give them.

use std::collections::BTreeMap;

use serde::Deserialize;

use super::{Inferred, examples, fact_at, fixtures, gunzip, infer, testdata};
use crate::base::edges::NodeId;
use crate::dialect::tf::ops::find;
use crate::graph::Body;
use crate::op::Role;
use crate::size::Dim;
use crate::tensor::{DType, Fact, Shape};

#[derive(Deserialize)]
struct Answer {
    /// The index at which each named output starts.
    offsets: BTreeMap<String, u32>,
    dtypes: Vec<String>,
    /// Absent for the nodes whose shapes a `case.json` holds.
    shapes: Option<Vec<Shape>>,
    /// Whether the shapes are those of one run, of which the data decided some.
    #[serde(default)]
    varies: bool,
    macs: Option<u128>,
    flops: Option<u128>,
}

#[test]
fn every_op_has_the_outputs_that_tensorflow_gives() {
    let answers = gunzip(&testdata("registry/answers.json.gz"));
    let mut answers: BTreeMap<String, BTreeMap<String, Answer>> = serde_json::from_slice(&answers).unwrap();
    let mut faults = Vec::new();
    for (family, graph) in fixtures() {
        let (body, mut answers) = (&graph.main, answers.remove(&family).unwrap());
        for nodes in examples(body).values() {
            let results = infer(body, nodes, Shape::clone).unwrap_or_else(|fault| {
                faults.push(fault);
                BTreeMap::new()
            });
            for (node, result) in results {
                let found = answers.remove(body.name(node)).map(|answer| check(body, node, &result, &answer));
                faults.extend(found.and_then(Result::err).map(|fault| format!("{}: {fault}", body.name(node))));
            }
        }
        faults.extend(answers.keys().map(|node| format!("{node} was not checked")));
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

fn check(body: &Body, node: NodeId, result: &Inferred, answer: &Answer) -> Result<(), String> {
    let op = find(body.op(node));
    for (name, &offset) in &answer.offsets {
        if op.output_offset(name, body.attrs(node)) != Some(offset) {
            return Err(format!("output `{name}` should start at {offset}"));
        }
    }
    // Their outputs are those of their functions, which the engine's tests cover.
    if op.role.enters_functions() || op.role == Role::Gradient {
        return Ok(());
    }
    if result.outputs.len() != answer.dtypes.len() {
        return Err(format!("it should have {} outputs", answer.dtypes.len()));
    }
    for (index, (output, dtype)) in result.outputs.iter().zip(&answer.dtypes).enumerate() {
        let shape = answer.shapes.as_ref().map(|shapes| &shapes[index]);
        if !agrees(output, dtype, shape, answer.varies) {
            return Err(format!("output {index} is {} {}, not {dtype} {shape:?}", output.dtype.name(), output.shape));
        }
    }
    for (counted, expected) in [(result.macs, answer.macs), (result.flops, answer.flops)] {
        if expected.is_some() && counted.get() != expected {
            return Err(format!("it costs {counted:?}, not {expected:?}"));
        }
    }
    Ok(())
}

fn agrees(output: &Fact, dtype: &str, shape: Option<&Shape>, varies: bool) -> bool {
    if output.dtype == DType::RESOURCE {
        // The first versions of ops with state have strings for handles.
        return matches!(dtype, "resource" | "string");
    }
    output.dtype.name() == dtype && shape.is_none_or(|shape| shape_agrees(&output.shape, shape, varies))
}

fn shape_agrees(ours: &Shape, theirs: &Shape, varies: bool) -> bool {
    match (ours.dims(), theirs.dims()) {
        (_, None) => true,
        (None, _) => varies,
        (Some(ours), Some(theirs)) => {
            ours.len() == theirs.len()
                && ours.iter().zip(theirs).all(|(&ours, &theirs)| size_agrees(ours, theirs, varies))
        }
    }
}

fn size_agrees(ours: Dim, theirs: Dim, varies: bool) -> bool {
    let Some(size) = theirs.get() else { return true };
    let is_within =
        ours.lower().get().is_none_or(|least| least <= size) && ours.upper().get().is_none_or(|most| size <= most);
    ours == theirs || varies && is_within
}

/// An op's `T` is not always the type that it computes in.
#[test]
fn an_op_with_a_formula_costs_something_on_floats() {
    let mut has_cost = BTreeMap::<String, bool>::new();
    for body in fixtures().values().map(|graph| &graph.main) {
        for nodes in examples(body).values() {
            let known = infer(body, nodes, Shape::clone).unwrap();
            for (&node, result) in &known {
                let is_on_floats = body.edges.inputs(node).iter().any(|&port| fact_at(&known, port).dtype.is_float());
                if is_on_floats && !find(body.op(node)).cost.is_free() {
                    *has_cost.entry(body.op(node).to_owned()).or_default() |= result.flops.get() != Some(0);
                }
            }
        }
    }
    has_cost.retain(|_, has_cost| !*has_cost);
    assert!(has_cost.is_empty(), "{:?} cost nothing", has_cost.keys());
}
