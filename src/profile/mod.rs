//! The flat result of profiling: a row per node. Nothing from here on knows of protobuf or of ops' rules.

mod amount;
mod assumption;
mod cause;
mod context;
mod formulas;
mod layers;
mod measured;
mod memory;
mod method;
mod plan;
pub mod settings;
pub mod stored;
mod totals;
pub mod training;
mod weight;

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::{Arc, OnceLock};

use serde::{Deserialize, Serialize};

pub use amount::Amount;
pub use assumption::{Assumption, BatchOrigin};
pub use cause::{Cause, Gap, Unknown, Why};
pub use context::{Context, Idle, Part};
pub use formulas::{Formula, Formulas, RowFormulas};
pub use layers::Layers;
pub use measured::{Checkpoint, Execution, LoggedOp, Measured, OpLog, RunData, RunNode, Span, StoredTensor};
pub use memory::{Held, Live, Memory};
pub use totals::{Sums, Totals};
pub use weight::{Class, NoWeight, Reason, Weight};

use crate::base::edges::{Edges, NodeId, Port};
use crate::base::error::{Error, Result};
use crate::base::names::Names;
use crate::op::{Dialect, Kind};
use crate::profile::settings::{Phase, Rules, Settings};
use crate::size::Guard;
use crate::tensor::{DType, Fact, Shape};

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

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Tensor {
    pub dtype: DType,
    pub shape: Shape,
}

impl From<&Fact> for Tensor {
    fn from(fact: &Fact) -> Self {
        Self { dtype: fact.dtype, shape: fact.shape.clone() }
    }
}

impl Tensor {
    pub fn bytes(&self) -> Amount {
        Fact::new(self.dtype, self.shape.clone()).bytes().into()
    }
}

/// One node. Its figures are its own, over all its runs in a step.
#[derive(Clone, Debug, Default)]
pub struct Row {
    pub op: u32,
    pub device: u32,
    pub outputs: Range<u32>,
    pub runs: Amount,
    pub macs: Amount,
    pub float_ops: Amount,
    /// Of the tensors that one run allocates.
    pub activation_bytes: Amount,
    /// Read and written, over all runs.
    pub moved_bytes: Amount,
    pub weight: Option<Box<Weight>>,
    /// Why a constant is none.
    pub no_weight: Option<NoWeight>,
    pub phase: Phase,
    pub context: Option<u32>,
    pub formula: &'static str,
    pub idle: Option<Idle>,
    /// A call wrapper or a part of another signature, which the views leave out.
    pub is_plumbing: bool,
    pub is_loop: bool,
    /// No node of the file, but what its loader put in the place of an omitted operand.
    pub is_stand_in: bool,
    /// The forward node or the weight that a derived gradient or update is for.
    pub derived_from: Option<NodeId>,
    /// An index into the profile's dialects.
    pub dialect: u8,
    /// Among the profile's given layers, if the loader has named one.
    pub layer: Option<u32>,
    /// Known only in the forward pass.
    pub kind: Kind,
    /// Its place in the running order, if it hands data on in the forward pass.
    pub position: Option<u32>,
    /// Whether the node names the NHWC layout.
    pub is_channels_last: bool,
}

impl Row {
    pub fn weight_if(&self, wanted: impl Fn(Class) -> bool) -> Option<&Weight> {
        self.weight.as_deref().filter(|weight| wanted(weight.class))
    }

    /// What this row adds to the model's parameters.
    pub fn params(&self) -> Amount {
        self.weight_if(Class::is_parameter).map_or(Amount::ZERO, Weight::elements)
    }

    /// Whether it may run more than once in a step.
    pub fn is_repeated(&self) -> bool {
        self.runs.at_most().is_none_or(|runs| runs > 1)
    }

    /// Whether it does more than move data about.
    pub fn does_work(&self) -> bool {
        self.kind.is_major() || self.has_cost()
    }

    pub fn has_cost(&self) -> bool {
        self.float_ops != Amount::ZERO || self.macs != Amount::ZERO || self.params() != Amount::ZERO
    }

    pub fn weight_bytes(&self) -> Amount {
        self.weight_if(Class::is_parameter).map_or(Amount::ZERO, Weight::bytes)
    }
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
