//! Graphs and nodes as the file holds them. Names and attributes stay slices of it.

use foldhash::HashSet;
use smallvec::SmallVec;

use super::external::External;
use super::tensor::{self, Stored};
use crate::base::error::{Result, bail, quoted};
use crate::base::limits;
use crate::dialect::onnx::proto::schema::{attribute, entry, graph, node, value_info};
use crate::read::source::{Source, Sweeper};
use crate::read::wire::{self, Value as Field, damaged, utf8};

/// Where PyTorch's exporter lists the modules around a node.
const MODULES_KEY: &[u8] = b"pkg.torch.onnx.name_scopes";

#[derive(Default)]
pub struct Graph<'a> {
    pub nodes: Vec<Node<'a>>,
    pub initializers: Vec<Stored>,
    pub inputs: Vec<Value<'a>>,
    pub outputs: Vec<Value<'a>>,
    /// What the file says of other tensors, undecoded since it is seldom needed.
    pub recorded: Vec<&'a [u8]>,
    /// The tensors of enclosing graphs that it reads.
    pub captures: Vec<&'a str>,
}

/// A tensor's name and undecoded type.
#[derive(Clone, Copy)]
pub struct Value<'a> {
    pub name: &'a str,
    pub kind: &'a [u8],
}

#[derive(Default)]
pub struct Node<'a> {
    pub name: &'a str,
    pub op: &'a str,
    /// Empty for `ai.onnx`.
    pub domain: &'a str,
    pub overload: &'a str,
    /// An empty name stands for one that is left out, here and among the outputs.
    pub inputs: SmallVec<[&'a str; 3]>,
    pub outputs: SmallVec<[&'a str; 1]>,
    pub attributes: SmallVec<[Attribute<'a>; 1]>,
    /// Each with the name of its attribute.
    pub graphs: Vec<(&'a str, Graph<'a>)>,
    /// As a Python list.
    pub modules: &'a str,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Attribute<'a> {
    pub name: &'a str,
    /// The enclosing function's attribute that holds the value, if any.
    pub reference: &'a str,
    pub message: &'a [u8],
    is_graph: bool,
}

pub struct Reader<'a, 'e> {
    source: &'a Source,
    external: &'e External<'a>,
    sweeper: Sweeper<'a>,
    depth: usize,
    nodes: usize,
}

impl<'a, 'e> Reader<'a, 'e> {
    pub fn new(source: &'a Source, external: &'e External<'a>) -> Self {
        Self { source, external, sweeper: Sweeper::new(source), depth: 0, nodes: 0 }
    }

    pub fn graph(&mut self, message: &'a [u8]) -> Result<Graph<'a>> {
        let mut graph = Graph::default();
        for field in wire::fields(message) {
            let (number, Field::Bytes(bytes)) = field? else { continue };
            match number {
                graph::NODE => graph.nodes.push(self.node(bytes)?),
                graph::INITIALIZER => graph.initializers.push(self.initializer(bytes)?),
                graph::SPARSE_INITIALIZER => graph.initializers.push(tensor::sparse(bytes)?),
                graph::INPUT => graph.inputs.push(Value::read(bytes)?),
                graph::OUTPUT => graph.outputs.push(Value::read(bytes)?),
                graph::VALUE_INFO => graph.recorded.push(bytes),
                _ => {}
            }
        }
        Ok(graph)
    }

    fn initializer(&mut self, message: &[u8]) -> Result<Stored> {
        self.count_node()?;
        let stored = tensor::read(message, self.external)?;
        self.sweeper.passed(self.source.span_of(message).end);
        Ok(stored)
    }

    pub fn node(&mut self, message: &'a [u8]) -> Result<Node<'a>> {
        self.count_node()?;
        let mut node = Node::default();
        for field in wire::fields(message) {
            let (number, Field::Bytes(bytes)) = field? else { continue };
            match number {
                node::INPUT => node.inputs.push(utf8(bytes)?),
                node::OUTPUT => node.outputs.push(utf8(bytes)?),
                node::NAME => node.name = utf8(bytes)?,
                node::OP_TYPE => node.op = utf8(bytes)?,
                node::DOMAIN if bytes != b"ai.onnx" => node.domain = utf8(bytes)?,
                node::OVERLOAD => node.overload = utf8(bytes)?,
                node::ATTRIBUTE => self.add_attribute(&mut node, Attribute::read(bytes)?)?,
                node::METADATA_PROPS if wire::field(bytes, entry::KEY)? == MODULES_KEY => {
                    node.modules = utf8(wire::field(bytes, entry::VALUE)?)?;
                }
                _ => {}
            }
        }
        if node.op.is_empty() {
            return Err(damaged("a node has no op"));
        }
        if node.outputs.len() > limits::OUTPUTS_PER_NODE {
            bail!(past limit "node {} has more than {} outputs", quoted(node.label()), limits::OUTPUTS_PER_NODE);
        }
        Ok(node)
    }

    fn add_attribute(&mut self, node: &mut Node<'a>, attribute: Attribute<'a>) -> Result<()> {
        if !attribute.is_graph {
            node.attributes.push(attribute);
            return Ok(());
        }
        if self.depth >= limits::CALL_DEPTH {
            bail!(past limit "at node {}, subgraphs nest more than {} deep", quoted(node.label()), limits::CALL_DEPTH);
        }
        self.depth += 1;
        let mut graph = self.graph(wire::field(attribute.message, attribute::G)?)?;
        self.depth -= 1;
        graph.captures = graph.free_names();
        node.graphs.push((attribute.name, graph));
        Ok(())
    }

    fn count_node(&mut self) -> Result<()> {
        self.nodes += 1;
        if self.nodes > limits::NODES {
            bail!(past limit "the graph has more than {} nodes", limits::NODES);
        }
        Ok(())
    }
}

impl<'a> Graph<'a> {
    fn free_names(&self) -> Vec<&'a str> {
        let mut known: HashSet<&str> = [""].into_iter().collect();
        known.extend(self.inputs.iter().map(|input| input.name));
        known.extend(self.initializers.iter().map(|stored| stored.name.as_str()));
        known.extend(self.nodes.iter().flat_map(|node| node.outputs.iter().copied()));
        let read = self.nodes.iter().flat_map(Node::reads).chain(self.outputs.iter().map(|output| output.name));
        read.filter(|name| known.insert(name)).collect()
    }

    /// Visits its nodes, and those of its subgraphs at any depth.
    pub fn for_each_node<'g>(&'g self, visit: &mut impl FnMut(&'g Node<'a>)) {
        for node in &self.nodes {
            visit(node);
            node.graphs.iter().for_each(|(_, graph)| graph.for_each_node(visit));
        }
    }
}

impl<'a> Node<'a> {
    /// Its name, or else that of its first output that has one.
    pub fn label(&self) -> &'a str {
        std::iter::once(self.name).chain(self.outputs.iter().copied()).find(|name| !name.is_empty()).unwrap_or(self.op)
    }

    /// Its inputs, and what its subgraphs capture.
    pub fn reads(&self) -> impl Iterator<Item = &'a str> {
        self.inputs.iter().chain(self.graphs.iter().flat_map(|(_, graph)| &graph.captures)).copied()
    }

    pub fn input(&self, slot: usize) -> &'a str {
        self.inputs.get(slot).copied().unwrap_or_default()
    }

    pub fn attribute(&self, name: &str) -> Option<Attribute<'a>> {
        self.attributes.iter().find(|attribute| attribute.name == name).copied()
    }

    pub fn graph(&self, name: &str) -> Option<&Graph<'a>> {
        self.graphs.iter().find(|(own, _)| *own == name).map(|(_, graph)| graph)
    }
}

impl<'a> Value<'a> {
    pub fn read(message: &'a [u8]) -> Result<Self> {
        Ok(Self { name: utf8(wire::field(message, value_info::NAME)?)?, kind: wire::field(message, value_info::TYPE)? })
    }

    pub fn untyped(name: &'a str) -> Self {
        Self { name, kind: &[] }
    }
}

impl<'a> Attribute<'a> {
    pub fn read(message: &'a [u8]) -> Result<Self> {
        let mut own = Self { name: "", reference: "", message, is_graph: false };
        for field in wire::fields(message) {
            match field? {
                (attribute::NAME, Field::Bytes(bytes)) => own.name = utf8(bytes)?,
                (attribute::REF_ATTR_NAME, Field::Bytes(bytes)) => own.reference = utf8(bytes)?,
                (attribute::G, Field::Bytes(_)) => own.is_graph = true,
                _ => {}
            }
        }
        Ok(own)
    }

    /// The same value under another name.
    pub fn renamed(self, name: &'a str) -> Self {
        Self { name, ..self }
    }
}
