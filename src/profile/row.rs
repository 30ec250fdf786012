//! One node's figures and tensors.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::settings::Phase;
use super::{Amount, Class, Idle, NoWeight, Weight};
use crate::base::edges::NodeId;
use crate::op::Kind;
use crate::tensor::{DType, Fact, Shape};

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
