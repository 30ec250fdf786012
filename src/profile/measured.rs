//! Data from outside the graph: timed runs, op logs and checkpoints.

use std::collections::BTreeMap;

use super::{Profile, Row, Tensor};
use crate::base::edges::NodeId;
use crate::tensor::{Scalar, Shape};

#[derive(Clone, Debug, Default)]
pub struct RunData {
    pub steps: Vec<i64>,
    pub nodes: BTreeMap<String, RunNode>,
}

#[derive(Clone, Debug, Default)]
pub struct RunNode {
    pub device: Option<String>,
    pub steps: BTreeMap<i64, Execution>,
    /// What every run agrees on, by output.
    pub shapes: BTreeMap<u32, Shape>,
}

/// What one node did in one step.
#[derive(Clone, Debug, Default)]
pub struct Execution {
    pub runs: u64,
    pub spans: Vec<Span>,
    pub requested_bytes: u64,
    pub peak_bytes: u64,
    pub residual_bytes: u64,
    pub output_bytes: u64,
    pub persistent_bytes: i64,
    /// Times with the bytes allocated then, or freed if negative.
    pub allocations: Vec<(i64, i64)>,
    /// Times with all the bytes that the accelerator's allocator then had in use.
    pub bytes_in_use: Vec<(i64, i64)>,
}

#[derive(Clone, Debug)]
pub struct Span {
    pub device: String,
    pub start: i64,
    pub micros: u64,
    pub on_accelerator: bool,
}

impl Span {
    pub fn end(&self) -> i64 {
        self.start.saturating_add_unsigned(self.micros)
    }
}

impl Execution {
    pub fn micros(&self, on_accelerator: bool) -> u64 {
        self.spans
            .iter()
            .filter(|span| span.on_accelerator == on_accelerator)
            .fold(0, |sum, span| sum.saturating_add(span.micros))
    }
}

pub type OpLog = BTreeMap<String, LoggedOp>;

#[derive(Clone, Debug, Default)]
pub struct LoggedOp {
    pub float_ops: u64,
    pub types: Vec<String>,
    /// The frames that made the node, outermost first.
    pub trace: Vec<std::sync::Arc<str>>,
}

pub type Checkpoint = BTreeMap<String, StoredTensor>;

#[derive(Clone, Debug, Default)]
pub struct StoredTensor {
    pub tensor: Tensor,
    /// The first elements, if they were asked for: enough to fill a display.
    pub values: Option<Vec<Scalar>>,
}

#[derive(Clone, Debug, Default)]
pub struct Measured {
    pub steps: Vec<i64>,
    pub has_checkpoint: bool,
    /// By row; shorter than the rows where there is nothing to add.
    extras: Vec<Extra>,
}

#[derive(Clone, Debug, Default)]
pub struct Extra {
    pub log: LoggedOp,
    pub steps: BTreeMap<i64, Execution>,
    pub stored: Option<StoredTensor>,
}

impl Measured {
    pub fn extra(&self, row: NodeId) -> Option<&Extra> {
        self.extras.get(row as usize)
    }

    pub fn extra_mut(&mut self, row: NodeId) -> &mut Extra {
        self.extras.resize_with(self.extras.len().max(row as usize + 1), Extra::default);
        &mut self.extras[row as usize]
    }

    pub fn has_traces(&self) -> bool {
        self.extras.iter().any(|extra| !extra.log.trace.is_empty())
    }
}

impl Profile {
    pub(crate) fn attach(&mut self, run: &RunData, log: &OpLog, checkpoint: Option<&Checkpoint>) {
        self.measured.steps.extend(&run.steps);
        for (name, node) in &run.nodes {
            // The runtime adds nodes of its own, such as `_retval_loss`.
            self.add_row(name, name, "", Vec::new(), Row::default());
            let Some(id) = self.names.find(name) else { continue };
            if let Some(device) = &node.device {
                self.rows[id as usize].device = self.devices.intern(device);
            }
            self.measured.extra_mut(id).steps.extend(node.steps.clone());
        }
        for (id, logged) in log.iter().filter_map(|(name, logged)| Some((self.names.find(name)?, logged))) {
            self.measured.extra_mut(id).log = logged.clone();
        }
        self.measured.has_checkpoint = checkpoint.is_some();
        for (name, stored) in checkpoint.into_iter().flatten() {
            if let Some(id) = self.names.find(name) {
                self.measured.extra_mut(id).stored = Some(stored.clone());
            }
        }
    }
}
