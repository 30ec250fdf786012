//! What was added, removed and changed between two models. The rows add up to the whole difference.

mod align;
mod change;
mod part;
mod totals;

use std::cmp::Reverse;

use change::{Change, Status};
use part::Part;

use super::basis::Per;
use super::remarks::add_remarks;
use super::subject::{METRICS, Subject};
use crate::base::error::Result;
use crate::op::Kind;
use crate::profile::Amount;
use crate::report::{Cell, Chart, Column, Report, Table, Unit, cells};
use crate::view::shared::filter::Filter;
use crate::view::shared::group::By;
use crate::view::shared::metric::Metric;

/// Takes the old subject and the new.
pub fn diff(subjects: &[Subject], by: By, per: Per) -> Result<Report> {
    let (old, new) = (&subjects[0], &subjects[1]);
    let joins_attention = part::has_fused_attention(old) != part::has_fused_attention(new);
    let mut parts = [old, new].map(|subject| Part::all(subject, by, joins_attention));
    // The first release had other rules for what is trainable and for the peak, which would show as changes.
    let is_like_release = old.profile().about.is_first_release == new.profile().about.is_first_release;
    if !is_like_release {
        parts.iter_mut().flatten().for_each(|part| part.costs.trainable = Amount::ZERO);
    }
    let changes = changes([old, new], [&parts[0], &parts[1]], by);
    // From the layers, so that the rows add up to them although each was rounded.
    let costs = parts.each_ref().map(|parts| parts.iter().map(|part| part.costs).sum());
    let mut totals = totals::of_size(costs);
    if is_like_release {
        totals.extend(totals::of_use(costs, [old.profile(), new.profile()]));
    }

    let mut report = Report::new("diff");
    report.subject = format!("{} → {}", old.label, new.label);
    report.verdict = Some(totals::verdict(&totals, &changes, by.heading()));
    report.add_fact(Column::text("old"), old.label);
    report.add_fact(Column::text("new"), new.label);
    report.remarks.extend(changes.is_empty().then(|| "No layer differs.".to_owned()));
    report.tables = vec![change_table(&arranged(changes, &old.filter)), totals::table(&totals)];
    report.remarks.push(per.describe(old.profile().about.settings.phase));
    if !is_like_release {
        report.remarks.push("A report of 0.1.0 has no trainability or peak memory to compare; store it again.".into());
    }
    let [before, now] = [old, new].map(input_shapes);
    if before != now {
        report.remarks.push(format!("The inputs differ: {before} before, {now} now."));
    }
    add_remarks(&mut report, subjects, |_| true)?;
    Ok(report)
}

fn changes<'a>(subjects: [&Subject; 2], parts: [&'a [Part<'a>]; 2], by: By) -> Vec<Change> {
    let partners = if by == By::Scope { align::by_structure(parts) } else { align::by_name(parts) };
    let pairs = parts[1].iter().zip(&partners[1]).filter_map(|(new, &old)| Some((&parts[0][old?], new)));
    let mut changes: Vec<Change> = pairs.filter_map(|(old, new)| Change::between(old, new)).collect();
    for side in 0..2 {
        changes.extend(change::unpaired(side, subjects[side].tree(), parts[side], &partners[side]));
    }
    if by == By::Scope && subjects[0].filter.options.levels().is_none() {
        change::merge_alike(changes)
    } else {
        changes
    }
}

/// Largest first, with what the minimums hide in a last row.
fn arranged(changes: Vec<Change>, filter: &Filter) -> Vec<Change> {
    let is_large = |change: &Change| filter.reaches_minimums(|metric| change.size(metric).map(Amount::new));
    let (mut changes, small): (Vec<_>, Vec<_>) = changes.into_iter().partition(is_large);
    if let Some(metric) = filter.options.order_metric() {
        changes
            .sort_by_key(|change| Reverse([metric, Metric::Params, Metric::WeightBytes].map(|each| change.size(each))));
    }
    if !small.is_empty() {
        let all = Change::merged("(below the minimums)".into(), &small);
        changes.push(Change { status: Status::Other, kind: None, details: String::new(), ..all });
    }
    changes
}

/// In an order that their names, which differ between formats, have no part in.
fn input_shapes(subject: &Subject) -> String {
    let mut shapes: Vec<String> =
        subject.profile().about.inputs.values().map(|input| input.shape.to_string()).collect();
    shapes.sort();
    shapes.join(" ")
}

fn change_table(changes: &[Change]) -> Table {
    let mut columns = ["name", "status", "type"].map(Column::text).to_vec();
    columns.push(Column::new("layers", "layers", Unit::Integer));
    columns.extend(["old_name", "old_shapes", "new_shapes", "details"].map(|key| Column::text(key).data_only()));
    columns.push(Column::new("", "what", Unit::Text));
    let changes_types =
        changes.iter().any(|change| !change.details.is_empty() && change.size(Metric::WeightBytes) > Some(0));
    let figure = |metric: Metric| match metric {
        Metric::WeightBytes if !changes_types => metric.column().data_only(),
        _ => metric.column(),
    };
    columns.extend(METRICS.map(figure));
    columns.push(Column::new("trainable_params", "trainable", Unit::Count).data_only());
    let chart = Some(Chart::Bars { values: vec!["float_ops".into(), "params".into()] });
    let mut table = Table { chart, ..Table::of_parts("changes", columns) };
    for change in changes {
        let Change { name, status, kind, layers, old_name, sides: [old, new], shapes, details } = change;
        let mut row = cells![&**name, <&str>::from(status), kind.map(Kind::name), *layers, old_name.clone()].to_vec();
        row.extend(cells![&*shapes[0], &*shapes[1], &**details, what(change)]);
        row.extend((0..METRICS.len()).map(|at| Cell::change(old.figures[at], new.figures[at])));
        row.push(Cell::change(old.trainable, new.trainable));
        table.push(row);
    }
    table
}

/// The details, and the shapes unless those say nothing of the change.
fn what(change: &Change) -> String {
    let is_resized =
        [Metric::Params, Metric::Macs, Metric::FloatOps].iter().any(|&metric| change.size(metric) > Some(0));
    let shapes = match &change.shapes {
        _ if !is_resized && !change.details.is_empty() => String::new(),
        [old, new] if old.is_empty() || new.is_empty() || old == new => old.max(new).clone(),
        [old, new] => format!("{new} (was {old})"),
    };
    let words: Vec<&str> = [&*shapes, &*change.details].into_iter().filter(|words| !words.is_empty()).collect();
    words.join(", ")
}
