//! The op view: a row per op type, with running sums.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use super::columns::{devices, empty_table, input_shapes};
use crate::base::edges::NodeId;
use crate::base::units;
use crate::profile::Amount;
use crate::report::{Cell, Layout, Table, Unit};
use crate::view::shared::filter::Filter;
use crate::view::shared::group::{Group, by_op, sort};
use crate::view::shared::metric::Metric;
use crate::view::shared::options::Select;

/// For each row, its figure plus those of all later rows.
fn running_sums(filter: &Filter, ops: &[Group], metric: Metric) -> Vec<Amount> {
    let mut sums = vec![Amount::ZERO; ops.len() + 1];
    for (index, (_, rows)) in ops.iter().enumerate().rev() {
        sums[index] = sums[index + 1] + filter.meter.sum(metric, rows);
    }
    sums
}

fn all_running_sums(filter: &Filter, ops: &[Group]) -> BTreeMap<Metric, Vec<Amount>> {
    filter.options.metrics().into_iter().map(|metric| (metric, running_sums(filter, ops, metric))).collect()
}

pub fn table(filter: &Filter) -> Table {
    let (options, selected) = (filter.options, filter.options.columns());
    let mut ops = by_op(filter.profile, filter.listed());
    sort(&mut ops, filter, options.order_metric());
    let mut sums = all_running_sums(filter, &ops);
    let listed = ops.iter().enumerate().skip_while(|(_, op)| !options.start.matches(op.0));
    let listed =
        listed.take((options.max_depth as usize).saturating_add(1)).take_while(|(_, op)| !options.trim.matches(op.0));
    let is_shown = |(index, (name, rows)): &(usize, &Group)| {
        let figure =
            |metric| Some(if metric == Metric::Runs { Amount::from(rows.len() as u64) } else { sums[&metric][*index] });
        filter.is_named(name, rows) && filter.reaches_minimums(figure)
    };
    let mut shown: Vec<usize> = listed.filter(is_shown).map(|(index, _)| index).collect();
    if options.displayed_only {
        ops = shown.iter().map(|&index| ops[index].clone()).collect();
        (shown, sums) = ((0..ops.len()).collect(), all_running_sums(filter, &ops));
    }

    let mut table = empty_table(filter, |metric| sums[&metric][0]);
    table.layout = Layout::Ranking;
    for index in shown {
        let (name, rows) = &ops[index];
        let cells = |&select: &Select| match (select, select.metric()) {
            (_, Some(metric)) => vec![ranked(filter.meter.sum(metric, rows), &sums[&metric], index, metric)],
            (Select::Device, _) => vec![Cell::texts(devices(filter, rows))],
            (Select::OpTypes, _) => vec![Cell::texts(filter.types(rows))],
            (Select::Occurrence, _) => vec![filter.meter.sum(Metric::Runs, rows).into(), rows.len().into()],
            (Select::InputShapes, _) => vec![signatures(filter, rows)],
            _ => vec![Cell::Empty],
        };
        table.push([Cell::from(*name)].into_iter().chain(selected.iter().flat_map(cells)));
    }
    table
}

fn ranked(own: Amount, sums: &[Amount], index: usize, metric: Metric) -> Cell {
    let is_blank = if metric.column().unit == Unit::Bytes { own } else { sums[index] }.value() == 0;
    let share = |part: Amount| if is_blank { 0.0 } else { 100.0 * part.value() as f64 / sums[0].value() as f64 };
    Cell::Ranked(own, share(sums[index]), share(own))
}

/// A line for each distinct list of input shapes: most runs first, then by text.
fn signatures(filter: &Filter, rows: &[NodeId]) -> Cell {
    let mut by_shapes = BTreeMap::<String, Vec<NodeId>>::new();
    rows.iter().for_each(|&id| by_shapes.entry(input_shapes(filter, id).join(",\t")).or_default().push(id));
    let mut lines: Vec<_> = by_shapes
        .iter()
        .map(|(shapes, rows)| (Reverse(filter.meter.sum(Metric::Runs, rows).value()), shapes, rows))
        .collect();
    lines.sort();
    let line = |(Reverse(runs), shapes, rows): (_, &String, &Vec<NodeId>)| {
        let time = units::micros(filter.meter.sum(Metric::Micros, rows).value());
        format!("input_type: {shapes}\t(run*{runs}|defined*{})\texec_time: {time}", rows.len())
    };
    Cell::Texts(lines.into_iter().map(line).collect())
}
