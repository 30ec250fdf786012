//! Ops that work on each element by itself. Some are also StableHLO's, under a second name.

use super::prelude::*;
use crate::rules::ScalarOp::*;
use crate::rules::selection::search_flops;

const FUSED: Cost = flops("1 per output element, 2 with an activation", |n| Ok(n.out_size() + activation_flops(n)?));
const BUCKETS: Cost = flops("log2(boundaries + 1) per element", |n| {
    Ok(search_flops(n.size(0), Dim::from(n.int_or("boundaries", 0) + 1).into()))
});

/// The code of the fused activation that whole numbers are followed through.
const RELU: i64 = 1;

pub const OPS: &[Op] = &[
    unary("ABS STABLEHLO_ABS").scalar(Abs),
    unary("CEIL").scalar(Ceil),
    unary("EXP STABLEHLO_EXPONENTIAL").scalar(Exp),
    unary("FLOOR STABLEHLO_FLOOR").scalar(Floor),
    unary("LOG STABLEHLO_LOG").scalar(Log),
    unary("NEG STABLEHLO_NEGATE").scalar(Neg),
    unary("RELU").scalar(Relu),
    unary("ROUND").scalar(Round),
    unary("RSQRT STABLEHLO_RSQRT").scalar(Rsqrt),
    unary("SIGN").scalar(Sign),
    unary("SQRT").scalar(Sqrt),
    unary("SQUARE").scalar(Square),
    unary(
        "COMPLEX_ABS COS ELU GELU HARD_SWISH LEAKY_RELU LOGISTIC RELU6 RELU_0_TO_1 RELU_N1_TO_1 SIN TANH STABLEHLO_CBRT
         STABLEHLO_COSINE STABLEHLO_LOGISTIC STABLEHLO_TANH",
    ),
    op("LOGICAL_NOT", like::<0>, FREE).scalar(Not).role(Role::Elementwise),
    op("REAL IMAG", like::<0>, FREE),
    op("CAST STABLEHLO_CONVERT", like::<0>, FREE).scalar(Cast).role(Role::Move),
    op("QUANTIZE DENSIFY", like::<0>, FREE).role(Role::Move),
    op("DEQUANTIZE", like::<0>, FREE).fold(widened).role(Role::Move),
    op("FAKE_QUANT", like::<0>, SIMULATED_QUANTIZATION).role(Role::Move),
    op("BUCKETIZE", like::<0>, BUCKETS),
    fused("ADD", Add).fold(|n, sizes| fused_values(n, Add, sizes)),
    fused("SUB", Sub).fold(|n, sizes| fused_values(n, Sub, sizes)),
    fused("MUL", Mul).fold(|n, sizes| fused_values(n, Mul, sizes)),
    fused("DIV", Div).fold(|n, sizes| fused_values(n, Div, sizes)),
    binary("STABLEHLO_ADD").scalar(Add),
    binary("STABLEHLO_SUBTRACT").scalar(Sub),
    binary("STABLEHLO_MULTIPLY").scalar(Mul),
    binary("STABLEHLO_DIVIDE").scalar(Div),
    binary("STABLEHLO_REMAINDER").scalar(Rem),
    binary("FLOOR_DIV").scalar(FloorDiv),
    binary("FLOOR_MOD").scalar(FloorMod),
    binary("MAXIMUM STABLEHLO_MAXIMUM").scalar(Max),
    binary("MINIMUM STABLEHLO_MINIMUM").scalar(Min),
    binary("POW STABLEHLO_POWER").scalar(Pow),
    binary("ATAN2"),
    binary("EQUAL").scalar(Equal),
    binary("NOT_EQUAL").scalar(NotEqual),
    binary("GREATER").scalar(Greater),
    binary("GREATER_EQUAL").scalar(GreaterEqual),
    binary("LESS").scalar(Less),
    binary("LESS_EQUAL").scalar(LessEqual),
    binary("STABLEHLO_COMPARE").fold(compared),
    op("PRELU", broadcast::<2>, EACH).slots(&[Data, Scale]).role(Role::Affine),
    op("SQUARED_DIFFERENCE", broadcast::<2>, SQUARED_DIFFERENCE).role(Role::Elementwise),
    bitwise("LOGICAL_AND", And),
    bitwise("LOGICAL_OR", Or),
    bitwise("STABLEHLO_AND", BitAnd),
    bitwise("STABLEHLO_OR", BitOr),
    bitwise("BITWISE_XOR", BitXor),
    bitwise("RIGHT_SHIFT", ShiftRight),
    bitwise("STABLEHLO_SHIFT_LEFT", ShiftLeft),
    op("STABLEHLO_CLAMP", like::<1>, CLIP).fold(clamped).role(Role::Elementwise),
    op("SELECT", |n| as_stored(n).map_or_else(|| select(n), Ok), FREE).fold(fold_whole_select).role(Role::Elementwise),
    op("SELECT_V2", |n| as_stored(n).map_or_else(|| broadcast::<3>(n), Ok), FREE)
        .fold(fold_select)
        .role(Role::Elementwise),
    op("STABLEHLO_SELECT", broadcast::<3>, FREE).fold(fold_select).role(Role::Elementwise),
    op("ADD_N", |n| common(n, 0..n.inputs.len()), EACH_PAIR).scalar(Add).role(Role::Sum),
];

const fn unary(names: &'static str) -> Op {
    op(names, like::<0>, EACH).role(Role::Elementwise)
}

const fn binary(names: &'static str) -> Op {
    op(names, broadcast::<2>, EACH).role(Role::Elementwise)
}

const fn fused(name: &'static str, scalar: ScalarOp) -> Op {
    op(name, broadcast::<2>, FUSED).scalar(scalar).role(Role::Elementwise)
}

const fn bitwise(name: &'static str, scalar: ScalarOp) -> Op {
    op(name, broadcast::<2>, FREE).scalar(scalar).role(Role::Elementwise)
}

fn fused_values(n: &Args, op: ScalarOp, sizes: &[usize]) -> Option<Values> {
    let values = rules::broadcast::values(op, n.inputs, sizes)?;
    match n.int_or("activation", 0) {
        0 => Some(values),
        RELU => Some(values.into_iter().map(|value| Relu.unary(value)).collect()),
        _ => None,
    }
}

/// The loader attaches the values of a small float16 constant, which may be a factor that sizes are scaled by.
fn widened(n: &Args, _: &[usize]) -> Option<Values> {
    n.constant("value")?.fact.values().map(Values::from_slice)
}

fn compared(n: &Args, sizes: &[usize]) -> Option<Values> {
    let direction = usize::try_from(n.int_or("direction", 0)).ok()?;
    let op = *[Equal, NotEqual, GreaterEqual, Greater, LessEqual, Less].get(direction)?;
    rules::broadcast::values(op, n.inputs, sizes)
}

fn clamped(n: &Args, sizes: &[usize]) -> Option<Values> {
    rules::broadcast::clipped(n.fact(1), n.optional(0), n.optional(2), sizes)
}

/// Where all is one element, in whatever ranks, the runtime leaves the output the shape that it is stored with.
fn as_stored(n: &Args) -> Option<Shape> {
    let stored = recorded(n, 0);
    let is_single = |shape: &Shape| shape.elements().get() == Some(1);
    (is_single(&stored) && (0..3).all(|input| is_single(n.shape(input)))).then_some(stored)
}

fn select(n: &Args) -> Outcome<Shape> {
    common(n, 1..3).or_else(|_| broadcast::<3>(n))
}

/// A vector of conditions is matched with the rows, which broadcasting would not do.
fn fold_whole_select(n: &Args, sizes: &[usize]) -> Option<Values> {
    let picks_rows = n.shape(0).rank() == Some(1) && sizes.len() > 1;
    if picks_rows { None } else { fold_select(n, sizes) }
}
