//! Layers that make one tensor of several.

use super::prelude::*;
use crate::rules::contraction::{self, Contraction, Factor};
use crate::rules::{broadcast, flops as each, join};

pub const OPS: &[Op] = &[
    op("Add Subtract", merged, EACH_PAIR).typed(POLICY).role(Role::Sum),
    op("Multiply Maximum Minimum", merged, EACH_PAIR).typed(POLICY).role(Role::Elementwise),
    op("Average", merged, flops("inputs × output elements", |n| Ok(n.out_size() * n.inputs.len())))
        .typed(POLICY)
        .role(Role::Elementwise),
    // Like LayerScale, this is a layer of `keras.applications`.
    op("CustomScaleLayer", merged, per_output!(2, "a scale and a sum")).typed(POLICY).role(Role::Elementwise),
    op("Concatenate", |n| concatenated(n, n.int_or("axis", -1)), FREE).typed(POLICY).join(),
    op(
        "Dot",
        dot_shape,
        macs("MACs = output elements × the summed size; 3 per input element to normalize", |n| Ok(dot(n)?.macs))
            .plus(|n| Ok((n.size(0) + n.size(1)) * (each::L2_NORM * i32::from(n.flag("normalize"))))),
    )
    .typed(POLICY)
    .slots(&[Slot::Factor, Kernel]),
    op(
        "Bidirectional",
        |n| if mode(n) == "concat" { concatenated(n, -1) } else { merged(n) },
        flops("to merge the directions: 0 for concat, 2 per output element for ave, else 1", |n| {
            Ok(match mode(n) {
                "concat" => Count::ZERO,
                "ave" => n.out_size() * 2,
                _ => n.out_size(),
            })
        }),
    ),
];

fn mode<'a>(n: &Args<'a>) -> &'a str {
    n.text_or("merge_mode", "concat")
}

fn concatenated(n: &Args, axis: i64) -> Outcome<Shape> {
    join::concatenated(n.inputs.iter().map(|input| &input.shape), axis.into())
}

/// A tensor of lower rank gets its new axes after the batch.
fn merged(n: &Args) -> Outcome<Shape> {
    let rank = n.inputs.iter().filter_map(|input| input.shape.rank()).max().unwrap_or(0);
    let raise = |input: &&Fact| match input.shape.dims() {
        Some([batch, rest @ ..]) => shape![*batch, ..Dims::from_elem(1.into(), rank - 1 - rest.len()), ..rest],
        _ => input.shape.clone(),
    };
    broadcast::all(&n.inputs.iter().map(raise).collect::<Vec<_>>())
}

fn dot(n: &Args) -> Outcome<Contraction> {
    let (a, b) = match *integers(n, "axes") {
        [both] => (both, both),
        [a, b] => (a, b),
        _ => contradiction!("`axes` must be one axis or two"),
    };
    contraction::general(
        Factor { dims: n.dims(0)?, batch_axes: &[0], summed_axes: &[a] },
        Factor { dims: n.dims(1)?, batch_axes: &[0], summed_axes: &[b] },
    )
}

fn dot_shape(n: &Args) -> Outcome<Shape> {
    let shape = dot(n)?.shape;
    Ok(if let Some(&[batch]) = shape.dims() { shape![batch, 1] } else { shape })
}
