//! The nodes that differentiation added. It leaves no mark on them but the scopes that it opens.
//!
//! `tf.gradients` puts the gradient of node `X` under `ROOT/X_grad/`, and its seeds straight under `ROOT/`. A user's
//! scope may end in `_grad` too, so a root must show that it is one.

use foldhash::{HashMap, HashSet};

use super::ops;
use crate::base::edges::{NodeId, NodeSet};
use crate::base::names::{leaf, without_number};
use crate::graph::Body;
use crate::op::Gradient;

const SUFFIX: &str = "_grad/";
const DEFAULT_ROOT: &str = "gradients";
const TAPE_ROOT: &str = "gradient_tape";
/// What those two have in common.
const ROOT_STEM: &str = "gradient";
/// A root is looked for among this many leading scopes.
const DEEPEST_ROOT: usize = 8;

pub fn find(body: &Body) -> Vec<Gradient> {
    let mut roots = Roots { body, verdicts: HashMap::default() };
    let mut found = in_gradient_scopes(&mut roots);
    let mut is_found = NodeSet::new(body.len());
    found.iter().for_each(|gradient| is_found.set(gradient.node, true));

    let proven: HashSet<&str> = roots.verdicts.into_iter().filter(|root| root.1).map(|root| root.0).collect();
    let is_gradient = |&node: &NodeId| is_on_tape(body.name(node)) || is_under(&proven, body.name(node));
    let candidates = body.names.containing(ROOT_STEM).map(|(node, _)| node).filter(|&node| !is_found.has(node));
    found.extend(candidates.filter(is_gradient).map(|node| Gradient { node, of: None }));
    found
}

/// The nodes whose names start `ROOT/X_grad/`. A second gradient of `X` goes under `X_grad_1/`.
fn in_gradient_scopes(roots: &mut Roots) -> Vec<Gradient> {
    let body = roots.body;
    let mut found = Vec::new();
    let mut last: Option<(&str, Scope)> = None;
    for (node, end) in body.names.containing(SUFFIX) {
        let scope = &body.name(node)[..end];
        // The nodes of one scope stand together.
        let verdict = match last {
            Some((same, verdict)) if same == scope => verdict,
            _ => roots.judge(scope),
        };
        last = Some((scope, verdict));
        if let Scope::Gradient { of } = verdict {
            found.push(Gradient { node, of });
        }
    }
    found
}

/// The name of the forward node that a gradient node is for, as far as its own name tells.
pub fn forward_name(name: &str) -> &str {
    let mut rest = name;
    while let Some((_, inner)) = ["gradient_tape/", "gradients/"].iter().find_map(|root| rest.split_once(root)) {
        rest = inner;
    }
    let forward = rest.split_once(SUFFIX).map_or(rest, |(forward, _)| forward);
    if forward.contains('/') { forward } else { name }
}

fn leading_scopes(name: &str) -> impl Iterator<Item = &str> {
    memchr::memchr_iter(b'/', name.as_bytes()).take(DEEPEST_ROOT).map(|slash| &name[..slash])
}

fn is_on_tape(name: &str) -> bool {
    let mut scopes = name.split('/').rev().skip(1);
    name.contains(TAPE_ROOT) && scopes.any(|scope| without_number(scope) == TAPE_ROOT)
}

/// A root that the user named may hold other nodes too, so only a default one is gradient throughout.
fn is_under(roots: &HashSet<&str>, name: &str) -> bool {
    !roots.is_empty() && leading_scopes(name).any(|scope| is_default(scope) && roots.contains(scope))
}

fn is_default(root: &str) -> bool {
    without_number(leaf(root)) == DEFAULT_ROOT
}

/// What a scope that ends in `_grad` turns out to be.
#[derive(Clone, Copy)]
enum Scope {
    /// With the node that it differentiates, if that is in this body.
    Gradient {
        of: Option<NodeId>,
    },
    Other,
}

struct Roots<'g> {
    body: &'g Body,
    /// Whether each scope that was tried has shown itself a root.
    verdicts: HashMap<&'g str, bool>,
}

impl<'g> Roots<'g> {
    fn judge(&mut self, scope: &'g str) -> Scope {
        let body = self.body;
        let forward_node = |root: &str| {
            let node = body.names.find(&scope[root.len() + 1..])?;
            (!body.edges.inputs(node).is_empty()).then_some(node)
        };
        for root in leading_scopes(scope) {
            let forward = forward_node(root);
            let is_root = match (is_default(root), forward) {
                (true, Some(_)) => true,
                (true, None) => self.verdicts.get(root) == Some(&true) || self.is_backward_function(),
                (false, Some(_)) => self.verdicts.get(root).copied().unwrap_or_else(|| self.has_seed(root)),
                (false, None) => continue,
            };
            self.verdicts.insert(root, is_root);
            if is_root {
                return Scope::Gradient { of: forward };
            }
        }
        Scope::Other
    }

    fn has_seed(&self, root: &str) -> bool {
        let is_seed = |leaf: &str| self.body.names.find(&format!("{root}/{leaf}")).is_some();
        is_seed("grad_ys_0") || is_seed("Fill")
    }

    /// A backward function, or a pruned graph, lacks the nodes that it differentiates.
    fn is_backward_function(&self) -> bool {
        let mut ops = self.body.ops.iter();
        ops.any(|op| op == crate::graph::ARGUMENT_OP || ops::find(op).is_gradient)
    }
}
