"""The Python examples in the README and the docs run, and a line with a comment has the value that it gives."""

import re
from pathlib import Path
from typing import Any

import pytest

PROJECT = Path(__file__).resolve().parents[2]
EXAMPLES = [
    pytest.param(example, id=page.name)
    for page in [PROJECT / "README.md", *sorted(PROJECT.glob("docs/*.md"))]
    for example in re.findall(r"```python\n(.*?)```", page.read_text(encoding="utf-8"), re.DOTALL)
]


@pytest.mark.parametrize("example", EXAMPLES)
def test_the_example_runs_as_written(example: str, monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.chdir(PROJECT)
    names: dict[str, Any] = {}
    checked = 0
    for line in example.splitlines():
        code, _, value = line.partition("  # ")
        if value.isdigit():
            assert eval(code, names) == int(value), line
            checked += 1
        else:
            exec(code, names)
    assert checked
