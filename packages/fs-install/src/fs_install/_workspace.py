"""What the steps that write have in common."""

import attrs

from fs_install._inventory import Inventory
from fs_install._pool import Pool
from fs_install._report import Reporter
from fs_install._state import StateFolder
from fs_install._sweeper import Sweeper


@attrs.frozen
class Workspace:
    """A folder that is locked for writing, and open as `root`."""

    folder: str
    root: int
    state: StateFolder
    inventory: Inventory
    litter: tuple[str, ...]
    pool: Pool
    sweeper: Sweeper
    reporter: Reporter
