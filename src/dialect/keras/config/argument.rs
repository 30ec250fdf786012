//! The arguments of one call of a layer, as Keras 2 and Keras 3 write them.

use serde_json::Value;

use super::json::{self, items};
use crate::tensor::{DType, Fact};

/// An output of one call of a layer in the same model.
#[derive(Clone)]
pub struct Reference<'j> {
    pub layer: &'j str,
    /// As the file counts the layer's calls. The wiring turns it into a place among the model's.
    pub call: usize,
    pub output: usize,
    /// What Keras 3 knew of the tensor.
    pub recorded: Option<Fact>,
}

#[derive(Clone)]
pub enum Argument<'j> {
    Tensor(Reference<'j>),
    /// A list with a tensor somewhere in it.
    List(Vec<Argument<'j>>),
    /// The same for a dict, in the order of its keys.
    Map(Vec<(&'j str, Argument<'j>)>),
    Value(&'j Value),
}

#[derive(Clone, Default)]
pub struct Arguments<'j> {
    pub positional: Vec<Argument<'j>>,
    pub named: Vec<(&'j str, Argument<'j>)>,
}

/// What Keras 2 writes in place of a layer's name where the first argument is no tensor.
const CONSTANT: &str = "_CONSTANT_VALUE";

impl<'j> Argument<'j> {
    /// `is_layer` tells Keras 2's `[name, call, output]` from any other list.
    pub fn read(json: &'j Value, is_layer: &dyn Fn(&str) -> bool) -> Self {
        let read = |json| Self::read(json, is_layer);
        let is_plain = |argument: &Self| matches!(argument, Self::Value(_));
        match json {
            Value::Array(list) if list.len() >= 3 && list[0] == CONSTANT => Self::Value(&list[2]),
            Value::Array(list) => match reference(json).filter(|found| is_layer(found.layer)) {
                Some(found) => Self::Tensor(found),
                None => {
                    let parts: Vec<Self> = list.iter().map(read).collect();
                    let is_as_written = parts.iter().all(is_plain) && !list.iter().any(|item| item[0] == CONSTANT);
                    if is_as_written { Self::Value(json) } else { Self::List(parts) }
                }
            },
            Value::Object(_) if json["class_name"] == "__keras_tensor__" => {
                recorded_reference(&json["config"]).map_or(Self::Value(json), Self::Tensor)
            }
            Value::Object(members) => {
                let parts: Vec<_> = members.iter().map(|(key, value)| (key.as_str(), read(value))).collect();
                if parts.iter().all(|(_, part)| is_plain(part)) { Self::Value(json) } else { Self::Map(parts) }
            }
            _ => Self::Value(json),
        }
    }

    pub fn tensors(&self) -> Vec<&Reference<'j>> {
        let mut found = Vec::new();
        self.add_tensors(&mut found);
        found
    }

    fn add_tensors<'a>(&'a self, found: &mut Vec<&'a Reference<'j>>) {
        match self {
            Self::Tensor(reference) => found.push(reference),
            Self::List(parts) => parts.iter().for_each(|part| part.add_tensors(found)),
            Self::Map(parts) => parts.iter().for_each(|(_, part)| part.add_tensors(found)),
            Self::Value(_) => {}
        }
    }

    pub fn tensors_mut<'a>(&'a mut self, found: &mut Vec<&'a mut Reference<'j>>) {
        match self {
            Self::Tensor(reference) => found.push(reference),
            Self::List(parts) => parts.iter_mut().for_each(|part| part.tensors_mut(found)),
            Self::Map(parts) => parts.iter_mut().for_each(|(_, part)| part.tensors_mut(found)),
            Self::Value(_) => {}
        }
    }
}

impl<'j> Arguments<'j> {
    /// From one of a layer's `inbound_nodes`.
    pub fn read(node: &'j Value, is_layer: &dyn Fn(&str) -> bool) -> Self {
        let named = |keywords: &'j Value| {
            let members = keywords.as_object().into_iter().flatten();
            members.map(|(key, value)| (key.as_str(), Argument::read(value, is_layer)))
        };
        if node["kwargs"].is_object() {
            let positional = items(&node["args"]).iter().map(|json| Argument::read(json, &|_| false)).collect();
            // Keras 3 overrides this flag with the model's own.
            return Self { positional, named: named(&node["kwargs"]).filter(|(key, _)| *key != "training").collect() };
        }
        // Keras 2 writes the first argument, with the keywords after each of its tensors.
        let first = match Argument::read(node, is_layer) {
            Argument::List(mut parts) if parts.len() == 1 => parts.remove(0),
            first => first,
        };
        Self { positional: vec![first], named: keywords(node).into_iter().flat_map(named).collect() }
    }

    pub fn tensors(&self) -> Vec<&Reference<'j>> {
        let mut found = Vec::new();
        for argument in self.positional.iter().chain(self.named.iter().map(|named| &named.1)) {
            argument.add_tensors(&mut found);
        }
        found
    }

    pub fn tensors_mut(&mut self) -> Vec<&mut Reference<'j>> {
        let mut found = Vec::new();
        for argument in self.positional.iter_mut().chain(self.named.iter_mut().map(|named| &mut named.1)) {
            argument.tensors_mut(&mut found);
        }
        found
    }
}

fn keywords(node: &Value) -> Option<&Value> {
    match node {
        Value::Array(list) if list.first()?.is_string() => list.get(3),
        Value::Array(list) => keywords(list.first()?),
        Value::Object(members) => keywords(members.values().next()?),
        _ => None,
    }
}

fn reference(json: &Value) -> Option<Reference<'_>> {
    let index = |place: usize| usize::try_from(json[place].as_u64()?).ok();
    Some(Reference { layer: json[0].as_str()?, call: index(1)?, output: index(2)?, recorded: None })
}

fn recorded_reference(tensor: &Value) -> Option<Reference<'_>> {
    let dtype = json::compute_dtype(&tensor["dtype"]).unwrap_or(DType::F32);
    let recorded = json::shape(&tensor["shape"]).map(|shape| Fact::new(dtype, shape));
    Some(Reference { recorded, ..reference(&tensor["keras_history"])? })
}
