//! Reading and writing elements by index, and keeping some for their values.

use super::prelude::*;
use crate::rules::{arrange, gather, selection};

const LOOKUP: &[Slot] = &[Table, Fixed];
const SCATTER: Cost =
    flops("1 per update, if it has a reduction", |n| Ok(if replaces(n) { Count::ZERO } else { n.size(2) }));
const TOP_K: Cost = flops("log2(k + 1) per element of input 0", |n| Ok(selection::top_k_flops(n.size(0), kept(n)?)));
const INDICES: Output = out("indices").typed(INT64);

pub const OPS: &[Op] = &[
    lookup("Gather", |n| gather::gather(n.fact(0), n.fact(1), n.int_or("axis", 0), 0)),
    lookup("GatherElements", |n| gather::gather_elements(n.fact(0), n.fact(1), n.int_or("axis", 0))),
    lookup("GatherND", gather_nd),
    op("Scatter ScatterElements", like::<0>, SCATTER).fold(fold_scattered_elements),
    op("ScatterND", like::<0>, SCATTER).fold(fold_scattered),
    op("TensorScatter", like::<0>, FREE),
    op("OneHot", one_hot, FREE).typed(Input(2)).slots(&[Data, Fixed, Fixed]),
    multi("TopK", &[out("values"), INDICES], top_k, TOP_K),
    tensor("NonZero", |n| arrange::transpose(&selection::nonzero(n.fact(0)), &[1.into(), 0.into()]), FREE),
    op("Compress", compress, FREE).typed(FIRST),
    multi("Unique", &[out("Y"), INDICES, INDICES, INDICES], unique, FREE),
];

const fn lookup(name: &'static str, rule: fn(&Args) -> Outcome<Fact>) -> Op {
    tensor(name, rule, FREE).slots(LOOKUP).role(Role::Lookup)
}

pub fn gather_nd(n: &Args) -> Outcome<Fact> {
    let batch_axes = if n.has_attr("batch_dims") { n.count("batch_dims") } else { 0 };
    gather::gather_nd(n.fact(0), n.fact(1), batch_axes)
}

fn replaces(n: &Args) -> bool {
    n.text_or("reduction", "none") == "none"
}

fn fold_scattered(n: &Args, _: &[usize]) -> Option<Values> {
    gather::scattered(n.fact(0), n.fact(1), n.fact(2)).filter(|_| replaces(n))
}

/// Only a vector is followed, which is what an edit of a shape needs.
fn fold_scattered_elements(n: &Args, sizes: &[usize]) -> Option<Values> {
    let coordinates = rules::reshape::unsqueeze(n.fact(1), &[-1]).ok().filter(|_| sizes.len() == 1 && replaces(n))?;
    gather::scattered(n.fact(0), &coordinates, n.fact(2))
}

fn one_hot(n: &Args) -> Outcome<Shape> {
    with_axis(n.dims(0)?, n.int_or("axis", -1), n.fact(1).single().cast(DType::I64).dim())
}

fn top_k(n: &Args) -> Outcome<Vec<Shape>> {
    let k = if n.has(1) { n.scalar(1) } else { n.int("k").into() };
    Ok(vec![selection::top_k(n.dims(0)?, n.int_or("axis", -1), k)?; 2])
}

fn kept(n: &Args) -> Outcome<Dim> {
    let dims = n.out_dims(0)?;
    Ok(dims[axis_of(n.int_or("axis", -1), dims.len())?])
}

/// The input's sizes and the axis that an op selects along. Without one, it selects from all elements.
fn selected_axis(n: &Args) -> Outcome<(Dims, usize)> {
    if !n.has_attr("axis") {
        return Ok((Dims::from_elem(elements_of(n.shape(0)), 1), 0));
    }
    let dims = n.dims(0)?;
    Ok((dims.into(), axis_of(n.int("axis"), dims.len())?))
}

fn compress(n: &Args) -> Outcome<Shape> {
    let (dims, axis) = selected_axis(n)?;
    let kept = selection::nonzero(n.fact(1)).shape.leading().unwrap_or(ANY);
    Ok(with_size(&dims, axis, tighter(kept, dims[axis])))
}

fn unique(n: &Args) -> Outcome<Vec<Shape>> {
    let (dims, axis) = selected_axis(n)?;
    let distinct = Dim::at_most(dims[axis]);
    n.listed([with_size(&dims, axis, distinct), shape![distinct], shape![dims[axis]], shape![distinct]])
}
