//! Keras's entry among the formats.

use std::path::PathBuf;

use super::files::{self, Contents};
use super::{build, config, weights};
use crate::base::error::{Result, bail};
use crate::dialect::format::{Format, Found, Loaded, Rank, Request};
use crate::read::folder::Folder;

pub const FORMAT: Format = Format {
    kinds: "Keras's .keras, .h5, .weights.h5 and JSON files",
    recognises: files::recognises,
    load,
    find,
    resolve: |_| None,
    named_files: |_| Vec::new(),
};

fn load(request: &Request) -> Result<Loaded> {
    assemble(files::read(request)?)
}

fn assemble(Contents { format, config, store }: Contents) -> Result<Loaded> {
    let Some(mut config) = config else {
        return match store {
            Some(store) if !store.is_empty() => Ok(Loaded::stored(format, weights::profile(store))),
            _ => bail!("{}", files::NO_MODEL),
        };
    };
    config::keras1::upgrade(&mut config);
    let model = config::read(&config)?;
    let weights = store.map(|store| weights::bind(&model, store));
    let (graph, choices) = build::graph(&model, weights)?;
    Ok(Loaded { choices, ..Loaded::graph(format, graph) })
}

/// A model's JSON that a file of another format holds.
pub fn from_json(format: &'static str, text: &[u8]) -> Result<Loaded> {
    assemble(Contents { format, config: Some(config::json::parse(text)?), store: None })
}

fn find(folder: &Folder) -> Option<Found> {
    let has = |name: &str| folder.path.join(name).is_file();
    if has(files::CONFIG) && files::WEIGHTS.into_iter().any(has) {
        return Found::new(Rank::Whole, vec![folder.path.join(files::CONFIG)]);
    }
    let is_weights = |file: &PathBuf| file.to_string_lossy().ends_with("weights.h5");
    let (weights, models) = folder.files_ending(&[".keras", ".h5", ".hdf5"]).into_iter().partition(is_weights);
    Found::new(Rank::Graph, models)
        .or_else(|| Found::new(Rank::Weights, folder.files_ending(&[".weights.json"])))
        .or_else(|| Found::new(Rank::Weights, weights))
}
