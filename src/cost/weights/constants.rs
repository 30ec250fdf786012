//! The constants that are weights, as in a frozen graph or a format that has no variables.

use foldhash::HashSet;

use super::evidence::{Evidence, Examiner, is_repeated};
use super::uses::Uses;
use super::{Identity, declared, held, marks, named, packing, patterns, weight};
use crate::base::edges::NodeId;
use crate::cost::Analysis;
use crate::cost::expand::Expanded;
use crate::graph::Declared;
use crate::op::{NamedAs, Role};
use crate::profile::settings::Settings;
use crate::profile::{Class, NoWeight, Reason, Weight};

pub type Verdict = Result<Weight, NoWeight>;

struct Constant {
    id: NodeId,
    uses: Uses,
    evidence: Result<Evidence, NoWeight>,
}

/// What holds for all the constants of a step.
struct Judge<'a> {
    analysis: &'a Analysis<'a>,
    settings: &'a Settings,
    has_variables: bool,
    has_marks: bool,
    /// The weakest evidence that makes a weight in this graph.
    least: Evidence,
}

pub fn classify(analysis: &Analysis, settings: &Settings, variable_elements: u128) -> Vec<(NodeId, Verdict)> {
    let step = analysis.step;
    let has_variables = variable_elements > 0;
    let constants = examine(analysis, has_variables);
    let has_marks = elements(step, &constants, Evidence::Mark) > 0;
    let embeds_weights = constants.iter().any(|constant| marks(step, constant.id).embeds_weights());
    let has_objects = analysis.graph.declared.has_object_graph && !embeds_weights;
    let are_most = || elements(step, &constants, Evidence::Layer) > variable_elements;
    let least = match has_variables {
        true if marks(step, 0).freezes_beside_variables() => Evidence::Operand,
        false if has_marks || has_objects => Evidence::Layer,
        false => Evidence::Operand,
        // Beside variables, a constant matrix is a fixed filter bank, unless such constants are most of the model.
        true if embeds_weights && are_most() => Evidence::Operand,
        true if !has_objects && are_most() => Evidence::Layer,
        true => Evidence::Mark,
    };
    let judge = Judge { analysis, settings, has_variables, has_marks, least };
    let mut verdicts: Vec<_> = constants.iter().map(|constant| (constant.id, judge.verdict(constant))).collect();
    drop_repeats(step, &mut verdicts);
    verdicts
}

/// The constants that the step needs or the file declares.
fn examine(analysis: &Analysis, has_variables: bool) -> Vec<Constant> {
    let step = analysis.step;
    let mut examiner = Examiner::new(analysis, has_variables);
    let mut constants = Vec::new();
    for id in step.ids().filter(|&id| step.role(id) == Role::Const) {
        if analysis.running.needed.has(id) || declared(step, id).is_some() {
            let uses = Uses::of(analysis, id);
            constants.push(Constant { id, evidence: examiner.evidence(id, &uses), uses });
        }
    }
    constants
}

fn elements(step: &Expanded, constants: &[Constant], evidence: Evidence) -> u128 {
    let wanted = constants.iter().filter(|constant| constant.evidence == Ok(evidence));
    wanted.filter_map(|constant| held(step, constant.id).shape.elements().get()).fold(0, u128::saturating_add)
}

/// Of the nodes that hold one weight, keeps the first that surely counts.
fn drop_repeats(step: &Expanded, verdicts: &mut [(NodeId, Verdict)]) {
    let is_sure = |weight: &Weight| !matches!(weight.reason, Reason::NotNeeded | Reason::Doubtful);
    verdicts.sort_by_key(|(_, verdict)| !verdict.as_ref().is_ok_and(is_sure));
    let mut seen = HashSet::default();
    for (id, verdict) in verdicts {
        if verdict.is_ok() && !seen.insert(Identity::of(step, *id)) {
            *verdict = Err(NoWeight::Repeat);
        }
    }
}

impl Judge<'_> {
    fn verdict(&self, constant: &Constant) -> Verdict {
        let step = self.analysis.step;
        let declared = declared(step, constant.id);
        let reason = match declared {
            Some(declared) => self.by_declaration(constant, declared)?,
            None => self.by_use(constant).or_else(|why| self.by_unknown_reader(constant).ok_or(why))?,
        };
        let mut weight = weight(step, constant.id, reason);
        packing::unpack(self.analysis, constant.id, &mut weight);
        // Where there are variables, they are what is trained.
        if self.has_variables && declared.is_none() {
            (weight.class, weight.is_listed_trainable) = (Class::NonTrainable, false);
        }
        constant.uses.name_users(self.analysis, constant.id, &mut weight);
        Ok(weight)
    }

    fn by_declaration(&self, constant: &Constant, declared: Declared) -> Result<Reason, NoWeight> {
        Ok(match declared {
            Declared::NoWeight => return Err(NoWeight::Auxiliary),
            Declared::Local => Reason::ListedLocal,
            Declared::Copied => Reason::Copied,
            Declared::Stale => Reason::Stale,
            _ if !self.analysis.running.needed.has(constant.id) => Reason::NotNeeded,
            Declared::MadeTrainable if self.is_statistic(constant) => Reason::NormStatistic,
            Declared::Trainable | Declared::MadeTrainable => Reason::ListedTrainable,
            Declared::NonTrainable | Declared::Untrained => Reason::NotListedTrainable,
            Declared::Optimizer => Reason::ListedOptimizer,
        })
    }

    fn by_use(&self, constant: &Constant) -> Result<Reason, NoWeight> {
        let evidence = constant.evidence?;
        let lacks_mark = self.has_marks && evidence < Evidence::Mark;
        if evidence < self.least || lacks_mark && self.is_literal(constant.id) {
            return Err(NoWeight::Fixed);
        }
        if lacks_mark && is_repeated(self.analysis.step, constant.id) {
            return Err(NoWeight::StandIn);
        }
        Ok(match evidence {
            _ if self.is_statistic(constant) => Reason::NormStatistic,
            Evidence::Mark => Reason::Frozen,
            Evidence::Layer => Reason::LayerOperand,
            Evidence::Operand => Reason::Operand,
        })
    }

    /// An unknown op may take any array for a weight. One whose cost the user gives is taken to be a layer.
    fn by_unknown_reader(&self, constant: &Constant) -> Option<Reason> {
        let step = self.analysis.step;
        let readers = constant.uses.readers.iter().map(|reader| step.site(reader.node));
        let mut unknown = readers.filter(|site| site.op.cost.is_hidden).peekable();
        unknown.peek()?;
        let fact = step.output(constant.id);
        let may_be_packed = fact.dtype.is_integer() && fact.shape.rank() > Some(1) && fact.values().is_none();
        let is_array = fact.shape.rank() != Some(0) && !is_repeated(step, constant.id);
        if !is_array || !(fact.dtype.can_be_weight() || may_be_packed) {
            return None;
        }
        let is_costed = unknown.all(|site| self.settings.op_costs.contains_key(site.op_name()));
        Some(if is_costed { Reason::LayerOperand } else { Reason::Doubtful })
    }

    fn is_statistic(&self, constant: &Constant) -> bool {
        patterns::is_norm_statistic(self.analysis, &constant.uses)
            || named(self.analysis.step, constant.id) == Some(NamedAs::Statistic)
    }

    fn is_literal(&self, id: NodeId) -> bool {
        let Analysis { step, flow, .. } = self.analysis;
        flow.readers(id).iter().any(|reader| marks(step, id).is_literal(step.name(id), step.name(reader.node)))
    }
}
