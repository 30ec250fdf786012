//! Matrix products.

use super::prelude::*;
use crate::rules::contraction::{self, Contraction};
use crate::rules::einsum::{self, Einsum};

const TERMS: &str = "MACs = output elements × inner size";
const WITH_BIAS: &str = "MACs = output elements × inner size; 1 per output element for a bias";
const FUSED: &str = "MACs = output elements × inner size; 1 per output element each for a bias and an activation";

pub const PLAIN: Cost = macs(TERMS, |n| Ok(product::<1>(n)?.macs));
const QUANTIZED: Cost = macs(TERMS, |n| Ok(product::<3>(n)?.macs));
const EINSUM: Cost = macs("MACs = the product of the sizes of all indices", |n| Ok(summation(n)?.macs))
    .plus(|n| Ok(summation(n)?.additions));
const DISTANCES: Cost = macs(TERMS, |n| Ok(n.out_size() * n.trailing(0)));

pub const LAYER: &[Slot] = &[Factor, Kernel, Bias];
const SCALED_LAYER: &[Slot] = &[Factor, Fixed, Fixed, Kernel, Fixed, Fixed, Fixed, Fixed];

pub const OPS: &[Op] = &[
    op("MatMul", shape::<1>, PLAIN).slots(LAYER),
    op("Gemm", gemm, biased::<2>()).slots(LAYER),
    op("Einsum", |n| Ok(summation(n)?.shape), EINSUM).slots(&[Factor, Factor, Factor]),
    op("MatMulInteger", shape::<1>, PLAIN).typed(INT32).slots(&[Factor, Kernel, Fixed, Fixed]),
    op("QLinearMatMul", shape::<3>, QUANTIZED).typed(Input(7)).slots(SCALED_LAYER),
    op("Det", |n| Ok(n.inner::<2>(0)?.0.into()), flops("2 n³ / 3 per matrix", |n| Ok(cubed(n) * 2 / 3))),
];

pub const RUNTIME: &[Op] = &[
    op("FusedMatMul TransposeMatMul SparseToDenseMatMul", shape::<1>, PLAIN).slots(LAYER),
    op("FusedGemm FusedMatMulActivation GemmFastGelu", shape::<1>, ACTIVATED).slots(LAYER),
    op("GemmFloat8", shape::<1>, biased::<2>())
        .typed(AttributeOr("dtype", DType::F32))
        .slots(&[Factor, Kernel, Bias, Fixed, Fixed, Fixed]),
    op("MatMulInteger16", shape::<1>, PLAIN).typed(INT32).slots(LAYER),
    op("DynamicQuantizeMatMul", shape::<1>, biased::<4>()).slots(&[Factor, Kernel, Fixed, Fixed, Bias]),
    op("MatMulIntegerToFloat", shape::<1>, biased::<6>()).slots(&[Factor, Kernel, Fixed, Fixed, Fixed, Fixed, Bias]),
    op("QGemm", shape::<3>, QUANTIZED)
        .typed(By(|n| n.optional(8).map_or(DType::F32, |zero| zero.dtype)))
        .slots(&[Factor, Fixed, Fixed, Kernel, Fixed, Fixed, Bias, Fixed, Fixed]),
    op("MatMulNBits MatMulBnb4", |n| Ok(packed(n)?.shape), PACKED).slots(&[Factor, Kernel, Fixed, Fixed, Fixed, Bias]),
    op("CDist", |n| Ok(shape![n.leading(0), n.leading(1)]), DISTANCES).slots(LAYER),
    op("Inverse", like::<0>, flops("2 n³ per matrix", |n| Ok(cubed(n) * 2))),
];

const ACTIVATED: Cost = macs(FUSED, |n| Ok(product::<1>(n)?.macs)).plus(|n| Ok(n.added(&[0, 2])));
const PACKED: Cost = macs(WITH_BIAS, |n| Ok(packed(n)?.macs)).plus(|n| Ok(n.added(&[5])));

const fn biased<const BIAS: usize>() -> Cost {
    macs(WITH_BIAS, |n| Ok(product::<1>(n)?.macs)).plus(|n| Ok(n.added(&[BIAS])))
}

/// Input 0 times the input `SECOND`.
fn product<const SECOND: usize>(n: &Args) -> Outcome<Contraction> {
    let (a, b) = (factor(n, 0, "transBatchA")?, factor(n, SECOND, "transBatchB")?);
    contraction::matmul(&a, &b, [n.flag("transA"), n.flag("transB")])
}

/// A transposed batch has the rows first, and the batch after them.
fn factor(n: &Args, input: usize, transposes_batch: &str) -> Outcome<Dims> {
    let is_matrix = matches!(n.op, "Gemm" | "FusedGemm" | "QGemm") && (n.version < 29 || input > 0);
    let mut dims = match n.shape(input).dims() {
        // Caffe2's exports leave it to the first Gemm to flatten its input.
        Some([rows, rest @ ..]) if is_matrix && n.version < 7 && rest.len() > 1 => smallvec![*rows, Dim::product(rest)],
        _ if is_matrix => n.ranked(input, 2)?,
        _ => n.dims(input)?.into(),
    };
    if let [leading @ .., _] = &mut dims[..]
        && !leading.is_empty()
        && n.flag(transposes_batch)
    {
        leading.rotate_left(1);
    }
    Ok(dims)
}

pub fn shape<const SECOND: usize>(n: &Args) -> Outcome<Shape> {
    Ok(product::<SECOND>(n)?.shape)
}

fn gemm(n: &Args) -> Outcome<Shape> {
    let shape = shape::<1>(n)?;
    if let Some(bias) = n.optional(2).and_then(|bias| bias.shape.dims()) {
        rules::broadcast::pair(dims_of(&shape)?, bias)?;
    }
    Ok(shape)
}

/// The matrix is a string of bits, so attributes give its sizes.
fn packed(n: &Args) -> Outcome<Contraction> {
    let (inputs, units) = (n.int("K").into(), n.int("N").into());
    let (inputs, units) = if n.flag_or("transB", true) { (inputs, units) } else { (units, inputs) };
    contraction::dense(n.dims(0)?, inputs, units)
}

fn summation(n: &Args) -> Outcome<Einsum> {
    n.require("equation");
    einsum::einsum(n.text("equation"), &n.inputs.iter().map(|input| &input.shape).collect::<Vec<_>>())
}

fn cubed(n: &Args) -> Count {
    n.size(0) * n.trailing(0)
}
