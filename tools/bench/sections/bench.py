"""What a section is given, and what it gives back."""

import marshal
from collections.abc import Mapping
from pathlib import Path

import attrs

from measure import HERE, PYTHON, timed


@attrs.frozen
class Bench:
    disk: Path
    """The section's own folder. Nothing in it may be deleted."""
    tmpfs: str | None
    """Where to make a `scratch_folder`, for work whose result doesn't depend on the disk."""
    scale: float

    def size(self, full: int) -> int:
        return max(round(full * self.scale), 2)

    def bare(self, loop: str, output: Path, *arguments: object) -> float:
        """The seconds of one of bare.py's loops."""
        (plan := self.disk / "plan").write_bytes(marshal.dumps(arguments))
        return timed(PYTHON, HERE / "bare.py", loop, output, plan)


@attrs.frozen
class Result:
    work: str
    goal: str
    measured: str
    is_met: bool


def at_most(
    work: str, goal: float, figures: float | Mapping[str, float], unit: str = "x"
) -> Result:
    return _judged(work, goal, figures, unit, is_upper=True)


def at_least(work: str, goal: float, figures: float | Mapping[str, float]) -> Result:
    return _judged(work, goal, figures, "x", is_upper=False)


def _judged(
    work: str, goal: float, figures: float | Mapping[str, float], unit: str, *, is_upper: bool
) -> Result:
    """Of several figures by name, the worst counts."""
    named = figures if isinstance(figures, Mapping) else {"": figures}
    name, worst = (max if is_upper else min)(named.items(), key=lambda item: item[1])
    missed = sum(figure > goal if is_upper else figure < goal for figure in named.values())
    measured = f"{worst:.{2 if worst < 30 else 1}f}{unit}"
    if name:
        measured += f" at worst ({name})" + f"; {missed} of {len(named)} miss" * bool(missed)
    return Result(work, f"at {'most' if is_upper else 'least'} {goal}{unit}", measured, not missed)


def suffixes_in(task: Path) -> tuple[list[str], list[str]]:
    """Its folders, parents first, and its files: each as what follows the task's name in a path."""
    paths = {f"/{path.relative_to(task)}": path.is_dir() for path in sorted(task.rglob("*"))}
    return ["", *(p for p in paths if paths[p])], [p for p in paths if not paths[p]]
