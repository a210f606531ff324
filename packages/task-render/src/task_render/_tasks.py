"""The files that every task has, and the task that they give for each row."""

import json
import os
import stat
from collections.abc import Sequence
from functools import cached_property
from typing import Generic, TypeVar

import attrs

from harbor_names import CONFIG_FILE
from task_render._attachments import Attachments
from task_render._config import MarkedConfig, PlainConfig
from task_render._decoding import check_runnable, text_of
from task_render._file_names import DATA_FILE, names_a_field, rendered_name, stray_placeholders
from task_render._folder import SourceFile
from task_render._marked_file import MarkedFile
from task_render._problems import ParameterizedError, Problems, refusal
from task_render._rows.reader import Row
from task_render._text_file import Cause, TextFile, UnfitRowError, Values

T = TypeVar("T")
Paths = tuple[tuple[str, int], ...]
_data_json = json.JSONEncoder(sort_keys=True, check_circular=False).encode


@attrs.frozen
class Task(Generic[T]):
    row: Row
    harbor_name: str | None
    paths: Paths
    """`(path, st_mode)` of every file and folder. Tasks with the same paths share one tuple."""
    contents: Sequence[bytes | T]
    """One for each file in `paths`."""

    def files(self) -> dict[str, bytes | T]:
        paths = [path for path, mode in self.paths if not stat.S_ISDIR(mode)]
        return dict(zip(paths, self.contents, strict=True))


class TaskMaker(Generic[T]):
    """Is given each of the template's files with `add`, and then makes any number of tasks."""

    def __init__(self, attachments: Attachments[T] | None, problems: Problems) -> None:
        self._attachments, self._problems = attachments, problems
        self.config: PlainConfig | MarkedConfig | None = None
        self.config_name = CONFIG_FILE
        self._config_index = 0
        self._origins = {DATA_FILE: "the row's own task_data.json"}
        self._paths = [(DATA_FILE, stat.S_IFREG | 0o644)]
        self._contents: list[bytes | T] = [b""]
        self._fixed: list[tuple[int, MarkedFile[T], str]] = []
        self._varying: list[MarkedFile[T]] = []
        self._strays: list[tuple[str, str]] = []
        self._last_paths: Paths = ()
        self._last_added: list[tuple[str, int]] | None = None

    @property
    def reads_attachments(self) -> bool:
        return any(marked_file.attaches for marked_file in self._varying)

    def add(self, source: SourceFile[T], file: str) -> None:
        """`file` names it in messages. Raises `ParameterizedError`."""
        parent, name = os.path.split(source.path)
        marked = stat.S_ISREG(source.mode) and rendered_name(name)
        path = os.path.join(parent, marked or name)
        if path == CONFIG_FILE and stat.S_ISREG(source.mode):
            self._claim(path, file, self._origins)
            text = text_of(source.data, file, is_toml=True)
            self.config = MarkedConfig(text, file) if marked else PlainConfig(text, file)
            self.config_name, self._config_index = source.path, len(self._contents)
        elif marked:
            marked_file = MarkedFile(source, path, file, self._attachments)
            if marked_file.changes_layout:
                self._varying.append(marked_file)
                return
            path = marked_file.path_for({}, {})
            self._claim(path, file, self._origins)
            self._fixed.append((len(self._contents), marked_file, path))
        else:
            self._claim(path, file, self._origins)
            self._strays += [(field, file) for field, _ in stray_placeholders(name)]
            # A script under environment/ may be broken on purpose, for the agent to mend.
            if not path.startswith("environment/"):
                check_runnable(source.data, file)
        self._paths.append((path, source.mode))
        if stat.S_ISREG(source.mode):
            self._contents.append(b"" if source.copy is None else source.copy)

    def task(self, row: Row) -> Task[T] | None:
        """The row's task, or None once each of its faults has gone to `problems`."""
        fields, extras = row.fields, {"task_id": row.task_id, "row_number": row.number}
        contents, name = self._contents.copy(), None
        # Every file is tried, so that no fault hides another.
        faults: list[Cause] = []
        for index, text_file in self._text_files:
            try:
                contents[index] = text_file.render(fields, extras).encode()
            except UnfitRowError as error:
                faults += error.causes
        added = self._add_varying(contents, fields, extras, faults) if self._varying else []
        try:
            if self.config:
                text, name = self.config.render(row.task_id, fields, extras)
                contents[self._config_index] = text.encode()
            if self._strays:
                self._refuse_strays(fields, extras)
        except (UnfitRowError, ParameterizedError) as error:
            faults += _causes_of(error)
        for cause, describe in faults:
            self._problems.add_for_row(cause, describe, row.location, row.task_id)
        if faults or not self.config:  # Why there is no config is among the problems already.
            return None
        contents[0] = f"{_data_json(fields)}\n".encode()
        if added != self._last_added:
            self._last_added, self._last_paths = added, (*self._paths, *added)
        return Task(row, name, self._last_paths, contents)

    @cached_property
    def _text_files(self) -> list[tuple[int, TextFile]]:
        """Compiled for the first task, since a re-render often needs none."""
        return [(index, marked_file.text_file(path)) for index, marked_file, path in self._fixed]

    def _add_varying(
        self, contents: list[bytes | T], fields: Values, extras: Values, faults: list[Cause]
    ) -> list[tuple[str, int]]:
        """The paths that only this row has. Their contents go on the end of `contents`."""
        added, origins = [], dict[str, str]()
        for marked_file in self._varying:
            try:
                for path, mode, content in marked_file.entries(fields, extras):
                    self._claim(path, marked_file.file, origins)
                    added.append((path, mode))
                    contents += [] if content is None else [content]
            except (UnfitRowError, ParameterizedError) as error:
                faults += _causes_of(error)
        return added

    def _claim(self, path: str, file: str, origins: dict[str, str]) -> None:
        if (first := self._origins.get(path) or origins.setdefault(path, file)) is not file:
            raise refusal(
                f"this and {first} would both be {path}.", file, fix="Rename or delete it."
            )

    def _refuse_strays(self, fields: Values, extras: Values) -> None:
        for field, file in self._strays:
            if names_a_field(field, fields, extras):
                message = "the placeholder in this name would be shipped as it is."
                fix = "Only a marked file's name is rendered: add .template, or rename the folder."
                raise refusal(message, file, fix=fix)


def _causes_of(error: UnfitRowError | ParameterizedError) -> Sequence[Cause]:
    if isinstance(error, UnfitRowError):
        return error.causes
    problem = error.problems[0]
    return [((problem.location, problem.fix), lambda: problem)]
