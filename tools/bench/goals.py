"""Measure every speed goal side by side. Run it with the Python that has taskmint installed."""

from pathlib import Path

from compare import CASES
from measure import (
    PYTHON,
    TASKMINT,
    Run,
    awkward_rows,
    edit,
    main,
    median,
    show,
    template,
    timed,
    write_rows,
)

HERE = Path(__file__).parent
ROWS, REPEATS = 10_000, 3


def beside_the_baseline(scratch: Path) -> None:
    plain = template(scratch / "plain", ROWS)
    listed = template(scratch / "listed", ROWS, {"dataset.toml": '[dataset]\nname = "a/b"\n'})
    show("case", "baseline (s)", "taskmint (s)", "times faster", "slowest (s)", "with a manifest")
    for case, change in CASES.items():
        runs: dict[Path, list[Run]] = {plain: [], listed: []}
        for repeat in range(REPEATS):
            for folder, times in runs.items():
                if change:
                    edit(folder / change[0], *change[1:])
                output = f"{folder}-{repeat if case == 'first' else 0}"
                times.append(timed(TASKMINT, "render", folder, output))
        baseline = timed(PYTHON, HERE / "baseline.py", plain, scratch / "theirs")
        timed("diff", "-rq", "-x", ".fs-install", scratch / "theirs", f"{plain}-0")
        ours, with_manifest = map(median, runs.values())
        slowest = max(runs[plain], key=lambda run: run.seconds)
        more = f"{with_manifest.seconds / ours.seconds - 1:+.0%}"
        show(case, baseline, ours, f"{baseline.seconds / ours.seconds:.1f}", slowest, more)


def beside_rivals(scratch: Path) -> None:
    folder = template(scratch / "t", ROWS)
    ours = median(timed(TASKMINT, "render", folder, scratch / str(n)) for n in range(REPEATS))
    show("first render by", "seconds", "times taskmint's")
    show("taskmint", ours, 1)
    copy = ("sh", "-c", 'cp -r "$0" "$1" && sync', scratch / "0", scratch / "copy")
    commands = {"cp -r and sync": copy} | {
        rival: (PYTHON, HERE / "rivals.py", rival, folder, scratch / rival)
        for rival in ("bare", "copytree", "cookiecutter")
    }
    for name, command in commands.items():
        theirs = timed(*command)
        show(name, theirs, f"{theirs.seconds / ours.seconds:.2f}")


def growth(scratch: Path) -> None:
    folder = template(scratch / "t", 1)
    show("rows of 4 KB", "first (s)", "unchanged (s)", "peak memory (MB)")
    for count in (ROWS, 10 * ROWS):
        rows = write_rows(scratch / f"{count}.jsonl", awkward_rows(count, 4000))
        command = (TASKMINT, "render", folder, scratch / str(count), "--rows", rows)
        first, again = timed(*command), median(timed(*command) for _ in range(REPEATS))
        show(f"{count:,}", first, again, round(max(first.megabytes, again.megabytes)))


def start_up(scratch: Path) -> None:
    folder = template(scratch / "t", 3)
    imports = median(timed(PYTHON, "-c", "import attrs, filelock, tomlkit") for _ in range(21))
    ours = median(timed(TASKMINT, "render", folder, scratch / str(n)) for n in range(21))
    show("3 rows (ms)", "the imports (ms)", "ratio")
    show(
        *(round(run.seconds * 1000) for run in (ours, imports)),
        f"{ours.seconds / imports.seconds:.2f}",
    )


if __name__ == "__main__":
    main(__doc__, beside_the_baseline, beside_rivals, growth, start_up)
