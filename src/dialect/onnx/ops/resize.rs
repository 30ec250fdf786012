//! Resizing and sampling.

use super::prelude::*;
use crate::rules::resize::{self, Interpolation};

const INTERPOLATED: &str = "per output element of a picture: 0 nearest, 9 linear, 35 cubic";
const RESIZE: Cost = flops(INTERPOLATED, |n| blends(n, "nearest"));
pub const SAMPLE: Cost = flops(INTERPOLATED, |n| blends(n, "linear"));
const GRID: Cost = flops("2 × (axes + 1) per output element", |n| Ok(n.out_size() * n.trailing(0) * 2));

pub const SETTINGS: &[Slot] = &[Data, Fixed, Fixed, Fixed, Fixed];

pub const OPS: &[Op] = &[
    op("Resize Upsample", resized, RESIZE).computes_in(FIRST).slots(SETTINGS).role(Role::Move),
    op("GridSample", sampled, SAMPLE).typed(FIRST).slots(SETTINGS),
    op("AffineGrid", grid, GRID),
];

pub const RUNTIME: &[Op] = &[op("com.microsoft.GridSample", sampled, SAMPLE).typed(FIRST).slots(SETTINGS)];

/// A tensor of three axes or more is interpolated along all but its batch and channels.
fn blends(n: &Args, default: &str) -> Outcome<Count> {
    let kind = match n.text_or("mode", default) {
        "nearest" => return Ok(Count::ZERO),
        "cubic" | "bicubic" => Interpolation::Cubic,
        _ => Interpolation::Linear,
    };
    let rank = n.out_dims(0)?.len();
    Ok(kind.flops(n.out_size(), if rank > 2 { rank - 2 } else { rank }))
}

/// Before opset 13 an empty tensor stands for one that is left out.
fn is_given(n: &Args, input: usize) -> bool {
    n.has(input) && n.size(input).get() != Some(0)
}

fn resized(n: &Args) -> Outcome<Shape> {
    let mut dims = Dims::from_slice(n.dims(0)?);
    let axes = chosen_axes(n.axes(4)?, dims.len())?;
    let own: Dims = axes.iter().map(|&axis| dims[axis]).collect();
    let sizes = if is_given(n, 3) { fitted(n, &own, n.vector_of(3, axes.len())?) } else { scaled(n, &own)? };
    for (&axis, size) in axes.iter().zip(sizes) {
        dims[axis] = size;
    }
    Ok(dims.into())
}

fn scaled(n: &Args, sizes: &[Dim]) -> Outcome<Dims> {
    let Some(factors) = factors(n) else { return Ok(Dims::from_elem(ANY, sizes.len())) };
    if factors.len() != sizes.len() {
        contradiction!("{} axes have {} scales", sizes.len(), factors.len());
    }
    let scale = |(&size, factor): (&Dim, Option<f32>)| factor.map_or(ANY, |factor| resize::scaled(size, factor));
    Ok(sizes.iter().zip(factors).map(scale).collect())
}

/// They were two attributes, then a list, then input 1, and since opset 11 follow the region of interest.
fn factors(n: &Args) -> Option<Vec<Option<f32>>> {
    if n.has_attr("height_scale") {
        let [height, width] = ["height_scale", "width_scale"].map(|key| n.float_or(key, 1.0));
        return Some([1.0, 1.0, height, width].map(Some).into());
    }
    if n.has_attr("scales") {
        return Some(n.floats("scales").iter().copied().map(Some).collect());
    }
    let input = if n.op == "Upsample" || n.version < 11 { 1 } else { 2 };
    let single = |factor: &Scalar| Some(factor.float()? as f32);
    Some(n.fact(input).values()?.iter().map(single).collect())
}

/// The sizes that the node asks for, or those within or around them that keep the input's proportions.
fn fitted(n: &Args, own: &[Dim], asked: Dims) -> Dims {
    let pick: fn(f32, f32) -> f32 = match n.text("keep_aspect_ratio_policy") {
        "not_larger" => f32::min,
        "not_smaller" => f32::max,
        _ => return asked,
    };
    in_proportion(own, &asked, pick).unwrap_or_else(|| Dims::from_elem(ANY, own.len()))
}

/// `pick` chooses between the factors that two axes ask for.
fn in_proportion(own: &[Dim], asked: &[Dim], pick: fn(f32, f32) -> f32) -> Option<Dims> {
    let floats = |sizes: &[Dim]| -> Option<Vec<f32>> { sizes.iter().map(|size| Some(size.get()? as f32)).collect() };
    let (own, asked) = (floats(own)?, floats(asked)?);
    let factor = asked.iter().zip(&own).map(|(asked, own)| asked / own).reduce(pick)?;
    Some(own.iter().map(|size| Dim::from((size * factor).round() as i64)).collect())
}

fn sampled(n: &Args) -> Outcome<Shape> {
    let (grid, [_]) = n.inner(1)?;
    let x = n.ranked(0, grid.len() + 1)?;
    let positions = after(grid, 1)?;
    Ok(shape![agree(x[0], grid[0], "the batches of the input and the grid")?, x[1], ..positions])
}

fn grid(n: &Args) -> Outcome<Shape> {
    let size = n.vector(1)?;
    let positions = after(&size, 2)?;
    Ok(shape![size[0], ..positions, positions.len()])
}
