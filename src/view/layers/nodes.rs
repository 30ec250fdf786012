//! A row per node. Its JSON is also what `diff` and `compare` read back as a baseline.

use crate::base::edges::NodeId;
use crate::base::error::Result;
use crate::base::names::natural_order;
use crate::profile::Profile;
use crate::profile::stored::{Bounds, Node};
use crate::report::{Cell, Column, Report, Table, Unit};
use crate::view::shared::filter::Filter;
use crate::view::shared::idle::idle_patterns;
use crate::view::shared::metric::Metric;
use crate::view::shared::options::Options;
use crate::view::shared::pick::picked;

pub fn report(profile: &Profile, options: &Options) -> Result<Report> {
    profile.require_costs()?;
    let filter = Filter::new(profile, options)?;
    let rows = listed(&filter);
    let mut report = Report::of("nodes", profile);
    report.tables.push(table(&filter, &rows));
    report.bounds = rows.iter().filter_map(|&id| Bounds::of(profile, id)).collect();
    let ends = profile.layer_ends().into_iter().map(|id| profile.name(id));
    report.add_fact(Column::text("running_order").data_only(), Cell::texts(ends));
    if let Some(peak) = profile.peak() {
        report.add_fact(Column::new("peak_bytes", "peak memory", Unit::Bytes), peak);
    }
    report.notes = idle_patterns(&filter);
    let all = profile.rows.iter().filter(|row| !row.is_stand_in).count();
    if rows.len() < all {
        report.notes.push(format!("the filters leave {} of {all} nodes; the totals are the whole model's", rows.len()));
    }
    Ok(report)
}

fn listed(filter: &Filter) -> Vec<NodeId> {
    let (profile, options, meter) = (filter.profile, filter.options, filter.meter);
    let is_shallow = |id| options.levels().is_none_or(|levels| (profile.name(id).matches('/').count() as u64) < levels);
    let is_large = |id| filter.reaches_minimums(|metric| Some(meter.value(metric, id)));
    let mut rows = picked(filter);
    rows.retain(|&id| !profile.row(id).is_stand_in && is_shallow(id) && is_large(id));
    let figure = |id| options.order_metric().map_or(0, |metric| meter.value(metric, id).value());
    rows.sort_unstable_by(|&a, &b| {
        figure(b).cmp(&figure(a)).then_with(|| natural_order(profile.name(a), profile.name(b)))
    });
    rows
}

fn table(filter: &Filter, rows: &[NodeId]) -> Table {
    let (profile, width) = (filter.profile, Node::width(filter.profile));
    let mut extra: Vec<Metric> = filter.options.select.iter().filter_map(|select| select.metric()).collect();
    extra.retain(|metric| !matches!(metric, Metric::Variables | Metric::FloatOps | Metric::Macs));
    let extra_columns = extra.iter().map(|&metric| filter.meter.column(metric));
    let columns = Node::KEYS[..width].iter().map(|key| column(key)).chain(extra_columns);
    let mut table = Table::of_parts("nodes", columns.collect());
    for &id in rows {
        let own = Node::of(profile, id).into_cells::<Cell>().into_iter().take(width);
        table.push(own.chain(extra.iter().map(|&metric| filter.meter.value(metric, id).into())));
    }
    table
}

/// How people see one of the stored fields, if they do.
fn column(key: &str) -> Column {
    let metric = [Metric::Params, Metric::Macs, Metric::FloatOps].into_iter().find(|metric| metric.key() == key);
    match (key, metric) {
        (_, Some(metric)) => metric.column(),
        ("runs", _) => Column::new(key, key, Unit::Integer),
        ("name" | "op" | "output_shapes", _) => Column::text(key),
        _ => Column::text(key).data_only(),
    }
}
