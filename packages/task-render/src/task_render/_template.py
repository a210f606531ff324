"""A template folder, read once: the files of each task, and those that go beside the tasks."""

import os
import stat
from collections.abc import Callable, Iterable
from typing import Generic, TypeVar

from harbor_names import (
    CONFIG_FILE,
    MANIFEST_FILE,
    ROOT_FILES,
    TASKS_FILE,
    Manifest,
    NamingError,
    TaskToml,
)
from task_render._attachments import Attachments
from task_render._decoding import text_of
from task_render._folder import SourceFile, check_template_folder, identities, read_folder
from task_render._problems import ParameterizedError, Problem, Problems, refusal
from task_render._rows.files import STANDARD_INPUT
from task_render._rows.reader import Row
from task_render._tasks import Task, TaskMaker

T = TypeVar("T")


class Template(Generic[T]):
    """Reads `folder`. What is wrong with it, or with a row, goes to `problems`.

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
        store = identities([] if files is None else [files])
        if files is not None and store == identities([folder]):
            message = "--files is the template, so each task would get all of it."
            raise refusal(message, files, fix="Move the attachments into a folder of their own.")
        own_rows = os.path.join(folder, TASKS_FILE)
        answers = identities([own_rows, *(0 if path == STANDARD_INPUT else path for path in rows)])
        self._maker = TaskMaker(
            None if files is None else Attachments(files, load, answers), problems
        )
        self.dataset_files: dict[str, tuple[bytes, int]] = {}
        """The files that go beside the tasks, with their modes."""
        self.manifest: Manifest | None = None
        self.sources = read_folder(folder, load, answers | store, problems)
        for source in self.sources:
            add = self._add_dataset_file if source.path in ROOT_FILES else self._maker.add
            try:
                add(source, os.path.join(folder, source.path))
            except ParameterizedError as error:
                problems.extend(error.problems)
        if self._maker.config is None and not problems:
            fix = "Run again once it is back."
            problems.add(Problem("this went missing.", os.path.join(folder, CONFIG_FILE), fix=fix))

    def task(self, row: Row) -> Task[T] | None:
        """The row's task, or None once each of its faults has gone to `problems`."""
        return self._maker.task(row)

    @property
    def config_name(self) -> str:
        """What task.toml is called in the template."""
        return self._maker.config_name

    @property
    def reads_attachments(self) -> bool:
        return self._maker.reads_attachments

    @property
    def naming(self) -> TaskToml | None:
        """What names every task, unless the name's place or org depends on the row."""
        return self._maker.config.naming if self._maker.config else None

    def _add_dataset_file(self, source: SourceFile[T], file: str) -> None:
        if not stat.S_ISREG(source.mode):
            message = "this name is for a file beside the tasks."
            raise refusal(message, file, fix="Rename the folder.")
        data = source.data
        if source.path == MANIFEST_FILE:
            text = text_of(data, file, is_toml=True)
            try:
                self.manifest, data = Manifest.parse(text), text.encode()
            except NamingError as error:
                raise refusal(str(error), file, error.line, "Correct it.") from None
        self.dataset_files[source.path] = (data, stat.S_IMODE(source.mode))
