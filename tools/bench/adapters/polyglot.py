"""The tasks of docs/examples/polyglot. See common.py."""

import shutil

from common import (
    TEMPLATE,
    copy_template,
    json_rows,
    replace,
    write_files,
    write_manifest,
    write_task_data,
)

PROGRAMS = {"python": "main.py", "bash": "main.sh"}

for row in json_rows():
    language = row["language"]
    row["program"] = PROGRAMS[language]
    task = copy_template(f"{row['name']}-{language}")
    shutil.copytree(TEMPLATE.with_name("variants") / language, task, dirs_exist_ok=True)
    fields = {f"{{{{ {name} }}}}": row[name] for name in ("problem", "language", "program")}
    replace(task / "task.toml", {"examples/polyglot": f"examples/{task.name}"})
    replace(task / "instruction.md", fields)
    replace(task / "solution/solve.sh", fields)
    (task / "solution/answer").write_text(row["solution"])
    write_files(task / "tests/cases", row["cases"])
    write_task_data(task, row)
write_manifest("examples/polyglot")
