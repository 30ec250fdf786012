//! The branches and loops that a body spells out in Switch, Merge, Enter and Exit nodes.

use foldhash::HashMap;

use super::{Frame, Place, Plan, Region, RegionKind, order};
use crate::base::edges::{Edges, NodeId, Port};
use crate::base::error::{Result, bail, quoted};
use crate::base::limits::{LOOP_DEPTH, SCOPE_DEPTH};
use crate::graph::Body;
use crate::op::Role;

/// A predicate is followed back through this many copies.
const MOST_COPIES: usize = 8;

struct Finder<'a> {
    plan: &'a mut Plan,
    body: &'a Body,
    /// By the frame around each, and the dialect's key.
    frames: HashMap<(Option<usize>, &'a str), usize>,
    /// By parent and kind.
    children: HashMap<(u32, RegionKind), u32>,
}

/// `edges` are the body's without the back edges of loops.
pub fn find(plan: &mut Plan, body: &Body, edges: &Edges) -> Result<()> {
    plan.places = vec![Place::default(); body.len()];
    let mut finder = Finder { plan, body, frames: HashMap::default(), children: HashMap::default() };
    for node in order(body, edges)? {
        let own = finder.own_region(edges, node);
        finder.plan.places[node as usize] = finder.place(node, own)?;
        finder.note_loop_part(node, own)?;
    }
    Ok(())
}

impl Finder<'_> {
    fn role(&self, node: NodeId) -> Role {
        self.plan.op(self.body, node).role
    }

    fn region(&self, region: u32) -> Region {
        self.plan.regions[region as usize]
    }

    /// A node runs in the deepest region of its sources, and a Merge in the one that holds them all.
    fn own_region(&self, edges: &Edges, node: NodeId) -> u32 {
        let inputs = edges.inputs(node).iter().map(|&port| self.plan.port_region(port));
        if self.role(node) == Role::Merge {
            return inputs.reduce(|a, b| self.common_region(a, b)).unwrap_or(0);
        }
        let after = |control: NodeId| {
            let Place { own, outputs: [first, second] } = self.plan.places[control as usize];
            if first == second { first } else { own }
        };
        inputs.chain(edges.controls(node).map(after)).max_by_key(|&region| self.region(region).depth).unwrap_or(0)
    }

    fn common_region(&self, mut a: u32, mut b: u32) -> u32 {
        while a != b {
            let a_is_deeper = b == 0 || (a != 0 && self.region(a).depth >= self.region(b).depth);
            let deeper = if a_is_deeper { &mut a } else { &mut b };
            *deeper = self.region(*deeper).parent;
        }
        a
    }

    fn place(&mut self, node: NodeId, own: u32) -> Result<Place> {
        Ok(match (self.role(node), self.region(own).frame) {
            (Role::Enter, _) => Place { own, outputs: [self.enter(node, own)?; 2] },
            (Role::Exit, Some(frame)) => {
                let outside = self.region(self.plan.frames[frame].region).parent;
                Place { own: outside, outputs: [outside; 2] }
            }
            (Role::Switch, _) => Place { own, outputs: self.switch(node, own)? },
            _ => Place { own, outputs: [own; 2] },
        })
    }

    fn note_loop_part(&mut self, node: NodeId, own: u32) -> Result<()> {
        match (self.region(own).frame, self.plan.loop_variable(self.body, node)) {
            (Some(frame), Some(variable)) => self.plan.frames[frame].variables.push(variable),
            (Some(frame), None) if self.role(node) == Role::LoopCond => self.plan.frames[frame].condition = Some(node),
            (None, Some(_)) => {
                bail!("node {} closes a loop that no Enter opens; export the model again", quoted(self.body.name(node)))
            }
            _ => {}
        }
        Ok(())
    }

    fn add_region(&mut self, parent: u32, kind: RegionKind) -> Result<u32> {
        let Region { frame, depth, .. } = self.region(parent);
        if depth >= SCOPE_DEPTH {
            bail!(past limit "branches nest more than {SCOPE_DEPTH} deep");
        }
        self.plan.regions.push(Region { parent, kind, frame, depth: depth + 1 });
        Ok(self.plan.regions.len() as u32 - 1)
    }

    /// The region that an Enter leads into.
    fn enter(&mut self, node: NodeId, from: u32) -> Result<u32> {
        let ((key, name), outer) = (self.plan.dialect.frame(self.body, node), self.region(from));
        let index = *self.frames.entry((outer.frame, key)).or_insert(self.plan.frames.len());
        if index == self.plan.frames.len() {
            self.add_frame(name, from)?;
        }
        // An Enter of a captured tensor can lie further out than the loop itself.
        let inside = self.plan.frames[index].region;
        let region = &mut self.plan.regions[inside as usize];
        if outer.depth >= region.depth {
            (region.parent, region.depth) = (from, outer.depth + 1);
        }
        Ok(inside)
    }

    fn add_frame(&mut self, name: &str, from: u32) -> Result<()> {
        let depth = self.region(from).frame.map_or(1, |frame| self.plan.frames[frame].depth + 1);
        if depth > LOOP_DEPTH {
            bail!(past limit "loop {} nests more than {LOOP_DEPTH} deep", quoted(name));
        }
        let region = self.add_region(from, RegionKind::Condition)?;
        self.plan.regions[region as usize].frame = Some(self.plan.frames.len());
        self.plan.frames.push(Frame { name: name.to_owned(), region, depth, ..Frame::default() });
        Ok(())
    }

    /// The regions of a Switch's two outputs.
    fn switch(&mut self, node: NodeId, own: u32) -> Result<[u32; 2]> {
        let Some(&copy) = self.body.edges.inputs(node).get(1) else { return Ok([own; 2]) };
        let predicate = self.original(copy);
        if self.role(predicate.node) == Role::LoopCond && self.region(own).kind == RegionKind::Condition {
            return Ok([own, self.child(own, RegionKind::Body)?]);
        }
        let mut side = |side| self.child(own, RegionKind::Branch { predicate, side });
        Ok([side(false)?, side(true)?])
    }

    /// Each branch may copy its predicate, yet those that share one must take the same side.
    fn original(&self, mut predicate: Port) -> Port {
        for _ in 0..MOST_COPIES {
            match (self.role(predicate.node), self.body.edges.inputs(predicate.node)) {
                (Role::Identity, &[source]) => predicate = source,
                _ => break,
            }
        }
        predicate
    }

    fn child(&mut self, parent: u32, kind: RegionKind) -> Result<u32> {
        if let Some(&region) = self.children.get(&(parent, kind)) {
            return Ok(region);
        }
        let region = self.add_region(parent, kind)?;
        self.children.insert((parent, kind), region);
        Ok(region)
    }
}
