"""Writes testdata/traces: event files of tf.summary.trace_export and of Keras, and a version 1 checkpoint."""

import gzip
import tempfile
from collections.abc import Callable
from pathlib import Path

import tensorflow as tf

OUT = Path(__file__).parent.parent / "traces"


def export(name: str, steps: dict[str, Callable[[], object]]) -> None:
    """One event file, with a trace under each tag."""
    with tempfile.TemporaryDirectory() as folder:
        writer = tf.summary.create_file_writer(folder)
        for tag, step in steps.items():
            tf.summary.trace_on(graph=True)
            step()
            with writer.as_default():
                tf.summary.trace_export(tag, step=0)
        writer.close()
        (events,) = Path(folder).iterdir()
        (OUT / f"{name}.tfevents.gz").write_bytes(gzip.compress(events.read_bytes(), mtime=0))


def export_keras_log() -> None:
    """What Keras's TensorBoard callback logs of a model with 6 × 4 + 4 × 2 MACs."""
    model = tf.keras.Sequential([tf.keras.Input([6]), tf.keras.layers.Dense(4), tf.keras.layers.Dense(2)])
    model.compile("sgd", "mse")
    with tempfile.TemporaryDirectory() as folder:
        model.fit(tf.ones([2, 6]), tf.ones([2, 2]), callbacks=[tf.keras.callbacks.TensorBoard(folder)], verbose=0)
        (events,) = Path(folder, "train").iterdir()
        (OUT / "keras.tfevents.gz").write_bytes(gzip.compress(events.read_bytes(), mtime=0))


def main() -> None:
    OUT.mkdir(exist_ok=True)
    kernel = tf.Variable(tf.ones([6, 6]), name="kernel")
    x = tf.ones([2, 6])

    def layer(x: tf.Tensor) -> tf.Tensor:
        return tf.nn.relu(x @ kernel)

    traced_layer = tf.function(layer)

    def looped(x: tf.Tensor) -> tf.Tensor:
        for _ in tf.range(5):
            x = traced_layer(x)
        return x

    def train(x: tf.Tensor) -> tf.Tensor:
        with tf.GradientTape() as tape:
            loss = tf.reduce_sum(x @ kernel)
        kernel.assign_sub(0.1 * tape.gradient(loss, kernel))
        return loss

    export("looped", {"looped": lambda: tf.function(looped)(x)})
    export("two", {"train": lambda: tf.function(train)(x), "layer": lambda: traced_layer(x)})
    export("eager", {"eager": lambda: layer(x)})
    export_keras_log()

    with tf.Graph().as_default(), tf.compat.v1.Session() as session, tempfile.TemporaryDirectory() as folder:
        weights = tf.compat.v1.get_variable("weights", initializer=tf.reshape(tf.range(12.0), [4, 3]))
        tf.compat.v1.train.AdamOptimizer().minimize(tf.reduce_sum(weights))
        session.run(tf.compat.v1.global_variables_initializer())
        saver = tf.compat.v1.train.Saver(write_version=1)
        path = saver.save(session, f"{folder}/old.ckpt", write_meta_graph=False)
        (OUT / "old.ckpt").write_bytes(Path(path).read_bytes())


if __name__ == "__main__":
    main()
