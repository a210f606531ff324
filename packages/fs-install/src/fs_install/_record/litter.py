"""What may turn up inside an entry without counting as an edit."""

from fnmatch import fnmatchcase
from stat import S_IFDIR
from typing import NamedTuple

from fs_install._system.calls import kind_of


class Litter(NamedTuple):
    """Glob patterns of names."""

    of_any_kind: tuple[str, ...]
    files: tuple[str, ...]

    def matches(self, folder: int, name: str) -> bool:
        if any(fnmatchcase(name, pattern) for pattern in self.of_any_kind):
            return True
        return any(fnmatchcase(name, p) for p in self.files) and kind_of(folder, name) != S_IFDIR
