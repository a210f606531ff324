"""Other ways to make the benchmark's tasks, for a first render only.

Usage: rivals.py cookiecutter|copytree TEMPLATE OUTPUT
"""

import json
import shutil
import sys
from pathlib import Path


def rows_of(template: Path) -> list[dict[str, str]]:
    return [json.loads(line) for line in (template / "tasks.jsonl").read_text().splitlines()]


def files_of(template: Path) -> dict[str, str]:
    paths = (p for p in template.rglob("*") if p.is_file() and p.name != "tasks.jsonl")
    return {str(path.relative_to(template)): path.read_text() for path in paths}


def cookiecutter(template: Path, output: Path) -> None:
    """Called once for each row, in one process."""
    from cookiecutter.main import cookiecutter as generate

    rows, cutter = rows_of(template), output.with_name(f"{output.name}-cutter")
    data = '{{ {"answer": cookiecutter.answer, "question": cookiecutter.question} | tojson }}\n'
    for name, text in files_of(template).items():
        path = cutter / "{{cookiecutter.task_id}}" / name.replace(".template", "")
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text.replace("/math", "/{{ task_id }}").replace("{{ ", "{{ cookiecutter."))
    (cutter / "{{cookiecutter.task_id}}/task_data.json").write_text(data)
    (cutter / "cookiecutter.json").write_text(json.dumps(rows[0]))
    config = {"replay_dir": str(cutter / "replay")}
    for row in rows:
        generate(
            str(cutter), no_input=True, extra_context=row, output_dir=output, default_config=config
        )


def copytree(template: Path, output: Path) -> None:
    """What an adapter script does: copy the template, then replace text in the copy."""
    marked = [name for name in files_of(template) if ".template" in name]
    for row in rows_of(template):
        task = output / row.pop("task_id")
        shutil.copytree(template, task, ignore=shutil.ignore_patterns("tasks.jsonl"))
        for name in marked:
            text = (task / name).read_text()
            for field, value in row.items():
                text = text.replace(f"{{{{ {field} }}}}", value)
            (task / name).rename(task / name.replace(".template", "")).write_text(text)
        config = task / "task.toml"
        config.write_text(config.read_text().replace("/math", f"/{task.name}"))
        (task / "task_data.json").write_text(json.dumps(row, sort_keys=True) + "\n")


if __name__ == "__main__":
    rival = {"cookiecutter": cookiecutter, "copytree": copytree}[sys.argv[1]]
    rival(Path(sys.argv[2]), Path(sys.argv[3]))
