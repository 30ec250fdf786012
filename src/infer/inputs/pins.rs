//! The shapes that `--input` gives.

use std::cell::Cell;
use std::collections::BTreeMap;

use foldhash::HashMap;

use crate::base::error::{Result, bail, quoted};
use crate::base::limits;
use crate::graph::{Body, split_port};
use crate::infer::selection::Selection;
use crate::profile::settings::Settings;
use crate::size::Dim;
use crate::tensor::Shape;

pub struct Pin {
    asked_as: String,
    pub shape: Shape,
    is_used: Cell<bool>,
}

/// By node name and output.
#[derive(Default)]
pub struct Pins(HashMap<String, BTreeMap<u32, Pin>>);

pub fn checked_size(value: u64, option: &str) -> Result<i64> {
    i64::try_from(value).or_else(|_| bail!("{option}: the size {value} is too large; the limit is 2^63 − 1"))
}

impl Pins {
    pub fn new(main: &Body, selection: &Selection, settings: &Settings) -> Result<Self> {
        let mut pins = Self::default();
        for (name, sizes) in &settings.inputs {
            let (node, index) = match selection.input_named(name).or_else(|| main.find_tensor(name)) {
                Some(port) => (main.name(port.node), port.index),
                None => split_port(name),
            };
            let size = |size: &Option<u64>| size.map_or(Ok(-1), |size| checked_size(size, "--input"));
            let shape = Shape::declared(sizes.iter().map(size).collect::<Result<Vec<i64>>>()?);
            let pin = Pin { asked_as: name.clone(), shape, is_used: Cell::new(false) };
            pins.0.entry(node.to_owned()).or_default().insert(index, pin);
        }
        Ok(pins)
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn has(&self, node: &str) -> bool {
        self.0.contains_key(node)
    }

    pub fn nodes(&self) -> impl Iterator<Item = &str> {
        self.0.keys().map(String::as_str)
    }

    /// The pin on an output, which thereby counts as used.
    pub fn claim(&self, node: Option<&str>, index: u32) -> Option<&Pin> {
        let pin = self.0.get(node?)?.get(&index)?;
        pin.is_used.set(true);
        Some(pin)
    }

    /// How many outputs of a node the pins speak of.
    pub fn outputs_of(&self, node: &str) -> usize {
        let last = self.0.get(node).and_then(|pins| pins.keys().last());
        last.map_or(0, |&last| last as usize + 1).min(limits::OUTPUTS_PER_NODE)
    }

    pub fn first_unused(&self) -> Option<&str> {
        let unused = self.0.values().flat_map(BTreeMap::values).filter(|pin| !pin.is_used.get());
        unused.map(|pin| pin.asked_as.as_str()).min()
    }
}

impl Pin {
    /// The shape that a tensor has under this pin. A size that the pin leaves open keeps the name that it has.
    pub fn over(&self, shape: &Shape) -> Result<Shape> {
        let (Some(own), Some(pinned)) = (shape.dims(), self.shape.dims()) else { return Ok(self.shape.clone()) };
        if own.len() != pinned.len() {
            let (name, pinned) = (quoted(&self.asked_as), &self.shape);
            bail!("--input {name}: the shape is {shape}, so {pinned} has the wrong number of sizes");
        }
        let size = |(&own, &pinned): (&Dim, &Dim)| if own.is_symbolic() { pinned.or(own) } else { pinned };
        Ok(own.iter().zip(pinned).map(size).collect())
    }
}
