//! Visits a body's nodes in order and applies their rules.

use std::borrow::Cow;
use std::collections::BTreeMap;

use smallvec::smallvec;

use super::activation::Activation;
use super::inputs::Inputs;
use super::memo::Memo;
use super::plan::{Plans, Step};
use super::scope::Scope;
use super::selection::Selection;
use crate::base::edges::{NodeId, Port};
use crate::base::error::{Result, Unmatched, bail, quoted};
use crate::base::limits;
use crate::op::{Args, Facts, Program, Role, Stores};
use crate::profile::settings::Settings;
use crate::rules::ScalarOp;
use crate::size::{self, Dim};
use crate::tensor::Fact;

pub struct Walker<'g, 'a> {
    pub(super) program: Program<'g>,
    selection: &'a Selection<'a>,
    pub(super) inputs: Inputs<'a>,
    /// From `--loop-trips`, each with whether a loop has claimed it.
    pub(super) given_trips: BTreeMap<&'a str, (u64, bool)>,
    pub(super) plans: &'a Plans,
    pub(super) memo: Memo<'g>,
    stores: Stores,
    /// How many shapes and trip counts were not known, over all visits.
    pub(super) vague: usize,
    work: usize,
}

impl<'g, 'a> Walker<'g, 'a> {
    pub fn new(program: Program<'g>, inputs: Inputs<'a>, settings: &'a Settings, plans: &'a Plans) -> Self {
        let given_trips =
            settings.loop_trips.iter().map(|(name, &trips)| (name.trim_end_matches('/'), (trips, false))).collect();
        Self {
            program,
            selection: &inputs.context.selection,
            inputs,
            given_trips,
            plans,
            memo: Memo::new(&program.graph.main),
            stores: Stores::default(),
            vague: 0,
            work: 0,
        }
    }

    pub fn walk_main(&mut self) -> Result<Activation<'g>> {
        let outputs: Vec<Port> = self.selection.outputs.iter().map(|output| output.1).collect();
        let plan = self.plans.of(self.program, &self.program.graph.main, &outputs)?;
        let mut main = Activation::new(&self.program.graph.main, None, plan.clone());
        let walked = self.walk(&mut main, &plan.steps, &Scope::default());
        size::set_origin(None);
        walked.map(|()| main)
    }

    pub fn check_trips_used(&self) -> Result<()> {
        if let Some((name, _)) = self.given_trips.iter().find(|(_, (_, is_used))| !is_used) {
            bail!(
                lacking Unmatched::Loop(name.to_string()),
                "--loop-trips: no loop is named {}; a report without the option names the loops that need it",
                quoted(name)
            );
        }
        Ok(())
    }

    pub(super) fn walk(&mut self, at: &mut Activation<'g>, steps: &[Step], scope: &Scope) -> Result<()> {
        let (records_guards, is_probing) = (size::records_guards(), self.inputs.probe().is_some());
        if is_probing {
            return self.walk_probing(at, steps, scope);
        }
        steps.iter().try_for_each(|&step| match step {
            // What a node demands of the open sizes holds only if it runs.
            Step::Node(node) if records_guards && self.is_idle(at, node) => {
                size::quietly(|| self.visit(at, node, scope))
            }
            Step::Node(node) => self.visit(at, node, scope),
            Step::Loop(frame) => self.run_frame(at, frame, scope),
        })
    }

    fn is_idle(&self, at: &Activation, node: NodeId) -> bool {
        at.is_main() && !self.selection.needs(node) || at.is_dead_region(at.plan.region(node))
    }

    pub(super) fn visit(&mut self, at: &mut Activation<'g>, node: NodeId, scope: &Scope) -> Result<()> {
        let (role, is_main) = (at.op(node).role, at.function.is_none());
        let is_set_by_caller = at.function.is_some_and(|function| (node as usize) < function.arguments);
        let is_set_by_loop = role == Role::Merge
            && at.body.edges.inputs(node).iter().any(|port| at.op(port.node).role == Role::NextIteration);
        if is_set_by_caller || is_set_by_loop {
            return self.spend(1);
        }
        size::set_origin(Some(at.origin(node)));
        if role == Role::Switch {
            at.decide_predicate(node);
        }
        let name = self.pinned_name(at, node, scope);
        let expected = (at.plan.outputs_read[node as usize] as usize)
            .max(name.as_deref().map_or(0, |name| self.inputs.context.pins.outputs_of(name)));
        let outcome = match missing_output(at, node) {
            Some(fault) => Err(fault),
            None if role.enters_functions() && (!is_main || self.selection.needs(node)) => {
                self.enter(at, node, scope)?
            }
            None if role.enters_functions() => {
                Ok(smallvec![Fact::UNKNOWN; expected.max(at.plan.dialect.recorded_shapes(at.body, node).len())])
            }
            None => self.apply_rule(at, node, expected),
        };
        let outputs = match outcome.and_then(checked) {
            Ok(outputs) => {
                // An earlier pass through a loop may have left one.
                if !at.faults.is_empty() {
                    at.faults.remove(&node);
                }
                outputs
            }
            Err(fault) => {
                at.faults.insert(node, fault);
                smallvec![Fact::UNKNOWN; expected]
            }
        };
        self.record(at, node, name.as_deref(), outputs)
    }

    /// The name that a node is pinned under, if it is. A name of the main graph means that node and no other.
    fn pinned_name(&self, at: &Activation<'g>, node: NodeId, scope: &Scope) -> Option<Cow<'g, str>> {
        let pins = &self.inputs.context.pins;
        let own = (!pins.is_empty()).then(|| at.body.name(node))?;
        let name: Cow<str> = if at.is_main() { own.into() } else { scope.qualify(own).into() };
        let is_meant = pins.has(&name) && (at.is_main() || self.program.graph.main.names.find(&name).is_none());
        is_meant.then_some(name)
    }

    /// Completes a node's outputs with what lies outside the rules, and keeps them.
    fn record(
        &mut self,
        at: &mut Activation<'g>,
        node: NodeId,
        pinned: Option<&str>,
        mut outputs: Facts,
    ) -> Result<()> {
        let mut steps = 0;
        for (index, fact) in (0..).zip(&mut outputs) {
            if let Some(assumed) = self.inputs.settle(at, Port::new(node, index), pinned, fact)? {
                at.assumed.insert(Port::new(node, index), assumed);
            }
            if !fact.shape.is_known() {
                self.vague += 1;
                fact.blame(at.origin(node));
            }
            steps += 1 + fact.values().map_or(0, <[_]>::len) / 8;
        }
        at.set_outputs(node, outputs);
        self.spend(steps.max(1))
    }

    fn apply_rule(&self, at: &Activation, node: NodeId, expected: usize) -> Result<Facts, String> {
        let (op, mut inputs) = (at.op(node), at.inputs(node));
        if op.role == Role::Merge {
            let ports = at.body.edges.inputs(node);
            if ports.iter().any(|&port| !at.is_dead(port)) {
                inputs = ports.iter().filter(|&&port| !at.is_dead(port)).map(|&port| at.fact(port)).collect();
            }
        }
        let mut args = Args::new(at.body.op(node), at.body.attrs(node), &inputs, &[]);
        args.stores = Some((&self.stores, u64::from(at.body.id) << 32 | u64::from(node)));
        (args.version, args.wanted) = (at.body.version, expected);
        let mut outputs = op.infer(&args)?;
        if let (Some(extreme @ (ScalarOp::Min | ScalarOp::Max)), [output]) = (op.scalar, &mut outputs[..]) {
            bound_extreme(extreme, &inputs, output);
        }
        Ok(outputs)
    }

    fn spend(&mut self, steps: usize) -> Result<()> {
        self.work += steps;
        if self.work > limits::INFERENCE_STEPS {
            bail!(past limit "shape inference needs more than {} steps", limits::INFERENCE_STEPS);
        }
        Ok(())
    }
}

/// The least of a known integer and an unknown one has an upper bound, and the greatest a lower one.
fn bound_extreme(extreme: ScalarOp, inputs: &[&Fact], output: &mut Fact) {
    if !output.dtype.is_integer() || output.foldable() != Some(1) || !output.single().dim().is_unknown() {
        return;
    }
    if let Some(bound) = inputs.iter().map(|input| input.single().dim()).find(|value| !value.is_unknown()) {
        let value = match extreme {
            ScalarOp::Min => Dim::between(bound.lower().min(i32::MIN), bound),
            _ => Dim::between(bound, Dim::UNKNOWN),
        };
        *output = output.clone().with_values([value.into()]);
    }
}

fn missing_output(at: &Activation, node: NodeId) -> Option<String> {
    let port = at.body.edges.inputs(node).iter().find(|port| port.index as usize >= at.outputs(port.node).len())?;
    Some(format!(
        "it reads output {} of {}, which has {}",
        port.index,
        quoted(at.body.name(port.node)),
        at.outputs(port.node).len()
    ))
}

fn checked(outputs: Facts) -> Result<Facts, String> {
    for shape in outputs.iter().map(|fact| &fact.dereferenced().shape) {
        let dims = shape.dims().unwrap_or_default();
        if dims.len() > limits::RANK {
            return Err(format!("an output has rank {}, and the limit is {}", dims.len(), limits::RANK));
        }
        if !dims.iter().all(|dim| dim.is_valid()) {
            return Err(format!("an output would have the shape {shape}"));
        }
        if !Dim::product(dims).is_valid() {
            return Err(format!("an output of shape {shape} has more than 2^63 elements, which is the limit"));
        }
    }
    Ok(outputs)
}
