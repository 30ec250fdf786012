//! A module's bytecode to functions of nodes.

mod attrs;
mod builder;
mod combiner;
mod constants;
mod control;
mod embedded;
mod entry;
mod file;
mod functions;
mod names;
mod nodes;
mod tagged;
mod tracer;
mod transposition;
mod version;
mod weights;

pub use embedded::{Embedded, light_copy};
pub use file::FORMAT;
pub use version::why_unread;
