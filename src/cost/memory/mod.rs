//! The peak of what a step holds besides its weights and optimizer state.

pub mod arena;
mod backward;
mod buffers;
mod order;
mod packing;

use super::Analysis;
use super::runs::Schedule;
use super::training::Training;
use crate::base::limits;
use crate::profile::{Amount, Live, Memory, Row};
use buffers::{Buffer, Buffers};

pub fn peak(analysis: &Analysis, schedule: &Schedule, rows: &[Row], training: Option<&Training>) -> Memory {
    let step = analysis.step;
    let order = order::in_waves(analysis, rows);
    let mut buffers = Buffers::new(analysis, rows, &order);
    buffers.keep_results(analysis, order.len());
    buffers.keep_stored(step, schedule, &order);
    if let Some(training) = training {
        backward::add(&mut buffers, analysis, schedule, training, rows, &order);
    }
    if !analysis.settings.method.copies_always {
        buffers.reuse_in_place(step, &order);
    }
    let all = &buffers.all;
    let least = highest(all, Amount::value);
    let is_exact = all.iter().all(|buffer| buffer.size().is_exact());
    let is_bounded = all.iter().all(|buffer| buffer.size().at_most().is_some());
    let most = if is_exact { least } else { highest(all, Amount::highest_known) };
    let time = most.map(|(_, time)| time);
    // The derived backward pass visits the forward nodes again, from the last to the first.
    let site_at = |time: usize| order.get(time).or_else(|| order.iter().nth_back(time - order.len())).or(order.first());
    let bytes = |level: Option<(u128, usize)>| level.map_or(0, |(bytes, _)| bytes);
    Memory {
        peak_node: time.and_then(site_at).map(|&id| step.site(id).shown.node),
        live: time.map_or_else(Vec::new, |time| live_at(analysis, all, time)),
        weights_read: super::traffic::weights_read(analysis, rows),
        at_peak: Amount::between(bytes(least), is_bounded.then_some(bytes(most))),
        slack: None,
    }
}

/// The most bytes that are alive at once, and the first time that they are.
fn highest(buffers: &[Buffer], measure: impl Fn(Amount) -> u128) -> Option<(u128, usize)> {
    let end = buffers.iter().map(|buffer| buffer.last).max()?;
    let mut changes = vec![0_i128; end + 2];
    for buffer in buffers {
        let bytes = measure(buffer.size()).min(limits::COUNT) as i128;
        changes[buffer.first] += bytes;
        changes[buffer.last + 1] -= bytes;
    }
    let (mut level, mut highest) = (0, (0, 0));
    for (time, change) in changes.into_iter().enumerate() {
        level += change;
        if level.unsigned_abs() > highest.0 {
            highest = (level.unsigned_abs(), time);
        }
    }
    Some(highest)
}

/// Largest first.
fn live_at(analysis: &Analysis, buffers: &[Buffer], time: usize) -> Vec<Live> {
    let is_live = |buffer: &&Buffer| (buffer.first..=buffer.last).contains(&time) && buffer.size() != Amount::ZERO;
    let live = |buffer: &Buffer| Live {
        tensor: analysis.step.site(buffer.origin.node).shown_port(buffer.origin.index),
        bytes: buffer.size(),
        held: buffer.held,
    };
    let mut all: Vec<Live> = buffers.iter().filter(is_live).map(live).collect();
    all.sort_by_key(|live| std::cmp::Reverse(live.bytes.highest_known()));
    all
}
