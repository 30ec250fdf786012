//! TensorFlow.js's `model.json`: a GraphDef in protobuf's JSON, whose constants keep their values in shard files.

mod manifest;

use std::path::Path;
use std::sync::Arc;

use serde::Deserialize;
use serde_json::{Map, Value, json};

use super::graph_def;
use crate::base::error::{Error, Result, bail};
use crate::dialect::format::Loaded;
use crate::dialect::tf::proto::{SCHEMA, schema};
use crate::read::json;
use crate::read::source::Source;
use crate::tensor::Scalar;
use manifest::{Group, SmallValues};

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct ModelFile {
    model_topology: Map<String, Value>,
    #[serde(default)]
    weights_manifest: Vec<Group>,
}

pub fn load(text: &[u8], path: Option<&Path>) -> Result<Loaded> {
    let invalid = |error| Error::new(format!("this model.json is damaged ({error}); convert the model again"));
    let ModelFile { model_topology: mut topology, weights_manifest: groups } =
        serde_json::from_slice(text).map_err(invalid)?;
    if !topology.contains_key("node") {
        bail!("this model.json has neither nodes nor layers; convert the model again");
    }
    let values = manifest::small_values(&groups, path);
    supply_values(topology.get_mut("node"), &values);
    for function in items(topology.get_mut("library").and_then(|library| library.get_mut("function"))) {
        supply_values(function.get_mut("nodeDef"), &values);
    }
    let wire = Arc::new(Source::from(json::transcode(&topology, &SCHEMA, schema::graph_def::MESSAGE)?));
    let mut loaded = Loaded::graph("TensorFlow.js graph model", graph_def::read(&wire, &wire)?);
    if values.lacks_integers {
        let choice = "the weights' shard files are not all beside the model, so the shapes that they hold are unknown";
        loaded.choices.push(choice.into());
    }
    if groups.iter().any(Group::is_quantized) {
        loaded.choices.push("the weights are quantized for download, and their bytes count as loaded".into());
    }
    Ok(loaded)
}

/// The files that hold the weights, under any names. A damaged model has none.
pub fn shards(text: &[u8]) -> Vec<String> {
    let groups = serde_json::from_slice(text).map(|model: ModelFile| model.weights_manifest).unwrap_or_default();
    groups.into_iter().flat_map(|group| group.paths).collect()
}

fn items(list: Option<&mut Value>) -> &mut [Value] {
    list.and_then(Value::as_array_mut).map_or(&mut [], Vec::as_mut_slice)
}

/// Left as it is, a constant without values would be all zeros.
fn supply_values(nodes: Option<&mut Value>, values: &SmallValues) {
    for node in items(nodes) {
        let known = node["name"].as_str().and_then(|name| values.by_name.get(name));
        let Some(Value::Object(tensor)) = node.pointer_mut("/attr/value/tensor") else { continue };
        if tensor.iter().any(|(key, value)| holds_values(key, value)) {
            continue;
        }
        let (key, value) = known.map_or(("valuesElsewhere", json!(true)), |known| listed(known));
        tensor.insert(key.into(), value);
    }
}

fn holds_values(key: &str, value: &Value) -> bool {
    let is_empty = value == "" || value.as_array().is_some_and(Vec::is_empty);
    (key == "tensorContent" || key.ends_with("Val")) && !is_empty
}

/// As strings, which JSON allows for any number, and needs for an infinity.
fn listed(values: &[Scalar]) -> (&'static str, Value) {
    let text = |value: &Scalar| match value {
        Scalar::Float(value) => Some(value.to_string()),
        Scalar::Int(value) => Some(value.to_string()),
        _ => None,
    };
    let key = if matches!(values.first(), Some(Scalar::Float(_))) { "doubleVal" } else { "int64Val" };
    (key, values.iter().filter_map(text).collect())
}
