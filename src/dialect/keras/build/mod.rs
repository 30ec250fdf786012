//! Makes one graph of a model. A nested model's layers, and a wrapper's, become nodes under its name.

mod attributes;
mod draft;
mod function;
mod inputs;
mod layers;
mod models;
mod operands;
mod operations;
mod subscript;
mod variables;
mod wrappers;

use foldhash::HashMap;

use super::config::argument::{Arguments, Reference};
use super::config::{Form, Layer};
use super::weights::Weights;
use crate::base::edges::{NodeId, Port};
use crate::base::error::{Error, Result, bail, listed, quoted};
use crate::base::limits;
use crate::graph::{Declarations, Graph, Signature};
use crate::tensor::{DType, Fact};
use draft::{Attributes, Draft, Inputs, Node};

struct Builder {
    draft: Draft,
    /// `None` if the file has no weights, which then follow from the config.
    weights: Option<Weights>,
    /// By the layer's id: its weights' names and nodes, once it has been called.
    variables: HashMap<usize, Vec<(String, Port)>>,
    /// Weights that no layer reads, and that are parameters all the same.
    loose: Vec<NodeId>,
    calls: usize,
}

/// One call of a layer.
#[derive(Clone, Copy)]
struct Site<'a> {
    layer: &'a Layer<'a>,
    /// The layer's name beneath those of the models and wrappers that hold it.
    path: &'a str,
    arguments: &'a Arguments<'a>,
    /// What the earlier calls of the same model gave.
    earlier: &'a [Outputs],
    /// The positional tensors, which a wrapper or a sequential model gives directly.
    tensors: &'a [Port],
}

#[derive(Clone)]
enum Outputs {
    /// However many this node has.
    Of(NodeId),
    Listed(Vec<Port>),
}

impl Outputs {
    fn get(&self, index: usize) -> Result<Port> {
        let port = match self {
            Self::Of(node) => (index < limits::OUTPUTS_PER_NODE).then(|| Port::new(*node, index as u32)),
            Self::Listed(ports) => ports.get(index).copied(),
        };
        port.ok_or_else(|| Error::new(format!("it reads output {index} of a layer with fewer; save the model again")))
    }

    fn first(&self) -> Result<Port> {
        self.get(0)
    }

    /// Of a single node, only the first.
    fn into_ports(self) -> Vec<Port> {
        match self {
            Self::Of(node) => vec![Port::new(node, 0)],
            Self::Listed(ports) => ports,
        }
    }
}

impl From<Port> for Outputs {
    fn from(port: Port) -> Self {
        Self::Of(port.node)
    }
}

impl Site<'_> {
    fn port(&self, reference: &Reference) -> Result<Port> {
        self.earlier[reference.call].get(reference.output)
    }

    fn node(&self, op: &str, inputs: Inputs, attrs: Attributes) -> Node {
        Node { name: self.path.into(), layer: self.path.into(), op: op.into(), inputs, attrs, ..Node::default() }
    }

    /// A node that serves the layer's own.
    fn part(&self, name: &str, op: &str, inputs: Inputs, attrs: Attributes) -> Node {
        Node { name: beneath(self.path, name), ..self.node(op, inputs, attrs) }
    }
}

fn beneath(path: &str, name: &str) -> String {
    if path.is_empty() { name.into() } else { format!("{path}/{name}") }
}

/// The graph, and what was taken for granted.
pub fn graph(model: &Layer, weights: Option<Weights>) -> Result<(Graph, Vec<String>)> {
    let (variables, loose) = Default::default();
    let mut builder = Builder { draft: Draft::new(weights.is_none()), weights, variables, loose, calls: 0 };
    let inputs = builder.inputs(model)?;
    let path = if model.is_model() { "" } else { model.name };
    let site = Site { layer: model, path, arguments: &Arguments::default(), earlier: &[], tensors: &inputs };
    let outputs = builder.call(site)?.into_ports();
    let Some(first) = outputs.first() else { bail!("the model has no outputs; save it again") };
    builder.optimizer_state()?;
    let choices = builder.choices();
    let effects = builder.layers_beside_outputs();
    let Builder { mut draft, loose, .. } = builder;
    draft.nodes[first.node as usize].controls = loose;
    let keyed = |ports: &[Port]| ports.iter().map(|&port| (draft.name(port), draft.name(port))).collect();
    let signature = Signature { name: "call".into(), inputs: keyed(&inputs), outputs: keyed(&outputs), effects };
    let declared = Declarations { signatures: vec![signature], runs_signature: true, ..Declarations::default() };
    Ok((Graph { main: draft.finish()?, functions: Default::default(), declared }, choices))
}

impl Builder {
    fn call(&mut self, site: Site) -> Result<Outputs> {
        self.calls += 1;
        if self.calls > limits::LAYER_CALLS {
            bail!(past limit "the model has more than {} layer calls", limits::LAYER_CALLS);
        }
        self.note_built_shapes(site);
        match &site.layer.form {
            Form::Input => Ok(Outputs::Listed(site.tensors.to_vec())),
            Form::BuiltIn(signature) => self.built_in(site, signature, Attributes::new()),
            Form::Operation => self.operation(site),
            Form::Custom => self.custom(site),
            Form::Sequential => self.sequential(site),
            Form::Functional(wiring) => self.functional(site, wiring),
            Form::Bidirectional => self.bidirectional(site),
            Form::TimeDistributed => self.time_distributed(site),
            Form::SpectralNormalization => self.spectral_normalization(site),
            Form::Recurrent => self.recurrent(site),
        }
    }

    /// Calls a layer that lies inside the site's.
    fn call_inner(&mut self, outer: Site, inner: Site) -> Result<Outputs> {
        let path = beneath(outer.path, inner.layer.name);
        self.call(Site { path: &path, ..inner })
            .map_err(|error| error.at(format!("layer {}", quoted(inner.layer.name))))
    }

    /// A layer's first call is the one that it was built for.
    fn note_built_shapes(&mut self, site: Site) {
        if self.variables.contains_key(&site.layer.id) || site.arguments.tensors().iter().any(|t| t.recorded.is_some())
        {
            return;
        }
        let shapes = attributes::shapes(&site.layer.entry["build_config"]["input_shape"]);
        if shapes.len() == site.tensors.len() {
            for (&port, shape) in site.tensors.iter().zip(shapes) {
                self.draft.record(port, &Fact::new(DType::F32, shape));
            }
        }
    }

    /// With `add_loss`, a model has layers that no output needs. Those with weights are a part of it all the same.
    fn layers_beside_outputs(&self) -> Vec<NodeId> {
        let nodes = &self.draft.nodes;
        if !nodes.iter().any(|node| ["AddLoss", "AddMetric"].contains(&&*node.op)) {
            return Vec::new();
        }
        let has_weights =
            |node: &Node| node.inputs.iter().flatten().any(|port| nodes[port.node as usize].op == "Variable");
        (0..).zip(nodes).filter(|(_, node)| has_weights(node)).map(|(id, _)| id).collect()
    }

    fn choices(&self) -> Vec<String> {
        let Some(weights) = self.weights.as_ref().filter(|weights| !weights.namesakes.is_empty()) else {
            return Vec::new();
        };
        let names = listed(&weights.namesakes);
        vec![format!("the layers named {names} in several nested models are distinct, as when Keras loads the file")]
    }
}
