//! What one line of an op table holds.

use smallvec::SmallVec;

use super::args::Args;
use super::costs::Cost;
use super::output::Output;
pub use super::role::Role;
use super::slot::Slot;
use super::typing::Typing;
use crate::rules::small::Values;
use crate::rules::{Outcome, ScalarOp};
use crate::tensor::{Fact, Shape};

pub type Facts = SmallVec<[Fact; 1]>;

/// Works something out for a node.
pub type Rule<T> = fn(&Args) -> Outcome<T>;

/// Gives the values of a small output with the given sizes.
type Fold = fn(&Args, &[usize]) -> Option<Values>;

/// Takes the outputs as a rule has left them.
type Completion = fn(&Args, Facts) -> Outcome<Facts>;

#[derive(Clone, Copy)]
pub(super) enum Inference {
    Shape(Rule<Shape>),
    Shapes(Rule<Vec<Shape>>),
    Tensor(Rule<Fact>),
    Tensors(Rule<Vec<Fact>>),
    Facts(Rule<Facts>),
}

#[derive(Clone, Copy)]
pub struct Op {
    /// The op types that share this line, separated by spaces.
    pub names: &'static str,
    pub cost: Cost,
    pub role: Role,
    /// Whether the op occurs only in a backward pass.
    pub is_gradient: bool,
    /// Whether no gradient passes back through it.
    pub stops_gradient: bool,
    /// Whether it concatenates or stacks its operands.
    pub is_join: bool,
    /// What it does to each value, if that is simple arithmetic.
    pub scalar: Option<ScalarOp>,
    slots: &'static [Slot],
    pub(super) inference: Inference,
    pub(super) fold: Option<Fold>,
    pub(super) completion: Option<Completion>,
    pub(super) outputs: &'static [Output],
    /// The type of the outputs that have none of their own.
    pub(super) dtype: Option<Typing>,
    pub(super) computes_in: Option<Typing>,
}

const fn line(names: &'static str, inference: Inference, cost: Cost) -> Op {
    Op {
        names,
        cost,
        role: Role::Compute,
        is_gradient: false,
        stops_gradient: false,
        is_join: false,
        scalar: None,
        slots: &[],
        inference,
        fold: None,
        completion: None,
        outputs: &[],
        dtype: None,
        computes_in: None,
    }
}

/// Ops whose rule gives the shape of their one output.
pub const fn op(names: &'static str, rule: Rule<Shape>, cost: Cost) -> Op {
    line(names, Inference::Shape(rule), cost)
}

/// The same for several outputs.
pub const fn multi(names: &'static str, outputs: &'static [Output], rule: Rule<Vec<Shape>>, cost: Cost) -> Op {
    line(names, Inference::Shapes(rule), cost).outputs(outputs)
}

/// Ops whose rule gives their one output with its values. It keeps the rule's type unless the line names one.
pub const fn tensor(names: &'static str, rule: Rule<Fact>, cost: Cost) -> Op {
    line(names, Inference::Tensor(rule), cost)
}

/// The same for several outputs.
pub const fn tensors(names: &'static str, rule: Rule<Vec<Fact>>, cost: Cost) -> Op {
    line(names, Inference::Tensors(rule), cost)
}

/// Ops whose rule has the last word on its outputs, such as what a handle leads to.
pub const fn facts(names: &'static str, rule: Rule<Facts>, cost: Cost) -> Op {
    line(names, Inference::Facts(rule), cost)
}

impl Op {
    pub const fn role(self, role: Role) -> Self {
        Self { role, ..self }
    }

    pub const fn join(self) -> Self {
        Self { is_join: true, ..self }
    }

    pub const fn gradient(self) -> Self {
        Self { is_gradient: true, ..self }
    }

    pub const fn stop_gradient(self) -> Self {
        Self { stops_gradient: true, ..self }
    }

    pub const fn fold(self, fold: Fold) -> Self {
        Self { fold: Some(fold), ..self }
    }

    /// For a format that declares each output, so that any rule's answer can be checked and filled in.
    pub const fn completed_by(self, completion: Completion) -> Self {
        Self { completion: Some(completion), ..self }
    }

    /// Also folds small values by that arithmetic.
    pub const fn scalar(self, op: ScalarOp) -> Self {
        Self { scalar: Some(op), ..self }
    }

    /// What the leading operands are. The rest are data.
    pub const fn slots(self, slots: &'static [Slot]) -> Self {
        Self { slots, ..self }
    }

    /// The outputs' type, where it is not the one that the op computes in.
    pub const fn typed(self, dtype: Typing) -> Self {
        Self { dtype: Some(dtype), ..self }
    }

    /// For a format that states the type. Otherwise it is that of the first float input, or else of the first input.
    pub const fn computes_in(self, dtype: Typing) -> Self {
        Self { computes_in: Some(dtype), ..self }
    }

    pub const fn outputs(self, outputs: &'static [Output]) -> Self {
        Self { outputs, ..self }
    }

    pub fn slot(&self, input: usize) -> Slot {
        self.slots.get(input).copied().unwrap_or(Slot::Data)
    }
}
