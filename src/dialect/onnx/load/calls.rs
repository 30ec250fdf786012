//! Nodes that call the model's own functions.

use std::borrow::Cow;

use foldhash::{HashMap, HashSet};

use super::body::{Context, Loader};
use super::draft::{Draft, Parts};
use super::message::{Attribute, Node};
use super::model::{Function, FunctionName};
use crate::base::error::{Result, bail, quoted};
use crate::base::limits;
use crate::dialect::onnx::ops;
use crate::graph::{Attr, CALLEES};

/// A function gets a body for each set of attributes that it is called with.
#[derive(Default)]
pub struct Calls<'a> {
    built: HashMap<(FunctionName<'a>, Vec<Attribute<'a>>), String>,
    ever_built: HashSet<FunctionName<'a>>,
    rebuilt_bytes: usize,
    running: Vec<FunctionName<'a>>,
    /// Functions and subgraphs that are being built.
    depth: usize,
}

impl<'a> Calls<'a> {
    /// A small file could otherwise have a large function, or a large attribute, read any number of times.
    fn count_reading(&mut self, callee: &Function<'a>, bound: &[Attribute<'a>]) -> Result<()> {
        if !self.ever_built.insert(callee.name) {
            self.rebuilt_bytes += callee.bytes;
        }
        let lengths: HashMap<&str, usize> = bound.iter().rev().map(|own| (own.name, own.message.len())).collect();
        callee.graph.for_each_node(&mut |node| {
            self.rebuilt_bytes += node.attributes.iter().filter_map(|own| lengths.get(own.reference)).sum::<usize>();
        });
        if self.rebuilt_bytes > limits::REBUILT_BYTES {
            bail!(past limit "its calls repeat more than {} bytes of functions", limits::REBUILT_BYTES);
        }
        Ok(())
    }

    pub fn descend(&mut self) -> Result<()> {
        self.depth += 1;
        if self.depth > limits::CALL_DEPTH {
            bail!(past limit "calls nest more than {} deep", limits::CALL_DEPTH);
        }
        Ok(())
    }

    pub fn ascend(&mut self) {
        self.depth -= 1;
    }
}

impl<'m, 'a> Loader<'m, 'a> {
    /// Returns the op that the node goes by.
    pub fn add_call(
        &mut self,
        draft: &mut Draft<'m, 'a>,
        node: &Node<'a>,
        callee: &'m Function<'a>,
        parts: &mut Parts,
        context: Context<'_, 'a>,
    ) -> Result<Cow<'a, str>> {
        let (op, _) = ops::resolve(node.domain, node.op);
        if node.outputs.len() > callee.graph.outputs.len() || !node.graphs.is_empty() {
            bail!("it does not fit its function {}; inline the functions with onnx.inliner", quoted(&op));
        }
        while parts.inputs.len() < callee.graph.inputs.len() {
            parts.inputs.push(draft.body.omitted()?);
        }
        let bound = context.attributes(node).chain(callee.defaults.iter().copied()).collect();
        let name = self.specialized(&op, callee, bound)?;
        parts.attrs.push(draft.body.add_attr(CALLEES, Attr::Functions(vec![name])));
        Ok(op)
    }

    fn specialized(&mut self, op: &str, callee: &'m Function<'a>, bound: Vec<Attribute<'a>>) -> Result<String> {
        let key = (callee.name, bound);
        if let Some(name) = self.calls.built.get(&key) {
            return Ok(name.clone());
        }
        if self.calls.running.contains(&callee.name) {
            bail!("it calls {}, which is already running; the cost of recursion cannot be counted", quoted(op));
        }
        self.calls.count_reading(callee, &key.1)?;
        self.calls.descend()?;
        self.calls.running.push(callee.name);
        let arguments: Vec<&str> = callee.graph.inputs.iter().map(|input| input.name).collect();
        let context = Context { opset: callee.opset.unwrap_or(self.model.opset), bound: &key.1 };
        let function = self.function(&callee.graph, &arguments, context)?;
        self.calls.running.pop();
        self.calls.ascend();
        let name = self.keep(op, function);
        self.calls.built.insert(key, name.clone());
        Ok(name)
    }
}
