//! Tells TensorFlow's kinds of file apart by their content.

use std::path::Path;

use crate::dialect::tf::proto::schema::{graph_def, meta_graph, node_def, saved_model};
use crate::read::source::Source;
use crate::read::wire::{self, Value, leading};
use crate::read::{json, pasted, sstable, text};

#[derive(Clone, Copy, PartialEq)]
pub enum Container {
    GraphDef,
    MetaGraph,
    SavedModel,
}

impl Container {
    pub fn name(self) -> &'static str {
        ["GraphDef", "MetaGraph", "SavedModel"][self as usize]
    }

    pub fn message(self) -> usize {
        [graph_def::MESSAGE, meta_graph::MESSAGE, saved_model::MESSAGE][self as usize]
    }
}

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    Binary(Container),
    Text(Container),
    /// Text in protobuf's form that starts as no graph does: a graph with a slip, or a label map.
    OtherText,
    Events,
    Checkpoint,
    /// The file `checkpoint`, which names the latest one.
    CheckpointList,
    TfprofProfile,
    Tfjs,
}

/// `None` also for a file that cannot be read.
pub fn kind_of(file: &Path) -> Option<Kind> {
    detect(&pasted::cleaned(Source::open(file).ok()?.decoded()))
}

pub fn detect(bytes: &[u8]) -> Option<Kind> {
    if memchr::memmem::find(&bytes[..bytes.len().min(48)], b"brain.Event:").is_some() {
        Some(Kind::Events)
    } else if text::is_text(bytes) {
        detect_text(bytes)
    } else {
        detect_binary(bytes)
    }
}

fn detect_text(bytes: &[u8]) -> Option<Kind> {
    if bytes.trim_ascii_start().starts_with(b"{") {
        // Its keys come in any order. A stored report may hold the word too, but never as a key.
        return json::has_key(bytes, "\"modelTopology\"").then_some(Kind::Tfjs);
    }
    Some(match text::first_field(bytes)? {
        "saved_model_schema_version" | "meta_graphs" => Kind::Text(Container::SavedModel),
        "meta_info_def" | "graph_def" | "saver_def" | "collection_def" | "signature_def" => {
            Kind::Text(Container::MetaGraph)
        }
        "node" | "library" | "versions" | "version" => Kind::Text(Container::GraphDef),
        "model_checkpoint_path" => Kind::CheckpointList,
        _ => Kind::OtherText,
    })
}

fn detect_binary(bytes: &[u8]) -> Option<Kind> {
    if is_graph(bytes) {
        Some(Kind::Binary(Container::GraphDef))
    } else if is_meta_graph(bytes) {
        Some(Kind::Binary(Container::MetaGraph))
    } else if leading(bytes, saved_model::META_GRAPHS).is_some_and(is_meta_graph) {
        Some(Kind::Binary(Container::SavedModel))
    } else if sstable::is_table(bytes) {
        Some(Kind::Checkpoint)
    } else {
        leading(bytes, 1).is_some_and(is_profile_entry).then_some(Kind::TfprofProfile)
    }
}

fn is_graph(message: &[u8]) -> bool {
    let op = leading(message, graph_def::NODE).and_then(|node| leading(node, node_def::OP));
    op.is_some_and(|op| !op.is_empty() && !op.iter().any(u8::is_ascii_control))
}

fn is_meta_graph(message: &[u8]) -> bool {
    leading(message, meta_graph::GRAPH_DEF).is_some_and(is_graph)
}

/// An entry of a map from numbers to named nodes.
fn is_profile_entry(entry: &[u8]) -> bool {
    let has_number = matches!(wire::fields(entry).next(), Some(Ok((1, Value::Varint(_)))));
    has_number && leading(entry, 2).is_some_and(|node| leading(node, 1).is_some())
}
