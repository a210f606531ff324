"""Ten times the input, on every command and option."""

from measure import TASKMINT, in_turns, scratch_folder, show, show_head, template, timed

from .bench import Bench, Result, at_most
from .growth_cases import GROUPS, Group


def measure(bench: Bench) -> list[Result]:
    with scratch_folder(bench.tmpfs) as folder:
        command = (TASKMINT, "render", template(folder / "t", 1), folder / "out")
        (start_up,) = in_turns(5, {"one row": lambda _: timed(*command)}).values()
    print(f"\nSingle runs. Each time includes the start-up: one row takes {start_up:.2f} s.")
    show_head(
        "work", "larger input", "a tenth of it (s)", "all of it (s)", "ratio", "less start-up"
    )
    ratios = {}
    for group, (full, unit) in GROUPS.items():
        tenth = bench.size(full // 10)
        small, large = (_seconds(bench, group, size) for size in (tenth, 10 * tenth))
        for work, seconds in large.items():
            ratios[work] = seconds / small[work]
            # Where the smaller run is mostly start-up, what is left of it is mostly noise.
            rest = small[work] - start_up
            net = f"{(seconds - start_up) / rest:.1f}" if rest > start_up / 3 else ""
            show(work, f"{10 * tenth:,} {unit}", small[work], seconds, f"{ratios[work]:.1f}", net)
    return [at_most(f"ten times the input, in {len(ratios)} cases: time", 12, ratios)]


def _seconds(bench: Bench, group: Group, size: int) -> dict[str, float]:
    with scratch_folder(bench.tmpfs) as folder:
        return {
            step.work: timed(*step.command, status=step.status, cwd=folder)
            for step in group(folder, size)
        }
