//! Profiles several models under one set of options.

use std::path::{Path, PathBuf};

use rayon::prelude::*;

use super::heap;
use super::labels::split_label;
use crate::api::Model;
use crate::base::error::{Error, Result};
use crate::profile::Profile;
use crate::profile::settings::Settings;

/// Maps in order, and gives the first error in that order.
pub fn in_parallel<T: Sync, U: Send>(items: &[T], work: impl Fn(&T) -> Result<U> + Sync) -> Result<Vec<U>> {
    // The global pool would start a thread for every core, which takes longer than a small model does.
    let threads = std::thread::available_parallelism().map_or(1, usize::from).min(items.len());
    let builder = rayon::ThreadPoolBuilder::new().num_threads(threads).start_handler(|_| heap::prepare_thread());
    let pool = (threads > 1).then(|| builder.build().ok()).flatten();
    let Some(pool) = pool else { return items.iter().map(work).collect() };
    let results: Vec<Result<U>> = pool.install(|| items.par_iter().map(&work).collect());
    results.into_iter().collect()
}

pub fn open(arguments: &[PathBuf], tags: &[String]) -> Result<Vec<Model>> {
    let models = in_parallel(arguments, |argument| open_one(argument, tags))?;
    check_tags(&models).map(|()| models)
}

pub fn open_one(argument: &Path, tags: &[String]) -> Result<Model> {
    Model::open_among_others(split_label(argument).1, tags)
}

/// `--tags` applies to the models that have any.
pub fn check_tags(models: &[Model]) -> Result<()> {
    if models.iter().any(Model::takes_tags) { Ok(()) } else { models.iter().try_for_each(Model::check_tags) }
}

/// A setting that names an op, a loop or a tensor applies to the models that have it. It is an error if none does.
/// Graphs take `inherited` where `given` says nothing.
pub fn profile_each(models: &[Model], given: &Settings, inherited: &Settings) -> Result<Vec<Profile>> {
    let attempts = in_parallel(models, |model| {
        let mut own = if model.stored().is_some() { given.clone() } else { given.clone().or(inherited) };
        // A pin's batch would reach the other inputs before the pin was found to match nothing.
        own.inputs.retain(|name, _| model.has_tensor(name) || !models.iter().any(|other| other.has_tensor(name)));
        Attempt::of(model, own)
    })?;
    let counted = || attempts.iter().filter(|attempt| !attempt.profile.about.lacks_float_ops);
    let is_lacking_everywhere = |error: &&Error| counted().all(|attempt| attempt.lacks(error));
    match counted().flat_map(|attempt| &attempt.unmatched).find(is_lacking_everywhere) {
        Some(error) => Err(error.clone()),
        None => Ok(attempts.into_iter().map(|attempt| attempt.profile).collect()),
    }
}

struct Attempt {
    profile: Profile,
    /// The errors of the settings that were left out, since they name what the model lacks.
    unmatched: Vec<Error>,
}

impl Attempt {
    fn of(model: &Model, mut settings: Settings) -> Result<Self> {
        let mut unmatched = Vec::new();
        loop {
            match model.profile_statically(&settings) {
                Err(error) if error.unmatched().is_some_and(|name| settings.forget(name)) => unmatched.push(error),
                result => return Ok(Self { profile: result?, unmatched }),
            }
        }
    }

    fn lacks(&self, error: &Error) -> bool {
        self.unmatched.iter().any(|own| own.unmatched() == error.unmatched())
    }
}
