"""The parts whose files come from the row: `{{ x | file }}` and `{{ x | files }}`."""

import re
from collections.abc import Iterator, Sequence
from itertools import accumulate
from pathlib import Path

from harbor_names import MAX_TASK_ID_BYTES
from task_render._limits import FOLDERS_TOO_DEEP, MAX_FOLDER_DEPTH, utf8_size
from task_render._problems import ParameterizedError, refusal
from task_render._scope import Scope
from task_render._template.attachments import Attachments
from task_render._template.file import File, Part
from task_render._template.names import MarkedName, on_disk
from task_render._template.origin import Origin, line_at
from task_render._template.prose import field_problem
from templating import FieldError, Pattern

_UNSAFE = re.compile(r"\A/|/\Z|(?:\A|/)\.\.(?:/|\Z)|[\\\0-\x1f\x7f-\x9f]")


class Attachment(Part):
    """A marked file that holds only `{{ field | file }}`."""

    varies = True

    def __init__(
        self, text: str, pattern: Pattern, name: MarkedName, origin: str, store: Attachments
    ) -> None:
        self.origin, self.path, self.patterns = origin, name.unrendered, (pattern, name.pattern)
        self._text, self._name, self._store = text, name, store
        (self._placeholder,) = pattern.placeholders

    def files(self, scope: Scope) -> Sequence[File]:
        try:
            value = self._placeholder.value(scope)
        except FieldError as error:
            problem = field_problem(error, self._placeholder, self.origin, self._text)
            raise ParameterizedError(problem) from None
        if value is None or value == "":
            return ()
        # In this order, the store learns of the attachment even if the name is at fault.
        given, path = list(self._given(value)), self._name.path(scope)
        return [File(path + suffix, mode, content) for suffix, mode, content in given]

    def origin_of(self, scope: Scope, offset: int) -> Origin:
        line = line_at(self._text, self._placeholder.offset)
        return Origin(self.origin, self._text, line, is_marked=True, is_attached=True)

    def _given(self, value: object) -> Iterator[File]:
        """At the path `""`, and below it."""
        if isinstance(value, dict) and value.keys() == {"bytes", "path"}:  # Hugging Face's form.
            value = value["path"] if value["bytes"] is None else value["bytes"]
        if isinstance(value, bytes):
            mode = 0o777 if value.startswith(b"#!") else 0o666
            yield File("", mode & ~self._store.umask, value)
        elif value is not None:
            yield from self._store.files(value, self.origin)


class Folder(Attachment):
    """A marked file that holds only `{{ field | files }}`."""

    is_folder = True

    def _given(self, value: object) -> Iterator[File]:
        if not isinstance(value, dict):
            fix = 'Give an object such as {"a.txt": "text"}, or use | file for one file.'
            raise refusal(f"{value!r:.80} does not map paths to contents.", self.origin, fix=fix)
        folders = {""}
        yield File("", 0o777, None)
        for path, content in value.items():
            if content is None:  # Parquet gives every row the keys of all.
                continue
            *above, suffix = self._suffixes(path)
            yield from [File(folder, 0o777, None) for folder in above if folder not in folders]
            folders.update(above)
            is_file = isinstance(content, dict) and content.keys() == {"bytes", "path"}
            if not (is_file or isinstance(content, (str, bytes, Path))):
                message = f"the content of {path!r:.80} is {content!r:.80}, which is not text."
                raise refusal(message, self.origin, fix="Give text, bytes or a Path.")
            given = super()._given(content.encode() if isinstance(content, str) else content)
            yield from [File(suffix + inside, mode, data) for inside, mode, data in given]

    def _suffixes(self, path: str) -> list[str]:
        """`/a`, `/a/b` and `/a/b/c` for `a/b/c`."""
        names = [name for name in path.split("/") if name not in ("", ".")]
        if len(names) > MAX_FOLDER_DEPTH:
            raise refusal(f"in {path!r:.80}, {FOLDERS_TOO_DEEP}", self.origin, fix="Flatten them.")
        if not names or _UNSAFE.search(path) or max(map(utf8_size, names)) > MAX_TASK_ID_BYTES:
            message = f"{path!r:.300} is not the path of a file inside this folder."
            raise refusal(message, self.origin, fix="Give a relative path with / and without `..`.")
        return list(accumulate([f"/{on_disk(name)}" for name in names]))
