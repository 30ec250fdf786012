//! The figures that views add up.

use crate::base::edges::NodeId;
use crate::profile::settings::Rules;
use crate::profile::{Amount, Execution, Profile, Weight};
use crate::report::{Column, Unit};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Metric {
    /// Every variable and frozen weight, as tfprof counts parameters.
    Variables,
    /// The model's parameters.
    Params,
    FloatOps,
    Macs,
    WeightBytes,
    ActivationBytes,
    MovedBytes,
    RequestedBytes,
    PeakBytes,
    ResidualBytes,
    OutputBytes,
    Micros,
    AcceleratorMicros,
    CpuMicros,
    /// How often nodes were seen to run.
    Runs,
    Nodes,
}

impl Metric {
    /// Its key, heading and unit, and its heading in tfprof's layout.
    const fn describe(self) -> (&'static str, &'static str, Unit, &'static str) {
        match self {
            Self::Variables | Self::Params => ("params", "params", Unit::Count, "# parameters"),
            Self::FloatOps => ("float_ops", "FLOPs", Unit::Count, "# float_ops"),
            Self::Macs => ("macs", "MACs", Unit::Count, "# macs"),
            Self::WeightBytes => ("weight_bytes", "weights", Unit::Bytes, "weight bytes"),
            Self::ActivationBytes => ("activation_bytes", "activations", Unit::Bytes, "activation bytes"),
            Self::MovedBytes => ("moved_bytes", "moved", Unit::Bytes, "moved bytes"),
            Self::RequestedBytes => ("bytes", "requested", Unit::Bytes, "requested bytes"),
            Self::PeakBytes => ("peak_bytes", "peak", Unit::Bytes, "peak bytes"),
            Self::ResidualBytes => ("residual_bytes", "residual", Unit::Bytes, "residual bytes"),
            Self::OutputBytes => ("output_bytes", "output", Unit::Bytes, "output bytes"),
            Self::Micros => ("micros", "time", Unit::Micros, "total execution time"),
            Self::AcceleratorMicros => {
                ("accelerator_micros", "accelerator time", Unit::Micros, "accelerator execution time")
            }
            Self::CpuMicros => ("cpu_micros", "CPU time", Unit::Micros, "cpu execution time"),
            Self::Runs => ("run_count", "runs", Unit::Integer, "op count (run|defined)"),
            Self::Nodes => ("node_count", "nodes", Unit::Integer, ""),
        }
    }

    pub fn key(self) -> &'static str {
        self.describe().0
    }

    pub fn column(self) -> Column {
        let (key, heading, unit, tfprof_heading) = self.describe();
        let mut column = Column::new(key, heading, unit);
        column.tfprof.heading = tfprof_heading;
        column
    }

    /// Whether it comes from run data.
    pub fn is_measured(self) -> bool {
        use Metric::*;
        matches!(
            self,
            RequestedBytes | PeakBytes | ResidualBytes | OutputBytes | Micros | AcceleratorMicros | CpuMicros | Runs
        )
    }

    /// Whether it grows with the batch.
    pub fn is_work(self) -> bool {
        matches!(self, Self::FloatOps | Self::Macs)
    }
}

/// Reads figures off a profile, for one step of its run data or averaged over all.
#[derive(Clone, Copy)]
pub struct Meter<'p> {
    pub profile: &'p Profile,
    pub step: Option<i64>,
}

impl<'p> Meter<'p> {
    pub fn value(self, metric: Metric, id: NodeId) -> Amount {
        let (row, about) = (self.profile.row(id), &self.profile.about);
        match metric {
            Metric::Variables => row.weight.as_deref().map_or(Amount::ZERO, Weight::elements),
            Metric::Params => row.params(),
            Metric::FloatOps if about.lacks_float_ops => Amount::UNKNOWN,
            // A ProfileProto, which alone has FLOPs without MACs, has been scaled to its runs as by the default rules.
            Metric::FloatOps if about.rules == Rules::Default || about.lacks_macs => {
                self.as_run(id, row.float_ops, row.runs)
            }
            Metric::FloatOps => self.as_run(id, row.float_ops, Amount::ONE),
            Metric::Macs if about.lacks_macs => Amount::UNKNOWN,
            Metric::Macs => self.as_run(id, row.macs, row.runs),
            Metric::WeightBytes => row.weight_bytes(),
            Metric::ActivationBytes => row.activation_bytes,
            Metric::MovedBytes => row.moved_bytes,
            Metric::RequestedBytes => self.average(id, |run| run.requested_bytes),
            Metric::PeakBytes => self.average(id, |run| run.peak_bytes),
            Metric::ResidualBytes => self.average(id, |run| run.residual_bytes),
            Metric::OutputBytes => self.average(id, |run| run.output_bytes),
            Metric::Micros => self.average(id, |run| run.micros(true).saturating_add(run.micros(false))),
            Metric::AcceleratorMicros => self.average(id, |run| run.micros(true)),
            Metric::CpuMicros => self.average(id, |run| run.micros(false)),
            Metric::Runs => self.average(id, |run| run.runs),
            Metric::Nodes => Amount::ONE,
        }
    }

    /// A figure's column, marked if it needs run data that the profile lacks.
    pub fn column(self, metric: Metric) -> Column {
        Column { is_unmeasured: metric.is_measured() && self.profile.measured.steps.is_empty(), ..metric.column() }
    }

    pub fn sum(self, metric: Metric, rows: &[NodeId]) -> Amount {
        rows.iter().map(|&id| self.value(metric, id)).sum()
    }

    pub fn executions(self, id: NodeId) -> impl Iterator<Item = &'p Execution> {
        let steps = self.profile.measured.extra(id).into_iter().flat_map(|extra| &extra.steps);
        steps.filter(move |(step, _)| self.step.is_none_or(|wanted| wanted == **step)).map(|(_, execution)| execution)
    }

    fn average(self, id: NodeId, figure: impl Fn(&Execution) -> u64) -> Amount {
        let (sum, steps) =
            self.executions(id).fold((0, 0), |(sum, steps), run| (sum + u128::from(figure(run)), steps + 1));
        Amount::new(sum.checked_div(steps).unwrap_or(0))
    }

    /// A cost over `counted_runs`, rescaled to the runs that were measured. A node with no run data keeps it.
    #[inline]
    fn as_run(self, id: NodeId, cost: Amount, counted_runs: Amount) -> Amount {
        if self.profile.measured.extra(id).is_none_or(|extra| extra.steps.is_empty()) || cost.known().is_none() {
            return cost;
        }
        Amount::new(cost.value()).divided(counted_runs.value()) * self.average(id, |run| run.runs)
    }
}
