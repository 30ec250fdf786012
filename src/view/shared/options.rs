//! tfprof's options, which mean the same in every view.

use strum::IntoStaticStr;

use super::metric::Metric;
use super::patterns::Patterns;
pub use super::select::{OrderBy, Select};
use crate::profile::Profile;

pub const TRAINABLE: &str = "_trainable_variables";

/// One of tfprof's views or presets.
#[derive(Clone, Copy, Debug, PartialEq, Eq, IntoStaticStr)]
#[strum(serialize_all = "lowercase")]
#[non_exhaustive]
pub enum View {
    /// The trainable weights, as a flat list.
    Params,
    /// The nodes that have FLOPs, costliest first.
    Flops,
    /// The tree of name scopes.
    Scope,
    /// A row per op type.
    Op,
    /// Each node above its inputs.
    Graph,
    /// The Python stacks that made the nodes. Needs an op log.
    Code,
}

impl View {
    pub(crate) fn name(self) -> &'static str {
        self.into()
    }
}

#[derive(Clone, Debug)]
pub struct Options {
    pub view: View,
    pub max_depth: u64,
    /// Only those above 0. `Runs` stands for occurrence.
    pub minimums: Vec<(Metric, u128)>,
    pub order_by: OrderBy,
    pub account: Patterns,
    pub device: Patterns,
    pub start: Patterns,
    pub trim: Patterns,
    pub show: Patterns,
    pub hide: Patterns,
    pub displayed_only: bool,
    pub select: Vec<Select>,
    pub step: Option<i64>,
    pub rollup: Option<u64>,
    pub output: String,
    /// Whether `layer_2` comes before `layer_10`, as it does everywhere but in tfprof's text.
    pub sorts_naturally: bool,
}

impl Options {
    /// The defaults of a view or a preset.
    pub fn new(view: View, has_run_data: bool) -> Self {
        let views = Self {
            view,
            max_depth: 10,
            minimums: Vec::new(),
            order_by: OrderBy::Name,
            account: Patterns::anything(),
            device: Patterns::anything(),
            start: Patterns::anything(),
            trim: Patterns::default(),
            show: Patterns::anything(),
            hide: Patterns::default(),
            displayed_only: false,
            select: if has_run_data { vec![Select::Micros] } else { vec![Select::Params, Select::FloatOps] },
            step: None,
            rollup: None,
            output: "stdout:".into(),
            sorts_naturally: false,
        };
        let presets = Self { max_depth: 10_000, displayed_only: true, ..views.clone() };
        match view {
            View::Params => Self { account: Patterns::literal(TRAINABLE), select: vec![Select::Params], ..presets },
            View::Flops => Self {
                minimums: vec![(Metric::FloatOps, 1)],
                order_by: OrderBy::Column(Select::FloatOps),
                select: vec![Select::FloatOps],
                ..presets
            },
            _ => views,
        }
    }

    pub fn for_profile(view: View, profile: &Profile) -> Self {
        Self::new(view, !profile.measured.steps.is_empty())
    }

    /// For any format but tfprof's text.
    pub fn without_depth_limit(self) -> Self {
        Self { max_depth: u64::MAX, sorts_naturally: true, ..self }
    }

    /// The defaults of a report that groups rows: every depth, costliest first.
    pub fn for_groups() -> Self {
        Self { max_depth: u64::MAX, order_by: OrderBy::Column(Select::FloatOps), ..Self::new(View::Scope, false) }
    }

    /// How many scope levels a group's name keeps.
    pub fn levels(&self) -> Option<u64> {
        self.rollup.or((self.max_depth < u64::MAX).then(|| self.max_depth.saturating_sub(1)))
    }

    pub fn set_minimum(&mut self, metric: Metric, least: u128) {
        self.minimums.retain(|minimum| minimum.0 != metric);
        self.minimums.extend((least > 0).then_some((metric, least)));
    }

    /// The presets leave out the rows that are not accounted, as tfprof 1.2 did.
    pub fn is_preset(&self) -> bool {
        matches!(self.view, View::Params | View::Flops)
    }

    pub fn filters_names(&self) -> bool {
        !(self.start.is_anything() && self.show.is_anything() && self.trim.is_empty() && self.hide.is_empty())
    }

    pub fn order_metric(&self) -> Option<Metric> {
        match self.order_by {
            OrderBy::Column(Select::Occurrence) if matches!(self.view, View::Op | View::Code) => Some(Metric::Nodes),
            OrderBy::Column(column) => column.metric(),
            OrderBy::Name => None,
        }
    }

    /// The figure that share bars and stacks show: the column that rows are sorted by, or else the last chosen.
    pub fn main_metric(&self) -> Option<Metric> {
        let is_column = |metric: &Metric| self.columns().iter().any(|column| column.metric() == Some(*metric));
        self.order_metric().filter(is_column).or_else(|| self.select.iter().rev().find_map(|select| select.metric()))
    }

    /// The selected columns in the order that they print, with the two that `micros` brings along.
    pub fn columns(&self) -> Vec<Select> {
        let mut columns = self.select.clone();
        if columns.contains(&Select::Micros) {
            columns.extend([Select::AcceleratorMicros, Select::CpuMicros]);
        }
        let leads = |column| {
            !matches!(self.view, View::Op | View::Code)
                && matches!(column, Select::Params | Select::FloatOps | Select::Macs)
        };
        columns.sort_by_key(|&column| (!leads(column), column));
        columns.dedup();
        columns
    }

    /// Every figure that a column, a minimum or the order needs.
    pub fn metrics(&self) -> Vec<Metric> {
        let occurrence =
            [Metric::Runs, Metric::Nodes].into_iter().filter(|_| self.select.contains(&Select::Occurrence));
        let selected = self.columns().into_iter().filter_map(Select::metric).chain(occurrence);
        let mut metrics: Vec<Metric> =
            selected.chain(self.minimums.iter().map(|minimum| minimum.0)).chain(self.order_metric()).collect();
        metrics.sort();
        metrics.dedup();
        metrics
    }

    pub fn uses(&self, metric: Metric) -> bool {
        self.metrics().contains(&metric)
    }

    /// The options block: tfprof 1.2's lines, and later options where they are set.
    pub fn listed(&self) -> Vec<(&'static str, String)> {
        let minimum =
            |metric| self.minimums.iter().find(|minimum| minimum.0 == metric).map(|minimum| minimum.1.to_string());
        let always = |metric| minimum(metric).or(Some("0".into()));
        let lines = [
            ("max_depth", Some(self.max_depth.to_string())),
            ("min_bytes", always(Metric::RequestedBytes)),
            ("min_peak_bytes", minimum(Metric::PeakBytes)),
            ("min_residual_bytes", minimum(Metric::ResidualBytes)),
            ("min_output_bytes", minimum(Metric::OutputBytes)),
            ("min_micros", always(Metric::Micros)),
            ("min_accelerator_micros", minimum(Metric::AcceleratorMicros)),
            ("min_cpu_micros", minimum(Metric::CpuMicros)),
            ("min_params", always(Metric::Variables)),
            ("min_float_ops", always(Metric::FloatOps)),
            ("min_occurrence", minimum(Metric::Runs)),
            ("step", self.step.map(|step| step.to_string())),
            ("rollup", self.rollup.map(|levels| levels.to_string())),
            ("device_regexes", Some(self.device.source.clone())),
            ("order_by", Some(self.order_by.name().into())),
            ("account_type_regexes", Some(self.account.source.clone())),
            ("start_name_regexes", Some(self.start.source.clone())),
            ("trim_name_regexes", Some(self.trim.source.clone())),
            ("show_name_regexes", Some(self.show.source.clone())),
            ("hide_name_regexes", Some(self.hide.source.clone())),
            ("account_displayed_op_only", Some(self.displayed_only.to_string())),
            ("select", Some(self.select.iter().map(<&str>::from).collect::<Vec<_>>().join(","))),
            ("output", Some(self.output.clone())),
        ];
        lines.into_iter().filter_map(|(name, value)| Some((name, value?))).collect()
    }
}
