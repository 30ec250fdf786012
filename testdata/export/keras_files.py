"""Saves testdata/keras: the models of keras_layers.py in Keras's own formats, with Keras's counts and shapes.

Beside each model lies the graph that TensorFlow traces of it, for its MACs.
Needs TensorFlow 2.21 or later, tf-keras and SciPy.
"""

import gzip
import json
import math
import os
import shutil
import sys
import tempfile
from pathlib import Path
from typing import Any

import h5py
import keras
import numpy as np
import tensorflow as tf
import tf_keras
from keras_layers import MODELS

FOLDER = Path(__file__).resolve().parent.parent / "keras"
BATCH = 2
checks: list[dict[str, Any]] = []


def elements(variables: Any) -> int:
    """A 4-bit kernel holds two elements in each of its own."""
    packed = "narrow/kernel"
    return sum(
        math.prod(variable.shape) * (2 if getattr(variable, "path", "") == packed else 1) for variable in variables
    )


def is_parameter(variable: Any) -> bool:
    """Keras also lists quantization scales and lookup tables among the weights."""
    name = getattr(variable, "name", "table").removesuffix(":0")
    return not name.endswith(("_scale", "_zero", "zero_point", "g_idx", "_history", "table"))


def counts(model: Any) -> dict[str, int]:
    weights = {id(weight): weight for weight in model.weights if is_parameter(weight)}
    trainable = filter(is_parameter, model.trainable_weights)
    return {"params": elements(weights.values()), "trainable_params": elements(trainable)}


def batched(shape: Any) -> list[int]:
    return [BATCH if size is None else size for size in shape]


def trace(model: Any) -> Any:
    specs = [tf.TensorSpec(batched(tensor.shape), tensor.dtype) for tensor in model.inputs]

    def call(*tensors: Any) -> Any:
        return model(list(tensors) if len(tensors) > 1 else tensors[0], training=False)

    traced = tf.function(call).get_concrete_function(*specs)
    outputs = [tensor.op.name for tensor in traced.outputs]
    return tf.compat.v1.graph_util.extract_sub_graph(traced.graph.as_graph_def(add_shapes=True), outputs)


def output_shapes(model: Any) -> dict[str, Any]:
    """Those of the layers named `out…`, from a run."""
    inputs = [tf.zeros(batched(tensor.shape), tensor.dtype) for tensor in model.inputs]
    results = tf.nest.flatten(model(inputs if len(inputs) > 1 else inputs[0], training=False))
    shapes = zip(getattr(model, "output_names", []), results, strict=False)
    return {name: {"output_shapes": [list(result.shape)]} for name, result in shapes if name.startswith("out")}


def blank(model: Any) -> None:
    """Zeros compress well."""
    for weight in model.weights:
        if hasattr(weight, "assign") and "vector_u" not in weight.name:
            weight.assign(np.zeros(tuple(weight.shape), tf.as_dtype(weight.dtype).as_numpy_dtype))


def save(name: str, model: Any, suffixes: tuple[str, ...], is_complete: bool) -> None:
    graph = trace(model)
    totals: dict[str, Any] = {**counts(model), "complete": is_complete}
    nodes = output_shapes(model)
    if getattr(model, "optimizer", None):
        totals["optimizer_state"] = elements(slot for slot in model.optimizer.variables if len(slot.shape))
    blank(model)
    # Keras 2's recurrent layers take an extra step to learn their shapes, so Keras 3's graph serves for both.
    if is_complete and name != "recurrent2":
        Path(f"{name}.pb").write_bytes(graph.SerializeToString())
    for suffix in suffixes:
        path = f"{name}.{suffix}"
        if suffix == "json":
            Path(path).write_text(model.to_json())
        elif suffix == "weights.h5":
            model.save_weights(path)
            checks.append({"model": path, "args": [], "totals": {"params": totals["params"]}})
            continue
        else:
            model.save(path)
        checks.append({"model": path, "args": ["--batch", str(BATCH)], "totals": totals, "nodes": nodes})


def save_sharded(model: Any) -> None:
    model.save_weights("sharded.weights.json", max_shard_size=2e-6)
    model.save("folder", zipped=False)
    for path in ("sharded.weights.json", "folder"):
        totals = counts(model) if path == "folder" else {"params": model.count_params()}
        checks.append({"model": path, "args": [], "totals": totals})


def save_past_limits() -> None:
    """Neither array is ever written, so the files stay small."""
    arrays = {
        "long-path": ("/".join(["a" * 499] * 9) + "/kernel", (1, 1)),
        "huge-array": ("dense/kernel", (2**32, 2**32)),
    }
    for name, (path, shape) in arrays.items():
        with h5py.File(f"{name}.h5", "w") as file:
            file.attrs["layer_names"] = [path.split("/")[0]]
            file.create_dataset(path, shape, "float32", chunks=(1, 1))


def main(wanted: list[str]) -> None:
    for version, library in ((3, keras), (2, tf_keras)):
        for recipe in MODELS:
            if version in recipe.versions and (not wanted or recipe.build.__name__ in wanted):
                library.backend.clear_session()
                name = f"{recipe.build.__name__}{version}"
                model = recipe.build(library)
                save(name, model, recipe.suffixes, recipe.is_complete)
                if name == "nested3":
                    save_sharded(model)
    save_past_limits()


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        os.chdir(scratch)
        main(sys.argv[1:])
        shutil.rmtree(FOLDER, ignore_errors=True)
        for file in filter(Path.is_file, Path().rglob("*")):
            (FOLDER / file).parent.mkdir(parents=True, exist_ok=True)
            (FOLDER / f"{file}.gz").write_bytes(gzip.compress(file.read_bytes(), mtime=0))
        (FOLDER / "case.json.gz").write_bytes(gzip.compress(json.dumps({"checks": checks}).encode(), mtime=0))
