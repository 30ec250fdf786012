//! Conversion to and from quantized types, and arithmetic on them. Products are with their float kin.

use super::pooling::{global_pool, pool};
use super::prelude::*;
use super::reduce::reduce_by;

const CONVERTED: &[Slot] = &[Data, Fixed, Fixed];
const UNARY: &[Slot] = &[Data, Fixed, Fixed, Fixed, Fixed];
const BINARY: &[Slot] = &[Data, Fixed, Fixed, Data, Fixed, Fixed, Fixed, Fixed];
/// The output's scale and zero point, then each part with its own.
const JOINED: [Slot; 2 + 3 * 64] = {
    let mut slots = [Fixed; 2 + 3 * 64];
    let mut part = 2;
    while part < slots.len() {
        slots[part] = Data;
        part += 3;
    }
    slots
};

pub const OPS: &[Op] = &[
    quantize("QuantizeLinear"),
    dequantize("DequantizeLinear"),
    multi(
        "DynamicQuantizeLinear",
        &[out("y").typed(UINT8), out("y_scale"), out("y_zero_point").typed(UINT8)],
        |n| Ok(vec![n.like(0), SCALAR, SCALAR]),
        per_input!(2, 0, "the least and the greatest"),
    ),
    op("DequantizePacked", |n| Ok(n.sizes("shape").into()), FREE)
        .typed(AttributeOr("output_dtype", DType::F32))
        .role(Role::Move),
    op("Pack", pack, FREE).typed(AttributeOr("output_type", DType::U8)).role(Role::Move),
    op("Unpack", |n| along_axis(n, |_| Ok(n.scalar(1))), FREE).typed(UINT8).role(Role::Move),
];

pub const RUNTIME: &[Op] = &[
    quantize("com.microsoft.QuantizeLinear"),
    dequantize("com.microsoft.DequantizeLinear"),
    op("QLinearAdd QLinearMul", |n| rules::broadcast::all([n.shape(0), n.shape(3)]), FREE)
        .typed(FIRST)
        .slots(BINARY)
        .role(Role::Elementwise),
    unary("QLinearLeakyRelu QLinearSigmoid QLinearSoftmax", like::<0>),
    unary("QLinearAveragePool", pool),
    unary("QLinearGlobalAveragePool", global_pool),
    unary("QLinearReduceMean", |n| reduce_by(n, UNARY.len())),
    op("QLinearConcat", concat, FREE).typed(Input(2)).slots(&JOINED).join(),
    op("QLinearWhere", |n| rules::broadcast::all([n.shape(0), n.shape(1), n.shape(4)]), FREE)
        .typed(Input(1))
        .slots(&[Data, Data, Fixed, Fixed, Data, Fixed, Fixed, Fixed, Fixed]),
    op("GatherBlockQuantized", gather_packed, FREE)
        .typed(Input(2))
        .slots(&[Table, Fixed, Fixed, Fixed])
        .role(Role::Lookup),
];

const fn quantize(name: &'static str) -> Op {
    let dtype = |n: &Args| n.optional(2).map(|zero| zero.dtype).or(n.stated_type("output_dtype")).unwrap_or(DType::U8);
    op(name, like::<0>, FREE).typed(By(dtype)).slots(CONVERTED).role(Role::Move)
}

const fn dequantize(name: &'static str) -> Op {
    let dtype = |n: &Args| n.stated_type("output_dtype").unwrap_or(n.fact(1).dtype);
    op(name, like::<0>, FREE).typed(By(dtype)).slots(CONVERTED).role(Role::Move)
}

const fn unary(names: &'static str, rule: fn(&Args) -> Outcome<Shape>) -> Op {
    op(names, rule, FREE).typed(FIRST).slots(UNARY)
}

fn along_axis(n: &Args, size: impl Fn(Dim) -> Outcome<Dim>) -> Outcome<Shape> {
    let dims = n.dims(0)?;
    let axis = axis_of(n.int_or("axis", -1), dims.len())?;
    Ok(with_size(dims, axis, size(dims[axis])?))
}

/// Codes are packed one by one, or in groups as the digits of a number.
fn pack(n: &Args) -> Outcome<Shape> {
    let word = i64::from(n.stated_type("output_type").map_or(8, DType::bits).max(8));
    let (group, bits) = if n.has_attr("bits") { (1, n.int("bits")) } else { (n.int("group_size"), group_bits(n)?) };
    along_axis(n, |codes| Ok((codes.div_ceil(group) * bits).div_ceil(word)))
}

fn group_bits(n: &Args) -> Outcome<i64> {
    let digits = u32::try_from(n.int("group_size")).ok();
    match digits.and_then(|digits| n.int("radix").checked_pow(digits)) {
        Some(values @ 2..) => Ok(i64::from((values - 1).ilog2() + 1)),
        _ => contradiction!("its radix and group size are out of range"),
    }
}

fn concat(n: &Args) -> Outcome<Shape> {
    rules::join::concatenated(n.inputs.iter().skip(2).step_by(3).map(|part| &part.shape), n.int("axis").into())
}

/// A table of bytes holds several values in each.
fn gather_packed(n: &Args) -> Outcome<Shape> {
    let (rows, [last]) = n.inner(0)?;
    let per_byte = if n.fact(0).dtype == DType::U8 { 8 / n.int_or("bits", 4).clamp(1, 8) } else { 1 };
    let table = Fact::new(DType::F32, shape![..rows, last * per_byte]);
    Ok(rules::gather::gather(&table, n.fact(1), n.int_or("gather_axis", 0), 0)?.shape)
}
