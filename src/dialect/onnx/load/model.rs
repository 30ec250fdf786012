//! A model's graph, functions and opsets.

use std::ops::RangeInclusive;
use std::path::Path;

use foldhash::HashMap;

use super::external::External;
use super::literals::Literals;
use super::message::{Attribute, Graph, Node, Reader, Value as Declared};
use crate::base::error::{Result, bail, quoted};
use crate::dialect::onnx::proto::Opset;
use crate::dialect::onnx::proto::schema::{function, model};
use crate::read::source::Source;
use crate::read::wire::{self, Value, damaged, utf8};

/// A later opset may change any op.
pub const OPSETS: RangeInclusive<i64> = 1..=29;

pub struct Model<'a> {
    pub graph: Graph<'a>,
    pub opset: i64,
    functions: HashMap<FunctionName<'a>, Function<'a>>,
    pub external: External<'a>,
    pub literals: Literals,
}

/// The domain, the name and the overload.
pub type FunctionName<'a> = [&'a str; 3];

pub struct Function<'a> {
    pub name: FunctionName<'a>,
    pub graph: Graph<'a>,
    pub defaults: Vec<Attribute<'a>>,
    pub opset: Option<i64>,
    /// Its length in the file.
    pub bytes: usize,
}

impl<'a> Model<'a> {
    pub fn read(source: &'a Source, path: Option<&'a Path>) -> Result<Self> {
        let external = External::beside(path);
        let mut reader = Reader::new(source, &external);
        let (mut graph, mut opsets, mut functions) = (Graph::default(), Vec::new(), HashMap::default());
        let mut is_from_pytorch = false;
        for field in wire::fields(source) {
            match field? {
                (model::PRODUCER_NAME, Value::Bytes(name)) => is_from_pytorch = name == b"pytorch",
                (model::GRAPH, Value::Bytes(bytes)) => graph = reader.graph(bytes)?,
                (model::OPSET_IMPORT, Value::Bytes(bytes)) => opsets.push(wire::decode(bytes)?),
                (model::FUNCTIONS, Value::Bytes(bytes)) => {
                    let function = Function::read(&mut reader, bytes)?;
                    functions.insert(function.name, function);
                }
                _ => {}
            }
        }
        if opsets.is_empty() {
            return Err(damaged("the model names no opset"));
        }
        if graph.outputs.is_empty() {
            bail!("the graph has no outputs; export the model again");
        }
        let opset = standard_opset(&opsets)?.unwrap_or(*OPSETS.end());
        let literals = Literals::of(&graph, is_from_pytorch);
        Ok(Self { graph, opset, functions, external, literals })
    }

    pub fn callee(&self, node: &Node<'a>) -> Option<&Function<'a>> {
        if self.functions.is_empty() { None } else { self.functions.get(&[node.domain, node.op, node.overload]) }
    }
}

impl<'a> Function<'a> {
    fn read(reader: &mut Reader<'a, '_>, message: &'a [u8]) -> Result<Self> {
        let (mut domain, mut name, mut overload) = ("", "", "");
        let (mut graph, mut defaults, mut opsets) = (Graph::default(), Vec::new(), Vec::new());
        for field in wire::fields(message) {
            let (number, Value::Bytes(bytes)) = field? else { continue };
            match number {
                function::NAME => name = utf8(bytes)?,
                function::DOMAIN => domain = utf8(bytes)?,
                function::OVERLOAD => overload = utf8(bytes)?,
                function::INPUT => graph.inputs.push(Declared::untyped(utf8(bytes)?)),
                function::OUTPUT => graph.outputs.push(Declared::untyped(utf8(bytes)?)),
                function::NODE => graph.nodes.push(reader.node(bytes)?),
                function::VALUE_INFO => graph.recorded.push(bytes),
                function::ATTRIBUTE_PROTO => defaults.push(Attribute::read(bytes)?),
                function::OPSET_IMPORT => opsets.push(wire::decode(bytes)?),
                _ => {}
            }
        }
        let opset = standard_opset(&opsets).map_err(|error| error.at(format!("function {}", quoted(name))))?;
        Ok(Self { name: [domain, name, overload], graph, defaults, opset, bytes: message.len() })
    }
}

/// The version of `ai.onnx`. Ops of the other domains have kept their meaning from version to version.
fn standard_opset(opsets: &[Opset]) -> Result<Option<i64>> {
    let is_standard = |opset: &&Opset| matches!(opset.domain.as_str(), "" | "ai.onnx");
    let version = opsets.iter().filter(is_standard).map(|opset| opset.version).max();
    let (first, last) = OPSETS.into_inner();
    match version {
        Some(version) if !OPSETS.contains(&version) => bail!(
            "it uses opset {version}, and graphprof knows opsets {first} to {last}; \
             export it for one of those, or convert it with onnx.version_converter"
        ),
        _ => Ok(version),
    }
}
