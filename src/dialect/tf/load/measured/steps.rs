//! RunMetadata: the times, memory and shapes of one step that really ran.

use std::path::Path;

use super::open;
use super::values::{total, unsigned};
use crate::base::error::{Result, bail};
use crate::dialect::tf::load::attr;
use crate::dialect::tf::proto::{self, schema};
use crate::profile::{Execution, RunData, RunNode, Span};
use crate::tensor::Shape;

/// Whether a device's name ends in `cpu:N` or `gpu:N`, and is no stream or copy engine of one.
fn is_canonical(device: &str) -> bool {
    let last = device.rsplit_once('/').map_or("", |(_, last)| last).trim_start_matches("device:");
    let number = last.strip_prefix("cpu:").or_else(|| last.strip_prefix("gpu:"));
    number.is_some_and(|number| number.parse::<u32>().is_ok())
}

/// Adds a RunMetadata file as the next step.
pub fn add_step(run: &mut RunData, path: &Path) -> Result<()> {
    let devices =
        open::<proto::RunMetadata>(path, schema::run_metadata::MESSAGE)?.step_stats.unwrap_or_default().dev_stats;
    if devices.iter().all(|device| device.node_stats.is_empty()) {
        bail!("it holds no timings; record the RunMetadata with RunOptions(trace_level=FULL_TRACE)");
    }
    let step = run.steps.len() as i64;
    run.steps.push(step);
    for stats in devices {
        let device = stats.device.to_lowercase();
        for record in stats.node_stats {
            let name = record.node_name.split(':').next().unwrap_or_default();
            if !matches!(name, "_SOURCE" | "RecvTensor") && !name.contains("MEMCPY") {
                add_record(run.nodes.entry(name.to_owned()).or_default(), step, &device, &record);
            }
        }
    }
    Ok(())
}

fn add_record(node: &mut RunNode, step: i64, device: &str, record: &proto::NodeStats) {
    let is_own = is_canonical(device);
    if is_own && node.device.get_or_insert_with(|| device.to_owned()) != device {
        return;
    }
    let (execution, start) = (node.steps.entry(step).or_default(), record.all_start_micros);
    if start <= 0 {
        return;
    }
    if is_own || device.contains("stream:all") {
        let micros = unsigned(record.op_end_rel_micros).max(1);
        execution.spans.push(Span { device: device.to_owned(), start, micros, on_accelerator: !is_own });
    }
    if is_own {
        execution.runs += 1;
        add_bytes(execution, record);
        add_accelerator_memory(execution, device, record);
        add_shapes(node, record);
    }
}

fn add_bytes(execution: &mut Execution, record: &proto::NodeStats) {
    let proto::MemoryStats { temp_memory_size: temporary, persistent_memory_size: persistent } =
        record.memory_stats.unwrap_or_default();
    let over_allocators = |figure: fn(&proto::AllocatorStats) -> i64, extra| {
        total(record.memory.iter().map(figure).chain([persistent, extra]))
    };
    let outputs = record.output.iter().filter_map(|output| output.tensor_description.as_ref()?.allocation_description);
    let output_bytes = total(outputs.map(|bytes| bytes.allocated_bytes.max(bytes.requested_bytes)));

    let add = |sum: &mut u64, more| *sum = sum.saturating_add(more);
    add(&mut execution.requested_bytes, over_allocators(|stats| stats.total_bytes, temporary));
    add(&mut execution.peak_bytes, over_allocators(|stats| stats.peak_bytes, temporary));
    add(&mut execution.residual_bytes, over_allocators(|stats| stats.live_bytes, 0));
    add(&mut execution.output_bytes, output_bytes);
}

fn add_accelerator_memory(execution: &mut Execution, device: &str, record: &proto::NodeStats) {
    let allocators = record.memory.iter().filter(|stats| stats.allocator_name.contains("GPU"));
    for allocation in allocators.clone().flat_map(|stats| &stats.allocation_records) {
        execution.allocations.push((allocation.alloc_micros, allocation.alloc_bytes));
    }
    let end = record.all_start_micros.saturating_add(record.op_end_rel_micros);
    let in_use = allocators.map(|stats| stats.allocator_bytes_in_use).max().unwrap_or(0);
    execution.bytes_in_use.push((end, in_use));
    if device.contains("gpu") {
        let persistent = record.memory_stats.unwrap_or_default().persistent_memory_size;
        execution.persistent_bytes = execution.persistent_bytes.saturating_add(persistent);
    }
}

fn add_shapes(node: &mut RunNode, record: &proto::NodeStats) {
    for output in &record.output {
        let Some(tensor) = &output.tensor_description else { continue };
        let seen = tensor.shape.as_ref().map_or(Shape::UNKNOWN, attr::shape);
        node.shapes.entry(output.slot).and_modify(|known| *known = known.either(&seen)).or_insert(seen);
    }
}
