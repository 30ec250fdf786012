//! Functions that a model applies outside any layer: those of `keras.ops`, and TensorFlow's in Keras 2.
//!
//! A node's op is the function's name in lower case, without its module.

use super::draft::Inputs;
use super::function::Function;
use super::{Builder, Outputs, Site};
use crate::base::error::Result;
use crate::dialect::keras::ops::{self, parameters};
use crate::graph::Attr;

/// Without an axis, TensorFlow's functions of these names take the first, where those of Keras flatten the tensor.
const ALONG_FIRST_AXIS: [&str; 4] = ["argmax", "argmin", "cumsum", "cumprod"];

impl Builder {
    pub(super) fn operation(&mut self, site: Site) -> Result<Outputs> {
        let mut function = Function::of(site);
        self.keep_loose(site)?;
        if ["get_item", "getitem"].contains(&&*function.name)
            && let (Some(x), Some(key)) = (function.argument(0, "x"), function.argument(1, "key|slice_spec"))
            && let Some(port) = self.subscript(site, &x, &key)?
        {
            return Ok(port.into());
        }
        if ops::find(&function.name).is_none() {
            return Ok(self.without_rule(site, &function.name)?.into());
        }
        let parameters = parameters::of(&function.name);
        let operands = function.operands(parameters);
        // The rule knows nothing of a setting that is a tensor. And Keras 2 fails to write those of `tf.einsum`.
        let taken: usize = operands.iter().flatten().map(|operand| operand.tensors().len()).sum();
        if taken == 0 || taken < site.arguments.tensors().len() {
            return Ok(self.without_rule(site, &format!("dynamic_{}", function.name))?.into());
        }
        let mut inputs = Inputs::new();
        for operand in &operands {
            inputs.push(operand.as_ref().map(|operand| self.operand(site, operand)).transpose()?.flatten());
        }
        function.name_settings(parameters);
        let has_axis = function.attrs.iter().any(|(key, _)| **key == *"axis");
        if site.layer.class == "TFOpLambda" && !has_axis && ALONG_FIRST_AXIS.contains(&&*function.name) {
            function.attrs.push(("axis".into(), Attr::Int(0)));
        }
        Ok(self.draft.add(site.node(&function.name, inputs, function.attrs))?.into())
    }
}
