//! From the facts of one inference to a profile.

use super::expand::Expanded;
use super::flatten::flatten;
use super::flow::Flow;
use super::gradients::Gradients;
use super::running::Running;
use super::training::{self, Training, trainable};
use super::work::Work;
use super::{Analysis, assumptions, causes, ends, kinds, memory, phase, precision, traffic, weights};
use crate::base::edges::{NodeId, Port};
use crate::base::error::{Error, Result};
use crate::infer::{Engine, Inferred};
use crate::op::Role;
use crate::profile::settings::{MemoryDetail, Settings};
use crate::profile::{About, OpLog, Profile, Row};

pub struct Counted {
    profile: Profile,
    /// Why a node that the step needs could never run.
    pub fault: Option<Error>,
    /// Whether a cost depends on an open size other than the batch.
    pub needs_sizes: bool,
    /// Whether one example meets random numbers that were drawn for a whole batch.
    pub has_baked_batch: bool,
}

impl Counted {
    /// A fault under sizes that the user gave is an error. Under our own, the weights still hold.
    pub fn finish(mut self, settings: &Settings) -> Result<Profile> {
        let has_sizes = settings.batch.is_some() || !settings.inputs.is_empty() || !settings.sizes.is_empty();
        match self.fault {
            Some(fault) if has_sizes || settings.method.keeps_batch_open => return Err(fault),
            Some(fault) => self.profile.withhold_costs(fault),
            None => {}
        }
        Ok(self.profile)
    }
}

pub fn count(engine: &Engine, inferred: &Inferred, settings: &Settings, log: &OpLog) -> Result<Counted> {
    let selection = engine.selection();
    let step = Expanded::new(&inferred.main)?;
    let flow = Flow::new(&step);
    let gradients = Gradients::new(&step);
    let running = Running::new(&step, &flow, &gradients, selection);
    let phases = phase::phases(&step, &flow, &gradients, &running);
    let graph = engine.program().graph;
    let analysis = Analysis { graph, settings, step: &step, flow: &flow, running: &running, phases: &phases };

    let mut work = Work::new(&analysis, log, engine.sizing.symbols())?;
    weights::classify(&analysis, selection, settings, &mut work.rows);
    kinds::label(&analysis, &mut work.rows);
    let training = plan_run(&analysis, &mut work.rows)?;
    let derived = training.as_ref().map_or_else(Vec::new, |training| training.rows(&analysis, &mut work));

    let mut about = About {
        signature: selection.signature.map(|signature| signature.name.clone()).filter(|name| !name.is_empty()),
        rules: settings.rules,
        has_activation_bytes: settings.method.memory >= MemoryDetail::NodeBytes,
        guards: [&inferred.guards[..], &work.guards].concat(),
        ..About::default()
    };
    let inputs = ends::describe(&analysis, selection, &mut about);
    assumptions::describe(&analysis, (engine, inferred), &inputs, &work, settings, &mut about)?;
    let needs_sizes = causes::explain(&analysis, engine, &inputs, &work, &mut about);
    let has_baked_batch = engine.has_open_batch() && has_baked_batch(&analysis);

    let is_symbolic = about.inputs.values().any(|input| input.shape.is_symbolic()) && about.refusal.is_some();
    let formulas = if is_symbolic { work.formulas(&analysis) } else { Vec::new() };
    let Work { mut rows, schedule, fault, .. } = work;
    if about.has_activation_bytes {
        traffic::add_bytes(&analysis, &mut rows);
    }
    let memory = (settings.method.memory == MemoryDetail::Peak).then(|| {
        if training.is_none() && inferred.main.plan.dialect.has_arena() {
            return memory::arena::plan(&analysis, selection, &rows);
        }
        memory::peak(&analysis, &schedule, &rows, training.as_ref())
    });
    let contexts = schedule.contexts(&step);
    let mut profile = Profile { about, memory, contexts, formulas, ..flatten(step, rows) };
    derived.into_iter().for_each(|row| row.add_to(&mut profile));
    if let Some(precision) = settings.precision {
        precision::retype_activations(precision, &mut profile);
    }
    if let Some(doubt) = &selection.doubt {
        profile.withhold_costs(doubt.clone());
    }
    Ok(Counted { profile, fault, needs_sizes, has_baked_batch })
}

/// Applies what the user says of a run that the file does not describe.
fn plan_run(analysis: &Analysis, rows: &mut [Row]) -> Result<Option<Training>> {
    let settings = analysis.settings;
    if let Some(pattern) = &settings.trainable {
        trainable::choose(analysis.step, pattern, rows)?;
    }
    if let Some(precision) = settings.precision {
        precision::retype_weights(precision, rows);
    }
    if settings.train.is_some() {
        training::retire_stored_state(rows);
    }
    settings.train.map(|optimizer| Training::new(analysis, rows, optimizer)).transpose()
}

fn has_baked_batch(analysis: &Analysis) -> bool {
    let Analysis { step, flow, running, .. } = analysis;
    let is_draw = |&id: &NodeId| step.role(id) == Role::Random && running.needed.has(id) && !flow.from_input.has(id);
    let draws: Vec<NodeId> = step.ids().filter(is_draw).collect();
    if draws.is_empty() {
        return false;
    }
    let drawn = flow.downstream(draws);
    let leading = |port: Port| step.fact(port).shape.leading().and_then(|size| size.get());
    let mixes = |id: NodeId, example: Port, noise: Port| {
        let is_noise = drawn.has(noise.node) && !flow.from_input.has(noise.node) && leading(noise) > Some(1);
        let is_example = flow.from_input.has(example.node) && leading(example) == Some(1);
        step.role(id) == Role::Elementwise && is_noise && is_example
    };
    step.ids().filter(|&id| drawn.has(id)).any(|id| match *step.edges.inputs(id) {
        [a, b] => mixes(id, a, b) || mixes(id, b, a),
        _ => false,
    })
}
