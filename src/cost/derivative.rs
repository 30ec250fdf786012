//! Which sites a gradient passes through, on its way from some results back to some sources.

use super::expand::Expanded;
use super::flow::Flow;
use crate::base::edges::{NodeId, NodeSet, Port};
use crate::op::{Kept, Operands, Role};
use crate::size::Count;
use crate::tensor::DType;

pub struct Derivative {
    /// Computed from a source.
    depends: NodeSet,
    /// Of those, the ones that a result is computed from.
    passes: NodeSet,
}

/// Whether a gradient can flow back from a reader to the tensor that it reads.
fn carries(step: &Expanded, tensor: Port, reader: NodeId) -> bool {
    let (dtype, op) = (step.fact(tensor).dtype, step.site(reader).op);
    let is_discrete = dtype == DType::STRING || dtype.is_integer() && !dtype.can_be_weight();
    let is_dead_end = op.stops_gradient || op.role == Role::ShapeOnly || op.role.enters_functions();
    (!is_discrete || step.role(tensor.node) == Role::Const) && !is_dead_end
}

impl Derivative {
    pub fn new(step: &Expanded, flow: &Flow, sources: Vec<NodeId>, results: Vec<NodeId>) -> Self {
        let depends = step.spread(sources, |id, next| {
            let reads = |reader: &&Port| {
                step.input(reader.node, reader.index as usize).is_some_and(|tensor| carries(step, tensor, reader.node))
            };
            next.extend(flow.readers(id).iter().filter(reads).map(|reader| reader.node));
        });
        let results = results.into_iter().filter(|&id| depends.has(id)).collect();
        let passes = step.spread(results, |id, next| {
            let needy = step.edges.inputs(id).iter().filter(|port| depends.has(port.node) && carries(step, **port, id));
            next.extend(needy.map(|port| port.node));
        });
        Self { depends, passes }
    }

    pub fn passes(&self, id: NodeId) -> bool {
        self.passes.has(id)
    }

    /// The inputs of a site whose gradients are needed.
    pub fn needy(&self, step: &Expanded, id: NodeId) -> Operands {
        let inputs = step.edges.inputs(id).iter().enumerate().filter(|_| self.passes(id));
        inputs.filter(|(_, port)| self.depends.has(port.node) && carries(step, **port, id)).map(|(at, _)| at).collect()
    }

    /// The MACs and FLOPs of a site's gradient for one run, given its forward ones.
    pub fn cost(&self, step: &Expanded, id: NodeId, forward: (Count, Count)) -> (Count, Count) {
        let (site, needy) = (step.site(id), self.needy(step, id));
        if needy == Operands::default() {
            return (Count::ZERO, Count::ZERO);
        }
        site.at.with_args(site.node, |args| site.op.gradient_cost(args, needy, forward))
    }

    /// The tensors that a site's gradient reads.
    pub fn kept(&self, step: &Expanded, id: NodeId) -> Vec<Port> {
        let (site, needy) = (step.site(id), self.needy(step, id));
        if needy == Operands::default() || site.is_link {
            return Vec::new();
        }
        let Kept { inputs, output } = site.at.with_args(site.node, |args| site.op.kept(args, needy));
        let read = step.edges.inputs(id).iter().enumerate().filter(|&(at, _)| inputs.overlaps(Operands::one(at)));
        read.map(|(_, &port)| port).chain(output.then_some(Port::new(id, 0))).collect()
    }
}

/// The functions that nodes of [`Role::Gradient`] differentiate. Each runs again, as far as its gradient needs that.
pub struct Differentiated {
    derivative: Derivative,
    inside: NodeSet,
    runs_again: NodeSet,
}

impl Differentiated {
    pub fn new(step: &Expanded, flow: &Flow) -> Option<Self> {
        let calls = Some(&step.differentiated).filter(|calls| !calls.is_empty())?;
        let arguments = calls.iter().flat_map(|call| call.arguments.clone()).collect();
        let results = calls.iter().flat_map(|call| &call.results).map(|port| port.node).collect();
        let derivative = Derivative::new(step, flow, arguments, results);
        let mut inside = NodeSet::new(step.sites.len());
        calls.iter().flat_map(|call| call.sites.clone()).for_each(|id| inside.set(id, true));
        let kept = step.ids().filter(|&id| inside.has(id)).flat_map(|id| derivative.kept(step, id));
        let runs_again = step.spread(kept.map(|port| port.node).collect(), |id, next| {
            next.extend(step.edges.inputs(id).iter().map(|port| port.node).filter(|_| !is_argument(step, id)));
        });
        Some(Self { derivative, inside, runs_again })
    }

    /// What a site costs, given what one forward run of it would.
    pub fn cost(&self, step: &Expanded, id: NodeId, forward: (Count, Count)) -> (Count, Count) {
        if !self.inside.has(id) {
            return forward;
        }
        let (macs, flops) = self.derivative.cost(step, id, forward);
        if self.runs_again.has(id) { (macs + forward.0, flops + forward.1) } else { (macs, flops) }
    }
}

/// Whether a site is an argument of a differentiated function itself.
fn is_argument(step: &Expanded, id: NodeId) -> bool {
    step.role(id) == Role::Argument && step.site(id).caller.is_some_and(|caller| step.role(caller) == Role::Gradient)
}
