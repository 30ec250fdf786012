//! The training step of a model that has none: the gradients that its trainable weights need, and their update.

mod rows;
pub mod trainable;

use super::Analysis;
use super::derivative::Derivative;
use crate::base::edges::NodeId;
use crate::base::error::{Result, bail, quoted};
use crate::op::Role;
use crate::profile::settings::{Optimizer, Phase, Rules};
use crate::profile::{Class, Reason, Row, Tensor, Weight};
use crate::tensor::DType;

pub struct Training {
    pub optimizer: Optimizer,
    pub derivative: Derivative,
    /// The sites of the trainable weights.
    pub weights: Vec<NodeId>,
}

impl Training {
    pub fn new(analysis: &Analysis, rows: &[Row], optimizer: Optimizer) -> Result<Self> {
        let Analysis { step, flow, running, phases, settings, .. } = analysis;
        let trains = |&id: &NodeId| {
            running.needed.has(id) && (phases[id as usize] == Phase::Backward || step.role(id) == Role::Optimizer)
        };
        if let Some(id) = step.ids().find(trains) {
            bail!(
                "--train derives a backward pass, and this graph has its own, as at node {}; drop the option, or name the \
                 forward outputs with --outputs",
                quoted(step.name(id))
            );
        }
        if settings.rules != Rules::Default {
            bail!("tfprof has no formulas for a derived training step; drop --rules or --train");
        }
        let is_trainable = |&id: &NodeId| rows[id as usize].weight_if(|class| class == Class::Trainable).is_some();
        let weights: Vec<NodeId> = step.ids().filter(is_trainable).collect();
        if weights.is_empty() {
            bail!("--train: no weight of the model is trainable; choose some with --trainable REGEX");
        }
        let mut users = weights.iter().filter_map(|&id| rows[id as usize].weight.as_ref()?.user);
        if let Some(id) = users.find(|&id| is_quantized_product(analysis, id)) {
            bail!(
                "--train: node {} computes in integers, which no gradient passes through; use the model as it was \
                 before it was quantized",
                quoted(step.name(id))
            );
        }
        let derivative = Derivative::new(step, flow, weights.clone(), results(analysis));
        Ok(Self { optimizer, derivative, weights })
    }

    /// A quantized weight's gradient is in floats all the same.
    pub fn gradient(&self, weight: &Weight) -> Tensor {
        let dtype = Some(weight.tensor.dtype).filter(|dtype| dtype.is_float() && dtype.bits() >= 16);
        Tensor { dtype: dtype.unwrap_or(DType::F32), shape: weight.tensor.shape.clone() }
    }
}

/// A file may hold the state of the optimizer that it was trained with. The derived step brings its own.
pub fn retire_stored_state(rows: &mut [Row]) {
    let weights = rows.iter_mut().filter_map(|row| row.weight.as_deref_mut());
    for weight in weights.filter(|weight| weight.class == Class::OptimizerState) {
        (weight.class, weight.reason) = (Reason::Replaced.class(), Reason::Replaced);
    }
}

fn is_quantized_product(Analysis { step, .. }: &Analysis, id: NodeId) -> bool {
    let is_whole = |dtype: DType| !dtype.is_float() && dtype != DType::UNKNOWN;
    step.is_product(id) && is_whole(step.output(id).dtype)
}

/// What a loss would be taken of: the outputs, or the last floats before an output such as a class's number.
fn results(analysis: &Analysis) -> Vec<NodeId> {
    let Analysis { step, running, .. } = analysis;
    let is_float = |id: NodeId| step.output(id).dtype.is_float();
    let reached = step.spread(running.roots.clone(), |id, next| {
        if !is_float(id) && step.role(id) != Role::ShapeOnly {
            next.extend(step.edges.inputs(id).iter().map(|port| port.node));
        }
    });
    step.ids().filter(|&id| reached.has(id) && is_float(id)).collect()
}
