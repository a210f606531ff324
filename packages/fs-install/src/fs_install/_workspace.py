"""What the steps that write have in common."""

import attrs

from fs_install._inventory import Inventory
from fs_install._pool import Pool
from fs_install._report import Reporter
from fs_install._state import StateFolder


@attrs.frozen
class Workspace:
    """A folder that is locked for writing, and open as `root`."""

    folder: str
    root: int
    state: StateFolder
    inventory: Inventory
    litter: tuple[str, ...]
    pool: Pool
    reporter: Reporter
