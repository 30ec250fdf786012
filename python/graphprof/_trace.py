"""A live function or Keras model as a SavedModel's graph. No variable's value is copied."""

from collections.abc import Collection
from typing import Any

import tensorflow as tf
from tensorflow.core.framework.variable_pb2 import VariableDef
from tensorflow.core.protobuf.saved_model_pb2 import SavedModel

from ._calls import Given, arguments_of, is_keras, trace


def _add_variable(meta: Any, name: str, variable: Any) -> Any:
    handle = meta.graph_def.node.add(name=name, op="VarHandleOp")
    handle.attr["dtype"].type = tf.as_dtype(variable.dtype).as_datatype_enum
    handle.attr["shape"].shape.CopyFrom(tf.TensorShape(variable.shape).as_proto())
    return handle


def _declare_captures(meta: Any, function: Any, trainable: Collection[int]) -> None:
    """Tracing leaves a placeholder for each captured tensor. Each becomes what it stands for."""
    nodes = {node.name: node for node in meta.graph_def.node}
    variables = {id(variable.handle): variable for variable in function.variables}
    for outer, inner in function.graph.captures:
        node, variable = nodes[inner.op.name], variables.get(id(outer))
        if variable is not None:
            name = variable.name.split(":")[0]
            while name in nodes:
                name += "_"
            nodes[name] = _add_variable(meta, name, variable)
            node.op = "Identity"
            node.input.append(name)
            listed = meta.collection_def["trainable_variables" if id(outer) in trainable else "variables"]
            listed.bytes_list.value.append(VariableDef(variable_name=name).SerializeToString())
        elif outer.dtype not in (tf.resource, tf.variant):
            node.op = "Const"
            node.attr["value"].tensor.CopyFrom(tf.make_tensor_proto(outer))


def _declare_copied(meta: Any, model: Any) -> None:
    """A Normalization layer computes with constant copies of its weights, so tracing captures none of them."""
    layers = model._flatten_layers() if hasattr(model, "_flatten_layers") else ()
    for index, layer in enumerate(layer for layer in layers if hasattr(layer, "adapt_mean")):
        for part in ("adapt_mean", "adapt_variance", "count"):
            handle = _add_variable(meta, f"{layer.name}/{part}_{index}", getattr(layer, part))
            meta.collection_def["graphprof_copied_variables"].node_list.value.append(handle.name)


def _trainable(model: Any, function: Any) -> set[int]:
    """Freezing a Keras layer changes the model's list, and leaves its variables' own flags as they were."""
    if is_keras(model):
        # Keras 3 wraps each tf.Variable in one of its own.
        variables = [weight if isinstance(weight, tf.Variable) else weight.value for weight in model.trainable_weights]
    else:
        has_list = hasattr(model, "signatures") and hasattr(model, "trainable_variables")
        variables = (model if has_list else function).trainable_variables
    return {id(variable.handle) for variable in variables}


def saved_model(model: Any, given: Given, signature_name: str | None) -> tuple[bytes, dict[str, list[Any]]]:
    """The serialized graph, and the sizes that tracing has not fixed, by input."""
    function, pins = trace(model, given, signature_name)
    saved = SavedModel(saved_model_schema_version=1)
    meta = saved.meta_graphs.add(graph_def=function.graph.as_graph_def(add_shapes=True))
    _declare_captures(meta, function, _trainable(model, function))
    _declare_copied(meta, model)

    signature = meta.signature_def[signature_name or "serving_default"]
    for tensor in arguments_of(function):
        signature.inputs[tensor.op.name].name = tensor.name
    effects = [f"^{op.name}" for op in function.graph.control_outputs]
    for index, tensor in enumerate(function.outputs):
        result = meta.graph_def.node.add(name=f"_output_{index}", op="Identity", input=[tensor.name, *effects])
        signature.outputs[f"output_{index}"].name = result.name
    if not function.outputs:
        signature.outputs["effects"].name = meta.graph_def.node.add(name="_effects", op="NoOp", input=effects).name
    return saved.SerializeToString(), pins
