//! From an ONNX file to a [`crate::graph::Graph`].

mod attribute;
mod auxiliary;
mod body;
mod calls;
mod control;
mod data_files;
mod draft;
mod entry;
mod external;
mod hints;
mod inputs;
mod layers;
mod learned;
mod literals;
mod message;
mod model;
mod packing;
mod scopes;
mod tensor;
mod trees;
mod types;

pub use entry::FORMAT;
