//! onnxruntime's attention ops.

use super::attention::{ROTATION, TERMS, by_head, cached, parts};
use super::prelude::*;
use crate::rules::attention::Attention;

const PROJECTING: Cost = products("those of the projections, with their bias, and of Attention", |n| {
    let mut all = parts(&projecting(n)?, [&[0, 1, 2]; 3]);
    all.push(Product::new(n.size(0) * n.trailing(1), Operands::one(0), Operands::one(1)));
    Ok(all)
})
.plus(|n| Ok(projecting(n)?.flops() + projected(n)? * usize::from(n.has(2))))
.keeping(|n| Ok(projecting(n)?.scores() + projected(n)?))
.of(Kind::Attention);
const MULTI_HEAD: Cost = products(TERMS, |n| Ok(unpacked(n, &multi_head(n)?)))
    .plus(|n| Ok(multi_head(n)?.flops()))
    .keeping(|n| Ok(multi_head(n)?.scores()))
    .of(Kind::Attention);
const GROUPED: Cost = products(TERMS, |n| Ok(unpacked(n, &grouped(n)?)))
    .plus(|n| Ok(grouped(n)?.flops() + rotation(n)?))
    .keeping(|n| Ok(grouped(n)?.scores()))
    .of(Kind::Attention);

const PROJECTING_SLOTS: &[Slot] = &[Factor, Kernel, Bias, Fixed, Fixed, Fixed, Fixed, Fixed, Fixed];
/// After the cache, its lengths, the rotary tables and the mask come the sinks, the cache's scales and two norms.
const GROUPED_SLOTS: &[Slot] = &[
    Factor, Factor, Factor, Fixed, Fixed, Fixed, Fixed, Fixed, Fixed, Fixed, Fixed, Bias, Fixed, Fixed, Scale, Scale,
    Fixed,
];

/// A cache may be quantized.
const CACHED: &[Output] = &[out("output"), out("present_key").typed(Input(3)), out("present_value").typed(Input(4))];

pub const OPS: &[Op] = &[
    multi("com.microsoft.Attention DecoderMaskedSelfAttention QAttention", &[], projecting_outputs, PROJECTING)
        .slots(PROJECTING_SLOTS),
    multi("MultiHeadAttention", &[], multi_head_outputs, MULTI_HEAD)
        .slots(&[Factor, Factor, Factor, Bias, Fixed, Fixed, Fixed, Fixed, Fixed, Fixed]),
    multi("DecoderMaskedMultiHeadAttention", &[], multi_head_outputs, MULTI_HEAD)
        .slots(&[Factor, Factor, Factor, Fixed, Fixed, Fixed, Fixed, Fixed, Fixed, Fixed, Bias]),
    multi("GroupQueryAttention", CACHED, grouped_outputs, GROUPED).slots(GROUPED_SLOTS),
    op("com.microsoft.RotaryEmbedding MRotaryEmbedding", like::<0>, ROTATION).slots(&[Data, Fixed, Fixed, Fixed]),
];

/// Keys or values that a node leaves out are packed into the input before.
fn unpacked(n: &Args, attention: &Attention) -> Products {
    let keys = usize::from(n.has(1));
    parts(attention, [&[0], &[keys], &[if n.has(2) { 2 } else { keys }]])
}

/// A cache that is written in place has room for the new keys already.
fn with_cache(n: &Args, keys: Dim, cache: usize, is_in_place: bool) -> Outcome<Dim> {
    Ok(if is_in_place && n.has(cache) { cached(n, cache)? } else { keys + cached(n, cache)? })
}

/// The op makes its queries, keys and values itself, by one matrix.
fn projecting(n: &Args) -> Outcome<Attention> {
    let ([batch, length, inputs], [rows, columns]) = (n.fixed(0)?, n.fixed(1)?);
    agree(inputs, rows, "the widths of the input and the matrix")?;
    let (key_width, value_width) = match n.sizes("qkv_hidden_sizes")[..] {
        [_, keys, values] => (keys, values),
        _ => (exact_quotient(columns, 3.into())?, columns / 3),
    };
    let heads = Dim::from(n.int("num_heads"));
    let cache = if n.op == "QAttention" { 8 } else { 4 };
    Ok(Attention {
        batch,
        heads,
        queries: length,
        keys: with_cache(n, length, cache, n.flag("past_present_share_buffer"))?,
        key_size: exact_quotient(key_width, heads)?,
        value_size: exact_quotient(value_width, heads)?,
    })
}

fn projected(n: &Args) -> Outcome<Count> {
    Ok(Count::product(n.inner::<1>(0)?.0) * n.trailing(1))
}

fn projecting_outputs(n: &Args) -> Outcome<Vec<Shape>> {
    let Attention { batch, heads, queries, keys, key_size, value_size } = projecting(n)?;
    n.listed([shape![batch, queries, heads * value_size], shape![2, batch, heads, keys, key_size]])
}

/// The keys and values may be packed with each other, or with the queries too, in an operand of five axes.
fn multi_head(n: &Args) -> Outcome<Attention> {
    let operand = |input| match *n.dims(input)? {
        [batch, length, heads, _, size] => Ok([batch, heads, length, size]),
        _ => by_head(n, input, "num_heads"),
    };
    let [batch, heads, queries, mut key_size] = operand(0)?;
    if !n.has(1) && n.dims(0)?.len() == 3 {
        key_size = exact_quotient(key_size, 3.into())?;
    }
    let keys = if n.has(1) { operand(1)?[2] } else { queries };
    let value_size = if n.has(2) { operand(2)?[3] } else { key_size };
    let keys = match n.op {
        "MultiHeadAttention" => with_cache(n, keys, 6, n.has(8))?,
        _ => with_cache(n, keys, 5, true)?,
    };
    Ok(Attention { batch, heads, queries, keys, key_size, value_size })
}

fn multi_head_outputs(n: &Args) -> Outcome<Vec<Shape>> {
    let attention = multi_head(n)?;
    let Attention { batch, heads, keys, key_size, value_size, .. } = attention;
    outputs(n, attention, [key_size, value_size].map(|size| shape![batch, heads, keys, size]))
}

fn outputs(n: &Args, attention: Attention, [key_cache, value_cache]: [Shape; 2]) -> Outcome<Vec<Shape>> {
    let Attention { batch, heads, queries, keys, value_size, .. } = attention;
    n.listed([shape![batch, queries, heads * value_size], key_cache, value_cache, shape![batch, heads, queries, keys]])
}

/// Without keys, input 0 holds them and the values after the queries.
fn grouped(n: &Args) -> Outcome<Attention> {
    let [batch, queries, width] = n.fixed(0)?;
    let (heads, shared) = (Dim::from(n.int("num_heads")), Dim::from(n.int("kv_num_heads")));
    let size = exact_quotient(width, if n.has(1) { heads } else { heads + shared * 2 })?;
    let (past, total) = (cached(n, 3)?, n.scalar(6));
    if n.flag("do_rotary") && n.has(7) && !total.require_at_most(n.leading(7)) {
        contradiction!("{total} tokens are more than the {} positions of the rotary table", n.leading(7));
    }
    let keys = match total {
        // Such a cache drops its oldest keys.
        _ if n.flag("sliding_window_cache") => past.max(queries),
        // A cache that is longer than the total is a buffer, which is written in place.
        total if total.is_known() => total.max(past),
        _ => past + queries,
    };
    Ok(Attention { batch, heads, queries, keys, key_size: size, value_size: size })
}

fn grouped_outputs(n: &Args) -> Outcome<Vec<Shape>> {
    let attention = grouped(n)?;
    let length = if n.flag("sliding_window_cache") { cached(n, 3)? } else { attention.keys };
    let per_byte = if n.int_or("kv_cache_bit_width", 0) == 4 { 2 } else { 1 };
    let cache = shape![attention.batch, n.int("kv_num_heads"), length, attention.key_size.div_ceil(per_byte)];
    outputs(n, attention, [cache.clone(), cache])
}

fn rotation(n: &Args) -> Outcome<Count> {
    let Attention { batch, heads, queries, key_size, .. } = grouped(n)?;
    let rotated = Count::product(&[batch, queries, heads + n.int("kv_num_heads"), key_size]);
    Ok(if n.flag("do_rotary") { rotated * each::ROTARY_EMBEDDING } else { Count::ZERO })
}
