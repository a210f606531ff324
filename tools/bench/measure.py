"""Measuring whole processes, and the inputs that the benchmarks share."""

import argparse
import csv
import json
import os
import random
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from statistics import median
from typing import Any

from compare import WORDS, write_template

HERE = Path(__file__).parent
PYTHON = sys.executable
TASKMINT = str(Path(PYTHON).with_name("taskmint"))
# A new process starts with its parent's peak, so the parent must be a small one. The peak that
# `wait4` gives is the largest of the child's and those of all that the child waited for.
_REPORT_PEAK = """
import os, sys
quiet = [(os.POSIX_SPAWN_OPEN, 1, os.devnull, os.O_WRONLY, 0)]
child = os.posix_spawnp(sys.argv[1], sys.argv[1:], os.environ, file_actions=quiet)
_, status, usage = os.wait4(child, 0)
print(usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024))
sys.exit(os.waitstatus_to_exitcode(status))
"""


class MeasureError(Exception):
    """A command or a check went wrong, so there is no figure."""


def run(*command: object, status: int = 0, cwd: Path | None = None) -> bytes:
    """What it prints."""
    words = list(map(str, command))
    done = subprocess.run(words, cwd=cwd, capture_output=True)
    if done.returncode != status or b"Traceback (most recent call last)" in done.stderr:
        said = (done.stderr or done.stdout)[:2000].decode(errors="replace")
        raise MeasureError(f"{' '.join(words)[:500]} exited with {done.returncode}:\n{said}")
    return done.stdout


def timed(*command: object, status: int = 0, cwd: Path | None = None) -> float:
    """Its seconds. What was written before is flushed first, off the clock."""
    os.sync()
    start = time.perf_counter()
    run(*command, status=status, cwd=cwd)
    return time.perf_counter() - start


def peak_megabytes(*command: object, cwd: Path | None = None) -> float:
    """The peak resident memory of its largest process, in millions of bytes."""
    return int(run(PYTHON, "-S", "-c", _REPORT_PEAK, *command, cwd=cwd)) / 1e6


def in_turns(rounds: int, runs: Mapping[str, Callable[[int], float]]) -> dict[str, float]:
    """The median of each. Every round calls each of `runs` once, with the round's number."""
    times = [[once(number) for once in runs.values()] for number in range(rounds)]
    return dict(zip(runs, map(median, zip(*times, strict=True)), strict=True))


def check_same(left: Path, right: Path) -> None:
    run("diff", "-rq", "-x", ".fs-install", left, right)


def write_files(folder: Path, files: Mapping[str, str | bytes]) -> Path:
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
    return folder


def template(folder: Path, rows: int, files: Mapping[str, str | bytes] | None = None) -> Path:
    """The template of compare.py, with `files` added."""
    write_template(folder, rows)
    return write_files(folder, files or {})


def awkward_rows(count: int, size: int = 300) -> Iterator[dict[str, str]]:
    """Rows of about `size` bytes, with text that needs escaping."""
    rng = random.Random(2)
    text = " ".join(rng.choices([*WORDS, "$5", "it's", '"so"', "café", "\n"], k=size + 999))
    for number in range(count):
        question = f"{number} {text[number % 999 :][:size]}"
        yield {"task_id": f"r{number}", "question": question, "answer": question[-30:]}


def write_rows(path: Path, rows: Iterable[Mapping[str, Any]]) -> Path:
    """As Parquet, CSV or JSON Lines, by the suffix."""
    if path.suffix == ".parquet":
        import pyarrow.parquet

        pyarrow.parquet.write_table(pyarrow.Table.from_pylist(list(rows)), path)
        return path
    with path.open("w", newline="", encoding="utf-8") as file:
        if path.suffix == ".csv":
            rows = list(rows)
            csv.writer(file).writerows([rows[0].keys(), *(row.values() for row in rows)])
        else:
            file.writelines(json.dumps(row) + "\n" for row in rows)
    return path


def read_rows(path: Path) -> list[dict[str, Any]]:
    if path.suffix == ".parquet":
        import pyarrow.parquet

        return pyarrow.parquet.read_table(path).to_pylist()
    with path.open(newline="", encoding="utf-8") as file:
        return list(csv.DictReader(file) if path.suffix == ".csv" else map(json.loads, file))


def edit_one_row(folder: Path) -> None:
    """Gives a new question to the first row of a `template`, however often it is called."""
    rows = folder / "tasks.jsonl"
    rows.write_text(rows.read_text().replace('"question": "', '"question": "So ', 1))


def check_row_edit(folder: Path, output: Path) -> None:
    """That the last `edit_one_row` of the template `folder` has reached its task."""
    with (folder / "tasks.jsonl").open() as lines:
        question = json.loads(next(lines))["question"]
    task = min(output.glob("[!.]*/"))
    if f"\n{question}\n" not in (task / "instruction.md").read_text():
        raise MeasureError(f"{task} lacks the edit")


def show(*cells: object) -> None:
    """One row of a Markdown table."""
    texts = (f"{cell:.2f}" if isinstance(cell, float) else str(cell) for cell in cells)
    print("| " + " | ".join(texts) + " |", flush=True)


def show_head(*cells: object) -> None:
    print()
    show(*cells)
    print("|---" * len(cells) + "|", flush=True)


def options(description: str | None, names: Collection[str]) -> argparse.ArgumentParser:
    def known(name: str) -> str:
        if name not in names:
            raise argparse.ArgumentTypeError(f"{name!r} is none of {', '.join(names)}")
        return name

    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--dir", help="where to work; it should be on a disk")
    parser.add_argument("--keep", action="store_true", help="leave the files; deleting is slow")
    parser.add_argument("names", nargs="*", type=known, help=f"of {', '.join(names)}; default all")
    return parser


@contextmanager
def scratch_folder(parent: str | Path | None, *, keep: bool = False) -> Iterator[Path]:
    folder = Path(tempfile.mkdtemp(prefix="bench-", dir=parent)).resolve()
    try:
        yield folder
    finally:
        if keep:
            print(f"The files are in {folder}", file=sys.stderr)
        else:
            run("rm", "-rf", folder)


def main(description: str | None, *benchmarks: Callable[[Path], None]) -> None:
    by_name = {benchmark.__name__: benchmark for benchmark in benchmarks}
    arguments = options(description, by_name).parse_args()
    # Nothing is deleted until the end: on ext4, freshly freed inodes slow down the next run.
    with scratch_folder(arguments.dir, keep=arguments.keep) as scratch:
        for name in arguments.names or by_name:
            (scratch / name).mkdir()
            by_name[name](scratch / name)
