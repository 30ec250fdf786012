//! A model on one screen.

use std::collections::BTreeMap;

use super::formula;
use super::overview::{TOP_ROWS, add_model_facts};
use super::table::{self, Form};
use super::top::top_layers;
use super::tree::LayerTree;
use crate::base::edges::NodeId;
use crate::base::error::Result;
use crate::profile::settings::Phase;
use crate::profile::{Amount, Class, Profile, Weight};
use crate::report::{Cell, Column, Report, Table, Unit, cells};
use crate::view::shared::filter::Filter;
use crate::view::shared::group::{By, by_op, sort, with_others};
use crate::view::shared::idle::idle_patterns;
use crate::view::shared::metric::Metric;
use crate::view::shared::options::Options;
use crate::view::shared::pick::picked;

/// With `has_room`, as on a page, the costliest layers give way to the tree of them all.
pub fn report(profile: &Profile, options: &Options, has_room: bool) -> Result<Report> {
    profile.require_costs_or_formulas()?;
    let (filter, about) = (Filter::new(profile, options)?, &profile.about);
    let mut report = Report { shows_totals: true, notes: idle_patterns(&filter), ..Report::of("summary", profile) };
    add_model_facts(&mut report, profile);
    report.tables.push(weights(profile));
    let rows = picked(&filter);
    let tree = has_room.then(|| table::table(&filter, &LayerTree::new(profile), &rows, Form::Rooted, false));
    if about.refusal.is_some() {
        return formula::summarised(report, &filter, tree);
    }
    if !about.lacks_float_ops {
        report.tables.push(work(profile));
    }
    report.tables.push(tree.unwrap_or_else(|| top_of_tree(&filter, &rows)));
    if !about.lacks_float_ops {
        report.tables.push(op_types(&filter, rows, if has_room { usize::MAX } else { TOP_ROWS }));
    }
    Ok(report)
}

/// Elements and bytes by class and type, then the parameters in all.
fn weights(profile: &Profile) -> Table {
    let mut sums = BTreeMap::<_, (Amount, Amount)>::new();
    for weight in profile.rows.iter().filter_map(|row| row.weight_if(|class| class <= Class::OptimizerState)) {
        let sum = sums.entry((weight.class, weight.tensor.dtype)).or_default();
        *sum = (sum.0 + Weight::elements(weight), sum.1 + weight.bytes());
    }
    let columns = vec![
        Column::new("class", "weights", Unit::Text).of_keys(),
        Column::text("dtype"),
        Column::new("elements", "elements", Unit::Count),
        Column::new("bytes", "size", Unit::Bytes),
    ];
    let mut table = Table::new("weights", columns);
    let parameters = sums.iter().filter(|(key, _)| key.0.is_parameter()).map(|(_, sum)| sum);
    table.push(cells![
        "parameters",
        Cell::Empty,
        parameters.clone().map(|sum| sum.0).sum::<Amount>(),
        parameters.map(|sum| sum.1).sum::<Amount>()
    ]);
    sums.iter().for_each(|((class, dtype), sum)| table.push(cells![class.name(), dtype.name(), sum.0, sum.1]));
    table
}

fn work(profile: &Profile) -> Table {
    let about = &profile.about;
    let per_example = about.batch.filter(|&batch| batch > 1);
    let mut columns = vec![
        Column::new("phase", about.batch.map_or("step".into(), |batch| format!("step of batch {batch}")), Unit::Text),
        Metric::Macs.column(),
        Metric::FloatOps.column(),
    ];
    let example_columns = [
        Column::new("macs_per_example", "MACs/example", Unit::Count),
        Column::new("float_ops_per_example", "FLOPs/example", Unit::Count),
    ];
    columns.extend(example_columns.map(|column| if per_example.is_some() { column } else { column.data_only() }));
    let mut table = Table { is_main: true, ..Table::new("work", columns) };
    let phases = Phase::ALL.map(Some).into_iter().filter(|_| profile.is_training());
    for phase in phases.chain([None]) {
        let rows = || profile.rows.iter().filter(move |row| phase.is_none_or(|phase| phase == row.phase));
        let (macs, flops) = (
            (!about.lacks_macs).then(|| rows().map(|row| row.macs).sum::<Amount>()),
            rows().map(|row| row.float_ops).sum::<Amount>(),
        );
        let each = |amount: Option<Amount>| Some(amount?.divided(about.batch?.into()));
        table.push(cells![phase.map_or("total", Phase::name), macs, flops, each(macs), each(Some(flops))]);
    }
    table
}

fn top_of_tree(filter: &Filter, rows: &[NodeId]) -> Table {
    let (metrics, order) = match filter.profile.about.lacks_float_ops {
        true => (&[Metric::Params][..], Metric::Params),
        false => (&[Metric::Params, Metric::Macs, Metric::FloatOps][..], Metric::FloatOps),
    };
    let order = filter.options.order_metric().filter(|_| metrics.len() > 1).unwrap_or(order);
    let layers = top_layers(filter, rows, |rows| filter.meter.sum(order, rows).value());
    shares(filter, By::Scope, metrics, layers)
}

fn op_types(filter: &Filter, mut rows: Vec<NodeId>, most_rows: usize) -> Table {
    let metrics = [Metric::Macs, Metric::FloatOps];
    rows.retain(|&id| metrics.iter().any(|&metric| filter.meter.value(metric, id) != Amount::ZERO));
    let mut groups = by_op(filter.profile, rows);
    groups.retain(|group| filter.reaches_minimums(|metric| Some(filter.meter.sum(metric, &group.1))));
    sort(&mut groups, filter, filter.options.order_metric());
    shares(filter, By::Op, &metrics, with_others(groups, most_rows))
}

/// A row for each group, with a bar for the last figure.
fn shares(filter: &Filter, by: By, metrics: &[Metric], groups: Vec<(String, Vec<NodeId>)>) -> Table {
    let mut columns = vec![Column::new("name", by.heading(), Unit::Text)];
    columns.extend(metrics.iter().map(|metric| metric.column()));
    let last = metrics[metrics.len() - 1];
    columns[metrics.len()] = last.column().with_bar(groups.iter().map(|group| filter.meter.sum(last, &group.1)).sum());
    let mut table = Table::of_parts(by.table_key(), columns);
    for (name, rows) in groups {
        let figures = metrics.iter().map(|&metric| filter.meter.sum(metric, &rows).into());
        table.push([Cell::from(name)].into_iter().chain(figures));
    }
    table
}
