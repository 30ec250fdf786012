//! The flat result of profiling: a row per node. Nothing from here on knows of protobuf or of ops' rules.

mod about;
mod amount;
mod assumption;
mod cause;
mod choices;
mod context;
mod formulas;
mod layers;
mod measured;
mod memory;
mod method;
mod plan;
mod row;
pub mod settings;
pub mod stored;
mod totals;
pub mod training;
mod weight;

use std::ops::Range;
use std::sync::{Arc, OnceLock};

pub use about::About;
pub use amount::Amount;
pub use assumption::{Assumption, BatchOrigin};
pub use cause::{Cause, Gap, Unknown, Why};
pub use context::{Context, Idle, Part};
pub use formulas::{Formula, Formulas, RowFormulas};
pub use layers::Layers;
pub use measured::{Checkpoint, Execution, LoggedOp, Measured, OpLog, RunData, RunNode, Span, StoredTensor};
pub use memory::{Held, Live, Memory};
pub use row::{Row, Tensor};
pub use totals::{Sums, Totals};
pub use weight::{Class, NoWeight, Reason, Weight};

use crate::base::edges::{Edges, NodeId, Port};
use crate::base::error::{Error, Result};
use crate::base::names::Names;
use crate::op::Dialect;
use crate::profile::settings::Phase;
use crate::tensor::Shape;

/// What a model costs, node by node.
#[derive(Clone, Debug, Default)]
pub struct Profile {
    pub(crate) about: About,
    pub(crate) names: Arc<Names>,
    pub(crate) ops: Names,
    pub(crate) devices: Names,
    pub(crate) dialects: Vec<&'static dyn Dialect>,
    pub(crate) given_layers: Names,
    pub(crate) rows: Vec<Row>,
    /// One for each row if some size is open, or else none.
    pub(crate) formulas: Vec<RowFormulas>,
    pub(crate) tensors: Vec<Tensor>,
    pub(crate) edges: Edges,
    pub(crate) contexts: Vec<Context>,
    pub(crate) memory: Option<Memory>,
    pub(crate) measured: Measured,
    pub(crate) layers: OnceLock<Layers>,
    /// The assumptions and causes in words, for the library's users.
    pub(crate) wording: OnceLock<(Vec<String>, Vec<Cause>)>,
}

impl Profile {
    pub(crate) fn ids(&self) -> Range<NodeId> {
        0..self.rows.len() as NodeId
    }

    pub(crate) fn row(&self, id: NodeId) -> &Row {
        &self.rows[id as usize]
    }

    pub(crate) fn name(&self, id: NodeId) -> &str {
        self.names.get(id)
    }

    pub(crate) fn op(&self, id: NodeId) -> &str {
        self.ops.get(self.row(id).op)
    }

    pub(crate) fn device(&self, id: NodeId) -> &str {
        self.devices.get(self.row(id).device)
    }

    pub(crate) fn outputs(&self, id: NodeId) -> &[Tensor] {
        let span = &self.row(id).outputs;
        &self.tensors[span.start as usize..span.end as usize]
    }

    pub(crate) fn tensor(&self, port: Port) -> Option<&Tensor> {
        self.outputs(port.node).get(port.index as usize)
    }

    pub(crate) fn input_shapes(&self, id: NodeId) -> Vec<Shape> {
        let shape = |&port| self.tensor(port).map_or(Shape::UNKNOWN, |tensor| tensor.shape.clone());
        self.edges.inputs(id).iter().map(shape).collect()
    }

    pub(crate) fn layers(&self) -> &Layers {
        self.layers.get_or_init(|| Layers::of(self))
    }

    /// An error if the costs cannot be given as numbers.
    pub(crate) fn require_costs(&self) -> Result<()> {
        self.about.refusal.clone().map_or(Ok(()), Err)
    }

    /// Leaves a profile that tells only of the weights.
    pub(crate) fn withhold_costs(&mut self, reason: Error) {
        let about = &mut self.about;
        (about.refusal, about.lacks_macs, about.lacks_float_ops) = (Some(reason), true, true);
        about.causes.retain(|gap| matches!(gap.unknown, Unknown::VariableShapes(_)));
        about.assumptions.retain(Assumption::is_about_weights);
        about.batch = None;
        self.formulas.clear();
    }

    pub(crate) fn is_training(&self) -> bool {
        self.rows.iter().any(|row| row.phase == Phase::Backward && row.runs != Amount::ZERO)
    }

    /// Adds a node with no edges, unless one has this name already.
    pub(crate) fn add_row(
        &mut self,
        name: &str,
        op: &str,
        device: &str,
        outputs: Vec<Tensor>,
        row: Row,
    ) -> Option<NodeId> {
        let id = Arc::make_mut(&mut self.names).intern(name);
        (id as usize == self.rows.len()).then(|| {
            let start = self.tensors.len() as u32;
            self.tensors.extend(outputs);
            let outputs = start..self.tensors.len() as u32;
            self.rows.push(Row { op: self.ops.intern(op), device: self.devices.intern(device), outputs, ..row });
            self.edges.set(id, &[], &[]);
            id
        })
    }
}
