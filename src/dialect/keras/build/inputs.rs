//! The inputs of the outermost model.

use serde_json::Value;

use super::draft::Node;
use super::{Builder, attributes};
use crate::base::edges::Port;
use crate::base::error::Result;
use crate::dialect::keras::config::{Form, Layer, json};
use crate::tensor::{DType, Fact, Shape};

impl Builder {
    pub(super) fn inputs(&mut self, model: &Layer) -> Result<Vec<Port>> {
        if let Form::Functional(wiring) = &model.form {
            let layers = wiring.inputs.tensors().into_iter().map(|input| &model.inner[wiring.calls[input.call].layer]);
            return layers.map(|layer| self.input(layer.name, declared_shape(layer), layer.config)).collect();
        }
        let first = model.inner.first().unwrap_or(model);
        let name = if matches!(first.form, Form::Input) { first.name.into() } else { format!("{}_input", first.name) };
        let shapes = match declared_shape(model) {
            Some(shape) => vec![Some(shape)],
            None => attributes::shapes(&model.entry["build_config"]).into_iter().map(Some).collect(),
        };
        let shapes = if shapes.is_empty() { vec![None] } else { shapes };
        shapes.into_iter().map(|shape| self.input(&name, shape, first.config)).collect()
    }

    fn input(&mut self, name: &str, shape: Option<Shape>, config: &Value) -> Result<Port> {
        let dtype = json::compute_dtype(&config["dtype"]).unwrap_or(DType::F32);
        let attrs = attributes::of_source(Fact::new(dtype, shape.unwrap_or_default()));
        self.draft.add(Node {
            name: name.into(),
            layer: name.into(),
            op: "InputLayer".into(),
            attrs,
            ..Node::default()
        })
    }
}

/// A sequential model's input shape is in its own config or in its first layer's, however deep that lies.
fn declared_shape(layer: &Layer) -> Option<Shape> {
    let keys = ["batch_shape", "batch_input_shape", "build_input_shape"];
    let own = keys.into_iter().find_map(|key| json::shape(&layer.config[key]));
    own.or_else(|| declared_shape(layer.inner.first().filter(|_| layer.is_model())?))
}
