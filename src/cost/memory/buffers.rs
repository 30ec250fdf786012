//! The buffers of a step, and how long each lives. A tensor lives from its producer to its last reader.

use foldhash::HashMap;

use crate::base::edges::{NodeId, Port};
use crate::cost::Analysis;
use crate::cost::ends::ports;
use crate::cost::expand::Expanded;
use crate::cost::flow::is_input;
use crate::cost::runs::Schedule;
use crate::cost::traffic::{aliased_slot, allocated};
use crate::op::Role;
use crate::profile::settings::Phase;
use crate::profile::{Amount, Held, Row};
use crate::tensor::Content;

#[derive(Clone, Copy)]
pub struct Buffer {
    pub origin: Port,
    pub held: Held,
    pub bytes: Amount,
    /// More than one where the tensor of each trip of a loop is kept.
    pub copies: Amount,
    /// Places in the order.
    pub first: usize,
    pub last: usize,
}

pub struct Buffers {
    pub all: Vec<Buffer>,
    pub of_tensor: HashMap<Port, usize>,
}

impl Buffer {
    pub fn new(origin: Port, held: Held, bytes: Amount, (first, last): (usize, usize)) -> Self {
        Self { origin, held, bytes, copies: Amount::ONE, first, last }
    }

    pub fn size(&self) -> Amount {
        self.bytes * self.copies
    }

    /// Makes it live at least so long, in at least so many copies.
    pub fn keep(&mut self, last: usize, copies: Amount) {
        self.last = self.last.max(last);
        self.copies = std::cmp::max_by_key(self.copies, copies, |copies| copies.value());
    }
}

fn loops_around(step: &Expanded, id: NodeId) -> impl Iterator<Item = usize> {
    Schedule::loops_around(step, step.site(id).region)
}

impl Buffers {
    pub fn new(analysis: &Analysis, rows: &[Row], order: &[NodeId]) -> Self {
        let step = analysis.step;
        let mut loop_ends = vec![0; step.loops.len()];
        for (time, &id) in order.iter().enumerate() {
            loops_around(step, id).for_each(|index| loop_ends[index] = time);
        }
        let mut buffers = Self { all: Vec::new(), of_tensor: HashMap::default() };
        for (time, &id) in order.iter().enumerate() {
            buffers.read_inputs(step, id, time, &loop_ends);
            for origin in ports(step, id) {
                let buffer = buffers.aliased(step, origin).unwrap_or_else(|| {
                    let bytes = allocated(analysis, rows, origin).into();
                    buffers.all.push(Buffer::new(origin, Held::Activation, bytes, (time, time)));
                    buffers.all.len() - 1
                });
                buffers.of_tensor.insert(origin, buffer);
            }
        }
        buffers
    }

    fn read_inputs(&mut self, step: &Expanded, id: NodeId, time: usize, loop_ends: &[usize]) {
        for &index in step.edges.inputs(id).iter().filter_map(|port| self.of_tensor.get(port)) {
            let buffer = &mut self.all[index];
            // What a loop reads from outside must last for all its trips.
            let is_outside = |index: &usize| !loops_around(step, buffer.origin.node).any(|own| own == *index);
            let outlasted = loops_around(step, id).filter(is_outside).map(|index| loop_ends[index]).max();
            buffer.last = buffer.last.max(time).max(outlasted.unwrap_or(0));
        }
    }

    /// After a branch, the first input that exists is the side that ran.
    fn aliased(&self, step: &Expanded, output: Port) -> Option<usize> {
        let mut candidates = step.edges.inputs(output.node).iter().skip(aliased_slot(step, output)?);
        candidates.find_map(|port| self.of_tensor.get(port)).copied()
    }

    pub fn keep_results(&mut self, analysis: &Analysis, end: usize) {
        let is_forward = |&&root: &&NodeId| analysis.phases[root as usize] == Phase::Forward;
        for &root in analysis.running.roots.iter().filter(is_forward) {
            if let Some(&result) = self.of_tensor.get(&Port::new(root, 0)) {
                self.all[result].last = end;
            }
        }
    }

    /// A stored tensor lives as long as its container, once for each time that it was stored.
    pub fn keep_stored(&mut self, step: &Expanded, schedule: &Schedule, order: &[NodeId]) {
        let runs_of = |id: NodeId| schedule.runs[step.site(id).region as usize];
        for &id in order.iter().rev() {
            let Role::Put(slot) = step.role(id) else { continue };
            let buffer = |slot| step.input(id, slot).and_then(|port| self.of_tensor.get(&port)).copied();
            let (Some(container), Some(stored)) = (buffer(0), buffer(slot)) else { continue };
            let Buffer { origin, copies: containers, last, .. } = self.all[container];
            let [puts, made, lists] = [id, self.all[stored].origin.node, origin.node].map(runs_of);
            let room = room(step, id).unwrap_or(u128::MAX);
            let copies = |puts: u128, made: u128| (puts.min(made) / lists.value().max(1)).min(room).max(1);
            let most = puts.at_most().map(|puts| copies(puts, made.at_most().unwrap_or(puts)));
            self.all[stored].keep(last, Amount::between(copies(puts.value(), made.value()), most) * containers);
        }
    }

    /// An element-wise op writes over an operand of its own size that nothing reads later, unless that was fed.
    pub fn reuse_in_place(&mut self, step: &Expanded, order: &[NodeId]) {
        for (time, &id) in order.iter().enumerate().filter(|&(_, &id)| step.site(id).op.works_in_place()) {
            let Some(&result) = self.of_tensor.get(&Port::new(id, 0)) else { continue };
            let bytes = self.all[result].bytes;
            let is_spare = |&index: &usize| {
                let buffer = &self.all[index];
                buffer.first < time
                    && buffer.last == time
                    && buffer.size() == bytes
                    && !is_input(step, buffer.origin.node)
            };
            let mut operands = step.edges.inputs(id).iter().filter_map(|port| self.of_tensor.get(port)).copied();
            if let Some(spare) = operands.find(is_spare) {
                self.all[spare].last = time - 1;
            }
        }
    }
}

/// How many elements the list that a site returns can hold.
fn room(step: &Expanded, id: NodeId) -> Option<u128> {
    let Content::List(list) = &step.output(id).content else { return None };
    list.length.get().map(|length| length.unsigned_abs().into())
}
