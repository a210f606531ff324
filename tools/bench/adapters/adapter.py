"""The tasks of docs/examples/adapter. See common.py."""

import csv
from collections import defaultdict

from common import ROWS, copy_template, json_rows, replace, write_manifest

parts = defaultdict(list)
with ROWS.with_name("parts.csv").open(newline="") as file:
    for part in csv.DictReader(file):
        parts[part["puzzle"]].append(part)

for puzzle in json_rows():
    task = copy_template(puzzle["task_id"])
    replace(task / "task.toml", {"{{ task_id }}": task.name})
    (task / "environment/app/numbers.txt").write_text("".join(f"{n}\n" for n in puzzle["numbers"]))
    for number, part in enumerate(parts[task.name]):
        step = task / f"steps/part-{number + 1}"
        replace(step / "instruction.md", {f"{{{{ questions[{number}] }}}}": part["question"]})
        replace(step / "solution/solve.sh", {f"{{{{ answers[{number}] }}}}": part["answer"]})
        (step / "tests/expected.txt").write_text(part["answer"] + "\n")
    replace(task / "solution/solve.sh", {"{{ answers[1] }}": parts[task.name][-1]["answer"]})
write_manifest("examples/two-part", prefix="examples/two-part__")
