//! Builds text GraphDefs, a node to a line.

use prost::Message;
use prost_reflect::{DescriptorPool, DynamicMessage};
use serde_json::Value;

use crate::harness::Folder;

pub fn node(name: &str, op: &str, inputs: &[&str], attrs: &str) -> String {
    let quoted = |text: &str| format!("\"{}\"", text.as_bytes().escape_ascii());
    let inputs: String = inputs.iter().map(|input| format!(" input: {}", quoted(input))).collect();
    format!("node {{ name: {} op: {}{inputs} {attrs} }}\n", quoted(name), quoted(op))
}

pub fn op(name: &str, op: &str, inputs: &[&str]) -> String {
    node(name, op, inputs, "")
}

pub fn attr(key: &str, value: &str) -> String {
    format!("attr {{ key: \"{key}\" value {{ {value} }} }} ")
}

fn dims(sizes: &[i64]) -> String {
    sizes.iter().map(|size| format!("dim {{ size: {size} }} ")).collect()
}

pub fn typed(name: &str, op: &str, dtype: &str, sizes: &[i64]) -> String {
    node(
        name,
        op,
        &[],
        &(attr("dtype", &format!("type: {dtype}")) + &attr("shape", &format!("shape {{ {} }}", dims(sizes)))),
    )
}

pub fn input(name: &str, sizes: &[i64]) -> String {
    typed(name, "Placeholder", "DT_FLOAT", sizes)
}

pub fn flag(name: &str) -> String {
    typed(name, "Placeholder", "DT_BOOL", &[])
}

pub fn variable(name: &str, sizes: &[i64]) -> String {
    typed(name, "VariableV2", "DT_FLOAT", sizes)
}

pub fn constant(name: &str, dtype: &str, sizes: &[i64], values: &str) -> String {
    node(
        name,
        "Const",
        &[],
        &attr("value", &format!("tensor {{ dtype: {dtype} tensor_shape {{ {} }} {values} }}", dims(sizes))),
    )
}

pub fn int(name: &str, value: i64) -> String {
    constant(name, "DT_INT64", &[], &format!("int64_val: {value}"))
}

pub fn ints(name: &str, values: &[i64]) -> String {
    constant(name, "DT_INT64", &[values.len() as i64], &format!("int64_val: {values:?}"))
}

/// `name/MatMul` of `from` and the variable `name/kernel`.
pub fn dense(name: &str, from: &str, sizes: [i64; 2]) -> String {
    let kernel = format!("{name}/kernel");
    variable(&kernel, &sizes) + &op(&format!("{name}/MatMul"), "MatMul", &[from, &kernel])
}

pub fn conv(name: &str, from: &str, filter: [i64; 4], stride: i64) -> String {
    let kernel = format!("{name}/kernel");
    let attrs = attr("strides", &format!("list {{ i: [1, {stride}, {stride}, 1] }}")) + &attr("padding", "s: 'SAME'");
    variable(&kernel, &filter) + &node(&format!("{name}/Conv2D"), "Conv2D", &[from, &kernel], &attrs)
}

pub fn call(name: &str, function: &str, inputs: &[&str]) -> String {
    node(name, "PartitionedCall", inputs, &attr("f", &format!("func {{ name: '{function}' }}")))
}

pub fn while_loop(name: &str, condition: &str, body: &str, inputs: &[&str]) -> String {
    node(
        name,
        "While",
        inputs,
        &(attr("cond", &format!("func {{ name: '{condition}' }}"))
            + &attr("body", &format!("func {{ name: '{body}' }}"))),
    )
}

pub fn function(name: &str, arguments: &[&str], nodes: &[String], results: &[&str]) -> String {
    let arguments: String = arguments.iter().map(|argument| format!("input_arg {{ name: '{argument}' }} ")).collect();
    let outputs: String = (0..results.len()).map(|at| format!("output_arg {{ name: 'r{at}' }} ")).collect();
    let returns: String =
        results.iter().enumerate().map(|(at, result)| format!("ret {{ key: 'r{at}' value: '{result}' }} ")).collect();
    let nodes: String = nodes.iter().map(|node| node.replacen("node {", "node_def {", 1).replace('\n', " ")).collect();
    format!("library {{ function {{ signature {{ name: '{name}' {arguments}{outputs}}} {nodes}{returns}}} }}\n")
}

/// A loop of one 4 × 4 product on `x`, whose counter goes from `start` by `step` while `test` holds against `limit`.
pub fn counted_loop(start: i64, test: &str, limit: i64, step: i64) -> String {
    let body = [int("step", step), op("next", "AddV2", &["i", "step:output:0"]), op("MatMul", "MatMul", &["h", "w"])];
    graph(&[
        input("x", &[1, 4]),
        variable("w", &[4, 4]),
        int("start", start),
        while_loop("loop", "test", "body", &["start", "x", "w"]),
        function(
            "test",
            &["i", "h", "w"],
            &[int("limit", limit), op("go", test, &["i", "limit:output:0"])],
            &["go:z:0"],
        ),
        function("body", &["i", "h", "w"], &body, &["next:z:0", "MatMul:product:0", "w"]),
    ])
}

pub fn graph(lines: &[String]) -> String {
    lines.concat() + "versions { producer: 1000 }\n"
}

/// The `nodes` report of a graph of these lines.
pub fn nodes(lines: &[String], options: &str) -> Value {
    Folder::with_graph(&graph(lines)).json(&format!("nodes {options}"))
}

/// `message` is the name of its type, such as `tf.GraphDef`.
pub fn binary(message: &str, text: &str) -> Vec<u8> {
    let descriptors = protox::compile(["saved_model.proto"], ["proto/tf"]).unwrap();
    let message = DescriptorPool::from_file_descriptor_set(descriptors).unwrap().get_message_by_name(message).unwrap();
    DynamicMessage::parse_text_format(message, text).unwrap().encode_to_vec()
}
