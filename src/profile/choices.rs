//! Whose rules count, and which part of a step.

use serde::{Deserialize, Serialize};
use strum::{EnumMessage, IntoStaticStr, VariantArray};

/// How FLOPs are counted.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, EnumMessage, IntoStaticStr, VariantArray, Serialize, Deserialize,
)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
#[non_exhaustive]
pub enum Rules {
    /// Every op that runs, as often as it runs
    #[default]
    Default,
    /// As tfprof 2.x counts: its formulas, each top-level node once
    Tfprof,
    /// As tfprof 1.2 counted, with formulas for five ops
    #[strum(to_string = "tfprof-1.2")]
    #[serde(rename = "tfprof-1.2")]
    Tfprof12,
}

/// A part of a training step.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, EnumMessage, IntoStaticStr, VariantArray, Serialize, Deserialize,
)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Phase {
    /// The model and its loss
    #[default]
    Forward,
    /// The gradients
    Backward,
    /// The optimizer and moving averages
    Update,
}

impl Phase {
    pub(crate) const ALL: [Self; 3] = [Self::Forward, Self::Backward, Self::Update];

    pub(crate) fn name(self) -> &'static str {
        self.into()
    }
}
