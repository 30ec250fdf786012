//! NodeDefs to the nodes and edges of a body. This is the hot loop of loading.

use std::ops::Range;

use foldhash::HashMap;

use super::{attr, xla_module};
use crate::base::edges::{NodeId, Port, Shared};
use crate::base::error::{Result, bail, quoted};
use crate::base::names::Names;
use crate::dialect::tf::proto::schema::{attr_entry, node_def};
use crate::graph::{BodyBuilder, CALLEES};
use crate::read::wire::{self, Value};

/// A longer attribute is a weight or is unique, so it is not worth hashing.
const LONGEST_SHARED_ATTR: usize = 96;
const SHORTEST_SHARED_CONTROLS: usize = 8;
/// Comparisons with the shared list that one node may fail, which keeps the work linear.
const SHARING_ATTEMPTS: u32 = 4;

/// A function's reference to `node:argument:index`, which needs the node's op to be resolved.
pub struct NamedInput<'a> {
    pub reader: NodeId,
    pub slot: usize,
    pub argument: &'a str,
}

/// Where a control input stood in a node's bytes.
#[derive(Clone, Copy)]
struct Control<'a> {
    node: NodeId,
    /// From this input to the end of the message.
    rest: &'a [u8],
    length: usize,
}

/// A long control list from one of its nodes to its end.
struct Tail<'a> {
    bytes: &'a [u8],
    stored: Range<u32>,
    /// Set once another node shares it.
    list: Option<u32>,
}

#[derive(Default)]
pub struct NodeReader<'a> {
    pub body: BodyBuilder,
    pub named_inputs: Vec<NamedInput<'a>>,
    known_attrs: HashMap<&'a [u8], Option<u32>>,
    /// By the node that each starts with.
    /// A training graph repeats one such list on thousands of nodes, and matching it whole is a single comparison.
    control_tails: HashMap<NodeId, Tail<'a>>,
    inputs: Vec<Port>,
    controls: Vec<Control<'a>>,
    attrs: Vec<u32>,
}

fn intern(names: &mut Names, name: &[u8]) -> Result<u32> {
    names.intern_bytes(name).map_err(|_| wire::damaged("a name is not UTF-8"))
}

impl<'a> NodeReader<'a> {
    /// The port that `node`, `node:index` or `node:argument:index` names, and the argument if there is one.
    pub fn port(&mut self, tensor: &'a [u8]) -> Result<(Port, Option<&'a str>)> {
        let Some(colon) = memchr::memchr(b':', tensor) else {
            return Ok((Port::new(intern(&mut self.body.names, tensor)?, 0), None));
        };
        let (node, suffix) = (intern(&mut self.body.names, &tensor[..colon])?, wire::utf8(&tensor[colon + 1..])?);
        let (argument, index) = match suffix.bytes().position(|byte| byte == b':') {
            Some(colon) => (Some(&suffix[..colon]), &suffix[colon + 1..]),
            None if suffix.starts_with(|letter: char| letter.is_ascii_alphabetic()) => (Some(suffix), "0"),
            None => (None, suffix),
        };
        match index.parse() {
            Ok(index) => Ok((Port::new(node, index), argument.filter(|&argument| argument != "output"))),
            Err(_) => bail!("the input {} has no valid output index", quoted(wire::utf8(tensor)?)),
        }
    }

    pub fn read(&mut self, message: &'a [u8]) -> Result<()> {
        self.read_node(message).map_err(|error| match wire::repeated(message, node_def::NAME).next() {
            Some(Ok(name)) => error.at(format!("node {}", quoted(&String::from_utf8_lossy(name)))),
            _ => error,
        })
    }

    fn read_node(&mut self, message: &'a [u8]) -> Result<()> {
        let (mut name, mut op, mut device) = (&[][..], &[][..], &[][..]);
        let (mut shared, mut attempts) = (None, SHARING_ATTEMPTS);
        let first_named = self.named_inputs.len();
        let mut fields = wire::fields(message);
        loop {
            let rest = fields.rest;
            match fields.next().transpose()? {
                None => break,
                Some((node_def::NAME, Value::Bytes(bytes))) => name = bytes,
                Some((node_def::OP, Value::Bytes(bytes))) => op = bytes,
                Some((node_def::DEVICE, Value::Bytes(bytes))) => device = bytes,
                Some((node_def::ATTR, Value::Bytes(entry))) => self.read_attr(entry)?,
                Some((node_def::INPUT, Value::Bytes([b'^', control @ ..]))) => {
                    let node = intern(&mut self.body.names, control)?;
                    match (attempts > 0).then(|| self.control_tails.get_mut(&node)).flatten() {
                        Some(tail) if rest.starts_with(tail.bytes) => {
                            let list =
                                *tail.list.get_or_insert_with(|| self.body.edges.add_shared_list(tail.stored.clone()));
                            shared = Some(Shared { list, position: self.controls.len() as u32 });
                            (fields.rest, attempts) = (&rest[tail.bytes.len()..], 0);
                        }
                        tail => {
                            attempts -= u32::from(tail.is_some());
                            self.controls.push(Control { node, rest, length: rest.len() - fields.rest.len() });
                        }
                    }
                }
                Some((node_def::INPUT, Value::Bytes(tensor))) => {
                    let (port, argument) = self.port(tensor)?;
                    self.named_inputs.extend(argument.map(|argument| NamedInput {
                        reader: 0,
                        slot: self.inputs.len(),
                        argument,
                    }));
                    self.inputs.push(port);
                }
                Some(_) => {}
            }
        }
        if name.is_empty() || op.is_empty() {
            bail!("a node has no name or no op; export the model again");
        }
        if op == xla_module::OP {
            self.attrs.push(self.body.add_attr(CALLEES, xla_module::callee(message, self.inputs.len())?));
        }
        let node = intern(&mut self.body.names, name)?;
        let (op, device) = (intern(&mut self.body.ops, op)?, intern(&mut self.body.devices, device)?);
        self.body.define(node, op, device, &self.attrs)?;
        self.named_inputs[first_named..].iter_mut().for_each(|input| input.reader = node);
        self.store_edges(node, shared);
        Ok(())
    }

    fn store_edges(&mut self, node: NodeId, shared: Option<Shared>) {
        let controls: smallvec::SmallVec<[NodeId; 8]> = self.controls.iter().map(|control| control.node).collect();
        let stored = self.body.edges.set(node, &self.inputs, &controls);
        if let Some(shared) = shared {
            self.body.edges.share(node, shared);
        } else if let Some(last) = self.controls.last().filter(|_| controls.len() > SHORTEST_SHARED_CONTROLS) {
            let after = last.rest.len() - last.length;
            // A list with another field in its midst cannot be skipped whole.
            let is_unbroken =
                self.controls.windows(2).all(|pair| pair[0].rest.len() - pair[0].length == pair[1].rest.len());
            for (control, start) in self.controls[..controls.len() - SHORTEST_SHARED_CONTROLS]
                .iter()
                .zip(stored.start..)
                .filter(|_| is_unbroken)
            {
                let bytes = &control.rest[..control.rest.len() - after];
                self.control_tails.insert(control.node, Tail { bytes, stored: start..stored.end, list: None });
            }
        }
        self.inputs.clear();
        self.controls.clear();
        self.attrs.clear();
    }

    fn read_attr(&mut self, entry: &'a [u8]) -> Result<()> {
        let is_shareable = entry.len() <= LONGEST_SHARED_ATTR;
        if let Some(&known) = is_shareable.then(|| self.known_attrs.get(entry)).flatten() {
            self.attrs.extend(known);
            return Ok(());
        }
        let key = wire::field(entry, attr_entry::KEY)?;
        if !attr::is_wanted(key) {
            return Ok(());
        }
        let key = wire::utf8(key)?;
        let id = attr::read(key, wire::field(entry, attr_entry::VALUE)?)?.map(|value| self.body.add_attr(key, value));
        if is_shareable {
            self.known_attrs.insert(entry, id);
        }
        self.attrs.extend(id);
        Ok(())
    }
}
