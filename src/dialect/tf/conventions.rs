//! TensorFlow's answers to what the engine asks.

use std::borrow::Cow;

use foldhash::HashMap;

use super::{NAME, captures, fed, gradients, layers, ops, pipeline};
use crate::base::edges::{Edges, NodeId, Port};
use crate::base::names::without_number;
use crate::graph::{Attr, Body, Graph};
use crate::op::{Args, Catalog, Dialect, Gradient, Named, Op, Program, Role, TfprofFormula};
use crate::size::Dim;
use crate::tensor::{Fact, Scalar, Shape};

/// Later versions of the GraphDef format tell an unknown rank from a scalar.
const LAST_AMBIGUOUS_PRODUCER: i64 = 21;

pub struct TensorFlow;

impl Dialect for TensorFlow {
    fn name(&self) -> &'static str {
        NAME
    }

    fn catalog(&self) -> &'static Catalog {
        &ops::CATALOG
    }

    fn op(&self, _: &Body, name: &str) -> &'static Op {
        ops::find(name)
    }

    fn callees<'g>(&self, body: &'g Body, node: NodeId, role: Role) -> Option<Vec<&'g str>> {
        let attrs = body.attrs(node);
        let named = |keys: &[&str]| keys.iter().map(|key| attrs.text(key)).collect();
        match (role, attrs.get("branches")) {
            (Role::Case, Some(Attr::Functions(names))) => Some(names.iter().map(String::as_str).collect()),
            (Role::If, _) => named(&["else_branch", "then_branch"]),
            (Role::While, _) => named(&["cond", "body"]),
            _ => named(&["f"]),
        }
    }

    /// A tensor that is no scalar is true unless it is empty.
    fn condition(&self, branch: &Args) -> Scalar {
        match branch.shape(0).dims() {
            Some([]) => branch.fact(0).single(),
            Some(dims) => Dim::product(dims).into(),
            None => Scalar::Unknown,
        }
    }

    fn recorded_shapes<'g>(&self, body: &'g Body, node: NodeId) -> &'g [Shape] {
        body.attrs(node).shapes("_output_shapes")
    }

    fn is_empty_shape_unknown(&self, body: &Body) -> bool {
        body.version <= LAST_AMBIGUOUS_PRODUCER
    }

    fn demanded_shape(&self, body: &Body, consumers: &Edges, input: Port) -> Shape {
        fed::Uses::new(body, consumers).demanded_shape(input)
    }

    fn is_batch_size(&self, body: &Body, consumers: &Edges, input: Port) -> bool {
        fed::Uses::new(body, consumers).sizes_a_state(input)
    }

    fn pipeline_batch(&self, graph: &Graph) -> Option<i64> {
        pipeline::batch(graph)
    }

    fn captured_variables(&self, program: Program) -> HashMap<NodeId, Fact> {
        captures::variables(program)
    }

    fn frame<'g>(&self, body: &'g Body, enter: NodeId) -> (&'g str, &'g str) {
        let frame = body.attrs(enter).text("frame_name").unwrap_or_default();
        (frame, frame.trim_end_matches("/while_context").trim_end_matches('/'))
    }

    fn is_wrapper(&self, part: &str) -> bool {
        layers::is_wrapper(part)
    }

    fn gradients(&self, body: &Body) -> Vec<Gradient> {
        gradients::find(body)
    }

    /// A variable's constructor puts its initializer in the variable's own scope.
    fn initializes(&self, body: &Body, assignment: NodeId, variable: NodeId) -> bool {
        let suffix = body.name(assignment).strip_prefix(body.name(variable));
        suffix.is_some_and(|suffix| without_number(suffix) == "/Assign")
    }

    fn layer<'n>(&self, node: &Named<'n, '_>) -> Cow<'n, str> {
        layers::layer(node)
    }

    fn weight_marks(&self) -> &'static dyn crate::op::WeightMarks {
        &super::weight_marks::Marks
    }

    fn is_channels_last(&self, body: &Body, node: NodeId) -> bool {
        ops::is_nhwc(body.op(node), body.attrs(node))
    }

    fn tfprof(&self) -> Option<TfprofFormula> {
        Some(ops::tfprof::flops)
    }
}
