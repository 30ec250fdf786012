//! A layer's settings as a node's attributes.

use serde_json::Value;

use super::draft::Attributes;
use crate::dialect::keras::config::argument::{Argument, Arguments};
use crate::dialect::keras::config::json::{self, items};
use crate::dialect::keras::config::snake_case;
use crate::graph::Attr;
use crate::tensor::{Fact, Shape};

pub fn of_config(config: &Value) -> Attributes {
    let members = config.as_object().into_iter().flatten();
    let settings = members.filter(|(key, _)| *key != "name" && *key != "trainable");
    settings.filter_map(|(key, value)| Some((key.as_str().into(), attribute(key, value)?))).collect()
}

/// For an input or a variable.
pub fn of_source(fact: Fact) -> Attributes {
    vec![("shape".into(), Attr::Shape(fact.shape)), ("dtype".into(), Attr::Type(fact.dtype))]
}

/// The keywords of a call, such as `training`.
pub fn of_keywords(arguments: &Arguments) -> Attributes {
    let plain = arguments.named.iter().filter_map(|(key, argument)| match argument {
        Argument::Value(value) => Some(((*key).into(), attribute(key, value)?)),
        _ => None,
    });
    plain.collect()
}

pub fn attribute(key: &str, value: &Value) -> Option<Attr> {
    match value {
        _ if key == "dtype" => json::compute_dtype(value).map(Attr::Type),
        _ if key == "activation" => activation(value).map(Attr::Text),
        Value::Bool(flag) => Some(Attr::Bool(*flag)),
        Value::String(text) => Some(Attr::Text(text.clone())),
        Value::Number(number) => {
            number.as_i64().map(Attr::Int).or(number.as_f64().map(|real| Attr::Float(real as f32)))
        }
        // Only the length of a list of words or of floats ever matters.
        Value::Array(list) if key == "vocabulary" || key == "bin_boundaries" => Some(Attr::Int(list.len() as i64)),
        Value::Array(_) => integers(value).map(Attr::Ints),
        Value::Null | Value::Object(_) => None,
    }
}

/// The name of a function, or of a layer that serves as one.
pub fn activation(value: &Value) -> Option<String> {
    let name = value.as_str().or(value["config"].as_str()).map(String::from);
    name.or_else(|| value["class_name"].as_str().map(snake_case))
}

/// Nested lists are flattened, and `null` is -1.
fn integers(list: &Value) -> Option<Vec<i64>> {
    let mut all = Vec::new();
    for item in items(list) {
        match item {
            Value::Array(_) => all.extend(integers(item)?),
            Value::Null => all.push(-1),
            _ => all.push(item.as_i64()?),
        }
    }
    Some(all)
}

/// One shape, or those in a list or a dict.
pub fn shapes(value: &Value) -> Vec<Shape> {
    match (json::shape(value), value) {
        (Some(shape), _) => vec![shape],
        (_, Value::Array(list)) => list.iter().flat_map(shapes).collect(),
        (_, Value::Object(members)) => members.values().flat_map(shapes).collect(),
        _ => Vec::new(),
    }
}
