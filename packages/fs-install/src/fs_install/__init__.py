"""Make the top-level entries of a folder equal to a wanted set: atomically, under a lock, and
without destroying anything that the installer did not write.
"""

from importlib import import_module
from typing import TYPE_CHECKING

# A worker process needs only a few light modules of this package, and its start-up is a good part
# of a re-install. So the public names are imported when the first of them is used.
if TYPE_CHECKING:
    from fs_install._public import *  # noqa: F403
else:

    def __getattr__(name: str) -> object:
        public = import_module("fs_install._public")
        if name != "__all__" and name not in public.__all__:
            raise AttributeError(f"module 'fs_install' has no attribute {name!r}")
        globals()[name] = getattr(public, name)
        return globals()[name]

    def __dir__() -> list[str]:
        return list(import_module("fs_install._public").__all__)
