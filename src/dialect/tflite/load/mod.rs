//! A `.tflite` file to a graph. The subgraphs of all signatures make up the main body, and those that an operator
//! calls are functions.

mod custom;
mod model;
mod naming;
mod nodes;
pub(super) mod opcodes;
mod options;
mod outputs;
mod signatures;
mod sources;
mod subgraph;
mod tensor;
mod variables;

use indexmap::IndexMap;

use super::NAME;
use crate::base::error::Result;
use crate::dialect::format::{Format, Found, Loaded, Rank};
use crate::graph::{ARGUMENT_OP, Declarations, Function, Graph, LazyFunction};
use crate::read::flatbuffer::{Flatbuffer, damaged};
use model::Model;
use nodes::{NodeWriter, Target};
use subgraph::Subgraph;
use variables::Variables;

pub const FORMAT: Format = Format {
    kinds: "TensorFlow Lite's .tflite files",
    recognises: |bytes| bytes.get(4..8) == Some(b"TFL3"),
    load: |request| Ok(Loaded::graph("TensorFlow Lite model", read(&request.source)?)),
    find: |folder| Found::new(Rank::Graph, folder.files_ending(&[".tflite", ".lite"])),
    resolve: |_| None,
    named_files: |bytes| model::external_files(&Flatbuffer::new(bytes)).unwrap_or_default(),
};

struct Loader<'a> {
    model: &'a Model<'a>,
    subgraphs: &'a [Subgraph<'a>],
    variables: Variables<'a>,
    /// Whether the file's writer tells an unknown rank from a scalar.
    marks_ranks: bool,
    marks_dynamic_sizes: bool,
    /// By subgraph: whether an operator calls it.
    is_called: Vec<bool>,
    /// The called subgraphs that have no function yet.
    pending: Vec<usize>,
}

fn read(bytes: &[u8]) -> Result<Graph> {
    let file = Flatbuffer::new(bytes);
    let model = Model::read(&file)?;
    let mut subgraphs = Vec::new();
    for (index, table) in model.subgraphs.iter().enumerate() {
        subgraphs.push(in_subgraph(index, table.and_then(|table| Subgraph::read(&model, table, index)))?);
    }
    let mut loader = Loader::new(&model, &subgraphs);
    let mut main = Target::default();
    let signatures = loader.add_signatures(&mut main)?;
    let mut functions = IndexMap::default();
    while let Some(index) = loader.pending.pop() {
        let function = in_subgraph(index, loader.function(index))?;
        functions.insert(function_name(index), LazyFunction::new(Box::new(|| Ok(function))));
    }
    Ok(Graph {
        main: main.body.finish(NAME, 0)?,
        functions,
        declared: Declarations { signatures, runs_signature: true, ..Declarations::default() },
    })
}

fn in_subgraph<T>(index: usize, result: Result<T>) -> Result<T> {
    result.map_err(|error| error.at(format!("subgraph {index}")))
}

/// In brackets, so that it is no op's name.
fn function_name(subgraph: usize) -> String {
    format!("(subgraph {subgraph})")
}

impl<'a> Loader<'a> {
    fn new(model: &'a Model<'a>, subgraphs: &'a [Subgraph<'a>]) -> Self {
        let tensors = || subgraphs.iter().flat_map(|subgraph| &subgraph.tensors);
        Self {
            model,
            subgraphs,
            variables: Variables::find(subgraphs),
            marks_ranks: tensors().any(|tensor| tensor.marks_rank),
            marks_dynamic_sizes: tensors().any(|tensor| tensor.marks_rank || tensor.has_signature),
            is_called: vec![false; subgraphs.len()],
            pending: Vec::new(),
        }
    }

    fn subgraph(&self, index: usize) -> Result<&'a Subgraph<'a>> {
        self.subgraphs.get(index).ok_or_else(|| damaged(format!("there is no subgraph {index}")))
    }

    /// The name of the function that a subgraph becomes.
    fn call(&mut self, index: usize) -> Result<String> {
        self.subgraph(index)?;
        if !std::mem::replace(&mut self.is_called[index], true) {
            self.pending.push(index);
        }
        Ok(function_name(index))
    }

    fn function(&mut self, index: usize) -> Result<Function> {
        let (subgraph, mut target) = (self.subgraph(index)?, Target { is_function: true, ..Target::default() });
        let mut writer = NodeWriter::new(self, &mut target, subgraph);
        let effects = writer.write(ARGUMENT_OP)?.collect();
        let results = subgraph.outputs.iter().map(|&tensor| writer.result(tensor)).collect::<Result<_>>()?;
        Ok(Function { body: target.body.finish(NAME, 0)?, arguments: subgraph.inputs.len(), results, effects })
    }
}
