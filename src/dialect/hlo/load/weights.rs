//! Which arguments of a module are weights. To JAX they are inputs like any other, so their use must tell.

use foldhash::{HashMap, HashSet};

use super::file::Parameter;
use super::tracer::{Tracer, Use};
use crate::base::edges::NodeId;
use crate::graph::{Declared, Function};

/// The keys that JAX's libraries keep weights under.
const WEIGHT_KEYS: [&str; 8] =
    ["params", "variables", "weights", "weight", "batch_stats", "kernel", "bias", "embedding"];
const OPTIMIZER_KEYS: [&str; 3] = ["opt_state", "optimizer", "optimizer_variables"];
/// Optax keeps a copy of the tree of parameters under each of these.
const SLOT_PATHS: [&str; 3] = ["/mu/params/", "/nu/params/", "/trace/params/"];
const STATISTIC_KEYS: [&str; 2] = ["batch_stats", "non_trainable_variables"];
/// The usual names of arguments that hold the data.
const DATA_ROOTS: [&str; 9] = ["x", "xs", "y", "input", "inputs", "image", "images", "batch", "data"];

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
    let mut roots = roots_by_use(parameters, main);
    roots.extend(parameters.iter().filter(|one| is_named_as_weight(one)).map(|one| root(&one.name)));
    parameters.iter().map(|one| roots.contains(root(&one.name)) && !is_data(one)).collect()
}

/// A dict of features may hold a factor or a table, and a model's state a list of positions. So an argument must have
/// more parts that are used as weights than parts that are indices or flags.
fn roots_by_use<'p>(parameters: &'p [Parameter], main: &Function) -> HashSet<&'p str> {
    let mut tracer = Tracer::default();
    let uses: Vec<Use> = parameters.iter().map(|one| tracer.strongest_use(main, one.position as NodeId)).collect();
    let data_is_used_as = |wanted| parameters.iter().zip(&uses).any(|(one, &used)| used == wanted && is_data(one));
    // `weights @ x` has its data on the right.
    let is_mirrored = data_is_used_as(Use::Right) && !data_is_used_as(Use::Left);
    let has_layers = uses.contains(&Use::Right);
    let mut votes: HashMap<&str, i64> = HashMap::default();
    for (one, used) in parameters.iter().zip(&uses) {
        let is_used_as_weight = match used {
            Use::Right => true,
            Use::Left => is_mirrored,
            Use::Broadcast => has_layers && root(&one.name) == one.name && one.fact.shape.rank() == Some(1),
            Use::Other => false,
        };
        let vote = i64::from(is_used_as_weight && may_be_weight(one)) - i64::from(is_discrete(one));
        *votes.entry(root(&one.name)).or_default() += vote;
    }
    votes.into_iter().filter(|&(_, votes)| votes > 0).map(|(root, _)| root).collect()
}

fn is_named_as_weight(parameter: &Parameter) -> bool {
    let is_state = !is_data(parameter) && class(&parameter.name).is_some();
    is_state || may_be_weight(parameter) && has_key(&parameter.name, &WEIGHT_KEYS)
}

fn may_be_weight(parameter: &Parameter) -> bool {
    !is_data(parameter) && parameter.fact.dtype.can_be_weight() && parameter.fact.shape.rank() > Some(0)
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
