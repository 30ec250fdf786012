//! The walk of a [`Probe`], which leaves out all that lies past a product.

use smallvec::smallvec;

use super::activation::Activation;
use super::inputs::Probe;
use super::plan::Step;
use super::scope::Scope;
use super::walk::Walker;
use crate::base::edges::{NodeId, Port};
use crate::base::error::Result;
use crate::op::Role;
use crate::tensor::Fact;

impl<'g> Walker<'g, '_> {
    pub(super) fn walk_probing(&mut self, at: &mut Activation<'g>, steps: &[Step], scope: &Scope) -> Result<()> {
        for &step in steps {
            match step {
                _ if self.inputs.probe().is_none_or(|probe| probe.is_done()) => break,
                Step::Node(node) => self.visit_probing(at, node, scope)?,
                Step::Loop(frame) => self.run_frame(at, frame, scope)?,
            }
        }
        Ok(())
    }

    fn visit_probing(&mut self, at: &mut Activation<'g>, node: NodeId, scope: &Scope) -> Result<()> {
        let is_skipped = is_past(at, node);
        if !is_skipped {
            self.visit(at, node, scope)?;
        }
        let op = at.op(node);
        if let Some(probe) = self.inputs.probe() {
            probe.observe(op, &at.inputs(node), at.fact(Port::new(node, 0)));
        }
        if is_skipped || op.cost.has_macs() {
            at.set_outputs(node, smallvec![Fact::UNKNOWN; at.plan.outputs_read[node as usize] as usize]);
        }
        Ok(())
    }
}

fn is_past(at: &Activation, node: NodeId) -> bool {
    let mut inputs = at.body.edges.inputs(node).iter().map(|&port| at.fact(port));
    match at.op(node).role {
        Role::Merge | Role::Feed => false,
        role if role.enters_functions() => {
            inputs.clone().any(Probe::is_past) && !inputs.any(|input| input.shape.is_symbolic())
        }
        _ => inputs.any(Probe::is_past),
    }
}
