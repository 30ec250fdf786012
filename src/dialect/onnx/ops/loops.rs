//! What `Loop`, `Scan` and `SequenceMap` give their bodies, and what they make of the results.

use super::prelude::*;
use super::sequence::{any_element, as_list};
use crate::dialect::onnx::keys;
use crate::op::{FirstTrip, Repetition};
use crate::tensor::List;

/// A loop's own operands follow its limit and its condition.
const FIRST_OPERAND: usize = FirstTrip::LEADING_ARGUMENTS;

static LOOP: Repetition = Repetition { begin: begin_loop, end: |n, results, trips| stack(n, results, trips, &[]) };
static SCAN: Repetition = Repetition { begin: begin_scan, end: end_scan };
static MAP: Repetition = Repetition { begin: begin_map, end: end_map };

pub fn repetition(op: &str) -> Option<&'static Repetition> {
    match op {
        "Loop" => Some(&LOOP),
        "Scan" => Some(&SCAN),
        "SequenceMap" => Some(&MAP),
        _ => None,
    }
}

/// The node's own operands, and what its body captures.
fn operands<'a>(n: &Args<'a>) -> Outcome<(&'a [&'a Fact], &'a [&'a Fact])> {
    let own = n.inputs.len().saturating_sub(n.int(keys::CAPTURES) as usize);
    match n.inputs.get(FIRST_OPERAND..own) {
        Some(operands) => Ok((operands, &n.inputs[own..])),
        None => contradiction!("it has too few inputs"),
    }
}

fn owned(facts: &[&Fact]) -> Vec<Fact> {
    facts.iter().map(|&fact| fact.clone()).collect()
}

fn begin_loop(n: &Args) -> Outcome<FirstTrip> {
    let (carried, captures) = operands(n)?;
    // A sequence that grows must be known by its length.
    let as_variable = |&fact: &&Fact| match fact.content {
        Content::Holds(_) => Fact::list(as_list(fact)),
        _ => fact.clone(),
    };
    // Exporters write the largest integer for a loop that only its condition ends.
    let is_limit = |limit: &&Fact| limit.single().int().is_none_or(|limit| limit < i32::MAX.into());
    Ok(FirstTrip {
        limit: n.optional(0).filter(is_limit).map(|limit| limit.single().dim()),
        runs: n.optional(1).map_or(true.into(), Fact::single),
        carried: carried.iter().map(as_variable).collect(),
        fixed: owned(captures),
    })
}

/// What the trips give besides the carried tensors is stacked, each along its axis or else the first.
fn stack(n: &Args, mut results: Vec<Fact>, trips: Dim, axes: &[i64]) -> Outcome<Facts> {
    let carried = operands(n)?.0.len().saturating_sub(scanned(n));
    for (k, result) in results.iter_mut().skip(carried).enumerate() {
        let axis = axes.get(k).copied().unwrap_or(0);
        let shape = match result.shape.dims() {
            Some(dims) => with_axis(dims, axis, trips)?,
            None => Shape::UNKNOWN,
        };
        *result = Fact::new(result.dtype, shape);
    }
    Ok(results.into())
}

fn scanned(n: &Args) -> usize {
    if n.op == "Scan" { n.count("num_scan_inputs") } else { 0 }
}

/// The length of one axis, and a slice across it.
fn slice_across(fact: &Fact, axis: i64) -> Outcome<(Dim, Fact)> {
    let Some(dims) = fact.shape.dims() else { return Ok((ANY, fact.without_values())) };
    let axis = axis_of(axis, dims.len())?;
    Ok((dims[axis], Fact::new(fact.dtype, without_axis(dims, axis))))
}

/// The batch of the first `Scan`, whose operands all have one, and its operands for one example.
fn unbatched(n: &Args) -> Outcome<(Dim, Vec<Fact>)> {
    let (mut batch, mut operands) = (Dim::from(1), owned(operands(n)?.0));
    for operand in operands.iter_mut().filter(|_| n.version < 9) {
        (batch, *operand) = slice_across(operand, 0)?;
    }
    Ok((batch, operands))
}

/// The steps of a scan, its state, and a slice of each tensor that it scans.
fn scan_parts(n: &Args, mut state: Vec<Fact>) -> Outcome<(Dim, Vec<Fact>, Vec<Fact>)> {
    let Some(carried) = state.len().checked_sub(scanned(n)) else { contradiction!("it has too few inputs") };
    let (mut steps, mut slices) = (ANY, state.split_off(carried));
    for (k, scanned) in slices.iter_mut().enumerate() {
        let (length, slice) = slice_across(scanned, n.ints("scan_input_axes").get(k).copied().unwrap_or(0))?;
        (steps, *scanned) = (agree(steps, length, "the lengths to scan")?, slice);
    }
    Ok((steps, state, slices))
}

fn begin_scan(n: &Args) -> Outcome<FirstTrip> {
    let (batch, own) = unbatched(n)?;
    let (steps, carried, slices) = scan_parts(n, own)?;
    let fixed = [slices, owned(operands(n)?.1)].concat();
    Ok(FirstTrip { limit: Some(steps * batch), runs: true.into(), carried, fixed })
}

fn end_scan(n: &Args, results: Vec<Fact>, trips: Dim) -> Outcome<Facts> {
    if n.version >= 9 {
        return stack(n, results, trips, n.ints("scan_output_axes"));
    }
    let (batch, own) = unbatched(n)?;
    let batched = |fact: &Fact| Ok(Fact::new(fact.dtype, shape![batch, ..dims_of(&fact.shape)?]));
    stack(n, results, scan_parts(n, own)?.0, &[])?.iter().map(batched).collect()
}

fn begin_map(n: &Args) -> Outcome<FirstTrip> {
    let (own, captures) = operands(n)?;
    let element = |&fact: &&Fact| if fact.dtype == DType::VARIANT { any_element(fact) } else { fact.clone() };
    let fixed = own.iter().map(element).chain(owned(captures)).collect();
    Ok(FirstTrip { limit: Some(as_list(n.fact(FIRST_OPERAND)).length), runs: true.into(), carried: Vec::new(), fixed })
}

fn end_map(_: &Args, results: Vec<Fact>, trips: Dim) -> Outcome<Facts> {
    Ok(results.iter().map(|element| Fact::list(List::new(trips, Shape::UNKNOWN).with_element(element))).collect())
}
