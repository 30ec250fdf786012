//! The class of each variable: as the file declares it, or else by how the graph uses it.

use foldhash::HashSet;

use super::uses::{Uses, feeding};
use super::writes::{self, Writes};
use super::{Identity, declared, held, marks, named, packing, patterns, quantization, weight};
use crate::base::edges::{NodeId, NodeSet};
use crate::cost::Analysis;
use crate::cost::flow::is_variable;
use crate::graph::Declared;
use crate::infer::Selection;
use crate::op::{NamedAs, Role};
use crate::profile::settings::Phase;
use crate::profile::{Class, Reason, Weight};

/// What the graph and the file show of one variable.
struct Variable {
    id: NodeId,
    declared: Option<Declared>,
    named: Option<NamedAs>,
    uses: Uses,
    writes: Writes,
    is_scalar: bool,
    /// Whether the forward pass reads it.
    is_forward: bool,
}

/// What holds for all the variables of a step.
struct Judge<'a> {
    analysis: &'a Analysis<'a>,
    has_outputs: bool,
    /// Whether the step updates any weight from gradients.
    is_training: bool,
    /// Whether it uses any variable. If not, the graph is just a list of them.
    uses_variables: bool,
    /// All that products compute with.
    feeds_layer: NodeSet,
}

pub fn classify(analysis: &Analysis, selection: &Selection) -> Vec<(NodeId, Weight)> {
    let step = analysis.step;
    let handles: Vec<NodeId> = step.ids().filter(|&id| is_variable(step, id)).collect();
    let writes = writes::find(analysis, &handles);
    let study = |id| Variable::new(analysis, id, writes.get(&id).copied().unwrap_or_default());
    let mut variables: Vec<Variable> = distinct(analysis, handles).into_iter().map(study).collect();
    discount_loose_ends(analysis, &mut variables);
    let products = step.ids().filter(|&id| step.is_product(id));
    let gathers = writes.values().any(|writes| writes.is_written && !writes.is_assigned);
    let judge = Judge {
        analysis,
        has_outputs: !selection.outputs.is_empty(),
        is_training: variables.iter().any(Variable::is_learned),
        uses_variables: variables.iter().any(|variable| variable.is_forward),
        feeds_layer: feeding(analysis, products.filter(|_| gathers).collect()),
    };
    variables.iter().map(|variable| (variable.id, judge.weight(variable))).collect()
}

/// One handle to each variable, and if possible one that the step needs.
fn distinct(analysis: &Analysis, mut handles: Vec<NodeId>) -> Vec<NodeId> {
    let step = analysis.step;
    // Where objects own the variables, names repeat and mean nothing.
    let shares_by_name = !analysis.graph.declared.has_object_graph;
    let identity = |id| match marks(step, id).shared_identity(step.site(id).attrs()) {
        Some((container, name)) if shares_by_name => Identity::Shared(container, name),
        _ => Identity::of(step, id),
    };
    let mut seen = HashSet::default();
    handles.sort_by_key(|&id| !analysis.running.needed.has(id));
    handles.retain(|&id| seen.insert(identity(id)));
    handles
}

/// Arithmetic on a hyperparameter that nothing uses looks like a part of the forward pass, but never meets the data.
fn discount_loose_ends(analysis: &Analysis, variables: &mut [Variable]) {
    let is_suspect = |variable: &Variable| variable.is_forward && variable.is_scalar;
    if !variables.iter().any(is_suspect) {
        return;
    }
    let layers: Vec<NodeId> = analysis.step.ids().filter(|&id| is_forward_on_data(analysis, id)).collect();
    if layers.is_empty() {
        return;
    }
    let feeds_model = feeding(analysis, layers);
    for variable in variables.iter_mut().filter(|variable| is_suspect(variable)) {
        variable.is_forward = feeds_model.has(variable.id);
    }
}

fn is_forward_on_data(analysis: &Analysis, id: NodeId) -> bool {
    analysis.phases[id as usize] == Phase::Forward && analysis.flow.is_activation.has(id)
}

impl Variable {
    fn new(analysis: &Analysis, id: NodeId, writes: Writes) -> Self {
        let (step, uses) = (analysis.step, Uses::of(analysis, id));
        Self {
            id,
            declared: declared(step, id),
            named: named(step, id),
            is_scalar: held(step, id).shape.rank() == Some(0),
            is_forward: uses.is_read_in(analysis, Phase::Forward),
            uses,
            writes,
        }
    }

    fn is_learned(&self) -> bool {
        self.writes.by_optimizer || self.writes.from_gradients && self.is_forward
    }

    /// A name counts only where the graph does not contradict it.
    fn credible_name(&self) -> Option<NamedAs> {
        self.named.filter(|&named| !self.is_forward || matches!(named, NamedAs::Statistic | NamedAs::Range))
    }
}

impl Judge<'_> {
    fn weight(&self, variable: &Variable) -> Weight {
        let reason = self.unless_unused(variable, self.by_declaration(variable));
        let mut weight = weight(self.analysis.step, variable.id, reason);
        packing::unpack(self.analysis, variable.id, &mut weight);
        let is_listed = matches!(variable.declared, Some(Declared::Trainable | Declared::MadeTrainable));
        weight.is_listed_trainable |= is_listed && weight.class != Class::Unused;
        variable.uses.name_users(self.analysis, variable.id, &mut weight);
        weight
    }

    fn unless_unused(&self, variable: &Variable, reason: Reason) -> Reason {
        if reason.class() == Class::Other || matches!(reason, Reason::Copied | Reason::Stale) {
            return reason;
        }
        if self.has_outputs {
            return if self.analysis.running.needed.has(variable.id) { reason } else { Reason::NotNeeded };
        }
        // Without outputs every node runs, but reading a variable for nothing is no use of it.
        let is_idle = self.uses_variables && variable.uses.is_idle() && reason.class().is_parameter();
        match variable.declared {
            _ if !is_idle => reason,
            Some(Declared::Trainable) => Reason::ListedButIdle,
            _ => Reason::NotNeeded,
        }
    }

    fn by_declaration(&self, variable: &Variable) -> Reason {
        match variable.declared {
            Some(Declared::Copied) => Reason::Copied,
            // Outputs that the user names may well be those of the copy.
            Some(Declared::Stale) if self.has_outputs => self.by_use(variable),
            Some(Declared::Stale) => Reason::Stale,
            _ if quantization::is_scale_or_zero_point(self.analysis, variable.id, &variable.uses) => Reason::Auxiliary,
            Some(Declared::NonTrainable) => Reason::NotListedTrainable,
            _ if !held(self.analysis.step, variable.id).dtype.can_be_weight() => Reason::NotNumeric,
            Some(Declared::MadeTrainable) if self.is_training || variable.credible_name().is_some() => {
                self.by_use(variable)
            }
            Some(Declared::Trainable | Declared::MadeTrainable) => Reason::ListedTrainable,
            Some(Declared::Optimizer) if variable.is_scalar => Reason::Setting,
            Some(Declared::Optimizer) => Reason::ListedOptimizer,
            Some(Declared::Local) => Reason::ListedLocal,
            Some(Declared::NoWeight) => Reason::Auxiliary,
            Some(Declared::Untrained) => match self.by_use(variable) {
                reason if reason.class() == Class::Trainable => Reason::NotListedTrainable,
                reason => reason,
            },
            None => self.by_use(variable),
        }
    }

    fn by_use(&self, variable: &Variable) -> Reason {
        if let Some(reason) = by_training(variable) {
            return reason;
        }
        if variable.uses.is_auxiliary(self.analysis.step) {
            return Reason::Auxiliary;
        }
        self.by_other_writes(variable).unwrap_or_else(|| self.by_reads(variable))
    }

    /// For a variable that the step changes, but not from gradients.
    fn by_other_writes(&self, variable: &Variable) -> Option<Reason> {
        let Variable { writes, is_scalar, .. } = *variable;
        let only_gathers = writes.from_activations && !writes.is_assigned;
        let meets_data = self.meets_data(variable);
        Some(match () {
            () if !writes.is_written => return None,
            () if only_gathers && !self.feeds_layer.has(variable.id) => Reason::Metric,
            () if meets_data && writes.keeps_result && !self.is_statistic(variable) => Reason::Carried,
            () if meets_data => Reason::Changed,
            () if only_gathers || writes.from_activations && is_scalar => Reason::Metric,
            () if writes.from_activations => Reason::MovingStatistic,
            () if writes.is_assigned && self.feeds_optimizer(variable) => Reason::Slot,
            () if writes.from_other_variables && (!is_scalar || variable.named == Some(NamedAs::Copy)) => {
                Reason::Shadow
            }
            () if is_scalar => Reason::Setting,
            () => return None,
        })
    }

    fn by_reads(&self, variable: &Variable) -> Reason {
        let is_setting = variable.is_scalar && !variable.is_forward;
        match variable.credible_name() {
            Some(NamedAs::Copy) => Reason::Shadow,
            _ if is_setting => Reason::Setting,
            Some(named) => named.into(),
            None if self.is_statistic(variable) => Reason::NormStatistic,
            None if self.is_training => Reason::LeftAlone,
            None => Reason::Presumed,
        }
    }

    fn is_statistic(&self, variable: &Variable) -> bool {
        variable.named == Some(NamedAs::Statistic) || patterns::is_norm_statistic(self.analysis, &variable.uses)
    }

    fn meets_data(&self, variable: &Variable) -> bool {
        variable.uses.readers.iter().any(|reader| is_forward_on_data(self.analysis, reader.node))
    }

    fn feeds_optimizer(&self, variable: &Variable) -> bool {
        variable.uses.readers.iter().any(|reader| self.analysis.step.role(reader.node) == Role::Optimizer)
    }
}

/// For a variable that an optimizer or a gradient changes.
fn by_training(variable: &Variable) -> Option<Reason> {
    match variable.writes {
        Writes { by_optimizer: true, .. } => Some(Reason::Optimized),
        Writes { as_slot: true, .. } => Some(Reason::Slot),
        Writes { from_gradients: false, .. } => None,
        _ if variable.is_forward => Some(Reason::Learned),
        Writes { is_assigned: false, .. } if variable.is_scalar => Some(Reason::Metric),
        _ => Some(Reason::GathersGradients),
    }
}
