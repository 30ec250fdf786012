//! The main body, as it can be read before any shape is inferred.

use std::cell::OnceCell;

use crate::base::edges::{Edges, NodeId, Port};
use crate::graph::Body;
use crate::op::{Dialect, Op, Program};

pub struct MainBody<'g> {
    pub body: &'g Body,
    pub dialect: &'static dyn Dialect,
    ops: Vec<&'static Op>,
    consumers: OnceCell<Edges>,
}

impl<'g> MainBody<'g> {
    pub fn new(program: Program<'g>) -> Self {
        let body = &program.graph.main;
        Self { body, dialect: program.dialect(body), ops: program.ops(body), consumers: OnceCell::new() }
    }

    pub fn op(&self, node: NodeId) -> &'static Op {
        self.ops[self.body.op_id(node) as usize]
    }

    pub fn readers(&self, node: NodeId) -> &[Port] {
        self.consumers().inputs(node)
    }

    pub fn consumers(&self) -> &Edges {
        self.consumers.get_or_init(|| self.body.edges.consumers())
    }
}
