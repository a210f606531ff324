"""The tasks of docs/examples/swebench. See common.py."""

import shlex

from common import copy_template, json_rows, replace, write_files, write_manifest, write_task_data

for row in json_rows():
    tests = row["FAIL_TO_PASS"] + row["PASS_TO_PASS"]
    task = copy_template(row["instance_id"])
    replace(task / "task.toml", {"examples/swebench": f"examples/{task.name}"})
    replace(task / "instruction.md", {"{{ problem_statement }}": row["problem_statement"]})
    replace(task / "environment/Dockerfile", {"{{ image }}": row["image"]})
    replace(task / "tests/test.sh", {"{{ tests | shell }}": shlex.join(tests)})
    (task / "solution/fix.patch").write_text(row["patch"])
    write_files(task / "environment/app", row["repository"])
    write_files(task / "tests", row["test_files"])
    write_task_data(task, row | {"tests": tests})
write_manifest("examples/swebench")
