//! What a rule may ask of its node.

use std::cell::{OnceCell, RefCell};

use foldhash::HashMap;

use crate::graph::Attrs;
use crate::rules::outcome::contradiction;
use crate::rules::small::{Small, integers_of};
use crate::rules::{Outcome, Stop, axes};
use crate::size::{Count, Dim};
use crate::tensor::{DType, Dims, Fact, List, Shape};

/// The state of TensorArrays and stacks, by [`crate::tensor::Content::Store`] key.
pub type Stores = RefCell<HashMap<u64, List>>;

static UNKNOWN: Fact = Fact::UNKNOWN;

/// Says which input a contradiction is about.
fn of_input<T>(input: usize, outcome: Outcome<T>) -> Outcome<T> {
    match outcome {
        Err(Stop::Contradiction(message)) => contradiction!("at input {input}, {message}"),
        other => other,
    }
}

pub struct Args<'a> {
    pub op: &'a str,
    pub attrs: Attrs<'a>,
    pub inputs: &'a [&'a Fact],
    /// The version of the op set that the node's body is written in, for a format that has them.
    pub version: i64,
    /// How many outputs the graph expects. Known to shape rules only.
    pub wanted: usize,
    /// Known to cost formulas only.
    pub outputs: &'a [Fact],
    /// With the key of a store that this node makes. Known to shape rules only.
    pub stores: Option<(&'a Stores, u64)>,
    /// A missing input or mistyped attribute. Noting it here spares every accessor a `Result`.
    malformed: OnceCell<String>,
}

impl<'a> Args<'a> {
    pub fn new(op: &'a str, attrs: Attrs<'a>, inputs: &'a [&'a Fact], outputs: &'a [Fact]) -> Self {
        Self { op, attrs, inputs, version: 0, wanted: 0, outputs, stores: None, malformed: OnceCell::new() }
    }

    /// A rule's outcome, unless the rule asked for something that the node lacks.
    pub fn checked<T>(&self, outcome: Outcome<T>) -> Outcome<T> {
        self.malformed.get().map_or(outcome, |message| Err(Stop::Contradiction(message.clone())))
    }

    pub(super) fn flag_malformed<T>(&self, message: String, stand_in: T) -> T {
        self.malformed.get_or_init(|| message);
        stand_in
    }

    /// An input that the node may leave out.
    pub fn optional(&self, input: usize) -> Option<&'a Fact> {
        self.inputs.get(input).copied().filter(|fact| !fact.is_omitted())
    }

    pub fn has(&self, input: usize) -> bool {
        self.optional(input).is_some()
    }

    pub fn fact(&self, input: usize) -> &'a Fact {
        self.optional(input).unwrap_or_else(|| self.flag_malformed(format!("input {input} is missing"), &UNKNOWN))
    }

    /// An input, or the variable that it is a handle to.
    pub fn tensor(&self, input: usize) -> &'a Fact {
        self.fact(input).dereferenced()
    }

    pub fn small(&self, input: usize) -> Option<Small<'a>> {
        Small::of(self.optional(input)?)
    }

    pub fn last(&self) -> usize {
        self.inputs.len().saturating_sub(1)
    }

    pub fn shape(&self, input: usize) -> &'a Shape {
        &self.tensor(input).shape
    }

    pub fn like(&self, input: usize) -> Shape {
        self.shape(input).clone()
    }

    pub fn dims(&self, input: usize) -> Outcome<&'a [Dim]> {
        self.shape(input).dims().ok_or(Stop::Unknown)
    }

    /// The sizes of an input that must have this rank.
    pub fn ranked(&self, input: usize, rank: usize) -> Outcome<Dims> {
        of_input(input, axes::ranked(self.shape(input), rank))
    }

    pub fn fixed<const RANK: usize>(&self, input: usize) -> Outcome<[Dim; RANK]> {
        let dims = self.ranked(input, RANK)?;
        Ok(std::array::from_fn(|axis| dims[axis]))
    }

    /// An input's leading sizes, and its last `INNER`.
    pub fn inner<const INNER: usize>(&self, input: usize) -> Outcome<(&'a [Dim], [Dim; INNER])> {
        of_input(input, axes::split_inner(self.dims(input)?))
    }

    /// An input's sizes after the first `skipped`.
    pub fn after(&self, input: usize, skipped: usize) -> Outcome<&'a [Dim]> {
        of_input(input, axes::after(self.dims(input)?, skipped))
    }

    pub fn leading(&self, input: usize) -> Dim {
        self.shape(input).leading().unwrap_or(Dim::UNKNOWN)
    }

    pub fn trailing(&self, input: usize) -> Dim {
        self.shape(input).dims().and_then(|dims| dims.last().copied()).unwrap_or(Dim::UNKNOWN)
    }

    pub fn size(&self, input: usize) -> Count {
        self.shape(input).elements()
    }

    pub fn out(&self, output: usize) -> &'a Shape {
        &Fact::nth(self.outputs, output).shape
    }

    pub fn out_size(&self) -> Count {
        self.out(0).elements()
    }

    pub fn out_dims(&self, output: usize) -> Outcome<&'a [Dim]> {
        self.out(output).dims().ok_or(Stop::Unknown)
    }

    /// The value of an input that holds one integer.
    pub fn scalar(&self, input: usize) -> Dim {
        self.fact(input).single().dim()
    }

    pub fn known_scalar(&self, input: usize) -> Outcome<i64> {
        self.scalar(input).get().ok_or(Stop::Unknown)
    }

    /// The integers that an input holds. Any of them may be unknown, but not how many there are.
    pub fn vector(&self, input: usize) -> Outcome<Dims> {
        integers_of(self.fact(input)).ok_or(Stop::Unknown)
    }

    /// The same for an input that must hold `length` integers.
    pub fn vector_of(&self, input: usize, length: usize) -> Outcome<Dims> {
        match self.vector(input) {
            Ok(values) if values.len() == length => Ok(values),
            Ok(values) => contradiction!("input {input} holds {} values where {length} are needed", values.len()),
            Err(_) => Ok(Dims::from_elem(Dim::UNKNOWN, length)),
        }
    }

    pub fn known_vector(&self, input: usize) -> Outcome<Vec<i64>> {
        self.vector(input)?.iter().map(|value| value.get().ok_or(Stop::Unknown)).collect()
    }

    /// The shape that an input spells out.
    pub fn spelled(&self, input: usize) -> Shape {
        self.vector(input).map_or(Shape::UNKNOWN, Shape::from)
    }

    /// The type of the first float input, or else of the first input.
    pub fn operand_dtype(&self) -> DType {
        let mut types = self.inputs.iter().filter(|input| !input.is_omitted()).map(|input| input.dereferenced().dtype);
        types.clone().find(|dtype| dtype.is_float()).or(types.next()).unwrap_or(DType::F32)
    }
}
