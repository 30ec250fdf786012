//! Memory in a runtime that lays all tensors out in one block before it runs the nodes in the file's order.
//!
//! Every tensor has room of its own, even a reshaped one, and so has each argument of a function.

use foldhash::HashMap;

use super::buffers::Buffer;
use super::{highest, live_at, packing};
use crate::base::edges::{NodeId, Port};
use crate::cost::ends::ports;
use crate::cost::{Analysis, runs};
use crate::infer::{Activation, Selection};
use crate::op::Role;
use crate::profile::{Amount, Held, Memory, Row};

/// Scratch buffers are numbered after all tensors.
const FIRST_SCRATCH: i64 = i64::MAX / 2;

/// A body at one call site, with the site of its first node.
type Placed<'a> = (NodeId, &'a Activation<'a>);

struct Lifetimes<'a> {
    analysis: &'a Analysis<'a>,
    rows: &'a [Row],
    callees: HashMap<NodeId, Vec<Placed<'a>>>,
    /// By time: the site that runs.
    order: Vec<NodeId>,
    /// Each with its number in the file.
    buffers: Vec<(i64, Buffer)>,
    of_tensor: HashMap<Port, usize>,
}

pub fn plan(analysis: &Analysis, selection: &Selection, rows: &[Row]) -> Memory {
    let (order, buffers) = Lifetimes::of(analysis, selection, rows);
    let (alive, time) = highest(&buffers, Amount::highest_known).unwrap_or_default();
    let least = highest(&buffers, Amount::value).unwrap_or_default().0;
    let at_peak = match buffers.iter().map(|buffer| buffer.size().at_most()).collect::<Option<Vec<_>>>() {
        None => Amount::between(least, None),
        Some(sizes) => match packing::block_size(&buffers, &sizes) {
            Some(block) if buffers.iter().all(|buffer| buffer.size().is_exact()) => Amount::new(block),
            block => Amount::between(least, block),
        },
    };
    Memory {
        peak_node: order.get(time).map(|&id| analysis.step.site(id).shown.node),
        live: live_at(analysis, &buffers, time),
        at_peak,
        weights_read: crate::cost::traffic::weights_read(analysis, rows),
        slack: Some(at_peak.known().map_or(Amount::ZERO, |block| Amount::new(block.saturating_sub(alive)))),
    }
}

impl<'a> Lifetimes<'a> {
    /// The order of the sites, and the buffers with the highest number first.
    fn of(analysis: &'a Analysis<'a>, selection: &Selection, rows: &'a [Row]) -> (Vec<NodeId>, Vec<Buffer>) {
        let step = analysis.step;
        let mut callees = HashMap::<NodeId, Vec<Placed>>::default();
        for &(first, at) in step.bodies.iter().filter(|(_, at)| at.plan.dialect.has_arena() && at.body.len() > 0) {
            step.site(first).caller.iter().for_each(|&caller| callees.entry(caller).or_default().push((first, at)));
        }
        let (order, buffers, of_tensor) = Default::default();
        let mut lifetimes = Self { analysis, rows, callees, order, buffers, of_tensor };
        let results: Vec<Port> = selection.outputs.iter().map(|output| output.1).collect();
        lifetimes.run(step.bodies[0], &results);
        lifetimes.buffers.sort_by_key(|(number, _)| std::cmp::Reverse(*number));
        (lifetimes.order, lifetimes.buffers.into_iter().map(|(_, buffer)| buffer).collect())
    }

    fn run(&mut self, (first, at): Placed<'a>, results: &[Port]) {
        let Analysis { step, running, .. } = self.analysis;
        let is_given = |&id: &NodeId| matches!(step.role(id), Role::Argument | Role::Placeholder);
        let (given, computed): (Vec<_>, Vec<_>) = (first..first + at.body.len() as NodeId).partition(is_given);
        let start = self.order.len();
        for id in given.into_iter().filter(|&id| step.site(id).is_link || running.needed.has(id)) {
            self.order.resize(start + 1, step.site(id).caller.unwrap_or(id));
            self.allocate(id);
        }
        let has_work = |&id: &NodeId| step.role(id) != Role::Const && runs(&self.rows[id as usize]);
        for id in computed.into_iter().filter(has_work).collect::<Vec<_>>() {
            self.order.push(id);
            self.allocate(id);
            for callee in self.callees.remove(&id).unwrap_or_default() {
                self.run(callee, callee.1.result_ports());
            }
            self.keep(first, at.body.edges.inputs(id - first).iter().copied());
            self.keep(0, ports(step, id));
        }
        self.keep(first, results.iter().copied());
    }

    fn allocate(&mut self, id: NodeId) {
        let (step, now) = (self.analysis.step, self.order.len() - 1);
        let site = step.site(id);
        for tensor in ports(step, id) {
            let Some(number) = site.dialect().arena_number(site.at.body, Port::new(site.node, tensor.index)) else {
                continue;
            };
            let bytes = step.fact(tensor).bytes().into();
            self.of_tensor.insert(tensor, self.buffers.len());
            self.buffers.push((number, Buffer::new(tensor, Held::Activation, bytes, (now, now))));
        }
        for bytes in site.at.with_args(site.node, |args| site.dialect().scratch_buffers(args)) {
            let scratch = Buffer::new(Port::new(id, 0), Held::Scratch, bytes.into(), (now, now));
            self.buffers.push((FIRST_SCRATCH + self.buffers.len() as i64, scratch));
        }
    }

    /// Makes these tensors, of the body that starts at the site `first`, live until now.
    fn keep(&mut self, first: NodeId, tensors: impl Iterator<Item = Port>) {
        for tensor in tensors {
            if let Some(&index) = self.of_tensor.get(&Port::new(first + tensor.node, tensor.index)) {
                self.buffers[index].1.last = self.order.len() - 1;
            }
        }
    }
}
