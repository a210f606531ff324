"""What the scripts in this folder share.

Each writes the tasks of one example in docs/examples the way an adapter without taskmint does: it
copies a template, and then fills in the copy. None flushes, locks or keeps a record.

Usage: SCRIPT ROWS TEMPLATE OUTPUT
"""

import hashlib
import json
import shutil
import sys
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

ROWS, TEMPLATE, OUTPUT = map(Path, sys.argv[1:])


def json_rows() -> Iterator[dict[str, Any]]:
    with ROWS.open() as file:
        yield from map(json.loads, file)


def copy_template(task_id: str) -> Path:
    return Path(shutil.copytree(TEMPLATE, OUTPUT / task_id))


def replace(path: Path, replacements: Mapping[str, str]) -> None:
    text = path.read_text()
    for old, new in replacements.items():
        text = text.replace(old, new)
    path.write_text(text)


def write_files(folder: Path, files: Mapping[str, str]) -> None:
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)


def write_task_data(task: Path, data: Mapping[str, object]) -> None:
    (task / "task_data.json").write_text(json.dumps(data, sort_keys=True) + "\n")


def write_manifest(name: str, prefix: str = "examples/") -> None:
    """Hashes each task's files from the disk, as `harbor sync` does."""
    text = [f'[dataset]\nname = "{name}"\n']
    for task in sorted(OUTPUT.iterdir()):
        files = {str(path.relative_to(task)): path for path in task.rglob("*") if path.is_file()}
        files.pop("task_data.json", None)
        digest = hashlib.sha256()
        for relative, path in sorted(files.items()):
            digest.update(f"{relative}\0{hashlib.sha256(path.read_bytes()).hexdigest()}\n".encode())
        text.append(
            f'\n[[tasks]]\nname = "{prefix}{task.name}"\ndigest = "sha256:{digest.hexdigest()}"\n'
        )
    (OUTPUT / "dataset.toml").write_text("".join(text))
