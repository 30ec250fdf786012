//! Functions that multiply, move or make tensors. Keras's names and TensorFlow's share the lines.

use super::prelude::*;
use super::preprocessing::{INTERPOLATED, interpolation_flops, with_picture_size};
use crate::base::limits;
use crate::rules::contraction::{self, Contraction, Factor};
use crate::rules::einsum::{Einsum, einsum};
use crate::rules::{arrange, blocks, gather, generate, join, reshape, slice};

/// A strided slice's attributes.
pub const MASKS: [&str; 5] = ["begin_mask", "end_mask", "ellipsis_mask", "new_axis_mask", "shrink_axis_mask"];

const CAST: Typing = By(|n| n.attrs.dtype("dtype").or(n.attrs.dtype("DstT")).unwrap_or(n.fact(0).dtype));
const FACTORS: &[Slot] = &[Slot::Factor, Kernel];
const PRODUCT: &str = "MACs = output elements × the summed sizes";

pub const OPS: &[Op] = &[
    op("matmul mat_mul batch_mat_mul", |n| Ok(matmul(n)?.shape), macs(PRODUCT, |n| Ok(matmul(n)?.macs))).slots(FACTORS),
    op("dot tensordot", |n| Ok(tensordot(n)?.shape), macs(PRODUCT, |n| Ok(tensordot(n)?.macs))).slots(FACTORS),
    op(
        "einsum",
        |n| Ok(summed(n)?.shape),
        macs("MACs = the product of all indices' sizes", |n| Ok(summed(n)?.macs)).plus(|n| Ok(summed(n)?.additions)),
    )
    .slots(FACTORS),
    tensor("identity stop_gradient copy array ensure_shape dropout", |n| Ok(n.fact(0).clone()), FREE).role(Role::Alias),
    tensor("cast saturate_cast convert_to_tensor", |n| Ok(n.fact(0).clone()), FREE).typed(CAST).role(Role::Move),
    tensor("reshape", |n| reshape::reshape(n.fact(0), n.vector(1)?), FREE).role(Role::Alias),
    tensor("ravel", |n| reshape::reshape(n.fact(0), Dims::from_elem((-1).into(), 1)), FREE).role(Role::Alias),
    tensor("expand_dims", |n| reshape::unsqueeze(n.fact(0), integers(n, "axis")), FREE).role(Role::Alias),
    tensor("squeeze", squeezed, FREE).role(Role::Alias),
    tensor("transpose swapaxes moveaxis", transposed, FREE).role(Role::Move),
    op("flip fliplr flipud reverse roll tril triu band_part", like::<0>, FREE),
    op("zeros_like ones_like full_like empty_like", like::<0>, FREE).typed(CAST).role(Role::ShapeOnly),
    op("zeros ones", spelled::<0>, FREE).typed(AttributeOr("dtype", DType::F32)),
    op("fill", spelled::<0>, FREE).typed(Input(1)),
    tensor("range", range, FREE),
    tensor("shape", |n| Ok(generate::shape_of(DType::I32, n.shape(0))), FREE).role(Role::ShapeOnly),
    tensor("size", |n| Ok(generate::size_of(DType::I32, n.shape(0))), FREE).role(Role::ShapeOnly),
    tensor("concat concatenate", |n| join::concat(n.inputs, n.int_or("axis", 0).into()), FREE).join(),
    tensor("hstack", |n| join::concat(n.inputs, i64::from(n.dims(0)?.len() > 1).into()), FREE).join(),
    tensor(
        "vstack",
        |n| if n.dims(0)?.len() > 1 { join::concat(n.inputs, 0.into()) } else { join::stack(n.inputs, 0) },
        FREE,
    )
    .join(),
    tensor("stack pack", |n| join::stack(n.inputs, n.int_or("axis", 0)), FREE).join(),
    tensors("split", split, FREE),
    tensors("unstack unpack", unstacked, FREE),
    tensor("strided_slice", strided, FREE),
    tensor("slice", |n| slice::block(n.fact(0), &n.vector(1)?, &n.vector(2)?), FREE),
    op("broadcast_to", spelled::<1>, FREE).typed(Input(0)),
    tensor("tile", tiled, FREE),
    op("repeat", repeated, FREE),
    op("pad mirror_pad", padded, FREE),
    tensor("gather take", gathered, FREE).role(Role::Lookup),
    op("take_along_axis", taken_along, FREE),
    op("one_hot", |n| with_axis(n.dims(0)?, n.int_or("axis", -1), size(n, "depth")), FREE)
        .typed(AttributeOr("dtype", DType::F32)),
    op("depth_to_space", |n| Ok(layout(n)?.join(&blocks::depth_to_space(&image(n)?, size(n, "block_size"))?)), FREE),
    op("space_to_depth", |n| Ok(layout(n)?.join(&blocks::space_to_depth(&image(n)?, size(n, "block_size"))?)), FREE),
    op(
        "resize resize_bilinear resize_nearest_neighbor",
        resized,
        flops(INTERPOLATED, |n| {
            interpolation_flops(n, n.text_or("method", if n.op.contains("nearest") { "nearest" } else { "bilinear" }))
        }),
    ),
];

fn resized(n: &Args) -> Outcome<Shape> {
    let sizes = n.vector_of(1, 2)?;
    with_picture_size(n, if n.flag("preserve_aspect_ratio") { [ANY; 2] } else { [sizes[0], sizes[1]] })
}

fn matmul(n: &Args) -> Outcome<Contraction> {
    let is_transposed = |keys: [&str; 3]| keys.into_iter().any(|key| n.flag(key));
    let sides = [["transpose_a", "adjoint_a", "adj_x"], ["transpose_b", "adjoint_b", "adj_y"]];
    contraction::matmul(n.dims(0)?, n.dims(1)?, sides.map(is_transposed))
}

fn tensordot(n: &Args) -> Outcome<Contraction> {
    let (a, b) = (n.dims(0)?, n.dims(1)?);
    let (left, right): (Vec<i64>, Vec<i64>) = match *integers(n, "axes") {
        _ if n.op == "dot" => (vec![-1], vec![if b.len() > 1 { -2 } else { -1 }]),
        [count] if (0..=a.len() as i64).contains(&count) => ((-count..0).collect(), (0..count).collect()),
        ref both => (both[..both.len() / 2].to_vec(), both[both.len() / 2..].to_vec()),
    };
    contraction::general(
        Factor { dims: a, batch_axes: &[], summed_axes: &left },
        Factor { dims: b, batch_axes: &[], summed_axes: &right },
    )
}

fn summed(n: &Args) -> Outcome<Einsum> {
    if !n.has_attr("equation") {
        return Err(Stop::Unknown);
    }
    einsum(n.text("equation"), &n.inputs.iter().map(|input| &input.shape).collect::<Vec<_>>())
}

fn squeezed(n: &Args) -> Outcome<Fact> {
    reshape::squeeze(n.fact(0), integers(n, if n.has_attr("axis") { "axis" } else { "squeeze_dims" }))
}

fn transposed(n: &Args) -> Outcome<Fact> {
    let rank = n.dims(0)?.len();
    let axes = |key| axes_of(integers(n, key), rank);
    let mut order: Axes = (0..rank).collect();
    match n.op {
        "swapaxes" => order.swap(axis_of(n.int("axis1"), rank)?, axis_of(n.int("axis2"), rank)?),
        "moveaxis" => {
            let mut moves: Vec<(usize, usize)> = axes("destination")?.into_iter().zip(axes("source")?).collect();
            moves.sort_unstable();
            order.retain(|axis| moves.iter().all(|(_, source)| source != axis));
            moves.into_iter().for_each(|(place, source)| order.insert(place.min(order.len()), source));
        }
        _ if n.has_attr("axes") => order = axes("axes")?,
        _ => order.reverse(),
    }
    arrange::transpose(n.fact(0), &order.into_iter().map(Dim::from).collect::<Dims>())
}

fn range(n: &Args) -> Outcome<Fact> {
    let (first, step) = (n.fact(0).single(), n.optional(2).map_or(Scalar::Int(1), Fact::single));
    let bounds = n.optional(1).map_or([Scalar::Int(0), first, step], |limit| [first, limit.single(), step]);
    generate::range(n.operand_dtype(), bounds)
}

/// Keras's lists give the places of the cuts, and TensorFlow's the lengths of the parts.
fn split(n: &Args) -> Outcome<Vec<Fact>> {
    let (x, axis) = (n.fact(0), n.int_or("axis", 0));
    let key = ["indices_or_sections", "num_split"].into_iter().find(|key| n.has_attr(key));
    let key = key.unwrap_or("num_or_size_splits");
    if let Some(crate::graph::Attr::Int(_)) = n.attrs.get(key) {
        return join::split_evenly(x, axis.into(), n.count(key));
    }
    let mut lengths = n.sizes(key);
    if key == "indices_or_sections" {
        let whole = n.dims(0)?[axis_of(axis, n.dims(0)?.len())?];
        let cuts = lengths.iter().map(|&cut| slice::from_end(cut, whole).min(whole));
        let bounds: Dims = [0.into()].into_iter().chain(cuts).chain([whole]).collect();
        lengths = bounds.windows(2).map(|pair| pair[1] - pair[0]).collect();
    }
    join::split(x, axis.into(), &lengths)
}

fn unstacked(n: &Args) -> Outcome<Vec<Fact>> {
    let (dims, axis) = (n.dims(0)?, n.int_or("axis", 0));
    let at = axis_of(axis, dims.len())?;
    match dims[at].get().and_then(|count| usize::try_from(count).ok()) {
        Some(count) if count <= limits::OUTPUTS_PER_NODE => join::unstack(n.fact(0), axis, count),
        // Of an open number of rows, the graph tells only how many it reads.
        None if Dim::from(n.wanted).require_at_most(dims[at]) => {
            Ok(vec![Fact::new(n.fact(0).dtype, without_axis(dims, at)); n.wanted])
        }
        _ => Err(Stop::Unknown),
    }
}

fn strided(n: &Args) -> Outcome<Fact> {
    let begin = n.vector(1)?;
    let strides = if n.has(3) { n.vector_of(3, begin.len())? } else { Dims::from_elem(1.into(), begin.len()) };
    let [from_start, to_end, ellipsis, new_axis, shrink] = MASKS.map(|key| n.int_or(key, 0));
    let masks = slice::Masks { from_start, to_end, ellipsis, new_axis, shrink };
    slice::subscript(n.fact(0), &masks.items(&begin, &n.vector_of(2, begin.len())?, &strides))
}

/// As in NumPy, the shorter of the shape and the repeats gets leading ones.
fn tiled(n: &Args) -> Outcome<Fact> {
    let (dims, repeats) = (n.dims(0)?, n.vector(1)?);
    let rank = dims.len().max(repeats.len());
    let raised = |sizes: &[Dim]| shape![..Dims::from_elem(1.into(), rank - sizes.len()), ..sizes];
    arrange::tile(&reshape::viewed(n.fact(0), raised(dims)), dims_of(&raised(&repeats))?)
}

fn repeated(n: &Args) -> Outcome<Shape> {
    let flat = [Dim::product(n.dims(0)?)];
    let dims = if n.has_attr("axis") { n.dims(0)? } else { &flat };
    let axis = axis_of(n.int_or("axis", 0), dims.len())?;
    Ok(match *per_axis(n, "repeats", 1) {
        [times] => with_size(dims, axis, dims[axis] * times),
        ref each => with_size(dims, axis, sum_of(each.iter().copied())),
    })
}

/// One amount, or one pair, stands for all axes.
fn padded(n: &Args) -> Outcome<Shape> {
    let (dims, amounts) = (n.dims(0)?, n.vector(1)?);
    let repeats = if amounts.len() <= 2 { 2 * dims.len() } else { amounts.len() };
    let amounts: Dims = amounts.iter().copied().cycle().take(repeats).collect();
    Ok(arrange::padded(dims, &arrange::margins_from_pairs(&amounts))?.into())
}

/// Without an axis, `take` reads the flattened tensor.
fn gathered(n: &Args) -> Outcome<Fact> {
    if n.op == "take" && !n.has_attr("axis") {
        return Ok(Fact::new(n.fact(0).dtype, n.like(1)));
    }
    let batch_axes = n.int_or("batch_dims", 0);
    gather::gather(
        n.fact(0),
        n.fact(1),
        n.int_or("axis", batch_axes),
        batch_axes.try_into().map_err(|_| Stop::Unknown)?,
    )
}

fn taken_along(n: &Args) -> Outcome<Shape> {
    if !n.has_attr("axis") {
        return Ok(n.like(1));
    }
    let dims = n.dims(0)?;
    rules::broadcast::all([&with_size(dims, axis_of(n.int("axis"), dims.len())?, 1.into()), n.shape(1)])
}
