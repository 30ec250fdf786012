//! The MACs and FLOPs of each node: per run, then over its runs.

use super::Analysis;
use super::derivative::Differentiated;
use super::expand::{Expanded, Site};
use super::runs::{Schedule, possible};
use super::traffic;
use crate::base::edges::{NodeId, Port};
use crate::base::error::{Error, Result, Unmatched, bail, quoted};
use crate::base::limits;
use crate::op::Role;
use crate::profile::settings::{Rules, Settings};
use crate::profile::{Amount, Idle, OpLog, Row, RowFormulas};
use crate::size::{self, Count, Guard, Symbol};

/// Where symbolic branches are compared. A guard records the outcome.
const BRANCH_WITNESS: i64 = 288;

const FREE_FORMULA: &str = "0: the op moves, selects or makes data, or works on integers or strings";

pub struct Work {
    /// By site.
    pub rows: Vec<Row>,
    /// The sites that cost something, in any phase.
    pub per_run: Vec<(NodeId, Cost)>,
    /// Those in the phase asked for.
    pub costed: Vec<Costed>,
    /// The gradients that `--train` adds, by their forward sites.
    pub derived: Vec<Costed>,
    pub schedule: Schedule,
    pub guards: Vec<Guard>,
    /// Why the first faulty node that the step needs could never run.
    pub fault: Option<Error>,
}

pub struct Costed {
    pub id: NodeId,
    pub per_run: Cost,
    pub total: Cost,
}

impl Costed {
    pub fn new(step: &Expanded, schedule: &Schedule, id: NodeId, per_run: Cost) -> Self {
        let total = |count| schedule.sum(step, step.site(id).region, count);
        Self { id, per_run, total: Cost { macs: total(per_run.macs), float_ops: total(per_run.float_ops) } }
    }
}

#[derive(Clone, Copy, Default, PartialEq)]
pub struct Cost {
    pub macs: Count,
    pub float_ops: Count,
}

/// What the user says of costs. It holds under any rules.
struct Pricing<'a> {
    settings: &'a Settings,
    log: &'a OpLog,
}

impl Work {
    pub fn new(analysis: &Analysis, log: &OpLog, symbols: impl Iterator<Item = Symbol>) -> Result<Self> {
        let Analysis { step, settings, .. } = analysis;
        let pricing = Pricing { settings, log };
        pricing.check_all_used(step)?;
        let (per_run, fault) = costs_per_run(analysis, &pricing);
        let mut by_region = vec![Count::ZERO; step.regions.len()];
        for (id, cost) in &per_run {
            by_region[step.site(*id).region as usize] += cost.float_ops.or_any();
        }
        let witness = symbols.map(|symbol| (symbol.name().to_owned(), BRANCH_WITNESS)).collect();
        let solved = size::solve(&[], &witness, |_| Schedule::new(step, &by_region));
        let rows = step.ids().map(|id| blank_row(analysis, &solved.value, settings, id)).collect();
        let mut work = Self {
            rows,
            per_run,
            costed: Vec::new(),
            derived: Vec::new(),
            schedule: solved.value,
            guards: solved.guards,
            fault,
        };
        work.multiply(analysis)?;
        work.label(analysis, &pricing)?;
        Ok(work)
    }

    /// Turns costs per run into costs per step.
    fn multiply(&mut self, analysis: &Analysis) -> Result<()> {
        let step = analysis.step;
        for &(id, per_run) in &self.per_run {
            let row = &mut self.rows[id as usize];
            if analysis.settings.counts(row.phase) {
                let costed = Costed::new(step, &self.schedule, id, per_run);
                (row.macs, row.float_ops) = (costed.total.macs.into(), costed.total.float_ops.into());
                row.is_plumbing &= row.float_ops == Amount::ZERO;
                self.costed.push(costed);
            }
        }
        let largest = |row: &Row| row.float_ops.value().max(row.macs.value()).max(row.runs.value());
        if let Some(id) = self.rows.iter().position(|row| largest(row) > limits::COUNT) {
            let name = quoted(step.name(id as NodeId));
            bail!("node {name} costs more than 2^100 operations, which is the limit; check --input and --loop-trips");
        }
        Ok(())
    }

    /// Applies tfprof's rules if asked to, and says of each row where its figures come from.
    fn label(&mut self, analysis: &Analysis, pricing: &Pricing) -> Result<()> {
        let (step, settings) = (analysis.step, pricing.settings);
        if settings.rules == Rules::Default && !pricing.has_given_costs() {
            return Ok(());
        }
        for (id, row) in step.ids().zip(&mut self.rows) {
            let given = pricing.given(step, id);
            if settings.rules != Rules::Default {
                let is_asked = settings.counts(row.phase);
                let flops = tfprof_flops(step.site(id), given, settings.rules)?;
                (row.float_ops, row.formula) = (if is_asked { flops.into() } else { Amount::ZERO }, "tfprof's");
            }
            if given.is_some() {
                row.formula = "given by --op-cost or the op log";
            }
            row.is_plumbing = row.float_ops == Amount::ZERO && is_plumbing(analysis, id);
        }
        Ok(())
    }

    /// By row, once the links are dropped.
    pub fn formulas(&self, analysis: &Analysis) -> Vec<RowFormulas> {
        let step = analysis.step;
        let of_row = |(id, row): (NodeId, &Row)| RowFormulas {
            macs: row.macs.into(),
            float_ops: row.float_ops.into(),
            activation_bytes: traffic::written(analysis, &self.rows, id).into(),
        };
        let mut formulas: Vec<RowFormulas> = step.ids().zip(&self.rows).map(of_row).collect();
        for costed in &self.costed {
            let row = &mut formulas[costed.id as usize];
            (row.macs, row.float_ops) = (costed.total.macs.into(), costed.total.float_ops.into());
        }
        formulas.into_iter().zip(&step.sites).filter(|(_, site)| !site.is_link).map(|(row, _)| row).collect()
    }
}

impl Pricing<'_> {
    fn has_given_costs(&self) -> bool {
        !self.settings.op_costs.is_empty() || !self.log.is_empty()
    }

    fn given(&self, step: &Expanded, id: NodeId) -> Option<Count> {
        let site = step.site(id);
        if site.is_link || !self.has_given_costs() {
            return None;
        }
        let logged = || self.log.get(step.name(id)).map(|op| op.float_ops).filter(|&flops| flops > 0);
        self.settings.op_costs.get(site.op_name()).copied().or_else(logged).map(Count::from)
    }

    fn check_all_used(&self, step: &Expanded) -> Result<()> {
        let is_absent = |op: &&String| step.bodies.iter().all(|(_, at)| at.body.ops.find(op).is_none());
        let Some(op) = self.settings.op_costs.keys().find(is_absent) else { return Ok(()) };
        let message = format!("--op-cost: no node has the op {}; `graphprof op` lists the model's ops", quoted(op));
        Err(Error::new(message).lacking(Unmatched::Op(op.clone())))
    }

    fn cost(&self, step: &Expanded, id: NodeId) -> Result<Cost, String> {
        let (site, given) = (step.site(id), self.given(step, id));
        if let Some(fault) = site.at.faults.get(&site.node) {
            return Err(fault.clone());
        }
        let is_waived = site.op.cost.is_hidden && (given.is_some() || self.settings.rules != Rules::Default);
        let (macs, float_ops) = match site.op.cost.is_free() || is_waived {
            true => (Count::ZERO, Count::ZERO),
            false => site.at.with_args(site.node, |args| site.op.count(args))?,
        };
        Ok(Cost { macs, float_ops: given.unwrap_or(float_ops) })
    }
}

/// The cost of one run of each site that could run and costs something, and the first fault.
fn costs_per_run(analysis: &Analysis, pricing: &Pricing) -> (Vec<(NodeId, Cost)>, Option<Error>) {
    let Analysis { step, flow, running, .. } = analysis;
    let differentiated = Differentiated::new(step, flow);
    let possible = possible(step);
    let (mut costs, mut first_fault) = (Vec::new(), None);
    for &id in &step.order {
        let site = step.site(id);
        if site.is_link || !running.needed.has(id) || !possible[site.region as usize] {
            continue;
        }
        match pricing.cost(step, id) {
            Ok(cost) if cost == Cost::default() => {}
            Ok(Cost { macs, float_ops }) => {
                let own = (macs, float_ops);
                let (macs, float_ops) = differentiated.as_ref().map_or(own, |inner| inner.cost(step, id, own));
                costs.push((id, Cost { macs, float_ops }));
            }
            Err(fault) => drop(first_fault.get_or_insert_with(|| contradiction(step, id, &fault))),
        }
    }
    (costs, first_fault)
}

/// An error that shows a node's inputs, since the fault often lies with one of them.
fn contradiction(step: &Expanded, id: NodeId, fault: &str) -> Error {
    let describe = |port: &Port| format!("{} {}", quoted(step.name(port.node)), step.fact(*port).shape);
    let inputs: Vec<String> = step.edges.inputs(id).iter().take(6).map(describe).collect();
    let inputs = if inputs.is_empty() { String::new() } else { format!("; its inputs are {}", inputs.join(", ")) };
    let (name, op) = (quoted(step.name(id)), step.site(id).op_name().escape_debug());
    let remedy = "Check the sizes given with --input and --batch, or export the model again";
    Error::new(format!("node {name} ({op}): {fault}{inputs}. {remedy}"))
}

/// A site's row without its costs.
fn blank_row(analysis: &Analysis, schedule: &Schedule, settings: &Settings, id: NodeId) -> Row {
    let (site, running) = (analysis.step.site(id), analysis.running);
    let phase = analysis.phases[id as usize];
    let is_asked = settings.counts(phase);
    let has_layout = !site.op.cost.is_free() && site.op.role != Role::Elementwise;
    Row {
        phase,
        runs: if running.needed.has(id) && is_asked { schedule.runs[site.region as usize] } else { Amount::ZERO },
        context: Some(site.region).filter(|&region| region != 0),
        formula: if site.op.cost.is_free() { FREE_FORMULA } else { site.op.cost.text },
        idle: match () {
            () if running.housekeeping.has(id) => Some(Idle::Housekeeping),
            () if !running.needed.has(id) => Some(Idle::Unneeded),
            () => (!is_asked).then_some(Idle::OtherPhase),
        },
        is_channels_last: has_layout && site.dialect().is_channels_last(site.at.body, site.node),
        is_plumbing: is_plumbing(analysis, id),
        is_loop: site.op.role.is_loop(),
        is_stand_in: site.op.role == Role::Omitted,
        ..Row::default()
    }
}

/// Whether a free node is a call wrapper, or a part of another signature.
fn is_plumbing(analysis: &Analysis, id: NodeId) -> bool {
    let Analysis { step, running, .. } = analysis;
    let site = step.site(id);
    let is_loose = || !site.at.is_main() && site.op.cost.is_free() && !step.name(id).contains('/');
    match site.op.role {
        Role::Omitted => true,
        role if running.is_signature => role == Role::Call || is_loose() || !running.needed.has(id),
        role => role == Role::Call && !site.at.is_main() || is_loose(),
    }
}

/// tfprof counts each node of the main graph once, and no other.
fn tfprof_flops(site: &Site, given: Option<Count>, rules: Rules) -> Result<Count> {
    if site.is_link || !site.at.is_main() {
        return Ok(Count::ZERO);
    }
    let Some(formula) = site.dialect().tfprof() else {
        bail!("tfprof has no formulas for {} models; drop --rules", site.dialect().name());
    };
    let controls = if site.op.role == Role::Sum { site.at.body.edges.controls(site.node).count() } else { 0 };
    let own = || site.at.with_args(site.node, |args| formula(args, controls, rules == Rules::Tfprof12));
    Ok(given.unwrap_or_else(|| own().unwrap_or(Count::UNKNOWN)))
}
