"""Writes testdata/registry/defaults.pb.gz: the default attributes of each op that has an example.

The node `OP` has an op's own defaults, and `OP/inputs` those that must agree with its inputs. It needs tensorflow-text.
"""

import gzip
from pathlib import Path
from typing import Any

import tensorflow as tf
import tensorflow_text  # noqa: F401 (registers its ops)
from tensorflow.python.framework import op_def_registry

TESTDATA = Path(__file__).parent.parent


def ops_with_examples() -> list[str]:
    files = [*TESTDATA.glob("ops/*/model.pb.gz"), TESTDATA / "registry/model.pb.gz"]
    graphs = [tf.compat.v1.GraphDef.FromString(gzip.decompress(file.read_bytes())) for file in files]
    return sorted({node.op for graph in graphs for node in graph.node})


def add_defaults(graph: Any, op: Any) -> None:
    of_inputs = {key for arg in op.input_arg for key in (arg.type_attr, arg.type_list_attr, arg.number_attr)}
    own, tied = graph.node.add(name=op.name, op="NoOp"), graph.node.add(name=f"{op.name}/inputs", op="NoOp")
    for attr in op.attr:
        if attr.HasField("default_value"):
            (tied if attr.name in of_inputs else own).attr[attr.name].CopyFrom(attr.default_value)


def main() -> None:
    graph = tf.compat.v1.GraphDef()
    graph.versions.producer = tf.version.GRAPH_DEF_VERSION
    for op in map(op_def_registry.get, ops_with_examples()):
        if op is not None:
            add_defaults(graph, op)
    serialized = graph.SerializeToString(deterministic=True)
    (TESTDATA / "registry/defaults.pb.gz").write_bytes(gzip.compress(serialized, mtime=0))


if __name__ == "__main__":
    main()
