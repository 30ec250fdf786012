//! How a command has a profile worked out, as against what the user asks to have counted.

/// It is neither stored nor shown, and it takes no part in telling whether two models were counted alike.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Method {
    pub memory: MemoryDetail,
    /// Whether no op works in place, as in the peaks that 0.1.0 stored, to which a new one is then comparable.
    pub copies_always: bool,
    /// Whether an open batch stays a symbol even where it is the only one.
    pub keeps_batch_open: bool,
}

/// How much is worked out about memory. Each level includes the one before, and takes longer.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum MemoryDetail {
    #[default]
    Nothing,
    NodeBytes,
    Peak,
}
