"""The cases of compare.py, and the bare limits of two of them."""

from collections import defaultdict
from statistics import median

from compare import each_case
from measure import TASKMINT, show, show_head

from .bench import Bench, Result, at_least, suffixes_in

ROUNDS = 3
TITLES = {
    "first": "first render",
    "unchanged": "unchanged",
    "one_row": "one row edited",
    "one_file": "one copied file edited",
}
GOALS = {"unchanged": 125, "one_row": 100, "one_file": 20}


def measure(bench: Bench) -> list[Result]:
    rows = bench.size(10_000)
    pairs: dict[str, list[tuple[float, float]]] = defaultdict(list)
    bare: dict[str, list[float]] = defaultdict(list)
    for number in range(ROUNDS):
        folder = bench.disk / str(number)
        for case, slow, fast in each_case([TASKMINT, "render", "--quiet"], rows, folder):
            pairs[case].append((slow, fast))
        # Like taskmint's runs, these come right after a diff has read the output.
        output, edited = folder / "ours", "/tests/test.sh"
        folders, files = suffixes_in(task := output / "q000000")
        bare["unchanged"].append(bench.bare("lstat", output, folders + files))
        data = (task / edited[1:]).read_bytes()
        bare["one_file"].append(bench.bare("swap", output, edited, data))

    print(f"\nMedians of {ROUNDS} runs of `compare.py`, at {rows:,} rows.")
    show_head(
        "case",
        "baseline (s)",
        "taskmint (s)",
        "times faster",
        "in each run",
        "bare loop (s)",
        "its times faster",
    )
    results = []
    for case, runs in pairs.items():
        slow, fast = map(median, zip(*runs, strict=True))
        ratios = [theirs / ours for theirs, ours in runs]
        limit = (median(bare[case]), f"{slow / median(bare[case]):.1f}") if bare[case] else ("", "")
        each = ", ".join(f"{ratio:.1f}" for ratio in ratios)
        show(TITLES[case], slow, fast, f"{median(ratios):.1f}", each, *limit)
        if case in GOALS:
            work = f"{TITLES[case]}: speed beside the baseline"
            results.append(at_least(work, GOALS[case], median(ratios)))
    return results
