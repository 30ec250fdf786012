//! Shapes from outside the op rules: pins, open sizes, recorded hints, and scalars left without a rank.

mod context;
mod given;
mod main_body;
mod naming;
mod pins;
mod probe;
mod scalars;
mod sizing;

pub use context::{Context, Observed};
pub use given::Given;
pub use probe::Probe;
pub use sizing::Sizing;

use super::activation::{Activation, Assumed};
use super::scope::Scope;
use crate::base::edges::Port;
use crate::base::error::Result;
use crate::op::Role;
use crate::size::{Dim, Substitution};
use crate::tensor::{Content, DType, Fact, Shape};

pub enum Mode<'a> {
    Probing(&'a mut Probe),
    Sized(&'a Sizing, &'a Substitution),
}

/// Completes what the rules say, during one inference.
pub struct Inputs<'a> {
    pub context: &'a Context<'a>,
    mode: Mode<'a>,
    /// Set once a shape differs from the one that the file's hints were worked out for.
    hints_are_stale: bool,
}

impl<'a> Inputs<'a> {
    pub fn new(context: &'a Context<'a>, mode: Mode<'a>) -> Self {
        Self { context, mode, hints_are_stale: false }
    }

    pub fn probe(&mut self) -> Option<&mut Probe> {
        if let Mode::Probing(probe) = &mut self.mode { Some(probe) } else { None }
    }

    /// Whether any pin could be for a node inside this scope.
    pub fn reaches_into(&self, scope: &Scope) -> bool {
        let Context { main, pins, .. } = self.context;
        pins.nodes().any(|name| main.body.names.find(name).is_none() && scope.may_hold(name))
    }

    /// Completes one output. `name` is the node's, if it is pinned.
    pub fn settle(
        &mut self,
        at: &Activation,
        port: Port,
        name: Option<&str>,
        fact: &mut Fact,
    ) -> Result<Option<Assumed>> {
        let role = at.op(port.node).role;
        let is_input = matches!(role, Role::Placeholder | Role::Feed)
            || at.is_main() && self.context.selection.input_key(port).is_some();
        match (is_input, fact.dtype) {
            (true, DType::RESOURCE) if role == Role::Placeholder && at.is_main() => {
                Ok(self.settle_handle(port, name, fact))
            }
            (false, _) | (_, DType::RESOURCE) => self.settle_result(at, port, name, fact),
            (true, _) => self.settle_input(at, port, name, fact),
        }
    }

    fn settle_result(
        &mut self,
        at: &Activation,
        port: Port,
        name: Option<&str>,
        fact: &mut Fact,
    ) -> Result<Option<Assumed>> {
        if !self.hints_are_stale && !fact.shape.is_known() {
            let hinted = fact.shape.refined(at.recorded_shape(port).unwrap_or(&Shape::UNKNOWN));
            fact.shape = self.as_observed(at, port, hinted);
        }
        let Some(pin) = self.context.pins.claim(name, port.index) else { return Ok(None) };
        let shape = pin.over(&fact.shape)?.refined(&fact.shape);
        self.note_change(at, port, &fact.shape, &shape);
        if shape != fact.shape || at.op(port.node).role == Role::Default {
            (fact.shape, fact.content) = (shape, Content::Unknown);
        }
        Ok(Some(Assumed::Pinned))
    }

    fn settle_input(
        &mut self,
        at: &Activation,
        port: Port,
        name: Option<&str>,
        fact: &mut Fact,
    ) -> Result<Option<Assumed>> {
        let declared = self.declared_shape(at, port, &fact.shape);
        let (mut shape, mut assumed) = match self.context.pins.claim(name, port.index) {
            Some(pin) => (pin.over(&declared)?, Some(Assumed::Pinned)),
            None if self.is_scalar(at, port, &declared, fact.dtype) => (Shape::SCALAR, Some(Assumed::Scalar)),
            None if at.is_main() && declared.rank().is_none() => (self.demanded_shape(port), None),
            None => (declared.clone(), None),
        };
        match &mut self.mode {
            Mode::Probing(probe) if at.is_main() => shape = probe.admit(port, declared.clone(), shape, assumed),
            Mode::Probing(_) => {}
            Mode::Sized(sizing, given) => {
                (shape, assumed) = sizing.shape_of(at.is_main().then_some(port), shape, assumed);
                shape = shape.map(|size| size.substituted(given));
            }
        }
        self.note_change(at, port, &declared, &shape);
        fact.shape = shape;
        // What is fed replaces any default.
        if fact.values().is_some() {
            fact.content = Content::Unknown;
        }
        if let Some(batch) = self.fed_batch_size(at, port, fact) {
            *fact = fact.clone().with_values([batch.into()]);
            return Ok(Some(Assumed::BatchSize));
        }
        Ok(assumed)
    }

    fn demanded_shape(&self, port: Port) -> Shape {
        let main = &self.context.main;
        main.dialect.demanded_shape(main.body, main.consumers(), port)
    }

    /// The value of an input that is fed the size of the other inputs' batch.
    fn fed_batch_size(&self, at: &Activation, port: Port, input: &Fact) -> Option<Dim> {
        let (Mode::Sized(sizing, given), main) = (&self.mode, &self.context.main) else { return None };
        let is_integer = at.is_main() && input.dtype.is_integer() && input.shape.rank() == Some(0);
        if !is_integer || !main.dialect.is_batch_size(main.body, main.consumers(), port) {
            return None;
        }
        match sizing.batch_symbols[0] {
            batch if sizing.mentions(batch) => Some(batch.dim().substituted(given)),
            _ => sizing.fixed_batch(|_| true).map(Dim::from),
        }
    }

    /// An input's shape as the file gives it. An open size stays open whatever was once fed to it.
    fn declared_shape(&self, at: &Activation, port: Port, by_rule: &Shape) -> Shape {
        let is_bare = at.op(port.node).role == Role::Placeholder && by_rule.rank() == Some(0);
        let has_rank = by_rule.rank().is_some() && !(is_bare && at.plan.dialect.is_empty_shape_unknown(at.body));
        let shape = if has_rank { by_rule } else { at.recorded_shape(port).unwrap_or(&Shape::UNKNOWN) };
        if self.hints_are_stale && !self.context.pins.is_empty() {
            return shape.clone();
        }
        self.as_observed(at, port, shape.clone())
    }

    fn as_observed(&self, at: &Activation, port: Port, shape: Shape) -> Shape {
        let observed = &self.context.observed;
        if observed.is_empty() || !at.is_main() {
            return shape;
        }
        let seen = observed.get(at.body.name(port.node)).and_then(|shapes| shapes.get(&port.index));
        shape.refined(seen.unwrap_or(&Shape::UNKNOWN))
    }

    fn is_scalar(&self, at: &Activation, port: Port, declared: &Shape, dtype: DType) -> bool {
        at.is_main() && declared.rank().is_none() && scalars::is_used_as_scalar(&self.context.main, port.node, dtype)
    }

    fn note_change(&mut self, at: &Activation, port: Port, declared: &Shape, shape: &Shape) {
        let was_otherwise = |recorded: &Shape| !keeps_numbers(recorded, shape);
        self.hints_are_stale |= was_otherwise(declared) || at.recorded_shape(port).is_some_and(was_otherwise);
    }

    /// A pin on a captured variable's handle gives the shape of the variable.
    fn settle_handle(&mut self, port: Port, name: Option<&str>, handle: &mut Fact) -> Option<Assumed> {
        if let Some(probe) = self.probe() {
            probe.dismiss(port.node);
        }
        let mut variable = handle.held().first().or_else(|| self.context.captured_variable(port.node))?.clone();
        let pin = self.context.pins.claim(name, port.index);
        if let Some(pin) = pin {
            variable.shape = pin.shape.clone();
        }
        handle.content = Content::Holds([variable].into());
        pin.map(|_| Assumed::Pinned)
    }
}

/// Whether a shape has every number that a recorded one has.
fn keeps_numbers(recorded: &Shape, shape: &Shape) -> bool {
    let Some((recorded, dims)) = recorded.dims().zip(shape.dims()) else { return true };
    let is_kept = |(old, new): (&Dim, &Dim)| !old.is_number() || old == new;
    recorded.len() == dims.len() && recorded.iter().zip(dims).all(is_kept)
}
