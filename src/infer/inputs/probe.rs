//! Finds out whether each input's leading axis is a batch, by following it to the first layer.
//!
//! The probe is an inference in which each such axis is a symbol of its own. Nothing past a product is worked out.

use foldhash::{HashMap, HashSet};

use crate::base::edges::{NodeId, Port};
use crate::infer::activation::Assumed;
use crate::op::{Op, Role};
use crate::size::{Dim, Sizes, Symbol};
use crate::tensor::{Fact, Shape};

/// What an open leading size is taken to be where a rule must decide.
const OPEN_WITNESS: i64 = 9_600;
const WITNESSED_AXES: usize = 5;

/// What the graph shows of an input's leading axis.
#[derive(Clone, Copy, PartialEq, Debug)]
pub enum Leading {
    Unjudged,
    /// It is cut up or moved on its way, and no layer has shown it to be a batch after all.
    Doubtful,
    Batch,
    NoBatch,
}

/// An input of the step, as the file and the pins give it.
pub struct Found {
    pub port: Port,
    pub shape: Shape,
    pub assumed: Option<Assumed>,
    /// Before any pin.
    pub declared: Shape,
    pub leading: Leading,
    axis: Option<Axis>,
}

/// A leading axis that is followed.
#[derive(Clone, Copy)]
struct Axis {
    symbol: Symbol,
    size: Dim,
}

pub struct Probe {
    pub found: Vec<Found>,
    /// The input nodes, and how many of them the walk has yet to meet.
    inputs: HashSet<NodeId>,
    awaited: usize,
    followed: usize,
    /// Indices into `found`.
    unsettled: Vec<usize>,
    is_past_forward: bool,
}

/// Following more inputs than this would cost more than it tells.
const MOST_FOLLOWED: usize = 64;

fn axis_name(input: usize, axis: usize) -> String {
    format!("probe_{input}_{axis}")
}

impl Probe {
    pub fn new(inputs: impl Iterator<Item = NodeId>) -> Self {
        let inputs: HashSet<NodeId> = inputs.collect();
        let (found, unsettled) = Default::default();
        Self { found, awaited: inputs.len(), inputs, followed: 0, unsettled, is_past_forward: false }
    }

    pub fn witness(&self) -> Sizes {
        // One node may feed several tensors.
        let inputs = 4 * self.inputs.len();
        let axes = |input| (0..WITNESSED_AXES).map(move |axis| (axis_name(input, axis), OPEN_WITNESS));
        (0..MOST_FOLLOWED.min(inputs)).flat_map(axes).collect()
    }

    pub fn is_done(&self) -> bool {
        self.awaited == 0 && (self.unsettled.is_empty() || self.is_past_forward)
    }

    /// Stops waiting for a node.
    pub fn dismiss(&mut self, node: NodeId) {
        self.awaited = self.awaited.saturating_sub(self.inputs.contains(&node).into());
    }

    /// Notes an input, and returns its shape with symbols to follow.
    pub fn admit(&mut self, port: Port, declared: Shape, shape: Shape, assumed: Option<Assumed>) -> Shape {
        // A loop visits an input within it more than once.
        let is_again = self.found.iter().rev().take(MOST_FOLLOWED).any(|found| found.port == port);
        if !self.inputs.contains(&port.node) || is_again {
            return shape;
        }
        if port.index == 0 {
            self.dismiss(port.node);
        }
        let is_followed = shape.rank() > Some(0) && self.followed < MOST_FOLLOWED;
        let in_symbols = if is_followed { self.follow(&shape) } else { shape.clone() };
        let axis = in_symbols.leading().filter(|_| is_followed).and_then(Axis::of);
        self.found.push(Found { port, shape, assumed, declared, leading: Leading::Unjudged, axis });
        in_symbols
    }

    fn follow(&mut self, shape: &Shape) -> Shape {
        let dims = shape.dims().unwrap_or_default().iter().enumerate();
        let symbol = |axis| Symbol::input(&axis_name(self.followed, axis), 1).dim();
        let shape = dims.map(|(axis, &size)| if axis > 0 && size.is_number() { size } else { symbol(axis) }).collect();
        self.unsettled.push(self.found.len());
        self.followed += 1;
        shape
    }

    /// Whether a tensor lies past a product.
    pub fn is_past(fact: &Fact) -> bool {
        fact.shape.rank().is_none() && *fact == Fact::UNKNOWN
    }

    /// Learns from one node. `output` is its first.
    pub fn observe(&mut self, op: &Op, inputs: &[&Fact], output: &Fact) {
        self.is_past_forward |= op.is_gradient || op.role == Role::Optimizer;
        if !inputs.iter().any(|input| input.shape.is_symbolic()) {
            return;
        }
        let (found, slots) = (&mut self.found, first_slots(inputs));
        self.unsettled.retain(|&index| {
            let input = &mut found[index];
            let Some(axis) = input.axis else { return false };
            let Some(slot) = slots.get(&axis.symbol).copied() else { return true };
            if op.cost.has_macs() {
                let is_second = slot > 0 && (inputs[0].shape.is_symbolic() || Self::is_past(inputs[0]));
                input.leading = at_product(axis, &inputs[slot].shape, &output.shape, is_second);
            } else if op.role == Role::Alias && is_baked(input.shape.leading(), &output.shape) {
                input.leading = Leading::Batch;
            } else if slot == 0 && is_disturbed(op, axis, input.shape.leading(), inputs[0], &output.shape) {
                input.leading = Leading::Doubtful;
            }
            !matches!(input.leading, Leading::Batch | Leading::NoBatch)
        });
    }
}

/// For each symbol in the operands' sizes, the first operand that has it.
fn first_slots(operands: &[&Fact]) -> HashMap<Symbol, usize> {
    let mut slots = HashMap::default();
    for (slot, operand) in operands.iter().enumerate() {
        let sizes = operand.shape.dims().unwrap_or_default().iter().filter(|size| size.is_symbolic());
        for symbol in sizes.flat_map(|size| size.symbols()) {
            slots.entry(symbol).or_insert(slot);
        }
    }
    slots
}

impl Axis {
    fn of(size: Dim) -> Option<Self> {
        Some(Self { symbol: size.symbol()?, size })
    }

    fn is_in(self, size: Dim) -> bool {
        size == self.size || size.is_symbolic() && size.symbols().contains(&self.symbol)
    }

    fn is_in_shape(self, shape: &Shape) -> bool {
        shape.dims().is_some_and(|dims| dims.iter().any(|&size| self.is_in(size)))
    }

    /// Whether it has only axes of size 1 in front of it, and at least one.
    fn is_fronted(self, dims: &[Dim]) -> bool {
        let place = dims.iter().position(|&size| self.is_in(size));
        place.is_some_and(|place| place > 0 && dims[..place].iter().all(|size| size.is(1)))
    }

    /// Whether it is cut into frames or groups.
    fn is_framed(self, dims: &[Dim]) -> bool {
        let is_multiple = |size: Dim| size == self.size || size / self.size * self.size == size;
        dims.iter().any(|&size| self.is_in(size) && size.is_known() && !is_multiple(size))
    }
}

/// `is_second` is set where the other factor is data too, so that this one may be a table of keys or weights.
fn at_product(axis: Axis, operand: &Shape, result: &Shape, is_second: bool) -> Leading {
    let operand = operand.dims().unwrap_or_default();
    if axis.is_fronted(operand) || axis.is_framed(operand) || is_second && operand.len() < 3 {
        return Leading::NoBatch;
    }
    match result.dims() {
        None => Leading::Unjudged,
        Some(_) if axis.is_in_shape(result) => Leading::Batch,
        // Batch axes of two inputs that broadcast go by the name of one.
        Some(dims) if dims.len() > 2 && dims[0].is_symbolic() && axis.is_in(operand[0]) => Leading::Batch,
        Some([first, ..]) if first.is_number() && operand.len() > 2 => Leading::Unjudged,
        Some(_) => Leading::NoBatch,
    }
}

/// Whether an op that is no product treats the axis as no batch would be treated.
fn is_disturbed(op: &Op, axis: Axis, declared: Option<Dim>, input: &Fact, result: &Shape) -> bool {
    let (Some(before), Some(after)) = (input.shape.dims(), result.dims()) else { return false };
    if !input.dtype.is_float() && before.len() < 3 {
        return false;
    }
    let is_gone = !axis.is_in_shape(result) && result.is_known();
    match op.role {
        Role::Alias if is_gone && after.is_empty() => before.len() > 1,
        Role::Alias if is_gone => is_regrouped(declared, before.len(), after),
        Role::Lookup | Role::Move | Role::Put(_) if is_gone => true,
        Role::Compute if axis.is_fronted(before) => true,
        Role::Compute if !op.cost.is_free() && axis.is_fronted(after) => true,
        _ => axis.is_framed(after),
    }
}

/// Whether a reshape has a fixed leading size written into it.
fn is_baked(declared: Option<Dim>, result: &Shape) -> bool {
    declared.is_some_and(Dim::is_number) && result.leading() == declared
}

/// Whether a reshape to fixed sizes leaves the leading axis no longer in the lead.
fn is_regrouped(declared: Option<Dim>, rank: usize, after: &[Dim]) -> bool {
    match (declared.and_then(Dim::get), after[0].get()) {
        (Some(before), Some(leading)) => before > 0 && leading % before != 0,
        (None, Some(leading)) => leading == 1 && after.len() > rank,
        _ => false,
    }
}
