//! A sequential model that starts by merging others becomes a functional one.

use foldhash::HashMap;
use indexmap::IndexMap;
use serde_json::{Value, json};

use crate::dialect::keras::config::json::items;
use crate::dialect::keras::config::layer_entries;

pub fn lay_out(model: &mut Value) {
    let entries = layer_entries(&model["config"]);
    if model["class_name"] != "Sequential" || entries.first().is_none_or(|first| branches(first).is_empty()) {
        return;
    }
    let mut graph = Graph::default();
    let output = graph.chain(entries);
    let layers: Vec<Value> = graph.layers.into_values().collect();
    model["config"] = json!({"layers": layers, "input_layers": graph.inputs, "output_layers": [output]});
}

fn branches(entry: &Value) -> &[Value] {
    if entry["class_name"] == "Merge" { items(&entry["config"]["layers"]) } else { &[] }
}

#[derive(Default)]
struct Graph {
    /// By name, since branches may share layers.
    layers: IndexMap<String, Value>,
    inputs: Vec<Value>,
    /// By a layer and what it reads: which of its calls that is.
    places: HashMap<(String, String), usize>,
}

impl Graph {
    /// Calls each layer on the one before, and gives a reference to the last output.
    fn chain(&mut self, entries: &[Value]) -> Value {
        let Some(first) = entries.first() else { return Value::Null };
        let mut tensors = match branches(first) {
            [] => vec![self.input(first)],
            branches => branches.iter().map(|branch| self.chain(layer_entries(&branch["config"]))).collect(),
        };
        for entry in entries {
            tensors = vec![self.call(entry, tensors.into())];
        }
        tensors.remove(0)
    }

    fn input(&mut self, reader: &Value) -> Value {
        let name = format!("{}_input", reader["config"]["name"].as_str().unwrap_or("branch"));
        let reference = json!([name, 0, 0]);
        if !self.layers.contains_key(&name) {
            let mut first = reader;
            while let Some(inner) = layer_entries(&first["config"]).first() {
                first = inner;
            }
            let (shape, dtype) = (&first["config"]["batch_input_shape"], &first["config"]["input_dtype"]);
            let config = json!({"name": name, "batch_input_shape": shape, "dtype": dtype});
            self.layers.insert(name, json!({"class_name": "InputLayer", "config": config}));
            self.inputs.push(reference.clone());
        }
        reference
    }

    fn call(&mut self, entry: &Value, tensors: Value) -> Value {
        let stated = entry["config"]["name"].as_str().map(String::from);
        let name = stated.unwrap_or_else(|| format!("layer_{}", self.layers.len()));
        let layer = self.layers.entry(name.clone()).or_insert_with(|| {
            json!({"name": name, "class_name": entry["class_name"], "config": own_config(entry), "inbound_nodes": []})
        });
        let Some(calls) = layer["inbound_nodes"].as_array_mut() else { return Value::Null };
        // A branch that is merged twice runs once.
        let place = *self.places.entry((name.clone(), tensors.to_string())).or_insert(calls.len());
        if place == calls.len() {
            calls.push(tensors);
        }
        json!([name, place, 0])
    }
}

/// Without the branches, which are layers of the graph by now.
fn own_config(entry: &Value) -> Value {
    let mut config = entry["config"].clone();
    if let Some(settings) = config.as_object_mut().filter(|_| !branches(entry).is_empty()) {
        settings.remove("layers");
    }
    config
}
