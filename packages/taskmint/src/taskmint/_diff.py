"""What a render would change, as a unified diff."""

import io
import stat
from collections.abc import Iterator, Sequence
from itertools import pairwise

from fs_install import Entry, InstallError, Report, Transaction
from task_render import File, from_disk

_LARGEST_COMPARED = 4 << 20


class Differ:
    """Compares each entry with the installed one as it is put, while the folder is locked."""

    def __init__(self, out: Transaction) -> None:
        self._out = out
        self._changes: dict[str, str] = {}

    def put(self, name: str, files: Sequence[File], key: str = "") -> Entry:
        return self._compared(self._out.put(name, files, key))

    def reuse(self, name: str, key: str, shared: tuple[File, ...]) -> Entry | None:
        entry = self._out.reuse(name, key, shared)
        return entry and self._compared(entry)

    def _compared(self, entry: Entry) -> Entry:
        name = entry.name
        try:
            if (old := self._out.installed.get(name)) != entry:
                lines = *_layout_diff(_modes(old), _modes(entry)), *_content_diff(old, entry)
                self._changes[name] = "".join(lines)
        except InstallError as error:
            self._changes[name] = f"Can't compare {from_disk(name)}: {error.reason}\n"
        return entry

    def text(self, plan: Report) -> str:
        changes = (self._changes.get(name, "") for name in (*plan.created, *plan.updated))
        return "".join([*changes, *(f"Only in a: {from_disk(name)}\n" for name in plan.removed)])


def _modes(entry: Entry | None) -> dict[str, int]:
    """Of each file and folder, by its path in the output. A folder's ends in a slash."""
    if entry is None:
        return {}
    return {
        from_disk(entry.name + suffix) + "/" * stat.S_ISDIR(mode): stat.S_IMODE(mode)
        for suffix, mode in entry.layout.nodes
    }


def _digests(entry: Entry | None) -> dict[str, bytes]:
    return {path: entry.digest_of(i) for i, path in enumerate(entry.layout.files)} if entry else {}


def _layout_diff(before: dict[str, int], after: dict[str, int]) -> Iterator[str]:
    """What no file's content shows: changed modes, and empty folders that come or go."""
    paths = sorted(before.keys() | after.keys())
    for path, following in pairwise([*paths, ""]):
        if path in before and path in after:
            if before[path] != after[path]:
                yield f"Mode of {path} changes from {before[path]:o} to {after[path]:o}\n"
        elif path.endswith("/") and not following.startswith(path):
            yield f"Only in {'a' if path in before else 'b'}: {path}\n"


def _content_diff(old: Entry | None, new: Entry) -> Iterator[str]:
    import difflib

    before, after = _digests(old), _digests(new)
    for path in sorted(before.keys() | after.keys(), key=from_disk):
        if (was := before.get(path)) == (becomes := after.get(path)):
            continue
        shown = from_disk(f"{new.name}/{path}".rstrip("/"))
        names = (f"a/{shown}" if was else "/dev/null", f"b/{shown}" if becomes else "/dev/null")
        old_lines = _lines(old.read(path) if old and was else b"")
        new_lines = _lines(new.read(path) if becomes else b"")
        if old_lines is None or new_lines is None or old_lines == new_lines:
            yield f"Files {names[0]} and {names[1]} differ\n"
            continue
        for line in difflib.unified_diff(old_lines, new_lines, *names):
            yield line if line.endswith("\n") else f"{line}\n\\ No newline at end of file\n"


def _lines(data: bytes) -> list[str] | None:
    """None for a file that is binary, or too large to be worth showing."""
    if len(data) > _LARGEST_COMPARED or b"\0" in data:
        return None
    return io.StringIO(data.decode(errors="backslashreplace"), newline="\n").readlines()
