//! ONNX files just past each limit, and just within it.

use prost::encoding::encode_varint;

use crate::harness::Folder;

type Message = Vec<u8>;

const REMEDY: &str = "export the model again";
const FLOAT: u64 = 1;
const INT64: u64 = 7;
const BOOL: u64 = 9;

fn number(field: u64, value: u64) -> Message {
    let mut message = Vec::new();
    encode_varint(field << 3, &mut message);
    encode_varint(value, &mut message);
    message
}

fn bytes(field: u64, value: impl AsRef<[u8]>) -> Message {
    let mut message = Vec::new();
    encode_varint(field << 3 | 2, &mut message);
    encode_varint(value.as_ref().len() as u64, &mut message);
    [&message, value.as_ref()].concat()
}

fn each<T>(items: impl IntoIterator<Item = T>, message: impl Fn(T) -> Message) -> Message {
    items.into_iter().flat_map(message).collect()
}

/// `rest` holds further fields of the node.
fn bare_node(op: &str, inputs: &[&str], output: &str, rest: &[Message]) -> Message {
    [each(inputs, |name| bytes(1, name)), bytes(2, output), bytes(4, op), rest.concat()].concat()
}

fn node(op: &str, inputs: &[&str], output: &str, rest: &[Message]) -> Message {
    bytes(1, bare_node(op, inputs, output, rest))
}

fn attribute(name: &str, value: Message) -> Message {
    bytes(5, [bytes(1, name), value].concat())
}

fn subgraph(name: &str, parts: &[Message]) -> Message {
    attribute(name, bytes(6, parts.concat()))
}

fn input(name: &str, dtype: u64, sizes: &[u64]) -> Message {
    let shape = each(sizes, |&size| bytes(1, number(1, size)));
    let tensor = [number(1, dtype), bytes(2, shape)].concat();
    bytes(11, [bytes(1, name), bytes(2, bytes(1, tensor))].concat())
}

fn output(name: &str) -> Message {
    bytes(12, bytes(1, name))
}

/// With one value for all its elements.
fn stored(name: &str, dtype: u64, sizes: &[u64], value: u64) -> Message {
    let values = each(0..sizes.iter().product(), |_| number(7, value));
    bytes(5, [each(sizes, |&size| number(1, size)), number(2, dtype), bytes(8, name), values].concat())
}

/// From `x` to `y`.
fn function(name: &str, nodes: &[Message]) -> Message {
    bytes(25, [bytes(1, name), bytes(4, "x"), bytes(5, "y"), each(nodes, |node| bytes(7, node))].concat())
}

/// The graph's output is `y`.
fn model(graph: &[Message], functions: Message) -> Folder {
    let graph = [graph.concat(), output("y")].concat();
    Folder::empty().with("m.onnx", [number(1, 10), bytes(7, graph), bytes(8, number(2, 21)), functions].concat())
}

fn pair() -> Message {
    input("x", FLOAT, &[2])
}

fn flops(folder: Folder) -> u64 {
    folder.json("m.onnx")["totals"]["float_ops"].as_u64().unwrap()
}

#[track_caller]
fn refuses(folder: Folder, parts: &[&str]) {
    folder.refuses("m.onnx", &[&["m.onnx", "limit", REMEDY], parts].concat());
}

#[test]
fn ranks_elements_outputs_and_scopes() {
    let applied = |source: Message, rest: &[Message]| model(&[source, node("Relu", &["x"], "y", rest)], Vec::new());
    assert_eq!(flops(applied(input("x", FLOAT, &[1; 64]), &[])), 1);
    refuses(applied(input("x", FLOAT, &[1; 65]), &[]), &["`x`", "64 axes"]);
    refuses(applied(stored("x", INT64, &[1; 65], 0), &[]), &["`x`", "64 axes"]);
    let reshaped = [input("x", FLOAT, &[1]), stored("to", INT64, &[65], 1), node("Reshape", &["x", "to"], "y", &[])];
    refuses(model(&reshaped, Vec::new()), &["`y`", "rank 65"]);

    assert_eq!(flops(applied(input("x", FLOAT, &[1 << 31; 2]), &[])), 1 << 62);
    refuses(applied(input("x", FLOAT, &[1 << 32; 2]), &[]), &["`x`", "2^63"]);
    refuses(applied(pair(), &[each(0..100_000, |_| bytes(2, ""))]), &["`y`", "100000 outputs"]);

    let named = |scopes| applied(pair(), &[bytes(3, "a/".repeat(scopes) + "b")]);
    assert_eq!(flops(named(1000)), 2);
    refuses(named(1001), &["`a/a/", "1000 scopes"]);
}

#[test]
fn nested_calls() {
    let calls = |levels: usize, repeats: &[(&str, &str)]| {
        let level = |at: usize| {
            let call = |&(from, to): &(&str, &str)| bare_node(&format!("f{}", at + 1), &[from], to, &[]);
            function(&format!("f{at}"), &repeats.iter().map(call).collect::<Vec<_>>())
        };
        let last = function(&format!("f{levels}"), &[bare_node("Relu", &["x"], "y", &[])]);
        model(&[pair(), node("f1", &["x"], "y", &[])], [each(1..levels, level), last].concat())
    };
    let (once, twice) = (&[("x", "y")], &[("x", "half"), ("half", "y")]);
    assert_eq!(flops(calls(98, once)), 2);
    refuses(calls(101, once), &["`y`", "100 deep"]);
    assert_eq!(flops(calls(11, twice)), 2 << 10);
    refuses(calls(40, twice), &["`y`", "4000000 nodes"]);
}

#[test]
fn nested_branches_and_loops() {
    let relu = node("Relu", &["x"], "y", &[]);
    let branch = |inner: Message, _| {
        let branches = [subgraph("then_branch", &[inner, output("y")]), subgraph("else_branch", &[output("x")])];
        node("If", &["choice"], "y", &branches)
    };
    let branches = |depth| model(&[pair(), input("choice", BOOL, &[]), (0..depth).fold(relu.clone(), branch)], vec![]);
    assert_eq!(flops(branches(98)), 2);
    refuses(branches(101), &["`y`", "100 deep"]);

    let repeated = |inner: Message, _| {
        let body = [input("trip", INT64, &[]), input("goes", BOOL, &[]), pair(), inner, output("goes"), output("y")];
        node("Loop", &["trips", "", "x"], "y", &[subgraph("body", &body)])
    };
    let loops =
        |depth| model(&[pair(), stored("trips", INT64, &[], 2), (0..depth).fold(relu.clone(), repeated)], vec![]);
    assert_eq!(flops(loops(16)), 2 << 16);
    refuses(loops(17), &["`y`", "more than 16"]);
}

#[test]
fn a_large_function_is_not_read_anew_without_end() {
    let large = function("f", &[bare_node("Relu", &["x"], "y", &[bytes(6, vec![b' '; 1 << 20])])]);
    let calls = |count: u64| {
        let call = |at: u64| node("f", &["x"], &format!("y{at}"), &[attribute("variant", number(3, at))]);
        model(&[pair(), each(1..count, call), node("f", &["x"], "y", &[])], large.clone())
    };
    assert_eq!(flops(calls(60)), 2 * 60);
    refuses(calls(70), &["node `y65`", "bytes of functions"]);
}

#[test]
fn a_huge_name_is_not_copied_down_a_chain() {
    let weight = "w".repeat(1 << 20) + ".bias";
    let link = |at: u32| node("Neg", &[&at.to_string()], &(at + 1).to_string(), &[]);
    let (first, last) = (node("Add", &["x", &weight], "0", &[]), node("Neg", &["3000"], "y", &[]));
    let graph = [pair(), stored(&weight, FLOAT, &[2], 0), first, each(0..3000, link), last];
    assert_eq!(flops(model(&graph, Vec::new())), 2 * 3002);
}
