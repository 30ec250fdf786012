//! The second copy of a model that `import_meta_graph` leaves in a graph that was already built.

use foldhash::HashSet;

use crate::base::edges::NodeId;
use crate::base::names::without_number;
use crate::dialect::tf::ops;
use crate::graph::Body;
use crate::op::Role;
use crate::tensor::Shape;

/// Scripts often build a model and then call `import_meta_graph` to restore it. That adds a second model under
/// numbered names, which nothing runs, and which the collections leave out.
pub fn imported_copies(body: &Body) -> Vec<NodeId> {
    let likeness = |node| (stem(body.name(node)), body.attrs(node).shapes("shape").first().map(Shape::to_string));
    if body.weights.is_empty() {
        return Vec::new();
    }
    let makes_variable: Vec<bool> = body.ops.iter().map(|op| ops::find(op).role == Role::Variable).collect();
    let variables = body.edges.nodes().filter(|&node| makes_variable[body.op_id(node) as usize]);
    let mut unlisted: Vec<NodeId> = variables.filter(|node| !body.weights.contains_key(node)).collect();
    if !unlisted.is_empty() {
        let listed: HashSet<_> = body.weights.keys().map(|&node| likeness(node)).collect();
        unlisted.retain(|&node| stem(body.name(node)) != body.name(node) && listed.contains(&likeness(node)));
    }
    // One alone may be a variable that was kept out of the collections on purpose.
    if unlisted.len() > 1 { unlisted } else { Vec::new() }
}

/// Each import adds a number.
fn stem(mut name: &str) -> &str {
    while without_number(name) != name {
        name = without_number(name);
    }
    name
}
