//! The op table, a file per family. A rule is a function of a node's attributes and its input facts.
//!
//! Every op is costed, free by definition, or unknown. An op that is not listed is unknown.

mod array;
mod axis_numbers;
mod collective;
mod control;
mod convolution;
mod datasets;
mod elementwise;
mod gather;
mod generate;
mod heads;
mod image;
mod linalg;
mod lists;
mod matmul;
mod norm;
mod optionals;
mod parsing;
mod pipeline;
mod pooling;
mod prelude;
mod quantized;
mod quantized_products;
mod ragged;
mod recurrent;
mod reduce;
mod sets;
mod signal;
mod slice;
mod sparse;
mod stores;
mod strings;
mod tables;
#[cfg(test)]
mod tests;
mod text;
pub mod tfprof;
mod top_k;
mod variable;
mod window;
mod xla;

pub use window::is_nhwc;

use crate::op::{Catalog, Op};

pub static CATALOG: Catalog = Catalog::new(&[
    ("array", array::OPS),
    ("collective", collective::OPS),
    ("container", lists::OPS),
    ("container", optionals::OPS),
    ("container", stores::OPS),
    ("control", control::OPS),
    ("convolution", convolution::OPS),
    ("elementwise", elementwise::OPS),
    ("gather", gather::OPS),
    ("generate", generate::OPS),
    ("image", image::OPS),
    ("linalg", linalg::OPS),
    ("matmul", matmul::OPS),
    ("nn", heads::OPS),
    ("nn", norm::OPS),
    ("nn", top_k::OPS),
    ("pipeline", datasets::OPS),
    ("pipeline", pipeline::OPS),
    ("pooling", pooling::OPS),
    ("quantized", quantized_products::OPS),
    ("quantized", quantized::OPS),
    ("recurrent", recurrent::OPS),
    ("reduce", reduce::OPS),
    ("signal", signal::OPS),
    ("slice", slice::OPS),
    ("sparse", ragged::OPS),
    ("sparse", sets::OPS),
    ("sparse", sparse::OPS),
    ("strings", parsing::OPS),
    ("strings", strings::OPS),
    ("strings", tables::OPS),
    ("text", text::OPS),
    ("variable", variable::OPS),
    ("xla", xla::OPS),
]);

pub fn find(name: &str) -> &'static Op {
    CATALOG.find(name).unwrap_or(&control::UNKNOWN)
}
