//! What a MetaGraph's collections say of its variables.

use super::reimport::imported_copies;
use crate::base::error::Result;
use crate::dialect::tf::proto::schema::{collection_entry, meta_graph};
use crate::dialect::tf::proto::{Collection, VariableDef};
use crate::dialect::tf::variable_names::is_in_optimizer;
use crate::graph::{Body, Declared, split_port};
use crate::read::wire;

pub fn declare(body: &mut Body, meta_graph: &[u8]) -> Result<()> {
    let [mut all, mut local, mut trainable, mut copied] = [const { Vec::new() }; 4];
    for entry in wire::repeated(meta_graph, meta_graph::COLLECTION_DEF) {
        let entry = entry?;
        let list = match wire::field(entry, collection_entry::KEY)? {
            b"variables" => &mut all,
            b"local_variables" | b"metric_variables" => &mut local,
            b"trainable_variables" => &mut trainable,
            // The Python package writes this one for a live model.
            b"graphprof_copied_variables" => &mut copied,
            _ => continue,
        };
        list.extend(variable_names(wire::decode(wire::field(entry, collection_entry::VALUE)?)?)?);
    }
    let listed = if is_by_keras(body, &all) { Declared::MadeTrainable } else { Declared::Trainable };
    let lists = [(all, Declared::Untrained), (local, Declared::Local), (trainable, listed), (copied, Declared::Copied)];
    for (names, class) in lists {
        for name in names {
            if let Some(node) = body.names.find(split_port(&name).0) {
                body.weights.entry(node).or_default().class = Some(class);
            }
        }
    }
    for node in imported_copies(body) {
        body.weights.entry(node).or_default().class = Some(Declared::Stale);
    }
    Ok(())
}

/// Keras keeps its own lists, and leaves slots, statistics and frozen layers in the trainable collection.
fn is_by_keras(body: &Body, variables: &[String]) -> bool {
    body.names.iter().any(|name| name.ends_with("keras_learning_phase"))
        || variables.iter().any(|name| is_in_optimizer(name))
}

fn variable_names(collection: Collection) -> Result<Vec<String>> {
    let mut names = Vec::new();
    for name in collection.node_list.unwrap_or_default().value {
        names.push(String::from_utf8_lossy(&name).into_owned());
    }
    for variable in collection.bytes_list.unwrap_or_default().value {
        names.push(wire::decode::<VariableDef>(&variable)?.variable_name);
    }
    Ok(names)
}
