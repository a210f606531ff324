"""Reading the rows, and putting the starter's files together."""

import json
import os
import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import attrs

from fs_install import Entry, umask
from task_render import STANDARD_INPUT, Keyed, Problems, RowFormat, RowSource, from_disk, refusal
from taskmint._cli.starter import texts
from taskmint._cli.starter.choose import Wishes, choose
from taskmint._cli.starter.columns import UnclearError, slug, survey
from taskmint._cli.starter.plan import Plan


@attrs.frozen
class Starter:
    entries: Sequence[Entry]
    summary: str
    notes: Sequence[str]
    rows_to_give: Sequence[str]
    """The rows that `taskmint.toml` can't name, such as a pipe."""


def starter(folder: str, paths: Sequence[str], form: RowFormat, wishes: Wishes) -> Starter:
    name = slug(from_disk(os.path.basename(os.path.abspath(folder)))) or "tasks"
    if not paths and (form != RowFormat() or wishes != Wishes()):
        raise refusal("these options describe rows.", folder, fix="Add --rows FILE.")
    rows = _read(paths, form) if paths else map(json.loads, texts.SAMPLE_ROWS.splitlines())
    try:
        plan = choose(survey(rows), wishes, name)
    except UnclearError as error:
        raise refusal(error.message, ", ".join(paths), fix=error.fix) from None
    filled = {
        "NAME": name,
        "QUESTION": plan.instruction,
        "ANSWER": plan.solution,
        "KIND": "Python code" if plan.is_code else "answer",
        "FILE": "answer.py" if plan.is_code else "answer.txt",
    }

    def fill(text: str) -> bytes:
        return re.sub("|".join(filled), lambda found: filled[found[0]], text).encode()

    plain, runnable = 0o666 & ~umask(folder), 0o777 & ~umask(folder)

    def subfolder(name: str, files: Mapping[str, bytes]) -> Entry:
        modes = {path: runnable if path.endswith(".sh") else plain for path in files}
        return Entry.folder(name, files, modes=modes)

    relative = [_from_template(folder, path) for path in paths]
    files = {
        "taskmint.toml": _settings(plan, relative if all(relative) else [], form).encode(),
        "task.toml": fill(texts.TASK_TOML),
        "dataset.toml": fill(texts.DATASET_TOML),
        "instruction.template.md": fill(texts.INSTRUCTION),
        **({} if paths else {"tasks.jsonl": texts.SAMPLE_ROWS.encode()}),
    }
    tests = {
        "test.sh": fill(texts.TEST),
        "check.py": (texts.CHECK_CODE if plan.is_code else texts.CHECK_TEXT).encode(),
        "expected.template.json": f"{plan.expected}\n".encode(),
    }
    entries = [
        *(Entry.file(path, data, mode=plain) for path, data in files.items()),
        subfolder("environment", {"Dockerfile": fill(texts.DOCKERFILE)}),
        subfolder("solution", {"solve.template.sh": fill(texts.SOLVE)}),
        subfolder("tests", tests),
    ]
    return Starter(entries, plan.summary, plan.notes, [] if all(relative) else paths)


def _read(paths: Sequence[str], form: RowFormat) -> Iterator[dict[str, Any]]:
    problems, record = Problems(), None
    for source, line, record in RowSource(paths, form).records(problems):
        problems.raise_if_any()
        key, row = ({"row_key": record.key}, record.row) if type(record) is Keyed else ({}, record)
        if not isinstance(row, dict):
            fix = 'Write it as {"question": "...", "answer": "..."}.'
            raise refusal("a row must be an object.", source, line, fix)
        fields = row.pop("task_data") if isinstance(row.get("task_data"), dict) else {}
        yield row | fields | key
    problems.raise_if_any()
    if record is None:
        raise refusal("there are no rows.", ", ".join(paths), fix="Add at least one.")


def _from_template(folder: str, path: str) -> str:
    """Empty for what is not there to be read again, or has a name that TOML can't hold."""
    # `..` leads up from where a link points. The file's own name stays, since it tells the format.
    above, name = os.path.split(path)
    real = os.path.join(os.path.realpath(above), name)
    relative = from_disk(os.path.relpath(real, os.path.realpath(folder)))
    lasts = path != STANDARD_INPUT and (os.path.isfile(path) or os.path.isdir(path))
    return relative if lasts and not path.startswith("/dev/std") and relative.isprintable() else ""


def _settings(plan: Plan, rows: Sequence[str], form: RowFormat) -> str:
    keys = {
        "rows": rows[0] if len(rows) == 1 else rows or None,
        **attrs.asdict(form),
        "where": plan.where,
        "id": plan.id,
        "hidden": plan.hidden,
    }
    lines = [f"{key} = {_toml(value)}" for key, value in keys.items() if value is not None]
    lines.insert(-1, "# A placeholder for one of these is refused where the agent would see it.")
    lines += ["", "[fields]"] * bool(plan.fields)
    lines += [f"{name} = {_toml(jinja)}" for name, jinja in plan.fields.items()]
    return "\n".join([*lines, ""])


def _toml(value: object) -> str:
    is_literal = isinstance(value, str) and value.replace("\n", "").isprintable()
    if is_literal and re.search(r'[\n"\\]', text := str(value)) and "'''" not in text:
        return "'''" + "\n" * ("\n" in text) + text + "'''"
    return json.dumps(value, ensure_ascii=False).replace("\x7f", "\\u007f")
