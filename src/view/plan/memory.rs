//! What a step keeps in memory.

use std::collections::BTreeMap;

use super::fit::kind_of_step;
use crate::base::edges::NodeSet;
use crate::base::error::{Error, Result};
use crate::profile::{Amount, Class, Held, Live, Memory, Profile, Tensor};
use crate::report::{Cell, Column, Report, Table, Unit, cells};
use crate::tensor::DType;
use crate::view::shared::filter::Filter;
use crate::view::shared::idle::idle_patterns;
use crate::view::shared::options::Options;
use crate::view::shared::pick::picked;

const LARGEST_TENSORS: usize = 10;
const LEFT_OUT: &str =
    "An estimate, which leaves out kernel workspaces, fragmentation, the runtime itself, and what fusion saves.";
const ARENA: &str = "The activations are laid out as TensorFlow Lite Micro plans them with its portable kernels. Its \
                     arena also holds the other variables, and its own records of the tensors and ops.";
const UNKNOWN_SIZES: &str =
    "Some tensors' sizes are not known exactly; --input pins them, and `graphprof nodes` shows them with `?`.";

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, strum::IntoStaticStr)]
enum Part {
    #[strum(to_string = "weights")]
    Weights,
    #[strum(to_string = "gradients of the weights")]
    WeightGradients,
    #[strum(to_string = "optimizer state")]
    OptimizerState,
    #[strum(to_string = "other variables")]
    OtherVariables,
    #[strum(to_string = "activations kept for gradients")]
    Kept,
    #[strum(to_string = "gradients of the activations")]
    Gradients,
    #[strum(to_string = "activations at the peak")]
    Activations,
    #[strum(to_string = "activations, if none were freed")]
    AllActivations,
}

fn memory(profile: &Profile) -> Result<&Memory> {
    profile.require_costs()?;
    let format = &profile.about.format;
    let lacks_graph =
        || Error::new(format!("a {format} holds no graph to estimate memory from; name the model itself"));
    profile.memory.as_ref().ok_or_else(lacks_graph)
}

/// With `lists_all`, as on a page, no live tensor is left to the last row.
pub fn report(profile: &Profile, options: &Options, lists_all: bool) -> Result<Report> {
    let (memory, filter) = (memory(profile)?, Filter::new(profile, options)?);
    let is_picked = NodeSet::of(profile.rows.len(), &picked(&filter));
    let live: Vec<&Live> = memory.live.iter().filter(|live| is_picked.has(live.tensor.node)).collect();

    let mut report = Report { shows_totals: true, notes: idle_patterns(&filter), ..Report::of("memory", profile) };
    report.add_fact(Column::new("peak_bytes", "peak memory", Unit::Bytes), profile.peak());
    let heading = "without weights and state";
    report.add_fact(Column::new("peak_activation_bytes", heading, Unit::Bytes), memory.at_peak);
    report.add_fact(Column::new("peak_node", "peaks at", Unit::Text), memory.peak_node.map(|id| profile.name(id)));
    report.add_fact(Column::text("step"), kind_of_step(profile));
    report.add_fact(Column::new("", "batch", Unit::Integer), profile.about.batch);
    let most_rows = if lists_all { live.len() } else { LARGEST_TENSORS };
    report.tables = vec![parts(profile, &is_picked, &live), largest(profile, &live, most_rows)];
    report.remarks.push(if memory.slack.is_some() { ARENA } else { LEFT_OUT }.into());
    report.remarks.extend((!memory.at_peak.is_exact()).then(|| UNKNOWN_SIZES.into()));
    Ok(report)
}

fn tensor(profile: &Profile, live: &Live) -> Tensor {
    let weight = profile.row(live.tensor.node).weight.as_ref().map(|weight| &weight.tensor);
    weight.or(profile.tensor(live.tensor)).cloned().unwrap_or_default()
}

fn parts(profile: &Profile, is_picked: &NodeSet, live: &[&Live]) -> Table {
    let mut sums = BTreeMap::<(Part, DType), Amount>::new();
    let mut add = |part, dtype, bytes| *sums.entry((part, dtype)).or_default() += bytes;
    for (id, row) in profile.ids().zip(&profile.rows).filter(|(id, _)| is_picked.has(*id)) {
        if let Some(weight) = row.weight_if(|class| class != Class::Unused) {
            let part = match weight.class {
                Class::OptimizerState => Part::OptimizerState,
                Class::Other => Part::OtherVariables,
                _ => Part::Weights,
            };
            add(part, weight.tensor.dtype, weight.bytes());
        }
        if let Some(output) = profile.outputs(id).first().filter(|_| row.activation_bytes != Amount::ZERO) {
            add(Part::AllActivations, output.dtype, row.activation_bytes * row.runs);
        }
    }
    for live in live {
        let part = match live.held {
            Held::Activation | Held::Scratch => Part::Activations,
            Held::Kept | Held::Inside => Part::Kept,
            Held::Gradient => Part::Gradients,
            Held::WeightGradient => Part::WeightGradients,
        };
        add(part, tensor(profile, live).dtype, live.bytes);
    }
    let columns = vec![Column::text("part"), Column::text("dtype"), Column::new("bytes", "size", Unit::Bytes)];
    let mut table = Table::new("parts", columns);
    for ((part, dtype), bytes) in sums {
        table.push(cells![<&str>::from(part), dtype.name(), bytes]);
    }
    if let Some(slack) = profile.memory.as_ref().and_then(|memory| memory.slack).filter(|&bytes| bytes != Amount::ZERO)
    {
        table.push(cells!["alignment and gaps at the peak", Cell::Empty, slack]);
    }
    table
}

fn largest(profile: &Profile, live: &[&Live], most_rows: usize) -> Table {
    let bytes_of = |live: &[&Live]| live.iter().map(|live| live.bytes).sum::<Amount>();
    let name = Column::new("name", "alive at the peak", Unit::Text);
    let size = Column::new("bytes", "size", Unit::Bytes).with_bar(bytes_of(live));
    let mut table = Table::of_parts("live", vec![name, Column::text("dtype"), Column::text("shape"), size]);
    let (listed, rest) = live.split_at(live.len().min(most_rows));
    for live in listed {
        let Tensor { dtype, shape } = tensor(profile, live);
        let prefix = match live.held {
            Held::Activation | Held::Kept => "",
            Held::Inside => "inside ",
            Held::Scratch => "scratch for ",
            Held::Gradient | Held::WeightGradient => "gradient of ",
        };
        let name = format!("{prefix}{}:{}", profile.name(live.tensor.node), live.tensor.index);
        table.push(cells![name, dtype.name(), Cell::Shape(shape), live.bytes]);
    }
    if !rest.is_empty() {
        table.push(cells![format!("({} others)", rest.len()), Cell::Empty, Cell::Empty, bytes_of(rest)]);
    }
    table
}
