"""A user's script, under `mypy --strict`."""

import re
import subprocess
import sys

from support import template, write

RIGHT = """
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any, assert_type

import taskmint
from taskmint import Conflict, Dataset, LintReport, Problem, Report, TemplateValue


def load() -> Iterator[dict[str, Any]]:
    yield from taskmint.rows(Path("t/tasks.jsonl"), encoding="utf-8")


def double(row: Mapping[str, Any]) -> int:
    return 2 * int(row["q"])


def is_wanted(row: dict[str, Any]) -> bool:
    return bool(row["q"])


name: TemplateValue = ("n", taskmint.dataset_field("row_number"))
fields: dict[str, TemplateValue] = {"a": double, "b": lambda row: row["q"].strip(), "c": 1}
dataset = Dataset(
    Path("t"),
    rows=load,
    where=is_wanted,
    id=name,
    fields=fields,
    variants=[lambda row: row.get("language"), ""],
    hidden=["a"],
    marked="task.toml",
    task_data=False,
)
try:
    assert_type(dataset.render("out", only=["n1", "n2"], progress=lambda p: p.done), Report)
    report = taskmint.render(
        "t",
        Path("other"),
        rows=[{"q": 1}],
        where=lambda row: row["q"] > 0,
        id=taskmint.parse("q{{ q }}"),
        fields={"a": double, "b": lambda row: row["q"] + 1, "c": ("x", double)},
    )
    assert_type(report.created, tuple[str, ...])
except taskmint.ParameterizedError as error:
    assert_type(error.problems, tuple[Problem, ...])
    raise
except taskmint.ConflictError as error:
    assert_type(error.conflicts, tuple[Conflict, ...])
    assert_type(error.conflicts[0].edited, tuple[str, ...])
    raise

for problem in assert_type(dataset.lint(), LintReport).problems:
    assert_type(problem.line, int | None)
assert_type(dataset.show("n1")["instruction.md"], bytes)
dataset.main(["--output-dir", "out", "--check"])
"""

MISTAKES = [
    'taskmint.Dataset("t", hiden=["a"])',
    'taskmint.Dataset("t", rows=1)',
    'taskmint.Dataset("t", hidden=1)',
    'taskmint.Dataset("t", where=lambda: True)',
    'taskmint.Dataset("t").limit = 1',
    'taskmint.Dataset("t").show("a")["instruction.md"] + "text"',
    'taskmint.Dataset("t").lint().problems[0].line + 1',
    'taskmint.render("t", "out", fields={"a": lambda row: row.q})',
    'taskmint.render("t", "out").made',
    'taskmint.rows("rows.csv")[0]',
    'taskmint.Conflict("a").edited.append("b")',
]


def mypy(folder, script):
    write(folder, {"script.py": script})
    command = [sys.executable, "-m", "mypy", "--strict", "--cache-dir=/dev/null", "script.py"]
    return subprocess.run(command, cwd=folder, capture_output=True, text=True)


def test_a_right_script_passes_and_runs(tmp_path):
    done = mypy(tmp_path, RIGHT)
    assert done.returncode == 0, done.stdout + done.stderr
    template(tmp_path / "t", {"variants/go/a": ""})
    subprocess.run([sys.executable, "script.py"], cwd=tmp_path, check=True)


def test_each_mistake_is_found(tmp_path):
    done = mypy(tmp_path, "\n".join(["import taskmint", *MISTAKES]))
    lines = {int(line) for line in re.findall(r"(?m)^script\.py:(\d+): error", done.stdout)}
    assert lines == set(range(2, len(MISTAKES) + 2)), done.stdout + done.stderr
