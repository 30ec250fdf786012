//! The rates of training runs, and the FLOP/s that they amount to.

use super::devices::Device;
use crate::base::error::{Result, bail};
use crate::base::units;
use crate::profile::training::{RateUnit, Run};
use crate::report::{Chart, Column, Report, Table, Unit, cells};
use crate::tensor::DType;

const LEFT_OUT: &str = "Achieved FLOP/s counts the graph's FLOPs. \
                        Left out: input pipelines, recomputation and fast convolution algorithms.";

/// Each is said once, however many runs it holds for.
type Remarks = indexmap::IndexSet<String>;

/// What a model's step costs.
pub struct Workload<'a> {
    /// The FLOPs of the graph's step at a batch.
    pub flops_at: &'a dyn Fn(u64) -> f64,
    /// The graph's own, if it fixes one.
    pub batch: Option<u64>,
    pub dtype: DType,
}

pub struct Context<'a> {
    pub batch: Option<u64>,
    pub workload: Option<Workload<'a>>,
    pub device: Option<Device>,
    pub devices: Option<u64>,
}

/// The value below which this fraction of sorted values lies, interpolated.
fn quantile(sorted: &[f64], fraction: f64) -> f64 {
    let place = fraction * (sorted.len() - 1) as f64;
    sorted[place.floor() as usize] + place.fract() * (sorted[place.ceil() as usize] - sorted[place.floor() as usize])
}

struct Rates {
    quartiles: [f64; 3],
    batch: Option<(u64, &'static str)>,
    steps: Option<f64>,
    samples: Option<f64>,
}

fn rates(run: &Run, context: &Context) -> Rates {
    let mut sorted = run.readings.rates.clone();
    sorted.sort_by(f64::total_cmp);
    let quartiles = [0.25, 0.5, 0.75].map(|fraction| quantile(&sorted, fraction));
    let sources = [
        (context.batch, "--batch"),
        (run.setup.batch, "the log"),
        (context.workload.as_ref().and_then(|workload| workload.batch), "the graph"),
    ];
    let batch = sources.into_iter().find_map(|(batch, source)| Some((batch?, source)));
    let (median, size) = (quartiles[1], batch.map(|batch| batch.0 as f64));
    let (steps, samples) = match run.readings.unit {
        RateUnit::SecondsPerStep => (Some(median.recip()), size.map(|size| size / median)),
        RateUnit::StepsPerSecond => (Some(median), size.map(|size| size * median)),
        RateUnit::SamplesPerSecond => (size.map(|size| median / size), Some(median)),
    };
    Rates { quartiles, batch, steps, samples }
}

fn achieved(rates: &Rates, workload: &Workload, label: &str) -> Result<f64> {
    let Some(samples) = rates.samples else {
        bail!("neither the log nor the graph gives the batch size of {label}; add --batch N")
    };
    let batch = rates.batch.map_or(1, |batch| batch.0);
    Ok((workload.flops_at)(batch) / batch as f64 * samples)
}

/// A chart for each unit, so that every run has a bar. Samples a second will do alone if all runs have them.
fn chart(all: &[Rates]) -> Chart {
    let mut values = vec!["samples_per_second".to_owned()];
    values.extend(all.iter().any(|rates| rates.samples.is_none()).then(|| "steps_per_second".to_owned()));
    Chart::Bars { values }
}

/// `runs` come with their labels.
pub fn report(runs: &[(String, Run)], context: &Context) -> Result<Report> {
    let all: Vec<Rates> = runs.iter().map(|(_, run)| rates(run, context)).collect();
    let mut table = Table { chart: Some(chart(&all)), ..Table::new("runs", columns(runs, &all, context)) };
    let mut remarks = general_remarks(runs);
    for ((label, run), rates) in runs.iter().zip(&all) {
        let speed = relative_speed(rates, &all[0], label, &mut remarks);
        let flops = context.workload.as_ref().map(|workload| achieved(rates, workload, label)).transpose()?;
        let share_of_peak = flops.zip(peak(run, context, &mut remarks)).map(|(flops, peak)| flops / peak);
        if share_of_peak > Some(1.0) {
            remarks.insert(format!("{label} exceeds the peak, so its batch, devices or model are not those given."));
        }
        remarks.extend(rates.batch.map(|(batch, source)| format!("Batch {batch}, from {source}.")));

        let [lower, median, upper] = rates.quartiles;
        let (batch, source) = rates.batch.unzip();
        let read = cells![label.as_str(), run.readings.rates.len(), median, run.readings.unit.name(), lower, upper];
        let derived = cells![batch, source, rates.steps, rates.samples, speed, flops, share_of_peak];
        table.push(read.into_iter().chain(derived));
    }
    remarks.extend(context.workload.is_some().then(|| LEFT_OUT.into()));

    let mut report = Report::new("throughput");
    report.subject = if let [(label, _)] = runs { label.clone() } else { format!("{} runs", runs.len()) };
    report.remarks.extend(remarks);
    report.tables.push(table);
    Ok(report)
}

/// A terminal gets only those that say something of these runs.
fn columns(runs: &[(String, Run)], all: &[Rates], context: &Context) -> Vec<Column> {
    let shown_if = |is_shown: bool, column: Column| if is_shown { column } else { column.for_pages() };
    let real = |key, heading| Column::new(key, heading, Unit::Real);
    let derives_samples = |((_, run), rates): (&(String, Run), &Rates)| {
        run.readings.unit != RateUnit::SamplesPerSecond && rates.samples.is_some()
    };
    let has_workload = context.workload.is_some();
    let has_peak = has_workload && runs.iter().any(|(_, run)| device(run, context).is_some());
    vec![
        Column::new("label", "run", Unit::Text),
        Column::new("readings", "readings", Unit::Integer),
        real("median", "median"),
        Column::text("unit"),
        real("lower_quartile", "25%"),
        real("upper_quartile", "75%"),
        Column::new("batch", "batch", Unit::Integer).data_only(),
        Column::text("batch_source").data_only(),
        real("steps_per_second", "steps/s").for_pages(),
        shown_if(runs.iter().zip(all).any(derives_samples), real("samples_per_second", "samples/s")),
        shown_if(runs.len() > 1, Column::new("relative_speed", "speed", Unit::Ratio)),
        shown_if(has_workload, Column::new("flops_per_second", "achieved", Unit::FlopRate)),
        shown_if(has_peak, Column::new("share_of_peak", "of peak", Unit::Share)),
    ]
}

fn general_remarks(runs: &[(String, Run)]) -> Remarks {
    let mut remarks = Remarks::from(["Medians leave out warm-up zeros and repeated lines.".to_owned()]);
    if runs.len() > 1 {
        remarks.insert("Speed is relative to the first run; higher is faster.".into());
    }
    if runs.iter().any(|(_, run)| run.readings.include_validation) {
        remarks.insert("Keras's times include each epoch's validation, so training itself is faster.".into());
    }
    remarks
}

/// In samples a second if both runs have them, or else in steps.
fn relative_speed(own: &Rates, first: &Rates, label: &str, remarks: &mut Remarks) -> Option<f64> {
    let (rate, first_rate) = own.samples.zip(first.samples).or(own.steps.zip(first.steps))?;
    if own.samples.is_some() != first.samples.is_some() {
        remarks.insert(format!("The speed of {label} is in steps a second, since a batch size is not known."));
    }
    Some(rate / first_rate)
}

fn device(run: &Run, context: &Context) -> Option<Device> {
    context.device.or_else(|| Device::named(run.setup.device_name.as_ref()?).ok())
}

/// The FLOP/s of all the run's devices together, in the model's type.
fn peak(run: &Run, context: &Context, remarks: &mut Remarks) -> Option<f64> {
    let (device, dtype) = (device(run, context)?, context.workload.as_ref()?.dtype);
    let count = context.devices.or(run.setup.devices).unwrap_or(1);
    let origin = if context.device.is_some() { "" } else { ", named in the log" };
    let each = units::prefixed(device.peak(dtype), "FLOP/s");
    remarks.insert(format!("Peak: {count} × {}{origin}, at {each} each in {}.", device.name, dtype.name()));
    Some(device.peak(dtype) * count as f64)
}
