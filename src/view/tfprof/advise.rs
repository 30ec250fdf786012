//! tfprof's checks on a profile: idle accelerators, the slowest parts, and slow choices of op.

use std::collections::BTreeMap;

use crate::base::edges::NodeId;
use crate::base::error::Result;
use crate::profile::{Amount, Profile};
use crate::report::{Cell, Column, Layout, Report, Table, Unit, cells};
use crate::view::shared::arrange::{Arranged, arrange};
use crate::view::shared::filter::Filter;
use crate::view::shared::group::{by_op, sort};
use crate::view::shared::metric::Metric;
use crate::view::shared::options::{Options, OrderBy, Select, View};
use crate::view::shared::tree::Tree;

const TOP: usize = 3;
/// Frames deeper than this below the first fork are mostly TensorFlow's own.
const LEVELS: u32 = 4;
const LOW_UTILIZATION: f64 = 0.5;
const TIMES: [Metric; 3] = [Metric::CpuMicros, Metric::AcceleratorMicros, Metric::Micros];

pub fn report(profile: &Profile, options: &Options) -> Result<Report> {
    let mut report = Report { shows_totals: true, ..Report::of("advise", profile) };
    let mut findings =
        Table { is_main: true, ..Table::new("findings", ["check", "finding"].map(Column::text).to_vec()) };
    let scope_options = Options { max_depth: 2, ..by_time(View::Scope, 100, options) };
    let filter = Filter::new(profile, &scope_options)?;
    if profile.measured.steps.is_empty() {
        report.notes.push("the checks on time need run data; supply a RunMetadata file with --run-meta".into());
    } else {
        report.tables.extend(utilization(&filter, &mut findings));
        report.tables.push(slowest_ops(&filter));
        report.tables.push(slowest_rows(&filter, "slowest_scopes", "slowest scopes")?);
        add_slowest_code(&mut report, profile, options)?;
    }
    check_batch_norms(profile, &mut findings);
    check_layouts(profile, &mut findings);
    if findings.rows().len() == 0 {
        report.remarks.push("No check found anything to change.".into());
    }
    report.tables.insert(0, findings);
    Ok(report)
}

/// A view of the rows that took at least this long, slowest first.
fn by_time(view: View, least_micros: u128, options: &Options) -> Options {
    Options {
        view,
        minimums: vec![(Metric::Micros, least_micros)],
        order_by: OrderBy::Column(Select::Micros),
        select: vec![Select::Micros],
        max_depth: u64::MAX,
        ..options.clone()
    }
}

fn add_slowest_code(report: &mut Report, profile: &Profile, options: &Options) -> Result<()> {
    if profile.measured.has_traces() {
        let options = by_time(View::Code, 1000, options);
        report.tables.push(slowest_rows(&Filter::new(profile, &options)?, "slowest_code", "slowest code")?);
    } else {
        report.notes.push("the check on Python code needs traces; supply them with --op-log".into());
    }
    Ok(())
}

fn check_batch_norms(profile: &Profile, findings: &mut Table) {
    const FINDING: &str = "Batch normalisation is spelled out in many small ops. FusedBatchNorm is usually faster.";
    let is_fused = profile.ids().any(|id| profile.op(id).starts_with("FusedBatchNorm"));
    if !is_fused && profile.names.iter().any(|name| name.contains("BatchNorm")) {
        findings.push(cells!["batch norm", FINDING]);
    }
}

fn check_layouts(profile: &Profile, findings: &mut Table) {
    let count = profile.ids().filter(|&id| profile.row(id).is_channels_last && is_on_gpu(profile, id)).count();
    if count > 0 {
        let finding = format!("{count} nodes use the NHWC layout on a GPU, where NCHW can be faster.");
        findings.push(cells!["layout", finding]);
    }
}

fn is_on_gpu(profile: &Profile, id: NodeId) -> bool {
    profile.device(id).to_lowercase().contains("gpu")
}

/// Per GPU: its kernels' time over the span of its nodes' last steps.
fn utilization(filter: &Filter, findings: &mut Table) -> Option<Table> {
    let mut devices = BTreeMap::<&str, (i64, i64, u64)>::new();
    for id in filter.listed().filter(|&id| is_on_gpu(filter.profile, id)) {
        for span in filter.meter.executions(id).last().into_iter().flat_map(|run| &run.spans) {
            let (first, last, busy) = devices.entry(filter.profile.device(id)).or_insert((i64::MAX, 0, 0));
            (*first, *last) = (span.start.min(*first), span.end().max(*last));
            *busy = busy.saturating_add(if span.on_accelerator { span.micros } else { 0 });
        }
    }
    let mut table =
        Table::new("accelerators", vec![Column::text("device"), Column::new("utilization", "utilization", Unit::Real)]);
    for (device, &(first, last, busy)) in &devices {
        let share = busy as f64 / last.saturating_sub(first) as f64;
        if share < LOW_UTILIZATION {
            findings.push(cells![
                "utilization",
                format!(
                    "{device} is busy for only {:.0}% of the step. Look at the input pipeline and the batch size.",
                    share * 100.0
                )
            ]);
        }
        table.push(cells![*device, share]);
    }
    (!devices.is_empty()).then_some(table)
}

fn time_table(key: &'static str, heading: &str, whole: Amount) -> Table {
    let times =
        TIMES.map(|metric| if metric == Metric::Micros { metric.column().with_bar(whole) } else { metric.column() });
    Table::new(key, [Column::new("name", heading, Unit::Text)].into_iter().chain(times).collect())
}

fn slowest_ops(filter: &Filter) -> Table {
    let mut ops = by_op(filter.profile, filter.listed());
    sort(&mut ops, filter, Some(Metric::Micros));
    let whole = ops.iter().map(|(_, rows)| filter.meter.sum(Metric::Micros, rows)).sum();
    let mut table = time_table("slowest_ops", "slowest op types", whole);
    for (name, rows) in ops.iter().take(TOP) {
        table.push([Cell::from(*name)].into_iter().chain(TIMES.map(|metric| filter.meter.sum(metric, rows).into())));
    }
    table
}

/// Up to three rows a level, from where the tree first branches.
fn slowest_rows(filter: &Filter, key: &'static str, heading: &str) -> Result<Table> {
    let tree = Tree::build(filter)?;
    let arranged: Arranged = arrange(&tree, filter);
    let deepest = arranged.shown.iter().map(|row| row.1).max().unwrap_or(0);
    let is_fork = |depth| arranged.shown.iter().filter(|row| row.1 == depth).count() > 1;
    let top =
        if filter.options.view == View::Code { (1..=deepest).find(|&depth| is_fork(depth)).unwrap_or(1) } else { 1 };
    let mut table = time_table(key, heading, arranged.total(Metric::Micros, 0));
    // `ranks` has the place among its siblings of each row on the way down to the present one.
    let (mut depths, mut ranks) = (Vec::new(), Vec::new());
    for &(node, depth) in arranged.shown.iter().filter(|row| (top..top + LEVELS).contains(&row.1)) {
        let level = (depth - top) as usize;
        ranks.resize(level + 1, 0);
        ranks[level] += 1;
        if ranks.iter().all(|&rank| rank <= TOP) {
            let times = TIMES.map(|metric| arranged.total(metric, node as usize).into());
            table.push([Cell::from(&*tree.nodes[node as usize].name)].into_iter().chain(times));
            depths.push(level as u32);
        }
    }
    table.layout = Layout::Tree(depths);
    Ok(table)
}
