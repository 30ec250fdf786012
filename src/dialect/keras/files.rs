//! Takes the config and the list of stored arrays out of each kind of file.

use std::collections::BTreeSet;
use std::path::Path;
use std::sync::Arc;

use memchr::memmem;
use serde_json::Value;

use super::config::json::{self, items};
use super::config::layer_entries;
use super::weights::Store;
use crate::base::error::{Error, Result, bail, quoted};
use crate::dialect::format::Request;
use crate::read::archive::{self, Archive};
use crate::read::folder::{beside, file_name};
use crate::read::hdf5::{self, Array};
use crate::read::json::has_key;
use crate::read::source::{Part, Source};

pub const CONFIG: &str = "config.json";
/// The weights beside a config, or else the list of their shards.
pub const WEIGHTS: [&str; 2] = ["model.weights.h5", "model.weights.json"];
pub const NO_MODEL: &str = "this HDF5 file holds no Keras model and no weights; save the model with model.save()";

pub struct Contents {
    pub format: &'static str,
    pub config: Option<Value>,
    pub store: Option<Store>,
}

pub fn recognises(bytes: &[u8]) -> bool {
    let holds = |part: &[u8], mark: &str| memmem::find(part, mark.as_bytes()).is_some();
    if bytes.starts_with(archive::MAGIC) {
        // Keras's first member, or else the directory at the end of an archive that was packed anew.
        let (head, tail) = (&bytes[..bytes.len().min(64)], &bytes[bytes.len().saturating_sub(4096)..]);
        return holds(head, "metadata.json") || holds(head, CONFIG) || holds(tail, CONFIG) && holds(tail, ".weights.");
    }
    if bytes.trim_ascii_start().starts_with(b"{") {
        // A TensorFlow.js graph model may hold its Keras model's training config.
        let is_config = has_key(bytes, "\"class_name\"") && !holds(bytes, "\"graph-model\"");
        return is_config || has_key(bytes, "\"weight_map\"") && holds(bytes, ".weights.h5");
    }
    let is_quoted_config = bytes.starts_with(br#""{"#) && holds(bytes, r#"\"class_name\":"#);
    is_quoted_config || bytes.starts_with(hdf5::MAGIC)
}

pub fn read(request: &Request) -> Result<Contents> {
    match &request.source[..] {
        bytes if bytes.starts_with(archive::MAGIC) => read_archive(&request.source),
        bytes if bytes.starts_with(hdf5::MAGIC) => read_hdf5(&request.source),
        bytes => read_json(json::parse(bytes)?, request.path),
    }
}

fn read_archive(source: &Arc<Source>) -> Result<Contents> {
    let mut archive = Archive::open(source)?;
    let names = archive.names();
    // Whoever zips a model's folder may put the folder itself in the archive.
    let configs = names.iter().filter(|name| file_name(Path::new(name)) == CONFIG);
    let Some(config_name) = configs.min_by_key(|name| name.len()) else {
        bail!("the archive has no {CONFIG}, so it is no Keras model; save it with model.save(\"model.keras\")");
    };
    let config = json::parse(archive.checked(config_name)?.bytes()).map_err(|error| error.at(CONFIG))?;
    let folder = config_name.trim_end_matches(CONFIG);
    let is_weights = |name: &&String| name.strip_prefix(folder).is_some_and(|own| own.ends_with(".weights.h5"));
    let mut arrays: Option<Vec<Array>> = None;
    for name in names.iter().filter(is_weights).filter(|name| !name.starts_with("__MACOSX")) {
        arrays.get_or_insert_default().extend(arrays_of(archive.member(name)?, name)?);
    }
    Ok(Contents { format: "Keras model", config: Some(config), store: arrays.map(Store::from_hdf5) })
}

fn read_hdf5(source: &Arc<Source>) -> Result<Contents> {
    let file = hdf5::File::open(Part::whole(source.clone()))?;
    let config = file.text("model_config")?.map(|text| json::parse(text.as_bytes()));
    let config = config.transpose().map_err(|error| error.at("model_config"))?;
    let mut store = Store::from_hdf5(file.arrays()?);
    for name in config.iter().flat_map(nested_models) {
        // Only where names mislead does the order matter, so a file that lacks it is none the worse.
        store.note_order(name, file.texts(&format!("model_weights/{name}"), "weight_names").unwrap_or_default());
    }
    if config.is_none() && !store.is_by_path && !file.has_attribute("layer_names")? {
        bail!("{NO_MODEL}");
    }
    let format = if config.is_some() { "Keras HDF5 model" } else { "Keras weights" };
    Ok(Contents { format, config, store: Some(store) })
}

/// Their names.
fn nested_models(model: &Value) -> impl Iterator<Item = &str> {
    let nested = layer_entries(&model["config"]).iter().filter(|layer| !layer_entries(&layer["config"]).is_empty());
    nested.filter_map(|model| model["name"].as_str().or(model["config"]["name"].as_str()))
}

/// Users call `json.dump` on `to_json()`, which gives a string, and on `get_config()`, which lacks the class.
fn as_keras_writes_it(json: Value) -> Result<Value> {
    if let Some(text) = json.as_str() {
        return json::parse(text.as_bytes());
    }
    if json.get("class_name").is_some() || !json["layers"].is_array() {
        return Ok(json);
    }
    let class = if json.get("input_layers").is_some() { "Functional" } else { "Sequential" };
    Ok(Value::from_iter([("class_name", class.into()), ("config", json)]))
}

fn read_json(json: Value, path: Option<&Path>) -> Result<Contents> {
    let mut json = as_keras_writes_it(json)?;
    if json["weight_map"].is_object() {
        let store = Store::from_hdf5(read_shards(&json, path)?);
        return Ok(Contents { format: "Keras weights", config: None, store: Some(store) });
    }
    if let Some(topology) = json.get_mut("modelTopology").map(Value::take) {
        let config = topology.get("model_config").cloned().unwrap_or(topology);
        let store = json.get("weightsManifest").map(Store::from_manifest);
        return Ok(Contents { format: "TensorFlow.js layers model", config: Some(config), store });
    }
    let weights = path.filter(|path| file_name(path) == CONFIG).map(read_beside).transpose()?.flatten();
    let format = if weights.is_some() { "Keras model" } else { "Keras config" };
    Ok(Contents { format, config: Some(json), store: weights.map(Store::from_hdf5) })
}

/// The weights of a model that was saved as a folder.
fn read_beside(config: &Path) -> Result<Option<Vec<Array>>> {
    match WEIGHTS.map(|name| config.with_file_name(name)) {
        [whole, _] if whole.is_file() => arrays_in(&whole).map(Some),
        [_, list] if list.is_file() => {
            let shards = json::parse(&Source::open(&list)?.decoded()).map_err(|error| error.at(WEIGHTS[1]))?;
            read_shards(&shards, Some(&list)).map(Some)
        }
        _ => Ok(None),
    }
}

fn read_shards(list: &Value, path: Option<&Path>) -> Result<Vec<Array>> {
    let places = list["weight_map"].as_object().into_iter().flat_map(|map| map.values());
    let names: BTreeSet<&str> = places.flat_map(items).filter_map(Value::as_str).collect();
    let mut arrays = Vec::new();
    for name in names {
        let missing = || Error::new(format!("the shard {} is not beside its list; copy it there", quoted(name)));
        arrays.extend(arrays_in(&path.and_then(|path| beside(path, name)).ok_or_else(missing)?)?);
    }
    Ok(arrays)
}

fn arrays_in(path: &Path) -> Result<Vec<Array>> {
    let name = file_name(path);
    arrays_of(Part::whole(Arc::new(Source::open(path).map_err(|error| error.at(&name))?)), &name)
}

fn arrays_of(part: Part, name: &str) -> Result<Vec<Array>> {
    hdf5::File::open(part).and_then(|file| file.arrays()).map_err(|error| error.at(name.escape_debug()))
}
