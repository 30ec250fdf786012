//! ONNX's entry among the formats.

use std::path::PathBuf;

use super::body::Loader;
use super::data_files;
use super::model::Model;
use crate::base::error::Result;
use crate::dialect::format::{Format, Found, Loaded, Rank, Request};
use crate::dialect::onnx::proto::schema::{graph, model};
use crate::read::folder::{Folder, file_name};
use crate::read::wire::{self, Value};

pub const FORMAT: Format =
    Format { kinds: "ONNX models", recognises, load, find, resolve, named_files: data_files::named };

/// How exporters name the file of a model's external data.
const DATA_SUFFIXES: [&str; 2] = [".data", "_data"];

/// A model starts with the version of the format, and its graph follows a few short fields.
fn recognises(bytes: &[u8]) -> bool {
    let has_version = matches!(wire::fields(bytes).next(), Some(Ok((model::IR_VERSION, Value::Varint(1..1000)))));
    let starts_like_graph = |message: &[u8]| match message.first() {
        Some(key) => key & 7 == 2 && u32::from(key >> 3) <= graph::SPARSE_INITIALIZER,
        None => true,
    };
    has_version && wire::leading(bytes, model::GRAPH).is_some_and(starts_like_graph)
}

fn load(request: &Request) -> Result<Loaded> {
    let model = Model::read(&request.source, request.path)?;
    Loader::new(&model).load()
}

/// Hugging Face's repositories keep their models in a folder named `onnx`.
fn find(folder: &Folder) -> Option<Found> {
    let models = |folder: &Folder| folder.files_ending(&[".onnx"]);
    let below = || {
        let found = Found::new(Rank::Nested, folder.subfolders().flat_map(|inner| models(&inner)).collect())?;
        Some(Found { reason: Some("the only ONNX model one level down"), ..found })
    };
    Found::new(Rank::Graph, models(folder)).or_else(below)
}

/// A file of external data stands for its model.
fn resolve(path: &std::path::Path) -> Option<PathBuf> {
    let name = file_name(path);
    let model = DATA_SUFFIXES.iter().find_map(|suffix| name.strip_suffix(suffix))?;
    Some(path.with_file_name(model)).filter(|file| model.ends_with(".onnx") && file.is_file())
}
