"""Exports the models in testdata/jax, with the MACs of their jaxprs and the parameters that Flax counts.

Needs JAX, Flax, Optax, flatbuffers, TensorFlow and Keras 3.
"""

import gzip
import json
import os
import shutil
import tempfile
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import Any

os.environ["KERAS_BACKEND"] = "jax"

import flax.linen
import jax
import jax.numpy as jnp
import jax_models as models
import jaxpr_count
import keras
import numpy as np
import tensorflow as tf
from jax import export
from jax.experimental import jax2tf
from jaxlib.mlir.dialects import stablehlo

FOLDER = Path(__file__).resolve().parent.parent / "jax"
# One for each version of the bytecode that StableHLO has used.
OLD_VERSIONS = ["0.9.0", "0.10.0", "0.12.0", "0.14.0", "0.15.0", "1.0.0"]
Sizes = dict[str, Sequence[int]]
checks: list[dict[str, Any]] = []

# Locations would otherwise hold the paths of the source files.
jax.config.update("jax_traceback_in_locations_limit", int(os.environ.get("TRACEBACK_FRAMES", "0")))


def write(name: str, contents: bytes) -> None:
    path = FOLDER / f"{name}.gz"
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(gzip.compress(contents, mtime=0))


def save(name: str, write_to: Callable[[str], Any]) -> None:
    with tempfile.TemporaryDirectory() as folder:
        write_to(folder)
        write(f"{name}/saved_model.pb", Path(folder, "saved_model.pb").read_bytes())


def expect(model: str, sizes: Sizes, **totals: int) -> None:
    args = [word for name, shape in sizes.items() for word in ("--input", f"{name}={','.join(map(str, shape))}")]
    checks.append({"model": model, "args": args, "totals": totals})


def dtype_of(name: str) -> Any:
    return np.int32 if name == "tokens" else np.float32


def examples(sizes: Sizes) -> list[Any]:
    return [np.ones(shape, dtype_of(name)) for name, shape in sizes.items()]


def specs(shapes: dict[str, str]) -> list[Any]:
    def sizes(shape: str) -> list[int | None]:
        return [int(size) if size.strip().isdigit() else None for size in shape.split(",")]

    return [tf.TensorSpec(sizes(shape), dtype_of(name), name) for name, shape in shapes.items()]


def elements(tree: Any) -> int:
    return sum(leaf.size for leaf in jax.tree.leaves(tree))


def parameters(weights: Any) -> dict[str, int]:
    return {"params": elements(weights), "trainable_params": elements(weights["params"])}


def initial(model: Any, sizes: Sizes) -> Any:
    """Weights that differ from one another, as trained ones do."""
    random = np.random.default_rng(0)
    shapes = jax.eval_shape(model.init, jax.random.key(0), *examples(sizes))
    return jax.tree.map(lambda leaf: random.random(leaf.shape, np.float32), shapes)


def as_variables(tree: Any, is_trainable: Callable[[str], bool]) -> Any:
    def variable(path: Any, value: Any) -> Any:
        name = jax.tree_util.keystr(path, simple=True, separator="/")
        return tf.Variable(value, trainable=is_trainable(name), name=name)

    return jax.tree.map_with_path(variable, tree)


def save_function(name: str, function: Callable[..., Any], shapes: dict[str, str], variables: Any = ()) -> None:
    def serve(*inputs: Any) -> Any:
        return jax.tree.leaves(function(*inputs))

    module = tf.Module()
    module.weights = jax.tree.leaves(variables)
    signature = tf.function(serve, autograph=False).get_concrete_function(*specs(shapes))
    save(name, partial(tf.saved_model.save, module, signatures=signature))


def flax_case(name: str, model: Any, shapes: dict[str, str], sizes: list[Sizes], **options: Any) -> None:
    weights = initial(model, sizes[0])
    variables = as_variables(weights, lambda name: name.startswith("params"))
    options = {"with_gradient": False, "polymorphic_shapes": [None, *shapes.values()], **options}
    save_function(name, partial(jax2tf.convert(model.apply, **options), variables), shapes, variables)
    for given in sizes:
        expect(name, given, macs=jaxpr_count.macs(model.apply, weights, *examples(given)), **parameters(weights))


def training_case() -> None:
    sizes: Sizes = {"image": [2, 14, 14, 3]}
    params = initial(models.Autoencoder(), sizes)
    variables = as_variables({"params": params, "slots": models.ADAM.init(params)}, lambda name: name[0] == "p")

    def step(image: Any) -> Any:
        loss, state = jax2tf.convert(models.train, with_gradient=False)(variables, image)
        for variable, value in zip(jax.tree.leaves(variables), jax.tree.leaves(state), strict=True):
            variable.assign(value)
        return loss

    save_function("training", step, {"image": "2, 14, 14, 3"}, variables)
    # Each layer's product runs again for its kernel's gradient and, but for the first layer, for its input's.
    forward = jaxpr_count.macs(models.Autoencoder().apply, params, *examples(sizes))
    first_layer = 2 * 12 * 12 * params["params"]["Conv_0"]["kernel"].size
    expect("training", {}, macs=3 * forward - first_layer, **parameters(params))


def keras_case() -> None:
    layers = keras.layers
    tokens = keras.Input([12], dtype="int32", name="tokens")
    x = layers.Conv1D(8, 3, padding="causal", name="mix")(layers.Embedding(30, 8, name="embed")(tokens))
    x = layers.Dropout(0.1)(layers.BatchNormalization(name="norm")(x))
    x = layers.GRU(5, name="gru")(layers.MultiHeadAttention(2, 4, name="attention")(x, x))
    model = keras.Model(tokens, layers.Dense(3, name="head")(x), name="net")
    save("keras", partial(model.export, verbose=False))
    sizes: Sizes = {"tokens": [3, 12]}
    trainable = sum(int(np.prod(weight.shape)) for weight in model.trainable_weights)
    macs = jaxpr_count.macs(model, *examples(sizes))
    expect("keras", sizes, macs=macs, params=model.count_params(), trainable_params=trainable)


def bytecode(function: Callable[..., Any], *arguments: Any, **options: Any) -> bytes:
    return bytes(export.export(jax.jit(function), **options)(*arguments).mlir_module_serialized)


def shaped(shape: str) -> Any:
    return jax.ShapeDtypeStruct(export.symbolic_shape(shape), jnp.float32)


def classifier_cases() -> None:
    """One model with its weights as arguments and as constants, and in each old version."""
    model = models.Classifier()
    sizes: Sizes = {"image": [3, 8, 8, 3]}
    weights = initial(model, sizes)
    totals = {"macs": jaxpr_count.macs(model.apply, weights, *examples(sizes)), **parameters(weights)}

    def with_arguments(variables: Any, image: Any) -> Any:
        return model.apply(variables, image)

    def with_constants(image: Any) -> Any:
        return model.apply(weights, image)

    modules = {
        "arguments": bytecode(with_arguments, weights, shaped("b, 8, 8, 3"), platforms=["tpu", "cpu"]),
        "constants": bytecode(with_constants, shaped("b, 8, 8, 3")),
    }
    fresh = jax.jit(model.init)(jax.random.key(0), *examples(sizes))
    modules["untrained"] = bytecode(lambda image: model.apply(fresh, image), shaped("b, 8, 8, 3"))
    # NumPy reshapes its arrays before JAX sees them, and at batch 1 a dense layer's bias needs no broadcast.
    arrays, single = jax.tree.map(np.asarray, fresh), np.ones([1, 8, 8, 3], np.float32)
    write("untrained-single.mlirbc", bytecode(lambda image: model.apply(arrays, image), single))
    expect("untrained-single.mlirbc", {}, **parameters(weights))
    exported = export.export(jax.jit(with_arguments))(weights, shaped("b, 8, 8, 3"))
    write("exported.jax", bytes(exported.serialize()))
    expect("exported.jax", sizes, **totals)
    for version in OLD_VERSIONS:
        modules[f"version-{version}"] = stablehlo.serialize_portable_artifact_str(exported.mlir_module(), version)
    for name, module in modules.items():
        write(f"{name}.mlirbc", module)
        expect(f"{name}.mlirbc", sizes, **totals)
    converted = jax2tf.convert(with_constants, polymorphic_shapes=["b, 8, 8, 3"], with_gradient=False)
    save_function("frozen", converted, {"image": "b, 8, 8, 3"})
    expect("frozen", sizes, **totals)


def function_cases() -> None:
    x, weights = np.ones([2, 4], np.float32), np.ones([4, 4], np.float32)
    write("control.mlirbc", bytecode(models.control, x, weights))
    expect("control.mlirbc", {}, macs=jaxpr_count.macs(models.control, x, weights))
    write("mirrored.mlirbc", bytecode(lambda matrix, x: matrix @ x, weights, x.T))
    expect("mirrored.mlirbc", {}, macs=2 * 4 * 4, params=4 * 4)
    # Its values repeat, so that the file compresses.
    table = np.resize(np.arange(7, dtype=np.float32), [4, 8192])
    closing = jax2tf.convert(lambda x: x @ table, with_gradient=False)
    save_function("large-constant", closing, {"x": "2, 4"})
    expect("large-constant", {}, macs=2 * table.size, params=table.size)
    features = {"positions": weights, "kinds": np.ones([3], np.int32)}
    write("features.mlirbc", bytecode(lambda w, given: given["positions"][given["kinds"]] @ w, weights, features))
    expect("features.mlirbc", {}, macs=3 * 4 * 4, params=4 * 4)
    state = [weights, weights, features["kinds"]]
    write("buffers.mlirbc", bytecode(lambda state, x: (x + state[0][state[2]].sum(0)) @ state[1], state, x))
    expect("buffers.mlirbc", {}, params=2 * 4 * 4)
    write("series.mlirbc", bytecode(lambda x: jax.scipy.special.gammaln(x), x[:1]))
    expect("series.mlirbc", {}, params=0)
    write("until-small.mlirbc", bytecode(models.until_small, x, weights))
    unchecked = [export.DisabledSafetyCheck.custom_call("my_kernel")]
    write("kernel.mlirbc", bytecode(models.foreign_kernel, x, weights, disabled_checks=unchecked))
    shapes = {"matrices": "b, 6, 6", "signal": "2, 16"}
    options = {"polymorphic_shapes": list(shapes.values()), "with_gradient": False}
    save_function("linear-algebra", jax2tf.convert(models.linear_algebra, **options), shapes)


def quantized_cases() -> None:
    """Scales and zero points are no parameters, however they are applied. A bias and a norm's gain are."""
    random = np.random.default_rng(0)
    codes, stacked = (random.integers(-100, 100, shape).astype(np.int8) for shape in ([8, 6], [3, 8, 8]))
    scale, zero, bias, gain = random.random([4, 6], np.float32)
    row_scales, layer_scales = random.random([8, 1], np.float32), random.random([3, 8], np.float32)
    x, tokens = np.ones([2, 8], np.float32), np.ones([5], np.int32)

    def floats() -> Any:
        return jnp.asarray(codes).astype(jnp.float32)

    def both_quantized(x: Any) -> Any:
        step = jnp.abs(x).max(axis=1, keepdims=True) / 127
        return jnp.dot((x / step).astype(jnp.int8), codes, preferred_element_type=jnp.int32) * step * scale + bias

    def scanned(x: Any) -> Any:
        return jax.lax.scan(lambda x, layer: (x @ (layer[0] * layer[1]), None), x, (stacked, layer_scales))[0]

    def looked_up(tokens: Any) -> Any:
        return jnp.take(codes, tokens, axis=0) * jnp.take(row_scales, tokens, axis=0)

    functions: dict[str, tuple[Callable[..., Any], Any, int]] = {
        "kernel": (lambda x: x @ (floats() * scale), x, 48),
        "shifted": (lambda x: (x @ ((floats() - zero) * scale) + bias) * gain, x, 48 + 6 + 6),
        "offset": (lambda x: x @ (scale * floats() + zero), x, 48),
        "product": (lambda x: (x @ floats()) * scale * gain + bias, x, 48 + 6 + 6),
        "data": (both_quantized, x, 48 + 6),
        "scanned": (scanned, x, 3 * 64),
        "table": (looked_up, tokens, 48),
    }
    for name, (function, data, params) in functions.items():
        write(f"int8-{name}.mlirbc", bytecode(function, data))
        expect(f"int8-{name}.mlirbc", {}, macs=jaxpr_count.macs(function, data), params=params)

    def dense(params: Any, x: Any) -> Any:
        return x @ (params["kernel"] * params["scale"]) + params["bias"]

    weights = {"kernel": codes, "scale": scale, "bias": bias}
    write("int8-arguments.mlirbc", bytecode(dense, weights, x))
    expect("int8-arguments.mlirbc", {}, params=48 + 6)
    variables = as_variables(weights, lambda name: name == "bias")
    converted = partial(jax2tf.convert(dense, with_gradient=False), variables)
    save_function("int8-variables", converted, {"x": "2, 8"}, variables)
    expect("int8-variables", {}, params=48 + 6)


def quantized_keras_cases() -> None:
    """Quantizing leaves a model's parameters as they were. At 4 bits two share a byte, and an odd one is padded."""
    for mode in ("int8", "int4"):
        layers = [keras.layers.Embedding(20, 8), keras.layers.Dense(6), keras.layers.Dense(5)]
        model = keras.Sequential([keras.Input([3], dtype="int32"), *layers])
        params = model.count_params()
        model.quantize(mode)
        model(np.ones([1, 3], np.int32))
        save(f"keras-{mode}", partial(model.export, verbose=False))
        expect(f"keras-{mode}", {}, macs=3 * (8 * 6 + 6 * 5), params=params)


def margin_cases() -> None:
    """From 8 positions to 10 at stride 1. A forward convolution works for each of the 10, a transposed one for 8."""
    x, kernel = np.ones([1, 8, 2], np.float32), np.ones([3, 2, 4], np.float32)
    layer = flax.linen.ConvTranspose(4, [3], padding="VALID", use_bias=False)
    axes = ("NWC", "WIO", "NWC")

    def padded(x: Any, kernel: Any) -> Any:
        return jax.lax.conv_general_dilated(x, kernel, [1], [(2, 2)], dimension_numbers=axes)

    def flipped(x: Any, kernel: Any) -> Any:
        return jax.lax.conv_transpose(x, kernel.swapaxes(1, 2), [1], "VALID", transpose_kernel=True)

    def named(x: Any, kernel: Any) -> Any:
        return layer.apply({"params": {"kernel": kernel}}, x)

    def with_gradients(function: Callable[..., Any]) -> Any:
        return jax.value_and_grad(lambda x, kernel: function(x, kernel).sum(), argnums=(0, 1))

    for function, positions in [(padded, 10), (flipped, 8), (named, 8)]:
        write(f"{function.__name__}.mlirbc", bytecode(function, x, kernel))
        expect(f"{function.__name__}.mlirbc", {}, macs=positions * kernel.size)
    for function, positions in [(padded, 10), (named, 8)]:
        write(f"{function.__name__}-step.mlirbc", bytecode(with_gradients(function), x, kernel))
        expect(f"{function.__name__}-step.mlirbc", {}, macs=3 * positions * kernel.size)


def handwritten_cases() -> None:
    """Ops that JAX does not write, and calls past the limits."""

    def module(functions: Sequence[str]) -> bytes:
        return bytes(stablehlo.serialize_portable_artifact_str("\n".join(functions), "1.0.0"))

    def function(name: str, callees: Sequence[str]) -> str:
        kind = "(tensor<f32>) -> tensor<f32>"
        calls = [f"%v{at + 1} = call @{callee}(%v{at}) : {kind}" for at, callee in enumerate(callees)]
        body = " ".join([*calls, f"return %v{len(callees)} : tensor<f32>"])
        return f"func.func @{name}(%v0: tensor<f32>) -> tensor<f32> {{ {body} }}"

    names = [f"f{at}" for at in range(120)]
    chain = [function(name, names[max(at - 1, 0) : at]) for at, name in enumerate(names)]
    write("deep.mlirbc", module([*chain, function("main", names)]))
    doubling = [function(name, names[max(at - 1, 0) : at] * 2) for at, name in enumerate(names[:50])]
    write("doubling.mlirbc", module([*doubling, function("main", ["f49"])]))
    write("recursive.mlirbc", module([function("main", ["main"])]))
    write("long-name.mlirbc", module([function("f" * 1001, []), function("main", ["f" * 1001])]))
    write("high-rank.mlirbc", module([function("main", []).replace("<f32>", f"<{'1x' * 65}f32>")]))
    results = ", ".join(["tensor<f32>"] * 100_001)
    call = f"%parts:100001 = stablehlo.custom_call @cut(%v0) : (tensor<f32>) -> ({results}) return"
    write("many-results.mlirbc", module([function("main", []).replace("return", call)]))
    write("rare-ops.mlirbc", module([models.RARE_OPS]))
    dots, norm, mapped, reduced = 2 * 3 * 4 + 2 * 4 * 4, 2 * 8, 2 * 8, 8 - 2
    expect("rare-ops.mlirbc", {}, macs=dots, float_ops=2 * dots + norm + mapped + reduced)


def main() -> None:
    shutil.rmtree(FOLDER, ignore_errors=True)
    images: list[Sizes] = [{"image": [1, 16, 16, 3]}, {"image": [3, 8, 20, 3]}]
    flax_case("unet", models.UNet(), {"image": "b, 4*h, 4*w, 3"}, images)
    images = [{"image": [2, 17, 24, 3]}, {"image": [1, 30, 19, 3]}]
    constraints = ["h >= 16", "w >= 16"]
    flax_case("strided", models.Strided(), {"image": "b, h, w, 3"}, images, polymorphic_constraints=constraints)
    texts: list[Sizes] = [{"tokens": [2, 9]}, {"tokens": [1, 1]}]
    flax_case("tagger", models.Tagger(), {"tokens": "b, t"}, texts, with_gradient=True)
    platforms = ["tpu", "cuda", "cpu"]
    flax_case("experts", models.Experts(), {"x": "t, 8"}, [{"x": [7, 8]}], native_serialization_platforms=platforms)
    steps: list[Sizes] = [{"tokens": [b, t], "cache": [3, 2, b, past, 2, 4]} for b, t, past in [(2, 5, 3), (1, 1, 30)]]
    flax_case("decoder", models.Decoder(), {"tokens": "b, t", "cache": "3, 2, b, p, 2, 4"}, steps)
    training_case()
    keras_case()
    classifier_cases()
    function_cases()
    quantized_cases()
    quantized_keras_cases()
    margin_cases()
    handwritten_cases()
    lines = ",\n".join(json.dumps(check) for check in checks)
    (FOLDER / "case.json").write_text(f'{{"checks": [\n{lines}\n]}}\n')


if __name__ == "__main__":
    main()
