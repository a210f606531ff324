"""A template folder, read once: the files of each task, and those that go beside the tasks."""

import os
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path

import attrs

from harbor_names import (
    CONFIG_FILE,
    MANIFEST_FILE,
    ROOT_FILES,
    TASKS_FILE,
    Manifest,
    NamingError,
    collision_key,
)
from task_render._problems import ParameterizedError, Problem, Problems, refusal
from task_render._rows.files import STANDARD_INPUT
from task_render._scope import Position, Row, Scope
from task_render._template.attachments import Attachments, Stamp
from task_render._template.config import Config
from task_render._template.decoding import text_of
from task_render._template.file import File, Part
from task_render._template.folder import Load, check_template_folder, identities, read_folder
from task_render._template.hidden import leaks
from task_render._template.layout import Layout
from task_render._template.names import from_disk, rendered_name
from task_render._template.options import Marks, Options
from task_render._template.origin import Origin
from task_render._template.parts import Copy, TaskData, marked_part
from task_render._template.row_files import Attachment
from templating import did_you_mean

_PLAIN = Options()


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
    gets them. `umask` is for the files that have no file to take their mode from. `stamp` is for
    telling later whether an attachment has changed.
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
        options: Options = _PLAIN,
        stamp: Stamp = lambda _: 0,
    ) -> None:
        check_template_folder(folder)
        store = identities([] if files is None else [files])
        if files is not None and store == identities([folder]):
            message = "--files is the template, so each task would get all of it."
            raise refusal(message, files, fix="Move the attachments into a folder of their own.")
        rows = [os.path.join(folder, TASKS_FILE), *rows, *options.left_out]
        answers = identities([0 if path == STANDARD_INPUT else path for path in rows])
        self.attachments = Attachments(files, answers - store, umask, stamp)
        self.folder, self.files_folder, self.options = folder, files, options
        self.sources = read_folder(folder, load, answers | store, options, problems)
        self.dataset_files: dict[str, File] = {}
        """The files that go beside the tasks."""
        self.manifest: Manifest | None = None
        self._problems, self._marks = problems, Marks(options)
        self._layers: dict[str, list[Part]] = {"": [TaskData(umask)] * options.task_data}
        """The template's own parts under "", and each variant's under its name."""
        self.copied: set[str] = set()
        """The paths among `sources` whose contents reach tasks through `copies` alone."""
        for source in self.sources:
            try:
                self._add(source, os.path.join(folder, source.path))
            except ParameterizedError as error:
                problems.add(error)
        self._check_options()
        if options.has_variants and any(part.varies for part in self.parts()):
            self.copied.clear()  # A file that the row names may replace a copy.
        self._layouts = {tuple[str, ...](): Layout([self._layers[""]], problems)}
        self._rows_by_name: dict[str, Position] = {}
        self.keeps_names = any(isinstance(p, Config) and p.keeps_name for p in self.parts())
        """Whether tasks get Harbor names of the template's own making, which may collide."""

    def render(self, row: Row) -> list[File]:
        """The files of the row's task. Raises `ParameterizedError` with all of its faults."""
        self.attachments.asked_for = []
        files = self._layout(row.variants).render(row)
        if self.keeps_names:
            self.harbor_name(row)
        return files

    def copies(self, variants: tuple[str, ...]) -> tuple[File, ...]:
        """Files that a task with these variants gets just as they are."""
        return self._layout(variants).copies if self.copied else ()

    def task(self, row: Row) -> Task:
        """As `render`, but a row's faults go to `problems`, and leave its task empty."""
        try:
            return Task(self.render(row))
        except ParameterizedError as error:
            self._problems.add(error, row)
            return Task(())

    def config(self, row: Row | None = None) -> Config | None:
        """The row's task.toml, or the template's own. None if a problem stands in the way."""
        if row is None:
            return self._layouts[()].config
        return None if row.failed else self._layout(row.variants).config

    def harbor_name(self, row: Row) -> str | None:
        """The name in the row's task.toml, if it has one. Raises if another row has it too."""
        config = self.config(row)
        name = config.named(row.scope)[1] if config else None
        self.claim_name(name, row)
        return name

    def claim_name(self, name: str | None, row: Row) -> None:
        """Raises if another row has this Harbor name too."""
        if not (name and self.keeps_names):
            return
        first = self._rows_by_name.setdefault(collision_key(name), row.at)
        if first.number != row.at.number and (config := self.config(row)):
            fix = "Put {{ task_id }} in the name, or take the placeholders out of it."
            message = f"the name {name!r} is also that of {first.source}:{first.line}."
            raise refusal(message, config.origin, fix=fix)

    def forget_names(self) -> None:
        """Free the memory of the claimed names, once no more rows will come."""
        self._rows_by_name.clear()

    def parts(self) -> Iterator[Part]:
        """Those of every variant too."""
        return (part for parts in self._layers.values() for part in parts)

    @property
    def names_used(self) -> frozenset[str]:
        """By placeholders, and by what looks like one and is refused if the row has that name."""
        strays = [name for part in self.parts() for name, _ in part.strays]
        return frozenset(strays).union(*(part.names_used for part in self.parts()))

    @property
    def has_attachments(self) -> bool:
        """Whether rows may name files."""
        return any(isinstance(part, Attachment) for part in self.parts())

    def forgotten_marks(self, row: Row) -> Iterator[Problem]:
        """The unmarked files with a placeholder for one of the row's fields."""
        copies = (part for part in self.parts() if isinstance(part, Copy))
        return filter(None, (copy.forgotten_mark(Scope(row.fields)) for copy in copies))

    def unnamed_leaks(self, row: Row) -> Iterator[Problem]:
        """Where `{{ task_data }}` alone shows the agent a field of the tests or the solution."""
        # With hidden fields, every such placeholder is among the problems already.
        leaks = () if self.options.hidden else self._layout(row.variants).unnamed_leaks
        return filter(None, (leak.problem(row.fields) for leak in leaks))

    def origin(self, row: Row, path: str, offset: int | None = None) -> Origin:
        """Where the task's file at `path`, and the character at `offset` in it, come from.

        For a file that the task lacks, where the template would have it.
        """
        if (part := self._layout(row.variants).part_for(row, path)) is None:
            return Origin(os.path.join(self.folder, path) if path else self.folder)
        return Origin(part.origin) if offset is None else part.origin_of(row.scope, offset)

    def note_attachments(self, row: Row) -> None:
        """Count what the row attaches among the `inputs`, without rendering it."""
        for part in self.parts():
            if isinstance(part, Attachment):
                with suppress(ParameterizedError):
                    part.files(row.scope)

    def inputs(self) -> Iterator[str]:
        """The folders that are read, and the files that may be links. See also `attachments`."""
        yield from filter(None, (self.folder, self.files_folder))
        yield from (os.path.join(self.folder, name) for name in (*self.dataset_files, TASKS_FILE))

    def _layout(self, variants: tuple[str, ...]) -> Layout:
        if (layout := self._layouts.get(variants)) is None:
            for name in (name for name in variants if name not in self._layers):
                known = tuple(filter(None, self._layers))
                message = f"there is no folder variants/{name:.80}.{did_you_mean(name, known)}"
                fix = (
                    "Add it"
                    + f", or have variants give one of: {', '.join(known)}" * bool(known)
                    + "."
                )
                raise self.options.refusal("variants", message, fix)
            layers = [self._layers[name] for name in ("", *dict.fromkeys(variants))]
            layout = self._layouts[variants] = Layout(layers, self._problems)
        if layout.config is None and not self._problems:
            fix = "Run again once it is back. With variants, each may have its own instead."
            raise refusal("this went missing.", os.path.join(self.folder, CONFIG_FILE), fix=fix)
        return layout

    def _add(self, source: File, origin: str) -> None:
        layer, path = self.options.split_variant(source.path)
        if not path:  # Of what stands right in variants/, only folders count.
            self._layers |= {from_disk(layer): []} if layer and source.content is None else {}
            return
        parts = self._layers[from_disk(layer)]
        is_beside = not layer and "/" not in path and from_disk(path) in self.options.beside
        if path in ROOT_FILES or (is_beside and path != CONFIG_FILE):
            self._add_dataset_file(source, origin, is_at_root=not layer)
            return
        in_template = source.path
        source, (parent, name) = source._replace(path=path), os.path.split(path)
        is_file = source.content is not None
        is_marked = is_file and self._marks.has(path, layer)
        unmarked = (rendered_name(name) or (is_marked and name)) if is_file else None
        path = os.path.join(parent, unmarked or name)
        if path == CONFIG_FILE and is_file:
            parts.append(Config(source, origin, is_marked=bool(unmarked)))
        elif unmarked:
            parts.append(marked_part(source, path, origin, self.attachments))
        else:
            parts.append(Copy(source, origin))
            self.copied.update([in_template] if is_file and parts[-1].fixed else ())
        self._problems.add(ParameterizedError(*leaks(parts[-1], self.options.hidden)))

    def _add_dataset_file(self, source: File, origin: str, *, is_at_root: bool) -> None:
        if source.content is None or not is_at_root:
            message = "this name is for a file beside the tasks."
            raise refusal(message, origin, fix="Rename it, or put such a file at the root.")
        if source.path == MANIFEST_FILE:
            text = text_of(source.read(), origin, is_toml=True)
            try:
                self.manifest, source = Manifest.parse(text), source._replace(content=text.encode())
            except NamingError as error:
                raise refusal(str(error), origin, error.line, "Correct it.") from None
        self.dataset_files[source.path] = source

    def _check_options(self) -> None:
        for pattern in self._marks.unused():
            fix = "Correct it. A pattern is matched against the path in the task."
            self._problems.add(self.options.refusal("marked", f"{pattern!r} matches no file.", fix))
        for name in {*self.options.beside} - {*map(from_disk, self.dataset_files)}:
            message = f"{name!r} is no file at the template's root that could go beside the tasks."
            self._problems.add(self.options.refusal("beside", message, "Add it, or correct this."))
