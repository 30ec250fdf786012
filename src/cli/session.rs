//! A loaded model with its measured data, and the last profile made of it.

use std::path::{Path, PathBuf};

use super::args::Source;
use crate::api::Model;
use crate::base::error::Result;
use crate::dialect::tf::load::{checkpoint, checkpoint_file, measured};
use crate::profile::settings::Settings;
use crate::profile::{OpLog, Profile, RunData};

pub struct Session {
    pub model: Model,
    /// Every file read, none of which may be overwritten.
    pub inputs: Vec<PathBuf>,
    run: RunData,
    log: OpLog,
    checkpoint: Option<PathBuf>,
    /// With its settings, and whether it has the checkpoint's values.
    last: Option<(Settings, bool, Profile)>,
}

/// tfprof's scripts pass an empty path for a file that they lack.
fn given(path: &Path) -> bool {
    !path.as_os_str().is_empty()
}

fn read_if_given<T>(path: Option<&Path>, read: impl FnOnce(&Path) -> Result<T>) -> Result<Option<T>> {
    let Some(path) = path.filter(|path| given(path)) else { return Ok(None) };
    read(path).map(Some).map_err(|error| error.at(path.display()))
}

impl Session {
    /// For a shell, during which the model's file may be rewritten.
    pub fn open(source: &Source) -> Result<Self> {
        Self::new(source, |path, tags| Model::open_tagged(path, tags))
    }

    pub fn open_briefly(source: &Source) -> Result<Self> {
        Self::new(source, Model::open_briefly)
    }

    fn new(source: &Source, open: fn(&Path, &[String]) -> Result<Model>) -> Result<Self> {
        let path = source.model.as_deref().or(source.graph_path.as_deref()).unwrap_or(Path::new("."));
        let model = open(path, &source.tags)?;
        let (mut run, mut inputs) = (RunData::default(), vec![model.path.clone()]);
        for path in source.run_meta.iter().filter(|path| given(path)) {
            measured::add_step(&mut run, path).map_err(|error| error.at(path.display()))?;
        }
        let log = read_if_given(source.op_log.as_deref(), measured::op_log)?;
        let checkpoint = read_if_given(source.checkpoint.as_deref(), checkpoint_file)?;
        inputs.extend(source.run_meta.iter().chain(&source.op_log).chain(&checkpoint).cloned());
        Ok(Self { model, inputs, run, log: log.unwrap_or_default(), checkpoint, last: None })
    }

    /// Makes the profile for these settings, unless it is the last one made.
    pub fn prepare(&mut self, settings: &Settings, with_values: bool) -> Result<(&Self, &Profile)> {
        let last = match self.last.take().filter(|last| last.0 == *settings && last.1 >= with_values) {
            Some(last) => last,
            None => {
                let mut profile = self.model.profile_with(settings, &self.run, &self.log)?;
                let stored = read_if_given(self.checkpoint.as_deref(), |path| checkpoint::read(path, with_values))?;
                profile.attach(&self.run, &self.log, stored.as_ref());
                (settings.clone(), with_values, profile)
            }
        };
        self.last = Some(last);
        Ok((self, self.last.as_ref().map(|last| &last.2).expect("it was just set")))
    }

    /// Advice for run data or an op log that seems to belong to another graph.
    pub fn mismatches(&self, profile: &Profile) -> Vec<String> {
        let is_known = |name: &String| {
            profile.names.find(name).is_some_and(|id| profile.op(id) != name || !profile.outputs(id).is_empty())
        };
        let files = [
            ("--run-meta", self.run.nodes.keys().filter(|name| is_known(name)).count(), self.run.nodes.len()),
            ("--op-log", self.log.keys().filter(|name| is_known(name)).count(), self.log.len()),
        ];
        let note = |(option, known, all)| {
            format!("{option}: only {known} of its {all} nodes are in the graph; check that it belongs to this model")
        };
        files.into_iter().filter(|(_, known, all)| 2 * known < *all).map(note).collect()
    }
}
