"""What an install is about to do, and which of its changes are conflicts."""

from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

import attrs

from fs_install._errors import Conflict
from fs_install._policy import Policy
from fs_install._record.inventory import Inventory
from fs_install._report import Report
from fs_install._stage.prepare import Action, Change


@attrs.frozen
class Plan:
    wanted: Mapping[str, str]
    """The key of each wanted entry."""
    kept: Sequence[str]
    changes: Sequence[Change]
    """One for each entry that had to be looked at. Those that proved right have `Action.NONE`."""
    conflicts: Sequence[Conflict]

    def report(self) -> Report:
        names: dict[Action, list[str]] = {action: [] for action in Action}
        for change in self.changes:
            names[change.action].append(change.name)
        changed = {*names[Action.CREATE], *names[Action.UPDATE]}
        return Report(
            created=tuple(names[Action.CREATE]),
            updated=tuple(names[Action.UPDATE]),
            unchanged=tuple([name for name in self.wanted if name not in changed]),
            removed=tuple(names[Action.REMOVE]),
            kept=tuple(self.kept),
        )


def judge(
    changes: Iterable[Change], inventory: Inventory, policy: Policy, folder: str
) -> tuple[list[Change], list[Conflict]]:
    """The changes to make, and the conflicts among them."""
    accepted, conflicts = [], []
    for change in changes:
        name, is_recorded = change.name, change.name in inventory.recorded
        # A journal only tells what was meant to happen: this may be a stranger after all.
        is_stranger = change.conflicts and not is_recorded and change.action is Action.REMOVE
        if is_stranger and not policy.claim(Path(folder, name)):
            continue
        owner = inventory.owner_of(name, change.found_version)
        if owner != policy.owner and change.action in (Action.UPDATE, Action.REMOVE):
            conflicts.append(Conflict(name, reason=f"was installed by {owner or 'another tool'}"))
        elif change.conflicts and name in policy.overwrite and inventory.owned(name):
            change = change._replace(conflicts=())  # The check after its swap saves the edit.
        elif change.conflicts:
            edited = change.conflicts if is_recorded else ()
            conflicts.append(Conflict(name, tuple(name + suffix for suffix in edited)))
        accepted.append(change)
    return accepted, conflicts
