"""What a render would change, as a unified diff."""

import io
import stat
from collections.abc import Iterator, Sequence

from fs_install import Entry, InstallError, Report, Transaction
from task_render import File, from_disk

_LARGEST_COMPARED = 4 << 20
_File = tuple[int, bytes]


class Differ:
    """Compares each entry with the installed one as it is put, while the folder is locked."""

    def __init__(self, out: Transaction) -> None:
        self._out = out
        self._changes: dict[str, str] = {}

    def put(self, name: str, files: Sequence[File], key: str = "") -> Entry:
        entry = self._out.put(name, files, key)
        try:
            if (old := self._out.installed.get(name)) != entry:
                self._changes[name] = "".join(_entry_diff(old, entry))
        except InstallError as error:
            self._changes[name] = f"Can't compare {from_disk(name)}: {error.reason}\n"
        return entry

    def text(self, plan: Report) -> str:
        changes = (self._changes.get(name, "") for name in (*plan.created, *plan.updated))
        return "".join([*changes, *(f"Only in a: {from_disk(name)}\n" for name in plan.removed)])


def _files(entry: Entry | None) -> dict[str, _File]:
    """Each file's mode and digest."""
    if entry is None:
        return {}
    modes = [stat.S_IMODE(mode) for _, mode in entry.layout.nodes if stat.S_ISREG(mode)]
    digests = map(entry.digest_of, range(len(modes)))
    return dict(zip(entry.layout.files, zip(modes, digests, strict=True), strict=True))


def _entry_diff(old: Entry | None, new: Entry) -> Iterator[str]:
    import difflib

    before, after = _files(old), _files(new)
    for path in sorted(before.keys() | after.keys()):
        shown = from_disk(f"{new.name}/{path}".rstrip("/"))
        was, becomes = before.get(path), after.get(path)
        if was and becomes and was[0] != becomes[0]:
            yield f"Mode of {shown} changes from {was[0]:o} to {becomes[0]:o}\n"
        if (was and was[1]) == (becomes and becomes[1]):
            continue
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
