"""Harbor's content hash of a task: which files count, and how they are combined.

The facts are those of `Packager.compute_content_hash` and `TaskFileFilter` in Harbor 0.26.
"""

import hashlib
import re
from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache
from typing import Any, Self

import attrs
lazy import pathspec

from harbor_names._errors import NamingError
from harbor_names._layout import is_litter

_GITIGNORE = ".gitignore"
_HARBORIGNORE = ".harborignore"
_PACKAGED = re.compile(
    r"(task\.toml|instruction\.md|README\.md|trajectory\.json|(environment|tests|solution|steps)/.*)",
    re.DOTALL,
)
_HARBORIGNORE_SCOPE = re.compile(r"(steps/[^/]+/)?(tests|solution)/")
_SHA256_HEX = 64


def is_ignore_file(path: str) -> bool:
    """Whether the file at `path` in a task decides which other files count."""
    return path == _GITIGNORE or (
        path.endswith(f"/{_HARBORIGNORE}") and _HARBORIGNORE_SCOPE.match(path) is not None
    )


@attrs.frozen
class DigestRecipe:
    """Hashes any number of tasks that have the same paths and ignore files."""

    paths: tuple[str, ...]
    """The files that count, in Harbor's order."""
    _positions: tuple[slice, ...]
    _lines: str

    @classmethod
    def for_files(cls, paths: Sequence[str], ignore_files: Mapping[str, str]) -> Self:
        """`paths` are a task's files. `ignore_files` has the text of each `is_ignore_file`."""
        rules = {path: _rules(path, text) for path, text in ignore_files.items()}
        git = rules.pop(_GITIGNORE, None)

        def counts(path: str) -> bool:
            ignored = _is_ignored_by_default(path) if git is None else git.match_file(path)
            return _is_packaged(path) and not ignored and not (rules and _is_excluded(path, rules))

        counted = sorted(
            (path, index * _SHA256_HEX) for index, path in enumerate(paths) if counts(path)
        )
        return cls(
            tuple(path for path, _ in counted),
            tuple(slice(start, start + _SHA256_HEX) for _, start in counted),
            "".join(f"{path.replace('%', '%%')}\0%s\n" for path, _ in counted),
        )

    def digest(self, hashes: bytes) -> str:
        """`sha256:<hex>`, from the raw SHA-256 of each file given to `for_files`, joined."""
        lines = self._lines % tuple(map(hashes.hex().__getitem__, self._positions))
        return "sha256:" + hashlib.sha256(lines.encode(errors="surrogateescape")).hexdigest()


@lru_cache(maxsize=64)
def _rules(path: str, text: str) -> Any:
    try:
        # The two classes differ on negated patterns, and Harbor uses one for each kind of file.
        if path == _GITIGNORE:
            return pathspec.PathSpec.from_lines("gitignore", text.splitlines())
        return pathspec.GitIgnoreSpec.from_lines(text.splitlines())
    except (ValueError, re.error) as error:
        raise NamingError(path, f"has a rule that Harbor can't read: {error}") from None


# Where one file's name differs by task, every task needs a recipe, and most paths recur.
@lru_cache(maxsize=4096)
def _is_packaged(path: str) -> bool:
    return _PACKAGED.fullmatch(path) is not None and _HARBORIGNORE not in path.split("/")


@lru_cache(maxsize=4096)
def _is_ignored_by_default(path: str) -> bool:
    *folders, name = path.split("/")
    # Harbor's pattern for `__pycache__` matches only a folder.
    return any(map(is_litter, folders)) or (is_litter(name) and name != "__pycache__")


def _is_excluded(path: str, rules: Mapping[str, Any]) -> bool:
    # As in git, nothing comes back from an excluded folder, and the deepest matching rule wins.
    above: list[tuple[int, Any]] = []
    for prefix in _folders_then_file(path):
        verdicts = [spec.check_file(prefix[start:]).include for start, spec in above]
        if next((verdict for verdict in reversed(verdicts) if verdict is not None), False):
            return True
        if (spec := rules.get(prefix + _HARBORIGNORE)) is not None:
            above.append((len(prefix), spec))
    return False


def _folders_then_file(path: str) -> Iterable[str]:
    return [*(path[: slash.end()] for slash in re.finditer("/", path)), path]
