//! A file of StableHLO bytecode as a model.

use super::attrs::as_attr;
use super::builder::Builder;
use super::entry::Entry;
use super::functions::Functions;
use super::{tagged, version, weights};
use crate::base::edges::Port;
use crate::base::error::{Error, Result, bail, listed};
use crate::base::limits;
use crate::dialect::format::{Format, Found, Loaded, Rank, Request};
use crate::dialect::hlo::keys;
use crate::dialect::hlo::layers::EXPORT_CALL;
use crate::graph::{Declaration, Declarations, Graph, Signature};
use crate::read::flatbuffer::Flatbuffer;
use crate::read::mlir::{self, Header, Module};
use crate::tensor::Fact;

pub const FORMAT: Format = Format {
    kinds: "StableHLO bytecode and the files of jax.export",
    recognises: |bytes| bytecode(bytes, &Flatbuffer::new(bytes)).is_some(),
    load,
    find: |folder| Found::new(Rank::Graph, folder.files_ending(&[".mlirbc", ".mlir.bc"])),
    resolve: |_| None,
    named_files: |_| Vec::new(),
};

/// An argument of the main function.
pub struct Parameter {
    /// Its place among all the function's arguments.
    pub position: usize,
    /// As in `variables/params/Dense_0/kernel`.
    pub name: String,
    pub fact: Fact,
}

/// The module that a file is, or that it holds as the flatbuffer that JAX's `Exported.serialize` writes.
fn bytecode<'a>(file: &'a [u8], buffer: &'a Flatbuffer) -> Option<&'a [u8]> {
    const MODULE_FIELD: usize = 13;
    if mlir::is_bytecode(file) {
        return Some(file);
    }
    buffer.root().ok()?.bytes(MODULE_FIELD).ok().filter(|module| mlir::is_bytecode(module))
}

fn load(request: &Request) -> Result<Loaded> {
    let buffer = Flatbuffer::new(&request.source);
    let bytes = bytecode(&request.source, &buffer).unwrap_or_default();
    let newer_op = version::newer_op(&Header::read(bytes)?);
    read(bytes, newer_op.as_deref(), request.tags).map_err(|error| {
        match newer_op.as_deref().and_then(version::why_unread) {
            Some((cause, _)) => Error::new(format!("{cause}; update graphprof")),
            None => error,
        }
    })
}

fn read(bytes: &[u8], newer_op: Option<&str>, tags: &[String]) -> Result<Loaded> {
    let module = Module::read(bytes)?;
    let Some(mut functions) = Functions::new(&module, 0)? else {
        bail!("this MLIR bytecode is not StableHLO's portable form; {}", version::SERIALIZE);
    };
    let entry = Entry::new(&mut functions, false)?;
    let parameters = parameters(&functions, &entry)?;
    let are_weights = match tags {
        [] => weights::among(&parameters, entry.function.get()?),
        _ => tagged::among(&parameters, tags)?,
    };
    let mut builder = Builder::default();
    let (mut inputs, mut outputs) = (Vec::new(), Vec::new());
    let mut passed = Vec::new();
    for (parameter, &is_weight) in parameters.iter().zip(&are_weights) {
        let port = add_parameter(&mut builder, parameter, is_weight)?;
        let name = builder.body.names.get(port.node);
        inputs.extend((!is_weight).then(|| (name.into(), name.into())));
        passed.push(port);
    }
    let results = entry.call(&mut functions, &mut builder, &passed, newer_op)?;
    let effects = builder.effects.clone();
    for result in results {
        let node = builder.add("result", "stablehlo.return", &[result], &[])?;
        let name = builder.body.names.get(node);
        outputs.push((name.into(), name.into()));
    }
    if outputs.is_empty() {
        bail!("the module's main function returns no tensor, so there is no step to count");
    }
    let signature = Signature { name: functions.entry_name()?.into(), inputs, outputs, effects };
    let declared = Declarations { signatures: vec![signature], runs_signature: true, ..Declarations::default() };
    let graph = Graph { main: builder.finish(0, Vec::new())?.body, functions: Default::default(), declared };
    let choices = Vec::from_iter(guess(&parameters, &are_weights).filter(|_| tags.is_empty()));
    Ok(Loaded { choices, takes_tags: true, ..Loaded::graph("StableHLO", graph) })
}

fn add_parameter(builder: &mut Builder, parameter: &Parameter, is_weight: bool) -> Result<Port> {
    let declared = builder.body.add_attr("value", as_attr(parameter.fact.clone()));
    let op = if is_weight { keys::WEIGHT_OP } else { keys::INPUT_OP };
    let node = builder.add(&parameter.name, op, &[], &[declared])?;
    if is_weight {
        let class = weights::class(&parameter.name);
        builder.body.weights.insert(node, Declaration { class, ..Declaration::default() });
    }
    Ok(Port::new(node, 0))
}

/// An export with open sizes names only the arguments of its inner function, which end with those of the outer.
fn parameters(functions: &Functions, entry: &Entry) -> Result<Vec<Parameter>> {
    let outer = &functions.region(functions.entry_name()?)?.arguments;
    let inner = functions.region(EXPORT_CALL).map_or(outer, |region| &region.arguments);
    let mut parameters = Vec::new();
    for (position, fact) in entry.parameters() {
        let named = (inner.len() + position).checked_sub(outer.len()).and_then(|at| inner[at].location);
        let location = named.map_or(Ok(""), |id| functions.module.location_name(id))?;
        let name = Some(path(location)).filter(|name| !name.is_empty()).unwrap_or_else(|| format!("arg{position}"));
        parameters.push(Parameter { position, name, fact: fact.clone() });
    }
    Ok(parameters)
}

/// `state/params/0/kernel` for `state.params[0]['kernel']`.
fn path(location: &str) -> String {
    let location = &location[..location.floor_char_boundary(limits::MODULE_NAME)];
    let keys = location.split(['[', ']', '\'', '"', '.', '/', ':']).filter(|key| !key.is_empty());
    keys.collect::<Vec<_>>().join("/")
}

fn guess(parameters: &[Parameter], are_weights: &[bool]) -> Option<String> {
    let weights = parameters.iter().zip(are_weights).filter(|(_, is_weight)| **is_weight);
    let roots = weights::roots(weights.map(|(parameter, _)| parameter));
    let taken = match &roots[..] {
        [] if parameters.len() < 2 => return None,
        [] => "none of the arguments".into(),
        _ => format!("the arguments {}", listed(&roots)),
    };
    Some(format!("the file does not mark its weights, which are taken to be {taken}; --tags names others"))
}
