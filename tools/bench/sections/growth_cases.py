"""The work that growth.py times at two sizes.

A group prepares a folder, and yields commands that run there one after another, so that they can
share what is slow to make. Its size is chosen for the larger run to take a few seconds.
"""

import bz2
import gzip
import json
import lzma
import random
import shutil
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from xopen import xopen

from measure import (
    PYTHON,
    TASKMINT,
    awkward_rows,
    edit_one_row,
    run,
    template,
    write_files,
    write_rows,
)

RENDER = (TASKMINT, "render", "t", "out")


class Step(NamedTuple):
    work: str
    command: Sequence[object]
    status: int = 0


Group = Callable[[Path, int], Iterator[Step]]


def writing(folder: Path, size: int) -> Iterator[Step]:
    t = template(folder / "t", size)
    yield Step("`--diff`, first", (*RENDER, "--diff"))
    yield Step("`render`, first", RENDER)
    write_files(t, {"tests/test.sh": "#!/bin/bash\nexit 1\n"})
    yield Step("`--diff`, every task changed", (*RENDER, "--diff"))
    yield Step("`render`, one file edited", RENDER)
    for task in (folder / "out").glob("[!.]*"):
        (task / "instruction.md").write_text("edited\n")
    yield Step("`render`, refusing edited tasks", RENDER, 1)
    yield Step("`--force`, every task edited", (*RENDER, "--force"))
    shutil.rmtree(folder / "out/.fs-install")
    yield Step("`python -m fs_install`, first", mirror := (PYTHON, "-m", "fs_install", "out", "m"))
    yield Step("`python -m fs_install --dry-run`", (*mirror[:-1], "none", "--dry-run"))
    yield Step("`render`, adopting every task", RENDER)
    template(t, 1)
    yield Step("`--prune`, all tasks but one", (*RENDER, "--prune"))


def options(folder: Path, size: int) -> Iterator[Step]:
    template(folder / "t", size)
    render = (TASKMINT, "render", "t")
    yield Step("`--json`, first", (*render, "a", "--json"))
    yield Step("`--jobs 1`, first", (*render, "b", "--jobs=1"))
    yield Step("`--limit`, all rows but one", (*render, "c", f"--limit={size - 1}"))


def not_writing(folder: Path, size: int) -> Iterator[Step]:
    t = template(folder / "t", size)
    yield Step("`--dry-run`, first", (*RENDER, "--dry-run"))
    yield Step("`--id`", (*RENDER, "--dry-run", "--id=n-{{ row_number }}"))
    yield Step("`lint`", (TASKMINT, "lint", "t"))
    write_files(t, {"taskmint.toml": 'where = "answer | int % 10"\n'})
    yield Step("`where`", (*RENDER, "--dry-run"))


def large_output(folder: Path, size: int) -> Iterator[Step]:
    t = template(folder / "t", size)
    run(*RENDER, cwd=folder)
    yield Step("`render`, unchanged", RENDER)
    yield Step("`--check`", (*RENDER, "--check"))
    edit_one_row(t)
    yield Step("`render`, one row edited", RENDER)
    numbers = range(0, size, 10)
    yield Step("`--only`, a tenth of the ids", (*RENDER, *(f"--only=q{n:06}" for n in numbers)))
    mistyped = (f"--only=x{n:06}" for n in numbers)
    yield Step("`--only`, as many mistyped ids", (*RENDER, *mistyped), 1)
    yield Step("`show`, a mistyped id", (TASKMINT, "show", "t", "x000001"), 1)


def unchanged_mirror(folder: Path, size: int) -> Iterator[Step]:
    write_files(folder / "source", {f"{n // 10}/{n}": f"{n}\n" for n in range(size)})
    run(*(mirror := (PYTHON, "-m", "fs_install", "source", "out")), cwd=folder)
    yield Step("`python -m fs_install`, unchanged", mirror)


def row_formats(folder: Path, size: int) -> Iterator[Step]:
    """`show` reads every row and renders one, so the reading is what is timed."""
    template(folder / "t", 0)
    rows = list(awkward_rows(size, 100))
    for suffix in ("jsonl", "csv", "parquet"):
        write_rows(folder / f"r.{suffix}", rows)
    lines, table = (folder / "r.jsonl").read_bytes(), (folder / "r.csv").read_bytes()
    cells = [["task_id", "question", "answer"], *(row.values() for row in rows)]
    files = {
        "r.json": json.dumps(rows),
        "within.json": json.dumps({"data": {"test": rows}}),
        "headless.csv": table.partition(b"\n")[2],
        "r.tsv": "".join("\t".join(row).replace("\n", " ") + "\n" for row in cells),
        "cp1252.csv": table.decode().encode("cp1252"),
        "r.jsonl.gz": gzip.compress(lines, 1),
        "r.jsonl.bz2": bz2.compress(lines, 1),
        "r.jsonl.xz": lzma.compress(lines, preset=0),
    }
    write_files(folder, files)
    with xopen(folder / "r.jsonl.zst", "wb") as file:
        file.write(lines)
    show = (TASKMINT, "show", "t", rows[-1]["task_id"], "--rows")
    for work, arguments in {
        "JSON Lines": ["r.jsonl"],
        "JSON": ["r.json"],
        "JSON with `--within`": ["within.json", "--within=data.test"],
        "CSV": ["r.csv"],
        "CSV with `--columns`": ["headless.csv", "--columns=task_id,question,answer"],
        "CSV with `--quotes --encoding`": ["cp1252.csv", "--quotes", "--encoding=cp1252"],
        "TSV with `--no-quotes`": ["r.tsv", "--no-quotes"],
        "Parquet": ["r.parquet"],
        "gzip": ["r.jsonl.gz"],
        "bzip2": ["r.jsonl.bz2"],
        "xz": ["r.jsonl.xz"],
        "Zstandard": ["r.jsonl.zst"],
    }.items():
        yield Step(f"`show` of the last row, {work}", (*show, *arguments))
    yield Step(
        "`show` of the last row, standard input", ("sh", "-c", '"$@" <r.jsonl', "sh", *show, "-")
    )
    yield Step("`init --rows`", (TASKMINT, "init", "new", "--rows=r.jsonl"))


def files_of_rows(folder: Path, size: int) -> Iterator[Step]:
    template(folder / "t", 0)
    write_files(folder, {f"rows/{r['task_id']}.jsonl": json.dumps(r) for r in awkward_rows(size)})
    yield Step("`--rows`, a folder of files", (*RENDER, "--dry-run", "--rows=rows"))


def columns(folder: Path, size: int) -> Iterator[Step]:
    template(folder / "t", 0)
    rows = [row | {f"c{n}": str(n) for n in range(size)} for row in awkward_rows(10)]
    for name, suffix in (("JSON Lines", "jsonl"), ("CSV", "csv"), ("Parquet", "parquet")):
        path = write_rows(folder / f"r.{suffix}", rows)
        yield Step(f"`render`, many columns of {name}", (*RENDER[:-1], suffix, "--rows", path))
    yield Step("`init`, many columns", (TASKMINT, "init", "new", "--rows=r.jsonl"))


def long_file(folder: Path, size: int) -> Iterator[Step]:
    rng = random.Random(3)
    for work, kinds, step in (("distinct", 10**9, 2), ("repeated", 300, 20)):
        old = [f"{rng.randrange(kinds)}\n" for _ in range(size)]
        t = template(folder / "t", 1, {"tests/long.txt": "".join(old)})
        run(*RENDER, cwd=folder)
        new = (line if number % step else "edited\n" for number, line in enumerate(old))
        write_files(t, {"tests/long.txt": "".join(new)})
        yield Step(f"`--diff`, one long file of {work} lines", (*RENDER, "--diff"))


def template_files(folder: Path, size: int) -> Iterator[Step]:
    names = [f"environment/src/{n // 100}/{n}.py" for n in range(size)]
    t = template(folder / "t", 2, {name: f"# {name}\n" for name in names})
    yield Step("`render`, many files in the template", RENDER)
    yield Step("`lint`, many files in the template", (TASKMINT, "lint", "t"))
    yield Step("`show`, many files in the template", (TASKMINT, "show", "t", "q000000"))
    write_files(t, {name: f"# {name}, edited\n" for name in names})
    yield Step("`--diff`, many changed files in a task", (*RENDER, "--diff"))
    yield Step("`render`, many changed files in a task", RENDER)


def marked_files(folder: Path, size: int) -> Iterator[Step]:
    files = {f"tests/{n}.template.sh": f'echo {n} "{{{{ answer }}}}"\n' for n in range(size)}
    template(folder / "t", 2, files)
    yield Step("`render`, many marked files", RENDER)


def files_by_row(folder: Path, size: int) -> Iterator[Step]:
    files = {f"{n // 100}/{n}.txt": f"{n}\n" for n in range(size)}
    t = template(folder / "t", 0, {"tests/more.template": "{{ more | files }}"})
    write_rows(t / "tasks.jsonl", [row | {"more": files} for row in awkward_rows(1)])
    yield Step("`render`, many `files` in a row", RENDER)
    write_files(folder / "files/q000000", files)
    template(t, 1, {"tests/more.template": "{{ task_id | file }}"})
    yield Step("`--files`, many files in an attached folder", (*RENDER[:-1], "b", "--files=files"))


def variants(folder: Path, size: int) -> Iterator[Step]:
    files = {f"variants/q{n:06}/tests/own.txt": f"{n}\n" for n in range(size)}
    template(folder / "t", size, files | {"taskmint.toml": 'variants = ["{{ task_id }}"]\n'})
    yield Step("`render`, a variant for each row", RENDER)


GROUPS: dict[Group, tuple[int, str]] = {
    writing: (8_000, "rows"),
    options: (8_000, "rows"),
    not_writing: (25_000, "rows"),
    large_output: (50_000, "rows"),
    unchanged_mirror: (150_000, "files"),
    row_formats: (150_000, "rows"),
    files_of_rows: (10_000, "files"),
    columns: (60_000, "columns"),
    long_file: (300_000, "lines"),
    template_files: (20_000, "files"),
    marked_files: (5_000, "files"),
    files_by_row: (30_000, "files"),
    variants: (5_000, "variants"),
}
