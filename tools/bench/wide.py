"""Time what has no goal in goals.py. Run it with the Python that has taskmint installed."""

import os
import shutil
import timeit
from collections.abc import Callable
from pathlib import Path
from statistics import median

from measure import (
    HERE,
    PYTHON,
    TASKMINT,
    awkward_rows,
    check_same,
    main,
    show,
    show_head,
    template,
    timed,
    write_rows,
)

Case = tuple[Path, dict[str, str]]
"""A template and the options to render it with."""
LONG_FILES = {
    "shell, one `&&` chain": ("a.template.sh", ":", ' && echo "{{ answer }}" >> f', "\n"),
    "shell, a here-document each": ("a.template.sh", "", "cat <<EOF\n{{ answer }}\nEOF\n", ""),
    "shell, one command's arguments": ("a.template.sh", "printf %s", ' "{{ answer }}"', "\n"),
    "Python, one list": ("a.template.py", "x = [\n", '"{{ answer }}",\n', "]\n"),
    "JSON, one string": ("a.template.json", '"', "{{ answer }} ", '"\n'),
    "YAML, a line each": ("a.template.yaml", "a:\n", "  - {{ answer }}\n", ""),
}


def five_hundred_files(folder: Path, count: int) -> Case:
    files = {f"environment/src/{n % 20}/{n}.py": f"x = {n}\n" * 100 for n in range(500)}
    return template(folder / "t", count, files), {}


def a_100_mb_file(folder: Path, count: int) -> Case:
    return template(folder / "t", count, {"environment/big": os.urandom(100 << 20)}), {}


def computed_fields(folder: Path, count: int) -> Case:
    return template(folder / "t", count), {"fields": "computed"}


RENDERS: dict[Callable[[Path, int], Case], int] = {
    five_hundred_files: 200,
    a_100_mb_file: 20,
    computed_fields: 10_000,
}


def by_command(case: Case, output: Path) -> tuple[object, ...] | None:
    options = [f"--{name}={value}" for name, value in case[1].items()]
    return None if "fields" in case[1] else (TASKMINT, "render", case[0], output, *options)


def by_api(case: Case, output: Path) -> tuple[object, ...]:
    options = repr(case[1]).replace("'computed'", "{'last': lambda r: r['question'].split()[-1]}")
    call = f"taskmint.render({str(case[0])!r}, {str(output)!r}, **{options})"
    return PYTHON, "-c", f"import taskmint; {call}"


def renders(scratch: Path) -> None:
    show_head("first / unchanged (s)", "rows", "command, 3 rows", "API, 3 rows", "command", "API")
    for make, large in RENDERS.items():
        cells = []
        for count in (3, large):
            folder = scratch / f"{make.__name__}-{count}"
            folder.mkdir()
            case = make(folder, count)
            for way in (by_command, by_api):
                command = way(case, folder / way.__name__)
                cells.append(f"{timed(*command):.2f} / {timed(*command):.2f}" if command else "")
        show(make.__name__.replace("_", " "), f"{large:,}", *cells)


def rivals(scratch: Path) -> None:
    folder = template(scratch / "t", 10_000)
    ours = median(timed(TASKMINT, "render", folder, scratch / str(n)) for n in range(3))
    show_head("first render by", "seconds", "times taskmint's")
    show("taskmint", ours, 1)
    copy = ("sh", "-c", 'cp -r "$0" "$1" && sync', scratch / "0", scratch / "copy")
    commands = {"`cp -r` and `sync`": copy} | {
        rival: (PYTHON, HERE / "rivals.py", rival, folder, scratch / rival)
        for rival in ("copytree", "cookiecutter")
    }
    for name, command in commands.items():
        show(name, theirs := timed(*command), theirs / ours)


def start_up(scratch: Path) -> None:
    folder = template(scratch / "t", 3)
    imports = median(timed(PYTHON, "-c", "import attrs, filelock, tomlkit") for _ in range(21))
    ours = median(timed(TASKMINT, "render", folder, scratch / str(n)) for n in range(21))
    show_head("3 rows (ms)", "the imports (ms)", "ratio")
    show(round(ours * 1000), round(imports * 1000), ours / imports)


def other_work(scratch: Path) -> None:
    show_head("work", "seconds")
    folder = template(scratch / "t", 1)
    bad = write_rows(
        scratch / "bad.jsonl", ({"task_id": n, "answer": "\0"} for n in range(100_000))
    )
    refused = timed(TASKMINT, "render", folder, scratch / "none", "--rows", bad, status=1)
    show("refusing 100,000 bad rows, after 10,000", refused)

    folder, out = template(scratch / "small", 10_001), scratch / "small-out"
    timed(TASKMINT, "render", folder, out)
    shutil.rmtree(out / ".fs-install")
    show("adopting 10,000 tasks", timed(TASKMINT, "render", folder, out))
    timed("cp", "-r", out, scratch / "copy")
    show("removing 10,000 tasks", timed(TASKMINT, "render", template(folder, 1), out, "--prune"))
    show("`rm -r` of as many", timed("rm", "-r", scratch / "copy"))


def long_files(scratch: Path) -> None:
    show_head("`show` of a file with placeholders (s)", "400", "4,000")
    for number, (what, (name, start, repeated, end)) in enumerate(LONG_FILES.items()):
        folders = [
            template(scratch / f"{number}-{n}", 1, {name: start + repeated * n + end})
            for n in (400, 4_000)
        ]
        show(what, *(timed(TASKMINT, "show", folder, "q000000") for folder in folders))


def calls_in_a_loop(_: Path) -> None:
    import taskmint

    row, value = next(awkward_rows(1)), ("q-", taskmint.dataset_field("task_id"))
    calls = {
        "resolve": lambda: taskmint.resolve(value, row),
        "render_text": lambda: taskmint.render_text("{{ question }}: {{ answer }}", row, where=""),
        "rendered_task_toml": lambda: taskmint.rendered_task_toml(
            "task.name = 'a/b'", "c", where=""
        ),
    }
    show_head("call", "microseconds")
    for name, call in calls.items():
        show(f"`{name}`", f"{timeit.timeit(call, number=100_000) * 10:.1f}")


def mirroring(scratch: Path) -> None:
    """The tools take turns, each with a new folder in every round. The medians are shown."""
    source = scratch / "source"
    timed(TASKMINT, "render", template(scratch / "t", 10_000), source)
    shutil.rmtree(source / ".fs-install")
    # Or the first tool to read the source would pay for its new access times.
    timed("grep", "-rc", "", source)
    commands = {
        "python -m fs_install": (PYTHON, "-m", "fs_install"),
        "rsync -a --delete, sync": ("sh", "-c", 'rsync -a --delete "$0/" "$1" && sync'),
    }
    runs: dict[str, list[tuple[float, float]]] = {name: [] for name in commands}
    for round_number in range(3):
        for number, (name, command) in enumerate(commands.items()):
            folder = scratch / f"{round_number}-{number}"
            runs[name].append((timed(*command, source, folder), timed(*command, source, folder)))
            check_same(source, folder)
    ours, theirs = ([median(case) for case in zip(*r, strict=True)] for r in runs.values())
    show_head("mirroring 10,000 folders", "first (s)", "unchanged (s)")
    for name, medians in zip(commands, (ours, theirs), strict=True):
        show(name, *medians)
    show("times faster", *(b / a for a, b in zip(ours, theirs, strict=True)))


if __name__ == "__main__":
    main(__doc__, renders, rivals, start_up, other_work, long_files, calls_in_a_loop, mirroring)
