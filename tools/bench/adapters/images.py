"""The tasks of docs/examples/images. See common.py."""

import pyarrow.parquet
from common import ROWS, copy_template, replace, write_manifest, write_task_data

for number, row in enumerate(pyarrow.parquet.read_table(ROWS).to_pylist(), 1):
    task = copy_template(f"colour-{number:03}")
    replace(task / "task.toml", {"examples/images": f"examples/{task.name}"})
    replace(task / "instruction.md", {"{{ question }}": row["question"]})
    replace(task / "solution/solve.sh", {"{{ answer }}": row["answer"]})
    replace(task / "tests/test.sh", {"{{ answer }}": row["answer"]})
    (task / "environment/app/picture.png").write_bytes(row["image"]["bytes"])
    write_task_data(task, row | {"image": row["image"] | {"bytes": None}})
write_manifest("examples/images")
