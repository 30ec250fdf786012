//! Where one node's numbers come from.

use std::cmp::Reverse;

use crate::base::edges::NodeId;
use crate::base::error::{Result, bail, listed, quoted};
use crate::profile::settings::Rules;
use crate::profile::{Amount, Profile, Row, Tensor};
use crate::report::{Cell, Column, Report, Table, Unit, cells};
use crate::view::shared::metric::Metric;

fn find(profile: &Profile, name: &str) -> Result<NodeId> {
    let name = name.trim_end_matches(":0");
    if let Some(id) = profile.names.find(name) {
        return Ok(id);
    }
    let needle = name.to_lowercase();
    let mut similar: Vec<NodeId> = profile.ids().collect();
    similar.retain(|&id| profile.name(id).to_lowercase().contains(&needle));
    if similar.is_empty() {
        bail!("no node is named {}; `graphprof nodes` lists them", quoted(name));
    }
    let cost = |id: NodeId| (profile.row(id).float_ops + profile.row(id).params()).value();
    similar.sort_by_key(|&id| (Reverse(cost(id)), profile.name(id)));
    bail!("no node is named {}; similar are {}", quoted(name), listed(similar.iter().map(|&id| profile.name(id))))
}

pub fn report(profile: &Profile, name: &str) -> Result<Report> {
    let id = find(profile, name)?;
    let mut report = Report { shows_totals: true, ..Report::of("explain", profile) };
    describe(&mut report, profile, id);
    add_figures(&mut report, profile, profile.row(id));
    report.tables.push(tensors(profile, id));
    Ok(report)
}

/// What the node is, where it lies, and why it does or does not count.
fn describe(report: &mut Report, profile: &Profile, id: NodeId) {
    let row = profile.row(id);
    let mut say = |key: &str, text: &str| {
        if !text.is_empty() {
            report.add_fact(Column::text(key), text);
        }
    };
    say("node", profile.name(id));
    say("op", profile.op(id));
    say("device", profile.device(id));
    say("layer", profile.layers().name(id));
    say("phase", row.phase.name());
    say("formula", row.formula);
    let contexts = std::iter::successors(row.context, |&context| profile.contexts[context as usize].outer);
    let contexts: Vec<String> = contexts.map(|context| profile.contexts[context as usize].to_string()).collect();
    say("context", &contexts.join("; "));
    say("does_not_run", &row.idle.map(|why| why.to_string()).unwrap_or_default());
    if let Some(why) = row.no_weight.filter(|_| row.runs != Amount::ZERO) {
        say("verdict", &format!("not a weight: {why}"));
    }
    if let Some(weight) = &row.weight {
        say("weight", &format!("{}: {}", weight.class.name(), weight.reason));
    }
}

fn add_figures(report: &mut Report, profile: &Profile, row: &Row) {
    let about = &profile.about;
    if let Some(weight) = &row.weight {
        report.add_fact(Column::new("elements", "elements", Unit::Count), weight.elements());
        report.add_fact(Column::new("bytes", "size", Unit::Bytes), weight.bytes());
    }
    report.add_fact(Column::new("runs", "runs in a step", Unit::Integer), row.runs);
    let macs = (!about.lacks_macs).then_some((Metric::Macs, row.macs));
    let float_ops = (!about.lacks_float_ops).then_some((Metric::FloatOps, row.float_ops));
    for (metric, amount) in macs.into_iter().chain(float_ops) {
        let column = metric.column();
        if row.runs.value() > 1 && about.rules == Rules::Default {
            let (key, heading) = (format!("{}_per_run", column.key), format!("{} a run", column.heading));
            report.add_fact(Column::new(key, heading, Unit::Count), amount.divided(row.runs.value()));
        }
        report.add_fact(column, amount);
    }
    if row.macs != Amount::ZERO && about.rules == Rules::Default {
        report.remarks.push("FLOPs are 2 × MACs, plus any that the formula adds.".into());
    }
}

fn tensors(profile: &Profile, id: NodeId) -> Table {
    let mut table = Table::new("tensors", ["tensor", "dtype", "shape", "from"].map(Column::text).to_vec());
    for (slot, &port) in profile.edges.inputs(id).iter().enumerate() {
        let Tensor { dtype, shape } = profile.tensor(port).cloned().unwrap_or_default();
        let source = format!("{}:{}", profile.name(port.node), port.index);
        table.push(cells![format!("input {slot}"), dtype, shape, source]);
    }
    for (index, Tensor { dtype, shape }) in profile.outputs(id).iter().cloned().enumerate() {
        table.push(cells![format!("output {index}"), dtype, shape, Cell::Empty]);
    }
    table
}
