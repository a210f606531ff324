"""A marked file, whose name or whole content may depend on the row."""

import os
import stat
from typing import Generic, TypeVar

from task_render._attachments import Attachments
from task_render._decoding import check_runnable, text_of
from task_render._escaping.languages import language_of
from task_render._file_names import name_for_row
from task_render._folder import SourceFile
from task_render._problems import ParameterizedError, refusal
from task_render._prose import missing_field, parse_pattern
from task_render._text_file import TextFile, Values
from templating import MissingFieldError

T = TypeVar("T")


class MarkedFile(Generic[T]):
    """`path` is where it lands, placeholders and all. `file` names it in messages."""

    def __init__(
        self, source: SourceFile[T], path: str, file: str, attachments: Attachments[T] | None
    ) -> None:
        self.file, self._mode, self._attachments = file, stat.S_IMODE(source.mode), attachments
        self._text = text_of(source.data, file)
        check_runnable(source.data, file)
        self._pattern = parse_pattern(self._text, file, may_attach=True)
        self._folder, name = os.path.split(path)
        self._name = parse_pattern(name, f"{file} (its name)")
        self._fixed_path = None if self._name.placeholders else self._path_for({}, {})
        self._attached = next((p for p in self._pattern.placeholders if "file" in p.filters), None)
        if self._attached and not attachments:
            fix = "Say where the rows' files are, with --files DIR."
            raise refusal("this attaches a file, and there is no folder of files.", file, 1, fix)
        self._by_language: dict[tuple[str, str], TextFile] = {}

    @property
    def attaches(self) -> bool:
        return self._attached is not None

    @property
    def changes_layout(self) -> bool:
        """Whether tasks may differ in what paths this gives them."""
        return bool(self._attached or not self._fixed_path)

    def path_for(self, fields: Values, extras: Values) -> str:
        return self._fixed_path or self._path_for(fields, extras)

    def _path_for(self, fields: Values, extras: Values) -> str:
        return os.path.join(self._folder, name_for_row(self._name, self.file, fields, extras))

    def text_file(self, path: str) -> TextFile:
        name = os.path.basename(path)
        language = language_of(name, self._text)
        key = (language, name.rpartition(".")[2] if language == "other_file" else "")
        if key not in self._by_language:
            self._by_language[key] = TextFile(self._text, self._pattern, self.file, name)
        return self._by_language[key]

    def entries(self, fields: Values, extras: Values) -> list[tuple[str, int, bytes | T | None]]:
        """`(path, mode, content)` of what this gives the row's task. Folders have no content."""
        if not (self._attached and self._attachments):
            path = self.path_for(fields, extras)
            return [(path, self._mode, self.text_file(path).render(fields, extras).encode())]
        try:
            value = self._attached.value(fields, extras)
        except MissingFieldError as error:
            problem = missing_field(error, self._attached, self.file, self._text)
            raise ParameterizedError(problem) from None
        if value is None or value == "":
            return []
        path, attached = self.path_for(fields, extras), self._attachments.entries(value, self.file)
        return [(path + suffix, mode, content) for suffix, mode, content in attached]
