"""A first render of each example, beside a script in ../adapters that writes the same files."""

import shutil
from collections.abc import Iterator
from itertools import cycle
from pathlib import Path
from typing import Any

from measure import (
    HERE,
    PYTHON,
    TASKMINT,
    check_same,
    read_rows,
    show,
    show_head,
    timed,
    write_rows,
)

from .bench import Bench, Result, at_least

EXAMPLES = HERE.resolve().parents[1] / "docs/examples"
PACKAGE = "src/two_part"
# For each example: its rows, and the columns that get a number so that no two rows are alike.
ROWS = {
    "gsm8k": ("rows.jsonl", ["question"]),
    "humaneval": ("template/tasks.jsonl", ["task_id"]),
    "images": ("rows.parquet", ["question"]),
    "polyglot": ("rows.jsonl", ["name", "problem"]),
    "swebench": ("rows.jsonl", ["instance_id", "problem_statement"]),
    "truthfulqa": ("rows.csv", ["Question"]),
    "adapter": (f"{PACKAGE}/data/puzzles.jsonl", ["task_id"]),
}
Row = dict[str, Any]


def measure(bench: Bench) -> list[Result]:
    count = bench.size(10_000)
    print(
        f"\nSingle runs, at {count:,} rows. Both sides write the same bytes, the manifest included."
        " taskmint's time includes flushing them to the disk. The scripts flush nothing."
    )
    show_head("example", "script (s)", "taskmint (s)", "times faster")
    ratios = {}
    for name, (file, _) in ROWS.items():
        folder = bench.disk / name
        fast = timed(*prepare(name, folder, count), cwd=folder)
        rows, ours, theirs = folder / file, folder / "ours", folder / "theirs"
        template = folder / (f"{PACKAGE}/task-template" if name == "adapter" else "template")
        script = HERE / f"adapters/{name}.py"
        slow = timed(PYTHON, script, rows, _for_a_script(template, folder / "plain"), theirs)
        check_same(ours, theirs)
        ratios[name] = slow / fast
        show(name, slow, fast, ratios[name])
    return [at_least("a first render of each example: speed beside a script", 4, ratios)]


def prepare(name: str, folder: Path, count: int) -> tuple[object, ...]:
    """Copy an example to `folder`, with `count` rows. Run there, the command renders to `ours`."""
    file, numbered = ROWS[name]
    own = read_rows(rows := shutil.copytree(EXAMPLES / name, folder) / file)
    write_rows(rows, _repeated(own, count, numbered))
    if name != "adapter":
        return TASKMINT, "render", "template", "ours"
    _repeat_parts(rows.with_name("parts.csv"), own, count)
    return "env", "PYTHONPATH=src", PYTHON, "-m", "two_part.main", "--output-dir", "ours"


def _for_a_script(template: Path, copy: Path) -> Path:
    """The template as a script's author keeps it: under plain names, and with nothing to skip."""
    unused = shutil.ignore_patterns("taskmint.toml", "dataset.toml", "tasks.jsonl")
    for path in list(shutil.copytree(template, copy, ignore=unused).rglob("*.template*")):
        if path.read_text().strip().endswith(("| file }}", "| files }}")):
            path.unlink()
        else:
            path.rename(path.with_name(path.name.replace(".template", "")))
    if (copy / "variants").exists():
        (copy / "variants").rename(copy.with_name("variants"))
    return copy


def _repeated(rows: list[Row], count: int, numbered: list[str]) -> Iterator[Row]:
    for number, row in zip(range(count), cycle(rows)):
        yield row | {column: f"{row[column]}-{number}" for column in numbered}


def _repeat_parts(path: Path, puzzles: list[Row], count: int) -> None:
    parts = read_rows(path)
    repeated = (
        part | {"puzzle": f"{part['puzzle']}-{number}"}
        for number, puzzle in zip(range(count), cycle(puzzles))
        for part in parts
        if part["puzzle"] == puzzle["task_id"]
    )
    write_rows(path, repeated)
