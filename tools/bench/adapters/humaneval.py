"""The tasks of docs/examples/humaneval. See common.py."""

from common import copy_template, json_rows, replace, write_manifest, write_task_data

for row in json_rows():
    row["source_task_id"] = row.pop("task_id")
    task = copy_template(row["source_task_id"].lower().replace("/", "-"))
    entry_point = {"{{ entry_point }}": row["entry_point"]}
    code = row["prompt"] + row["canonical_solution"]
    end = "_END_1" if "EOF" in code.splitlines() else "EOF"
    replace(task / "task.toml", {"examples/humaneval": f"examples/{task.name}"})
    replace(task / "instruction.md", entry_point | {"{{ prompt | strip }}": row["prompt"].strip()})
    replace(task / "solution/solve.sh", {"EOF": end, "{{ prompt }}{{ canonical_solution }}": code})
    replace(task / "tests/check.py", entry_point | {"{{ test }}": row["test"]})
    write_task_data(task, row)
write_manifest("examples/humaneval")
