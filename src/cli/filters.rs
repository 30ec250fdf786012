//! tfprof's options. Each is defined here once, for every spelling, command and the shell.

use clap::Args;

use super::choice::{choice, order};
use crate::base::units::parse_quantity;
use crate::view::{Metric, Options, OrderBy, Patterns, Select};

fn count(text: &str) -> Result<u128, String> {
    parse_quantity(text, false)
}

fn bytes(text: &str) -> Result<u128, String> {
    parse_quantity(text, true)
}

#[derive(Args)]
#[command(next_help_heading = "Rows and columns")]
pub struct Filters {
    /// Show N scope levels, each row with all that lies beneath it
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u64).range(1..))]
    pub rollup: Option<u64>,
    /// The deepest row shown; the root has depth 1
    #[arg(long, value_name = "N")]
    pub max_depth: Option<u64>,
    /// The columns
    #[arg(long, value_name = "COLUMNS", value_delimiter = ',', value_parser = choice::<Select>())]
    pub select: Vec<Select>,
    /// How siblings are sorted
    #[arg(long, value_name = "KEY", value_parser = order())]
    order_by: Option<OrderBy>,
    /// One step of the run data [default: their average]
    #[arg(long, value_name = "N", allow_negative_numbers = true)]
    step: Option<i64>,

    /// Count nodes of these types: an op, a device, _trainable_variables, _non_trainable_variables, _optimizer_state
    #[arg(long, value_name = "REGEXES", help_heading = "Filters")]
    account_type_regexes: Option<Patterns>,
    /// Start at rows with these names
    #[arg(long, value_name = "REGEXES", help_heading = "Filters")]
    start_name_regexes: Option<Patterns>,
    /// Show nothing below rows with these names
    #[arg(long, value_name = "REGEXES", help_heading = "Filters")]
    trim_name_regexes: Option<Patterns>,
    /// Show only rows with these names
    #[arg(long, value_name = "REGEXES", help_heading = "Filters")]
    show_name_regexes: Option<Patterns>,
    /// Hide rows with these names
    #[arg(long, value_name = "REGEXES", help_heading = "Filters")]
    hide_name_regexes: Option<Patterns>,
    /// Show only nodes on these devices
    #[arg(long, value_name = "REGEXES", help_heading = "Filters")]
    device_regexes: Option<Patterns>,
    /// Leave hidden rows out of the totals
    #[arg(long, value_name = "BOOL", num_args = 0..=1, require_equals = true, default_missing_value = "true", help_heading = "Filters")]
    #[arg(value_parser = clap::builder::BoolishValueParser::new(), hide_possible_values = true)]
    account_displayed_op_only: Option<bool>,

    /// Hide rows with fewer parameters
    #[arg(long, value_name = "N", value_parser = count, help_heading = "Minimums")]
    min_params: Option<u128>,
    /// Hide rows with fewer FLOPs
    #[arg(long, value_name = "N", value_parser = count, help_heading = "Minimums")]
    min_float_ops: Option<u128>,
    /// Hide nodes that ran fewer times, or op types with fewer nodes
    #[arg(long, value_name = "N", value_parser = count, help_heading = "Minimums")]
    min_occurrence: Option<u128>,
    /// Hide rows that took less time
    #[arg(long, value_name = "N", value_parser = count, help_heading = "Minimums")]
    min_micros: Option<u128>,
    /// The same for time on an accelerator
    #[arg(long, value_name = "N", value_parser = count, help_heading = "Minimums")]
    min_accelerator_micros: Option<u128>,
    /// The same for time on the CPU
    #[arg(long, value_name = "N", value_parser = count, help_heading = "Minimums")]
    min_cpu_micros: Option<u128>,
    /// Hide rows that requested fewer bytes
    #[arg(long, value_name = "N", value_parser = bytes, help_heading = "Minimums")]
    min_bytes: Option<u128>,
    /// The same for bytes held at once
    #[arg(long, value_name = "N", value_parser = bytes, help_heading = "Minimums")]
    min_peak_bytes: Option<u128>,
    /// The same for bytes still held afterwards
    #[arg(long, value_name = "N", value_parser = bytes, help_heading = "Minimums")]
    min_residual_bytes: Option<u128>,
    /// The same for bytes of outputs
    #[arg(long, value_name = "N", value_parser = bytes, help_heading = "Minimums")]
    min_output_bytes: Option<u128>,
}

impl Filters {
    /// A command's defaults, with the options that were given in their place.
    pub fn over(&self, defaults: Options) -> Options {
        let patterns = |given: &Option<Patterns>, default| given.clone().unwrap_or(default);
        let mut options = Options {
            max_depth: self.max_depth.unwrap_or(defaults.max_depth),
            order_by: self.order_by.unwrap_or(defaults.order_by),
            account: patterns(&self.account_type_regexes, defaults.account),
            device: patterns(&self.device_regexes, defaults.device),
            start: patterns(&self.start_name_regexes, defaults.start),
            trim: patterns(&self.trim_name_regexes, defaults.trim),
            show: patterns(&self.show_name_regexes, defaults.show),
            hide: patterns(&self.hide_name_regexes, defaults.hide),
            displayed_only: self.account_displayed_op_only.unwrap_or(defaults.displayed_only),
            select: if self.select.is_empty() { defaults.select } else { self.select.clone() },
            // tfprof's scripts say -1 for all steps.
            step: self.step.filter(|&step| step >= 0),
            rollup: self.rollup.or(defaults.rollup),
            ..defaults
        };
        let minimums = [
            (Metric::Variables, self.min_params),
            (Metric::FloatOps, self.min_float_ops),
            (Metric::Runs, self.min_occurrence),
            (Metric::Micros, self.min_micros),
            (Metric::AcceleratorMicros, self.min_accelerator_micros),
            (Metric::CpuMicros, self.min_cpu_micros),
            (Metric::RequestedBytes, self.min_bytes),
            (Metric::PeakBytes, self.min_peak_bytes),
            (Metric::ResidualBytes, self.min_residual_bytes),
            (Metric::OutputBytes, self.min_output_bytes),
        ];
        for (metric, least) in minimums {
            if let Some(least) = least {
                options.set_minimum(metric, least);
            }
        }
        options
    }
}
