"""The kinds of `Part`, apart from task.toml: a copy, a text, an attachment and task_data.json."""

import json
import os
from collections.abc import Sequence
from functools import lru_cache

from task_render._escaping.languages import language_of
from task_render._problems import ParameterizedError, refusal
from task_render._scope import Scope
from task_render._template.attachments import Attachments
from task_render._template.decoding import check_runnable, text_of
from task_render._template.file import File, Part
from task_render._template.names import MarkedName, from_disk, stray_placeholders
from task_render._template.prose import missing_field, parse_pattern
from task_render._template.text import TextFile
from templating import MissingFieldError, Pattern

_DATA_FILE = "task_data.json"
_data_json = json.JSONEncoder(sort_keys=True, check_circular=False).encode


class Copy(Part):
    """An unmarked file or a folder. Every task gets the same `File`."""

    def __init__(self, source: File, origin: str) -> None:
        self.origin, self.path, self._files = origin, source.path, (source,)
        name = from_disk(os.path.basename(source.path))
        self.names_used = frozenset(field for field, _ in stray_placeholders(name))
        # A script under environment/ may be broken on purpose, for the agent to mend.
        if not source.path.startswith("environment/"):
            check_runnable(source, origin)

    def files(self, scope: Scope) -> Sequence[File]:
        for name in self.names_used:
            if name in scope:
                message = "the placeholder in this name would be shipped as it is."
                fix = "Only a marked file's name is rendered: add .template, or rename the folder."
                raise refusal(message, self.origin, fix=fix)
        return self._files


def marked_part(source: File, path: str, origin: str, store: Attachments | None) -> Part:
    """The part for a marked file. `path` is without the marker, and may hold placeholders."""
    text = text_of(source.read(), origin)
    check_runnable(source, origin)
    pattern, name = parse_pattern(text, origin, may_attach=True), MarkedName(path, origin)
    if not any("file" in placeholder.filters for placeholder in pattern.placeholders):
        return Text(text, pattern, name, origin, source.mode)
    if store is None:
        fix = "Say where the rows' files are, with --files DIR."
        raise refusal("this attaches a file, and there is no folder of files.", origin, 1, fix)
    return Attachment(text, pattern, name, origin, store)


class Text(Part):
    """A marked file, with each value escaped for the language that the file's name tells."""

    def __init__(
        self, text: str, pattern: Pattern, name: MarkedName, origin: str, mode: int
    ) -> None:
        self.origin, self.names_used = origin, pattern.names | name.pattern.names
        self.path = None if name.pattern.names else name.path(Scope({}))
        self._text, self._pattern, self._name, self._mode = text, pattern, name, mode
        # Compiling waits for the first row, since a re-render often has none to render.
        self._by_language: dict[str, TextFile] = {}
        self._compiled = lru_cache(maxsize=1)(self._compile)

    def files(self, scope: Scope) -> Sequence[File]:
        path = self.path or self._name.path(scope)
        return (File(path, self._mode, self._compiled(path).render(scope).encode()),)

    def _compile(self, path: str) -> TextFile:
        language = language_of(os.path.basename(path), self._text)
        if language not in self._by_language:
            self._by_language[language] = TextFile(self._text, self._pattern, self.origin, language)
        return self._by_language[language]


class Attachment(Part):
    """A marked file that holds only `{{ field | file }}`: a copy of what the field names."""

    def __init__(
        self, text: str, pattern: Pattern, name: MarkedName, origin: str, store: Attachments
    ) -> None:
        self.origin, self.path, self.names_used = origin, None, pattern.names | name.pattern.names
        self._text, self._name, self._store = text, name, store
        (self._placeholder,) = pattern.placeholders

    def files(self, scope: Scope) -> Sequence[File]:
        try:
            value = self._placeholder.value(scope)
        except MissingFieldError as error:
            problem = missing_field(error, self._placeholder, self.origin, self._text)
            raise ParameterizedError(problem) from None
        if value is None or value == "":
            return ()
        # In this order, the store learns of the attachment even if the name is at fault.
        attached, path = self._store.files(value, self.origin), self._name.path(scope)
        return [File(path + suffix, mode, content) for suffix, mode, content in attached]


class TaskData(Part):
    """task_data.json, which holds the row's fields."""

    def __init__(self, umask: int) -> None:
        self.origin, self.path = f"the row's own {_DATA_FILE}", _DATA_FILE
        self.names_used, self._mode = frozenset({"task_data"}), 0o666 & ~umask

    def files(self, scope: Scope) -> Sequence[File]:
        return (File(_DATA_FILE, self._mode, f"{_data_json(scope.fields)}\n".encode()),)
