//! The nodes that exist only to initialize, save, log or feed a model.

use crate::base::edges::{NodeId, NodeSet, Port};
use crate::cost::expand::Expanded;
use crate::cost::flow::{Flow, is_input, is_variable};
use crate::op::Role;

pub fn is_chore_op(step: &Expanded, id: NodeId) -> bool {
    matches!(step.role(id), Role::Summary | Role::Setup | Role::Pipeline)
}

struct Finder<'a> {
    step: &'a Expanded<'a>,
    flow: &'a Flow,
    from_state: NodeSet,
    feeds_pipeline: NodeSet,
    from_step_input: NodeSet,
    chores: NodeSet,
    /// Groups that gather nothing, as the initializer of no tables does.
    empty_groups: NodeSet,
}

pub fn find(step: &Expanded, flow: &Flow) -> NodeSet {
    let feeds_pipeline = step.edges.reach(step.ids().filter(|&id| step.role(id) == Role::Pipeline));
    let mut finder = Finder {
        step,
        flow,
        from_state: flow.downstream(step.ids().filter(|&id| is_variable(step, id))),
        from_step_input: flow.downstream(step.ids().filter(|&id| is_input(step, id) && !feeds_pipeline.has(id))),
        feeds_pipeline,
        chores: NodeSet::new(step.sites.len()),
        empty_groups: NodeSet::new(step.sites.len()),
    };
    for &id in &step.order {
        finder.empty_groups.set(id, finder.is_empty_group(id));
        finder.chores.set(id, finder.is_chore(id));
    }
    finder.chores
}

impl Finder<'_> {
    fn is_empty_group(&self, id: NodeId) -> bool {
        let edges = &self.step.edges;
        edges.inputs(id).is_empty()
            && self.step.site(id).outputs.is_empty()
            && edges.controls(id).all(|member| self.empty_groups.has(member))
    }

    /// All of the node's sources have been judged.
    fn is_chore(&self, id: NodeId) -> bool {
        let Self { step, flow, chores, .. } = self;
        let inputs = step.edges.inputs(id);
        let follows_chore = || step.edges.sources(id).any(|source| chores.has(source));
        let reads_only_chores = || inputs.iter().all(|port| chores.has(port.node));
        match (step.role(id), inputs) {
            _ if is_chore_op(step, id) => true,
            (Role::Assign, &[target, value]) if self.is_initializer(id, target, value) => true,
            (Role::Feed, _) => self.feeds_pipeline.has(id),
            (Role::Const | Role::Variable, _) => false,
            (_, []) => self.gathers_only_chores(id) && follows_chore(),
            _ if self.from_state.has(id) && flow.is_activation.has(id) => {
                reads_only_chores() && step.site(id).op.cost.is_free()
            }
            _ if self.from_step_input.has(id) => reads_only_chores(),
            _ => follows_chore(),
        }
    }

    fn gathers_only_chores(&self, group: NodeId) -> bool {
        self.step.edges.controls(group).all(|member| self.chores.has(member) || self.empty_groups.has(member))
    }

    /// A saver's function passes each tensor through one identity.
    fn is_restored(&self, value: Port) -> bool {
        let is_identity = self.step.role(value.node) == Role::Identity;
        let source = self.step.input(value.node, 0).filter(|_| is_identity).unwrap_or(value);
        self.step.role(source.node) == Role::Setup
    }

    /// Whether an assignment gives a variable its first value, restores it, or loads it from a placeholder.
    fn is_initializer(&self, id: NodeId, target: Port, value: Port) -> bool {
        let Self { step, flow, .. } = self;
        if !step.is_top_level(id) {
            return self.is_restored(value);
        }
        let (site, variable) = (step.site(id), step.site(target.node));
        let is_constant = !self.from_state.has(value.node) && !flow.from_input.has(value.node);
        // Reading a variable in order to initialize another one does not make it a part of the step.
        let is_marked = || !variable.is_link && site.dialect().initializes(site.at.body, site.node, variable.node);
        is_constant || step.role(value.node) == Role::Placeholder || is_marked()
    }
}
