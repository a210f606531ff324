"""Joins each puzzle with its questions. The rest is in task-template/taskmint.toml."""

from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

import taskmint

HERE = Path(__file__).parent


def puzzles() -> Iterator[dict[str, object]]:
    parts = defaultdict(list)
    for part in taskmint.rows(HERE / "data/parts.csv"):
        parts[part["puzzle"]].append(part)
    for puzzle in taskmint.rows(HERE / "data/puzzles.jsonl"):
        yield puzzle | {"parts": parts.pop(puzzle["task_id"], [])}


dataset = taskmint.Dataset(HERE / "task-template", rows=puzzles)
