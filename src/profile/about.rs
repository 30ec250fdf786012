//! What was read, how it was counted, and what the figures rest on.

use std::collections::BTreeMap;

use super::settings::{Rules, Settings};
use super::{Amount, Assumption, Gap, Tensor};
use crate::base::error::Error;
use crate::size::Guard;

/// What holds for the profile as a whole.
#[derive(Clone, Debug, Default)]
pub struct About {
    /// What to call the model: the end of its path.
    pub name: String,
    pub format: String,
    pub signature: Option<String>,
    pub rules: Rules,
    /// What the figures were worked out with.
    pub settings: Settings,
    pub batch: Option<u64>,
    /// Whether the batch is only the default for an open size.
    pub is_batch_assumed: bool,
    pub inputs: BTreeMap<String, Tensor>,
    pub outputs: BTreeMap<String, Tensor>,
    pub assumptions: Vec<Assumption>,
    pub causes: Vec<Gap>,
    /// What the formulas rest on.
    pub guards: Vec<Guard>,
    /// Whether a cost has no formula that would have a number if the open sizes were given.
    pub loses_symbols: bool,
    /// Why the costs cannot be given as numbers, though the weights can.
    pub refusal: Option<Error>,
    /// The peak memory that a stored report gives, in place of a schedule.
    pub stored_peak: Option<Amount>,
    /// Whether it is a report that 0.1.0 stored.
    pub is_first_release: bool,
    /// A checkpoint has no graph to count, and a tfprof profile stores no MACs.
    pub lacks_macs: bool,
    pub has_activation_bytes: bool,
    pub lacks_float_ops: bool,
}

impl About {
    /// The assumptions that `is_news`, and then the causes, as lines under a report on several profiles.
    pub fn remarks(&self, is_news: fn(&Assumption) -> bool) -> impl Iterator<Item = String> {
        let assumed = self.assumptions.iter().filter(move |said| is_news(said)).map(Assumption::remark);
        assumed.chain(self.causes.iter().map(Gap::remark))
    }
}
