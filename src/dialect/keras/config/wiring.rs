//! Which calls a model makes, in an order in which each follows those that it reads.

use foldhash::HashMap;
use serde_json::Value;

use super::argument::{Argument, Arguments, Reference};
use super::json::items;
use super::{Form, Layer};
use crate::base::error::{Error, Result, bail, quoted};

pub struct Call<'j> {
    /// Its place among the model's layers.
    pub layer: usize,
    pub arguments: Arguments<'j>,
}

/// A functional model's graph. Each reference in it gives a place in `calls`.
pub struct Wiring<'j> {
    pub calls: Vec<Call<'j>>,
    /// The places in `calls`, in running order.
    pub order: Vec<usize>,
    pub inputs: Argument<'j>,
    pub outputs: Argument<'j>,
}

/// One layer's calls.
struct Calls {
    first: usize,
    count: usize,
    is_model: bool,
    is_sequential: bool,
}

impl<'j> Wiring<'j> {
    pub fn read(config: &'j Value, layers: &[Layer<'j>]) -> Result<Self> {
        let places: HashMap<&str, usize> = layers.iter().enumerate().map(|(at, layer)| (layer.name, at)).collect();
        let is_layer = |name: &str| places.contains_key(name);
        let (mut calls, mut by_layer) = (Vec::new(), HashMap::default());
        for (at, layer) in layers.iter().enumerate() {
            let first = calls.len();
            let nodes = items(&layer.entry["inbound_nodes"]);
            calls.extend(nodes.iter().map(|node| Call { layer: at, arguments: Arguments::read(node, &is_layer) }));
            if nodes.is_empty() && matches!(layer.form, Form::Input) {
                calls.push(Call { layer: at, arguments: Arguments::default() });
            }
            let is_sequential = matches!(layer.form, Form::Sequential);
            let is_model = layer.is_model();
            by_layer.insert(layer.name, Calls { first, count: calls.len() - first, is_model, is_sequential });
        }
        let [inputs, outputs] = ["input_layers", "output_layers"].map(|key| Argument::read(&config[key], &is_layer));
        let mut wiring = Self { calls, order: Vec::new(), inputs, outputs };
        wiring.resolve(&by_layer)?;
        wiring.sort(layers)?;
        Ok(wiring)
    }

    /// A nested model's own graph counts as its call 0 in some versions, and in some places only.
    fn resolve(&mut self, by_layer: &HashMap<&str, Calls>) -> Result<()> {
        let mut references: Vec<&mut Reference> =
            self.calls.iter_mut().flat_map(|call| call.arguments.tensors_mut()).collect();
        let is_keras_3 = references.iter().any(|reference| reference.recorded.is_some());
        self.inputs.tensors_mut(&mut references);
        self.outputs.tensors_mut(&mut references);
        let counted_from_0: foldhash::HashSet<&str> =
            references.iter().filter(|reference| reference.call == 0).map(|reference| reference.layer).collect();
        for reference in references {
            let missing = || {
                let layer = quoted(reference.layer);
                Error::new(format!("the config lacks call {} of layer {layer}; save the model again", reference.call))
            };
            let calls = by_layer.get(reference.layer).ok_or_else(missing)?;
            let skips_one = match is_keras_3 {
                true => reference.recorded.is_none() && !calls.is_sequential,
                false => !counted_from_0.contains(reference.layer),
            };
            let call = match calls.count {
                1 => 0,
                _ => reference.call.saturating_sub(usize::from(calls.is_model && skips_one)),
            };
            if call >= calls.count {
                return Err(missing());
            }
            reference.call = calls.first + call;
        }
        Ok(())
    }

    fn sort(&mut self, layers: &[Layer]) -> Result<()> {
        #[derive(Clone, Copy, PartialEq)]
        enum State {
            New,
            Waiting,
            Done,
        }
        let mut states = vec![State::New; self.calls.len()];
        let mut pending: Vec<(usize, bool)> = (0..self.calls.len()).rev().map(|call| (call, false)).collect();
        while let Some((call, is_ready)) = pending.pop() {
            match states[call] {
                State::Done => {}
                State::Waiting if is_ready => {
                    states[call] = State::Done;
                    self.order.push(call);
                }
                State::Waiting => {
                    let name = quoted(layers[self.calls[call].layer].name);
                    bail!("layer {name} reads its own output; the config was edited, so save the model again");
                }
                State::New => {
                    states[call] = State::Waiting;
                    pending.push((call, true));
                    pending.extend(self.calls[call].arguments.tensors().iter().rev().map(|read| (read.call, false)));
                }
            }
        }
        Ok(())
    }
}
