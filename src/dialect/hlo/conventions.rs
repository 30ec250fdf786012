//! StableHLO's answers to what the engine asks.

use std::borrow::Cow;

use super::{NAME, layers, load, ops};
use crate::graph::Body;
use crate::op::{Catalog, Dialect, Gradient, Named, Op, WeightMarks};

pub struct StableHlo;

impl Dialect for StableHlo {
    fn name(&self) -> &'static str {
        NAME
    }

    fn catalog(&self) -> &'static Catalog {
        &ops::CATALOG
    }

    fn op(&self, _: &Body, name: &str) -> &'static Op {
        ops::find(name)
    }

    fn why_unknown(&self, op: &str) -> Option<(String, String)> {
        load::why_unread(op)
    }

    fn is_wrapper(&self, part: &str) -> bool {
        layers::is_wrapper(part)
    }

    fn gradients(&self, body: &Body) -> Vec<Gradient> {
        let nodes = body.edges.nodes().filter(|&node| layers::is_gradient(body.name(node)));
        nodes.map(|node| Gradient { node, of: None }).collect()
    }

    fn weight_marks(&self) -> &'static dyn WeightMarks {
        &Self
    }

    fn layer<'n>(&self, node: &Named<'n, '_>) -> Cow<'n, str> {
        layers::layer(node.name)
    }
}

impl WeightMarks for StableHlo {
    fn embeds_weights(&self) -> bool {
        true
    }

    fn spells_out_quantization(&self) -> bool {
        true
    }
}
