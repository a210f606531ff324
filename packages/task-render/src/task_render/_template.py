"""A template folder, compiled once, and the task that it gives for each row."""

import json
import os
import stat
from collections.abc import Callable, Iterable, Sequence
from functools import cached_property, partial
from typing import Generic, TypeVar

import attrs

from harbor_names import MANIFEST_FILE, ROOT_FILES, TASKS_FILE, Manifest, NamingError, TaskToml
from task_render._attachments import Attachments
from task_render._config import MarkedConfig, PlainConfig
from task_render._decoding import check_runnable, text_of
from task_render._file_names import (
    CONFIG_FILE,
    DATA_FILE,
    names_a_field,
    rendered_name,
    stray_placeholders,
)
from task_render._folder import (
    SourceFile,
    check_template_folder,
    identities,
    read_folder,
)
from task_render._marked_file import MarkedFile
from task_render._problems import ParameterizedError, Problem, Problems, refusal
from task_render._rows.files import STANDARD_INPUT
from task_render._rows.reader import Row
from task_render._text_file import TextFile, UnfitRowError, Values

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


class Template(Generic[T]):
    """Reads and compiles `folder`. What is wrong with it goes to `problems`.

    `load` turns the path of a file that is only copied into what stands for it in a task. `rows`
    are the files that rows come from, and `files` is the folder of attachments: no task gets them.
    """

    def __init__(
        self,
        folder: str,
        load: Callable[[str], T],
        problems: Problems,
        *,
        rows: Iterable[str] = (),
        files: str | None = None,
    ) -> None:
        check_template_folder(folder)
        if files is not None and identities([files]) == identities([folder]):
            fix = "Move the attachments into a folder of their own."
            raise refusal(
                "--files is the template, so each task would get all of it.", files, fix=fix
            )
        own_rows = os.path.join(folder, TASKS_FILE)
        left_out = identities([own_rows, *(0 if path == STANDARD_INPUT else path for path in rows)])
        self._attachments = None if files is None else Attachments(files, load, left_out)
        self._folder, self._problems = folder, problems
        self.dataset_files: dict[str, tuple[bytes, int]] = {}
        """The files that go beside the tasks, with their modes."""
        self.manifest: Manifest | None = None
        self._config: PlainConfig | MarkedConfig | None = None
        self.config_name = CONFIG_FILE
        self._config_index = 0
        self._origins = {DATA_FILE: "the row's own task_data.json"}
        self._paths = [(DATA_FILE, stat.S_IFREG | 0o644)]
        self._contents: list[bytes | T] = [b""]
        self._fixed: list[tuple[int, MarkedFile[T], str]] = []
        self._varying: list[MarkedFile[T]] = []
        self._strays: list[tuple[str, str]] = []

        left_out |= identities([] if files is None else [files])
        self.sources = read_folder(folder, load, left_out, problems)
        for source in self.sources:
            try:
                self._add(source, os.path.join(folder, source.path))
            except ParameterizedError as error:
                problems.extend(error.problems)
        if self._config is None and not problems:
            fix = "Run again once it is back."
            problems.add(Problem("this went missing.", os.path.join(folder, CONFIG_FILE), fix=fix))
        self._fixed_paths = self._last_paths = tuple(self._paths)

    def _add(self, source: SourceFile[T], file: str) -> None:
        if source.path in ROOT_FILES:
            self._add_dataset_file(source, file)
            return
        parent, name = os.path.split(source.path)
        marked = stat.S_ISREG(source.mode) and rendered_name(name)
        path = os.path.join(parent, marked or name)
        content: bytes | T = b"" if source.copy is None else source.copy
        if path == CONFIG_FILE and stat.S_ISREG(source.mode):
            self._claim(self._origins, path, file)
            text = text_of(source.data, file, is_toml=True)
            self._config = MarkedConfig(text, file) if marked else PlainConfig(text, file)
            self.config_name, self._config_index = source.path, len(self._contents)
        elif marked:
            marked_file = MarkedFile(source, path, file, self._attachments)
            if marked_file.changes_layout:
                self._varying.append(marked_file)
                return
            path = marked_file.path_for({}, {})
            self._claim(self._origins, path, file)
            self._fixed.append((len(self._contents), marked_file, path))
        else:
            self._claim(self._origins, path, file)
            self._strays += [(field, file) for field, _ in stray_placeholders(name)]
            # A script under environment/ may be broken on purpose, for the agent to mend.
            if not path.startswith("environment/"):
                check_runnable(source.data, file)
        self._paths.append((path, source.mode))
        if stat.S_ISREG(source.mode):
            self._contents.append(content)

    def _add_dataset_file(self, source: SourceFile[T], file: str) -> None:
        if not stat.S_ISREG(source.mode):
            raise refusal(
                "this name is for a file beside the tasks.", file, fix="Rename the folder."
            )
        data = source.data
        if source.path == MANIFEST_FILE:
            text = text_of(data, file, is_toml=True)
            try:
                self.manifest, data = Manifest.parse(text), text.encode()
            except NamingError as error:
                raise refusal(str(error), file, error.line, "Correct it.") from None
        self.dataset_files[source.path] = (data, stat.S_IMODE(source.mode))

    @staticmethod
    def _claim(origins: dict[str, str], path: str, file: str) -> None:
        if origins.setdefault(path, file) is not file:
            raise refusal(
                f"this and {origins[path]} would both be {path}.", file, fix="Rename or delete it."
            )

    @cached_property
    def _text_files(self) -> list[tuple[int, TextFile]]:
        """Compiled for the first task, since a re-render often needs none."""
        return [(index, marked_file.text_file(path)) for index, marked_file, path in self._fixed]

    def task(self, row: Row) -> Task[T] | None:
        """The row's task, or None once each of its faults has gone to `problems`."""
        extras = {"task_id": row.task_id, "row_number": row.number}
        if self._config is None:  # Why is among the problems already.
            self._report(row, extras)
            return None
        try:
            return self._task(self._config, row, row.fields, extras)
        except (UnfitRowError, ParameterizedError) as error:
            # Some faults are of the whole task, and a missing attachment may be back by now.
            if not self._report(row, extras):
                self._record(error, row)
            return None

    def _task(
        self, config: PlainConfig | MarkedConfig, row: Row, fields: Values, extras: Values
    ) -> Task[T]:
        contents = self._contents.copy()
        for index, text_file in self._text_files:
            contents[index] = text_file.render(fields, extras).encode()
        contents[0] = f"{_data_json(fields)}\n".encode()
        text, name = config.render(row.task_id, fields, extras)
        contents[self._config_index] = text.encode()
        if self._strays:
            self._refuse_strays(fields, extras)
        if not self._varying:
            return Task(row, name, self._fixed_paths, contents)
        added, origins = [], dict(self._origins)
        for marked_file in self._varying:
            for path, mode, content in marked_file.entries(fields, extras):
                self._claim(origins, path, marked_file.file)
                added.append((path, mode))
                contents += [] if content is None else [content]
        if (paths := (*self._fixed_paths, *added)) != self._last_paths:
            self._last_paths = paths
        return Task(row, name, self._last_paths, contents)

    def _refuse_strays(self, fields: Values, extras: Values) -> None:
        for field, file in self._strays:
            if names_a_field(field, fields, extras):
                fix = "Only a marked file's name is rendered: add .template, or rename the folder."
                raise refusal(
                    "the placeholder in this name would be shipped as it is.", file, fix=fix
                )

    def _report(self, row: Row, extras: Values) -> bool:
        """Go through a bad row's files one by one, so that no fault hides another."""
        steps: list[Callable[[Values, Values], object]] = [
            *(text_file.render for _, text_file in self._text_files),
            *(marked_file.entries for marked_file in self._varying),
            *([partial(self._config.render, row.task_id)] if self._config else []),
        ]
        found = False
        for step in steps:
            try:
                step(row.fields, extras)
            except (UnfitRowError, ParameterizedError) as error:
                found = True
                self._record(error, row)
        return found

    def _record(self, error: UnfitRowError | ParameterizedError, row: Row) -> None:
        if isinstance(error, UnfitRowError):
            causes = error.causes()
        else:
            problem = error.problems[0]
            causes = iter([((problem.location, problem.fix), lambda: problem)])
        for cause, describe in causes:
            self._problems.add_for_row(cause, describe, row.location, row.task_id)

    @property
    def reads_attachments(self) -> bool:
        return any(marked_file.attaches for marked_file in self._varying)

    @property
    def naming(self) -> TaskToml | None:
        """What names every task, unless the name's place or org depends on the row."""
        return self._config.naming if self._config else None
