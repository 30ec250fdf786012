use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering};

use foldhash::HashMap;

use super::{Attr, Attrs, Declaration, OMITTED_OP, split_port};
use crate::base::edges::{Edges, NodeId, Port};
use crate::base::error::{Result, bail, quoted};
use crate::base::limits;
use crate::base::names::Names;

#[derive(Clone)]
struct Node {
    op: u32,
    device: u32,
    attrs: Range<u32>,
}

/// What some formats say of a body besides its nodes' names.
#[derive(Default)]
struct Labels {
    tensors: Names,
    /// By the id of the tensor's name.
    ports: Vec<Port>,
    layers: Names,
    /// By node; shorter than the nodes where the rest have none.
    layer_ids: Vec<Option<u32>>,
}

/// The nodes of the main graph or of one function. A node's id is the number of its name.
pub struct Body {
    /// Tells bodies apart as the key of a cache.
    pub id: u32,
    /// The name of the dialect that its ops are in.
    pub dialect: &'static str,
    /// The version of that dialect's ops.
    pub version: i64,
    /// Shared with the profiles made of it.
    pub names: Arc<Names>,
    pub ops: Names,
    pub devices: Names,
    pub edges: Edges,
    /// What the file says of the constants and variables.
    pub weights: HashMap<NodeId, Declaration>,
    nodes: Vec<Node>,
    attr_ids: Vec<u32>,
    attr_pool: Vec<(Box<str>, Attr)>,
    labels: Labels,
}

impl Body {
    pub fn len(&self) -> usize {
        self.nodes.len()
    }

    #[inline]
    pub fn name(&self, node: NodeId) -> &str {
        self.names.get(node)
    }

    pub fn op_id(&self, node: NodeId) -> u32 {
        self.nodes[node as usize].op
    }

    #[inline]
    pub fn op(&self, node: NodeId) -> &str {
        self.ops.get(self.op_id(node))
    }

    pub fn device_id(&self, node: NodeId) -> u32 {
        self.nodes[node as usize].device
    }

    /// The tensor that goes by this name of its own, or else by `node` or `node:index`.
    pub fn find_tensor(&self, name: &str) -> Option<Port> {
        if let Some(id) = self.labels.tensors.find(name) {
            return Some(self.labels.ports[id as usize]);
        }
        let (node, index) = if self.names.find(name).is_some() { (name, 0) } else { split_port(name) };
        Some(Port::new(self.names.find(node)?, index))
    }

    /// The layer that the loader has put a node in. In a function, it lies beneath the caller's.
    pub fn layer(&self, node: NodeId) -> Option<&str> {
        self.labels.layer_ids.get(node as usize)?.map(|id| self.labels.layers.get(id))
    }

    pub fn attrs(&self, node: NodeId) -> Attrs<'_> {
        let span = &self.nodes[node as usize].attrs;
        Attrs { ids: &self.attr_ids[span.start as usize..span.end as usize], pool: &self.attr_pool }
    }
}

/// Collects nodes in any order. A name gets its id when first mentioned, by its node or by a consumer.
#[derive(Default)]
pub struct BodyBuilder {
    pub names: Names,
    pub ops: Names,
    pub devices: Names,
    pub edges: Edges,
    pub weights: HashMap<NodeId, Declaration>,
    nodes: Vec<Option<Node>>,
    attr_ids: Vec<u32>,
    attr_pool: Vec<(Box<str>, Attr)>,
    labels: Labels,
}

impl BodyBuilder {
    /// Makes room for this many more nodes.
    pub fn reserve(&mut self, nodes: usize) {
        self.names.reserve(nodes);
        self.nodes.reserve(nodes);
    }

    pub fn add_attr(&mut self, key: &str, value: Attr) -> u32 {
        self.attr_pool.push((key.into(), value));
        self.attr_pool.len() as u32 - 1
    }

    pub fn define(&mut self, node: NodeId, op: u32, device: u32, attrs: &[u32]) -> Result<()> {
        let name = self.names.get(node);
        if self.names.len() > limits::NODES {
            bail!(past limit "the graph has more than {} nodes", limits::NODES);
        }
        if name.len() > limits::SCOPE_DEPTH && name.matches('/').count() > limits::SCOPE_DEPTH {
            bail!(past limit "node {} is more than {} scopes deep", quoted(name), limits::SCOPE_DEPTH);
        }
        self.nodes.resize(self.names.len(), None);
        let start = self.attr_ids.len() as u32;
        self.attr_ids.extend_from_slice(attrs);
        if self.nodes[node as usize].replace(Node { op, device, attrs: start..self.attr_ids.len() as u32 }).is_some() {
            bail!("two nodes are named {}; give each a name of its own", quoted(name));
        }
        Ok(())
    }

    /// `None` for a node that is not defined yet.
    pub fn op(&self, node: NodeId) -> Option<&str> {
        Some(self.ops.get(self.nodes.get(node as usize)?.as_ref()?.op))
    }

    /// Gives a tensor a name apart from its node's. Of two tensors with one name, the first keeps it.
    pub fn name_tensor(&mut self, name: &str, port: Port) {
        if self.labels.tensors.intern(name) as usize == self.labels.ports.len() {
            self.labels.ports.push(port);
        }
    }

    pub fn set_layer(&mut self, node: NodeId, layer: &str) {
        let ids = &mut self.labels.layer_ids;
        ids.resize(ids.len().max(node as usize + 1), None);
        // Neighbours are mostly in one layer.
        let before = ids[..node as usize].last().copied().flatten().filter(|&id| self.labels.layers.get(id) == layer);
        ids[node as usize] = before.or_else(|| Some(self.labels.layers.intern(layer)));
    }

    /// What a node reads in place of an optional operand that it leaves out.
    pub fn omitted(&mut self) -> Result<Port> {
        let known = self.names.len();
        let node = self.names.intern(OMITTED_OP);
        if self.names.len() > known {
            let (op, device) = (self.ops.intern(OMITTED_OP), self.devices.intern(""));
            self.define(node, op, device, &[])?;
            self.edges.set(node, &[], &[]);
        }
        Ok(Port::new(node, 0))
    }

    pub fn finish(mut self, dialect: &'static str, version: i64) -> Result<Body> {
        static NEXT_ID: AtomicU32 = AtomicU32::new(0);
        self.nodes.resize(self.names.len(), None);
        if let Some(missing) = self.nodes.iter().position(Option::is_none) {
            let missing = missing as NodeId;
            let reader = self.edges.nodes().find(|&node| self.edges.sources(node).any(|source| source == missing));
            bail!(
                "{} reads {}, which is not in the graph; the file is cut short or was edited, so export it again",
                reader.map_or("a result".into(), |node| format!("node {}", quoted(self.names.get(node)))),
                quoted(self.names.get(missing))
            );
        }
        let Self { names, ops, devices, edges, weights, nodes, attr_ids, attr_pool, labels } = self;
        let (id, nodes) = (NEXT_ID.fetch_add(1, Ordering::Relaxed), nodes.into_iter().map_while(|node| node).collect());
        let names = Arc::new(names);
        Ok(Body { id, dialect, version, names, ops, devices, edges, weights, nodes, attr_ids, attr_pool, labels })
    }
}
