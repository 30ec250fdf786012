//! The ProfileProto, in which tfprof stores a graph's nodes with their run data and op log.

use std::collections::BTreeMap;

use super::phases;
use super::values::{Frames, total, unsigned};
use crate::base::edges::Port;
use crate::base::error::Result;
use crate::dialect::tf::variable_names::is_statistic;
use crate::dialect::tf::{ops, proto};
use crate::op::Role;
use crate::profile::settings::Rules;
use crate::profile::{Amount, Execution, Gap, LoggedOp, Profile, Reason, Row, Span, Tensor, Unknown, Weight};
use crate::read::wire;
use crate::tensor::{DType, Shape};

/// tfprof writes a scalar as `[1]`, and an unknown rank as no sizes.
fn stored_shape(sizes: &[i64]) -> Shape {
    if sizes.is_empty() { Shape::UNKNOWN } else { Shape::declared(sizes.iter().copied()) }
}

pub fn stored_profile(bytes: &[u8]) -> Result<Profile> {
    let stored: proto::StoredProfile = wire::decode(bytes)?;
    let (mut profile, mut rows) = (Profile::default(), BTreeMap::new());
    let mut frames = Frames::new(&stored.id_to_string);
    for (&key, node) in &stored.nodes {
        let Some(id) = profile.add_row(&node.name, &node.op, &node.canonical_device, outputs(node), row(node)) else {
            continue;
        };
        rows.insert(key, id);
        let extra = profile.measured.extra_mut(id);
        extra.log = LoggedOp { float_ops: 0, types: node.op_types.clone(), trace: frames.trace(node.trace.as_ref()) };
        extra.steps = node.execs.iter().map(|(&step, execution)| (step, stored_execution(execution))).collect();
    }
    for (key, &id) in &rows {
        let inputs: Vec<Port> =
            stored.nodes[key].inputs.values().filter_map(|input| Some(Port::new(*rows.get(input)?, 0))).collect();
        profile.edges.set(id, &inputs, &[]);
    }
    phases::assign(&mut profile)?;
    profile.about.causes.extend(gap(&profile));
    profile.measured.steps = stored.steps;
    profile.dialects.push(&crate::dialect::tf::TensorFlow);
    (profile.about.lacks_macs, profile.about.rules) = (true, Rules::Tfprof);
    profile.about.settings.rules = Rules::Tfprof;
    profile
        .about
        .assumptions
        .push("FLOPs and shapes are as tfprof stored them; profile the graph itself for graphprof's own".into());
    Ok(profile)
}

fn outputs(node: &proto::StoredNode) -> Vec<Tensor> {
    node.output_shapes.values().map(|shape| stored_tensor(&shape.int64_values)).collect()
}

fn stored_tensor(sizes: &[i64]) -> Tensor {
    Tensor { dtype: DType::UNKNOWN, shape: stored_shape(sizes) }
}

fn row(node: &proto::StoredNode) -> Row {
    let runs = average_runs(node);
    Row {
        runs,
        float_ops: runs * float_ops(node),
        weight: stored_weight(node).map(Box::new),
        formula: "stored by tfprof",
        is_channels_last: is_channels_last(node),
        ..Row::default()
    }
}

/// tfprof stores 0 for a product whose shapes it does not know.
fn float_ops(node: &proto::StoredNode) -> Amount {
    let has_open_size = |shape: &proto::Tuple| !stored_shape(&shape.int64_values).is_known();
    let is_open = node.output_shapes.values().any(has_open_size);
    match unsigned(node.float_ops) {
        0 if is_open && ops::find(&node.op).cost.has_macs() => Amount::UNKNOWN,
        stored => stored.into(),
    }
}

fn gap(profile: &Profile) -> Option<Gap> {
    let nodes = profile.rows.iter().filter(|row| !row.float_ops.is_exact()).count();
    let cause = "tfprof stored no FLOPs for products whose sizes were open".into();
    (nodes > 0).then(|| Gap { unknown: Unknown::Worded { cause, remedy: "the graph itself".into() }, nodes })
}

/// As tfprof's views count a node's FLOPs: once without run data, and else as often as it ran in its steps.
fn average_runs(node: &proto::StoredNode) -> Amount {
    let runs = total(node.execs.values().map(|step| step.run_count));
    runs.checked_div(node.execs.len() as u64).unwrap_or(1).into()
}

fn is_channels_last(node: &proto::StoredNode) -> bool {
    let nhwc = Some(proto::attr_value::Kind::S(b"NHWC".to_vec()));
    node.attrs
        .iter()
        .any(|attr| attr.key == "data_format" && attr.value.as_ref().is_some_and(|value| value.kind == nhwc))
}

fn stored_weight(node: &proto::StoredNode) -> Option<Weight> {
    let reason = match node.op_types.iter().any(|kind| kind == "_trainable_variables") {
        true => Reason::ListedTrainable,
        false if is_statistic(&node.name) => Reason::NormStatistic,
        false => Reason::Stored,
    };
    let is_variable = ops::find(&node.op).role == Role::Variable;
    is_variable.then(|| Weight::new(reason.class(), stored_tensor(&node.shape), reason))
}

fn spans(by_device: &BTreeMap<String, proto::StoredTimes>, on_accelerator: bool) -> Vec<Span> {
    let mut spans = Vec::new();
    for (device, times) in by_device {
        for pair in &times.times {
            if let [start, micros, ..] = pair.int64_values[..] {
                spans.push(Span { device: device.clone(), start, micros: unsigned(micros), on_accelerator });
            }
        }
    }
    spans
}

fn stored_execution(step: &proto::StoredStep) -> Execution {
    let memory = |figure: fn(&proto::StoredMemory) -> i64| total(step.memory_execs.iter().map(figure));
    Execution {
        runs: unsigned(step.run_count),
        spans: [spans(&step.cpu_execs, false), spans(&step.accelerator_execs, true)].concat(),
        requested_bytes: memory(|memory| memory.requested_bytes),
        peak_bytes: memory(|memory| memory.peak_bytes),
        residual_bytes: memory(|memory| memory.residual_bytes),
        output_bytes: memory(|memory| memory.output_bytes),
        persistent_bytes: memory(|memory| memory.accelerator_persistent_bytes).try_into().unwrap_or(0),
        allocations: step.allocations.iter().map(|each| (each.alloc_micros, each.alloc_bytes)).collect(),
        bytes_in_use: step
            .memory_execs
            .iter()
            .map(|memory| (memory.memory_micros, memory.allocator_bytes_in_use))
            .collect(),
    }
}
