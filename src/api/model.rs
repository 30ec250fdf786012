use std::path::{Path, PathBuf};

use super::stored;
use crate::base::error::{Error, Result};
use crate::dialect::format::{Contents, Loaded};
use crate::op::Program;
use crate::open::{self, Located};
use crate::profile::settings::Settings;
use crate::profile::{Assumption, Formulas, OpLog, Profile, RunData};
use crate::read::source::Source;
use crate::{cost, dialect, view};

/// A model file, loaded once and profiled any number of times.
pub struct Model {
    loaded: Loaded,
    tags: Vec<String>,
    /// The file that was read, for messages.
    pub(crate) path: PathBuf,
}

impl Model {
    /// Opens a TensorFlow, Keras, TensorFlow Lite, ONNX or JAX model, or a stored report.
    /// The kind is told by content. A folder must hold one model, and `-` is standard input.
    /// The model is as the file was then, even if that is rewritten later. But the file is memory-mapped during
    /// this call, and on Unix the process gets `SIGBUS` if another one truncates it meanwhile.
    ///
    /// # Errors
    /// If the file cannot be read, is of another kind, or is damaged.
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        Self::open_tagged(path, &[])
    }

    /// Opens the MetaGraph of a SavedModel that has exactly these tags.
    ///
    /// # Errors
    /// As for [`Self::open`], and if no MetaGraph has the tags.
    pub fn open_tagged(path: impl AsRef<Path>, tags: &[String]) -> Result<Self> {
        Self::load(path.as_ref(), tags, Source::open)?.checked()
    }

    /// Opens a model for one command, during which its file stays mapped.
    pub(crate) fn open_briefly(path: &Path, tags: &[String]) -> Result<Self> {
        Self::open_among_others(path, tags)?.checked()
    }

    /// Opens one of a command's several models. The tags may be meant for another.
    pub(crate) fn open_among_others(path: &Path, tags: &[String]) -> Result<Self> {
        Self::load(path, tags, |file| Source::open(file).map(Source::brief))
    }

    fn checked(self) -> Result<Self> {
        self.check_tags().map(|()| self)
    }

    pub(crate) fn takes_tags(&self) -> bool {
        self.loaded.takes_tags
    }

    pub(crate) fn check_tags(&self) -> Result<()> {
        if self.tags.is_empty() || self.takes_tags() {
            return Ok(());
        }
        let format = &self.loaded.format;
        Err(self.blame(Error::new(format!(
            "--tags picks a MetaGraph of a SavedModel, and this is a {format}; drop the option"
        ))))
    }

    fn load(given: &Path, tags: &[String], read: fn(&Path) -> Result<Source>) -> Result<Self> {
        let Located { file: path, choice } = open::locate(given).map_err(|error| error.at(given.display()))?;
        let on_disk = Some(path.as_path()).filter(|path| path.is_file());
        let loaded = read(&path).and_then(|source| open::load(source, on_disk, tags));
        let mut loaded = loaded.map_err(|error| error.at(path.display()))?;
        loaded.choices.splice(..0, choice);
        Ok(Self { loaded, tags: tags.to_vec(), path })
    }

    /// Reads a model from memory, such as a serialized GraphDef.
    ///
    /// # Errors
    /// If the bytes are no model.
    pub fn from_bytes(bytes: impl Into<Vec<u8>>) -> Result<Self> {
        let path = PathBuf::from("model");
        Ok(Self { loaded: open::load(bytes.into().into(), None, &[])?, tags: Vec::new(), path })
    }

    /// Works out what one step costs.
    ///
    /// # Errors
    /// If shapes contradict each other, if a setting names something that the model lacks, if it would change
    /// the figures of a stored report, or if the costs need a size that the file leaves open.
    /// An unknown op is no error: it makes the result incomplete.
    pub fn profile(&self, settings: &Settings) -> Result<Profile> {
        let profile = self.profile_statically(settings)?;
        profile.require_costs().map_err(|error| self.blame(error))?;
        Ok(profile)
    }

    /// Works out what one step costs in terms of the sizes that are open, the batch among them.
    ///
    /// ```
    /// let model = graphprof::Model::open("testdata/resnet20")?;
    /// let formulas = model.formulas(&graphprof::Settings::default())?;
    /// assert_eq!(formulas.macs.expression().unwrap(), "40551040 * batch");
    /// assert_eq!(formulas.evaluate(formulas.macs, &[("batch", 2)]), Some(81_102_080));
    /// # Ok::<(), graphprof::Error>(())
    /// ```
    ///
    /// # Errors
    /// As for [`Self::profile`], but not for an open size; and if a formula would be too large.
    pub fn formulas(&self, settings: &Settings) -> Result<Formulas> {
        let profile = self.profile_statically(&settings.clone().with_open_batch())?;
        view::layers::formula::totals(&profile).map_err(|error| self.blame(error))
    }

    pub(crate) fn blame(&self, error: Error) -> Error {
        error.at(self.path.display())
    }

    /// [`Self::profile_with`] where nothing was measured.
    pub(crate) fn profile_statically(&self, settings: &Settings) -> Result<Profile> {
        self.profile_with(settings, &RunData::default(), &OpLog::default())
    }

    /// Costs that need an open input are left unknown, since a report of weights can do without them.
    pub(crate) fn profile_with(&self, settings: &Settings, run: &RunData, log: &OpLog) -> Result<Profile> {
        let mut profile = match &self.loaded.contents {
            Contents::Graph(graph) => cost::profile(Program { graph, dialects: dialect::ALL }, settings, run, log),
            Contents::Stored(profile) => stored::honour(profile, settings, log),
        }
        .map_err(|error| self.blame(error))?;
        if self.stored().is_none() {
            profile.about.settings = Settings { tags: self.tags.clone(), ..settings.clone() };
        }
        profile.about.name = crate::base::names::of_model(&self.path);
        profile.about.format.clone_from(&self.loaded.format);
        profile.about.assumptions.splice(..0, self.loaded.choices.iter().cloned().map(Assumption::Remark));
        Ok(profile)
    }

    /// The figures that the file holds in place of a graph.
    pub(crate) fn stored(&self) -> Option<&Profile> {
        match &self.loaded.contents {
            Contents::Graph(_) => None,
            Contents::Stored(profile) => Some(profile),
        }
    }

    pub(crate) fn has_signatures(&self) -> bool {
        matches!(&self.loaded.contents, Contents::Graph(graph) if !graph.declared.signatures.is_empty())
    }

    /// Whether `--input` could mean one of the main graph's tensors by this name.
    pub(crate) fn has_tensor(&self, name: &str) -> bool {
        let graph = match &self.loaded.contents {
            Contents::Graph(graph) => graph,
            Contents::Stored(profile) => return !profile.about.lacks_float_ops && stored::has_name(profile, name),
        };
        let mut keys = graph.declared.signatures.iter().flat_map(|signature| &signature.inputs);
        graph.main.find_tensor(name).is_some() || keys.any(|input| input.0 == name)
    }
}

#[cfg(test)]
mod declared_weights;
#[cfg(test)]
mod formula_property;
