//! Turns a graph, a subgraph or a function into a body.

use std::sync::LazyLock;

use foldhash::fast::RandomState;
use indexmap::IndexMap;

use super::attribute::constant;
use super::calls::Calls;
use super::draft::{Draft, Parts};
use super::inputs::{self, Input};
use super::message::{Attribute, Graph, Node};
use super::model::Model;
use super::packing::Packings;
use super::{layers, learned};
use crate::base::edges::{NodeId, Port};
use crate::base::error::{Result, bail, quoted};
use crate::base::limits;
use crate::dialect::format::Loaded;
use crate::dialect::onnx::{NAME, keys, ops};
use crate::graph::{self, ARGUMENT_OP, Attr, Declarations, Declared, LazyFunction, Signature};

pub struct Loader<'m, 'a> {
    pub model: &'m Model<'a>,
    pub functions: IndexMap<String, LazyFunction, RandomState>,
    pub calls: Calls<'a>,
    pub inputs: Vec<Input<'a>>,
    /// The first input that is a key-value cache, and the axis of its length.
    pub cache: Option<(&'a str, usize)>,
    /// What was decided for the user.
    pub choices: Vec<String>,
    packings: Packings<'m>,
    nodes: usize,
}

/// What the nodes of a function, and of its subgraphs, are read with.
#[derive(Clone, Copy)]
pub struct Context<'c, 'a> {
    pub opset: i64,
    /// The attributes that the function was called with.
    pub bound: &'c [Attribute<'a>],
}

impl<'m, 'a> Loader<'m, 'a> {
    pub fn new(model: &'m Model<'a>) -> Self {
        let (functions, calls, inputs, cache, choices) = Default::default();
        Self { model, functions, calls, inputs, cache, choices, packings: Packings::of(model), nodes: 0 }
    }

    pub fn load(mut self) -> Result<Loaded> {
        let graph = &self.model.graph;
        self.inputs = inputs::read(graph)?;
        self.cache = self.inputs.iter().find_map(|input| Some((input.name, input.cache_axis?)));
        let mut draft = Draft::new(graph);
        for input in &self.inputs {
            draft.add_input(input)?;
        }
        let effects = self.add_graph(&mut draft, Context { opset: self.model.opset, bound: &[] })?;
        draft.results()?;
        for (name, &port) in &draft.tensors {
            draft.body.name_tensor(name, port);
        }
        let keyed = |name: &str| (name.to_owned(), name.to_owned());
        let signature = Signature {
            name: String::new(),
            inputs: self.inputs.iter().map(|input| keyed(input.name)).collect(),
            outputs: graph.outputs.iter().map(|output| keyed(output.name)).collect(),
            effects,
        };
        let declared = Declarations { signatures: vec![signature], runs_signature: true, ..Declarations::default() };
        let graph =
            graph::Graph { main: draft.body.finish(NAME, self.model.opset)?, functions: self.functions, declared };
        Ok(Loaded { choices: self.choices, ..Loaded::graph(format!("{NAME} model"), graph) })
    }

    /// An argument with an empty name is one that the graph cannot read.
    pub fn function(
        &mut self,
        graph: &'m Graph<'a>,
        arguments: &[&'m str],
        context: Context<'_, 'a>,
    ) -> Result<graph::Function> {
        let mut draft = Draft::new(graph);
        for (index, name) in arguments.iter().enumerate() {
            let node = draft.add_leaf(&format!("(argument {index})"), ARGUMENT_OP, &[])?;
            draft.tensors.entry(name).or_insert(Port::new(node, 0));
        }
        let mut effects = self.add_graph(&mut draft, context)?;
        let results = draft.results()?;
        // A runtime also works out the results that the caller does not read.
        effects.extend(results.iter().map(|result| result.node));
        let body = draft.body.finish(NAME, context.opset)?;
        Ok(graph::Function { body, arguments: arguments.len(), results, effects })
    }

    /// Keeps a function under this name, or another if that is taken, and returns the name.
    pub fn keep(&mut self, name: &str, function: graph::Function) -> String {
        let is_taken = self.functions.contains_key(name);
        let name = if is_taken { format!("{name} ({})", self.functions.len()) } else { name.to_owned() };
        self.functions.insert(name.clone(), LazyLock::new(Box::new(|| Ok(function))));
        name
    }

    /// Returns the nodes whose outputs nothing reads. A runtime runs them all the same.
    fn add_graph(&mut self, draft: &mut Draft<'m, 'a>, context: Context<'_, 'a>) -> Result<Vec<NodeId>> {
        let graph = draft.graph;
        self.nodes += graph.nodes.len() + graph.initializers.len() + graph.inputs.len();
        if self.nodes > limits::NODES {
            bail!(past limit "with its calls expanded, the graph has more than {} nodes", limits::NODES);
        }
        for stored in &graph.initializers {
            let node = draft.add_stored(&stored.name, stored, self.packings.declaration(&stored.name, stored))?;
            draft.tensors.insert(&stored.name, Port::new(node, 0));
        }
        // Every name comes first, since nodes need not be in running order.
        let ids = graph.nodes.iter().map(|node| draft.name_node(node)).collect::<Result<Vec<NodeId>>>()?;
        let mut parts = Parts::default();
        for (node, &id) in graph.nodes.iter().zip(&ids) {
            let added = self.add_node(draft, node, id, &mut parts, context);
            added.map_err(|error| error.at(format!("node {}", quoted(node.label()))))?;
        }
        layers::assign(graph, &ids, &mut draft.body);
        Ok(draft.unread(&ids))
    }

    fn add_node(
        &mut self,
        draft: &mut Draft<'m, 'a>,
        node: &'m Node<'a>,
        id: NodeId,
        parts: &mut Parts,
        context: Context<'_, 'a>,
    ) -> Result<()> {
        parts.inputs.clear();
        parts.attrs.clear();
        for name in &node.inputs {
            parts.inputs.push(draft.port(name)?);
        }
        let (op, rule) = ops::resolve(node.domain, node.op);
        let op = match self.model.callee(node).filter(|_| rule.is_none()) {
            Some(callee) => self.add_call(draft, node, callee, parts, context)?,
            None => {
                self.add_attributes(draft, node, id, parts, context)?;
                self.add_subgraphs(draft, node, parts, context)?;
                if rule.is_none_or(ops::has_recorded_shapes) {
                    draft.add_hints(node, parts)?;
                }
                op
            }
        };
        if node.outputs.len() != 1 || node.outputs[0].is_empty() {
            let named = node.outputs.iter().map(|name| i64::from(!name.is_empty())).collect();
            parts.attrs.push(draft.body.add_attr(keys::OUTPUTS, Attr::Ints(named)));
        }
        draft.define(id, &op, &parts.inputs, &parts.attrs)
    }

    fn add_attributes(
        &self,
        draft: &mut Draft<'m, 'a>,
        node: &Node<'a>,
        id: NodeId,
        parts: &mut Parts,
        context: Context<'_, 'a>,
    ) -> Result<()> {
        let external = &self.model.external;
        if node.domain == ops::CLASSICAL {
            return learned::add(draft, node, id, parts, external);
        }
        for attribute in context.attributes(node) {
            let is_constant = node.op == "Constant" && node.domain.is_empty();
            parts.attrs.push(if is_constant {
                self.add_constant(draft, node, id, attribute)?
            } else {
                draft.add_attribute(attribute, external)?
            });
        }
        Ok(())
    }

    fn add_constant(&self, draft: &mut Draft, node: &Node, id: NodeId, value: Attribute) -> Result<u32> {
        let stored = value.as_tensor(&self.model.external)?;
        if stored.fact.dtype.can_be_weight() {
            let mut declaration = self.packings.declaration(node.outputs.first().unwrap_or(&""), &stored);
            if self.model.literals.has_constant(&stored) {
                declaration.class = Some(Declared::NoWeight);
            }
            draft.declare(id, declaration);
        }
        Ok(draft.body.add_attr("value", constant(stored.fact)))
    }
}

impl<'a> Context<'_, 'a> {
    /// A reference to an attribute that the caller leaves out is left out too.
    pub fn attributes(self, node: &Node<'a>) -> impl Iterator<Item = Attribute<'a>> {
        node.attributes.iter().filter_map(move |&own| match own.reference {
            "" => Some(own),
            reference => self.bound.iter().find(|bound| bound.name == reference).map(|bound| bound.renamed(own.name)),
        })
    }
}
