"""A first render, beside the bare loop of its system calls."""

from functools import cache
from pathlib import Path

from measure import TASKMINT, check_same, in_turns, show, show_head, template, timed

from .bench import Bench, Result, at_most, suffixes_in

ROUNDS = 3


def measure(bench: Bench) -> list[Result]:
    rows, disk = bench.size(10_000), bench.disk
    folder, plan = template(disk / "t", rows), cache(lambda: plan_to_write(disk / "ours-0"))
    runs = {
        "taskmint": lambda n: timed(TASKMINT, "render", folder, disk / f"ours-{n}"),
        "bare": lambda n: bench.bare("first", disk / f"bare-{n}", *plan()),
    }
    ours, bare = in_turns(ROUNDS, runs).values()
    check_same(disk / "ours-0", disk / "bare-0")
    print(f"\nMedians of {ROUNDS}, in turns. Both write the same bytes, and flush them.")
    show_head("rows", "taskmint (s)", "bare loop (s)", "ratio")
    show(f"{rows:,}", ours, bare, ours / bare)
    return [at_most("a first render: time beside the bare loop of its calls", 1.15, ours / bare)]


def plan_to_write(output: Path) -> tuple[object, ...]:
    """What bare.py needs to make `output` again."""
    tasks = sorted(output.glob("[!.]*"))
    folders, files = suffixes_in(tasks[0])
    shared = cache(lambda data: data)  # `marshal` then stores equal files once.
    contents = [(t.name, [shared((t / file[1:]).read_bytes()) for file in files]) for t in tasks]
    record = b"".join(path.read_bytes() for path in (output / ".fs-install").iterdir())
    return folders, files, contents, record
