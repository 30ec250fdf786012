//! Variables and the ops that change them.

use super::prelude::*;

/// An optimizer's update, which costs so many FLOPs per element that it changes. Its state follows the variable.
macro_rules! optimizer {
    ($names:literal, $flops:literal, $states:literal) => {
        facts($names, written, flops(concat!($flops, " per updated element"), |n| Ok(updated(n)? * $flops)))
            .role(Role::Optimizer)
            .slots(UPDATED.split_at(1 + $states).0)
    };
}

const UPDATED: &[Slot] = &[Data, OptimizerState, OptimizerState, OptimizerState];

pub const OPS: &[Op] = &[
    op("Variable", first_variable, FREE).role(Role::Variable),
    op("VariableV2", |n| Ok(n.shape_attr("shape")), FREE).role(Role::Variable),
    facts("VarHandleOp", holder, FREE).role(Role::Variable),
    op("TemporaryVariable", |n| Ok(n.shape_attr("shape")), FREE),
    op("ReadVariableOp DestroyTemporaryVariable", like::<0>, FREE).role(Role::Read),
    op("IsVariableInitialized VarIsInitializedOp", scalar, FREE).typed(BOOL).role(Role::Setup),
    facts("DisableCopyOnRead DestroyResourceOp", nothing, FREE),
    facts("Assign", |n| Ok(smallvec![Fact::new(n.dtype(), n.shape(1).refined(n.shape(0)))]), FREE).role(Role::Assign),
    facts("AssignVariableOp", written, FREE).role(Role::Assign),
    facts(
        "StridedSliceAssign ResourceStridedSliceAssign ScatterUpdate ResourceScatterUpdate ScatterNdUpdate
         ResourceScatterNdUpdate",
        written,
        FREE,
    )
    .role(Role::Modify),
    facts("AssignAdd AssignAddVariableOp", written, per_input!(1, 1)).role(Role::Accumulate),
    facts("AssignSub AssignSubVariableOp", written, per_input!(1, 1)).role(Role::Modify),
    op("CountUpTo ResourceCountUpTo", scalar, FREE).role(Role::Accumulate),
    facts("ScatterAdd ResourceScatterAdd ScatterNdAdd ResourceScatterNdAdd", written, per_input!(1, 2))
        .role(Role::Accumulate),
    facts(
        "ScatterSub ScatterMul ScatterDiv ScatterMax ScatterMin ResourceScatterSub ResourceScatterMul
         ResourceScatterDiv ResourceScatterMax ResourceScatterMin ScatterNdSub ScatterNdMax ScatterNdMin
         ResourceScatterNdSub ResourceScatterNdMax ResourceScatterNdMin",
        written,
        per_input!(1, 2),
    )
    .role(Role::Modify),
    optimizer!("ApplyGradientDescent ResourceApplyGradientDescent", 2, 0),
    optimizer!(
        "ApplyMomentum ResourceApplyMomentum SparseApplyMomentum ResourceSparseApplyMomentum
         ResourceApplyKerasMomentum ResourceSparseApplyKerasMomentum",
        4,
        1
    ),
    optimizer!("ApplyAdagrad ResourceApplyAdagrad SparseApplyAdagrad ResourceSparseApplyAdagrad", 6, 1),
    optimizer!("ApplyAdagradV2 ResourceApplyAdagradV2 SparseApplyAdagradV2 ResourceSparseApplyAdagradV2", 7, 1),
    optimizer!(
        "ApplyProximalGradientDescent ResourceApplyProximalGradientDescent SparseApplyProximalGradientDescent
         ResourceSparseApplyProximalGradientDescent",
        8,
        0
    ),
    optimizer!("ApplyAdaMax ResourceApplyAdaMax", 10, 2),
    optimizer!("ApplyAddSign ResourceApplyAddSign", 10, 1),
    optimizer!("ApplyRMSProp ResourceApplyRMSProp SparseApplyRMSProp ResourceSparseApplyRMSProp", 11, 2),
    optimizer!("ApplyPowerSign ResourceApplyPowerSign", 11, 1),
    optimizer!("ApplyAdam ResourceApplyAdam", 12, 2),
    optimizer!("ResourceApplyAdamWithAmsgrad", 13, 3),
    optimizer!("ApplyAdagradDA ResourceApplyAdagradDA SparseApplyAdagradDA ResourceSparseApplyAdagradDA", 13, 2),
    optimizer!(
        "ApplyProximalAdagrad ResourceApplyProximalAdagrad SparseApplyProximalAdagrad
         ResourceSparseApplyProximalAdagrad",
        15,
        1
    ),
    optimizer!("ApplyAdadelta ResourceApplyAdadelta SparseApplyAdadelta ResourceSparseApplyAdadelta", 16, 2),
    optimizer!(
        "ApplyCenteredRMSProp ResourceApplyCenteredRMSProp SparseApplyCenteredRMSProp
         ResourceSparseApplyCenteredRMSProp",
        16,
        3
    ),
    optimizer!("ApplyFtrl ResourceApplyFtrl SparseApplyFtrl ResourceSparseApplyFtrl", 17, 2),
    optimizer!("ApplyFtrlV2 ResourceApplyFtrlV2 SparseApplyFtrlV2 ResourceSparseApplyFtrlV2", 19, 2),
];

/// The first version writes an unknown shape as it writes a scalar, and only a recorded shape tells them apart.
fn first_variable(n: &Args) -> Outcome<Shape> {
    match (n.shape_attr("shape"), n.attrs.shapes("_output_shapes")) {
        (shape, [recorded]) if shape == SCALAR => Ok(recorded.clone()),
        (shape, _) => Ok(shape),
    }
}

/// A handle to a tensor whose type and shape attributes give.
pub fn holder(n: &Args) -> Outcome<Facts> {
    Ok(smallvec![Fact::handle(DType::RESOURCE, Content::Holds([Fact::new(n.dtype(), n.shape_attr("shape"))].into()))])
}

/// An op on a reference variable returns it; one on a resource returns nothing.
fn written(n: &Args) -> Outcome<Facts> {
    if n.op.starts_with("Resource") || n.op.ends_with("VariableOp") { nothing(n) } else { forward(n) }
}

/// A sparse update lists its rows, in the only input that holds several integers.
fn updated(n: &Args) -> Outcome<Count> {
    let is_rows = |input: &&&Fact| input.dtype.is_integer() && input.shape.rank() != Some(0) && !n.dtype().is_integer();
    match n.inputs.iter().find(is_rows) {
        Some(rows) => Ok(rows.shape.elements() * Count::product(n.after(0, 1)?)),
        None => Ok(n.size(0)),
    }
}
