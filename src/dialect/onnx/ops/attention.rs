//! The standard's attention ops, and onnxruntime's copy of the linear one.

use super::prelude::*;
use crate::rules::attention::Attention;

pub const TERMS: &str = "MACs = batch × heads × queries × keys × (key size + value size); 6 per score";
pub const ROTATION: Cost = flops("3 per output element", |n| Ok(n.out_size() * each::ROTARY_EMBEDDING));
const COST: Cost = products(TERMS, |n| Ok(parts(&attention(n)?, [&[0], &[1], &[2]])))
    .plus(|n| Ok(attention(n)?.flops()))
    .keeping(|n| Ok(attention(n)?.scores()))
    .of(Kind::Attention);
const LINEAR: Cost =
    products("MACs = tokens × key size × value size × (output heads + state heads, twice with a delta rule)", |n| {
        Ok(smallvec![Product::new(linear_macs(n)?, Operands::ALL, Operands::ALL)])
    })
    .of(Kind::Attention);

const LINEAR_SLOTS: &[Slot] = &[Factor, Factor, Factor, Fixed, Fixed, Fixed];
const STATEFUL: &[Output] = &[out("output"), out("present_state").typed(Input(3))];

pub const OPS: &[Op] = &[
    multi("Attention", &[], outputs, COST).slots(&[Factor, Factor, Factor, Fixed, Fixed, Fixed, Fixed]),
    op("RotaryEmbedding", like::<0>, ROTATION).slots(&[Data, Fixed, Fixed, Fixed]),
    multi("LinearAttention", STATEFUL, linear, LINEAR).slots(LINEAR_SLOTS),
];

pub const RUNTIME: &[Op] = &[multi("com.microsoft.LinearAttention", STATEFUL, linear, LINEAR).slots(LINEAR_SLOTS)];

/// Its subgraphs change the scores at a cost that is not followed.
pub const PREVIEW: &[Op] = &[op("FlexAttention", |n| Ok(shape![..n.fixed::<4>(0)?[..3], n.trailing(2)]), HIDDEN)];

/// QKᵀ and AV, given the inputs that the queries, the keys and the values are made of.
pub fn parts(attention: &Attention, sources: [&[usize]; 3]) -> Products {
    Product::of_attention(attention, sources.map(|inputs| inputs.iter().copied().collect()))
}

/// An operand as batch, heads, length and size, which it may hold with its heads joined in the last axis.
pub fn by_head(n: &Args, input: usize, heads: &str) -> Outcome<[Dim; 4]> {
    match *n.dims(input)? {
        [batch, heads, length, size] => Ok([batch, heads, length, size]),
        [batch, length, width] => {
            let heads = Dim::from(n.int(heads));
            Ok([batch, heads, length, exact_quotient(width, heads)?])
        }
        _ => contradiction!("input {input} must have rank 3 or 4"),
    }
}

/// The length of a cache that the node may leave out.
pub fn cached(n: &Args, input: usize) -> Outcome<Dim> {
    if n.has(input) { Ok(n.inner::<2>(input)?.1[0]) } else { Ok(0.into()) }
}

fn attention(n: &Args) -> Outcome<Attention> {
    let [batch, heads, queries, key_size] = by_head(n, 0, "q_num_heads")?;
    let [key_batch, _, keys, own_size] = by_head(n, 1, "kv_num_heads")?;
    let [.., value_size] = by_head(n, 2, "kv_num_heads")?;
    Ok(Attention {
        batch: agree(batch, key_batch, "the batches of the queries and the keys")?,
        heads,
        queries,
        keys: keys + cached(n, 4)?,
        key_size: agree(key_size, own_size, "the sizes of a query and a key")?,
        value_size,
    })
}

fn outputs(n: &Args) -> Outcome<Vec<Shape>> {
    let Attention { batch, heads, queries, keys, key_size, value_size } = attention(n)?;
    let shared = by_head(n, 1, "kv_num_heads")?[1];
    let is_joined = n.dims(0)?.len() == 3;
    n.listed([
        if is_joined { shape![batch, queries, heads * value_size] } else { shape![batch, heads, queries, value_size] },
        shape![batch, shared, keys, key_size],
        shape![batch, shared, keys, value_size],
        shape![batch, heads, queries, keys],
    ])
}

/// The heads of the output, and the state as batch, heads, key size and value size.
fn linear_state(n: &Args) -> Outcome<(Dim, [Dim; 4])> {
    let [batch, query_heads, _, key_size] = by_head(n, 0, "q_num_heads")?;
    let has_own_heads = n.int_or("v_num_heads", 0) > 0;
    let [_, heads, _, value_size] = by_head(n, 2, if has_own_heads { "v_num_heads" } else { "kv_num_heads" })?;
    Ok((if has_own_heads { heads } else { query_heads.max(heads) }, [batch, heads, key_size, value_size]))
}

fn linear(n: &Args) -> Outcome<Vec<Shape>> {
    let ((heads, state), [batch, length, _]) = (linear_state(n)?, n.fixed(0)?);
    let window = n.int_or("state_window", 0);
    let kept = if window > 0 { shape![window, ..state] } else { shape![..state] };
    n.listed([shape![batch, length, heads * state[3]], kept, shape![batch, length, ..state[1..]]])
}

/// Each token writes to the state and reads from it. A delta rule first looks up what its key holds.
fn linear_macs(n: &Args) -> Outcome<Count> {
    let ((heads, [batch, state_heads, key_size, value_size]), [_, length, _]) = (linear_state(n)?, n.fixed(0)?);
    let passes = if n.text_or("update_rule", "gated_delta").contains("delta") { 2 } else { 1 };
    Ok(Count::product(&[batch, length, key_size, value_size, heads + state_heads * passes]))
}
