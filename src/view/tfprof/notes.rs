//! Advice that goes with a view: hidden cost and missing data.

use crate::base::error::quoted;
use crate::base::units::grouped;
use crate::profile::Amount;
use crate::view::shared::arrange::Arranged;
use crate::view::shared::filter::Filter;
use crate::view::shared::idle::idle_patterns;
use crate::view::shared::metric::Metric;
use crate::view::shared::options::{Select, View};
use crate::view::shared::tree::Tree;

pub fn hidden_cost(filter: &Filter, arranged: &Arranged) -> Vec<String> {
    let note = |&(metric, accounted): &(Metric, Amount)| {
        let whole = match metric {
            Metric::FloatOps | Metric::Macs if filter.options.view != View::Code => {
                filter.profile.ids().map(|id| filter.meter.value(metric, id)).sum()
            }
            Metric::Variables => accounted,
            _ => return None,
        };
        let hidden = whole.value().checked_sub(arranged.total(metric, 0).value()).filter(|&hidden| hidden > 0)?;
        let (share, what) = (100.0 * hidden as f64 / whole.value() as f64, metric.column().heading);
        Some(format!(
            "the filters hide {} of {} {what} ({share:.1}%); --rollup N shows N scope levels with all that lies beneath",
            grouped(hidden),
            grouped(whole.value())
        ))
    };
    let is_selected =
        |entry: &&(Metric, Amount)| filter.options.select.iter().any(|select| select.metric() == Some(entry.0));
    arranged.accounted.iter().filter(is_selected).filter_map(note).collect()
}

/// Many models wrap all their layers in a few scopes, so a shallow roll-up only repeats the total.
pub fn only_wrappers(filter: &Filter, tree: &Tree, arranged: &Arranged) -> Option<String> {
    let (levels, &(mut scope, depth)) = (filter.options.rollup?, arranged.shown.last()?);
    if u64::from(depth) != levels || arranged.shown.len() != depth as usize + 1 {
        return None;
    }
    let metrics = filter.options.metrics();
    let mut children = vec![(0, 0); tree.nodes.len()];
    for (index, node) in tree.nodes.iter().enumerate().skip(1) {
        if metrics.iter().any(|&metric| arranged.total(metric, index) != Amount::ZERO) {
            children[node.parent as usize] = (children[node.parent as usize].0 + 1, index as u32);
        }
    }
    let mut level = levels + 1;
    while let (1, only) = children[scope as usize] {
        (scope, level) = (only, level + 1);
    }
    let name = quoted(&tree.nodes[scope as usize].name);
    (children[scope as usize].0 > 1).then(|| format!("all of it lies in {name}; --rollup {level} splits that up"))
}

pub fn advice(filter: &Filter) -> Vec<String> {
    let (options, profile, mut notes) = (filter.options, filter.profile, idle_patterns(filter));
    let unmeasured: Vec<&str> =
        options.metrics().into_iter().filter(|metric| metric.is_measured()).map(Metric::key).collect();
    if profile.measured.steps.is_empty() && !unmeasured.is_empty() {
        notes.push(format!(
            "no run data was given for {}; supply a RunMetadata file with --run-meta",
            unmeasured.join(", ")
        ));
    }
    if options.select.contains(&Select::TensorValue) && !profile.measured.has_checkpoint {
        notes.push("tensor_value needs the weights' values; supply them with --checkpoint".into());
    }
    if options.select.contains(&Select::Params) {
        let listed = |metric| filter.listed().map(|id| filter.meter.value(metric, id)).sum::<Amount>().value();
        if let Some(extra) = listed(Metric::Variables).checked_sub(listed(Metric::Params)).filter(|&extra| extra > 0) {
            notes.push(format!(
                "the params column counts every variable, as tfprof does; \
                 {} of its elements are optimizer state, counters or unused, and no parameters",
                grouped(extra)
            ));
        }
    }
    notes
}
