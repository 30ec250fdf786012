//! Follows an argument of a function to the ops that compute with it.

use std::rc::Rc;

use foldhash::{HashMap, HashSet};

use crate::base::edges::{Edges, NodeId, Port};
use crate::base::limits;
use crate::dialect::hlo::ops;
use crate::graph::{Attr, CALLEES, Function};
use crate::op::{Role, Slot};

/// How the graph uses an argument, weakest first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Default)]
pub enum Use {
    #[default]
    Other,
    /// It is repeated to fit another tensor, as a bias or a scale is.
    Broadcast,
    /// It is the image of a convolution, or the left factor of a product that has no batch.
    Left,
    /// It is the filter or the right factor, or the table of a lookup.
    Right,
}

/// An argument's strongest use, and the results that pass it on.
type Trace = (Use, Vec<u32>);

#[derive(Default)]
pub struct Tracer {
    /// By body id.
    consumers: HashMap<u32, Rc<Edges>>,
    /// By body id and argument.
    traces: HashMap<(u32, NodeId), Trace>,
    work: usize,
}

impl Tracer {
    pub fn strongest_use(&mut self, function: &Function, argument: NodeId) -> Use {
        self.trace(function, argument).0
    }

    /// Follows an argument through reshapes, casts, slices and calls.
    fn trace(&mut self, function: &Function, argument: NodeId) -> Trace {
        let body = &function.body;
        if let Some(known) = self.traces.get(&(body.id, argument)) {
            return known.clone();
        }
        let consumers = self.consumers.entry(body.id).or_insert_with(|| body.edges.consumers().into()).clone();
        let (mut strongest, mut pending, mut seen) = (Use::Other, vec![Port::new(argument, 0)], HashSet::default());
        while let Some(port) = pending.pop().filter(|_| self.work < limits::MODULE_STEPS) {
            if !seen.insert(port) {
                continue;
            }
            self.work += consumers.inputs(port.node).len() + function.results.len();
            for &reader in consumers.inputs(port.node) {
                if body.edges.inputs(reader.node).get(reader.index as usize) == Some(&port) {
                    let (used, outputs) = self.read(function, reader);
                    strongest = strongest.max(used);
                    pending.extend(outputs.into_iter().map(|index| Port::new(reader.node, index)));
                }
            }
        }
        let returned = (0..).zip(&function.results).filter(|(_, port)| seen.contains(port));
        let trace = (strongest, returned.map(|(index, _)| index).collect());
        self.traces.entry((body.id, argument)).or_insert(trace).clone()
    }

    fn read(&mut self, function: &Function, reader: Port) -> Trace {
        let (name, attrs) = (function.body.op(reader.node), function.body.attrs(reader.node));
        let op = ops::find(name);
        if let Some(Attr::Nested(callees)) = attrs.get(CALLEES) {
            let argument = reader.index.checked_sub(matches!(op.role, Role::If | Role::Case).into());
            let mut all = Trace::default();
            self.work += callees.len();
            for callee in callees.iter().filter_map(|callee| callee.get().ok()) {
                let Some(argument) = argument.filter(|&at| (at as usize) < callee.arguments) else { continue };
                let (used, outputs) = self.trace(callee, argument);
                self.work += outputs.len();
                all.0 = all.0.max(used);
                all.1.extend(outputs);
            }
            return all;
        }
        let is_batched = matches!(attrs.get("lhs_batching_dimensions"), Some(Attr::Ints(axes)) if !axes.is_empty());
        match (op.slot(reader.index as usize), reader.index) {
            _ if is_batched => Trace::default(),
            (Slot::Kernel | Slot::Table, _) => (Use::Right, Vec::new()),
            _ if op.cost.has_macs() => (Use::Left, Vec::new()),
            (_, 0) if name.contains("broadcast") => (Use::Broadcast, vec![0]),
            (_, 0) if op.role.is_alias() || matches!(op.role, Role::Move | Role::Lookup) => (Use::Other, vec![0]),
            _ => Trace::default(),
        }
    }
}
