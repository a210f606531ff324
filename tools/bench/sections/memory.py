"""The peak memory of the largest process."""

import os
from collections.abc import Callable
from functools import partial
from pathlib import Path

from measure import (
    PYTHON,
    MeasureError,
    check_row_edit,
    edit_one_row,
    peak_megabytes,
    scratch_folder,
    show,
    show_head,
    write_files,
)

from . import examples
from .bench import Bench, Result, at_most
from .features import FEATURES, prepare

CASES = ("first", "unchanged", "one row edited")
FOLDERS = 40


def measure(bench: Bench) -> list[Result]:
    _check_the_gauge()
    rows = bench.size(100_000)
    print("\nThe peak resident memory of the largest process, workers included. Single runs.")
    show_head(f"{rows:,} rows", *(f"{case} (MB)" for case in CASES))
    by_rows: dict[str, float] = {}
    for name, feature in FEATURES.items():
        by_rows |= _peaks(bench, name, feature, rows)
    show_head(f"an example at {rows:,} rows", "first (MB)")
    for name in examples.ROWS:
        with scratch_folder(bench.tmpfs) as folder:
            command = examples.prepare(name, folder / name, rows)
            by_rows[name] = peak_megabytes(*command, cwd=folder / name)
        show(name, round(by_rows[name]))
    show_head(f"{FOLDERS} attached folders", *(f"{case} (MB)" for case in CASES))
    by_folders: dict[str, float] = {}
    for count, size in ((bench.size(40), 1_000_000), (bench.size(10_000), 4_000)):
        feature = partial(_attached_folders, count, size)
        by_folders |= _peaks(
            bench, f"{count:,} files of {size // 1000:,} KB each", feature, FOLDERS
        )
    return [
        at_most(
            f"{rows:,} rows, with each feature and each example: largest process",
            300,
            by_rows,
            " MB",
        ),
        at_most(f"{FOLDERS} attached folders: largest process", 300, by_folders, " MB"),
    ]


def _peaks(bench: Bench, name: str, feature: Callable[[Path], None], rows: int) -> dict[str, float]:
    with scratch_folder(bench.tmpfs) as folder:
        command = prepare(feature, folder, rows)
        peaks = [peak_megabytes(*command), peak_megabytes(*command)]
        edit_one_row(folder / "t")
        peaks.append(peak_megabytes(*command))
        check_row_edit(folder / "t", folder / "out")
    show(name, *map(round, peaks))
    return {f"{name}, {case}": peak for case, peak in zip(CASES, peaks, strict=True)}


def _attached_folders(count: int, size: int, template: Path) -> None:
    write_files(template, {"environment/repo.template": "{{ task_id | file }}"})
    for row in range(FOLDERS):
        files = {
            f"part_{row}_{n // 100}/file_{row}_{n}.bin": os.urandom(size) for n in range(count)
        }
        write_files(template.with_name("files") / f"q{row:06}", files)


def _check_the_gauge() -> None:
    """A worker's memory must count, and this program's must not."""
    ballast = b"x" * 100_000_000
    worker = [PYTHON, "-c", f"b'x' * {len(ballast)}"]
    with_worker = peak_megabytes(PYTHON, "-c", f"import subprocess; subprocess.run({worker})")
    idle = peak_megabytes("true")
    if not idle < 30 < 100 < with_worker:
        raise MeasureError(
            f"peaks are off: {idle} MB for `true`, {with_worker} with a 100 MB worker"
        )
