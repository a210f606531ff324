"""The simple kinds of `Part`: a copy, a text and task_data.json."""

import json
import os
from collections.abc import Sequence
from functools import lru_cache

from task_render._problems import Problem, refusal
from task_render._scope import Scope
from task_render._template.attachments import Attachments
from task_render._template.decoding import check_runnable, text_of
from task_render._template.file import File, Part
from task_render._template.names import MarkedName, from_disk, stray_placeholders
from task_render._template.origin import Origin, line_at
from task_render._template.prose import parse_pattern
from task_render._template.row_files import Attachment, Folder
from templating import Pattern
lazy from task_render._escaping.languages import language_of
lazy from task_render._template.text import TextFile

_DATA_FILE = "task_data.json"
# Bytes and paths, the only values that JSON lacks, are null.
_data_json = json.JSONEncoder(sort_keys=True, check_circular=False, default=lambda _: None).encode


class Copy(Part):
    """An unmarked file or a folder. Every task gets the same `File`."""

    def __init__(self, source: File, origin: str) -> None:
        self.origin, self.path, self._files = origin, source.path, (source,)
        name = from_disk(os.path.basename(source.path))
        self.strays, self.is_folder = stray_placeholders(name), source.content is None
        self.fixed = None if self.strays else source
        # A script under environment/ may be broken on purpose, for the agent to mend.
        if not source.path.startswith("environment/"):
            check_runnable(source, origin)

    def files(self, scope: Scope) -> Sequence[File]:
        for name, _ in self.strays:
            if name in scope:
                message = "the placeholder in this name would be shipped as it is."
                fix = "Only a marked file's name is rendered: add .template, or rename the folder."
                raise refusal(message, self.origin, fix=fix)
        return self._files

    def origin_of(self, scope: Scope, offset: int) -> Origin:
        text = self._files[0].read().decode(errors="replace")
        return Origin(self.origin, text, line_at(text, offset))

    def forgotten_mark(self, scope: Scope) -> Problem | None:
        """If its text names a field. Under environment/, braces may be the agent's to fill."""
        content = self._files[0].content
        if not isinstance(content, bytes) or self.path.startswith("environment/"):
            return None
        text = content.decode(errors="replace")
        if not (span := next((at for name, at in stray_placeholders(text) if name in scope), None)):
            return None
        stem, suffix = os.path.splitext(from_disk(os.path.basename(self.path)))
        message = "this file is not marked, so every task would get the placeholder as it is."
        fix = f"Rename it to {stem}.template{suffix}."
        return Problem.in_text(message, self.origin, text, span, fix)


def marked_part(source: File, path: str, origin: str, store: Attachments) -> Part:
    """The part for a marked file. `path` is without the marker, and may hold placeholders."""
    text = text_of(source.read(), origin)
    check_runnable(source, origin)
    pattern, name = parse_pattern(text, origin, may_attach=True), MarkedName(path, origin)
    filters = {name for placeholder in pattern.placeholders for name in placeholder.filters}
    if filters & {"file", "files"}:
        return (Folder if "files" in filters else Attachment)(text, pattern, name, origin, store)
    return Text(text, pattern, name, origin, source.mode)


class Text(Part):
    """A marked file, with each value escaped for the language that the file's name tells."""

    def __init__(
        self, text: str, pattern: Pattern, name: MarkedName, origin: str, mode: int
    ) -> None:
        self.origin, self.patterns = origin, (pattern, name.pattern)
        self.varies = bool(name.pattern.names)
        self.path = name.unrendered if self.varies else name.path(Scope({}))
        self._text, self._pattern, self._name, self._mode = text, pattern, name, mode
        # Compiling waits for the first row, since a re-render often has none to render.
        self._by_language: dict[str, TextFile] = {}
        self._compiled = lru_cache(maxsize=1)(self._compile)

    def files(self, scope: Scope) -> Sequence[File]:
        path = self._name.path(scope) if self.varies else self.path
        return (File(path, self._mode, self._compiled(path).render(scope).encode()),)

    def origin_of(self, scope: Scope, offset: int) -> Origin:
        return self._compiled(self._name.path(scope)).origin_of(scope, offset)

    def _compile(self, path: str) -> TextFile:
        language = language_of(os.path.basename(path), self._text)
        if language not in self._by_language:
            self._by_language[language] = TextFile(self._text, self._pattern, self.origin, language)
        return self._by_language[language]


class TaskData(Part):
    """task_data.json, which holds the row's fields."""

    def __init__(self, umask: int) -> None:
        self.origin, self.path = f"the row's own {_DATA_FILE}", _DATA_FILE
        self._mode = 0o666 & ~umask

    def files(self, scope: Scope) -> Sequence[File]:
        return (File(_DATA_FILE, self._mode, f"{_data_json(scope.fields)}\n".encode()),)
