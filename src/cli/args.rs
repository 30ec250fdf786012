//! The options that say what to read, what to count, and where to write.

use std::path::PathBuf;

use clap::Args;

use super::choice::choice;
use super::filters::Filters;
use super::output::Destination;
use super::sizes::{NamedSizes, Pin, Sweep, named_sizes, pin};
use crate::api::{self, Model};
use crate::base::error::{Result, bail};
use crate::base::units::parse_quantity;
use crate::profile::Profile;
use crate::profile::settings::{Optimizer, Phase, Precision, Rules, Settings};
use crate::render::Format;
use crate::view::compare::budget::Budget;

#[derive(Args)]
pub struct Common {
    #[command(flatten)]
    pub source: Source,
    #[command(flatten)]
    pub request: Request,
}

// The options of every report on models. A doc comment here would replace the commands' own in the help.
#[derive(Args)]
pub struct Request {
    #[command(flatten)]
    pub counting: Counting,
    #[command(flatten)]
    pub filters: Filters,
    #[command(flatten)]
    pub output: Output,
}

#[derive(Args, Clone, Default, PartialEq)]
pub struct Source {
    /// A model file or folder, or `-` for standard input [default: the one model in the current folder]
    pub model: Option<PathBuf>,
    /// MODEL, as tfprof names it
    #[arg(
        long,
        visible_alias = "profile-path",
        value_name = "MODEL",
        conflicts_with = "model",
        help_heading = "Files"
    )]
    pub graph_path: Option<PathBuf>,
    /// The tags of a SavedModel's MetaGraph, an event file's trace, or the arguments of a JAX export that are weights [default: serve]
    #[arg(long, value_delimiter = ',', help_heading = "Files")]
    pub tags: Vec<String>,
    /// RunMetadata files, one per step: measured time, memory and devices
    #[arg(long, alias = "run-meta-path", value_name = "FILES", value_delimiter = ',', help_heading = "Files")]
    pub run_meta: Vec<PathBuf>,
    /// An op log: extra types, FLOPs and Python traces
    #[arg(long, alias = "op-log-path", value_name = "FILE", help_heading = "Files")]
    pub op_log: Option<PathBuf>,
    /// A checkpoint, for --select tensor_value
    #[arg(long, alias = "checkpoint-path", value_name = "PREFIX", help_heading = "Files")]
    pub checkpoint: Option<PathBuf>,
}

#[derive(Args)]
#[command(next_help_heading = "What is counted")]
pub struct Counting {
    /// The inputs' leading size [default: 1 where the file leaves it open]
    #[arg(long, value_name = "N", value_delimiter = ',', value_parser = clap::value_parser!(u64).range(1..))]
    pub batch: Vec<u64>,
    /// Pin a tensor's shape: NAME=1,224,224,3, NAME=1x224x224x3, or NAME= for a scalar; ? leaves a size open. May be repeated
    #[arg(long, value_name = "NAME=SIZES", value_parser = pin)]
    input: Vec<Pin>,
    /// Set an open size wherever it occurs: length=128, or height=64,width=96. May be repeated
    #[arg(long, value_name = "NAME=N", value_parser = named_sizes)]
    size: Vec<NamedSizes>,
    /// Count only what these nodes need
    #[arg(long, value_name = "NODES", value_delimiter = ',')]
    outputs: Vec<String>,
    /// A SavedModel's signature [default: serving_default, default, or the only one]
    #[arg(long, value_name = "NAME")]
    signature: Option<String>,
    /// Count one phase of a training step
    #[arg(long, value_parser = choice::<Phase>())]
    phase: Option<Phase>,
    /// Add the backward pass and the update to a model that has none
    #[arg(long, value_name = "OPTIMIZER", value_parser = choice::<Optimizer>())]
    train: Option<Optimizer>,
    /// Train only the weights in whose name, or whose layer's, this is found
    #[arg(long, value_name = "REGEX")]
    trainable: Option<String>,
    /// The types of float tensors, which set their bytes and a device's rate [default: as in the file]
    #[arg(long, value_parser = choice::<Precision>())]
    precision: Option<Precision>,
    /// The trip count of a loop that depends on the data. May be repeated
    #[arg(long, value_name = "NAME=N", value_delimiter = ',', value_parser = named_count)]
    loop_trips: Vec<(String, u64)>,
    /// The FLOPs of one run of an op that graphprof does not know. May be repeated
    #[arg(long, value_name = "OP=FLOPS", value_delimiter = ',', value_parser = named_count)]
    op_cost: Vec<(String, u64)>,
    /// How FLOPs are counted [default: default, or as a stored report was]
    #[arg(long, value_parser = choice::<Rules>())]
    rules: Option<Rules>,
}

#[derive(Args)]
#[command(next_help_heading = "Output")]
pub struct Target {
    /// [default: tree for tfprof's views and table for the rest, or by the output file's extension]
    #[arg(long, value_parser = choice::<Format>())]
    pub format: Option<Format>,
    /// A file, or as in tfprof: stdout, file:outfile=F, timeline:outfile=F, pprof:outfile=F or none
    #[arg(short, long, value_name = "WHERE", default_value = "stdout:", hide_default_value = true)]
    pub output: Destination,
}

#[derive(Args)]
pub struct Output {
    #[command(flatten)]
    pub target: Target,
    /// Exit 1 past a limit: float_ops=5G,params=30M; in diff also float_ops=+5%. Also macs, weight_bytes, peak_bytes,
    /// peak_activation_bytes
    #[arg(long, value_name = "BUDGETS", value_delimiter = ',', help_heading = "Output")]
    pub fail_over: Vec<Budget>,
    /// Exit 1 if the count is incomplete
    #[arg(long, help_heading = "Output")]
    pub strict: bool,
}

fn named_count(text: &str) -> Result<(String, u64), String> {
    let (name, count) = text.rsplit_once('=').ok_or("write it as NAME=NUMBER")?;
    Ok((name.to_owned(), parse_quantity(count, false)?.try_into().map_err(|_| "the limit is 2^64 − 1")?))
}

impl Counting {
    /// The settings, where every option has one value.
    pub fn settings(&self) -> Result<Settings> {
        match &self.points()?[..] {
            [(_, only)] => Ok(Settings { batch: self.batch.first().copied(), ..only.clone() }),
            _ => bail!("--batch, --size and --input take one size here; `graphprof sweep` takes several"),
        }
    }

    /// To the library, the default rules mean those of a stored report. Asked for by name, they mean themselves.
    pub fn check_rules(&self, model: &Model, profile: &Profile) -> Result<()> {
        match self.rules {
            Some(rules) if rules != profile.about.rules => Err(model.blame(api::refusal(profile, "--rules"))),
            _ => Ok(()),
        }
    }

    /// The points of a sweep, each with its label.
    pub fn points(&self) -> Result<Vec<(String, Settings)>> {
        let settings = Settings {
            outputs: self.outputs.clone(),
            signature: self.signature.clone(),
            loop_trips: self.loop_trips.iter().cloned().collect(),
            op_costs: self.op_cost.iter().cloned().collect(),
            rules: self.rules.unwrap_or_default(),
            phase: self.phase,
            train: self.train,
            trainable: self.trainable.clone(),
            precision: self.precision,
            ..Settings::default()
        };
        Sweep { batches: &self.batch, pins: &self.input, named: &self.size }.points(&settings)
    }
}
