"""Writes testdata/onnx: the models of onnx_models.py and onnx_domains.py, with onnxruntime's shapes and types.

usage: onnx_export.py FOLDER
"""

import gzip
import json
import math
import sys
import tempfile
from pathlib import Path
from typing import Any

import numpy as np
import onnx
import onnx_domains
import onnx_models
import onnxruntime
from onnx_models import OTHERS, Case

Json = dict[str, Any]
CASES = onnx_models.CASES + onnx_domains.CASES


def build(text: str, opset: int = 21, producer: str = "pytorch") -> onnx.ModelProto:
    opsets = f'"" : {opset}, "com.microsoft" : 1, "ai.onnx.ml" : 3, "local" : 1'
    model = onnx.parser.parse_model(f'<ir_version: 10, producer_name: "{producer}", opset_import: [{opsets}]>\n{text}')
    for value in [value for value in model.graph.input if value.name[:2] in ("w_", "k_")]:
        model.graph.initializer.append(onnx.numpy_helper.from_array(ones(value, {}), value.name))
        model.graph.input.remove(value)
    return model


def ones(value: onnx.ValueInfoProto, shapes: dict[str, list[int]]) -> np.ndarray[Any, Any]:
    tensor = value.type.tensor_type
    shape = shapes.get(value.name, [size.dim_value for size in tensor.shape.dim])
    return np.ones(shape, onnx.helper.tensor_dtype_to_np_dtype(tensor.elem_type))


def node_shapes(original: onnx.ModelProto, inputs: dict[str, list[int]]) -> Json:
    model = onnx.ModelProto.FromString(original.SerializeToString())
    graph = model.graph
    names = [name for node in graph.node for name in node.output if name]
    del graph.output[:]
    graph.output.extend(onnx.ValueInfoProto(name=name) for name in names)
    options = onnxruntime.SessionOptions()
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
    session = onnxruntime.InferenceSession(model.SerializeToString(), options)
    values = session.run(names, {value.name: ones(value, inputs) for value in graph.input})
    arrays = {name: value for name, value in zip(names, values, strict=True) if isinstance(value, np.ndarray)}
    return {next(filter(None, node.output)): described([*map(arrays.get, node.output)]) for node in graph.node}


def described(outputs: list[np.ndarray[Any, Any] | None]) -> Json:
    """`None` stands for an output that is left out, or is no tensor."""
    shapes = {"output_shapes": [None if output is None else list(output.shape) for output in outputs]}
    dtypes = [output.dtype.name for output in outputs if output is not None]
    return {**shapes, "output_dtypes": dtypes} if len(dtypes) == len(outputs) else shapes


def check(case: Case, model: onnx.ModelProto) -> Json:
    stored = sum(math.prod(tensor.dims) for tensor in model.graph.initializer if tensor.name.startswith("w_"))
    pins = [f"--input={name}={','.join(map(str, shape))}" for name, shape in case.inputs.items()]
    return {
        "model": f"{case.name}.onnx",
        "args": pins,
        "totals": {"macs": case.macs, "params": case.params or stored},
        "nodes": node_shapes(model, case.inputs) if case.runs else {},
    }


def with_external_data(model: onnx.ModelProto) -> dict[str, bytes]:
    """Every tensor goes into the data file, the shape of a Reshape too."""
    model.graph.initializer.append(onnx.numpy_helper.from_array(np.array([6, 4]), "target"))
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "external.onnx")
        onnx.save(model, path, save_as_external_data=True, location="external.onnx.data", size_threshold=0)
        return {file.name: file.read_bytes() for file in Path(folder).iterdir()}


def standard_ops() -> list[str]:
    schemas = onnx.defs.get_all_schemas_with_history()
    return sorted({schema.name for schema in schemas if schema.domain in ("", "ai.onnx.ml")})


def main() -> None:
    folder = Path(sys.argv[1])
    folder.mkdir(exist_ok=True)
    models = {case.name: build(case.text, case.opset, case.producer) for case in CASES}
    checks = [check(case, models[case.name]) for case in CASES]
    models |= {name: build(text) for name, text in OTHERS.items()}
    models["future"] = build(OTHERS["fillers"], opset=999)
    files = {f"{name}.onnx": model.SerializeToString() for name, model in models.items()}
    reshaped = (
        "g (float[2,12] x, float[4,5] w_matrix) => (float[] y) { a = Reshape (x, target) y = MatMul (a, w_matrix) }"
    )
    files |= with_external_data(build(reshaped))
    for name, contents in files.items():
        (folder / f"{name}.gz").write_bytes(gzip.compress(contents, mtime=0))
    about = f"onnx {onnx.__version__} and onnxruntime {onnxruntime.__version__}"
    (folder / "case.json").write_text(json.dumps({"about": about, "checks": checks, "ops": standard_ops()}) + "\n")


if __name__ == "__main__":
    main()
