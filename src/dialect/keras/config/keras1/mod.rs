//! Rewrites the layers of Keras 1 as those of Keras 2. Their old settings stay beside the new ones.

mod branches;
mod settings;

use serde_json::Value;

pub fn upgrade(model: &mut Value) {
    let ordering = first_ordering(model).map(String::from);
    upgrade_layer(model, ordering.as_deref());
}

/// Whether a built-in layer's config was Keras 1's, where every layer with a kernel names its `init`.
pub fn was_upgraded(config: &Value) -> bool {
    config.get("init").is_some()
}

fn upgrade_layer(entry: &mut Value, ordering: Option<&str>) {
    branches::lay_out(entry);
    settings::rename(entry, ordering);
    let Some(config) = entry.get_mut("config") else { return };
    if let Some(wrapped) = config.get_mut("layer") {
        upgrade_layer(wrapped, ordering);
    }
    let layers = if config.is_array() { Some(config) } else { config.get_mut("layers") };
    for layer in layers.and_then(Value::as_array_mut).into_iter().flatten() {
        upgrade_layer(layer, ordering);
    }
}

/// Layers that pad, crop or enlarge do not store where their channels lie, so the others must tell.
fn first_ordering(entry: &Value) -> Option<&str> {
    let config = &entry["config"];
    let inner = super::layer_entries(config).iter().chain(config.get("layer"));
    config["dim_ordering"].as_str().or_else(|| inner.into_iter().find_map(first_ordering))
}
