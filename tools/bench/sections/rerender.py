"""Rendering again with each feature, beside the plain template."""

from functools import partial

from measure import check_row_edit, edit_one_row, in_turns, run, show, show_head, timed

from .bench import Bench, Result, at_most
from .features import FEATURES, prepare

ROUNDS = 5


def measure(bench: Bench) -> list[Result]:
    rows = bench.size(10_000)
    folders = {name: bench.disk / feature.__name__ for name, feature in FEATURES.items()}
    commands = {name: prepare(FEATURES[name], folder, rows) for name, folder in folders.items()}
    for command in commands.values():
        run(*command)

    def again(name: str, _: int) -> float:
        return timed(*commands[name])

    def edited(name: str, _: int) -> float:
        edit_one_row(folders[name] / "t")
        seconds = timed(*commands[name])
        check_row_edit(folders[name] / "t", folders[name] / "out")
        return seconds

    cases = {
        case: in_turns(ROUNDS, {name: partial(once, name) for name in FEATURES})
        for case, once in (("unchanged", again), ("one row edited", edited))
    }
    print(f"\nMedians of {ROUNDS}, in turns, at {rows:,} rows.")
    show_head("template", *(cell for case in cases for cell in (f"{case} (s)", "times plain")))
    for name in FEATURES:
        show(name, *(cell for s in cases.values() for cell in (s[name], s[name] / s["plain"])))
    return [
        at_most(
            f"{case}, with each feature: time beside the plain template",
            1.5,
            {name: seconds[name] / seconds["plain"] for name in FEATURES if name != "plain"},
        )
        for case, seconds in cases.items()
    ]
