"""Chains of any length in the formats that have no text form, written by their own libraries."""

from collections.abc import Callable

import flatbuffers
import onnx
from ai_edge_litert import schema_py_generated as schema
from jaxlib.mlir.dialects import stablehlo
from onnx import helper

SHAPE = [8, 8]
TENSOR = "tensor<8x8xf32>"


def onnx_chain(ops: list[str], functions: list[onnx.FunctionProto]) -> bytes:
    domain = "local" if functions else ""
    nodes = [helper.make_node(op, [f"t{at}"], [f"t{at + 1}"], f"n{at}", domain=domain) for at, op in enumerate(ops)]
    first, last = (helper.make_tensor_value_info(f"t{at}", onnx.TensorProto.FLOAT, SHAPE) for at in (0, len(ops)))
    graph = helper.make_graph(nodes, "chain", [first], [last])
    opsets = [helper.make_opsetid("", 17), helper.make_opsetid("local", 1)]
    return bytes(helper.make_model(graph, opset_imports=opsets, functions=functions).SerializeToString())


def onnx_nodes(count: int) -> bytes:
    return onnx_chain(["Relu"] * count, [])


def onnx_functions(count: int) -> bytes:
    body, opsets = [helper.make_node("Relu", ["x"], ["y"])], [helper.make_opsetid("", 17)]
    names = [f"f{at}" for at in range(count)]
    return onnx_chain(names, [helper.make_function("local", name, ["x"], ["y"], body, opsets) for name in names])


def tflite_operators(count: int) -> bytes:
    tensors = [schema.TensorT(name=f"t{at}", shape=SHAPE) for at in range(count + 1)]
    operators = [schema.OperatorT(inputs=[at], outputs=[at + 1]) for at in range(count)]
    graph = schema.SubGraphT(tensors=tensors, inputs=[0], outputs=[count], operators=operators)
    relu = schema.OperatorCodeT(builtinCode=schema.BuiltinOperator.RELU)
    model = schema.ModelT(version=3, operatorCodes=[relu], subgraphs=[graph], buffers=[schema.BufferT()])
    builder = flatbuffers.Builder()
    builder.Finish(model.Pack(builder), file_identifier=b"TFL3")
    return bytes(builder.Output())


def stablehlo_function(name: str, ops: list[str]) -> str:
    lines = [f"%v{at + 1} = {op}(%v{at}) : ({TENSOR}) -> {TENSOR}" for at, op in enumerate(ops)]
    body = "\n".join([*lines, f"return %v{len(ops)} : {TENSOR}"])
    return f"func.func @{name}(%v0: {TENSOR}) -> {TENSOR} {{ {body} }}"


def stablehlo_module(functions: list[str]) -> bytes:
    return bytes(stablehlo.serialize_portable_artifact_str("\n".join(functions), "1.0.0"))


def stablehlo_ops(count: int) -> bytes:
    return stablehlo_module([stablehlo_function("main", ['"stablehlo.tanh"'] * count)])


def stablehlo_functions(count: int) -> bytes:
    callees = [stablehlo_function(f"f{at}", ['"stablehlo.tanh"']) for at in range(count)]
    return stablehlo_module([stablehlo_function("main", [f"call @f{at}" for at in range(count)]), *callees])


#: What grows, the command, and the smaller and the larger size.
CASES: list[tuple[Callable[[int], bytes], str, int, int]] = [
    (onnx_nodes, "flops", 50_000, 500_000),
    (onnx_functions, "flops", 5_000, 50_000),
    (tflite_operators, "flops", 20_000, 200_000),
    (stablehlo_ops, "flops", 20_000, 200_000),
    (stablehlo_functions, "flops", 5_000, 50_000),
]
