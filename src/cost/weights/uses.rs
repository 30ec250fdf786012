//! How the graph uses a tensor that may be a weight.

use smallvec::{SmallVec, smallvec};

use super::marks;
use crate::base::edges::{NodeId, NodeSet, Port};
use crate::base::names::split_leaf;
use crate::cost::Analysis;
use crate::cost::expand::Expanded;
use crate::op::{Role, Slot};
use crate::profile::Weight;
use crate::profile::settings::Phase;

#[derive(Default)]
pub struct Uses {
    /// The nodes that do more than pass it on, each with the input that it reaches.
    pub readers: SmallVec<[Port; 2]>,
    /// Whether it is read the way that freezing leaves a former variable to be read.
    pub has_read_mark: bool,
    pub is_dequantized: bool,
    /// Whether it goes where it cannot be followed, so that there may be more readers.
    escapes: bool,
}

impl Uses {
    /// Follows a tensor through aliases, casts, transposes and dequantization.
    pub fn of(analysis: &Analysis, source: NodeId) -> Self {
        let mut uses = Self::default();
        let mut pending: SmallVec<[NodeId; 8]> = smallvec![source];
        let is_constant = analysis.step.role(source) == Role::Const;
        while let Some(id) = pending.pop() {
            for &reader in analysis.flow.readers(id) {
                if is_constant && is_loop_state(analysis.step, reader.node) {
                    continue;
                }
                if analysis.running.needed.has(reader.node) && uses.add(analysis.step, reader) {
                    pending.push(reader.node);
                }
            }
        }
        uses
    }

    /// Notes a reader, and returns whether it passes the tensor on.
    fn add(&mut self, step: &Expanded, reader: Port) -> bool {
        let (site, role) = (step.site(reader.node), step.role(reader.node));
        if reader.index == 0 && (role.is_alias() || role == Role::Move) {
            let name = site.at.body.name(site.node);
            self.has_read_mark |= marks(step, reader.node).is_frozen_read(site.op_name(), name);
            self.is_dequantized |= role == Role::Move && site.op.slot(1) == Slot::Fixed && makes_floats(step, reader);
            return true;
        }
        if site.is_link || role.is_alias() || role.enters_functions() {
            self.escapes = true;
        } else if role != Role::ShapeOnly {
            self.readers.push(reader);
        }
        false
    }

    pub fn is_idle(&self) -> bool {
        self.readers.is_empty() && !self.escapes
    }

    /// The readers that do more than store it.
    pub fn computing(&self, step: &Expanded) -> impl Iterator<Item = Port> {
        self.readers.iter().copied().filter(|reader| !step.role(reader.node).writes_variable())
    }

    /// Whether its readers all take it for something that is never a parameter.
    pub fn is_auxiliary(&self, step: &Expanded) -> bool {
        let mut slots = self.computing(step).map(|reader| slot(step, reader)).peekable();
        slots.peek().is_some() && slots.all(|slot| slot == Slot::Fixed)
    }

    pub fn is_read_in(&self, analysis: &Analysis, phase: Phase) -> bool {
        self.readers.iter().any(|reader| analysis.phases[reader.node as usize] == phase)
    }

    pub fn name_users(&self, analysis: &Analysis, source: NodeId, weight: &mut Weight) {
        let is_applied =
            |id: NodeId| analysis.phases[id as usize] == Phase::Forward && analysis.flow.is_activation.has(id);
        weight.user = self.main_user(analysis, source);
        let others = self.readers.iter().map(|reader| reader.node).filter(|&id| Some(id) != weight.user);
        weight.other_users = others.filter(|&id| is_applied(id)).collect();
    }

    /// Of the nodes that compute with it, the one that best names its layer.
    fn main_user(&self, analysis: &Analysis, source: NodeId) -> Option<NodeId> {
        let step = analysis.step;
        let scope = split_leaf(step.name(source)).map(|(scope, _)| scope);
        let rank = |&id: &NodeId| {
            let phase = analysis.phases[id as usize] as u8;
            let is_in_scope = scope.is_some_and(|scope| step.name(id).starts_with(scope));
            (phase, !analysis.flow.is_activation.has(id), step.role(id) != Role::Lookup, !is_in_scope, step.name(id))
        };
        let user = self.readers.iter().map(|reader| reader.node).min_by_key(rank)?;
        // A loop over stacked layers slices their weights before it enters any of them.
        let is_slice = step.role(user) == Role::Lookup && step.site(user).op.slot(0) == Slot::Data;
        if !is_slice || step.site(user).region == 0 {
            return Some(user);
        }
        Self::of(analysis, user).readers.iter().map(|reader| reader.node).min_by_key(rank).or(Some(user))
    }
}

/// Whether a site is a loop's variable that the trips change. A constant that starts it off is no weight.
fn is_loop_state(step: &Expanded, id: NodeId) -> bool {
    let Some(next) = step.input(id, 1).filter(|_| step.role(id) == Role::Argument) else { return false };
    !step.upstream(next.node, |site| step.role(site).is_alias()).take(step.sites.len()).any(|site| site == id)
}

/// What a reader takes its operand for.
pub fn slot(step: &Expanded, reader: Port) -> Slot {
    step.site(reader.node).op.slot(reader.index as usize)
}

fn makes_floats(step: &Expanded, reader: Port) -> bool {
    step.output(reader.node).dtype.is_float()
}

/// These nodes and all that they are computed from. Waiting for a node, as for a metric's update, does not count.
pub fn feeding(Analysis { step, .. }: &Analysis, sites: Vec<NodeId>) -> NodeSet {
    step.spread(sites, |id, next| next.extend(step.edges.inputs(id).iter().map(|port| port.node)))
}
