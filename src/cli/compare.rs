//! The commands that set profiles side by side: compare and sweep.

use std::path::{Path, PathBuf};

use clap::Args;

use super::args::Request;
use super::choice::choice;
use super::deliver::deliver;
use super::labels::labels;
use super::several;
use super::verdict::{self, Verdict};
use crate::api::Model;
use crate::base::error::{Error, Result, bail};
use crate::profile::Profile;
use crate::profile::settings::Settings;
use crate::render::Format;
use crate::report::Report;
use crate::view::compare::basis::Per;
use crate::view::compare::budget::Judged;
use crate::view::compare::models;
use crate::view::compare::subject::Subject;
use crate::view::{By, Options, Select};

#[derive(Args)]
pub struct Comparison {
    /// Break the figures down
    #[arg(long, value_parser = choice::<By>())]
    pub by: Option<By>,
    /// What to compare. The default is example for compare, step for sweep, and for diff step, unless
    /// the batches differ and there is no budget
    #[arg(long, value_parser = choice::<Per>())]
    pub per: Option<Per>,
    /// The tags of the SavedModels' MetaGraphs
    #[arg(long, value_delimiter = ',')]
    pub tags: Vec<String>,
    #[command(flatten)]
    pub request: Request,
}

#[derive(Args)]
pub struct CompareArgs {
    /// Models or stored reports, each PATH or LABEL=PATH
    #[arg(required = true, value_name = "MODEL")]
    pub models: Vec<PathBuf>,
    #[command(flatten)]
    pub comparison: Comparison,
}

#[derive(Args)]
pub struct SweepArgs {
    /// A model file or folder [default: the one model in the current folder]
    pub model: Option<PathBuf>,
    #[command(flatten)]
    pub comparison: Comparison,
}

pub struct Profiled {
    pub labels: Vec<String>,
    pub profiles: Vec<Profile>,
    pub inputs: Vec<PathBuf>,
}

impl Profiled {
    pub fn new(
        arguments: &[PathBuf],
        models: Vec<Model>,
        mut profiles: Vec<Profile>,
        comparison: &Comparison,
    ) -> Result<Self> {
        for (model, profile) in models.iter().zip(&profiles) {
            comparison.request.counting.check_rules(model, profile)?;
        }
        Profile::agree_on_layers(&mut profiles);
        Ok(Self { labels: labels(arguments), profiles, inputs: models.into_iter().map(|model| model.path).collect() })
    }

    pub fn judged(&self) -> Vec<Judged<'_>> {
        self.labels.iter().zip(&self.profiles).map(|(label, profile)| Judged { label, profile }).collect()
    }

    pub fn subjects<'a>(&'a self, options: &'a Options, per: Per) -> Result<Vec<Subject<'a>>> {
        self.judged().into_iter().map(|model| Subject::new(model.label, model.profile, options, per)).collect()
    }

    fn conclude(
        &self,
        comparison: &Comparison,
        per: Per,
        view: fn(&[Subject], Option<By>, Per) -> Result<Report>,
    ) -> Result<Verdict> {
        let request = &comparison.request;
        let options = request.filters.over(Options { select: vec![Select::FloatOps], ..Options::for_groups() });
        let by = comparison.by.or(options.levels().map(|_| By::Scope));
        let subjects = self.subjects(&options, per)?;
        let mut report = view(&subjects, by, per)?;
        if by.is_none() && request.output.target.format() == Some(Format::Html) {
            models::add_differences(&mut report, &subjects);
        }
        deliver(&report, &request.output.target, &self.inputs)?;
        Ok(verdict::judge_each(&request.output, &self.judged(), per))
    }
}

pub fn compare(args: &CompareArgs) -> Result<Verdict> {
    let comparison = &args.comparison;
    verdict::refuse_relative(&comparison.request.output)?;
    let settings = comparison.request.counting.settings()?.with_memory();
    let models = several::open(&args.models, &comparison.tags)?;
    let profiles = several::profile_each(&models, &settings, &Settings::default())?;
    let profiled = Profiled::new(&args.models, models, profiles, comparison)?;
    profiled.conclude(comparison, comparison.per.unwrap_or(Per::Example), models::compare)
}

pub fn sweep(args: &SweepArgs) -> Result<Verdict> {
    let comparison = &args.comparison;
    verdict::refuse_relative(&comparison.request.output)?;
    let (labels, points): (Vec<String>, Vec<Settings>) = comparison.request.counting.points()?.into_iter().unzip();
    if points.len() < 2 {
        bail!(
            "a sweep needs several sizes, such as --batch 1,8,32, --size length=128,256 or --input 'input_ids=1,{{128,256}}' (quote the braces)"
        );
    }
    let model = Model::open_tagged(args.model.as_deref().unwrap_or(Path::new(".")), &comparison.tags)?;
    if model.stored().is_some() {
        return Err(model.blame(Error::new("it holds no graph to give other sizes; name the model itself")));
    }
    let profiles = several::in_parallel(&points, |point| model.profile_statically(&point.clone().with_memory()))?;
    let profiled = Profiled { labels, profiles, inputs: vec![model.path] };
    profiled.conclude(comparison, comparison.per.unwrap_or(Per::Step), models::sweep)
}
