//! One step's executions as the events of a Chrome trace.

use std::collections::BTreeMap;

use foldhash::HashMap;
use serde_json::{Value, json};

use super::values::six_digits;
use crate::base::edges::NodeId;
use crate::base::error::Result;
use crate::profile::{Execution, Profile, Span};
use crate::view::shared::arrange::arrange;
use crate::view::shared::filter::Filter;
use crate::view::shared::options::Options;
use crate::view::shared::tree::Tree;

/// Memory counters closer together than this, in microseconds, are dropped.
const COUNTER_SPACING: i64 = 100;
const TOP_ALLOCATIONS: usize = 10;

type Run<'p> = (NodeId, &'p Execution);

/// One execution in its place on the chart.
#[derive(Clone, Copy)]
struct Slot<'a> {
    row: NodeId,
    span: &'a Span,
    process: usize,
    lane: usize,
}

fn process_name(process: usize, name: String) -> Value {
    json!({"ph": "M", "name": "process_name", "pid": process, "args": {"name": name}})
}

/// The trace of the nodes that the view shows. `options.step` must be set.
pub fn trace(profile: &Profile, options: &Options) -> Result<Value> {
    let runs = shown_runs(&Filter::new(profile, options)?)?;
    let mut devices = Vec::new();
    let slots = place(&runs, &mut devices);

    let mut events = Vec::new();
    for (process, device) in devices.iter().enumerate() {
        let role = if device.contains("stream") { "execution" } else { "scheduling" };
        events.push(process_name(process, format!("Op {role} threads: {device}")));
    }
    events.extend(slots.iter().map(|slot| execution(profile.name(slot.row), slot)));
    events.extend(flows(profile, &slots));
    for (index, (device, runs)) in by_gpu(profile, &runs).iter().enumerate() {
        events.extend(memory_counters(profile, device, runs, devices.len() + 2 * index));
    }
    Ok(json!({"traceEvents": events}))
}

fn shown_runs<'p>(filter: &Filter<'p>) -> Result<Vec<Run<'p>>> {
    let tree = Tree::build(filter)?;
    let shown = arrange(&tree, filter).shown.into_iter().map(|(node, _)| &tree.nodes[node as usize]);
    let rows = shown.filter(|node| node.is_accounted).flat_map(|node| &node.rows);
    Ok(rows.flat_map(|&id| filter.meter.executions(id).map(move |run| (id, run))).collect())
}

fn by_gpu<'p>(profile: &'p Profile, runs: &[Run<'p>]) -> BTreeMap<&'p str, Vec<Run<'p>>> {
    let mut by_gpu = BTreeMap::<&str, Vec<Run>>::new();
    for &(id, run) in runs.iter().filter(|(id, _)| profile.device(*id).contains("gpu")) {
        by_gpu.entry(profile.device(id)).or_default().push((id, run));
    }
    by_gpu
}

fn execution(name: &str, slot: &Slot) -> Value {
    json!({
        "ph": "X", "cat": "Op", "name": name, "args": {"name": name},
        "pid": slot.process, "tid": slot.lane, "ts": slot.span.start, "dur": slot.span.micros,
    })
}

/// Gives each device a process, and each execution the first lane that is free.
fn place<'a>(runs: &[Run<'a>], devices: &mut Vec<&'a str>) -> Vec<Slot<'a>> {
    let mut slots = Vec::new();
    for &(row, run) in runs {
        let mut spans: Vec<&Span> = run.spans.iter().collect();
        spans.sort_by_key(|span| &span.device);
        for span in spans {
            let process = devices.iter().position(|device| *device == span.device).unwrap_or(devices.len());
            devices.extend((process == devices.len()).then_some(span.device.as_str()));
            slots.push(Slot { row, span, process, lane: 0 });
        }
    }
    slots.sort_by_key(|slot| slot.span.start);
    let mut lanes = vec![Vec::new(); devices.len()];
    for slot in &mut slots {
        let ends: &mut Vec<i64> = &mut lanes[slot.process];
        slot.lane = ends.iter().position(|&end| end <= slot.span.start).unwrap_or(ends.len());
        ends.resize(ends.len().max(slot.lane + 1), 0);
        ends[slot.lane] = slot.span.end();
    }
    slots.sort_by_key(|slot| (slot.process, slot.lane));
    slots
}

/// An arrow from each execution to those of its consumers on another device.
fn flows(profile: &Profile, slots: &[Slot]) -> Vec<Value> {
    let scheduled = || slots.iter().filter(|slot| !slot.span.on_accelerator);
    let mut consumers = HashMap::<NodeId, Vec<&Slot>>::default();
    for slot in scheduled() {
        let elsewhere =
            profile.edges.sources(slot.row).filter(|&source| profile.device(source) != profile.device(slot.row));
        elsewhere.for_each(|source| consumers.entry(source).or_default().push(slot));
    }
    let arrows = scheduled().flat_map(|from| consumers.get(&from.row).into_iter().flatten().map(move |to| (from, *to)));
    let ends = |((from, to), id): ((&Slot, &Slot), u64)| {
        [("s", from, from.span.end()), ("t", to, to.span.start)].map(|(phase, slot, time)| {
            json!({
                "ph": phase, "cat": "DataFlow", "name": format!("{}_flow", profile.name(from.row)), "id": id,
                "pid": slot.process, "tid": slot.lane, "ts": time,
            })
        })
    };
    arrows.zip(1..).flat_map(ends).collect()
}

fn memory_counters(profile: &Profile, device: &str, runs: &[Run], process: usize) -> Vec<Value> {
    let mut events = vec![
        process_name(process, format!("mem usage on:{device}")),
        process_name(process + 1, format!("mem usage on:{device} allocations")),
    ];
    let samples: BTreeMap<i64, i64> =
        runs.iter().flat_map(|run| &run.1.bytes_in_use).copied().filter(|sample| sample.0 > 0).collect();
    let mut changes: Vec<(i64, &str, i64)> = Vec::new();
    for &(id, run) in runs {
        changes.push((0, profile.name(id), run.persistent_bytes));
        changes.extend(run.allocations.iter().map(|&(time, bytes)| (time, profile.name(id), bytes)));
    }
    changes.sort_unstable();
    let (mut changes, mut held, mut last) = (changes.into_iter().peekable(), BTreeMap::<&str, i64>::new(), 0);
    for (time, in_use) in samples {
        if time - last < COUNTER_SPACING {
            continue;
        }
        last = time;
        while let Some((_, name, bytes)) = changes.next_if(|change| change.0 < time) {
            held.entry(name).and_modify(|sum| *sum = sum.saturating_add(bytes)).or_insert(bytes);
        }
        held.retain(|_, bytes| *bytes != 0);
        let counter = |name: &str, process, args| json!({"ph": "C", "cat": "Memory", "name": name, "pid": process, "tid": 0, "ts": time, "args": args});
        events.push(counter("Allocated Bytes", process, json!({"Allocator Bytes in Use": in_use})));
        events.push(counter("Top Allocations", process + 1, largest_holders(&held, in_use)));
    }
    events
}

/// As C's `%g` writes it.
fn megabytes(bytes: i64) -> String {
    let value = six_digits(bytes as f64 / 1e6);
    if value < 1e-4 { format!("{value:e}").replace("e-", "e-0") } else { value.to_string() }
}

fn largest_holders(held: &BTreeMap<&str, i64>, mut unlisted: i64) -> Value {
    let label = |rank: usize| format!("Top Allocation {rank:02}");
    let mut args: serde_json::Map<String, Value> =
        (1..TOP_ALLOCATIONS).map(|rank| (label(rank), "N/A".into())).collect();
    let mut holders: Vec<(&str, i64)> =
        held.iter().map(|(name, bytes)| (*name, *bytes)).filter(|holder| holder.1 > 0).collect();
    holders.sort_by_key(|holder| std::cmp::Reverse(holder.1));
    let mut rank = 0;
    for (name, bytes) in holders {
        if bytes <= unlisted && rank < TOP_ALLOCATIONS {
            args.insert(label(rank), format!("{} MB from {name}", megabytes(bytes)).into());
            (rank, unlisted) = (rank + 1, unlisted - bytes);
        }
    }
    args.insert("Not Displayed".into(), format!("{:.2} MB", unlisted as f64 / 1e6).into());
    args.into()
}
