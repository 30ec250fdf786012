//! Reshaping, reordering, joining and padding.

use super::prelude::*;
use crate::base::limits;
use crate::rules::arrange::{self, Margins};
use crate::rules::{join, reshape};

const REARRANGED: &[Slot] = &[Data, Fixed, Fixed, Fixed];

pub const OPS: &[Op] = &[
    tensor("Reshape", reshaped, FREE).role(Role::Alias),
    tensor("Flatten", |n| reshape::flatten(n.fact(0), n.int_or("axis", 1)), FREE).role(Role::Alias),
    tensor("Squeeze", squeezed, FREE).role(Role::Alias),
    tensor("Unsqueeze", unsqueezed, FREE).role(Role::Alias),
    tensor("Transpose", transposed, FREE).role(Role::Move),
    tensor("Expand", |n| rules::broadcast::expand(n.fact(0), &n.vector(1)?), FREE).role(Role::Move),
    tensor("Tile", tiled, FREE).role(Role::Move),
    tensor("Concat", concat, FREE).join(),
    tensors("Split", split, FREE).role(Role::Move),
    tensor("Pad", pad, FREE).slots(REARRANGED).role(Role::Move),
    op("CenterCropPad", crop_or_pad, FREE).role(Role::Move),
    op("Trilu ReverseSequence", like::<0>, FREE),
];

/// A size of 0 copies the input's, unless `allowzero` is set.
fn reshaped(n: &Args) -> Outcome<Fact> {
    let mut target = if n.version < 5 { n.sizes("shape") } else { n.vector(1)? };
    let copies = !n.flag("allowzero");
    for (axis, size) in target.iter_mut().enumerate().filter(|(_, size)| copies && size.is(0)) {
        *size = match n.shape(0).dims().map(|dims| dims.get(axis)) {
            Some(Some(&own)) => own,
            Some(None) => contradiction!("the shape {} has no axis {axis} to copy", n.shape(0)),
            None => ANY,
        };
    }
    reshape::reshape(n.fact(0), target)
}

fn squeezed(n: &Args) -> Outcome<Fact> {
    reshape::squeeze(n.fact(0), &n.axes(1)?.unwrap_or_default())
}

fn unsqueezed(n: &Args) -> Outcome<Fact> {
    let Some(axes) = n.axes(1)? else { contradiction!("it names no axes") };
    reshape::unsqueeze(n.fact(0), &axes)
}

fn transposed(n: &Args) -> Outcome<Fact> {
    let order = if n.has_attr("perm") { n.sizes("perm") } else { (0..n.dims(0)?.len()).rev().map(Dim::from).collect() };
    let is_repeat = |at: usize| order[..at].contains(&order[at]);
    if (0..order.len().min(limits::RANK)).any(is_repeat) {
        contradiction!("the order {:?} repeats an axis", n.ints("perm"));
    }
    arrange::transpose(n.fact(0), &order)
}

fn tiled(n: &Args) -> Outcome<Fact> {
    if n.has(2) {
        contradiction!("the form of Tile with an axis is older than opset 6");
    }
    let repeats = n.shape(0).rank().map_or_else(|| n.vector(1), |rank| n.vector_of(1, rank))?;
    arrange::tile(n.fact(0), &repeats)
}

fn concat(n: &Args) -> Outcome<Fact> {
    join::concat(n.inputs, if n.version < 4 { n.int_or("axis", 1) } else { n.int("axis") }.into())
}

fn split(n: &Args) -> Outcome<Vec<Fact>> {
    let (x, axis, count) = (n.fact(0), Dim::from(n.int_or("axis", 0)), n.output_count());
    if count == 0 {
        contradiction!("it has no outputs");
    }
    let lengths = if n.has(1) && n.size(1).get() != Some(0) { n.vector_of(1, count)? } else { n.sizes("split") };
    match lengths.len() {
        0 if n.version >= 18 => join::split_into_chunks(x, axis, count),
        0 => join::split_evenly(x, axis, count),
        parts if parts == count => join::split(x, axis, &lengths),
        parts => contradiction!("it has {parts} lengths for {count} outputs"),
    }
}

pub fn pad(n: &Args) -> Outcome<Fact> {
    let rank = n.dims(0)?.len();
    let axes = chosen_axes(n.axes(3)?, rank)?;
    let amounts = if n.has(1) {
        n.vector_of(1, 2 * axes.len())?
    } else {
        n.sizes(if n.version < 2 { "paddings" } else { "pads" })
    };
    if amounts.len() != 2 * axes.len() {
        contradiction!("{} axes have {} pads", axes.len(), amounts.len());
    }
    let mut margins: Vec<Margins> = vec![[0.into(); 2]; rank];
    for (&axis, own) in axes.iter().zip(arrange::margins_from_halves(&amounts)) {
        margins[axis] = own;
    }
    let filler = match n.optional(2) {
        _ if n.text_or("mode", "constant") != "constant" => Scalar::Unknown,
        Some(value) => value.single(),
        None => Scalar::Float(n.float_or("value", 0.0).into()),
    };
    arrange::pad(n.fact(0), &margins, filler)
}

fn crop_or_pad(n: &Args) -> Outcome<Shape> {
    let mut dims = Dims::from_slice(n.dims(0)?);
    let axes = chosen_axes(n.axes(2)?, dims.len())?;
    for (&axis, size) in axes.iter().zip(n.vector_of(1, axes.len())?) {
        dims[axis] = size;
    }
    Ok(dims.into())
}
