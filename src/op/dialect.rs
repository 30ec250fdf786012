//! What the engine asks of a format. It never looks at an op's or a node's name itself.

use std::borrow::Cow;

use foldhash::HashMap;

use super::weight_marks::{Unmarked, WeightMarks};
use super::{Args, Catalog, Op, Repetition, Role, builtin};
use crate::base::edges::{Edges, NodeId, Port};
use crate::graph::{ARGUMENT_OP, Attr, Body, CALLEES, Graph, OMITTED_OP};
use crate::size::Count;
use crate::tensor::{Fact, Scalar, Shape};

/// A format's op table and conventions. Only `name`, `catalog` and `op` lack a neutral default.
pub trait Dialect: Sync {
    /// What its bodies call it.
    fn name(&self) -> &'static str;

    /// The ops that `graphprof ops` lists.
    fn catalog(&self) -> &'static Catalog;

    /// The rule for one of a body's op types. An op that the table lacks gets a rule of hidden cost.
    fn op(&self, body: &Body, name: &str) -> &'static Op;

    /// Why an op's cost is unknown, and the remedy, if there is more to say than that the table lacks it.
    fn why_unknown(&self, _op: &str) -> Option<(String, String)> {
        None
    }

    /// The functions that a node enters. A two-way branch has them in the order false, true. A loop has the
    /// condition and then the body.
    fn callees<'g>(&self, body: &'g Body, node: NodeId, _role: Role) -> Option<Vec<&'g str>> {
        match body.attrs(node).get(CALLEES)? {
            Attr::Functions(names) => Some(names.iter().map(String::as_str).collect()),
            _ => None,
        }
    }

    /// What a two-way branch tests.
    fn condition(&self, branch: &Args) -> Scalar {
        branch.fact(0).single()
    }

    /// The rules of an op of [`Role::Repeat`].
    fn repetition(&self, _op: &str) -> Option<&'static Repetition> {
        None
    }

    /// The shapes that the file records for a node's outputs. They are hints, and go stale once an input changes.
    fn recorded_shapes<'g>(&self, _body: &'g Body, _node: NodeId) -> &'g [Shape] {
        &[]
    }

    /// By output of a call: the shape that it keeps because the runtime never writes it, or else an unknown one.
    fn unwritten_shapes<'g>(&self, _body: &'g Body, _node: NodeId) -> &'g [Shape] {
        &[]
    }

    /// Whether the runtime runs a body's nodes in the order of their ids, with its tensors laid out in one block.
    fn has_arena(&self) -> bool {
        false
    }

    /// The number of a tensor that takes room in that block. Of two of one size, the higher is placed first.
    fn arena_number(&self, _body: &Body, _tensor: Port) -> Option<i64> {
        None
    }

    /// The bytes of each buffer that a node needs in that block while it runs.
    fn scratch_buffers(&self, _node: &Args) -> Vec<Count> {
        Vec::new()
    }

    /// Whether a body writes an input of unknown rank as it writes a scalar.
    fn is_empty_shape_unknown(&self, _body: &Body) -> bool {
        false
    }

    /// The shape that an input of unknown rank must have for its readers, which `consumers` lists.
    fn demanded_shape(&self, _body: &Body, _consumers: &Edges, _input: Port) -> Shape {
        Shape::UNKNOWN
    }

    /// Whether an input of one integer is there to be fed the batch's size.
    fn is_batch_size(&self, _body: &Body, _consumers: &Edges, _input: Port) -> bool {
        false
    }

    /// The batch that the graph's own input pipeline makes.
    fn pipeline_batch(&self, _graph: &Graph) -> Option<i64> {
        None
    }

    /// The variables that reach the main body as bare handles, by the input that holds each.
    fn captured_variables(&self, _program: Program) -> HashMap<NodeId, Fact> {
        HashMap::default()
    }

    /// The loop that a node of [`Role::Enter`] leads into: what tells it from others, and its name for users.
    fn frame<'g>(&self, _body: &'g Body, _enter: NodeId) -> (&'g str, &'g str) {
        ("", "")
    }

    /// Whether a part of a call's name is one that the format gives any call, and so names no layer.
    fn is_wrapper(&self, _part: &str) -> bool {
        false
    }

    /// The nodes that differentiation added to a body.
    fn gradients(&self, _body: &Body) -> Vec<Gradient> {
        Vec::new()
    }

    /// Whether the file marks an assignment as the one that gives a variable its first value.
    fn initializes(&self, _body: &Body, _assignment: NodeId, _variable: NodeId) -> bool {
        false
    }

    fn weight_marks(&self) -> &'static dyn WeightMarks {
        &Unmarked
    }

    /// The layer of a node whose loader has given it none.
    fn layer<'n>(&self, node: &Named<'n, '_>) -> Cow<'n, str> {
        node.scope().into()
    }

    /// Whether a node names a layout with the channels last.
    fn is_channels_last(&self, _body: &Body, _node: NodeId) -> bool {
        false
    }

    /// How tfprof counts this format, if it reads it.
    fn tfprof(&self) -> Option<TfprofFormula> {
        None
    }
}

/// Takes a node, the number of its control inputs, and whether tfprof's first version is meant.
pub type TfprofFormula = fn(&Args, usize, bool) -> Result<Count, String>;

pub struct Gradient {
    pub node: NodeId,
    /// The node of the same body that it differentiates, if the file tells.
    pub of: Option<NodeId>,
}

/// A node of a finished profile.
pub struct Named<'n, 'a> {
    pub name: &'n str,
    pub is_gradient: bool,
    /// Whether a name is that of another node, which is neither a weight nor a loop.
    pub is_op: &'a dyn Fn(&str) -> bool,
}

impl<'n> Named<'n, '_> {
    /// The name up to its last slash, or all of it.
    pub fn scope(&self) -> &'n str {
        self.name.rsplit_once('/').map_or(self.name, |(scope, _)| scope)
    }
}

impl std::fmt::Debug for dyn Dialect {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(self.name())
    }
}

/// A graph with the dialects that its bodies name.
#[derive(Clone, Copy)]
pub struct Program<'g> {
    pub graph: &'g Graph,
    pub dialects: &'static [&'static dyn Dialect],
}

impl Program<'_> {
    pub fn dialect(self, body: &Body) -> &'static dyn Dialect {
        let named = self.dialects.iter().find(|dialect| dialect.name() == body.dialect);
        *named.expect("every loader names a listed dialect")
    }

    /// The rule for each of a body's op types.
    pub fn ops(self, body: &Body) -> Vec<&'static Op> {
        let dialect = self.dialect(body);
        let resolve = |name| match name {
            ARGUMENT_OP => &builtin::ARGUMENT,
            OMITTED_OP => &builtin::OMITTED,
            _ if self.graph.functions.contains_key(name) => &builtin::CALL,
            _ => dialect.op(body, name),
        };
        body.ops.iter().map(resolve).collect()
    }
}
