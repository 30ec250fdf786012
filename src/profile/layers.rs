//! Which layer each node belongs to.

use super::Profile;
use super::settings::Phase;
use crate::base::edges::NodeId;
use crate::base::names::{Names, split_leaf};
use crate::op::Named;

#[derive(Clone, Debug, Default)]
pub struct Layers {
    pub names: Names,
    pub of_row: Vec<u32>,
}

impl Layers {
    pub(super) fn of(profile: &Profile) -> Self {
        let mut layers = Self::default();
        layers.push_by_name(profile);
        layers.move_weights(profile, |user| profile.row(user).phase != Phase::Update);
        if profile.is_training() {
            layers.move_updates(profile);
            layers.move_weights(profile, |user| profile.row(user).phase == Phase::Update);
        }
        for (id, row) in profile.rows.iter().enumerate() {
            layers.of_row[id] = layers.of_row[row.derived_from.map_or(id, |origin| origin as usize)];
        }
        layers
    }

    pub fn push(&mut self, layer: &str) {
        self.of_row.push(self.names.intern(layer));
    }

    pub fn name(&self, row: NodeId) -> &str {
        self.names.get(self.of_row[row as usize])
    }

    fn push_by_name(&mut self, profile: &Profile) {
        let is_op = |name: &str| {
            let row = profile.names.find(name).map(|node| profile.row(node));
            row.is_some_and(|row| row.weight.is_none() && !row.is_loop)
        };
        let mut last_scope = None;
        let mut of_given = vec![None; profile.given_layers.len()];
        for id in profile.ids() {
            let row = profile.row(id);
            let node = Named { name: profile.name(id), is_gradient: row.phase == Phase::Backward, is_op: &is_op };
            // The nodes of one scope mostly stand together, and share a layer.
            let scope = split_leaf(node.name).filter(|_| row.layer.is_none() && !node.is_gradient);
            let scope = scope.map(|(scope, _)| (scope, row.dialect));
            if scope.is_some() && scope == last_scope {
                self.of_row.push(self.of_row[id as usize - 1]);
                continue;
            }
            last_scope = scope;
            match (row.layer, profile.dialects.get(usize::from(row.dialect))) {
                (Some(layer), _) => {
                    let name = profile.given_layers.get(layer);
                    self.of_row.push(*of_given[layer as usize].get_or_insert_with(|| self.names.intern(name)));
                }
                (None, Some(dialect)) => self.push(&dialect.layer(&node)),
                (None, None) => self.push(node.scope()),
            }
        }
    }

    /// A weight's own name differs between a SavedModel and its frozen graph; its user's does not.
    fn move_weights(&mut self, profile: &Profile, is_wanted: impl Fn(NodeId) -> bool) {
        for (id, row) in profile.rows.iter().enumerate().filter(|(_, row)| row.layer.is_none()) {
            if let Some(user) = row.weight.as_ref().and_then(|weight| weight.user).filter(|&user| is_wanted(user)) {
                self.of_row[id] = self.of_row[user as usize];
            }
        }
    }

    /// An optimizer's node belongs to the layer of the parameter or the gradient that it works on.
    fn move_updates(&mut self, profile: &Profile) {
        let is_parameter = |id: NodeId| profile.row(id).weight_if(|class| class.is_parameter()).is_some();
        let mut is_placed: Vec<bool> =
            profile.ids().map(|id| is_parameter(id) || profile.row(id).phase == Phase::Backward).collect();
        for id in profile.ids() {
            let row = profile.row(id);
            if row.phase != Phase::Update || row.layer.is_some() || row.weight.is_some() {
                continue;
            }
            let mut sources = profile.edges.inputs(id).iter().map(|port| port.node);
            let parameter = sources.clone().find(|&source| is_parameter(source));
            if let Some(source) = parameter.or_else(|| sources.find(|&source| is_placed[source as usize])) {
                self.of_row[id as usize] = self.of_row[source as usize];
                is_placed[id as usize] = true;
            }
        }
    }
}

impl Profile {
    /// The nodes that start and end each layer, in running order. A stored report keeps no more of that order.
    pub(crate) fn layer_ends(&self) -> Vec<NodeId> {
        let layers = self.layers();
        let mut spans = vec![None; layers.names.len()];
        for (id, &layer) in self.ids().zip(&layers.of_row) {
            if let Some(position) = self.row(id).position {
                let (start, end) = ((!self.row(id).does_work(), (position, id)), (position, id));
                let (first, last) = spans[layer as usize].unwrap_or((start, end));
                spans[layer as usize] = Some((start.min(first), end.max(last)));
            }
        }
        let mut ends: Vec<(u32, NodeId)> =
            spans.into_iter().flatten().flat_map(|((_, first), last)| [first, last]).collect();
        ends.sort_unstable();
        ends.dedup();
        ends.into_iter().map(|(_, id)| id).collect()
    }
}
