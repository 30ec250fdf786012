//! Which nodes are accounted, and which rows are shown.

use std::collections::BTreeSet;

use super::metric::{Meter, Metric};
use super::options::{Options, TRAINABLE};
use crate::base::edges::NodeId;
use crate::base::error::{Result, bail};
use crate::profile::{Amount, Class, Profile};

/// Our own types. A wildcard meant for tfprof's types must not catch them, so only their exact names match.
pub const OWN_TYPES: [(&str, Class); 2] =
    [("_non_trainable_variables", Class::NonTrainable), ("_optimizer_state", Class::OptimizerState)];

pub struct Filter<'a> {
    pub profile: &'a Profile,
    pub options: &'a Options,
    pub meter: Meter<'a>,
    /// By op id and by device id: whether the account patterns match.
    ops: Vec<bool>,
    devices: Vec<bool>,
    wants_only_flops: bool,
}

impl<'a> Filter<'a> {
    pub fn new(profile: &'a Profile, options: &'a Options) -> Result<Self> {
        match (options.step, &profile.measured.steps) {
            (Some(step), steps) if steps.is_empty() => bail!("--step {step} needs run data; supply it with --run-meta"),
            (Some(step), steps) if !steps.contains(&step) => {
                bail!("the run data has no step {step}; its steps are {steps:?}")
            }
            _ => {}
        }
        let ops = profile.ops.iter().map(|op| options.account.matches(op)).collect();
        let devices =
            profile.devices.iter().map(|device| !device.is_empty() && options.account.matches(device)).collect();
        // The note on a pattern that matches nothing needs every name.
        let wants_only_flops =
            options.metrics() == [Metric::FloatOps] && !options.minimums.is_empty() && !options.filters_names();
        Ok(Self { profile, options, meter: Meter { profile, step: options.step }, ops, devices, wants_only_flops })
    }

    /// A node's types besides its op and its device.
    pub fn tags(&self, id: NodeId) -> impl Iterator<Item = &'a str> + Clone + use<'a> {
        let (row, extra) = (self.profile.row(id), self.profile.measured.extra(id));
        let trainable = row.weight.as_ref().is_some_and(|weight| weight.is_listed_trainable).then_some(TRAINABLE);
        let stored = extra.and_then(|extra| extra.stored.as_ref()).map(|_| "_checkpoint_variables");
        extra.into_iter().flat_map(|extra| &extra.log.types).map(String::as_str).chain(trainable).chain(stored)
    }

    pub fn types(&self, rows: &[NodeId]) -> BTreeSet<&'a str> {
        let types = |&id: &NodeId| self.tags(id).chain([self.profile.op(id), self.profile.device(id)]);
        rows.iter().flat_map(types).filter(|name| !name.is_empty()).collect()
    }

    pub fn is_accounted(&self, id: NodeId) -> bool {
        let (row, account) = (self.profile.row(id), &self.options.account);
        let has_own_type = || {
            OWN_TYPES.iter().any(|&(name, class)| row.weight_if(|own| own == class).is_some() && account.names(name))
        };
        self.ops[row.op as usize]
            || self.devices[row.device as usize]
            || self.tags(id).any(|tag| account.matches(tag))
            || has_own_type()
    }

    /// Whether a row is accounted, and of a kind that the views list.
    pub fn is_listed(&self, id: NodeId) -> bool {
        !self.profile.row(id).is_plumbing && self.is_accounted(id)
    }

    pub fn listed(&self) -> impl Iterator<Item = NodeId> {
        self.profile.ids().filter(|&id| self.is_listed(id))
    }

    /// Whether a row can neither be shown nor add to a total, as is true of most nodes in a report of FLOPs alone.
    pub fn is_idle(&self, id: NodeId) -> bool {
        self.wants_only_flops && self.meter.value(Metric::FloatOps, id) == Amount::ZERO
    }

    /// Whether a row passes the show, hide and device patterns.
    pub fn is_named(&self, name: &str, rows: &[NodeId]) -> bool {
        let Options { show, hide, device, .. } = self.options;
        show.matches(name)
            && !hide.matches(name)
            && (device.is_anything() || rows.iter().any(|&id| device.matches(self.profile.device(id))))
    }

    /// Whether a row reaches every minimum. One whose figure is a lower bound might, so it does.
    pub fn reaches_minimums(&self, figure: impl Fn(Metric) -> Option<Amount>) -> bool {
        let reaches = |amount: Amount, least| amount.value() >= least || !amount.is_exact();
        self.options.minimums.iter().all(|&(metric, least)| figure(metric).is_none_or(|amount| reaches(amount, least)))
    }
}
