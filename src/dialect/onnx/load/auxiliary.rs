//! Stored tensors that a graph computes with as it does with weights, but that are none.

use foldhash::{HashMap, HashSet};

use super::message::{Graph, Node};

/// How many ops may lie between a tensor and its use.
const REACH: usize = 8;

/// The scales of dynamically quantized matrices, and rotary frequencies.
pub fn tensors<'a>(graph: &Graph<'a>) -> Vec<&'a str> {
    let (mut input_scales, mut weight_scales, mut angles) = (HashSet::default(), Vec::new(), Vec::new());
    graph.for_each_node(&mut |node| match (node.domain, node.op) {
        ("", "DynamicQuantizeLinear") => input_scales.extend(node.outputs.get(1).copied()),
        // Dynamic quantization multiplies the input's scale by the weight's.
        ("", "Mul") if input_scales.contains(node.input(0)) => weight_scales.push(node.input(1)),
        ("", "Cos") => angles.push(node.input(0)),
        _ => {}
    });
    [weight_scales, frequencies(graph, &angles)].concat()
}

/// The tensors that are multiplied by the positions, from the left, to give these angles.
fn frequencies<'a>(graph: &Graph<'a>, angles: &[&'a str]) -> Vec<&'a str> {
    if angles.is_empty() {
        return Vec::new();
    }
    let mut makers = Makers::default();
    graph.for_each_node(&mut |node| makers.extend(node.outputs.first().map(|&name| (name, node))));
    let sources = angles.iter().filter_map(|&angle| makers.get(origin(&makers, angle)));
    let products = sources.filter(|node| node.op == "MatMul");
    products.map(|product| origin(&makers, product.input(0))).collect()
}

type Makers<'g, 'a> = HashMap<&'a str, &'g Node<'a>>;

/// What a tensor was before it was converted or rearranged.
fn origin<'a>(makers: &Makers<'_, 'a>, mut tensor: &'a str) -> &'a str {
    for _ in 0..REACH {
        match makers.get(tensor) {
            Some(node) if matches!(node.op, "Cast" | "Concat" | "Expand" | "Transpose" | "Unsqueeze") => {
                tensor = node.input(0);
            }
            _ => break,
        }
    }
    tensor
}
