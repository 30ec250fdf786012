//! Which arguments of a module are weights. To JAX they are inputs like any other, so their use must tell.

use std::rc::Rc;

use foldhash::{HashMap, HashSet};

use super::file::Parameter;
use crate::base::edges::{Edges, NodeId, Port};
use crate::base::limits;
use crate::dialect::hlo::ops;
use crate::graph::{Attr, CALLEES, Declared, Function};
use crate::op::{Role, Slot};

/// The keys that JAX's libraries keep weights under.
const WEIGHT_KEYS: [&str; 8] =
    ["params", "variables", "weights", "weight", "batch_stats", "kernel", "bias", "embedding"];
const OPTIMIZER_KEYS: [&str; 3] = ["opt_state", "optimizer", "optimizer_variables"];
/// Optax keeps a copy of the tree of parameters under each of these.
const SLOT_PATHS: [&str; 3] = ["/mu/params/", "/nu/params/", "/trace/params/"];
const STATISTIC_KEYS: [&str; 2] = ["batch_stats", "non_trainable_variables"];
/// The usual names of arguments that hold the data.
const DATA_ROOTS: [&str; 9] = ["x", "xs", "y", "input", "inputs", "image", "images", "batch", "data"];

/// How the graph uses an argument, weakest first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Default)]
enum Use {
    #[default]
    Other,
    /// It is repeated to fit another tensor, as a bias or a scale is.
    Broadcast,
    /// It is the image of a convolution, or the left factor of a product that has no batch.
    Left,
    /// It is the filter or the right factor, or the table of a lookup.
    Right,
}

/// The Python argument that a tensor is a part of.
fn root(name: &str) -> &str {
    name.split('/').next().unwrap_or_default()
}

pub fn roots<'p>(parameters: impl IntoIterator<Item = &'p Parameter>) -> Vec<&'p str> {
    let mut roots: Vec<&str> = parameters.into_iter().map(|parameter| root(&parameter.name)).collect();
    roots.dedup();
    roots
}

fn has_key(name: &str, keys: &[&str]) -> bool {
    name.split('/').any(|key| keys.contains(&key))
}

/// What a weight's name says of it. The rest is judged by use.
pub fn class(name: &str) -> Option<Declared> {
    if has_key(name, &OPTIMIZER_KEYS) || SLOT_PATHS.iter().any(|path| name.contains(path)) {
        return Some(Declared::Optimizer);
    }
    has_key(name, &STATISTIC_KEYS).then_some(Declared::Untrained)
}

/// By parameter. The parts of one Python argument are weights together, but for a decoder's cache.
pub fn among(parameters: &[Parameter], main: &Function) -> Vec<bool> {
    let mut tracer = Tracer::default();
    let uses: Vec<Use> = parameters.iter().map(|one| tracer.trace(main, one.position as NodeId).0).collect();
    let (data, others): (Vec<_>, Vec<_>) =
        parameters.iter().zip(uses.iter().copied()).partition(|(one, _)| is_data(one));
    let data_is_used_as = |wanted| data.iter().any(|&(_, used)| used == wanted);
    // `weights @ x` has its data on the right.
    let is_mirrored = data_is_used_as(Use::Right) && !data_is_used_as(Use::Left);
    let has_layers = uses.contains(&Use::Right);
    // A dict of features may well hold a factor or a table, but a tree of weights holds no tokens or masks.
    let mixed: HashSet<&str> = parameters.iter().filter(|one| is_discrete(one)).map(|one| root(&one.name)).collect();
    let mut roots = HashSet::default();
    for (one, used) in others {
        let by_use = match used {
            _ if mixed.contains(root(&one.name)) => false,
            Use::Right => true,
            Use::Left => is_mirrored,
            Use::Broadcast => has_layers && root(&one.name) == one.name && one.fact.shape.rank() == Some(1),
            Use::Other => false,
        };
        let is_array = one.fact.dtype.can_be_weight() && one.fact.shape.rank() > Some(0);
        if is_array && (by_use || has_key(&one.name, &WEIGHT_KEYS)) || class(&one.name).is_some() {
            roots.insert(root(&one.name));
        }
    }
    parameters.iter().map(|one| roots.contains(root(&one.name)) && !is_data(one)).collect()
}

fn is_data(parameter: &Parameter) -> bool {
    let Parameter { name, fact, .. } = parameter;
    !fact.shape.is_numeric() || DATA_ROOTS.contains(&root(name)) || has_key(name, &["cache"])
}

/// An array of indices or flags. A model's state may hold counters and random keys, which are scalar or unsigned.
fn is_discrete(parameter: &Parameter) -> bool {
    let Parameter { fact, .. } = parameter;
    !fact.dtype.can_be_weight() && !fact.dtype.is_unsigned() && fact.shape.rank() > Some(0)
}

/// An argument's strongest use, and the results that pass it on.
type Trace = (Use, Vec<u32>);

#[derive(Default)]
struct Tracer {
    /// By body id.
    consumers: HashMap<u32, Rc<Edges>>,
    /// By body id and argument.
    traces: HashMap<(u32, NodeId), Trace>,
    work: usize,
}

impl Tracer {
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
