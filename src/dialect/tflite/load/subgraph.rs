//! A subgraph as the file has it, with every index checked.

use std::fmt::Display;

use smallvec::SmallVec;

use super::model::Model;
use super::opcodes::Opcode;
use super::options;
use super::tensor::Tensor;
use crate::base::error::{Error, Result, bail};
use crate::base::limits;
use crate::dialect::tflite::ops;
use crate::graph::Attr;
use crate::op::Role;
use crate::read::flatbuffer::{Numbers, Table, damaged};

const TENSORS: usize = 0;
/// The next two are the same in an operator.
const INPUTS: usize = 1;
const OUTPUTS: usize = 2;
const OPERATORS: usize = 3;

/// Of an operator.
const OPCODE: usize = 0;
const CUSTOM_OPTIONS: usize = 5;
const CUSTOM_OPTIONS_OFFSET: usize = 9;
const CUSTOM_OPTIONS_SIZE: usize = 10;

const UNPACKING: [&str; 2] = ["DEQUANTIZE", "DENSIFY"];

/// Indices of tensors. One that is left out is `None`.
pub type Operands = SmallVec<[Option<usize>; 4]>;

pub struct Subgraph<'a> {
    index: usize,
    pub tensors: Vec<Tensor<'a>>,
    pub inputs: Vec<usize>,
    pub outputs: Vec<usize>,
    /// In the order that they run.
    pub operators: Vec<Operator<'a>>,
}

pub struct Operator<'a> {
    pub code: &'a Opcode<'a>,
    pub inputs: Operands,
    pub outputs: Operands,
    pub options: Vec<(&'static str, Attr)>,
    pub custom_options: &'a [u8],
}

impl<'a> Subgraph<'a> {
    pub fn read(model: &'a Model<'a>, table: Table<'a>, index: usize) -> Result<Self> {
        let (tensors, operators) = (table.tables(TENSORS)?, table.tables(OPERATORS)?);
        if tensors.len().max(operators.len()) > limits::NODES {
            bail!(past limit "it has more than {} tensors or operators", limits::NODES);
        }
        let count = tensors.len();
        let listed =
            |field| -> Result<_> { Ok(operands(table.numbers(field)?, count)?.into_iter().flatten().collect()) };
        let mut subgraph = Self {
            index,
            tensors: Vec::new(),
            inputs: listed(INPUTS)?,
            outputs: listed(OUTPUTS)?,
            operators: Vec::new(),
        };
        for (index, tensor) in tensors.iter().enumerate() {
            let tensor = tensor.and_then(Tensor::read);
            subgraph.tensors.push(tensor.map_err(|error| error.at(format!("tensor {index}")))?);
        }
        for (index, operator) in operators.iter().enumerate() {
            let operator = operator.and_then(|table| Operator::read(model, table, count));
            subgraph.operators.push(operator.map_err(|error| error.at(format!("operator {index}")))?);
        }
        // Each operator's node gets a copy of its outputs' names, and many may write one tensor.
        let written = subgraph.operators.iter().flat_map(|operator| &operator.outputs);
        model.file.spend(written.map(|&output| subgraph.name(output).len()).sum())?;
        subgraph.mark_uses();
        Ok(subgraph)
    }

    fn mark_uses(&mut self) {
        self.outputs.iter().for_each(|&index| self.tensors[index].is_read = true);
        for operator in &self.operators {
            operator.inputs.iter().flatten().for_each(|&index| self.tensors[index].is_read = true);
            for &index in operator.outputs.iter().flatten() {
                self.tensors[index].is_computed = true;
                self.tensors[index].unpacks = operator.input(0).filter(|_| UNPACKING.contains(&operator.name()));
            }
        }
    }

    /// Empty for a tensor that is left out.
    pub fn name(&self, tensor: Option<usize>) -> &'a str {
        tensor.map_or("", |index| self.tensors[index].name)
    }

    /// Orders the tensors of all subgraphs.
    pub fn number_of(&self, tensor: usize) -> i64 {
        (self.index * limits::NODES + tensor) as i64
    }

    /// The constant that a tensor is, or is unpacked from.
    pub fn stored_source(&self, tensor: Option<usize>) -> Option<usize> {
        let sources = std::iter::successors(tensor, |&index| self.tensors[index].unpacks);
        sources.take(1 + UNPACKING.len()).find(|&index| !self.tensors[index].is_computed)
    }
}

impl<'a> Operator<'a> {
    fn read(model: &'a Model<'a>, table: Table<'a>, tensors: usize) -> Result<Self> {
        let index = table.number::<u32>(OPCODE)? as usize;
        let code = model.opcodes.get(index).ok_or_else(|| damaged(format!("there is no operator code {index}")))?;
        let outputs = operands(table.numbers(OUTPUTS)?, tensors)?;
        if outputs.len() > limits::OUTPUTS_PER_NODE {
            bail!(past limit "it has more than {} outputs", limits::OUTPUTS_PER_NODE);
        }
        let outside = model.outside(table.number(CUSTOM_OPTIONS_OFFSET)?, table.number(CUSTOM_OPTIONS_SIZE)?)?;
        let mut inputs = operands(table.numbers(INPUTS)?, tensors)?;
        // The engine takes the first input of a lookup for its table.
        if code.name == "EMBEDDING_LOOKUP" {
            inputs.reverse();
        }
        let custom_options = outside.map_or_else(|| table.blob(CUSTOM_OPTIONS, 1), Ok)?;
        // Only a TensorFlow op's options are read through; others may be a whole compiled model.
        if ops::find(&code.name).role == Role::Call {
            model.file.spend(custom_options.len())?;
        }
        Ok(Self { code, inputs, outputs, options: options::read(table)?, custom_options })
    }

    pub fn name(&self) -> &'a str {
        if self.code.name == "LSTM" && self.int("is_basic") != 0 { "BASIC_LSTM" } else { &self.code.name }
    }

    pub fn input(&self, slot: usize) -> Option<usize> {
        *self.inputs.get(slot)?
    }

    pub fn output(&self, slot: usize) -> Option<usize> {
        *self.outputs.get(slot)?
    }

    pub fn option(&self, key: &str) -> Option<&Attr> {
        self.options.iter().find(|option| option.0 == key).map(|option| &option.1)
    }

    /// For an option whose default is 0.
    fn int(&self, key: &str) -> i64 {
        if let Some(&Attr::Int(value)) = self.option(key) { value } else { 0 }
    }

    /// The subgraphs that it runs in a step, in the order that the engine takes them.
    pub fn callees(&self) -> Vec<usize> {
        let keys: &[&str] = match (self.name(), self.option("branches")) {
            ("STABLEHLO_CASE", Some(Attr::Ints(branches))) => return branches.iter().map(|&at| at as usize).collect(),
            ("IF", _) => &["else", "then"],
            ("WHILE" | "STABLEHLO_WHILE", _) => &["condition", "body"],
            ("CALL" | "STABLEHLO_COMPOSITE", _) => &["body"],
            _ => &[],
        };
        keys.iter().map(|key| self.int(key) as usize).collect()
    }
}

pub fn no_tensor(index: impl Display, tensors: usize) -> Error {
    damaged(format!("there is no tensor {index} among the {tensors}"))
}

fn operands(indices: Numbers<i32>, tensors: usize) -> Result<Operands> {
    let checked = |index: i32| match usize::try_from(index) {
        Ok(index) if index < tensors => Ok(Some(index)),
        _ if index == -1 => Ok(None),
        _ => Err(no_tensor(index, tensors)),
    };
    indices.iter().map(checked).collect()
}
