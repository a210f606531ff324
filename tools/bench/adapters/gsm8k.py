"""The tasks of docs/examples/gsm8k. See common.py."""

from common import copy_template, json_rows, replace, write_manifest, write_task_data

for number, row in enumerate(json_rows(), 1):
    final = row["answer"].split("####")[-1].strip().replace(",", "")
    task = copy_template(f"gsm8k-{number}")
    replace(task / "task.toml", {"examples/gsm8k": f"examples/{task.name}"})
    replace(task / "instruction.md", {"{{ question }}": row["question"]})
    replace(task / "solution/solve.sh", {"{{ final }}": final})
    replace(task / "tests/test.sh", {"{{ final }}": final})
    write_task_data(task, row | {"final": final})
write_manifest("examples/gsm8k")
