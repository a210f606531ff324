"""Bare limits: loops on every core that do only what no renderer could leave out.

Usage: bare.py first|lstat|swap|long_values OUTPUT PLAN
PLAN is a file with the loop's other arguments, in the format of `marshal`, which loads fastest.
"""

import marshal
import os
import select
import sys
from collections.abc import Callable, Sequence

from fs_install._system import calls

CORES = len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1
# These three are about taskmint's own.
TASKS_PER_BATCH, TASKS_PER_WAVE, SECONDS_BETWEEN_FLUSHES = 137, 750, 0.1
STAGING = ".fs-install/staging"


def first(
    root: int,
    folders: list[str],
    files: list[str],
    tasks: list[tuple[str, list[bytes]]],
    journal: bytes,
    record: bytes,
) -> None:
    """The system calls of taskmint's first render, with the same bytes."""
    staged = [f"{STAGING}/{n // TASKS_PER_BATCH}/{n}" for n in range(len(tasks))]
    batches = range(0, len(tasks), TASKS_PER_BATCH)

    def stage(core: int) -> None:
        for start in batches[core::CORES]:
            os.mkdir(os.path.dirname(staged[start]))
            for n in range(start, min(start + TASKS_PER_BATCH, len(tasks))):
                for folder in folders:
                    os.mkdir(staged[n] + folder)
                for file, data in zip(files, tasks[n][1], strict=True):
                    descriptor = os.open(staged[n] + file, calls.CREATE, 0o644)
                    os.write(descriptor, data)
                    os.fstat(descriptor)
                    os.close(descriptor)
                for folder in folders:
                    os.lstat(staged[n] + folder)

    def rename() -> None:
        for start in range(0, len(tasks), TASKS_PER_WAVE):
            for n in range(start, min(start + TASKS_PER_WAVE, len(tasks))):
                calls.rename_to_free_name(root, staged[n], root, tasks[n][0])
            os.write(renamed, start.to_bytes(4))
        os.write(renamed, len(tasks).to_bytes(4) * CORES)  # Tells each core to stop.

    def look_again(_: int) -> None:
        while (start := int.from_bytes(os.read(to_look_at, 4))) < len(tasks):
            for name, _contents in tasks[start : start + TASKS_PER_WAVE]:
                os.lstat(name)
                folder = os.open(name, calls.OPEN_FOLDER | calls.UNNOTICED)
                os.listdir(folder)
                os.close(folder)

    _make_staging(root)
    _write_and_flush(root, stage)
    _write_durably(".fs-install/journal", journal)
    to_look_at, renamed = os.pipe()
    _on_every_core(look_again, lambda _: rename())
    os.fsync(root)
    _write_durably(".fs-install/record", record)
    for start in batches:
        os.rmdir(os.path.dirname(staged[start]))


def lstat(root: int, suffixes: list[str]) -> None:
    """Look at every path of every task."""
    names = _task_names()

    def look(core: int) -> None:
        for name in _share(names, core):
            for suffix in suffixes:
                os.lstat(name + suffix)

    _on_every_core(look)


def swap(root: int, file: str, data: bytes) -> None:
    """Write a new `file` for each task, flush, exchange it, and read and delete the old one."""
    from fs_install._system.closer import Closer, allow_enough_descriptors

    names = _task_names()

    def stage(core: int) -> None:
        os.mkdir(f"{STAGING}/{core}")
        for name in _share(names, core):
            descriptor = os.open(f"{STAGING}/{core}/{name}", calls.CREATE, 0o755)
            os.write(descriptor, data)
            os.close(descriptor)

    def exchange(core: int) -> None:
        # Freeing a file's blocks waits for the disk. A limit must overlap those waits too.
        allow_enough_descriptors()
        with Closer() as closer:
            for name in _share(names, core):
                calls.exchange(root, old := f"{STAGING}/{core}/{name}", root, name + file)
                os.read(descriptor := os.open(old, calls.OPEN_FILE), calls.CHUNK_BYTES)
                os.unlink(old)
                closer.close(descriptor)

    _make_staging(root)
    _write_and_flush(root, stage)
    _on_every_core(exchange)


def long_values(root: int, rows: str, tasks: list[tuple[int, list[int]]]) -> None:
    """Parse each row, then hash and write as many bytes as its task has, and flush.

    A task is given by where its row starts in the file `rows`, and by the sizes of its files.
    """
    import json
    from hashlib import sha256

    def write(core: int) -> None:
        with open(rows, "rb", buffering=1 << 20) as lines:
            for start, sizes in _share(tasks, core):
                lines.seek(start)
                name = json.loads(line := lines.readline())["task_id"]
                for number, size in enumerate(sizes):
                    hasher, descriptor = sha256(), os.open(f"{name}-{number}", calls.CREATE, 0o644)
                    for done in range(0, size, len(line)):
                        hasher.update(chunk := memoryview(line)[: size - done])
                        os.write(descriptor, chunk)
                    hasher.digest()
                    os.close(descriptor)

    _write_and_flush(root, write)


def _task_names() -> list[str]:
    return sorted(name for name in os.listdir() if not name.startswith("."))


def _share(items: Sequence, core: int) -> Sequence:
    return items[len(items) * core // CORES : len(items) * (core + 1) // CORES]


def _make_staging(root: int) -> None:
    os.makedirs(STAGING)
    calls.spread_children(root, STAGING)


def _write_durably(path: str, data: bytes) -> None:
    with open(path, "wb", buffering=0) as file:
        file.write(data)
        os.fsync(file)


def _write_and_flush(root: int, write: Callable[[int], None]) -> None:
    def flush_early(ended: int) -> None:
        while not select.select([ended], [], [], SECONDS_BETWEEN_FLUSHES)[0]:
            calls.start_flushing(root)

    _on_every_core(write, flush_early)
    calls.start_flushing(root)  # Despite its name, it waits for the disk.


def _on_every_core(
    work: Callable[[int], None], meanwhile: Callable[[int], None] = lambda _: None
) -> None:
    """`meanwhile` runs here, with a descriptor that turns readable once all the work has ended."""
    ended, held_by_workers = os.pipe()
    for core in range(CORES):
        if not os.fork():
            work(core)
            os._exit(0)
    os.close(held_by_workers)
    meanwhile(ended)
    if sum(os.wait()[1] for _ in range(CORES)):
        sys.exit("a worker failed")


if __name__ == "__main__":
    loop = {loop.__name__: loop for loop in (first, lstat, swap, long_values)}[sys.argv[1]]
    with open(sys.argv[3], "rb") as plan:
        arguments = marshal.loads(plan.read())
    os.makedirs(sys.argv[2], exist_ok=True)
    os.chdir(sys.argv[2])
    loop(os.open(".", os.O_RDONLY), *arguments)
