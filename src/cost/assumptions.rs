//! The batch of the step, and every assumption that its totals rest on.

use super::ends::{StepInputs, ports, tensor_name};
use super::expand::{Kind, Loop};
use super::runs::Schedule;
use super::work::Work;
use super::{Analysis, runs};
use crate::base::edges::{NodeId, Port};
use crate::base::error::{Result, bail};
use crate::infer::{Assumed, Engine, Inferred};
use crate::op::Role;
use crate::profile::settings::{Phase, Rules, Settings};
use crate::profile::{About, Amount, Assumption, BatchOrigin, Class, Reason, Row, Weight};

pub fn describe(
    analysis: &Analysis,
    (engine, inferred): (&Engine, &Inferred),
    inputs: &StepInputs,
    work: &Work,
    settings: &Settings,
    about: &mut About,
) -> Result<()> {
    let step = analysis.step;
    let assumed = assumed_tensors(analysis);
    let with = |kind| assumed.iter().filter(move |entry| entry.1 == kind).map(|entry| entry.0);
    let name = |port| tensor_name(step, engine.selection(), port);
    let mut said = Vec::new();
    if with(Assumed::Batch).next().is_none() {
        about.batch = fixed_batch(analysis, engine, inputs);
        check_asked_batch(settings.batch, about.batch)?;
    } else if let Some((batch, origin)) = inferred.batch {
        about.batch = Some(batch.unsigned_abs());
        about.is_batch_assumed = origin == BatchOrigin::Default;
        said.push(Assumption::Batch(batch, origin));
    }
    let pinned = |port| Assumption::Pinned { tensor: name(port), shape: step.fact(port).dereferenced().shape.clone() };
    said.extend(with(Assumed::Pinned).map(pinned));
    said.extend(settings.sizes.iter().map(|(name, &size)| Assumption::Size(name.clone(), size)));
    said.extend(about_all(Assumption::Scalars, with(Assumed::Scalar).map(name)));
    let shaped_by_use = engine.sizing.shaped_by_use().filter(|port| analysis.running.needed.has(port.node));
    said.extend(about_all(Assumption::ShapedByUse, shaped_by_use.map(name)));
    said.extend(about_all(Assumption::BatchSizes, with(Assumed::BatchSize).map(name)));
    said.extend(defaults(analysis, engine));
    said.extend(control_flow(analysis, &work.schedule));
    said.extend(options(settings));
    said.extend(idle_weights(&work.rows));
    if !work.rows.iter().any(runs) && settings.phase.is_none() {
        said.push(Assumption::NothingRuns);
    }
    about.assumptions = said;
    Ok(())
}

/// The needed tensors whose shapes did not come from the graph alone, in order.
fn assumed_tensors(analysis: &Analysis) -> Vec<(Port, Assumed)> {
    let mut assumed = Vec::new();
    for &(first, at) in &analysis.step.bodies {
        let moved = at.assumed.iter().map(|(port, &kind)| (Port::new(first + port.node, port.index), kind));
        assumed.extend(moved.filter(|(port, _)| analysis.running.needed.has(port.node)));
    }
    assumed.sort_by_key(|(port, _)| (port.node, port.index));
    assumed
}

/// The batch of inputs whose sizes are numbers. A graph that makes its own data has its first product's operand instead.
fn fixed_batch(analysis: &Analysis, engine: &Engine, inputs: &StepInputs) -> Option<u64> {
    let Analysis { step, running, phases, .. } = analysis;
    if !inputs.is_empty() {
        return engine.sizing.fixed_batch(|port| running.needed.has(port.node)).map(i64::unsigned_abs);
    }
    let is_layer =
        |&&id: &&NodeId| running.needed.has(id) && step.is_product(id) && phases[id as usize] == Phase::Forward;
    let operand = step.input(*step.order.iter().find(is_layer)?, 0)?;
    step.fact(operand).shape.leading()?.get()?.try_into().ok().filter(|&batch| batch > 0)
}

fn check_asked_batch(asked: Option<u64>, actual: Option<u64>) -> Result<()> {
    let Some(asked) = asked.filter(|&asked| actual != Some(asked)) else { return Ok(()) };
    let actual =
        actual.map_or("no input has a batch dimension".into(), |batch| format!("the inputs have batch {batch}"));
    bail!("--batch {asked} has no effect, since {actual}; drop it, or give whole shapes with --input")
}

fn about_all(claim: fn(Vec<String>) -> Assumption, names: impl Iterator<Item = String>) -> Option<Assumption> {
    let mut names: Vec<String> = names.collect();
    names.sort();
    names.dedup();
    (!names.is_empty()).then(|| claim(names))
}

fn defaults(analysis: &Analysis, engine: &Engine) -> Option<Assumption> {
    let Analysis { step, flow, running, .. } = analysis;
    let is_fed = |id| ports(step, id).any(|port| engine.selection().input_key(port).is_some());
    let keeps_default = |&id: &NodeId| {
        step.role(id) == Role::Default && running.needed.has(id) && !flow.readers(id).is_empty() && !is_fed(id)
    };
    about_all(Assumption::Defaults, step.ids().filter(keeps_default).map(|id| step.name(id).to_owned()))
}

fn control_flow(analysis: &Analysis, schedule: &Schedule) -> Vec<Assumption> {
    let step = analysis.step;
    let given = |each: &Loop| Some(Assumption::Trips { of_loop: each.name.clone(), trips: each.trips.given? });
    let mut said: Vec<Assumption> = step.loops.iter().filter_map(given).collect();
    let mut guessed = Vec::new();
    for region in step.regions.iter().filter(|region| schedule.runs[region.parent as usize] != Amount::ZERO) {
        if let Kind::Branch { choice, .. } = region.kind
            && step.choices[choice].taken.is_none()
            && schedule.matters[choice]
        {
            guessed.push(step.name(step.choices[choice].site).to_owned());
        }
    }
    said.extend(about_all(Assumption::CostlierBranches, guessed.into_iter()));
    said
}

fn options(settings: &Settings) -> impl Iterator<Item = Assumption> {
    let costs = settings.op_costs.iter().map(|(op, &float_ops)| Assumption::OpCost { op: op.clone(), float_ops });
    let outputs = about_all(Assumption::Outputs, settings.outputs.iter().cloned());
    let rules = (settings.rules != Rules::Default).then_some(Assumption::Rules(settings.rules));
    let plan = [
        settings.train.map(Assumption::Training),
        settings.trainable.clone().map(Assumption::Trainable),
        settings.precision.map(Assumption::Precision),
    ];
    costs.chain(outputs).chain(settings.phase.map(Assumption::Phase)).chain(rules).chain(plan.into_iter().flatten())
}

fn idle_weights(rows: &[Row]) -> impl Iterator<Item = Assumption> {
    let elements = |is_wanted: fn(&Weight) -> bool| {
        let weights = rows.iter().filter_map(|row| row.weight.as_deref());
        let sum: Amount = weights.filter(|weight| is_wanted(weight)).map(Weight::elements).sum();
        (sum != Amount::ZERO).then_some(sum.value())
    };
    let unused = elements(|weight| weight.class == Class::Unused).map(Assumption::UnusedElements);
    let idle = elements(|weight| weight.reason == Reason::ListedButIdle).map(Assumption::IdleParameters);
    unused.into_iter().chain(idle)
}
