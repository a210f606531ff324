"""The template of compare.py, plain and with each of the features that adapters use."""

import os
from collections.abc import Callable, Mapping
from pathlib import Path

from compare import FILES
from measure import TASKMINT, read_rows, template, write_files, write_rows

JINJA_FIELDS = """\
id = "math-{{ '%06d' % row_number }}"

[fields]
final = "{{ answer.split('####') | last | strip | replace(',', '') }}"
title = "{{ question.split()[:5] | join(' ') | capitalize }}"
level = "{{ 'hard' if question | length > 270 else 'easy' }}"
"""
LANGUAGES = ("python", "go", "rust")


def plain(folder: Path) -> None:
    pass


def attachments(folder: Path) -> None:
    write_files(folder, {"environment/image.template.png": "{{ image | file }}"})
    _add_columns(folder, lambda number: {"image": f"{number}.png"})
    (files := folder.with_name("files")).mkdir()
    for row in read_rows(folder / "tasks.jsonl"):
        (files / row["image"]).write_bytes(os.urandom(20_000))


def name_by_row(folder: Path) -> None:
    write_files(folder, {"tests/{{ task_id }}.template.txt": "{{ answer }}\n"})


def task_toml_by_row(folder: Path) -> None:
    text = FILES["task.toml"].replace("Word problems", "{{ question }}")
    write_files(folder, {"task.template.toml": text.replace("300.0", "{{ seconds }}")})
    _add_columns(folder, lambda number: {"seconds": 60 + number % 600})
    (folder / "task.toml").unlink()


def jinja_fields(folder: Path) -> None:
    files = {
        "taskmint.toml": JINJA_FIELDS,
        "instruction.template.md": "# {{ title }} ({{ level }})\n\n{{ question }}\n",
        "tests/expected.template.txt": "{{ final }}\n",
    }
    write_files(folder, files)


def variants(folder: Path) -> None:
    write_files(folder, {"taskmint.toml": 'variants = ["{{ language }}"]\n'})
    for name in LANGUAGES:
        files = {"environment/Dockerfile": f"FROM {name}\n", "tests/run.sh": f"exec {name}\n"}
        write_files(folder / "variants" / name, files)
    _add_columns(folder, lambda number: {"language": LANGUAGES[number % len(LANGUAGES)]})


def files_from_a_row(folder: Path) -> None:
    write_files(folder, {"tests/cases.template": "{{ cases | files }}"})
    _add_columns(folder, lambda n: {"cases": {"1.in": f"{n} {n}\n", "1.out": f"{2 * n}\n"}})


def manifest(folder: Path) -> None:
    write_files(folder, {"dataset.toml": '[dataset]\nname = "acme/math"\n'})


FEATURES = {
    "plain": plain,
    "attachments": attachments,
    "a file name by row": name_by_row,
    "`task.template.toml`": task_toml_by_row,
    "Jinja fields": jinja_fields,
    "variants": variants,
    "`files`": files_from_a_row,
    "a manifest": manifest,
}


def prepare(feature: Callable[[Path], None], folder: Path, rows: int) -> list[object]:
    """Write the template `folder`/t, and give the command that renders it."""
    feature(template(folder / "t", rows))
    files = ["--files", folder / "files"] if (folder / "files").exists() else []
    return [TASKMINT, "render", folder / "t", folder / "out", *files]


def _add_columns(folder: Path, columns: Callable[[int], Mapping[str, object]]) -> None:
    rows = read_rows(folder / "tasks.jsonl")
    write_rows(folder / "tasks.jsonl", ({**row, **columns(n)} for n, row in enumerate(rows)))
