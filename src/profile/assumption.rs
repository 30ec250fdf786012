//! What a profile's totals rest on.

use std::fmt::{self, Display};

use super::settings::{Optimizer, Phase, Precision, Rules};
use crate::base::error::{listed, quoted};
use crate::tensor::Shape;

/// Where the batch size comes from.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum BatchOrigin {
    Default,
    Given,
    /// Given, for a graph whose inputs had another.
    Replaces(i64),
    PinnedInput,
    Pipeline,
    /// The graph works at no other.
    Implied,
    /// The graph works at no smaller one.
    Least,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Assumption {
    Batch(i64, BatchOrigin),
    Pinned {
        tensor: String,
        shape: Shape,
    },
    Size(String, i64),
    /// Inputs of unknown rank.
    Scalars(Vec<String>),
    ShapedByUse(Vec<String>),
    /// Integer inputs.
    BatchSizes(Vec<String>),
    /// Inputs that need not be fed.
    Defaults(Vec<String>),
    Trips {
        of_loop: String,
        trips: u64,
    },
    /// Choices that the data decides.
    CostlierBranches(Vec<String>),
    OpCost {
        op: String,
        float_ops: u64,
    },
    Outputs(Vec<String>),
    Phase(Phase),
    Rules(Rules),
    Training(Optimizer),
    Trainable(String),
    Precision(Precision),
    UnusedElements(u128),
    IdleParameters(u128),
    NothingRuns,
    /// What a loader says of its file, or a stored report said. Nothing reads it but the user.
    Remark(String),
}

impl Assumption {
    /// As a line under a report.
    pub fn remark(&self) -> String {
        format!("assumed: {self}")
    }

    /// Whether it matters to a report that gives no costs.
    pub fn is_about_weights(&self) -> bool {
        matches!(
            self,
            Self::UnusedElements(_)
                | Self::IdleParameters(_)
                | Self::Remark(_)
                | Self::Trainable(_)
                | Self::Precision(_)
        )
    }
}

impl Display for BatchOrigin {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Default => f.write_str("where the file leaves it open; --batch sets it"),
            Self::Given => f.write_str("by --batch"),
            Self::Replaces(fixed) => write!(f, "by --batch, in place of the file's {fixed}"),
            Self::PinnedInput => f.write_str("as in the pinned input"),
            Self::Pipeline => f.write_str("as the input pipeline makes it"),
            Self::Least => f.write_str("the least that the graph works at; --batch sets another"),
            Self::Implied => f.write_str("the only one that the graph works at"),
        }
    }
}

impl Display for Assumption {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Batch(batch, origin) => write!(f, "batch {batch}, {origin}"),
            Self::Pinned { tensor, shape } => write!(f, "{} is {shape}, by --input", quoted(tensor)),
            Self::Size(name, size) => write!(f, "{name} is {size}, by --size"),
            Self::Scalars(names) => {
                write!(f, "scalars, since they are only broadcast, tested or decoded: {}", listed(names))
            }
            Self::ShapedByUse(names) => {
                write!(f, "shaped as their first layers need, since the file gives no rank: {}", listed(names))
            }
            Self::BatchSizes(names) => {
                write!(f, "fed the size of the batch, since they size a tensor of zeros: {}", listed(names))
            }
            Self::Defaults(names) => write!(f, "left at their defaults: {}", listed(names)),
            Self::Trips { of_loop, trips } => {
                write!(f, "loop {} makes {trips} trips, by --loop-trips", quoted(of_loop))
            }
            Self::CostlierBranches(names) => {
                write!(f, "the costlier branch counts, where the data decides: {}", listed(names))
            }
            Self::OpCost { op, float_ops } => {
                write!(f, "op {} costs {float_ops} FLOPs a run, by --op-cost", quoted(op))
            }
            Self::Outputs(names) => write!(f, "only what these outputs need: {}", listed(names)),
            Self::Phase(phase) => write!(f, "only the {} phase counts", phase.name()),
            Self::Training(optimizer) => {
                write!(f, "a training step with {}, derived by --train, without its loss", optimizer.op())
            }
            Self::Trainable(pattern) => write!(f, "only weights that match {} train, by --trainable", quoted(pattern)),
            Self::Precision(precision) => write!(f, "{} precision, by --precision", <&str>::from(precision)),
            Self::Rules(Rules::Default) => f.write_str("FLOPs follow graphprof's rules"),
            Self::Rules(Rules::Tfprof) => {
                f.write_str("FLOPs follow tfprof 2.x: its formulas, each top-level node once")
            }
            Self::Rules(Rules::Tfprof12) => f.write_str("FLOPs follow tfprof 1.2: five ops, each top-level node once"),
            Self::UnusedElements(elements) => {
                write!(f, "{elements} more variable elements are in the file, unused by this step and not counted")
            }
            Self::IdleParameters(elements) => {
                write!(
                    f,
                    "{elements} parameters count since the file lists them as trainable, though nothing uses them"
                )
            }
            Self::NothingRuns => {
                f.write_str("no node runs in a step: the graph only initializes, saves, logs or feeds")
            }
            Self::Remark(text) => f.write_str(text),
        }
    }
}

impl From<String> for Assumption {
    fn from(remark: String) -> Self {
        Self::Remark(remark)
    }
}

impl From<&str> for Assumption {
    fn from(remark: &str) -> Self {
        Self::Remark(remark.to_owned())
    }
}

impl serde::Serialize for Assumption {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

impl<'de> serde::Deserialize<'de> for Assumption {
    fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        String::deserialize(deserializer).map(Self::Remark)
    }
}
