//! Identities, branches and loops.

use super::prelude::*;
use crate::dialect::onnx::keys;

pub const OPS: &[Op] = &[
    facts("Identity MemcpyFromHost MemcpyToHost", forward, FREE).role(Role::Identity),
    op("If", unknown, FREE).role(Role::If),
    op("Loop Scan SequenceMap", unknown, FREE).role(Role::Repeat),
];

/// A merged decoder takes the branch with a cache when there is something in it.
pub fn condition(n: &Args) -> Scalar {
    cache_length(n).map_or(n.fact(0).single(), Scalar::from)
}

fn cache_length(n: &Args) -> Option<Dim> {
    let &[input, axis] = n.ints(keys::CACHE) else { return None };
    n.shape(input as usize).dims()?.get(axis as usize).copied()
}
