//! Cost as formulas in the open sizes.

use super::overview::{TOP_ROWS, add_model_facts};
use super::top::top_layers;
use super::tree::LayerTree;
use crate::base::edges::NodeId;
use crate::base::error::{Result, bail};
use crate::base::limits;
use crate::base::units::grouped;
use crate::profile::{Formula, Formulas, Profile};
use crate::report::{Column, Report, Table, Unit, cells};
use crate::size::{Count, Guard, Sizes, Symbol};
use crate::view::shared::filter::Filter;
use crate::view::shared::group::{By, group_in, with_others};
use crate::view::shared::idle::idle_patterns;
use crate::view::shared::options::Options;
use crate::view::shared::pick::picked;

/// The size at which rows are put in order of cost.
const TYPICAL_SIZE: i64 = 256;

pub fn report(profile: &Profile, options: &Options, by: Option<By>) -> Result<Report> {
    let totals = totals(profile)?;
    let filter = Filter::new(profile, options)?;
    let mut report = Report { shows_totals: true, notes: idle_patterns(&filter), ..Report::of("formula", profile) };
    add_model_facts(&mut report, profile);
    let mut figures = work(&totals);
    figures.push(cells!["activation bytes", totals.activation_bytes]);
    report.tables.push(Table { is_main: by.is_none(), ..figures });
    if let Some(by) = by {
        report
            .tables
            .push(Table { is_main: true, ..breakdown(&filter, "breakdown", by, costliest(&filter, by, usize::MAX)) });
    }
    add_conditions(&mut report, totals);
    Ok(report)
}

/// Ends the summary of a model whose costs are no numbers. A `tree` takes the place of the top layers.
pub(super) fn summarised(mut report: Report, filter: &Filter, mut tree: Option<Table>) -> Result<Report> {
    let totals = totals(filter.profile)?;
    report.tables.push(work(&totals));
    let layers = top_layers(filter, &picked(filter), |rows| typical_cost(filter.profile, rows));
    for (by, groups) in [(By::Scope, layers), (By::Op, costliest(filter, By::Op, TOP_ROWS))] {
        let mut table = breakdown(filter, by.table_key(), by, groups);
        // Two formulas in a row do not fit on a screen.
        table.columns[1] = table.columns[1].clone().data_only();
        report.tables.push(tree.take().unwrap_or(table));
    }
    conclude(&mut report, filter.profile)?;
    Ok(report)
}

/// Says where a report's formulas hold, and how to get numbers.
pub(super) fn conclude(report: &mut Report, profile: &Profile) -> Result<()> {
    let about = &profile.about;
    report.shows_totals = true;
    report.remarks.extend(about.refusal.iter().filter(|_| !about.loses_symbols).map(ToString::to_string));
    add_conditions(report, totals(profile)?);
    Ok(())
}

/// An error if the model has no formula.
pub fn totals(profile: &Profile) -> Result<Formulas> {
    profile.require_costs_or_formulas()?;
    if profile.about.lacks_float_ops {
        bail!("it holds no graph, so it has no formula; name the model itself");
    }
    let totals = profile.total_formulas();
    if totals.macs.is_too_large() || totals.float_ops.is_too_large() {
        bail!(
            "there is no formula within the limit of {} terms; give some sizes with --size NAME=N or --input NAME=SIZES",
            limits::FORMULA_TERMS
        );
    }
    Ok(totals)
}

fn work(totals: &Formulas) -> Table {
    let columns = vec![Column::new("name", "per step", Unit::Text), Column::text("formula")];
    let mut table = Table { is_main: true, ..Table::new("figures", columns) };
    table.push(cells!["MACs", totals.macs]);
    table.push(cells!["FLOPs", totals.float_ops]);
    table
}

/// Says how the cost grows, and where the formulas hold.
fn add_conditions(report: &mut Report, totals: Formulas) {
    let mut remarks = Vec::from_iter(growth("MACs", totals.macs).or_else(|| growth("FLOPs", totals.float_ops)));
    if !totals.guards.is_empty() {
        let guards: Vec<String> = totals.guards.iter().map(Guard::readable).collect();
        remarks.push(format!("the formulas hold where {}", guards.join(", ")));
    }
    report.remarks.splice(0..0, remarks);
    report.model.iter_mut().for_each(|(_, about)| about.allow_open_inputs());
    report.formulas = Some(totals);
}

fn growth(figure: &str, formula: Formula) -> Option<String> {
    let growth = formula.best().growth()?;
    let mut text = format!("{figure} grow as {}", growth.order);
    if let Some((names, size)) = growth.leads_from {
        text.push_str(&format!(", which leads from {} = {}", names.join(" = "), grouped(size as u128)));
    }
    Some(text)
}

/// The groups that cost anything, costliest first. Those past `most_rows` are summed in one row.
fn costliest(filter: &Filter, by: By, most_rows: usize) -> Vec<(String, Vec<NodeId>)> {
    let (profile, tree) = (filter.profile, LayerTree::new(filter.profile));
    let mut groups = group_in(&tree, picked(filter), by, filter.options.levels());
    groups.retain(|group| profile.formulas_of(&group.1).float_ops.exact() != Some(Count::ZERO));
    groups.sort_by_cached_key(|group| std::cmp::Reverse(typical_cost(profile, &group.1)));
    with_others(groups, most_rows)
}

fn breakdown(filter: &Filter, key: &'static str, by: By, groups: Vec<(String, Vec<NodeId>)>) -> Table {
    let columns = vec![
        Column::new("name", by.heading(), Unit::Text),
        Column::new("macs", "MACs", Unit::Text),
        Column::new("float_ops", "FLOPs", Unit::Text),
        Column::text("activation_bytes").data_only(),
    ];
    let mut table = Table::new(key, columns);
    for (name, rows) in groups {
        let figures = filter.profile.formulas_of(&rows);
        table.push(cells![name, figures.macs, figures.float_ops, figures.activation_bytes]);
    }
    table
}

/// The FLOPs of some rows, to put them in order by.
pub(super) fn typical_cost(profile: &Profile, rows: &[NodeId]) -> u128 {
    let count = profile.formulas_of(rows).float_ops.best();
    let size = |symbol: Symbol| (symbol.name().to_owned(), TYPICAL_SIZE.max(symbol.range().0 as i64));
    count.evaluate(&count.symbols().into_iter().map(size).collect::<Sizes>()).map_or(0, i128::unsigned_abs)
}
