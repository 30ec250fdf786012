//! Resource variables. A handle says nothing of its tensor, so the ops that read and assign it, in any subgraph, do.

use foldhash::HashMap;

use super::subgraph::{Operator, Subgraph};
use super::tensor::Tensor;
use crate::graph::{Attr, Declaration, Declared};
use crate::tensor::Fact;

/// A container and a name.
type Key<'a> = (&'a str, &'a str);

#[derive(Default)]
struct Variable {
    number: u64,
    tensor: Fact,
    /// Whether some subgraph reads it and leaves it as it is.
    is_ever_constant: bool,
    is_ever_updated: bool,
}

impl Variable {
    /// The first value that is assigned is taken at its word, even if it looks like a scalar.
    fn learn_from(&mut self, value: &Tensor, is_read: bool) {
        let is_first = self.tensor.shape.rank().is_none() && !is_read;
        let shape = if is_first { &value.shape } else { &value.recorded_shape() };
        self.tensor = Fact::new(value.dtype, self.tensor.shape.refined(shape));
    }
}

#[derive(Default)]
pub struct Variables<'a>(HashMap<Key<'a>, Variable>);

impl<'a> Variables<'a> {
    pub fn find(subgraphs: &'a [Subgraph]) -> Self {
        let mut variables = Self::default();
        subgraphs.iter().for_each(|subgraph| variables.add(subgraph));
        variables
    }

    fn add(&mut self, subgraph: &'a Subgraph) {
        let mut handles: HashMap<usize, Key> = HashMap::default();
        let mut accesses: HashMap<Key, (bool, bool)> = HashMap::default();
        for operator in &subgraph.operators {
            let (value, is_read) = match operator.name() {
                "READ_VARIABLE" => (operator.output(0), true),
                "ASSIGN_VARIABLE" => (operator.input(1), false),
                "VAR_HANDLE" => {
                    handles.extend(operator.output(0).map(|handle| (handle, key(operator))));
                    self.entry(key(operator));
                    continue;
                }
                _ => continue,
            };
            let Some((&key, value)) = operator.input(0).and_then(|handle| handles.get(&handle)).zip(value) else {
                continue;
            };
            self.entry(key).learn_from(&subgraph.tensors[value], is_read);
            let (reads, assigns) = accesses.entry(key).or_default();
            *if is_read { reads } else { assigns } = true;
        }
        for (key, (reads, assigns)) in accesses {
            let variable = self.entry(key);
            variable.is_ever_constant |= reads && !assigns;
            variable.is_ever_updated |= reads && assigns;
        }
    }

    fn entry(&mut self, key: Key<'a>) -> &mut Variable {
        let number = self.0.len() as u64;
        self.0.entry(key).or_insert_with(|| Variable { number, ..Variable::default() })
    }

    /// The tensor behind a `VAR_HANDLE`, and what is known of it as a weight.
    pub fn describe(&self, handle: &Operator) -> (Fact, Declaration) {
        let Some(variable) = self.0.get(&key(handle)) else { return Default::default() };
        // What changes whenever it is used is a streaming layer's state or a cache.
        let is_state = variable.is_ever_updated && !variable.is_ever_constant;
        let declaration = Declaration {
            class: is_state.then_some(Declared::Local),
            buffer: Some(1 << 61 | variable.number),
            ..Declaration::default()
        };
        (variable.tensor.clone(), declaration)
    }
}

fn key<'a>(handle: &'a Operator) -> Key<'a> {
    let text = |name| if let Some(Attr::Text(text)) = handle.option(name) { text.as_str() } else { "" };
    (text("container"), text("shared_name"))
}
