//! Why a count is not exact, traced back to root causes, each with the option that settles it.

mod roots;

use std::collections::{BTreeMap, BTreeSet};

use super::Analysis;
use super::ends::{StepInputs, tensor_name};
use super::flow::is_variable;
use super::runs::Schedule;
use super::work::{Costed, Work};
use crate::base::edges::{NodeId, Port};
use crate::base::error::Error;
use crate::infer::Engine;
use crate::op::Role;
use crate::profile::settings::Rules;
use crate::profile::{About, Amount, Formula, Gap, Unknown, Why};
use crate::size::{Count, Dim, Substitution};
use crate::tensor::Shape;
use roots::{Root, Roots, has_open_shape};

/// Returns whether a cost depends on an open size other than the batch.
pub fn explain(analysis: &Analysis, engine: &Engine, inputs: &StepInputs, work: &Work, about: &mut About) -> bool {
    let step = analysis.step;
    let row = |id: NodeId| &work.rows[id as usize];
    let is_inexact = |costed: &&Costed| {
        // tfprof's rules give a row FLOPs of their own.
        let has_own_flops = analysis.settings.rules != Rules::Default;
        let is_counted =
            if has_own_flops { row(costed.id).float_ops.is_exact() } else { costed.total.float_ops.is_number() };
        !is_counted || !costed.total.macs.is_number()
    };
    let inexact: Vec<&Costed> = work.costed.iter().chain(&work.derived).filter(is_inexact).collect();
    let shapeless = step.ids().filter(|&id| is_variable(step, id) && row(id).params() == Amount::UNKNOWN).count();
    if inexact.is_empty() && shapeless == 0 {
        return false;
    }
    let (mut counts, mut needs_sizes) = (BTreeMap::<Root, usize>::new(), false);
    counts.extend((shapeless > 0).then_some((Root::Variables, shapeless)));
    let mut roots = None;
    for costed in inexact {
        let symbols = Formula::from(costed.total.float_ops).best().symbols();
        needs_sizes |= symbols.iter().any(|&symbol| !engine.sizing.is_batch(symbol));
        let mut own = BTreeSet::from_iter((!symbols.is_empty()).then_some(Root::OpenInput));
        if !costed.total.float_ops.is_known() || !costed.total.macs.is_known() {
            let traced = roots_of(analysis, roots.get_or_insert_with(|| Roots::new(step)), costed);
            about.loses_symbols |= traced.contains(&Root::OpenInput);
            own.extend(traced);
        }
        own.into_iter().for_each(|root| *counts.entry(root).or_default() += 1);
    }
    for (root, nodes) in counts {
        let unknown = describe(analysis, engine, inputs, root);
        if matches!(unknown, Unknown::OpenInputs(_)) {
            about.refusal = Some(Error::new(format!("{unknown}; add {}, with a size for each N", unknown.remedies())));
        }
        about.causes.push(Gap { unknown, nodes });
    }
    needs_sizes || about.loses_symbols
}

/// All that keeps one site's figures from being exact formulas.
fn roots_of<'a>(analysis: &Analysis<'a>, roots: &Roots<'a>, costed: &Costed) -> Vec<Root<'a>> {
    let (step, id) = (analysis.step, costed.id);
    let site = step.site(id);
    let loops: Vec<usize> = Schedule::loops_around(step, site.region).collect();
    let open_loops = loops.iter().filter(|&&index| !step.loops[index].trips.count.is_known());
    let mut found: Vec<Root> = open_loops.map(|&index| roots.of_loop(index)).collect();
    let per_run: Count = costed.per_run.macs + costed.per_run.float_ops;
    if site.op.cost.is_hidden && !per_run.is_known() {
        found.push(Root::Op(site.op_name()));
    } else if per_run.is_too_large() || costed.total.float_ops.is_too_large() {
        found.push(Root::OpenInput);
    } else if !per_run.is_known() {
        let by_origin: Option<Vec<Root>> = per_run.causes().into_iter().map(|origin| roots.of_origin(origin)).collect();
        match by_origin.filter(|roots| !roots.is_empty()) {
            Some(traced) => found.extend(traced),
            None => found.push(roots.around(id).unwrap_or(Root::Op(site.op_name()))),
        }
    } else if found.is_empty() && per_run.depends_on_trip() {
        // Its sum over the trips has no closed form.
        found.push(Root::Tensor(id, 0));
    }
    found
}

fn describe(analysis: &Analysis, engine: &Engine, inputs: &StepInputs, root: Root) -> Unknown {
    let step = analysis.step;
    match root {
        Root::OpenInput => open_inputs(analysis, engine, inputs),
        Root::Op(op) => match step.bodies.iter().find_map(|(_, at)| at.plan.dialect.why_unknown(op)) {
            Some((cause, remedy)) => Unknown::Worded { cause, remedy },
            None => Unknown::OpCost(op.to_owned()),
        },
        Root::Loop(index) => {
            let at_most = step.loops[index].trips.count.upper().get().and_then(|most| most.try_into().ok());
            Unknown::Trips { of_loop: step.loops[index].name.clone(), at_most }
        }
        Root::Tensor(id, index) => open_tensor(analysis, engine, Port::new(id, index)),
        Root::Variables => {
            let is_shapeless = |&id: &NodeId| is_variable(step, id) && has_open_shape(step.output(id));
            let names: BTreeSet<&str> = step.ids().filter(is_shapeless).map(|id| step.name(id)).collect();
            Unknown::VariableShapes(names.into_iter().map(str::to_owned).collect())
        }
    }
}

/// The batch is 1 unless the user says otherwise, so it is not asked for.
fn open_inputs(analysis: &Analysis, engine: &Engine, inputs: &StepInputs) -> Unknown {
    let at_batch_one = |size: Dim| {
        let batches = size.symbols().into_iter().filter(|&symbol| engine.sizing.is_batch(symbol));
        let least = |symbol: crate::size::Symbol| (symbol, Dim::from(symbol.range().0.max(1) as i64));
        size.substituted(&batches.map(least).collect::<Substitution>())
    };
    let shape = |port| Shape::map(&analysis.step.fact(port).shape, at_batch_one);
    let mut open: Vec<(String, Shape)> = inputs.iter().map(|(name, port)| (name.clone(), shape(*port))).collect();
    open.retain(|(_, shape)| !shape.is_numeric());
    open.sort_by(|a, b| a.0.cmp(&b.0));
    if open.is_empty() && inputs.iter().all(|(_, port)| analysis.step.fact(*port).shape.is_numeric()) {
        let cause = "too many sizes depend on the data for their bounds to be worked out".into();
        return Unknown::Worded { cause, remedy: "--outputs NODES, to count what comes before them".into() };
    }
    Unknown::OpenInputs(open)
}

fn open_tensor(analysis: &Analysis, engine: &Engine, port: Port) -> Unknown {
    let (step, site) = (analysis.step, analysis.step.site(port.node));
    let varies =
        matches!(site.op.role, Role::Merge | Role::Argument) || site.op.role.enters_functions() || site.is_link;
    let why = match () {
        () if site.op.cost.is_hidden => Why::UnknownOp,
        () if varies || !has_open_shape(step.fact(port)) => Why::Varies,
        () => Why::Data,
    };
    // What enters a loop has a shape already, so the tensor to pin is the one inside.
    let mut readers = analysis.flow.readers(port.node).iter().filter(|_| site.op.role == Role::Argument);
    let inner = readers.find(|reader| step.role(reader.node) == Role::Identity && !step.site(reader.node).is_link);
    let port = inner.map_or(port, |reader| Port::new(reader.node, 0));
    Unknown::Shape { tensor: tensor_name(step, engine.selection(), port), shape: step.fact(port).shape.clone(), why }
}
