"""Any kind of model as a file that the program can read."""

import json
import os
import re
import tempfile
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from . import _keras_config, _onnx
from ._command import GraphprofError, arguments, run
from ._inputs import Inputs, by_name, several, sizes


def _is_live(model: Any) -> bool:
    # An unbuilt Keras 2 model raises when asked for its weights, so those are looked for in its class.
    marks = ("trainable_weights", "get_concrete_function", "structured_outputs", "trainable_variables")
    return any(hasattr(type(model), mark) for mark in marks) or hasattr(model, "signatures")


class ModelFile:
    """Holds a temporary file for as long as its reports may be asked for."""

    def __init__(self, model: Any, inputs: Inputs, options: Mapping[str, Any]) -> None:
        self.name: str | None = None
        given = several(inputs)
        if isinstance(model, str | os.PathLike):
            self.path = os.path.abspath(model)
        elif hasattr(model, "as_graph_def"):
            self._write(model, model.as_graph_def(add_shapes=True).SerializeToString())
        elif _onnx.is_model(model):
            self._write(model, _onnx.serialized(model))
        elif hasattr(model, "SerializeToString"):
            self._write(model, model.SerializeToString())
        elif described := _keras_config.describe(model, given, options):
            contents, given = described
            self._write(model, contents)
        elif _is_live(model):
            # TensorFlow is loaded already if the model is one of its objects.
            from ._trace import saved_model

            contents, given = saved_model(model, given, options.get("signature"))
            self._write(model, contents)
        else:
            raise TypeError(
                "a model is a path, an ONNX model, a GraphDef, a tf.function, a loaded SavedModel or a Keras model, "
                f"not {type(model).__name__}"
            )
        self.pins = by_name(given, self._input_names(given, options) if isinstance(given, list) and given else [])

    def _write(self, model: Any, contents: bytes) -> None:
        name = getattr(model, "name", None) or getattr(model, "__name__", "model")
        self.name = name.decode() if isinstance(name, bytes) else name
        self._folder = tempfile.TemporaryDirectory(prefix="graphprof-")
        # A page takes the model's name from its folder.
        folder = Path(self._folder.name, re.sub(r"[^\w-]", "_", str(self.name))[:60])
        folder.mkdir(exist_ok=True)
        self.path = str(folder / "model.pb")
        Path(self.path).write_bytes(contents)

    def _input_names(self, given: list[Any], options: Mapping[str, Any]) -> list[str]:
        """A file's inputs have no order, so a list will do only where that makes no difference."""
        selection = arguments({name: options.get(name) for name in ("signature", "tags", "outputs")})
        names = list(json.loads(run("params", self.path, "--format=json", *selection))["inputs"])
        if any(sizes(other) != sizes(given[0]) for other in given):
            raise GraphprofError(f"a file's inputs have no order; give them in a dict, by name: {', '.join(names)}")
        return names
