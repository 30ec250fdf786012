//! The diff command: counts a model as its baseline was counted, and judges the growth.

use std::path::PathBuf;

use clap::Args;

use super::compare::{Comparison, Profiled};
use super::deliver::deliver;
use super::several;
use super::verdict::{self, Verdict};
use crate::api::Model;
use crate::base::error::{Error, Result, bail};
use crate::profile::Profile;
use crate::profile::settings::Settings;
use crate::view::compare::basis::{Per, unlikeness};
use crate::view::compare::budget::Budget;
use crate::view::compare::diff::diff;
use crate::view::{By, Options};

#[derive(Args)]
pub struct DiffArgs {
    /// A model, or a report stored by `nodes --format json`
    pub old: PathBuf,
    /// The model to set against it
    pub new: PathBuf,
    #[command(flatten)]
    pub comparison: Comparison,
}

pub fn run(args: &DiffArgs) -> Result<Verdict> {
    let (comparison, request) = (&args.comparison, &args.comparison.request);
    let budgets = &request.output.fail_over;
    let (profiled, inherited) = profile_both(&[args.old.clone(), args.new.clone()], comparison)?;
    let judged = profiled.judged();
    let (old, new) = (judged[0], judged[1]);

    // A budget judges whole steps unless told otherwise, and the report shows what is judged.
    let unlike = unlikeness(old.profile, new.profile).filter(|_| budgets.is_empty() && comparison.per.is_none());
    let per = comparison.per.unwrap_or(if unlike.is_some() { Per::Example } else { Per::Step });
    let options = request.filters.over(Options::for_groups());
    let mut report = diff(&profiled.subjects(&options, per)?, comparison.by.unwrap_or(By::Scope), per)?;
    report.remarks.extend(unlike.map(|why| format!("Examples are compared in place of steps, since {why}.")));
    if !inherited.is_default() {
        report.remarks.push(format!("Both are counted as the baseline was: {inherited}."));
    }
    let failures: Vec<_> =
        budgets.iter().filter_map(|budget| budget.growth_failure(old, new, comparison.per)).collect();
    if let Some(verdict) = report.verdict.as_mut().filter(|_| !budgets.is_empty()) {
        verdict.insert_str(0, if failures.is_empty() { "Within budget. " } else { "Over budget. " });
    }
    deliver(&report, &request.output.target, &profiled.inputs)?;

    Ok(verdict::judge(&request.output, &judged, failures.into_iter()))
}

/// With the settings that were taken from the baseline.
fn profile_both(arguments: &[PathBuf; 2], comparison: &Comparison) -> Result<(Profiled, Settings)> {
    let budgets = &comparison.request.output.fail_over;
    let given = comparison.request.counting.settings()?.with_memory();
    let models = open_both(arguments, &comparison.tags)?;
    let mut inherited = match (models[0].stored(), models[1].stored()) {
        (Some(stored), None) | (None, Some(stored)) => stored.about.settings.clone(),
        _ => Settings::default(),
    };
    if !models.iter().any(Model::has_signatures) {
        inherited.signature = None;
    }
    let mut profiles =
        several::profile_each(&models, &given, &inherited).map_err(|error| explained(error, &inherited))?;
    if budgets.iter().any(Budget::is_relative) {
        if let Some(alike) = at_old_batch(&models[1], &profiles[0], &profiles[1]) {
            inherited.batch = alike.about.batch;
            profiles[1] = alike;
        }
        check_alike(&profiles[0], &profiles[1])?;
    }
    Ok((Profiled::new(arguments, models.into(), profiles, comparison)?, inherited))
}

fn open_both(arguments: &[PathBuf; 2], tags: &[String]) -> Result<[Model; 2]> {
    let mut opened = several::in_parallel(arguments, |argument| Ok(several::open_one(argument, tags)))?;
    let (mut new, old) = (opened.remove(1), opened.remove(0)?);
    // A baseline's tags are known only once it is read, and the new model may not open without them.
    let stored_tags = old.stored().map_or(&[][..], |stored| &stored.about.settings.tags);
    if tags.is_empty() && !stored_tags.is_empty() && new.as_ref().map_or(true, Model::takes_tags) {
        new = several::open_one(&arguments[1], stored_tags);
    }
    let models = [old, new?];
    several::check_tags(&models).map(|()| models)
}

fn explained(error: Error, inherited: &Settings) -> Error {
    if inherited.is_default() { error } else { Error::new(format!("{error}\nThe baseline adds {inherited}.")) }
}

/// The new model at the old one's batch, if the file leaves its own open and it works there.
fn at_old_batch(model: &Model, old: &Profile, new: &Profile) -> Option<Profile> {
    let can_follow = new.about.is_batch_assumed && old.is_training() == new.is_training();
    let batch = old.about.batch.filter(|&batch| can_follow && Some(batch) != new.about.batch)?;
    model.profile_statically(&new.about.settings.rebatched(batch).with_memory()).ok()
}

/// Two stored reports may have been made with options that contradict each other.
fn check_alike(old: &Profile, new: &Profile) -> Result<()> {
    let (before, now) = (&old.about.settings, &new.about.settings);
    // An unlike batch is left to the budgets, which can judge per example.
    let [before_alone, now_alone] = [before, now].map(|settings| settings.rebatched(1));
    let contradict = !before_alone.clone().or(&now_alone).counts_as(now_alone.or(&before_alone));
    let have_costs = !old.about.lacks_float_ops && !new.about.lacks_float_ops;
    if have_costs && (contradict || before.phase != now.phase || before.outputs.is_empty() != now.outputs.is_empty()) {
        bail!(
            "the old model was counted with {before} and the new with {now}, so growth cannot be judged; store them alike"
        );
    }
    Ok(())
}
