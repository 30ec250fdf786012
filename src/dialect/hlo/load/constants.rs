//! The nodes of constants. A fill, which is an array of one repeated float, gets one for each use.

use super::attrs::as_attr;
use super::functions::{Attributes, find, malformed};
use super::nodes::Lowering;
use crate::base::edges::Port;
use crate::base::error::Result;
use crate::base::names::leaf;
use crate::graph::{Attr, Declaration, Declared};
use crate::read::mlir::{Operation, Value};

impl Lowering<'_, '_> {
    /// Equal constants are merged, so the location of one tells nothing.
    pub fn constant(&mut self, operation: &Operation, op: &str, attributes: &Attributes) -> Result<()> {
        let value = find(attributes, "value").map(|id| self.functions.attr("value", id)).transpose()?;
        let (Some(Some(Attr::Tensor(constant))), 1) = (value, operation.result_types.len()) else {
            return Err(malformed("a constant has no value"));
        };
        let fact = &constant.fact;
        if constant.is_repeated && fact.dtype.is_float() && fact.shape.rank() > Some(0) {
            self.functions.fills.insert(operation.first_result, constant.fact);
            return Ok(());
        }
        self.functions.integers.extend(fact.single().int().map(|integer| (operation.first_result, integer)));
        let attr = self.builder.body.add_attr("value", Attr::Tensor(constant));
        let node = self.builder.add("constant", op, &[], &[attr])?;
        self.define_results(operation, node);
        Ok(())
    }

    pub fn fill(&mut self, value: Value) -> Result<Port> {
        let fill = self.functions.fills.get(&value).ok_or_else(|| malformed("an operand is not defined"))?;
        let attr = self.builder.body.add_attr("value", as_attr(fill.clone()));
        Ok(Port::new(self.builder.add("constant", "stablehlo.constant", &[], &[attr])?, 0))
    }

    /// A fill that has the shape of the data already is a literal, as in the series that a special function becomes.
    /// Only at batch 1 can it be a bias or a scale that needed no broadcast.
    pub fn disown_fills(&mut self, operation: &Operation, inputs: &[Port]) -> Result<()> {
        for (value, port) in operation.operands.iter().zip(inputs) {
            let Some(fill) = self.functions.fills.get(value) else { continue };
            let long_axes = fill.shape.dims().unwrap_or_default().iter().filter(|size| !size.is(1)).count();
            let primitive = leaf(self.place.name(self.location(operation)?));
            if long_axes > 1 || !["add", "sub", "mul", "div"].contains(&primitive) {
                let declaration = Declaration { class: Some(Declared::NoWeight), ..Declaration::default() };
                self.builder.body.weights.insert(port.node, declaration);
            }
        }
        Ok(())
    }
}
