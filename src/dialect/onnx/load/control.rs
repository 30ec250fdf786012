//! Nodes that hold subgraphs. Each becomes a function, which takes what it captures as further arguments.

use foldhash::HashSet;

use super::body::{Context, Loader};
use super::draft::{Draft, Parts};
use super::inputs;
use super::message::{Graph, Node};
use crate::base::edges::Port;
use crate::base::error::{Error, Result, quoted};
use crate::dialect::onnx::keys;
use crate::graph::{Attr, CALLEES, Declaration, Function};
use crate::op::FirstTrip;

/// Any loop's body takes these first, as `Loop`'s does.
const LOOP_ARGUMENTS: usize = FirstTrip::LEADING_ARGUMENTS;

impl<'m, 'a> Loader<'m, 'a> {
    pub fn add_subgraphs(
        &mut self,
        draft: &mut Draft<'m, 'a>,
        node: &'m Node<'a>,
        parts: &mut Parts,
        context: Context<'_, 'a>,
    ) -> Result<()> {
        if node.graphs.is_empty() {
            return Ok(());
        }
        let captures = captures(node);
        let mut build = |key: &str, added: usize| self.subgraph(node, key, added, &captures, context);
        let functions = match (node.domain, node.op) {
            ("", "If") => vec![build("else_branch", 0)?, build("then_branch", 0)?],
            ("", "Loop") => vec![build("body", 0)?],
            ("", "Scan" | "SequenceMap") => {
                // The first Scan takes the sequences' lengths, which only cut the work short.
                let has_lengths = node.op == "Scan" && context.opset < 9 && !parts.inputs.is_empty();
                parts.inputs.splice(..usize::from(has_lengths), [draft.body.omitted()?; LOOP_ARGUMENTS]);
                let mut body = build("body", LOOP_ARGUMENTS)?;
                body.results.insert(0, Port::new(1, 0));
                vec![body]
            }
            _ => Vec::new(),
        };
        if functions.is_empty() {
            add_hidden_weights(draft, node, parts)?;
        }
        if let Some(cache) = self.cache_that_decides(node, &captures) {
            parts.attrs.push(draft.body.add_attr(keys::CACHE, Attr::Ints(cache.into())));
            self.choices.push(format!("{} is true unless the cache is empty", quoted(node.input(0))));
        }
        for name in &captures {
            parts.inputs.push(draft.port(name)?);
        }
        let names = functions.into_iter().map(|function| self.keep("(subgraph)", function)).collect();
        parts.attrs.push(draft.body.add_attr(CALLEES, Attr::Functions(names)));
        parts.attrs.push(draft.body.add_attr(keys::CAPTURES, Attr::Int(captures.len() as i64)));
        Ok(())
    }

    /// `added` arguments come before the graph's own.
    fn subgraph(
        &mut self,
        node: &'m Node<'a>,
        key: &str,
        added: usize,
        captures: &[&'a str],
        context: Context<'_, 'a>,
    ) -> Result<Function> {
        let missing = || Error::new(format!("attribute `{key}` is missing; export the model again"));
        let graph = node.graph(key).ok_or_else(missing)?;
        let own: HashSet<&str> = graph.captures.iter().copied().collect();
        let mut arguments = vec![""; added];
        arguments.extend(inputs::fed(graph).map(|input| input.name));
        arguments.extend(captures.iter().map(|&name| if own.contains(name) { name } else { "" }));
        self.calls.descend()?;
        let function = self.function(graph, &arguments, context)?;
        self.calls.ascend();
        Ok(function)
    }

    /// A merged decoder is told by a flag whether there is a cache, which only one of its branches reads.
    /// Gives the input of the `If` that is such a cache, and the axis of its length.
    fn cache_that_decides(&self, node: &Node<'a>, captures: &[&str]) -> Option<[i64; 2]> {
        let (with, without) = (node.graph("then_branch")?, node.graph("else_branch")?);
        let (cache, axis) = self.cache?;
        let slot = captures.iter().position(|&name| name == cache)?;
        let is_fed = |flag| self.inputs.iter().any(|input| input.name == flag);
        let decides = with.captures.contains(&cache) && !without.captures.contains(&cache) && is_fed(node.input(0));
        decides.then_some([(node.inputs.len() + slot) as i64, axis as i64])
    }
}

/// What any of a node's subgraphs captures, each once.
fn captures<'a>(node: &Node<'a>) -> Vec<&'a str> {
    let mut seen = HashSet::default();
    node.reads().skip(node.inputs.len()).filter(|&name| seen.insert(name)).collect()
}

/// An op whose subgraphs are not followed, such as a beam search, is shown as reading the tensors stored in them.
fn add_hidden_weights(draft: &mut Draft, node: &Node, parts: &mut Parts) -> Result<()> {
    let mut graphs: Vec<&Graph> = node.graphs.iter().map(|(_, graph)| graph).collect();
    while let Some(graph) = graphs.pop() {
        for stored in &graph.initializers {
            parts.inputs.push(Port::new(draft.add_stored(&stored.name, stored, Declaration::default())?, 0));
        }
        graphs.extend(graph.nodes.iter().flat_map(|node| &node.graphs).map(|(_, graph)| graph));
    }
    Ok(())
}
