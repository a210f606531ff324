"""A template folder, read once: the files of each task, and those that go beside the tasks."""

import os
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path

import attrs

from harbor_names import CONFIG_FILE, MANIFEST_FILE, ROOT_FILES, TASKS_FILE, Manifest, NamingError
from task_render._problems import ParameterizedError, Problems, refusal
from task_render._rows.files import STANDARD_INPUT
from task_render._scope import Row
from task_render._template.attachments import Attachments
from task_render._template.config import Config
from task_render._template.decoding import text_of
from task_render._template.file import File, Part
from task_render._template.folder import Load, check_template_folder, identities, read_folder
from task_render._template.names import from_disk, rendered_name
from task_render._template.parts import Attachment, Copy, TaskData, marked_part


@attrs.frozen
class Task:
    _files: Sequence[File]

    def files(self) -> dict[str, bytes | Path]:
        """Each file's content, by its path."""
        return {f.path: f.content for f in self._files if f.content is not None}


class Template:
    """Reads `folder` into parts. What is wrong with it goes to `problems`.

    `load` gives the content of a file that is only copied: `snapshot`, or `Path` to read none.
    `rows` are the files that rows come from, and `files` is the folder of attachments: no task
    gets them. `umask` is for task_data.json, which has no file to take its mode from.
    """

    def __init__(
        self,
        folder: str,
        load: Load,
        problems: Problems,
        *,
        rows: Iterable[str] = (),
        files: str | None = None,
        umask: int = 0o022,
    ) -> None:
        check_template_folder(folder)
        store = identities([] if files is None else [files])
        if files is not None and store == identities([folder]):
            message = "--files is the template, so each task would get all of it."
            raise refusal(message, files, fix="Move the attachments into a folder of their own.")
        own_rows = os.path.join(folder, TASKS_FILE)
        answers = identities([own_rows, *(0 if path == STANDARD_INPUT else path for path in rows)])
        self._attachments = None if files is None else Attachments(files, answers)
        self.folder, self.files_folder, self._problems = folder, files, problems
        self.sources = read_folder(folder, load, answers | store, problems)
        self.dataset_files: dict[str, File] = {}
        """The files that go beside the tasks."""
        self.manifest: Manifest | None = None
        self.config: Config | None = None
        self._parts: list[Part] = []
        self._owners: dict[str, Part] = {}
        self._add_part(TaskData(umask))
        for source in self.sources:
            try:
                self._add(source, os.path.join(folder, source.path))
            except ParameterizedError as error:
                problems.add(error)
        if self.config is None and not problems:
            fix = "Run again once it is back."
            problems.add(refusal("this went missing.", os.path.join(folder, CONFIG_FILE), fix=fix))

    def render(self, row: Row) -> list[File]:
        """The files of the row's task. Raises `ParameterizedError` with all of its faults."""
        scope, files, faults, owners = row.scope, list[File](), [], dict[str, Part]()
        for part in self._parts:
            try:
                given = part.files(scope)
                if part.path is None:
                    for file in given:
                        self._claim(file.path, part, owners)
                files += given
            except ParameterizedError as error:
                faults += error.faults
        if faults:
            raise ParameterizedError(*faults)
        return files

    def task(self, row: Row) -> Task:
        """As `render`, but a row's faults go to `problems`, and leave its task empty."""
        try:
            return Task(self.render(row))
        except ParameterizedError as error:
            self._problems.add(error, row)
            return Task(())

    def harbor_name(self, row: Row) -> str | None:
        """The name in the row's task.toml, if it has one."""
        return self.config.named(row.scope)[1] if self.config else None

    @property
    def names_used(self) -> frozenset[str]:
        return frozenset(name for part in self._parts for name in part.names_used)

    @property
    def has_attachments(self) -> bool:
        return any(isinstance(part, Attachment) for part in self._parts)

    def note_attachments(self, row: Row) -> None:
        """Count what the row attaches among the `inputs`, without rendering it."""
        for part in self._parts:
            if isinstance(part, Attachment):
                with suppress(ParameterizedError):
                    part.files(row.scope)

    def inputs(self) -> Iterator[str]:
        """The folders that are read, the files that may be links, and all attachments so far."""
        yield from filter(None, (self.folder, self.files_folder))
        yield from (os.path.join(self.folder, name) for name in (*self.dataset_files, TASKS_FILE))
        yield from self._attachments.used if self._attachments else ()

    def _add(self, source: File, origin: str) -> None:
        parent, name = os.path.split(source.path)
        is_file = source.content is not None
        unmarked = rendered_name(name) if is_file else None
        path = os.path.join(parent, unmarked or name)
        if source.path in ROOT_FILES:
            self._add_dataset_file(source, origin)
        elif path == CONFIG_FILE and is_file:
            self.config = Config(source, origin, is_marked=bool(unmarked))
            self._add_part(self.config)
        elif unmarked:
            self._add_part(marked_part(source, path, origin, self._attachments))
        else:
            self._add_part(Copy(source, origin))

    def _add_part(self, part: Part) -> None:
        if part.path is not None:
            self._claim(part.path, part, self._owners)
        self._parts.append(part)

    def _claim(self, path: str, part: Part, owners: dict[str, Part]) -> None:
        """Note in `owners` that `part` gives `path`. Raises if another part gives it too."""
        in_every_task = self._owners.get(path)
        if (first := in_every_task or owners.setdefault(path, part)) is not part:
            message = f"this and {from_disk(first.origin)} would both be {from_disk(path)}."
            raise refusal(message, part.origin, fix="Rename or delete it.")

    def _add_dataset_file(self, source: File, origin: str) -> None:
        if source.content is None:
            message = "this name is for a file beside the tasks."
            raise refusal(message, origin, fix="Rename the folder.")
        if source.path == MANIFEST_FILE:
            text = text_of(source.read(), origin, is_toml=True)
            try:
                self.manifest, source = Manifest.parse(text), source._replace(content=text.encode())
            except NamingError as error:
                raise refusal(str(error), origin, error.line, "Correct it.") from None
        self.dataset_files[source.path] = source
