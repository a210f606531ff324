"""Joins each puzzle with its questions. The rest is in task-template/taskmint.toml."""

from collections.abc import Iterator
from pathlib import Path

import taskmint

HERE = Path(__file__).parent


def puzzles() -> Iterator[dict[str, object]]:
    parts = list(taskmint.rows(HERE / "data/parts.csv"))
    for puzzle in taskmint.rows(HERE / "data/puzzles.jsonl"):
        yield puzzle | {"parts": [part for part in parts if part["puzzle"] == puzzle["task_id"]]}


dataset = taskmint.Dataset(HERE / "task-template", rows=puzzles)
