//! The columns of tfprof's views, and the cells of its trees.

use std::collections::BTreeSet;

use super::values;
use crate::base::edges::NodeId;
use crate::profile::Amount;
use crate::report::{Cell, Column, Layout, Place, Summing, Table};
use crate::tensor::Shape;
use crate::view::shared::arrange::{Arranged, own};
use crate::view::shared::filter::Filter;
use crate::view::shared::metric::Metric;
use crate::view::shared::options::{Select, View};
use crate::view::shared::tree::{GRAPH_TYPE, Node, SCOPE_TYPE, Tree};

/// The table columns that one selected column makes.
fn columns(filter: &Filter, select: Select) -> Vec<Column> {
    let view = filter.options.view;
    let labelled = |key: &str, heading, place| {
        let mut column = Column::text(key);
        (column.tfprof.heading, column.tfprof.place) = (heading, place);
        column
    };
    let figure = |metric: Metric| {
        let mut column = filter.meter.column(metric);
        column.tfprof.suffix = match metric {
            Metric::Variables => " params",
            Metric::FloatOps if view == View::Op => " float_ops",
            Metric::FloatOps => " flops",
            Metric::Macs => " macs",
            _ => "",
        };
        column
    };
    const OCCURRENCE: &str = "op occurrence (run|defined)";
    match select {
        Select::Params if !matches!(view, View::Op | View::Code) => {
            vec![labelled("shape", "", Place::Cell), figure(Metric::Variables)]
        }
        Select::Device => vec![labelled("devices", "assigned devices", Place::Cell)],
        Select::OpTypes => vec![labelled("op_types", "op types", Place::Cell)],
        Select::Occurrence if view == View::Code => vec![labelled("occurrence", OCCURRENCE, Place::Cell)],
        Select::Occurrence => {
            let (mut runs, mut nodes) = (figure(Metric::Runs), figure(Metric::Nodes));
            nodes.tfprof.place = Place::Joined;
            if view == View::Op {
                runs.tfprof.heading = OCCURRENCE;
            }
            vec![runs, nodes]
        }
        Select::InputShapes => {
            vec![labelled("input_shapes", "input shapes", if view == View::Op { Place::Below } else { Place::Cell })]
        }
        Select::TensorValue => vec![labelled("tensor_value", "", Place::Below)],
        _ => select.metric().map(figure).into_iter().collect(),
    }
}

/// `3x3x16`, with a scalar as `1`.
pub fn shape_text(shape: &Shape) -> Option<String> {
    shape.joined("x").map(|sizes| if sizes.is_empty() { "1".into() } else { sizes })
}

/// `0:2x3` for each input.
pub fn input_shapes(filter: &Filter, id: NodeId) -> Vec<String> {
    let text = |(slot, shape): (usize, &Shape)| format!("{slot}:{}", shape_text(shape).as_deref().unwrap_or("unknown"));
    filter.profile.input_shapes(id).iter().enumerate().map(text).collect()
}

pub fn devices<'a>(filter: &Filter<'a>, rows: &[NodeId]) -> BTreeSet<&'a str> {
    rows.iter().map(|&id| filter.profile.device(id)).collect()
}

/// `whole` gives the figure that share bars are measured against.
pub fn empty_table(filter: &Filter, whole: impl Fn(Metric) -> Amount) -> Table {
    let main = filter.options.main_metric();
    let barred = |column: Column| match main {
        Some(metric) if metric.key() == column.key => column.with_bar(whole(metric)),
        _ => column,
    };
    let selected = filter.options.columns().into_iter().flat_map(|select| columns(filter, select)).map(barred);
    let summing = if filter.options.view == View::Graph { Summing::Own } else { Summing::Rows };
    Table { summing, ..Table::new("rows", [Column::text("name")].into_iter().chain(selected).collect()) }
}

pub fn tree_table(tree: &Tree, arranged: &Arranged, filter: &Filter) -> Table {
    let selected = filter.options.columns();
    let mut table = empty_table(filter, |metric| arranged.total(metric, 0));
    let mut row = Vec::new();
    for &(index, _) in &arranged.shown {
        let node = &tree.nodes[index as usize];
        let rolled = |metric| {
            Cell::Rolled(node.is_accounted.then(|| own(filter, node, metric)), arranged.total(metric, index as usize))
        };
        row.push(Cell::from(&*node.name));
        selected.iter().for_each(|&select| push_cells(&mut row, filter, node, select, rolled));
        table.push(row.drain(..));
    }
    table.layout = Layout::Tree(arranged.shown.iter().map(|shown| shown.1).collect());
    table
}

fn push_cells(row: &mut Vec<Cell>, filter: &Filter, node: &Node, select: Select, rolled: impl Fn(Metric) -> Cell) {
    let (profile, view) = (filter.profile, filter.options.view);
    let single = node.rows.first().copied().filter(|_| view != View::Code);
    match select {
        Select::Params if view != View::Code => {
            let weight = single.and_then(|id| profile.row(id).weight.as_deref());
            row.extend([weight.and_then(|weight| shape_text(&weight.tensor.shape)).into(), rolled(Metric::Variables)]);
        }
        Select::Device => {
            let devices = devices(filter, &node.rows);
            let is_omitted = devices.is_empty() || view != View::Code && devices.contains("");
            row.push(if is_omitted { Cell::Empty } else { Cell::texts(devices) });
        }
        Select::OpTypes if node.rows.is_empty() && view != View::Code => {
            row.push(Cell::texts([if view == View::Graph { GRAPH_TYPE } else { SCOPE_TYPE }]))
        }
        Select::OpTypes => row.push(Cell::texts(filter.types(&node.rows))),
        Select::Occurrence if view == View::Code => row.push("occurrence N/A in code view".into()),
        Select::Occurrence => row.extend([rolled(Metric::Runs), rolled(Metric::Nodes)]),
        Select::InputShapes if view == View::Code => row.push("input_shapes N/A in code view".into()),
        Select::InputShapes => row.push(Cell::Texts(single.map(|id| input_shapes(filter, id)).unwrap_or_default())),
        Select::TensorValue => {
            row.push(single.and_then(|id| values::text(profile.measured.extra(id)?.stored.as_ref()?)).into())
        }
        _ => row.extend(select.metric().map(rolled)),
    }
}
