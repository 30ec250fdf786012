//! What a dialect offers to `open/`: how to tell its files, find them in a folder, and load them.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::base::error::Result;
use crate::graph::Graph;
use crate::profile::Profile;
use crate::read::folder::Folder;
use crate::read::source::Source;

pub struct Format {
    /// The kinds of file, as they follow "graphprof reads".
    pub kinds: &'static str,
    /// Whether these bytes are of this format, even if damaged. It looks at few of them.
    pub recognises: fn(&[u8]) -> bool,
    /// Only for bytes that were recognised.
    pub load: fn(&Request) -> Result<Loaded>,
    /// The format's best files in a folder.
    pub find: fn(&Folder) -> Option<Found>,
    /// The file that another path stands for, as a checkpoint's prefix does for its index.
    pub resolve: fn(&Path) -> Option<PathBuf>,
    /// The paths, from its folder, of the files that a recognised model says it keeps its weights in.
    pub named_files: fn(&[u8]) -> Vec<String>,
}

pub struct Request<'a> {
    /// What is loaded must not keep this if [`Source::may_change`].
    pub source: Arc<Source>,
    /// Absent for bytes from memory or standard input, which have no files beside them.
    pub path: Option<&'a Path>,
    /// Picks one of several graphs in the file.
    pub tags: &'a [String],
}

pub enum Contents {
    Graph(Box<Graph>),
    /// Figures that were worked out before, or a checkpoint's weights.
    Stored(Box<Profile>),
}

pub struct Loaded {
    pub contents: Contents,
    /// The kind of file, as reports name it.
    pub format: String,
    /// What was chosen for the user, such as one graph of several. Reports give these among their assumptions.
    pub choices: Vec<String>,
    /// Whether the request's tags were honoured.
    pub takes_tags: bool,
}

impl Loaded {
    pub fn graph(format: impl Into<String>, graph: Graph) -> Self {
        Self::new(format.into(), Contents::Graph(Box::new(graph)))
    }

    pub fn stored(format: impl Into<String>, profile: Profile) -> Self {
        Self::new(format.into(), Contents::Stored(Box::new(profile)))
    }

    fn new(format: String, contents: Contents) -> Self {
        Self { contents, format, choices: Vec::new(), takes_tags: false }
    }
}

/// How much the files found in a folder tell, from most to least.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Rank {
    /// The folder itself is the model.
    Whole,
    /// A graph from which the other formats' files beside it were most likely converted.
    Original,
    Graph,
    Weights,
    /// In a folder further down.
    Nested,
}

pub struct Found {
    pub rank: Rank,
    /// More than one if there is no telling which is meant.
    pub files: Vec<PathBuf>,
    /// Why it is the one, if others were passed over: "the latest checkpoint".
    pub reason: Option<&'static str>,
}

impl Found {
    /// `None` if there are no files.
    pub fn new(rank: Rank, files: Vec<PathBuf>) -> Option<Self> {
        (!files.is_empty()).then_some(Self { rank, files, reason: None })
    }
}
