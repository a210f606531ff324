"""Whether two paths overlap."""

import os
from pathlib import Path

from fs_install._entry import StrPath


def is_within(path: StrPath, folder: StrPath) -> bool:
    """Whether `path`, which need not exist, leads to `folder` or to a place inside it."""
    # Comparing inodes also sees through bind mounts and file systems that ignore case.
    real = Path(os.path.realpath(path))
    return os.path.exists(folder) and any(
        os.path.exists(above) and os.path.samefile(above, folder) for above in (real, *real.parents)
    )
