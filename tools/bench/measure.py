"""Timing whole processes, and the inputs that the benchmarks share."""

import argparse
import json
import os
import random
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from compare import WORDS, write_template

PYTHON = sys.executable
TASKMINT = str(Path(PYTHON).with_name("taskmint"))


@dataclass(frozen=True)
class Run:
    seconds: float
    megabytes: float
    """The peak memory of the largest process."""

    def __str__(self) -> str:
        return f"{self.seconds:.2f}"


def timed(*command: object, status: int = 0) -> Run:
    os.sync()
    start = time.perf_counter()
    with tempfile.TemporaryFile() as errors:
        process = subprocess.Popen(map(str, command), stdout=subprocess.DEVNULL, stderr=errors)
        _, wait_status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - start
        process.returncode = os.waitstatus_to_exitcode(wait_status)
        if process.returncode != status:
            errors.seek(0)
            sys.exit(f"{command} exited with {process.returncode}:\n{errors.read().decode()}")
    return Run(seconds, usage.ru_maxrss / (1 << 20 if sys.platform == "darwin" else 1 << 10))


def median(runs: Iterable[Run]) -> Run:
    ordered = sorted(runs, key=lambda run: run.seconds)
    return ordered[len(ordered) // 2]


def template(folder: Path, rows: int, files: dict[str, str | bytes] | None = None) -> Path:
    """The template of compare.py, with `files` added."""
    write_template(folder, rows)
    for name, content in (files or {}).items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
    return folder


def awkward_rows(count: int, size: int = 300) -> Iterator[dict[str, str]]:
    """Rows of about `size` bytes, with text that needs escaping."""
    rng = random.Random(2)
    text = " ".join(rng.choices([*WORDS, "$5", "it's", '"so"', "café", "\n"], k=size + 999))
    for number in range(count):
        question = f"{number} {text[number % 999 :][:size]}"
        yield {"task_id": f"r{number}", "question": question, "answer": question[-30:]}


def write_rows(path: Path, rows: Iterable[object]) -> Path:
    with path.open("w") as file:
        file.writelines(json.dumps(row) + "\n" for row in rows)
    return path


def edit(path: Path, old: str, new: str) -> None:
    path.write_text(path.read_text().replace(old, new, 1))


def show(*cells: object) -> None:
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)


def main(description: str | None, *benchmarks: Callable[[Path], None]) -> None:
    by_name = {benchmark.__name__: benchmark for benchmark in benchmarks}
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--dir", help="where to work; it should be on a disk")
    parser.add_argument("--keep", action="store_true", help="leave the files; deleting is slow")
    parser.add_argument("names", nargs="*", help=f"of {', '.join(by_name)}; by default all")
    arguments = parser.parse_args()
    # Nothing is deleted until the end: on ext4, freshly freed inodes slow down the next run.
    scratch = Path(tempfile.mkdtemp(dir=arguments.dir))
    try:
        for name in arguments.names or by_name:
            (scratch / name).mkdir()
            by_name[name](scratch / name)
    finally:
        if not arguments.keep:
            shutil.rmtree(scratch)
