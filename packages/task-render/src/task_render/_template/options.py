"""The options that say which of a template's files go where."""

import re
from collections.abc import Mapping
from typing import Any

import attrs
lazy import pathspec

from task_render._problems import ParameterizedError, refusal
from task_render._template.names import VARIANTS_FOLDER, from_disk


@attrs.frozen(kw_only=True)
class Options:
    """Its `repr` stands for their effect on a task, and so goes into keys."""

    marked: tuple[str, ...] = ()
    hidden: tuple[str, ...] = ()
    beside: tuple[str, ...] = ()
    task_data: bool = True
    has_variants: bool = False
    left_out: tuple[str, ...] = attrs.field(default=(), repr=False)
    """More paths that no task gets: rows and attachments for which others were given."""
    places: Mapping[str, tuple[str, int | None]] = attrs.field(factory=dict, repr=False)
    """The file and line of each option that is set in one."""

    def split_variant(self, path: str) -> tuple[str, str]:
        """The variant that has `path`, and the path in the task. Either may be empty."""
        folder, _, rest = path.partition("/")
        if not self.has_variants or folder != VARIANTS_FOLDER:
            return "", path
        name, _, in_task = rest.partition("/")
        return name, in_task

    def refusal(self, key: str, message: str, fix: str) -> ParameterizedError:
        return refusal(f"{key}: {message}", *self.places.get(key, ("", None)), fix)


class Marks:
    """The patterns of `marked`, and which of them have matched."""

    def __init__(self, options: Options) -> None:
        self._patterns, self._used = options.marked, set[str]()
        self._spec: Any = None
        if options.marked:
            try:
                self._spec = pathspec.GitIgnoreSpec.from_lines(options.marked)
                self._each = [pathspec.GitIgnoreSpec.from_lines([p]) for p in options.marked]
            except (ValueError, re.error) as error:
                raise options.refusal("marked", f"{error}.", "Correct the pattern.") from None

    def has(self, path: str, variant: str) -> bool:
        """A variant's file also answers to its path in the template."""
        if not self._patterns:
            return False
        paths = [
            from_disk(p) for p in (path, variant and f"{VARIANTS_FOLDER}/{variant}/{path}") if p
        ]
        pairs = zip(self._patterns, self._each, strict=True)
        self._used |= {pattern for pattern, one in pairs if any(map(one.match_file, paths))}
        verdicts = [self._spec.check_file(p).include for p in paths]
        return True in verdicts and False not in verdicts

    def unused(self) -> list[str]:
        """A mistyped pattern would ship a file's placeholders as they are."""
        return [p for p in self._patterns if p not in self._used and not p.startswith("!")]
