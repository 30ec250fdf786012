"""Builds testdata/tflite/limits: models just past each limit, and just within it. Needs ai-edge-litert."""

import json

from ai_edge_litert import schema_py_generated as schema
from tflite_build import FOLDER, Json, Model

LIMITS = FOLDER.with_name("limits")
checks: list[Json] = []


def counted(name: str, model: Model, float_ops: int) -> None:
    model.save(name, LIMITS)
    checks.append({"model": f"{name}.tflite", "args": [], "totals": {"float_ops": float_ops}})


def refused(name: str, model: Model, fault: str) -> None:
    model.save(name, LIMITS)
    checks.append({"model": f"{name}.tflite", "args": [], "error": f"{name}.tflite: .*{fault}.*limit.*model again"})


def relu(shape: list[int], name: str = "y", model: Model | None = None) -> Model:
    m = model or Model()
    m.op("RELU", [m.input(shape)], m.tensor(name, []))
    return m


def calls(depth: int, repeats: int) -> Model:
    m = Model()
    for level in range(depth):
        x = m.input([2])
        for _ in range(repeats):
            x = m.op("CALL", [x], m.tensor("y", []), options=schema.CallOptionsT(level + 1))
        m.begin()
    return relu([2], model=m)


def loops(depth: int) -> Model:
    m = Model()
    for level in range(depth):
        m.op("WHILE", [m.input([2])], m.tensor("y", []), options=schema.WhileOptionsT(depth + 1, level + 1))
        m.begin()
    relu([2], model=m).begin()
    x = m.input([2])
    m.op("LESS", [x, x], m.tensor("y", [], "BOOL"))
    return m


def outputs(count: int) -> Model:
    m = Model()
    m.op("UNPACK", [m.input([count])], *[m.tensor("y", [])] * count)
    return m


def overwritten(times: int) -> Model:
    """Many operators write one tensor that has a long name."""
    m = relu([2], "y" * 10_000)
    m.graph.operators *= times
    return m


def main() -> None:
    LIMITS.mkdir(exist_ok=True)
    counted("rank-64", relu([1] * 64), 1)
    refused("rank-65", relu([1] * 65), "`x` has 65 axes")
    counted("large", relu([2**20] * 3), 2**60)
    refused("too-large", relu([2**22] * 3), "`x`.*63 elements")
    counted("scopes-1000", relu([2], "a/" * 1000 + "y"), 2)
    refused("scopes-1001", relu([2], "a/" * 1001 + "y"), "operator 0.*1000 scopes")
    counted("calls-98", calls(98, 1), 2)
    refused("calls-101", calls(101, 1), "`y`.*100 deep")
    counted("doubling-10", calls(10, 2), 2 * 2**10)
    refused("doubling-40", calls(40, 2), "`y.*4000000 nodes")
    refused("loops-17", loops(17), "`y`.*more than 16")
    refused("outputs", outputs(100_001), "operator 0.*100000 outputs")
    counted("written-10", overwritten(10), 2 * 10)
    refused("written-100", overwritten(100), "subgraph 0.*16 times its size")
    (LIMITS / "case.json").write_text(json.dumps({"checks": checks}, indent=1) + "\n")


if __name__ == "__main__":
    main()
