//! The trees behind the scope, graph and code views.

use std::borrow::Cow;

use foldhash::HashMap;
use smallvec::{SmallVec, smallvec};

use super::filter::Filter;
use super::options::View;
use crate::base::edges::{NodeId, NodeSet};
use crate::base::error::{Result, bail};
use crate::profile::{Amount, Profile};

pub const ROOT: &str = "_TFProfRoot";
pub const SCOPE_TYPE: &str = "_kTFScopeParent";
pub const GRAPH_TYPE: &str = "_TFGraphParent";

pub struct Node<'p> {
    pub name: Cow<'p, str>,
    pub parent: u32,
    /// One row or none in the scope and graph views; a frame's accounted nodes in the code view.
    pub rows: SmallVec<[NodeId; 2]>,
    pub is_accounted: bool,
}

/// The root comes first, and every node after its parent.
pub struct Tree<'p> {
    pub nodes: Vec<Node<'p>>,
}

impl<'p> Tree<'p> {
    fn new() -> Self {
        Self { nodes: vec![Node { name: ROOT.into(), parent: 0, rows: smallvec![], is_accounted: false }] }
    }

    fn add(&mut self, name: impl Into<Cow<'p, str>>, parent: u32, row: Option<NodeId>, is_accounted: bool) -> u32 {
        self.nodes.push(Node { name: name.into(), parent, rows: row.into_iter().collect(), is_accounted });
        self.nodes.len() as u32 - 1
    }

    pub fn build(filter: &Filter<'p>) -> Result<Self> {
        match filter.options.view {
            View::Graph => Ok(Self::graph(filter)),
            View::Code => Self::code(filter),
            // Where scopes themselves are accounted, they stay even if nothing in them is.
            _ if filter.options.account.matches(SCOPE_TYPE) && !filter.options.account.is_anything() => {
                Ok(Self::scope(filter, filter.profile.ids().filter(|&id| !filter.profile.row(id).is_plumbing)).pruned())
            }
            _ => Ok(Self::scope(filter, filter.listed().filter(|&id| !filter.is_idle(id)))),
        }
    }

    /// These rows with the scopes above them.
    pub fn scope(filter: &Filter<'p>, rows: impl Iterator<Item = NodeId>) -> Self {
        let (profile, counts_scopes) = (filter.profile, filter.options.account.matches(SCOPE_TYPE));
        let (mut tree, mut children) = (Self::new(), HashMap::<(u32, &str), u32>::default());
        let rows: Vec<NodeId> = rows.collect();
        tree.nodes.reserve(rows.len());
        children.reserve(rows.len());
        // Neighbours share most of their scopes, so the last name's path spares most look-ups.
        let (mut path, mut previous): (Vec<(usize, u32)>, &str) = (Vec::new(), "");
        for id in rows {
            let name = profile.name(id);
            let common = name.bytes().zip(previous.bytes()).take_while(|(a, b)| a == b).count();
            path.truncate(path.partition_point(|&(end, _)| end < common));
            let mut start = path.last().map_or(0, |&(end, _)| end + 1);
            for part in name[start..].split('/') {
                let (parent, end) = (path.last().map_or(0, |step| step.1), start + part.len());
                let add = |tree: &mut Self| {
                    let row = if end == name.len() {
                        Some(id)
                    } else {
                        profile.names.find(&name[..end]).filter(|&row| !profile.row(row).is_plumbing)
                    };
                    tree.add(&name[..end], parent, row, row.map_or(counts_scopes, |row| filter.is_accounted(row)))
                };
                // A child that directly follows its parent, as most first children do, needs no entry.
                let node = match tree.nodes.get(parent as usize + 1) {
                    None => add(&mut tree),
                    Some(next) if next.parent == parent && next.name[start..] == *part => parent + 1,
                    Some(_) => *children.entry((parent, part)).or_insert_with(|| add(&mut tree)),
                };
                path.push((end, node));
                start = end + 1;
            }
            previous = name;
        }
        tree
    }

    /// Without the nodes that are not accounted and have no accounted descendant.
    fn pruned(self) -> Self {
        let mut is_kept: Vec<bool> = self.nodes.iter().map(|node| node.is_accounted).collect();
        for (index, node) in self.nodes.iter().enumerate().rev() {
            is_kept[node.parent as usize] |= is_kept[index];
        }
        let (mut tree, mut moved) = (Self::new(), vec![0; is_kept.len()]);
        for (index, node) in self.nodes.into_iter().enumerate().skip(1).filter(|(index, _)| is_kept[*index]) {
            moved[index] =
                tree.add(node.name, moved[node.parent as usize], node.rows.first().copied(), node.is_accounted);
        }
        tree
    }

    /// One depth-first walk gives each node to the first consumer that reaches it.
    fn graph(filter: &Filter<'p>) -> Self {
        let profile = filter.profile;
        let (mut tree, mut seen) = (Self::new(), NodeSet::new(profile.rows.len()));
        // Each node on the way down, as its remaining sources and the tree's node that they hang under.
        let mut stack = Vec::new();
        // What only a cycle consumes hangs under the root too, so that totals stay whole.
        for start in sinks(profile).into_iter().chain(profile.ids()) {
            let mut next = Some((start, 0));
            loop {
                if let Some((id, parent)) = next.filter(|&(id, _)| !seen.has(id)) {
                    seen.set(id, true);
                    let is_listed = filter.is_listed(id);
                    let holder = if is_listed { tree.add(profile.name(id), parent, Some(id), true) } else { parent };
                    stack.push((profile.edges.sources(id), holder));
                }
                let Some((sources, holder)) = stack.last_mut() else { break };
                next = sources.find(|&source| !seen.has(source)).map(|source| (source, *holder));
                if next.is_none() {
                    stack.pop();
                }
            }
        }
        tree
    }

    fn code(filter: &Filter<'p>) -> Result<Self> {
        let (profile, counts_all) = (filter.profile, filter.options.account.is_anything());
        if !profile.measured.has_traces() {
            bail!(
                "the code view needs Python traces; supply --op-log with a file from tf.compat.v1.profiler.write_op_log()"
            );
        }
        let (mut tree, mut children) = (Self::new(), HashMap::<(u32, &str, bool), u32>::default());
        for id in filter.listed() {
            let forward = forward_name(profile.name(id));
            let traced = forward.map_or(Some(id), |name| profile.names.find(name));
            let trace = traced.and_then(|row| profile.measured.extra(row)).map_or(&[][..], |extra| &extra.log.trace);
            let owner = trace.iter().fold(0, |parent, frame| {
                *children.entry((parent, frame, forward.is_some())).or_insert_with(|| match forward {
                    Some(_) => tree.add(format!("{frame} (gradient)"), parent, None, counts_all),
                    None => tree.add(&**frame, parent, None, counts_all),
                })
            });
            if owner != 0 {
                let owner = &mut tree.nodes[owner as usize];
                owner.rows.push(id);
                owner.is_accounted = true;
            }
        }
        Ok(tree)
    }
}

/// The nodes that nothing reads, by name. A SavedModel's saver comes last, since it would claim every variable.
fn sinks(profile: &Profile) -> Vec<NodeId> {
    let is_housekeeping = |id: NodeId| {
        let row = profile.row(id);
        row.is_plumbing && (row.runs == Amount::ZERO || profile.edges.inputs(id).len() > 1)
    };
    let consumed = profile.edges.consumed();
    let mut sinks: Vec<NodeId> = profile.ids().filter(|&id| !consumed[id as usize]).collect();
    sinks.sort_by_key(|&id| (is_housekeeping(id), profile.name(id)));
    sinks
}

/// `dense/MatMul`, of `gradients/dense/MatMul_grad/MatMul_1`. tfprof shows a gradient under that node's trace.
fn forward_name(name: &str) -> Option<&str> {
    let (_, rest) = name.split_once("gradients/")?;
    rest.split_once("_grad/").map(|(forward, _)| forward)
}
