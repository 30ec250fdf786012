//! Copies a body's nodes and edges into the flat graph.

use std::sync::Arc;

use smallvec::SmallVec;

use super::{Expanded, Kind, Region, Site};
use crate::base::edges::{NodeId, Port};
use crate::base::error::{Result, bail};
use crate::base::limits;
use crate::infer::{Activation, Scope, Step};

/// One body being expanded.
pub(super) struct Frame<'a, 's> {
    pub at: &'a Activation<'a>,
    pub first_site: NodeId,
    pub scope: &'s Scope,
    /// By region of the plan.
    pub regions: Vec<u32>,
}

impl<'a> Expanded<'a> {
    pub fn new(main: &'a Activation<'a>) -> Result<Self> {
        let (sites, bodies, order, choices, loops, differentiated, roles, results, namesakes) = Default::default();
        let (edges, names, regions) =
            (main.body.edges.clone(), main.body.names.clone(), vec![Region { parent: 0, kind: Kind::Whole }]);
        let mut step = Self {
            sites,
            edges,
            names,
            order,
            bodies,
            regions,
            choices,
            loops,
            differentiated,
            roles,
            results,
            namesakes,
        };
        step.add_body(main, &[], (0, None), &Scope::default())?;
        step.roles = step.sites.iter().map(|site| site.op.role).collect();
        Ok(step)
    }

    /// Adds a body's nodes, and returns the site of the first.
    pub(super) fn add_body(
        &mut self,
        at: &'a Activation<'a>,
        arguments: &[Port],
        (region, caller): (u32, Option<NodeId>),
        scope: &Scope,
    ) -> Result<NodeId> {
        self.bodies.push((self.sites.len() as NodeId, at));
        let mut frame = Frame { at, first_site: self.sites.len() as NodeId, scope, regions: Vec::new() };
        self.add_regions(&mut frame, region);
        self.sites.reserve(at.body.len());
        let mut name = String::new();
        for node in at.body.edges.nodes() {
            let argument = arguments.get(node as usize);
            let shown = match (argument, at.function) {
                (Some(port), _) => self.site(port.node).shown_port(port.index),
                (None, Some(_)) => {
                    let own = at.body.name(node);
                    name.clear();
                    name.extend([scope.prefix_of(own), own]);
                    Port::new(self.add_name(&name)?, 0)
                }
                (None, None) => Port::new(node, 0),
            };
            let region = frame.regions[at.plan.region(node) as usize];
            self.sites.push(Site {
                at,
                node,
                op: at.op(node),
                outputs: at.outputs(node),
                region,
                caller,
                is_link: argument.is_some(),
                shown,
            });
        }
        for (link, &port) in (frame.first_site..).zip(arguments) {
            self.edges.set(link, &[port], &[]);
        }
        self.add_steps(&frame, &at.plan.steps)?;
        Ok(frame.first_site)
    }

    /// A second call site in one scope gets `~2` after its nodes' names.
    fn add_name(&mut self, name: &str) -> Result<NodeId> {
        if self.names.text_len() > limits::NAME_BYTES {
            bail!(past limit "with its calls expanded, the graph's names pass {} bytes", limits::NAME_BYTES);
        }
        Ok(self.namesakes.add(Arc::make_mut(&mut self.names), name, '~'))
    }

    fn add_steps(&mut self, frame: &Frame<'a, '_>, steps: &[Step]) -> Result<()> {
        let at = frame.at;
        let keeps_edges = at.function.is_none() && at.entered.is_empty();
        for &step in steps {
            match step {
                Step::Loop(index) => self.add_steps(frame, &at.plan.frames[index].steps)?,
                Step::Node(node) if keeps_edges || self.site(frame.first_site + node).is_link => {
                    self.order.push(frame.first_site + node)
                }
                Step::Node(node) => self.add_node(frame, node)?,
            }
        }
        Ok(())
    }

    fn add_node(&mut self, frame: &Frame<'a, '_>, node: NodeId) -> Result<()> {
        let (at, id) = (frame.at, frame.first_site + node);
        let inputs: SmallVec<[Port; 8]> =
            at.body.edges.inputs(node).iter().map(|&port| self.moved(frame.first_site, port)).collect();
        let entered = at.entered.get(&node).filter(|_| !at.faults.contains_key(&node));
        if at.function.is_none() && entered.is_none() {
            self.edges.inputs_mut(id).copy_from_slice(&inputs);
            self.order.push(id);
            return Ok(());
        }
        let mut controls: Vec<NodeId> =
            at.body.edges.controls(node).map(|control| frame.first_site + control).collect();
        let results =
            entered.map(|entered| self.add_callees(frame, node, entered, &inputs, &mut controls)).transpose()?;
        self.edges.set(id, &inputs, &controls);
        self.order.push(id);
        if let Some(results) = results.filter(|results| !results.is_empty()) {
            self.add_results(id, results);
        }
        Ok(())
    }

    pub(super) fn moved(&self, first_site: NodeId, port: Port) -> Port {
        self.carrier(Port::new(first_site + port.node, port.index))
    }
}
