//! What is known of one body's tensors, given its arguments.

use std::ops::Range;
use std::rc::Rc;

use foldhash::HashMap;
use smallvec::SmallVec;

use super::plan::{Plan, RegionKind};
use crate::base::edges::{NodeId, Port};
use crate::graph::{Body, Function};
use crate::op::{Args, Facts, Op, Role};
use crate::size::{Count, Origin, Symbol};
use crate::tensor::{Fact, Shape};

pub struct Activation<'g> {
    pub body: &'g Body,
    /// `None` for the main graph.
    pub function: Option<&'g Function>,
    pub plan: Rc<Plan>,
    pub entered: HashMap<NodeId, Entered<'g>>,
    /// By frame of the plan.
    pub trips: Vec<Trips>,
    /// Why a node could never run. It is an error only if the step needs the node.
    pub faults: HashMap<NodeId, String>,
    pub assumed: HashMap<Port, Assumed>,
    /// The origin of the first node. The other nodes have those that follow.
    pub first_origin: Origin,
    /// How many shapes and trip counts here and in the callees were not known.
    pub(super) vague: usize,
    facts: Vec<Fact>,
    spans: Vec<Range<u32>>,
}

/// The functions that a node calls.
#[derive(Clone)]
pub enum Entered<'g> {
    Call(Rc<Activation<'g>>),
    Gradient(Rc<Activation<'g>>),
    Branches {
        bodies: Vec<Rc<Activation<'g>>>,
        taken: Option<usize>,
    },
    Loop {
        condition: Rc<Activation<'g>>,
        body: Rc<Activation<'g>>,
        trips: Trips,
    },
    /// `carried` counts the tensors that pass from trip to trip.
    Repeat {
        body: Rc<Activation<'g>>,
        carried: usize,
        trips: Trips,
    },
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Trips {
    /// Where the loop ends on the data, this has a symbol for that, and is at least 1.
    pub count: Count,
    /// By `--loop-trips`.
    pub given: Option<u64>,
    /// The trip's index in the body's facts and in the condition's, if they have one.
    pub indices: Option<[Symbol; 2]>,
    /// The cause of a count that the data decides.
    pub origin: Origin,
}

impl Trips {
    /// The condition runs once more than the body.
    pub fn runs(self, is_condition: bool) -> Count {
        self.count + u64::from(is_condition)
    }
}

/// Where a shape came from, if not from the graph alone.
#[derive(Clone, Copy, PartialEq)]
pub enum Assumed {
    Batch,
    /// An integer input is fed the size of the batch.
    BatchSize,
    Scalar,
    Pinned,
}

impl<'g> Activation<'g> {
    pub(super) fn new(body: &'g Body, function: Option<&'g Function>, plan: Rc<Plan>) -> Self {
        let (entered, faults, assumed) = Default::default();
        let (facts, spans) = (Vec::with_capacity(body.len() * 9 / 8), vec![0..0; body.len()]);
        Self {
            body,
            function,
            trips: vec![Trips::default(); plan.frames.len()],
            plan,
            entered,
            faults,
            assumed,
            first_origin: 0,
            vague: 0,
            facts,
            spans,
        }
    }

    pub fn op(&self, node: NodeId) -> &'static Op {
        self.plan.op(self.body, node)
    }

    /// The cause that a node gives to the sizes that it leaves unknown.
    pub fn origin(&self, node: NodeId) -> Origin {
        self.first_origin + node
    }

    pub fn is_main(&self) -> bool {
        self.function.is_none()
    }

    pub(super) fn recorded_shape(&self, port: Port) -> Option<&'g Shape> {
        self.plan.dialect.recorded_shapes(self.body, port.node).get(port.index as usize)
    }

    pub fn outputs(&self, node: NodeId) -> &[Fact] {
        let span = &self.spans[node as usize];
        &self.facts[span.start as usize..span.end as usize]
    }

    pub fn fact(&self, port: Port) -> &Fact {
        Fact::nth(self.outputs(port.node), port.index as usize)
    }

    #[inline]
    pub fn inputs(&self, node: NodeId) -> SmallVec<[&Fact; 6]> {
        let mut inputs = SmallVec::new();
        self.body.edges.inputs(node).iter().for_each(|&port| inputs.push(self.fact(port)));
        inputs
    }

    pub fn result_ports(&self) -> &'g [Port] {
        self.function.map_or(&[], |function| &function.results)
    }

    pub(super) fn results(&self) -> Vec<Fact> {
        self.result_ports().iter().map(|&port| self.fact(port).clone()).collect()
    }

    /// Lends a node to a cost formula.
    pub fn with_args<T>(&self, node: NodeId, formula: impl FnOnce(&Args) -> T) -> T {
        let inputs = self.inputs(node);
        let mut args = Args::new(self.body.op(node), self.body.attrs(node), &inputs, self.outputs(node));
        args.version = self.body.version;
        formula(&args)
    }

    /// The value of a predicate, if it is constant.
    pub fn truth(&self, port: Port) -> Option<bool> {
        self.fact(port).single().float().map(|value| value != 0.0)
    }

    /// Makes a constant of a branch's predicate on open sizes, under a guard. A loop's stays a formula.
    pub(super) fn decide_predicate(&mut self, switch: NodeId) {
        let Some(&port) = self.body.edges.inputs(switch).get(1) else { return };
        let predicate = self.fact(port);
        if predicate.single().is_symbolic()
            && self.op(port.node).role != Role::LoopCond
            && let Some(truth) = predicate.single().truth()
        {
            self.set_output(port, predicate.clone().with_values([truth.into()]));
        }
    }

    /// Whether a constant predicate keeps a tensor from ever being computed.
    pub(super) fn is_dead(&self, port: Port) -> bool {
        self.is_dead_region(self.plan.port_region(port))
    }

    pub(super) fn is_dead_region(&self, region: u32) -> bool {
        self.plan.ancestors(region).any(|region| {
            matches!(self.plan.regions[region as usize].kind, RegionKind::Branch { predicate, side } if self.truth(predicate) == Some(!side))
        })
    }

    /// A later pass through a loop overwrites the facts of the pass before.
    pub(super) fn set_outputs(&mut self, node: NodeId, mut outputs: Facts) {
        let span = &mut self.spans[node as usize];
        if span.len() == outputs.len() {
            self.facts[span.start as usize..].iter_mut().zip(outputs).for_each(|(old, new)| *old = new);
        } else {
            let start = self.facts.len() as u32;
            match outputs.len() {
                1 => self.facts.extend(outputs.pop()),
                _ => self.facts.extend(outputs),
            }
            *span = start..self.facts.len() as u32;
        }
    }

    pub(super) fn set_output(&mut self, port: Port, fact: Fact) {
        if let Some(at) = self.spans[port.node as usize].clone().nth(port.index as usize) {
            self.facts[at as usize] = fact;
        }
    }
}
