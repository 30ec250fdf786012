//! The least time that a device needs for each layer: bound by its arithmetic or by its memory.

use std::collections::BTreeMap;

use super::devices::Device;
use crate::base::edges::NodeId;
use crate::base::error::{Result, bail};
use crate::profile::{Amount, Profile};
use crate::report::{Cell, Chart, Column, Report, Roof, Table, Unit, cells};
use crate::tensor::DType;
use crate::view::layers::tree::LayerTree;
use crate::view::shared::filter::Filter;
use crate::view::shared::group::{By, Group, group_in, sort};
use crate::view::shared::idle::idle_patterns;
use crate::view::shared::metric::Metric;
use crate::view::shared::options::Options;
use crate::view::shared::pick::picked;

const LEFT_OUT: &str = "Each node reads its inputs and writes its outputs once, at peak rates. \
                        Left out: fusion, caches, launch overhead and fast convolution algorithms.";

/// The type that a node computes in.
fn working_dtype(profile: &Profile, id: NodeId) -> DType {
    let inputs = profile.edges.inputs(id).iter().filter_map(|&port| profile.tensor(port));
    inputs
        .chain(profile.outputs(id))
        .map(|tensor| tensor.dtype)
        .find(|dtype| dtype.can_be_weight())
        .unwrap_or(DType::F32)
}

/// The type that most of a model's FLOPs are in.
pub fn main_dtype(profile: &Profile) -> DType {
    let mut flops = BTreeMap::<DType, u128>::new();
    for id in profile.ids() {
        *flops.entry(working_dtype(profile, id)).or_default() += profile.row(id).float_ops.value();
    }
    flops.into_iter().max_by_key(|entry| entry.1).map_or(DType::F32, |entry| entry.0)
}

/// One for each rate that these rows compute at, starting with that of the model's main type.
fn roofs(profile: &Profile, device: &Device, main: DType, rows: &[NodeId]) -> Vec<Roof> {
    let working = rows.iter().filter(|&&id| profile.row(id).float_ops != Amount::ZERO);
    let mut roofs: Vec<Roof> = Vec::new();
    for dtype in [main].into_iter().chain(working.map(|&id| working_dtype(profile, id))) {
        let peak = device.peak(dtype);
        if roofs.iter().all(|roof| roof.peak != peak) {
            roofs.push(Roof { dtype: dtype.name(), peak });
        }
    }
    roofs
}

struct Load {
    flops: Amount,
    bytes: Amount,
    seconds: f64,
    /// The seconds of the nodes that are bound by their arithmetic.
    computing: f64,
}

impl Load {
    fn of(filter: &Filter, device: &Device, rows: &[NodeId]) -> Self {
        let (mut computing, mut moving) = (0.0, 0.0);
        for &id in rows {
            let figure = |metric| filter.meter.value(metric, id).value() as f64;
            let compute = figure(Metric::FloatOps) / device.peak(working_dtype(filter.profile, id));
            let memory = figure(Metric::MovedBytes) / device.bandwidth;
            if compute > memory { computing += compute } else { moving += memory }
        }
        let [flops, bytes] = [Metric::FloatOps, Metric::MovedBytes].map(|metric| filter.meter.sum(metric, rows));
        Self { flops, bytes, seconds: computing + moving, computing }
    }

    fn cells(&self, name: &str) -> [Cell; 7] {
        let is_exact = self.flops.is_exact() && self.bytes.is_exact();
        let bound = if self.computing > self.seconds - self.computing { "compute" } else { "memory" };
        let intensity = self.flops.value() as f64 / self.bytes.value() as f64;
        cells![
            name,
            self.flops,
            self.bytes,
            is_exact.then_some(intensity),
            is_exact.then_some(bound),
            is_exact.then_some(self.computing / self.seconds),
            (is_exact || self.seconds > 0.0).then_some(self.seconds)
        ]
    }
}

fn columns(heading: &str) -> Vec<Column> {
    vec![
        Column::new("name", heading, Unit::Text),
        Metric::FloatOps.column(),
        Metric::MovedBytes.column(),
        Column::new("intensity", "FLOPs/byte", Unit::Real),
        Column::new("bound", "bound by", Unit::Text),
        Column::new("compute_share", "compute-bound time", Unit::Share).for_pages(),
        Column::new("seconds", "least time", Unit::Seconds),
    ]
}

pub fn report(profile: &Profile, options: &Options, device: &Device, by: By) -> Result<Report> {
    profile.require_costs()?;
    if profile.memory.is_none() {
        bail!("a {} holds no graph to estimate traffic from; name the model itself", profile.about.format);
    }
    let filter = Filter::new(profile, options)?;
    let mut rows = picked(&filter);
    rows.retain(|&id| profile.row(id).float_ops + profile.row(id).moved_bytes != Amount::ZERO);
    let (total, dtype) = (Load::of(&filter, device, &rows), main_dtype(profile));
    let chart = Chart::Roofline { roofs: roofs(profile, device, dtype, &rows), bandwidth: device.bandwidth };
    let tree = LayerTree::new(profile);
    let loads = loads(&filter, device, group_in(&tree, rows, by, options.levels()));

    let mut report = Report { shows_totals: true, notes: idle_patterns(&filter), ..Report::of("roofline", profile) };
    add_device_facts(&mut report, device, dtype);
    let parts = Table { chart: Some(chart), is_main: true, ..parts(by, &loads, &total) };
    report.tables = vec![whole_step(&total), parts];
    report.remarks.push(LEFT_OUT.into());
    Ok(report)
}

/// Those that reach the minimums, in the order asked for. By time means by the least time, since none is measured.
fn loads<'a>(filter: &Filter, device: &Device, mut groups: Vec<Group<'a>>) -> Vec<(&'a str, Load)> {
    groups.retain(|(_, rows)| filter.reaches_minimums(|metric| Some(filter.meter.sum(metric, rows))));
    let order = filter.options.order_metric();
    let is_by_time = order == Some(Metric::Micros);
    sort(&mut groups, filter, order.filter(|_| !is_by_time));
    let mut loads: Vec<_> = groups.iter().map(|(name, rows)| (*name, Load::of(filter, device, rows))).collect();
    if is_by_time {
        loads.sort_by(|(_, a), (_, b)| b.seconds.total_cmp(&a.seconds));
    }
    loads
}

fn add_device_facts(report: &mut Report, device: &Device, dtype: DType) {
    report.add_fact(Column::text("device"), device.name);
    report.add_fact(Column::new("peak_flops", format!("peak in {}", dtype.name()), Unit::FlopRate), device.peak(dtype));
    report.add_fact(Column::new("bandwidth", "bandwidth", Unit::ByteRate), device.bandwidth);
    report.add_fact(Column::new("memory_bytes", "memory", Unit::Bytes), device.memory);
    report.add_fact(Column::text("source"), device.source);
}

fn whole_step(total: &Load) -> Table {
    let mut table = Table::new("step", columns("in total"));
    table.push(total.cells("step"));
    table
}

fn parts(by: By, loads: &[(&str, Load)], total: &Load) -> Table {
    let mut columns = columns(by.heading());
    columns.push(Column::new("share", "share", Unit::Share));
    let mut table = Table::of_parts("layers", columns);
    for (name, load) in loads {
        table.push(load.cells(name).into_iter().chain(cells![load.seconds / total.seconds]));
    }
    table
}
