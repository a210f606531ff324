"""What a render would change, as a unified diff."""

import io
import re
import stat
from collections.abc import Iterator, Sequence
from itertools import pairwise

from fs_install import Content, Entry, InstallError, Report, Transaction
from task_render import File, from_disk
lazy from taskmint._line_diff import hunks

_LARGEST_COMPARED = 4 << 20
_NEEDS_QUOTES = re.compile(r'[\x00-\x1f"\\]| $')


class Differ:
    """Compares each entry with the installed one as it is put, while the folder is locked."""

    def __init__(self, out: Transaction) -> None:
        self._out = out
        self._changes: dict[str, str] = {}

    def put(self, name: str, files: Sequence[File]) -> Entry:
        return self._compared(self._out.put(name, files))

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


def _files(entry: Entry | None) -> dict[str, tuple[bytes, int]]:
    """The digest of each, and its place among the entry's contents."""
    if entry is None:
        return {}
    return {path: (entry.digest_of(i), i) for i, path in enumerate(entry.layout.files)}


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
    before, after = _files(old), _files(new)
    for path in sorted(before.keys() | after.keys(), key=from_disk):
        was, becomes = before.get(path), after.get(path)
        if was and becomes and was[0] == becomes[0]:
            continue
        shown = from_disk(f"{new.name}/{path}".rstrip("/"))
        names = (f"a/{shown}" if was else "/dev/null", f"b/{shown}" if becomes else "/dev/null")
        old_lines = _lines(old.contents[was[1]]) if old and was else ()
        new_lines = _lines(new.contents[becomes[1]]) if becomes else ()
        if old_lines is None or new_lines is None or old_lines == new_lines:
            yield f"Files {_quoted(names[0])} and {_quoted(names[1])} differ\n"
            continue
        for mark, name in zip(("---", "+++"), names, strict=True):
            # Without a tab after it, `patch` takes a name to end at its first space.
            yield f"{mark} {_quoted(name)}" + "\t" * (" " in name) + "\n"
        yield from hunks(old_lines, new_lines)


def _quoted(name: str) -> str:
    """As `patch` and git read it: in C's quotes, if it would otherwise be misread."""
    escaped = _NEEDS_QUOTES.sub(lambda found: f"\\{ord(found[0]):03o}", name)
    return name if escaped == name else f'"{escaped}"'


def _lines(content: bytes | Content) -> tuple[str, ...] | None:
    """None for a file that is not UTF-8 text, or is too large to be worth showing."""
    data = content if isinstance(content, bytes) else content.read(_LARGEST_COMPARED + 1)
    if len(data) > _LARGEST_COMPARED or b"\0" in data:
        return None
    try:
        return tuple(io.StringIO(data.decode(), newline="\n"))
    except UnicodeDecodeError:
        return None
