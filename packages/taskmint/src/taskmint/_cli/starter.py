"""The template that `taskmint init` writes, fitted to a file of rows if there is one."""

import json
import os
import re
from collections.abc import Mapping, Sequence

import attrs

from fs_install import Entry, umask
from harbor_names import NamingError, checked_task_id, collision_key, is_harbor_name
from task_render import Problems, RowReader, from_disk, refusal
from templating import as_text, parse

_QUESTIONS = ("question", "prompt", "instruction", "problem", "input", "query", "text")
_ANSWERS = ("answer", "expected", "solution", "target", "output", "label", "response")
_slug = parse("{{ text | slug }}")

_SAMPLE_ROWS = """\
{"task_id": "change", "question": "Lunch costs $13. What is the change from $20?", "answer": "$7"}
{"task_id": "capital", "question": "What's the capital of Peru?", "answer": "Lima"}
"""
_TASK_TOML = """\
schema_version = "1.4"
# The verifier has a container of its own, and gets only these files from the agent's.
artifacts = ["/app/answer.txt"]

[task]
# Each task is named <org>/<its id>.
name = "my-org/NAME"
description = "Answer a question."

[agent]
timeout_sec = 300.0

[verifier]
environment_mode = "separate"
timeout_sec = 60.0
"""
_DATASET_TOML = """\
# taskmint lists every task, with its digest, in the rendered copy of this file.
[dataset]
name = "my-org/NAME"
"""
_INSTRUCTION = "QUESTION\n\nWrite your answer, and nothing else, to `/app/answer.txt`.\n"
_DOCKERFILE = "FROM python:3.12-slim\nWORKDIR /app\n"
_SOLVE = "#!/bin/bash\nprintf '%s\\n' \"ANSWER\" > /app/answer.txt\n"
_TEST = """\
#!/bin/bash
# The reward is 1 if the answer is the expected one, apart from spacing.
words() { tr -s '[:space:]' '\\n' < "$1" | sed '/^$/d'; }

reward=0
if [ -f /app/answer.txt ] && [ "$(words /app/answer.txt)" = "$(words /tests/expected.txt)" ]; then
  reward=1
fi
mkdir -p /logs/verifier
echo "$reward" > /logs/verifier/reward.txt
"""


@attrs.frozen
class Starter:
    entries: Sequence[Entry]
    question: str
    answer: str
    id_pattern: str | None


def starter(folder: str, rows: Sequence[str], encoding: str | None) -> Starter:
    name = _slug({"text": from_disk(os.path.basename(os.path.abspath(folder)))}) or "tasks"
    question, answer, id_pattern = (
        _fit(rows, encoding, name) if rows else ("question", "answer", None)
    )
    filled = {"NAME": name, "QUESTION": _placeholder(question), "ANSWER": _placeholder(answer)}

    def fill(text: str) -> bytes:
        return re.sub("|".join(filled), lambda found: filled[found[0]], text).encode()

    plain, runnable = 0o666 & ~umask(folder), 0o777 & ~umask(folder)

    def subfolder(name: str, texts: Mapping[str, str]) -> Entry:
        modes = {path: runnable if path.endswith(".sh") else plain for path in texts}
        return Entry.folder(name, {path: fill(text) for path, text in texts.items()}, modes=modes)

    entries = [
        Entry.file("task.toml", fill(_TASK_TOML), mode=plain),
        Entry.file("dataset.toml", fill(_DATASET_TOML), mode=plain),
        Entry.file("instruction.template.md", fill(_INSTRUCTION), mode=plain),
        subfolder("environment", {"Dockerfile": _DOCKERFILE}),
        subfolder("solution", {"solve.template.sh": _SOLVE}),
        subfolder("tests", {"test.sh": _TEST, "expected.template.txt": "ANSWER\n"}),
        *([] if rows else [Entry.file("tasks.jsonl", _SAMPLE_ROWS.encode(), mode=plain)]),
    ]
    return Starter(entries, question, answer, id_pattern)


def _placeholder(field: str, filters: str = "") -> str:
    plain = re.fullmatch(r"\w+", field)
    return f"{{{{ {field if plain else f'task_data[{json.dumps(field)}]'}{filters} }}}}"


def _fit(rows: Sequence[str], encoding: str | None, name: str) -> tuple[str, str, str | None]:
    """The question's field, the answer's field, and the `--id` that the rows need."""
    problems = Problems()
    lengths: dict[str, int] = {}
    # Each way to get ids, best first, with the ids it has given. It drops out when one won't do.
    ways: dict[tuple[str, str], set[str]] = {}
    own_ids: list[object] = []

    def note_id(row: Mapping[str, object]) -> int:
        own_ids.append(row.get("task_id"))
        return len(own_ids)

    for row in RowReader(rows, encoding=encoding, task_id=note_id).read(problems):
        fields = {"task_id": own_ids[-1]} | row.fields
        if row.number == 1:
            lengths = dict.fromkeys(fields, 0)
            named = [field for field in fields if field.lower() in ("task_id", "id")]
            ways = {(field, filters): set() for field in named for filters in ("", " | slug")}
        lengths = {
            f: total + len(as_text(fields[f])) for f, total in lengths.items() if f in fields
        }
        ways = {
            way: ids for way, ids in ways.items() if _is_new_id(fields.get(way[0]), way[1], ids)
        }
    problems.raise_if_any()

    columns = {
        f: size for f, size in lengths.items() if not re.fullmatch(r"(?i)(.*_)?id|column_1", f)
    }
    if len(columns) < 2:
        message = f"init needs a question and an answer, and the rows share only {list(lengths)}."
        fix = "Run init without --rows, and edit the placeholders by hand."
        raise refusal(message, ", ".join(rows), fix=fix)
    answer = _named_like(_ANSWERS, columns)
    others = {field: size for field, size in columns.items() if field != answer}
    question = _named_like(_QUESTIONS, others) or max(others, key=others.__getitem__)
    answer = answer or [field for field in columns if field != question][-1]
    for field, filters in ways:
        needs_none = (field, filters) == ("task_id", "")
        return question, answer, None if needs_none else _placeholder(field, filters)
    return question, answer, f"{name}-{{{{ row_number }}}}"


def _is_new_id(value: object, filters: str, seen: set[str]) -> bool:
    try:
        task_id = checked_task_id(
            _slug({"text": value}) if filters and value is not None else value
        )
    except NamingError:
        return False
    count = len(seen)
    seen.add(collision_key(task_id))
    return len(seen) > count and is_harbor_name(f"org/{task_id}")


def _named_like(words: Sequence[str], columns: Mapping[str, int]) -> str | None:
    exact = (field for word in words for field in columns if field.lower() == word)
    partial = (field for word in words for field in columns if word in field.lower().split("_"))
    return next(exact, None) or next(partial, None)
