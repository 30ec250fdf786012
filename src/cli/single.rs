//! The commands that report on one model.

use super::args::Target;
use super::commands::{LayersArgs, Single};
use super::deliver::{deliver, write_timelines};
use super::filters::Filters;
use super::output::Destination;
use super::session::Session;
use super::verdict::{self, Verdict};
use crate::base::error::Result;
use crate::profile::Profile;
use crate::profile::settings::{MemoryDetail, Optimizer, Settings};
use crate::render::Format;
use crate::report::Report;
use crate::view::compare::basis::Per;
use crate::view::compare::budget::{Budget, Judged};
use crate::view::layers::table::{self, Form};
use crate::view::{self, Metric, Options, OrderBy, Select, View};

fn tfprof_view(command: &Single) -> Option<View> {
    Some(match command {
        Single::Params(_) => View::Params,
        Single::Flops(_) => View::Flops,
        Single::Scope(_) => View::Scope,
        Single::Op(_) => View::Op,
        Single::Graph(_) => View::Graph,
        Single::Code(_) => View::Code,
        _ => return None,
    })
}

pub fn run(command: &Single, session: &mut Session) -> Result<Verdict> {
    let request = &command.common().request;
    let (filters, target, mut settings) = (&request.filters, &request.output.target, request.counting.settings()?);
    verdict::refuse_relative(&request.output)?;
    let asked = filters.over(Options::new(View::Scope, false));
    settings.method.memory = memory_detail(command, &asked);
    settings.method.keeps_batch_open = matches!(command, Single::Formula(_));
    let (session, profile) = session.prepare(&settings, asked.select.contains(&Select::TensorValue))?;
    request.counting.check_rules(&session.model, profile)?;
    let blame = |error| session.model.blame(error);
    if !request.output.fail_over.iter().all(Budget::is_on_weights) {
        profile.require_costs().map_err(blame)?;
    }
    if let Destination::Timeline(prefix) = &target.output {
        let options = filters.over(Options {
            max_depth: u64::MAX,
            ..Options::for_profile(tfprof_view(command).unwrap_or(View::Graph), profile)
        });
        write_timelines(profile, options, prefix, &session.inputs)?;
    } else {
        let mut report = report(command, session, profile, &settings).map_err(blame)?;
        report.notes.extend(session.mismatches(profile));
        deliver(&report, target, &session.inputs)?;
    }
    let label = session.model.path.display().to_string();
    Ok(verdict::judge_each(&request.output, &[Judged { label: &label, profile }], Per::Step))
}

/// As little as the report and the budgets need.
fn memory_detail(command: &Single, asked: &Options) -> MemoryDetail {
    let output = &command.common().request.output;
    if asked.uses(Metric::ActivationBytes) || output.fail_over.iter().any(Budget::is_on_memory) {
        return MemoryDetail::Peak;
    }
    match (command, output.target.format()) {
        (Single::Memory(_) | Single::Roofline(_), _) => MemoryDetail::Peak,
        (Single::Summary(_) | Single::Layers(_), Some(Format::Html)) => MemoryDetail::Peak,
        // A stored report may be the baseline of a budget on memory.
        (Single::Nodes(_), Some(Format::Json)) => MemoryDetail::Peak,
        (Single::Layers(_), _) => MemoryDetail::NodeBytes,
        _ => MemoryDetail::Nothing,
    }
}

fn report(command: &Single, session: &Session, profile: &Profile, settings: &Settings) -> Result<Report> {
    let request = &command.common().request;
    let (filters, target) = (&request.filters, &request.output.target);
    let grouped = filters.over(Options::for_groups());
    let ordered_by = |order_by| filters.over(Options { order_by, ..Options::for_groups() });
    Ok(match command {
        Single::Nodes(_) => view::layers::nodes::report(profile, &ordered_by(OrderBy::Name))?,
        Single::Layers(args) => layers(profile, args)?,
        Single::Formula(args) => view::layers::formula::report(profile, &grouped, args.by)?,
        Single::Explain(args) => view::layers::explain::report(profile, &args.node)?,
        Single::Advise(_) => view::tfprof::advise::report(profile, &grouped)?,
        Single::Roofline(args) => {
            let options = ordered_by(OrderBy::Column(Select::Micros));
            view::plan::roofline::report(profile, &options, &args.hardware.device()?, args.by)?
        }
        Single::Memory(args) => {
            let lists_all = matches!(target.format(), Some(Format::Html | Format::Json));
            let mut report = view::plan::memory::report(profile, &grouped, lists_all)?;
            let reprofile = |batch: Option<u64>, train: Option<Optimizer>| {
                let settings = batch.map_or_else(|| settings.clone(), |batch| settings.rebatched(batch));
                session.model.profile(&Settings { train: train.or(settings.train), ..settings })
            };
            if let Some(limit) = args.fit.or(args.device) {
                view::plan::fit::add_fit(&mut report, profile, limit, &reprofile)?;
            }
            report
        }
        _ => match tfprof_view(command) {
            Some(view) => view::tfprof::report(profile, &view_options(view, profile, filters, target))?,
            None => view::layers::summary::report(profile, &grouped, target.format() == Some(Format::Html))?,
        },
    })
}

fn layers(profile: &Profile, args: &LayersArgs) -> Result<Report> {
    let request = &args.common.request;
    let options =
        request.filters.over(Options { order_by: OrderBy::Name, rollup: args.depth, ..Options::for_groups() });
    let form = match request.output.target.format() {
        Some(Format::Json | Format::Csv) => Form::Paths,
        Some(Format::Html | Format::Folded) => Form::Rooted,
        _ if matches!(request.output.target.output, Destination::Pprof(_)) => Form::Rooted,
        _ if args.expand => Form::Expanded,
        _ => Form::Folded,
    };
    table::report(
        profile,
        &options,
        &table::Request { form, by: args.by, lists_weights: args.weights, pattern: args.pattern.as_ref() },
    )
}

/// Only tfprof's text has its depth limit. A chart can zoom, so it gets every level, and a page gets every figure.
fn view_options(view: View, profile: &Profile, filters: &Filters, target: &Target) -> Options {
    let mut defaults = Options { output: target.output.to_string(), ..Options::for_profile(view, profile) };
    let is_page = target.format() == Some(Format::Html);
    let is_chart = is_page || target.format() == Some(Format::Folded) || matches!(target.output, Destination::Pprof(_));
    if is_chart && filters.max_depth.is_none() && !matches!(view, View::Op | View::Graph) {
        defaults.rollup = Some(u64::MAX);
    }
    if !matches!(target.format(), None | Some(Format::Tree)) || is_chart {
        defaults = defaults.without_depth_limit();
    }
    if is_page && view != View::Params && !profile.about.lacks_float_ops {
        defaults.select.extend([Select::Params, Select::FloatOps, Select::WeightBytes]);
        defaults.select.extend((!profile.about.lacks_macs).then_some(Select::Macs));
        if defaults.order_by == OrderBy::Name && profile.measured.steps.is_empty() {
            defaults.order_by = OrderBy::Column(Select::FloatOps);
        }
        defaults.set_minimum(Metric::FloatOps, 0);
    }
    filters.over(defaults)
}
