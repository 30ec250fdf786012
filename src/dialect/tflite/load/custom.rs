//! The options of the custom operators that are known, each of which encodes them in its own way.

use super::subgraph::{Operator, Subgraph};
use crate::dialect::tf::embedded;
use crate::dialect::tflite::ops::{self, TENSORFLOW_OPS};
use crate::dialect::tflite::{COMPILED, FLEX};
use crate::graph::{Attr, CALLEES, Function, Nested};
use crate::read::flatbuffer::Number;
use crate::read::flexbuffer::{self, Value};
use crate::tensor::DType;

/// MediaPipe stores the runtime's C structs, which start with these integers.
const WINDOW_FIELDS: [&str; 5] = ["padding", "stride_w", "stride_h", "filter_w", "filter_h"];

/// Longer options are more than settings.
const LONGEST_SETTINGS: usize = 4096;
/// The options that matter name a padding or a layout.
const LONGEST_WORD: usize = 32;

/// Whether an operator may hold weights that are no tensors of the file.
pub fn hides_weights(operator: &Operator) -> bool {
    let is_long = operator.custom_options.len() > LONGEST_SETTINGS;
    COMPILED.contains(&operator.name()) || is_long && ops::find(operator.name()).cost.is_hidden
}

/// `None` if the options are not those of the known op of that name, which anyone may reuse.
pub fn decode<'a>(operator: &Operator<'a>, subgraph: &Subgraph) -> Option<Vec<(&'a str, Attr)>> {
    let (name, options) = (operator.name(), operator.custom_options);
    let arity = [operator.inputs.len(), operator.outputs.len()];
    match name {
        _ if name.starts_with(FLEX) => embedded::from_node_def(node_def(options)?, arity).ok().map(call_of),
        _ if ops::find(name).names == TENSORFLOW_OPS => {
            let attrs = if name.starts_with("TensorList") { element_type(operator, subgraph) } else { map(options)? };
            embedded::from_attrs(name, attrs, arity).ok().map(call_of)
        }
        "TFLite_Detection_PostProcess" => map(options),
        "Convolution2DTransposeBias" => c_struct(options, &WINDOW_FIELDS[..3]),
        "MaxPoolingWithArgmax2D" | "MaxUnpooling2D" => c_struct(options, &WINDOW_FIELDS),
        _ => Some(Vec::new()),
    }
}

fn call_of(function: Function) -> Vec<(&'static str, Attr)> {
    vec![(CALLEES, Attr::Nested(vec![Nested::ready(function)]))]
}

/// A Flex op's options are a list of its name and its NodeDef.
fn node_def(options: &[u8]) -> Option<&[u8]> {
    if let [_, Value::Bytes(node_def), ..] = flexbuffer::list(options)?[..] { Some(node_def) } else { None }
}

/// An op that takes from a list returns its elements last.
fn element_type(operator: &Operator, subgraph: &Subgraph) -> Vec<(&'static str, Attr)> {
    let returned = operator.outputs.iter().flatten().last();
    match returned.map(|&index| subgraph.tensors[index].dtype) {
        None | Some(DType::VARIANT) => Vec::new(),
        Some(dtype) => vec![("element_dtype", Attr::Type(dtype))],
    }
}

fn map(options: &[u8]) -> Option<Vec<(&str, Attr)>> {
    let attr = |value| match value {
        Value::Int(value) => Some(Attr::Int(value)),
        Value::Ints(values) => Some(Attr::Ints(values)),
        Value::Float(value) => Some(Attr::Float(value as f32)),
        Value::Bytes(text) if text.len() <= LONGEST_WORD => Some(Attr::Text(String::from_utf8_lossy(text).into())),
        Value::Bytes(_) | Value::Other => None,
    };
    Some(flexbuffer::map(options)?.into_iter().filter_map(|(key, value)| Some((key, attr(value)?))).collect())
}

fn c_struct(options: &[u8], fields: &[&'static str]) -> Option<Vec<(&'static str, Attr)>> {
    let values = options.get(..fields.len() * i32::SIZE)?.chunks(i32::SIZE).map(|bytes| i64::from(i32::decode(bytes)));
    // The runtime numbers the paddings from 1, and the file from 0.
    let attr = |(&key, value): (&&'static str, i64)| (key, Attr::Int(if key == "padding" { value - 1 } else { value }));
    Some(fields.iter().zip(values).map(attr).collect())
}
