//! A body while its nodes are added.

use foldhash::fast::RandomState;
use foldhash::{HashMap, HashSet};

use super::attribute::constant;
use super::external::External;
use super::hints::Recorded;
use super::inputs::Input;
use super::message::{Attribute, Graph, Node};
use super::tensor::Stored;
use crate::base::edges::{NodeId, Port};
use crate::base::error::{Result, bail, quoted};
use crate::base::names::Namesakes;
use crate::dialect::onnx::keys;
use crate::graph::{Attr, BodyBuilder, Declaration};

/// A longer attribute is not likely to repeat, so it is not hashed.
const SHARED_ATTRIBUTE_BYTES: usize = 256;

/// A body in the making.
pub struct Draft<'m, 'a> {
    pub graph: &'m Graph<'a>,
    pub body: BodyBuilder,
    pub tensors: HashMap<&'m str, Port>,
    attributes: HashMap<Attribute<'a>, u32>,
    namesakes: Namesakes,
    pub recorded: Recorded<'m, 'a>,
}

/// A node in the making.
#[derive(Default)]
pub struct Parts {
    pub inputs: Vec<Port>,
    pub attrs: Vec<u32>,
}

impl<'m, 'a> Draft<'m, 'a> {
    pub fn new(graph: &'m Graph<'a>) -> Self {
        let (mut body, attributes, namesakes): (BodyBuilder, _, _) = Default::default();
        let capacity = graph.nodes.len() + graph.initializers.len() + graph.inputs.len();
        let tensors = HashMap::with_capacity_and_hasher(capacity, RandomState::default());
        body.reserve(capacity);
        Self { graph, body, tensors, attributes, namesakes, recorded: Recorded::new(graph) }
    }

    pub fn port(&mut self, tensor: &str) -> Result<Port> {
        if tensor.is_empty() {
            return self.body.omitted();
        }
        match self.tensors.get(tensor) {
            Some(&port) => Ok(port),
            None => bail!("tensor {} is not in the graph; export the model again", quoted(tensor)),
        }
    }

    pub fn results(&mut self) -> Result<Vec<Port>> {
        let ports: Result<Vec<Port>> = self.graph.outputs.iter().map(|output| self.port(output.name)).collect();
        ports.map_err(|error| error.at("an output"))
    }

    /// Names need not differ in the file, so a repeated one gets `~2` after it.
    fn fresh_node(&mut self, name: &str) -> NodeId {
        self.namesakes.add(&mut self.body.names, name, '~')
    }

    pub fn name_node(&mut self, node: &Node<'a>) -> Result<NodeId> {
        let id = self.fresh_node(node.label());
        for (index, &name) in (0..).zip(&node.outputs).filter(|(_, name)| !name.is_empty()) {
            if self.tensors.insert(name, Port::new(id, index)).is_some() {
                let (node, name) = (quoted(node.label()), quoted(name));
                bail!("node {node} makes {name}, which is already a tensor's name; export the model again");
            }
        }
        Ok(id)
    }

    pub fn define(&mut self, node: NodeId, op: &str, inputs: &[Port], attrs: &[u32]) -> Result<()> {
        let (op, device) = (self.body.ops.intern(op), self.body.devices.intern(""));
        self.body.edges.set(node, inputs, &[]);
        self.body.define(node, op, device, attrs)
    }

    pub fn add_leaf(&mut self, name: &str, op: &str, attrs: &[u32]) -> Result<NodeId> {
        let node = self.fresh_node(name);
        self.define(node, op, &[], attrs)?;
        Ok(node)
    }

    pub fn add_input(&mut self, input: &Input<'a>) -> Result<()> {
        let dtype = self.body.add_attr("dtype", Attr::Type(input.dtype));
        let shape = self.body.add_attr("shape", Attr::Shape(input.shape.clone()));
        let node = self.add_leaf(input.name, keys::INPUT, &[dtype, shape])?;
        if self.tensors.insert(input.name, Port::new(node, 0)).is_some() {
            bail!("two inputs are named {}; export the model again", quoted(input.name));
        }
        Ok(())
    }

    pub fn add_stored(&mut self, name: &str, stored: &Stored, declaration: Declaration) -> Result<NodeId> {
        let value = self.body.add_attr("value", constant(stored.fact.clone()));
        let node = self.add_leaf(name, keys::INITIALIZER, &[value])?;
        self.declare(node, declaration);
        Ok(node)
    }

    pub fn declare(&mut self, node: NodeId, declaration: Declaration) {
        if declaration != Declaration::default() {
            self.body.weights.insert(node, declaration);
        }
    }

    /// Nodes share the attributes that they have in common.
    pub fn add_attribute(&mut self, attribute: Attribute<'a>, external: &External) -> Result<u32> {
        let is_shared = attribute.message.len() <= SHARED_ATTRIBUTE_BYTES;
        if is_shared && let Some(&known) = self.attributes.get(&attribute) {
            return Ok(known);
        }
        let id = self.body.add_attr(attribute.name, attribute.value(external)?);
        if is_shared {
            self.attributes.insert(attribute, id);
        }
        Ok(id)
    }

    pub fn unread(&self, nodes: &[NodeId]) -> Vec<NodeId> {
        let is_read = self.body.edges.consumed();
        let outputs = self.graph.outputs.iter().filter_map(|output| self.tensors.get(output.name));
        let results: HashSet<NodeId> = outputs.map(|port| port.node).collect();
        let computes = |node: NodeId| !self.body.edges.inputs(node).is_empty();
        nodes
            .iter()
            .copied()
            .filter(|&node| !is_read[node as usize] && !results.contains(&node) && computes(node))
            .collect()
    }
}
