//! The `layers` report: what each layer is, holds and costs.

use regex::Regex;

use super::columns::Columns;
use super::overview::add_model_facts;
use super::tree::{Figures, LayerId, LayerTree, Line, Outline, ROOT};
use super::{formula, weights};
use crate::base::edges::{NodeId, NodeSet};
use crate::base::error::{Result, quoted};
use crate::profile::{Amount, Profile};
use crate::report::{Cell, Column, Layout, Report, Table, Unit, cells};
use crate::size::Dim;
use crate::tensor::Shape;
use crate::view::shared::filter::Filter;
use crate::view::shared::group::{By, group_in};
use crate::view::shared::idle::idle_patterns;
use crate::view::shared::options::Options;
use crate::view::shared::pick::picked;

/// How the layers are laid out.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Form {
    /// For reading: short names under the model's row, and repeated blocks once.
    Folded,
    /// The same with every block.
    Expanded,
    /// For a chart: paths, under the model's row.
    Rooted,
    /// For programs: paths, and no row for the model.
    Paths,
}

pub struct Request<'a> {
    pub form: Form,
    pub by: By,
    pub lists_weights: bool,
    /// Keeps the layers that have this anywhere in their path.
    pub pattern: Option<&'a Regex>,
}

pub fn report(profile: &Profile, options: &Options, request: &Request) -> Result<Report> {
    profile.require_costs_or_formulas()?;
    let (filter, tree) = (Filter::new(profile, options)?, LayerTree::new(profile));
    let mut report = Report { notes: idle_patterns(&filter), ..Report::of("layers", profile) };
    add_model_facts(&mut report, profile);
    let mut rows = picked(&filter);
    if let Some(pattern) = request.pattern {
        keep_matches(&tree, pattern, &mut rows);
        report.notes.extend(rows.is_empty().then(|| format!("no layer's path has {} in it", quoted(pattern.as_str()))));
    }
    let columns = Columns::new(profile, request.form);
    report.tables.push(match request.by {
        By::Scope => table(&filter, &tree, &rows, request.form, request.lists_weights),
        by => by_group(&filter, &tree, &rows, by, &columns),
    });
    let has_sum = request.by == By::Scope && request.form != Form::Paths;
    if rows.len() < profile.rows.len() && !has_sum {
        report.tables.push(matched(&filter, &rows, &columns));
    }
    if profile.has_formulas() {
        formula::conclude(&mut report, profile)?;
    }
    Ok(report)
}

fn keep_matches(tree: &LayerTree, pattern: &Regex, rows: &mut Vec<NodeId>) {
    let mut is_match = vec![false; tree.layers.len()];
    for (id, layer) in tree.layers.iter().enumerate().skip(1) {
        is_match[id] = is_match[layer.parent] || pattern.is_match(&layer.path);
    }
    rows.retain(|&row| is_match[tree.layer_of(row)]);
}

/// The tree of the layers that hold any of these rows.
pub(super) fn table(filter: &Filter, tree: &LayerTree, rows: &[NodeId], form: Form, lists_weights: bool) -> Table {
    let (profile, figures) = (filter.profile, tree.figures(filter.meter, rows));
    let is_shown = |id: LayerId| figures[id].nodes > 0 && filter.reaches_minimums(|metric| figures[id].get(metric));
    let (levels, order) = (filter.options.levels(), filter.options.order_metric());
    let mut lines =
        Outline { tree, figures: &figures, is_shown: &is_shown, levels, order, folds_repeats: form == Form::Folded }
            .lines();
    let top = usize::from(form == Form::Paths);
    lines.drain(..top);

    let is_picked = NodeSet::of(profile.rows.len(), rows);
    let columns = Columns::new(profile, form);
    let leading = [
        Column::new("name", "layer", Unit::Text),
        Column::text("type"),
        Column::new("output_shape", "output", Unit::Text),
    ];
    let mut table = Table::of_parts("layers", leading.into_iter().chain(columns.headings()).collect());
    let mut depths = Vec::new();
    for line in &lines {
        let (label, figures) = (name(tree, line, form), line.figures(&figures));
        let label = if line.depth == 0 && rows.len() < profile.rows.len() { "matched".into() } else { label };
        let output = line.layers.last().filter(|&&id| id != ROOT).and_then(|&id| tree.output(id));
        let leading = cells![&*label, type_name(tree, line), output.map(|output| shape(&output.shape, form))];
        let rows = line.rows(tree).filter(|&id| is_picked.has(id));
        table.push(leading.into_iter().chain(columns.cells(&figures, rows)));
        depths.push((line.depth - top) as u32);
        if lists_weights && !line.is_sequence {
            let prefix = if matches!(form, Form::Rooted | Form::Paths) { label + "/" } else { String::new() };
            add_weights(&mut table, filter, tree, line, &prefix, &columns);
            depths.resize(table.rows().len(), (line.depth - top + 1) as u32);
        }
    }
    Table { layout: Layout::Tree(depths), is_main: true, ..table }
}

/// A row for each weight of a line's layer, with its like in the repeated blocks.
fn add_weights(table: &mut Table, filter: &Filter, tree: &LayerTree, line: &Line, prefix: &str, columns: &Columns) {
    let weights: Vec<_> = line.layers.iter().map(|&id| weights::of_layer(tree, id)).collect();
    let times = if line.times > 1 { format!(" ×{}", line.times) } else { String::new() };
    for (at, &(name, row)) in weights[0].iter().enumerate() {
        let Some(weight) = &tree.profile.row(row).weight else { continue };
        let rows: Vec<NodeId> = weights.iter().filter_map(|own| Some(own.get(at)?.1)).collect();
        let leading = cells![format!("{prefix}{name}{times}"), weight.tensor.dtype, weight.tensor.shape.clone()];
        table.push(leading.into_iter().chain(columns.cells(&sum(filter, &rows), rows.into_iter())));
    }
}

fn name(tree: &LayerTree, line: &Line, form: Form) -> String {
    match (form, line.layers[0]) {
        (Form::Folded | Form::Expanded, _) | (_, ROOT) => line.label(tree),
        (Form::Rooted | Form::Paths, id) => tree.layers[id].path.clone(),
    }
}

/// People read `⌈height/2⌉` more easily than Python.
fn shape(shape: &Shape, form: Form) -> Cell {
    let Some(dims) = shape.dims().filter(|_| shape.is_symbolic() && form != Form::Paths) else {
        return shape.clone().into();
    };
    let size = |dim: &Dim| dim.readable().filter(|_| !dim.is_number()).unwrap_or_else(|| dim.to_string());
    format!("[{}]", dims.iter().map(size).collect::<Vec<_>>().join(",")).into()
}

fn type_name(tree: &LayerTree, line: &Line) -> &'static str {
    match line.layers[0] {
        ROOT => "",
        // A checkpoint has no ops to tell it by.
        _ if tree.profile.about.lacks_float_ops && !tree.profile.has_formulas() => "",
        _ if line.is_sequence => "block",
        id => tree.layers[id].type_name(),
    }
}

fn sum(filter: &Filter, rows: &[NodeId]) -> Figures {
    let mut figures = Figures::default();
    rows.iter().for_each(|&id| figures.add_row(filter.meter, id));
    figures
}

/// A row for each type of layer or of op, costliest first.
fn by_group(filter: &Filter, tree: &LayerTree, rows: &[NodeId], by: By, columns: &Columns) -> Table {
    let summed = |(name, rows): (_, Vec<NodeId>)| (name, sum(filter, &rows), rows);
    let mut groups: Vec<_> = group_in(tree, rows.iter().copied(), by, None).into_iter().map(summed).collect();
    let costs = |figures: &Figures| [figures.float_ops, figures.params, figures.activation_bytes];
    groups.retain(|(_, figures, _)| costs(figures) != [Amount::ZERO; 3]);
    groups.retain(|(_, figures, _)| filter.reaches_minimums(|metric| figures.get(metric)));
    groups.sort_by_cached_key(|(_, figures, rows)| {
        std::cmp::Reverse((formula::typical_cost(filter.profile, rows), figures.params.value()))
    });
    let name = Column::new("name", by.heading(), Unit::Text);
    let mut table = Table::of_parts(by.table_key(), [name].into_iter().chain(columns.headings()).collect());
    for (name, figures, rows) in groups {
        table.push([Cell::from(name)].into_iter().chain(columns.cells(&figures, rows.into_iter())));
    }
    table
}

/// The sum of what the filters leave, with its share of the model.
fn matched(filter: &Filter, rows: &[NodeId], columns: &Columns) -> Table {
    let name = Column::new("name", "in total", Unit::Text);
    let mut table = Table::new("matched", [name].into_iter().chain(columns.headings()).collect());
    table.push(cells!["matched"].into_iter().chain(columns.cells(&sum(filter, rows), rows.iter().copied())));
    table
}
