//! The rows of a derived training step: one for each forward node's gradient, and one for each weight's update.

use super::Training;
use crate::base::edges::NodeId;
use crate::cost::work::{Cost, Costed, Work};
use crate::cost::{Analysis, traffic};
use crate::op::Operands;
use crate::profile::settings::Phase;
use crate::profile::{Amount, Class, Profile, Reason, Row, RowFormulas, Tensor, Weight};
use crate::size::{Count, Dim};
use crate::tensor::Shape;

pub struct DerivedRow {
    name: String,
    op: String,
    outputs: Vec<Tensor>,
    row: Row,
    total: Cost,
}

impl Training {
    /// Also adds their costs to `work`, so that their causes are found.
    pub fn rows(&self, analysis: &Analysis, work: &mut Work) -> Vec<DerivedRow> {
        let gradients: Vec<Costed> =
            work.per_run.iter().filter_map(|&(id, cost)| self.gradient_cost(analysis, work, id, cost)).collect();
        let mut rows: Vec<DerivedRow> =
            gradients.iter().map(|costed| self.gradient_row(analysis, work, costed)).collect();
        rows.extend(self.weights.iter().filter_map(|&id| self.update_row(analysis, &work.rows[id as usize], id)));
        let is_asked = |phase| analysis.settings.counts(phase);
        for derived in rows.iter_mut().filter(|derived| !is_asked(derived.row.phase)) {
            (derived.total, derived.row.runs, derived.row.moved_bytes) = Default::default();
        }
        if is_asked(Phase::Backward) {
            work.derived = gradients;
        }
        rows
    }

    fn gradient_cost(&self, analysis: &Analysis, work: &Work, id: NodeId, forward: Cost) -> Option<Costed> {
        let step = analysis.step;
        let (macs, float_ops) = self.derivative.cost(step, id, (forward.macs, forward.float_ops));
        let per_run = Cost { macs, float_ops };
        (float_ops != Count::ZERO).then(|| Costed::new(step, &work.schedule, id, per_run))
    }

    fn gradient_row(&self, analysis: &Analysis, work: &Work, costed: &Costed) -> DerivedRow {
        let (step, id) = (analysis.step, costed.id);
        let (site, needy) = (step.site(id), self.derivative.needy(step, id));
        let inputs = step.edges.inputs(id).iter().enumerate();
        let written: Vec<_> =
            inputs.filter(|&(at, _)| needy.overlaps(Operands::one(at))).map(|(_, &port)| port).collect();
        // It reads its result's gradient and what was kept for it.
        let read = self.derivative.kept(step, id).into_iter().chain(crate::cost::ends::ports(step, id).take(1));
        let moved: Count = read.chain(written.iter().copied()).map(|port| traffic::size(analysis, port)).sum();
        let runs = work.schedule.runs[site.region as usize];
        let row = Row {
            phase: Phase::Backward,
            runs,
            moved_bytes: Amount::from(moved) * runs,
            context: work.rows[id as usize].context,
            formula: "the forward MACs once more for each factor that depends on a trainable weight",
            derived_from: Some(site.shown.node),
            ..Row::default()
        };
        DerivedRow {
            name: format!("gradients/{}", step.name(id)),
            op: format!("{}Grad", site.op_name()),
            outputs: written.iter().map(|&port| step.fact(port).dereferenced().into()).collect(),
            row,
            total: costed.total,
        }
    }

    fn update_row(&self, analysis: &Analysis, own: &Row, id: NodeId) -> Option<DerivedRow> {
        let gradient = self.gradient(own.weight.as_ref()?);
        let (slots, step) = (self.optimizer.slots(), analysis.step);
        let dims =
            gradient.shape.dims().map(|dims| [Dim::from(slots)].into_iter().chain(dims.iter().copied()).collect());
        let state = Tensor { dtype: gradient.dtype, shape: dims.unwrap_or(Shape::UNKNOWN) };
        let row = Row {
            phase: Phase::Update,
            runs: Amount::ONE,
            // It reads the gradient, and reads and writes the weight and each slot.
            moved_bytes: gradient.bytes() * Amount::new(3 + 2 * slots as u128),
            formula: self.optimizer.formula(),
            weight: (slots > 0).then(|| Box::new(Weight::new(Class::OptimizerState, state, Reason::Slot))),
            derived_from: Some(step.site(id).shown.node),
            ..Row::default()
        };
        let total = Cost { macs: Count::ZERO, float_ops: gradient.shape.elements() * self.optimizer.flops() };
        let name = format!("{}/{}", <&str>::from(self.optimizer), step.name(id));
        Some(DerivedRow { name, op: self.optimizer.op().into(), outputs: vec![gradient], row, total })
    }
}

impl DerivedRow {
    pub fn add_to(self, profile: &mut Profile) {
        let Self { mut name, op, outputs, row, total } = self;
        while profile.names.find(&name).is_some() {
            name.push('~');
        }
        if profile.has_formulas() {
            let (macs, float_ops) = (total.macs.into(), total.float_ops.into());
            profile.formulas.push(RowFormulas { macs, float_ops, ..RowFormulas::default() });
        }
        profile.add_row(
            &name,
            &op,
            "",
            outputs,
            Row { macs: total.macs.into(), float_ops: total.float_ops.into(), ..row },
        );
    }
}
