//! The tensors of a PyTorch export that were written in the model's code, as anchors and filter banks are.
//!
//! The exporter puts a module's parameters among the initializers and literals in `Constant` nodes. A traced function
//! has its weights in such nodes too, and a simplifier turns them all into initializers but keeps their names.

use super::message::{Graph, Node};
use super::tensor::Stored;
use crate::base::names::without_number;
use crate::dialect::onnx::ops;

/// The default, for other exporters, finds none.
#[derive(Default)]
pub struct Literals {
    /// The elements of the initializers that were no `Constant` nodes.
    parameters: u128,
    /// Whether the graph is plain arithmetic without a named parameter, such as the decoding of a detector's boxes.
    is_formula: bool,
}

impl Literals {
    /// A quantizer gives its own name as the producer's, but leaves those of PyTorch's tensors.
    pub fn of(graph: &Graph, is_from_pytorch: bool) -> Self {
        let is_named_constant = |node: &Node| node.op == "Constant" && node.outputs.iter().any(|name| was_node(name));
        let has_moved_constant = || graph.initializers.iter().any(|stored| was_node(&stored.name));
        if !(is_from_pytorch || graph.nodes.iter().any(is_named_constant) || has_moved_constant()) {
            return Self::default();
        }
        let parameters = || graph.initializers.iter().filter(|stored| !was_node(&stored.name));
        let is_named_array = |stored: &Stored| stored.elements() > 1 && !is_folded(&stored.name);
        Self {
            parameters: parameters().map(Stored::elements).sum(),
            is_formula: !parameters().any(is_named_array) && !graph.nodes.iter().any(may_be_layer),
        }
    }

    /// For the tensor of a `Constant` node.
    pub fn has_constant(&self, stored: &Stored) -> bool {
        is_array(stored) && (self.is_formula || stored.elements() < self.parameters)
    }

    pub fn has_initializer(&self, stored: &Stored) -> bool {
        if was_node(&stored.name) {
            return self.has_constant(stored);
        }
        self.is_formula && is_array(stored) && is_folded(&stored.name)
    }
}

fn is_array(stored: &Stored) -> bool {
    stored.fact.dtype.can_be_weight() && stored.fact.shape.rank() > Some(0)
}

/// As in `/head/Constant_3_output_0`.
fn was_node(name: &str) -> bool {
    name.strip_suffix("_output_0").is_some_and(|node| without_number(node).ends_with("Constant"))
}

/// The exporter names what it works out ahead after its reader or its maker: `onnx::Add_377`, `/Expand_output_0`.
fn is_folded(name: &str) -> bool {
    name.contains("onnx::") || name.ends_with("_output_0")
}

fn may_be_layer(node: &Node) -> bool {
    let (_, rule) = ops::resolve(node.domain, node.op);
    !node.graphs.is_empty() || rule.is_none_or(|rule| rule.cost.has_macs() || rule.cost.is_hidden)
}
