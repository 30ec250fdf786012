//! Which layer of the source model each node came from.

use std::borrow::Cow;

use foldhash::HashMap;

use super::message::{Graph, Node};
use super::scopes::{layer_of_weight, listed_modules, parts, scope, shared_layer};
use super::tensor::Stored;
use crate::base::edges::NodeId;
use crate::graph::BodyBuilder;

/// A layer's name is copied down a chain of nodes, so a longer one could fill the memory.
const LONGEST_HANDED_ON: usize = 1000;

type Layer<'m> = Option<Cow<'m, str>>;

/// `ids` are those of the graph's nodes.
pub fn assign(graph: &Graph, ids: &[NodeId], body: &mut BodyBuilder) {
    let mut layers: Vec<Layer> = graph.nodes.iter().map(stated).collect();
    let is_open = |(node, layer): (&Node, &Layer)| layer.is_none() && !is_in_root_module(node);
    if graph.nodes.iter().zip(&layers).any(is_open) {
        guess(graph, &mut layers);
    }
    for (&id, layer) in ids.iter().zip(&layers) {
        if let Some(layer) = layer {
            body.set_layer(id, layer);
        }
    }
}

/// From the exporter's metadata, or else from the node's name.
fn stated<'m>(node: &Node<'m>) -> Layer<'m> {
    if !node.modules.is_empty() {
        return by_modules(node).map(Cow::from);
    }
    // Merging models puts a prefix before names that start with a slash.
    scope(node.name).map(|scope| if scope.contains("//") { scope.replace("//", "/").into() } else { scope.into() })
}

/// A convolution that took in a batch norm has the norm's module, but keeps the name of its own filter.
fn by_modules(node: &Node) -> Option<String> {
    let layer = listed_modules(node.modules)?;
    let module = node.inputs.get(1).filter(|_| node.op == "Conv").and_then(|filter| filter.strip_suffix(".weight"));
    let Some(own) = module.and_then(|module| parts(module).last()) else { return Some(layer) };
    Some(layer.rsplit_once('/').map_or(own.to_owned(), |(outer, _)| format!("{outer}/{own}")))
}

fn is_in_root_module(node: &Node) -> bool {
    node.name.starts_with('/') || !node.modules.is_empty()
}

/// The stored arrays, each with the layer that its name gives.
fn weights<'m>(graph: &'m Graph) -> HashMap<&'m str, Option<String>> {
    let is_array = |stored: &&Stored| stored.fact.dtype.can_be_weight() && stored.fact.shape.rank() > Some(0);
    let arrays = graph.initializers.iter().filter(is_array);
    arrays.map(|stored| (stored.name.as_str(), layer_of_weight(&stored.name))).collect()
}

/// A node without a layer takes that of its outputs' names, of its weights, or of the node before it.
fn guess<'m>(graph: &'m Graph, layers: &mut [Layer<'m>]) {
    let weights = weights(graph);
    let mut makers: HashMap<&str, usize> = HashMap::default();
    for (index, node) in graph.nodes.iter().enumerate() {
        let sources: Vec<usize> = node.inputs.iter().filter_map(|name| makers.get(name).copied()).collect();
        makers.extend(node.outputs.iter().map(|&name| (name, index)));
        if layers[index].is_some() || is_in_root_module(node) {
            continue;
        }
        let own_weights: Vec<&Option<String>> = node.inputs.iter().filter_map(|name| weights.get(name)).collect();
        let by_weights = common_layer(&own_weights);
        let only_source = if let [source] = sources[..] { Some(source) } else { None };
        // PyTorch keeps the name of a linear layer's bias, but not that of its matrix.
        if let Some(product) = only_source
            && (graph.nodes[product].op, node.op) == ("MatMul", "Add")
            && layers[product].is_none()
        {
            layers[product] = by_weights.clone();
        }
        let by_outputs = node.outputs.iter().find_map(|name| scope(name)).map(Cow::from);
        let source = only_source.filter(|_| own_weights.is_empty());
        let by_source = || layers[source?].as_ref().filter(|layer| layer.len() <= LONGEST_HANDED_ON).cloned();
        layers[index] = by_outputs.or(by_weights).or_else(by_source);
    }
}

fn common_layer(weights: &[&Option<String>]) -> Layer<'static> {
    let named = weights.iter().filter_map(|layer| layer.as_deref());
    Some(named.reduce(shared_layer)?.to_owned().into())
}
