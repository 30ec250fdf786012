//! The nodes of a graph while they can still change: a later layer may tell the shape of an earlier one's output.

use foldhash::HashMap;

use crate::base::edges::{NodeId, Port};
use crate::base::error::{Result, bail};
use crate::base::limits;
use crate::dialect::keras::{NAME, ops};
use crate::graph::{Attr, Attrs, Body, BodyBuilder, Declaration};
use crate::op::{Args, Facts, Role};
use crate::tensor::{Fact, Shape};

pub type Attributes = Vec<(Box<str>, Attr)>;
/// `None` for an operand that is left out.
pub type Inputs = Vec<Option<Port>>;

#[derive(Default)]
pub struct Node {
    pub name: String,
    pub layer: String,
    pub op: String,
    pub inputs: Inputs,
    pub attrs: Attributes,
    pub declaration: Option<Declaration>,
    /// Nodes that are needed whenever this one is.
    pub controls: Vec<NodeId>,
    /// What the file says of the outputs of a node that has no rule.
    pub recorded: Vec<Fact>,
}

#[derive(Default)]
pub struct Draft {
    pub nodes: Vec<Node>,
    /// Each node's outputs, only where weights have to be worked out from them.
    facts: Option<Vec<Facts>>,
    body: BodyBuilder,
    /// How many nodes have asked for a name that was taken.
    namesakes: HashMap<String, usize>,
}

impl Draft {
    pub fn new(follows_shapes: bool) -> Self {
        Self { facts: follows_shapes.then(Vec::new), ..Self::default() }
    }

    /// A layer's second call is named `dense#2`.
    pub fn add(&mut self, mut node: Node) -> Result<Port> {
        if self.nodes.len() >= limits::LAYER_CALLS || self.body.names.text_len() > limits::LAYER_NAME_BYTES {
            let (nodes, bytes) = (limits::LAYER_CALLS, limits::LAYER_NAME_BYTES);
            bail!(past limit "the model has more than {nodes} layer calls and weights, or {bytes} bytes of names");
        }
        let wanted = node.name.clone();
        while self.body.names.find(&node.name).is_some() {
            let count = self.namesakes.entry(wanted.clone()).or_insert(1);
            *count += 1;
            node.name = format!("{wanted}#{count}");
        }
        let id = self.body.names.intern(&node.name);
        if let Some(facts) = &mut self.facts {
            facts.push(infer(&node, facts));
        }
        self.nodes.push(node);
        Ok(Port::new(id, 0))
    }

    pub fn shape(&self, port: Port) -> Shape {
        let fact = self.facts.as_ref().and_then(|facts| facts[port.node as usize].get(port.index as usize));
        fact.map(|fact| fact.shape.clone()).unwrap_or_default()
    }

    /// Notes what the file says of a tensor, for the node without a rule that it has its shape from.
    pub fn record(&mut self, mut port: Port, fact: &Fact) {
        if port.index as usize >= limits::OUTPUTS_PER_NODE {
            return;
        }
        if let Some(facts) = &mut self.facts {
            fill(&mut facts[port.node as usize], port, fact);
        }
        for _ in 0..PASSED_BACK {
            let node = &mut self.nodes[port.node as usize];
            match (ops::find(&node.op).map(|op| op.role), &node.inputs[..]) {
                (Some(Role::Alias | Role::Elementwise), &[Some(input)]) if ops::keeps_shape(&node.op) => port = input,
                (Some(_), _) => return,
                (None, _) => {
                    let mut recorded = Facts::from_vec(std::mem::take(&mut node.recorded));
                    fill(&mut recorded, port, fact);
                    node.recorded = recorded.into_vec();
                    return;
                }
            }
        }
    }

    pub fn name(&self, port: Port) -> String {
        let node = &self.nodes[port.node as usize].name;
        if port.index == 0 { node.clone() } else { format!("{node}:{}", port.index) }
    }

    pub fn finish(self) -> Result<Body> {
        let mut body = self.body;
        let device = body.devices.intern("");
        for (id, mut node) in (0..).zip(self.nodes) {
            if !node.recorded.is_empty() {
                let (types, shapes) = node.recorded.into_iter().map(|fact| (fact.dtype, fact.shape)).unzip();
                node.attrs.push((ops::RECORDED_TYPES.into(), Attr::Types(types)));
                node.attrs.push((ops::RECORDED_SHAPES.into(), Attr::Shapes(shapes)));
            }
            while node.inputs.last() == Some(&None) {
                node.inputs.pop();
            }
            let inputs = node.inputs.into_iter().map(|input| input.map_or_else(|| body.omitted(), Ok));
            let inputs: Vec<Port> = inputs.collect::<Result<_>>()?;
            let attrs: Vec<u32> = node.attrs.into_iter().map(|(key, value)| body.add_attr(&key, value)).collect();
            let op = body.ops.intern(&node.op);
            body.define(id, op, device, &attrs)?;
            body.edges.set(id, &inputs, &node.controls);
            body.set_layer(id, &node.layer);
            body.weights.extend(node.declaration.map(|declaration| (id, declaration)));
        }
        body.finish(NAME, 0)
    }
}

/// How many layers that keep a shape, such as dropouts, a recorded one is passed back through.
const PASSED_BACK: usize = 8;

fn fill(outputs: &mut Facts, port: Port, recorded: &Fact) {
    let index = port.index as usize;
    outputs.resize(outputs.len().max(index + 1), Fact::UNKNOWN);
    if outputs[index].shape.rank().is_none() {
        outputs[index] = recorded.clone();
    }
    outputs[index].shape = outputs[index].shape.refined(&recorded.shape);
}

/// A fault is left for the engine to find and to word.
fn infer(node: &Node, facts: &[Facts]) -> Facts {
    static OMITTED: Fact = Fact::OMITTED;
    static UNKNOWN: Fact = Fact::UNKNOWN;
    let fact = |port: Port| facts[port.node as usize].get(port.index as usize).unwrap_or(&UNKNOWN);
    let inputs: Vec<&Fact> = node.inputs.iter().map(|input| input.map_or(&OMITTED, fact)).collect();
    let ids: Vec<u32> = (0..node.attrs.len() as u32).collect();
    let args = Args::new(&node.op, Attrs { ids: &ids, pool: &node.attrs }, &inputs, &[]);
    let outputs = ops::find(&node.op).unwrap_or(&ops::CUSTOM).infer(&args).unwrap_or_default();
    outputs.into_iter().filter(|fact| fact.shape.rank() <= Some(limits::RANK)).collect()
}
