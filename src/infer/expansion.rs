//! Refuses recursion and runaway expansion before any work is spent on them.

use foldhash::HashMap;

use super::selection::Selection;
use crate::base::edges::NodeId;
use crate::base::error::{Result, bail, quoted};
use crate::base::limits::{CALL_DEPTH, LOOP_DEPTH, NODES};
use crate::graph::Body;
use crate::op::Program;

/// A body's size once its calls are expanded.
#[derive(Clone, Copy, Default)]
struct Extent {
    nodes: usize,
    calls: usize,
    loops: usize,
}

struct Measurer<'g> {
    program: Program<'g>,
    /// By body id, with `None` for the functions being measured.
    known: HashMap<u32, Option<Extent>>,
}

pub fn check(program: Program, selection: &Selection) -> Result<()> {
    let mut measurer = Measurer { program, known: HashMap::default() };
    measurer.extent(&program.graph.main, &|node| selection.needs(node), 0).map(drop)
}

impl Measurer<'_> {
    fn extent(&mut self, body: &Body, is_needed: &dyn Fn(NodeId) -> bool, depth: usize) -> Result<Extent> {
        let ops = self.program.ops(body);
        let mut total = Extent { nodes: body.len(), ..Extent::default() };
        for node in body.edges.nodes() {
            let role = ops[body.op_id(node) as usize].role;
            if !role.enters_functions() || !is_needed(node) {
                continue;
            }
            for function in self.program.callees(body, node, role)? {
                let inner = self.callee_extent(&function.body, body.name(node), depth)?;
                total.nodes += inner.nodes + function.results.len();
                total.calls = total.calls.max(inner.calls + 1);
                total.loops = total.loops.max(inner.loops + usize::from(role.is_loop()));
            }
            check_limits(total, body.name(node))?;
        }
        Ok(total)
    }

    fn callee_extent(&mut self, callee: &Body, caller: &str, depth: usize) -> Result<Extent> {
        let extent = match self.known.insert(callee.id, None) {
            Some(Some(extent)) => extent,
            Some(None) => bail!(
                "node {} calls a function that is already running; the cost of recursion cannot be counted",
                quoted(caller)
            ),
            None if depth >= CALL_DEPTH => Extent { calls: depth, ..Extent::default() },
            None => self.extent(callee, &|_| true, depth + 1)?,
        };
        self.known.insert(callee.id, Some(extent));
        Ok(extent)
    }
}

fn check_limits(extent: Extent, node: &str) -> Result<()> {
    if extent.nodes > NODES {
        let node = quoted(node);
        bail!(past limit "with the calls at node {node} expanded, the graph has more than {NODES} nodes");
    }
    if extent.calls > CALL_DEPTH || extent.loops > LOOP_DEPTH {
        let node = quoted(node);
        bail!(past limit "at node {node}, calls nest more than {CALL_DEPTH} deep or loops more than {LOOP_DEPTH}");
    }
    Ok(())
}
