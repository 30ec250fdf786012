"""Builds testdata/tflite/built: models that the converter does not make, with figures worked out by arithmetic.

Needs ai-edge-litert.
"""

import gzip
import json
import math
import struct
from pathlib import Path
from typing import Any

import flatbuffers
from ai_edge_litert import schema_py_generated as schema
from flatbuffers import flexbuffers

Json = dict[str, Any]

FOLDER = Path(__file__).resolve().parent.parent / "tflite" / "built"
SAME, VALID = 1, 2
checks: list[Json] = []


class Model:
    """Tensors and operators go to the subgraph that was begun last."""

    def __init__(self) -> None:
        self.root = schema.ModelT(version=3, operatorCodes=[], subgraphs=[], buffers=[schema.BufferT()])
        self.begin()

    def begin(self) -> None:
        self.graph = schema.SubGraphT(tensors=[], inputs=[], outputs=[], operators=[])
        self.root.subgraphs.append(self.graph)

    def tensor(self, name: str, shape: list[int], dtype: str = "FLOAT32", buffer: int = 0) -> int:
        code = getattr(schema.TensorType, dtype)
        self.graph.tensors.append(schema.TensorT(name=name, shape=shape, type=code, buffer=buffer))
        return len(self.graph.tensors) - 1

    def input(self, shape: list[int], dtype: str = "FLOAT32", name: str = "x") -> int:
        index = self.tensor(name, shape, dtype)
        self.graph.inputs.append(index)
        return index

    def constant(self, shape: list[int], dtype: str = "FLOAT32", data: bytes | None = None) -> int:
        self.root.buffers.append(schema.BufferT(data=list(data or bytes(4 * math.prod(shape)))))
        return self.tensor("", shape, dtype, len(self.root.buffers) - 1)

    def op(self, name: str, inputs: list[int], *outputs: int, options: Any = None) -> int:
        """Bytes as options make it a custom operator. Its outputs become the subgraph's."""
        operator = schema.OperatorT(opcodeIndex=len(self.root.operatorCodes), inputs=inputs, outputs=list(outputs))
        code = schema.OperatorCodeT(builtinCode=getattr(schema.BuiltinOperator, name, 0))
        kind = type(options).__name__.removesuffix("T")
        if isinstance(options, bytes):
            code.builtinCode, code.customCode, operator.customOptions = (
                schema.BuiltinOperator.CUSTOM,
                name,
                list(options),
            )
        elif hasattr(schema.BuiltinOptions2, kind):
            operator.builtinOptions2Type, operator.builtinOptions2 = getattr(schema.BuiltinOptions2, kind), options
        elif options:
            operator.builtinOptionsType, operator.builtinOptions = getattr(schema.BuiltinOptions, kind), options
        self.root.operatorCodes.append(code)
        self.graph.operators.append(operator)
        self.graph.outputs = list(outputs)
        return outputs[0]

    def dense(self, x: int, inputs: int, units: int, name: str = "y") -> int:
        return self.op("FULLY_CONNECTED", [x, self.constant([units, inputs]), -1], self.tensor(name, [1, units]))

    def save(self, name: str, folder: Path = FOLDER) -> None:
        builder = flatbuffers.Builder()
        builder.Finish(self.root.Pack(builder), file_identifier=b"TFL3")
        (folder / f"{name}.tflite.gz").write_bytes(gzip.compress(builder.Output(), mtime=0))

    def expect(self, name: str, *args: str, y: list[int] | None = None, **totals: int | None) -> None:
        self.save(name)
        nodes = {"y": {"output_shapes": [y]}} if y else {}
        checks.append({"model": f"{name}.tflite", "args": args, "totals": totals, "nodes": nodes})


def mediapipe() -> None:
    m, window = Model(), struct.pack("5i", SAME, 2, 2, 2, 2)
    pooled, places = m.tensor("pooled", []), m.tensor("places", [])
    m.op("MaxPoolingWithArgmax2D", [m.input([1, 8, 8, 3])], pooled, places, options=window)
    x = m.op("MaxUnpooling2D", [pooled, places], m.tensor("unpooled", []), options=window)
    weights = [m.constant([5, 3, 3, 3]), m.constant([5])]
    m.op("Convolution2DTransposeBias", [x, *weights], m.tensor("y", []), options=struct.pack("3i", VALID, 2, 3))
    m.expect("mediapipe", "--input", "x=2,6,10,3", y=[2, 18, 21, 5], params=140, macs=2 * 6 * 10 * 135)


def detector() -> None:
    m = Model()
    sizes = {"max_detections": 4, "max_classes_per_detection": 2, "num_classes": 3, "nms_iou_threshold": 0.5}
    inputs = [m.input([1, 20, 4]), m.input([1, 20, 4], name="scores"), m.constant([20, 4])]
    outputs = [m.tensor(name, []) for name in ("y", "classes", "best", "count")]
    m.op("TFLite_Detection_PostProcess", inputs, *outputs, options=bytes(flexbuffers.Dumps(sizes)))
    m.expect("detector", y=[1, 8, 4], params=0, float_ops=20 * (18 + 2 + 4 * 12))


def unknown_ops() -> None:
    m = Model()
    m.dense(m.op("Mystery", [m.input([1, 6])], m.tensor("hidden", [1, 9]), options=b""), 9, 4)
    m.expect("custom", params=36, macs=36, macs_at_most=None, complete=False)
    m.expect("custom", "--op-cost", "Mystery=10", float_ops=82)
    m.expect("custom", "--batch", "2", macs=0, complete=False)
    m = Model()
    m.op("edgetpu-custom-op", [m.input([1, 6], "UINT8")], m.tensor("y", [1, 2], "UINT8"), options=bytes(100))
    m.expect("compiled", params_at_most=None, complete=False)
    m = Model()
    m.op("MaxUnpooling2D", [m.input([1, 6])], m.tensor("y", [1, 2]), options=b"?")
    m.expect("namesake", y=[1, 2], complete=False)


def packed() -> None:
    m = Model()
    m.op("FULLY_CONNECTED", [m.input([1, 10]), m.constant([7, 10], "INT4", bytes(35))], m.tensor("y", [1, 7]))
    m.expect("int4", params=70, weight_bytes=35, macs=70)
    m.root.buffers[1].data = [0] * 34
    m.save("short-buffer")


def scaled() -> None:
    """A size times a factor that float16 quantization has narrowed."""
    m = Model()
    factor = m.op("DEQUANTIZE", [m.constant([], "FLOAT16", struct.pack("e", 1.5))], m.tensor("factor", []))
    sizes = m.op("SHAPE", [m.input([2, 4])], m.tensor("sizes", [2], "INT32"))
    floats = m.op("MUL", [m.op("CAST", [sizes], m.tensor("floats", [2])), factor], m.tensor("scaled", [2]))
    m.op("FILL", [m.op("CAST", [floats], m.tensor("whole", [2], "INT32")), factor], m.tensor("y", []))
    m.expect("scaled", "--input", "x=4,10", y=[6, 15], params=0)


def control() -> None:
    m = Model()
    choice = schema.IfOptionsT(thenSubgraphIndex=1, elseSubgraphIndex=2)
    m.op("IF", [m.constant([1], "BOOL", b"\0"), m.input([1, 6])], m.tensor("y", []), options=choice)
    for units in (9, 2):
        m.begin()
        m.dense(m.input([1, 6]), 6, units, "inner")
    m.expect("false-vector", y=[1, 2], params=6 * 11, macs=12)
    choice.elseSubgraphIndex = 0
    m.graph = m.root.subgraphs[0]
    m.graph.operators[0].inputs[0] = m.constant([1], "BOOL", b"\1")
    m.save("recursive")
    # The runtime runs an operator whose result nothing reads. Here all three have one name.
    m = Model()
    x = m.input([1, 6], name="y")
    m.dense(x, 6, 3)
    m.dense(x, 6, 4)
    m.expect("dead-end", macs=6 * 7)
    m.expect("dead-end", "--outputs", "y~3", macs=6 * 4)


def stablehlo() -> None:
    m = Model()
    take = schema.StablehloGatherOptionsT([1, 2], [0], [0], 1, [1, 9, 4])
    x = m.op("STABLEHLO_GATHER", [m.constant([10, 9, 4]), m.input([2, 1], "INT32")], m.tensor("a", []), options=take)
    axes = [0, 2, [1], 1, 2, [0], 0, 2, [1]]
    slide = schema.StablehloConvolutionOptionsT([1], [1, 1], [1], [2], None, *axes, 1, 1)
    x = m.op("STABLEHLO_CONVOLUTION", [x, m.constant([3, 4, 5])], m.tensor("b", []), options=slide)
    pool = schema.StablehloReduceWindowOptionsT([1, 3, 1], [1, 2, 1], [1] * 3, [1] * 3, [0] * 6)
    x = m.op("STABLEHLO_REDUCE_WINDOW", [x, m.constant([])], m.tensor("c", []), options=pool)
    dot = schema.StablehloDotGeneralOptionsT([], [], [2], [0])
    m.op("STABLEHLO_DOT_GENERAL", [x, m.constant([5, 8])], m.tensor("y", []), options=dot)
    m.expect("stablehlo", y=[2, 3, 8], params=360 + 60 + 40, macs=2 * 7 * 60 + 2 * 3 * 40)


def quirks() -> None:
    """Where the interpreter's shapes are not those of TensorFlow's ops."""
    m = Model()
    wide, option = m.constant([2], "INT64", struct.pack("2q", 6, 1)), schema.ReshapeOptionsT([3, 2])
    m.op("RESHAPE", [m.input([2, 3]), wide], m.tensor("y", []), options=option)
    m.expect("wide-reshape", y=[3, 2], params=0)
    m = Model()
    choices = [m.input([1, 1], "BOOL"), m.input([], name="a"), m.input([], name="b")]
    m.op("SELECT_V2", choices, m.tensor("y", [1]))
    for tensor in m.graph.tensors:
        tensor.hasRank = True
    m.expect("single-select", y=[1], params=0)


def external() -> None:
    m = Model()
    m.dense(m.input([1, 6]), 6, 4)
    m.graph.tensors[1].buffer, m.graph.tensors[1].externalBuffer, m.root.buffers[1].data = 0, 1, None
    m.root.externalBufferGroups = [schema.ExternalBufferGroupT(name="store/weights")]
    m.root.externalBuffers = [schema.ExternalBufferT(id=1, group=0, offset=0, length=96)]
    m.expect("external", params=24, weight_bytes=96, macs=24)


def main() -> None:
    FOLDER.mkdir(parents=True, exist_ok=True)
    for build in (mediapipe, detector, unknown_ops, packed, scaled, control, stablehlo, quirks, external):
        build()
    (FOLDER / "case.json").write_text(json.dumps({"checks": checks}, indent=1) + "\n")


if __name__ == "__main__":
    main()
