//! Bytes: mapped files and the encodings that formats share. Nothing here knows of ops, or of any one format.

pub mod archive;
pub mod flatbuffer;
pub mod flexbuffer;
pub mod folder;
pub mod hdf5;
pub mod json;
pub mod mlir;
pub mod pasted;
pub mod schema;
pub mod source;
pub mod sstable;
pub mod text;
pub mod training_log;
pub mod wire;
