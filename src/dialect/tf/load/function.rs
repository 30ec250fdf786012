//! A FunctionDef, whose nodes name each other's outputs where a graph's number them.

use foldhash::HashMap;

use super::library::{Library, signature};
use super::nodes::NodeReader;
use crate::base::edges::{NodeId, Port};
use crate::base::error::{Result, bail, quoted};
use crate::dialect::tf::proto::schema::{function_def, function_signature, named, string_entry};
use crate::dialect::tf::{NAME, ops};
use crate::graph::{ARGUMENT_OP, Body, Function};
use crate::read::wire;

/// Functions came after every change that a graph's version tells of.
const VERSION: i64 = i64::MAX;

pub fn read(message: &[u8], library: &Library) -> Result<Function> {
    let input_arg = argument_names(message, function_signature::INPUT_ARG)?;
    let output_arg = argument_names(message, function_signature::OUTPUT_ARG)?;
    let returned = entries(message, function_def::RET)?;
    let mut nodes = NodeReader::default();
    nodes.body.reserve(input_arg.len() + wire::repeated(message, function_def::NODE_DEF).count());
    define_arguments(&mut nodes, &input_arg)?;
    for node in wire::repeated(message, function_def::NODE_DEF) {
        nodes.read(node?)?;
    }
    let named_results = named_results(&mut nodes, &output_arg, &returned)?;
    let effects = entries(message, function_def::CONTROL_RET)?;
    let effects = effects.iter().map(|(_, node)| nodes.body.names.intern(node)).collect();
    let mut body = nodes.body.finish(NAME, VERSION)?;

    let mut outputs = Outputs { library, guessed: HashMap::default() };
    for input in nodes.named_inputs {
        let port = body.edges.inputs(input.reader)[input.slot];
        body.edges.inputs_mut(input.reader)[input.slot] = outputs.resolve(&body, port, input.argument)?;
    }
    let mut results = Vec::new();
    for (port, argument) in named_results {
        results.push(argument.map_or(Ok(port), |argument| outputs.resolve(&body, port, argument))?);
    }
    Ok(Function { body, arguments: input_arg.len(), results, effects })
}

/// The keys and values of a map of strings.
fn entries(message: &[u8], number: u32) -> Result<Vec<(&str, &str)>> {
    let mut entries = Vec::new();
    for entry in wire::repeated(message, number) {
        let entry = entry?;
        entries.push((wire::text(entry, string_entry::KEY)?, wire::text(entry, string_entry::VALUE)?));
    }
    Ok(entries)
}

/// The names of a function's inputs, or of its outputs.
fn argument_names(function: &[u8], number: u32) -> Result<Vec<&str>> {
    wire::repeated(signature(function)?, number).map(|argument| wire::text(argument?, named::NAME)).collect()
}

fn define_arguments(nodes: &mut NodeReader, arguments: &[&str]) -> Result<()> {
    let (op, device) = (nodes.body.ops.intern(ARGUMENT_OP), nodes.body.devices.intern(""));
    for argument in arguments {
        let node = nodes.body.names.intern(argument);
        nodes.body.define(node, op, device, &[])?;
        nodes.body.edges.set(node, &[], &[]);
    }
    Ok(())
}

/// The tensor returned as each output, as [`NodeReader::port`] gives it.
fn named_results<'a>(
    nodes: &mut NodeReader<'a>,
    outputs: &[&str],
    returned: &[(&'a str, &'a str)],
) -> Result<Vec<(Port, Option<&'a str>)>> {
    let tensors: HashMap<&str, &str> = returned.iter().copied().collect();
    let mut results = Vec::new();
    for output in outputs {
        let Some(tensor) = tensors.get(output) else {
            bail!("nothing is returned as {}; export the model again", quoted(output));
        };
        results.push(nodes.port(tensor.as_bytes())?);
    }
    Ok(results)
}

/// Numbers the output arguments that function bodies name.
struct Outputs<'a> {
    library: &'a Library,
    /// For a node of an unknown op: its arguments, as first met.
    guessed: HashMap<NodeId, HashMap<String, u32>>,
}

impl Outputs<'_> {
    fn resolve(&mut self, body: &Body, port: Port, argument: &str) -> Result<Port> {
        let offset = self.declared(body, port.node, argument)?;
        let offset = offset.unwrap_or_else(|| self.guess(body, port.node, argument));
        Ok(Port::new(port.node, offset.saturating_add(port.index)))
    }

    /// The argument's first output, by the function or the op that the node runs.
    fn declared(&self, body: &Body, node: NodeId, argument: &str) -> Result<Option<u32>> {
        if let Some(function) = self.library.get(body.op(node)) {
            let outputs = argument_names(function, function_signature::OUTPUT_ARG)?;
            return Ok(outputs.iter().position(|&output| output == argument).map(|index| index as u32));
        }
        let op = ops::find(body.op(node));
        let is_known = !op.names.is_empty() || !op.cost.is_hidden;
        Ok(is_known.then(|| op.output_offset(argument, body.attrs(node))).flatten())
    }

    fn guess(&mut self, body: &Body, node: NodeId, argument: &str) -> u32 {
        // With several recorded shapes there is no telling which is this argument's, so it gets none of them.
        let recorded = body.attrs(node).shapes("_output_shapes").len() as u32;
        let first_free = if recorded > 1 { recorded } else { 0 };
        let known = self.guessed.entry(node).or_default();
        let next = first_free + known.len() as u32;
        *known.entry(argument.to_owned()).or_insert(next)
    }
}
