"""A first render, beside the bare loop of its system calls."""

from functools import cache
from pathlib import Path

import taskmint
from measure import TASKMINT, check_same, in_turns, scratch_folder, show, show_head, template, timed

from .bench import Bench, Result, at_most, suffixes_in

ROUNDS = 3


def measure(bench: Bench) -> list[Result]:
    rows, disk = bench.size(10_000), bench.disk
    folder = template(disk / "t", rows)
    with scratch_folder(bench.tmpfs) as scratch:
        plan = _all_that_is_written(folder, scratch / "out")
    runs = {
        "taskmint": lambda n: timed(TASKMINT, "render", folder, disk / f"ours-{n}"),
        "bare": lambda n: bench.bare("first", disk / f"bare-{n}", *plan),
    }
    ours, bare = in_turns(ROUNDS, runs).values()
    check_same(disk / "ours-0", disk / "bare-0")
    print(f"\nMedians of {ROUNDS}, in turns. Both write the same bytes, and flush them.")
    show_head("rows", "taskmint (s)", "bare loop (s)", "ratio")
    show(f"{rows:,}", ours, bare, ours / bare)
    return [at_most("a first render: time beside the bare loop of its calls", 1.15, ours / bare)]


def _all_that_is_written(folder: Path, output: Path) -> tuple[object, ...]:
    """What bare.py needs to write the same as a render of the template `folder`."""
    state, journals = output / ".fs-install", []

    def keep_journal(*_: object) -> None:  # It is deleted before the render ends.
        if not journals and (state / "journal").exists():
            journals.append((state / "journal").read_bytes())

    taskmint.render(folder, output, progress=keep_journal)
    tasks = sorted(output.glob("[!.]*"))
    folders, files = suffixes_in(tasks[0])
    shared = cache(lambda data: data)  # `marshal` then stores equal files once.
    contents = [(t.name, [shared((t / file[1:]).read_bytes()) for file in files]) for t in tasks]
    return folders, files, contents, journals[0], (state / "record").read_bytes()
