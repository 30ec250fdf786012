//! Keras's own files. They hold layers and no ops: each call of a layer is a node that reads the layer's weights.
//!
//! `config` reads the layers and their wiring, `weights` gives each layer the stored arrays that are its own, `build`
//! makes the graph of them, and `ops` has the rules. No code from a file is ever run.

mod build;
mod config;
mod entry;
mod files;
mod ops;
mod signature;
mod weights;

pub use entry::{FORMAT, from_json};

use crate::base::error::quoted;
use crate::graph::Body;
use crate::op::{Catalog, Dialect, Op};

const NAME: &str = "Keras";

pub struct Keras;

impl Dialect for Keras {
    fn name(&self) -> &'static str {
        NAME
    }

    fn catalog(&self) -> &'static Catalog {
        &ops::CATALOG
    }

    fn why_unknown(&self, op: &str) -> Option<(String, String)> {
        let cause = format!("the cost of {} is unknown, since only running its code would tell", quoted(op));
        let remedy = format!(
            "--op-cost {}=FLOPS, or by profiling the model's export() or, in Python, the model itself",
            op.escape_debug()
        );
        Some((cause, remedy))
    }

    fn op(&self, _: &Body, name: &str) -> &'static Op {
        ops::find(name).unwrap_or(&ops::CUSTOM)
    }
}
