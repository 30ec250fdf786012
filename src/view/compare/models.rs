//! Several models, or one model at several sizes, side by side.

use super::basis::Per;
use super::remarks::add_remarks;
use super::subject::{METRICS, Subject, ratio};
use super::{breakdown, differences};
use crate::base::error::Result;
use crate::profile::{Amount, Assumption, BatchOrigin};
use crate::report::{Chart, Column, Report, Table, Unit, cells};
use crate::tensor::Shape;
use crate::view::shared::group::By;
use crate::view::shared::metric::Metric;

const RATIO: &str = "The ratio is of FLOPs, to the first row. Peak memory is of the whole step, at the batch shown.";
const COLOURS: &str = "Red is more than in the first row's model, and green is less. \
                       Layers meet by name here; `graphprof diff` aligns two models by structure.";

pub fn compare(subjects: &[Subject], by: Option<By>, per: Per) -> Result<Report> {
    let chart = Some(Chart::Bars { values: charted() });
    let mut report =
        side_by_side("compare", Table { chart, ..overview("models", "model", subjects) }, subjects, by, per);
    report.subject = match subjects.len() {
        ..=4 => subjects.iter().map(|subject| subject.label).collect::<Vec<_>>().join(", "),
        count => format!("{count} models"),
    };
    report.remarks.push(RATIO.into());
    if subjects.windows(2).any(|pair| example_shape(&pair[0]) != example_shape(&pair[1])) {
        let labelled = |subject: &Subject| Some(format!("{} {}", subject.label, example_shape(subject)?));
        let shapes: Vec<String> = subjects.iter().filter_map(labelled).collect();
        report.remarks.push(format!("An example differs in size: {}.", shapes.join(", ")));
    }
    let lacks_batch = |subject: &&Subject| {
        let about = &subject.profile().about;
        per == Per::Example && about.batch.is_none() && !about.lacks_float_ops
    };
    for Subject { label, .. } in subjects.iter().filter(lacks_batch) {
        report.remarks.push(format!("{label} has no batch, so its whole input counts as one example."));
    }
    add_remarks(&mut report, subjects, |_| true)?;
    Ok(report)
}

pub fn sweep(subjects: &[Subject], by: Option<By>, per: Per) -> Result<Report> {
    let chart = Some(Chart::Lines { x: "input_elements".into(), values: charted() });
    let mut report = side_by_side("sweep", Table { chart, ..overview("points", "point", subjects) }, subjects, by, per);
    report.subject.clone_from(&subjects[0].profile().about.name);
    // The rows' labels give the sizes already.
    let is_news =
        |said: &Assumption| !matches!(said, Assumption::Pinned { .. } | Assumption::Batch(_, BatchOrigin::Given));
    add_remarks(&mut report, subjects, is_news)?;
    Ok(report)
}

/// What a page has room for: the types of layer, and the layers themselves, side by side.
pub fn add_differences(report: &mut Report, subjects: &[Subject]) {
    report.tables.extend([differences::table(subjects), breakdown::table(subjects, By::Type)]);
    report.remarks.push(COLOURS.into());
}

fn side_by_side(kind: &'static str, overview: Table, subjects: &[Subject], by: Option<By>, per: Per) -> Report {
    let mut report = Report::new(kind);
    report.tables.push(overview);
    report.tables.extend(by.map(|by| breakdown::table(subjects, by)));
    report.remarks.push(per.describe(subjects[0].profile().about.settings.phase));
    report
}

/// Of the largest input, at batch 1. Without a batch, the whole input is the example.
fn example_shape(subject: &Subject) -> Option<Shape> {
    let about = &subject.profile().about;
    let shape = &about.inputs.values().max_by_key(|input| input.shape.elements().get())?.shape;
    Some(if about.batch.is_some() { shape.with_leading(1.into()) } else { shape.clone() })
}

fn charted() -> Vec<String> {
    ["float_ops", "macs", "params", "peak_bytes"].map(String::from).to_vec()
}

fn overview(key: &'static str, heading: &str, subjects: &[Subject]) -> Table {
    let mut columns = vec![Column::new("label", heading, Unit::Text), Column::new("batch", "batch", Unit::Integer)];
    columns.extend(METRICS.map(Metric::column));
    columns.push(Column::new("float_ops_ratio", "ratio", Unit::Ratio));
    columns.extend(
        [("params_ratio", "params ratio"), ("macs_ratio", "MACs ratio")]
            .map(|(key, heading)| Column::new(key, heading, Unit::Ratio).data_only()),
    );
    columns.extend([
        Column::new("peak_bytes", "peak memory", Unit::Bytes),
        Column::new("input_elements", "input elements", Unit::Count).data_only(),
    ]);
    let mut table = Table::new(key, columns);
    let [first_params, _, first_macs, first_flops] = subjects[0].totals();
    for subject in subjects {
        let ([params, bytes, macs, flops], profile) = (subject.totals(), subject.profile());
        let elements: Amount = profile.about.inputs.values().map(|input| Amount::from(input.shape.elements())).sum();
        table.push(cells![
            subject.label,
            profile.about.batch,
            params,
            bytes,
            macs,
            flops,
            ratio(flops, first_flops),
            ratio(params, first_params),
            ratio(macs, first_macs),
            profile.peak(),
            elements
        ]);
    }
    table
}
