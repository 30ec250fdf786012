//! The throughput command.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::path::PathBuf;

use clap::Args;

use super::args::{Counting, Target};
use super::deliver::deliver;
use super::hardware::Processor;
use super::labels::labels;
use super::verdict::Verdict;
use crate::api::Model;
use crate::base::error::{Result, bail};
use crate::profile::settings::{Optimizer, Settings};
use crate::profile::training::Run;
use crate::profile::{Assumption, Profile};
use crate::read::training_log;
use crate::view::plan::roofline::main_dtype;
use crate::view::plan::throughput::{self, Context, Workload};

#[derive(Args)]
pub struct ThroughputArgs {
    /// TensorFlow, Keras or MXNet logs; `-` is standard input
    #[arg(required = true, value_name = "LOG")]
    pub logs: Vec<PathBuf>,
    /// The model that was trained, for achieved FLOP/s
    #[arg(long)]
    pub model: Option<PathBuf>,
    #[command(flatten)]
    pub processor: Processor,
    /// How many devices shared each batch [default: what the log says, or 1]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u64).range(1..))]
    pub devices: Option<u64>,
    #[command(flatten)]
    pub counting: Counting,
    #[command(flatten)]
    pub target: Target,
}

fn labelled_runs(args: &ThroughputArgs) -> Result<Vec<(String, Run)>> {
    let mut all = Vec::new();
    for (path, file) in args.logs.iter().zip(labels(&args.logs)) {
        let runs = training_log::read(path).map_err(|error| error.at(path.display()))?;
        let count = runs.len();
        for (run, number) in runs.into_iter().zip(1..) {
            let own = run.label.clone().or_else(|| (count > 1).then(|| format!("run {number}")));
            let file = (args.logs.len() > 1 || own.is_none()).then(|| file.clone());
            all.push((file.into_iter().chain(own).collect::<Vec<_>>().join(": "), run));
        }
    }
    Ok(all)
}

pub fn run(args: &ThroughputArgs) -> Result<Verdict> {
    let (runs, settings) = (labelled_runs(args)?, args.counting.settings()?);
    let device = args.processor.device();
    let mut context = Context { batch: settings.batch, workload: None, device, devices: args.devices };
    let Some(path) = &args.model else {
        if device.is_some() {
            bail!("a share of the device's peak needs the model's FLOPs; add --model");
        }
        deliver(&throughput::report(&runs, &context)?, &args.target, &args.logs)?;
        return Ok(Verdict::Passed);
    };
    // Here --batch is that of the training run, which a graph with a fixed batch may not share.
    let (model, settings) = (Model::open(path)?, Settings { batch: None, ..settings });
    let (profile, settings) = training_step(&model, settings)?;
    let flops = exact_flops(&profile).map_err(|error| model.blame(error))?;
    let known = RefCell::new(BTreeMap::new());
    let count = |batch| recounted(&model, &settings, batch, (profile.about.batch.unwrap_or(1), flops));
    let flops_at = |batch| *known.borrow_mut().entry(batch).or_insert_with(|| count(batch));
    let batch = profile.about.batch.filter(|_| !profile.about.is_batch_assumed);
    context.workload = Some(Workload { flops_at: &flops_at, batch, dtype: main_dtype(&profile) });
    let mut report = throughput::report(&runs, &context)?;
    // The remarks give each run's own batch.
    let assumptions = profile.about.assumptions.iter().filter(|said| !matches!(said, Assumption::Batch(..)));
    report.remarks.extend(assumptions.map(Assumption::remark));
    deliver(&report, &args.target, &[&args.logs[..], std::slice::from_ref(&model.path)].concat())?;
    Ok(Verdict::Passed)
}

/// The FLOPs at another batch. A graph that works only at its own is scaled in proportion.
fn recounted(model: &Model, settings: &Settings, batch: u64, (own_batch, own_flops): (u64, f64)) -> f64 {
    if batch == own_batch {
        return own_flops;
    }
    let counted = model.profile(&settings.rebatched(batch)).and_then(|profile| exact_flops(&profile));
    counted.unwrap_or(own_flops * batch as f64 / own_batch as f64)
}

/// A log times training, so a model that only infers gets a derived step.
fn training_step(model: &Model, settings: Settings) -> Result<(Profile, Settings)> {
    let profile = model.profile(&settings)?;
    if profile.is_training() || profile.about.lacks_float_ops || settings.phase.is_some() {
        return Ok((profile, settings));
    }
    let settings = settings.train(Optimizer::Adam);
    Ok((model.profile(&settings)?, settings))
}

fn exact_flops(profile: &Profile) -> Result<f64> {
    let Some(flops) = profile.sums().float_ops else {
        bail!("it holds no graph, so it has no FLOPs; name the model itself")
    };
    if flops.is_exact() {
        return Ok(flops.value() as f64);
    }
    match profile.about.causes.first().map(|gap| &gap.unknown) {
        Some(why) => bail!("achieved FLOP/s need a complete count, but {why}; settle it with {}", why.remedy()),
        None => bail!("achieved FLOP/s need a complete count"),
    }
}
