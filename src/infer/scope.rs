//! The names that a called function's nodes go by, chosen to read as layers.

use crate::op::Dialect;

/// Where one call site puts the names of its function's nodes.
#[derive(Clone, Default)]
pub struct Scope {
    /// The prefix for names that lack the call's own scope.
    inner: String,
    /// How much of `inner` is the prefix for names that spell that scope out.
    outer_length: usize,
}

impl Scope {
    pub fn prefix_of(&self, name: &str) -> &str {
        let (outer, call) = self.inner.split_at(self.outer_length);
        let first_scope = call.bytes().position(|byte| byte == b'/').map(|slash| &call[..=slash]);
        if first_scope.is_some_and(|scope| name.starts_with(scope)) { outer } else { &self.inner }
    }

    pub fn qualify(&self, name: &str) -> String {
        [self.prefix_of(name), name].concat()
    }

    /// The scope inside the call node of this name. A wrapper's name adds nothing.
    pub fn enter(&self, call: &str, dialect: &dyn Dialect) -> Self {
        self.enter_unless(call, |part| dialect.is_wrapper(part))
    }

    fn enter_unless(&self, call: &str, is_wrapper: impl Fn(&str) -> bool) -> Self {
        let outer = self.prefix_of(call);
        let own: String = call.split('/').filter(|part| !is_wrapper(part)).flat_map(|part| [part, "/"]).collect();
        if own.is_empty() { self.clone() } else { Self { inner: [outer, &own].concat(), outer_length: outer.len() } }
    }

    /// Whether a node inside could have this name.
    pub fn may_hold(&self, name: &str) -> bool {
        name.starts_with(&self.inner[..self.outer_length])
    }

    pub fn key(&self) -> (String, usize) {
        (self.inner.clone(), self.outer_length)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_read_as_layers() {
        let is_wrapper = |part: &str| part == "call";
        let model = Scope::default().enter_unless("call", is_wrapper).enter_unless("net/call", is_wrapper);
        assert_eq!(model.qualify("dense/MatMul"), "net/dense/MatMul");
        let body = model.enter_unless("gru/while", is_wrapper);
        assert_eq!(body.qualify("gru/while/cell/MatMul"), "net/gru/while/cell/MatMul");
        assert_eq!(body.qualify("MatMul"), "net/gru/while/MatMul");
    }
}
