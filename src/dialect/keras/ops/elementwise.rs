//! Functions that work element by element, and reductions. Keras's names and TensorFlow's share the lines.

use super::prelude::*;
use crate::rules::flops as each;
use crate::rules::reduction::Reduction;

const fn arithmetic(names: &'static str, scalar: ScalarOp) -> Op {
    op(names, broadcast::<2>, EACH).scalar(scalar).role(Role::Elementwise)
}

const AS_FLOAT: Typing = By(|n| Some(n.operand_dtype()).filter(|dtype| dtype.is_float()).unwrap_or(DType::F32));

pub const OPS: &[Op] = &[
    arithmetic("add", ScalarOp::Add),
    op("bias_add", like::<0>, EACH).role(Role::Elementwise),
    arithmetic("subtract sub", ScalarOp::Sub),
    arithmetic("multiply mul", ScalarOp::Mul),
    arithmetic("floor_divide floor_div floordiv", ScalarOp::FloorDiv),
    arithmetic("maximum fmax", ScalarOp::Max),
    arithmetic("minimum fmin", ScalarOp::Min),
    op("divide true_divide truediv real_div realdiv divide_no_nan div_no_nan", broadcast::<2>, EACH)
        .typed(AS_FLOAT)
        .role(Role::Elementwise),
    op(
        "power pow float_power mod fmod floormod floor_mod arctan2 atan2 hypot copysign heaviside logaddexp
         bitwise_and bitwise_or bitwise_xor left_shift right_shift bitwise_left_shift bitwise_right_shift",
        broadcast::<2>,
        EACH,
    )
    .role(Role::Elementwise),
    op(
        "equal eq not_equal ne less less_equal greater greater_equal logical_and logical_or logical_xor isclose",
        broadcast::<2>,
        EACH,
    )
    .typed(BOOL)
    .role(Role::Elementwise),
    op("squared_difference", broadcast::<2>, SQUARED_DIFFERENCE).role(Role::Elementwise),
    op(
        "abs absolute fabs negative neg sign square sqrt rsqrt cbrt reciprocal exp exp2 expm1 log log2 log10 log1p
         floor ceil round rint trunc sin cos tan sinh cosh tanh arcsin arccos arctan arcsinh arccosh arctanh asin acos
         atan asinh acosh atanh erf erfc erfinv lgamma deg2rad rad2deg nan_to_num
         relu relu6 leaky_relu elu selu celu gelu silu swish sigmoid hard_sigmoid hard_silu log_sigmoid sparse_sigmoid
         softplus softsign soft_shrink hard_shrink hard_tanh tanh_shrink sparse_plus squareplus threshold",
        like::<0>,
        EACH,
    )
    .role(Role::Elementwise),
    op("logical_not isnan is_nan isinf is_inf isfinite is_finite signbit", like::<0>, EACH)
        .typed(BOOL)
        .role(Role::Elementwise),
    op("cumsum cumprod", accumulated, EACH),
    op("clip clip_by_value", like::<0>, CLIP).role(Role::Elementwise),
    op("where select", selected, FREE).typed(By(|n| n.optional(1).map_or(DType::I64, |chosen| chosen.dtype))),
    op("add_n", broadcast_all, EACH_PAIR).role(Role::Sum),
    op("softmax log_softmax", like::<0>, SOFTMAX),
    op("normalize l2_normalize", like::<0>, L2_NORM),
    op("sum reduce_sum max amax reduce_max min amin reduce_min", reduced, REDUCTION),
    tensor("prod reduce_prod", |n| reduction(n).apply(n.fact(0), ScalarOp::Mul), REDUCTION),
    op("any reduce_any all reduce_all", reduced, REDUCTION).typed(BOOL),
    op("mean reduce_mean", reduced, MEAN),
    op("norm", reduced, per_input!(2, 0, "the square and its sum")),
    op("var reduce_variance std reduce_std", reduced, per_input!(4, 0, "the mean, the difference, its square and sum")),
    op("logsumexp reduce_logsumexp", reduced, flops("4 per input element", |n| Ok(n.size(0) * (each::SOFTMAX - 1)))),
    op("argmax arg_max argmin arg_min", reduced, REDUCTION).typed(INT32),
];

/// With only a condition it lists where that holds.
fn selected(n: &Args) -> Outcome<Shape> {
    if n.has(1) { broadcast::<3>(n) } else { Err(Stop::Unknown) }
}

/// Without an axis it runs over the flattened tensor.
fn accumulated(n: &Args) -> Outcome<Shape> {
    Ok(if n.has_attr("axis") { n.like(0) } else { shape![Dim::product(n.dims(0)?)] })
}

const ALL_AXES: [i64; 16] = [0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15];

fn reduction<'a>(n: &Args<'a>) -> Reduction<'a> {
    let all = || ALL_AXES.get(..n.shape(0).rank()?);
    let axes = if n.has_attr("axis") { Some(integers(n, "axis")) } else { all() };
    Reduction { axes, keeps_axes: n.flag("keepdims") || n.flag("keep_dims") }
}

fn reduced(n: &Args) -> Outcome<Shape> {
    reduction(n).shape(n.dims(0)?)
}
