//! The layer that an operator was converted from.
//!
//! The converter names a tensor after all the ops that it fused, joined by `;`, as in
//! `net/relu/Relu;net/norm/batchnorm/add_1;net/conv/convolution`.

use foldhash::HashMap;

use crate::base::names::leaf;

/// What a framework calls the op that does a product's work, in lower case.
const PRODUCTS: [&str; 7] = ["conv", "depthwise", "separable_conv", "matmul", "batchmatmul", "einsum", "tensordot"];

/// Scopes that one op of the source opens, and that are no layers.
#[rustfmt::skip]
const INNER_SCOPES: [&str; 18] = [
    "batchnorm", "moments", "einsum", "Einsum", "Tensordot", "MatMul", "BiasAdd", "Conv1D", "Conv2D", "convolution",
    "separable_conv2d", "GatherV2", "embedding_lookup", "Gelu", "resize", "Reshape", "ReadVariableOp", "Cast",
];

/// The names that the converter makes up for constants.
const MADE_UP: [&str; 3] = ["arith.constant", "std.constant", "tfl.pseudo_"];

/// A longer name lists so many layers that it tells nothing of one, and each of them would search it.
const LONGEST_WEIGHT_NAME: usize = 4096;

pub struct Layers<'a> {
    /// How many operators' names list each product. A constant that layers share brings its first user's name to all.
    mentions: HashMap<&'a str, usize>,
}

impl<'a> Layers<'a> {
    pub fn new(operators: impl Iterator<Item = &'a str>) -> Self {
        let mut mentions = HashMap::default();
        for part in operators.flat_map(parts).filter(|part| is_product(part)) {
            *mentions.entry(part).or_default() += 1;
        }
        Self { mentions }
    }

    /// `weights` are the names of a product's operands, and are empty for other ops.
    pub fn of(&self, output: &'a str, weights: &[&'a str]) -> Option<&'a str> {
        let telling = weights.iter().copied().filter(|name| name.len() <= LONGEST_WEIGHT_NAME);
        let names = || std::iter::once(output).chain(telling.clone());
        let product = if weights.is_empty() { None } else { names().find_map(|name| self.own_product(name)) };
        product.or_else(|| names().find_map(main_part)).map(scope)
    }

    fn own_product(&self, name: &'a str) -> Option<&'a str> {
        parts(name).rev().filter(|part| is_product(part)).min_by_key(|part| self.mentions.get(part))
    }
}

/// Whether a constant's name says nothing of it, or lists all that was folded into it.
pub fn is_unreadable(constant: &str) -> bool {
    constant.is_empty() || constant.contains(';') || MADE_UP.iter().any(|start| constant.starts_with(start))
}

/// The converter's own names, such as `arith.constant` or `StatefulPartitionedCall:0`, have no scope.
fn parts(name: &str) -> impl DoubleEndedIterator<Item = &str> {
    name.split(';').map(|part| part.trim().trim_matches('/')).filter(|part| part.contains('/'))
}

/// A fused activation comes first in a name, but is not what the operator is.
fn main_part(name: &str) -> Option<&str> {
    parts(name).min_by_key(|part| leaf(part).starts_with("Relu"))
}

fn is_product(part: &str) -> bool {
    let leaf = leaf(part);
    PRODUCTS.iter().any(|kind| leaf.get(..kind.len()).is_some_and(|start| start.eq_ignore_ascii_case(kind)))
}

fn scope(part: &str) -> &str {
    let is_inner = |name: &str| INNER_SCOPES.contains(&crate::base::names::without_number(name));
    let mut scope = part.rsplit_once('/').map_or(part, |(scope, _)| scope);
    while let Some((outer, _)) = scope.rsplit_once('/').filter(|(_, inner)| is_inner(inner)) {
        scope = outer;
    }
    scope
}

#[cfg(test)]
mod tests {
    use super::Layers;

    #[test]
    fn a_fused_op_belongs_to_its_own_product() {
        let names = [
            "net/relu/Relu;net/norm/batchnorm/add_1;net/last/Conv2D;net/first/Conv2D",
            "net/relu_1/Relu;net/second/depthwise;net/last/Conv2D",
            "net/last/BiasAdd;net/last/Conv2D",
        ];
        let layers = Layers::new(names.into_iter());
        assert_eq!(names.map(|name| layers.of(name, &[""]).unwrap()), ["net/first", "net/second", "net/last"]);
        assert_eq!(layers.of("net/out/Relu;net/sum/Add", &[]), Some("net/sum"));
        assert_eq!(layers.of("net/norm/batchnorm/mul_1", &[]), Some("net/norm"));
    }

    #[test]
    fn an_output_takes_its_layer_from_its_weights() {
        let layers = Layers::new(std::iter::empty());
        assert_eq!(layers.of("StatefulPartitionedCall:0", &["net/head/MatMul"]), Some("net/head"));
        assert_eq!(layers.of("StatefulPartitionedCall:0", &["arith.constant"]), None);
    }
}
