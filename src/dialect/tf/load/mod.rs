//! TensorFlow's files to a graph, or to the measured data and weights that come without one.

pub(super) mod attr;
mod bundle_index;
pub mod checkpoint;
mod checkpoint_classes;
mod collections;
mod constant;
mod detect;
mod entry;
mod event;
mod find;
mod function;
mod graph_def;
mod keras_metadata;
mod library;
pub mod measured;
mod meta_graph;
mod nodes;
mod object_graph;
mod opencv;
mod reimport;
mod tfjs;
mod trace;
mod xla_module;

pub use entry::FORMAT;
pub use find::checkpoint_file;
