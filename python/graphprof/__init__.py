"""What a model costs: parameters, FLOPs and memory.

    >>> import graphprof
    >>> graphprof.profile("saved_model/", batch=8).totals.float_ops  # doctest: +SKIP

All counting is done by the graphprof program that comes with this package.
"""

from collections.abc import Mapping, Sequence
from typing import Any

from ._command import GraphprofError, arguments
from ._inputs import Inputs
from ._model import ModelFile
from ._results import Comparison, Diff, Formulas, Profile, Totals

__all__ = ["Comparison", "Diff", "Formulas", "GraphprofError", "Profile", "Totals", "compare", "diff", "profile"]


def profile(model: Any, inputs: Inputs = None, batch: int | None = None, **options: Any) -> Profile:
    """Profiles a path, an `onnx.ModelProto`, a GraphDef, a `tf.function`, a loaded SavedModel or a Keras model.

    `inputs` are shapes, tensors or `tf.TensorSpec`s: by name, in a list, or one alone. For a function without an input
    signature, or a subclassed Keras model, they are the arguments to trace with.
    Other options are the command line's, with underscores: `signature="embed"`, `loop_trips={"decoder/while": 20}`.

    Raises GraphprofError if the model cannot be read or counted, and TypeError if it is of no known kind.
    """
    file = ModelFile(model, inputs, options)
    return Profile(file, _arguments([file], batch, options))


def compare(
    models: Sequence[Any] | Mapping[str, Any], inputs: Inputs = None, batch: int | None = None, **options: Any
) -> Comparison:
    """Sets models side by side, by forward cost per example. A mapping gives their labels.

    Takes the same kinds of model and option as `profile`, and `by="layer"`, `"type"` or `"op"` for a breakdown.
    """
    if isinstance(models, str) or not models:
        raise TypeError("compare takes a list of models, or a mapping from labels to models")
    files = [
        ModelFile(model, inputs, options) for model in (models.values() if isinstance(models, Mapping) else models)
    ]
    labels = list(models) if isinstance(models, Mapping) else [file.name for file in files]
    return Comparison(files, labels, _arguments(files, batch, options))


def diff(old: Any, new: Any, inputs: Inputs = None, batch: int | None = None, **options: Any) -> Diff:
    """The layers added, removed and changed between two models, which may be of different formats.

    Takes the same kinds of model and option as `profile`, and the path of a stored report.
    With `fail_over="float_ops=+5%"`, raises GraphprofError if the model grew by more.
    """
    files = [ModelFile(model, inputs, options) for model in (old, new)]
    return Diff(files, [file.name for file in files], _arguments(files, batch, options))


def _arguments(files: Sequence[ModelFile], batch: int | None, options: Mapping[str, Any]) -> list[str]:
    pins = {name: shape for file in files for name, shape in file.pins.items()}
    return arguments({"input": pins, "batch": batch, **options})
