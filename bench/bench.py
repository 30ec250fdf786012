"""Times whole graphprof processes beside their peers, and prints Markdown tables. Run it through bench/run.

The models come from the conformance suite beside the checkout. Memory is measured with GNU time.
"""

import json
import os
import shlex
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

import synthetic
import synthetic_binary

import graphprof

ROOT = Path(__file__).resolve().parent.parent
PROGRAM = str(Path(sys.executable).with_name("graphprof"))
CHECK = ROOT.parent / "shared/conformance/check"
PEERS = ROOT.parent / "shared/peers"
NASNET = "input=2,331,331,3 labels=2"
Table = Iterator[Sequence[str]]
#: Of a file: its bytes, or its lines.
Contents = bytes | Iterator[str]


def case(path: str) -> Path:
    name, _, rest = path.partition("/")
    return Path(subprocess.check_output([sys.executable, CHECK, "--path", name], text=True).strip(), rest)


def median_time(work: Callable[[], object]) -> float:
    """Of at least five runs and about two seconds, after one run that warms the page cache."""
    work()
    times: list[float] = []
    while len(times) < 5 or sum(times) < 2:
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return statistics.median(times)


def process_time(command: Sequence[str | Path]) -> float:
    """Without `subprocess`, whose own work would be a tenth of a short run."""
    silenced = [(os.POSIX_SPAWN_OPEN, stream, os.devnull, os.O_WRONLY, 0) for stream in (1, 2)]
    environment = dict(os.environb)

    def run() -> None:
        _, status = os.waitpid(os.posix_spawn(command[0], tuple(command), environment, file_actions=silenced), 0)
        if status:
            sys.exit(f"{shlex.join(map(str, command))} failed")

    return median_time(run)


def run_once(command: Sequence[str | Path]) -> tuple[str, float]:
    """Its last line of output, and its peak resident memory in MB."""
    done = subprocess.run(["/usr/bin/time", "-f", "\n%M", *command], capture_output=True, text=True, check=True)
    return done.stdout.splitlines()[-1], int(done.stderr.splitlines()[-1]) * 1024 / 1e6


def ours(*words: str | Path) -> tuple[float, float]:
    return process_time([PROGRAM, *words]), run_once([PROGRAM, *words])[1]


def ms(seconds: float) -> str:
    return f"{seconds * 1e3:,.{int(seconds < 0.1)}f} ms"


def beside(command: str, path: str, pins: str = "", has_peer: bool = True) -> list[str]:
    name, *options = shlex.split(command)
    seconds, memory = ours(name, case(path), *options, *(f"--input={pin}" for pin in pins.split()))
    if not has_peer:
        return [ms(seconds), "", "", f"{memory:.0f} MB", ""]
    peer: list[str | Path] = [sys.executable, ROOT / "bench/tfprof_time.py", name, case(path), *pins.split()]
    printed, peer_memory = run_once(peer)
    peer_seconds = float(printed)
    return [
        ms(seconds),
        ms(peer_seconds),
        f"{peer_seconds / seconds:,.0f}×",
        f"{memory:.0f} MB",
        f"{peer_memory:,.0f} MB",
    ]


COLUMNS = ["graphprof", "tfprof", "faster", "memory", "tfprof's memory"]


def size(path: str) -> str:
    file = case(path) / "saved_model.pb" if case(path).is_dir() else case(path)
    return f"{file.stat().st_size / 1e6:,.1f} MB"


def models() -> Table:
    yield ["`flops` on", "file", *COLUMNS]
    for path, pins in [
        ("cifar-resnet20/model.pb", ""),
        ("cifar-resnet110/model.pb", ""),
        ("nasnet-large-train/model.pb", NASNET),
        ("keras-resnet50/frozen.pb", "image=1,224,224,3"),
        ("hf-bert-base/frozen.pb", "input_ids=1,128"),
        ("keras-vgg16/frozen.pb", "image=1,224,224,3"),
    ]:
        yield [path, size(path), *beside("flops", path, pins)]


def formats() -> Table:
    yield ["`flops` on", "file", *COLUMNS]
    for path in ["cifar-resnet20/graph.pbtxt", "cifar-resnet20/model.meta", "keras-resnet50/saved_model"]:
        yield [path, size(path), *beside("flops", path)]
    for path, pins in [("cifar-resnet110/graph.pbtxt", ""), ("hf-bert-base/saved_model", "input_ids=1,128")]:
        yield [path, size(path), *beside("flops", path, pins, has_peer=False)]
    for command, path in [("flops", "reports-runtime/profile.pb"), ("params", "reports-runtime/model.ckpt.index")]:
        yield [f"{path} (`{command}`)", size(path), *beside(command, path, has_peer=False)]


def peers() -> Table:
    yield ["summary of", "file", "graphprof", "peer", "its time", "faster", "memory", "its memory"]
    tokens = "input_ids=1,128 attention_mask=1,128 token_type_ids=1,128"
    for path, pins, peer in [
        ("onnx-resnet50/torchscript-13.onnx", "image=1,3,224,224", "onnx_tool"),
        ("onnx-bert-base/torchscript-17.onnx", tokens, "onnx_tool"),
        ("onnx-swin/torchscript-17.onnx", "image=1,3,112,112", "onnx_tool"),
        ("kerasfile3-resnet50/model.keras", "", "keras"),
        ("kerasfile3-resnet50/model.h5", "", "keras"),
        ("tflite-resnet50/dynamic-range.tflite", "", "litert"),
        ("jax-resnet/resnet18/saved_model", "", ""),
        ("jax-resnet/train-step/saved_model", "", ""),
        ("jax-transformer/encoder/saved_model", "tokens=1,128", ""),
    ]:
        seconds, memory = ours(case(path), *(f"--input={pin}" for pin in pins.split()))
        times, peer_memory = ["", ""], ""
        if peer:
            printed, peak = run_once([sys.executable, PEERS / f"{peer}_time.py", case(path), *pins.split()])
            peer_seconds = json.loads(printed)["work_s"]
            times, peer_memory = [ms(peer_seconds), f"{peer_seconds / seconds:,.0f}×"], f"{peak:,.0f} MB"
        yield [path, size(path), ms(seconds), peer, *times, f"{memory:.0f} MB", peer_memory]


def commands() -> Table:
    small, large = "cifar-resnet20/model.pb", "nasnet-large-train/model.pb"
    yield ["command", "cifar-resnet20", "tfprof", "faster", "nasnet-large-train"]
    with_peer = ["params", "flops", "scope", "op", "graph", "advise"]
    others = [f"{view} --max-depth 1000000" for view in ("scope", "graph")]
    others += ["layers", "formula", "summary", "summary --format html", "nodes --format json"]
    others += ["explain --node global_step"]
    others += ["memory", "memory --fit 11GiB", "roofline --device V100"]
    for command in with_peer + others:
        peer = beside(command, small, has_peer=command in with_peer)
        yield [f"`{command}`", *peer[:3], beside(command, large, has_peer=False)[0]]
    # The small graph's batch is fixed.
    yield ["`sweep --batch 1,8,32`", "", "", "", beside("sweep --batch 1,8,32", large, has_peer=False)[0]]
    for command in ("compare", "diff"):
        small_time, large_time = (ms(ours(command, case(path), case(path))[0]) for path in (small, large))
        yield [f"`{command}` of two", small_time, "", "", large_time]


def interfaces() -> Table:
    yield ["summary of", "command", "Rust example", "Python"]
    for name in [
        "keras-resnet50/saved_model",
        "nasnet-large-train/model.pb",
        "kerasfile3-resnet50/model.keras",
        "onnx-mobilenetv3/dynamo-18-static.onnx",
        "tflite-resnet50/dynamic-range.tflite",
        "jax-resnet/resnet18/saved_model",
    ]:
        path = case(name)
        library = process_time([ROOT / "target/release/examples/costliest", path])
        yield [name, ms(ours(path)[0]), ms(library), ms(python_time(path))]
    import keras

    yield ["a live Keras ResNet-50", "", "", ms(python_time(keras.applications.ResNet50(weights=None)))]


def python_time(model: object) -> float:
    return median_time(lambda: graphprof.profile(model))


def on_contents(command: str, contents: Contents) -> tuple[float, float]:
    with tempfile.NamedTemporaryFile() as file:
        file.write(contents if isinstance(contents, bytes) else "\n".join(contents).encode())
        file.flush()
        return ours(command, file.name)


def floor() -> Table:
    yield ["whole process", "time"]
    yield ["`true`", ms(process_time(["/usr/bin/true"]))]
    yield ["`graphprof --version`", ms(ours("--version")[0])]
    yield ["`flops` of a TensorFlow graph of one op", ms(on_contents("flops", synthetic.nodes(1))[0])]
    yield ["summary of an ONNX model of one op", ms(on_contents("summary", synthetic_binary.onnx_nodes(1))[0])]


def scaling() -> Table:
    yield ["what grows", "from", "to", "time", "grows", "memory", "grows"]
    cases: list[tuple[Callable[[int], Contents], str, int, int]] = [*synthetic.CASES, *synthetic_binary.CASES]
    for make, command, *sizes in cases:
        (short, little), (long, much) = (on_contents(command, make(count)) for count in sizes)
        name, counts = make.__name__.replace("_", " "), [f"{count:,}" for count in sizes]
        yield [name, *counts, ms(long), f"{long / short:.1f}×", f"{much:.0f} MB", f"{much / little:.1f}×"]


def main() -> None:
    tables = {table.__name__: table for table in (models, formats, peers, commands, interfaces, floor, scaling)}
    wanted = sys.argv[1:] or list(tables)
    if unknown := set(wanted) - set(tables):
        sys.exit(f"no table is named {unknown.pop()}; name some of {', '.join(tables)}")
    if set(wanted) - {"floor", "scaling"} and not CHECK.exists():
        sys.exit(f"the models come from {CHECK}, which is missing; `bench/run floor scaling` needs none")
    for name in wanted:
        rows = tables[name]()
        heading = next(rows)
        print(f"\n| {' | '.join(heading)} |\n|---|{'---:|' * (len(heading) - 1)}")
        for row in rows:
            print(f"| {' | '.join(row)} |", flush=True)


if __name__ == "__main__":
    main()
