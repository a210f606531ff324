"""`Dataset`: a template, its rows and its options. Every command and function starts from one."""

import os
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import Any

import attrs

from task_render import (
    Keyed,
    ParameterizedError,
    Problems,
    RowsInput,
    RowSource,
    StrPath,
    from_disk,
)
from taskmint._output import check_output
from taskmint._recipe import Recipe, row_format
from taskmint._render import render_dataset
from taskmint._report import LintReport, OnProgress, Report
from templating import TemplateValue
lazy from taskmint._cli.adapter import run_adapter
lazy from taskmint._lint import lint as lint_dataset

type TaskIds = str | int | Iterable[str | int]
type Names = str | Iterable[str]


def _path(path: StrPath) -> str:
    return os.fspath(path)


def _optional_path(path: StrPath | None) -> str | None:
    return None if path is None else os.fspath(path)


def _ids(ids: TaskIds | None) -> tuple[str, ...] | None:
    return None if ids is None else tuple(map(str, [ids] if isinstance(ids, (str, int)) else ids))


def _names(names: Names | None) -> tuple[str, ...] | None:
    return _ids(names)


def _values(values: Sequence[TemplateValue] | TemplateValue) -> tuple[object, ...] | None:
    return (
        None if values is None else tuple(values) if isinstance(values, list | tuple) else (values,)
    )


@attrs.frozen(eq=False, kw_only=True)
class Dataset:
    """Each keyword is a key of `taskmint.toml`, and overrides it. Making one reads no file.

    `rows` is a path, several paths, an iterable of mappings or a function that gives one of these.
    `where`, `id`, and each of `fields` and `variants` is a template value.
    """

    template: str = attrs.field(converter=_path, kw_only=False)
    rows: RowsInput | Callable[[], RowsInput] | None = None
    encoding: str | None = None
    columns: str | Sequence[str] | None = None
    within: str | None = None
    quotes: bool | None = None
    files: str | None = attrs.field(default=None, converter=_optional_path)
    where: TemplateValue = None
    id: TemplateValue = None
    task_id: TemplateValue = None
    """Another name for `id`."""
    fields: Mapping[str, TemplateValue] | None = None
    variants: tuple[object, ...] | None = attrs.field(default=None, converter=_values)
    marked: tuple[str, ...] | None = attrs.field(default=None, converter=_names)
    hidden: tuple[str, ...] | None = attrs.field(default=None, converter=_names)
    beside: tuple[str, ...] | None = attrs.field(default=None, converter=_names)
    task_data: bool | None = None
    limit: int | None = None
    only: tuple[str, ...] | None = attrs.field(default=None, converter=_ids)

    def render(
        self,
        output: StrPath,
        *,
        limit: int | None = None,
        only: TaskIds | None = None,
        force: bool = False,
        prune: bool = False,
        dry_run: bool = False,
        diff: bool = False,
        check: bool = False,
        jobs: int | None = None,
        timeout: float | None = None,
        progress: OnProgress | None = None,
    ) -> Report:
        """Make `output` hold one task folder for each row. The keywords are the command's options.

        Raises `ParameterizedError` for bad input, `ConflictError` if someone's work or most of the
        tasks would be lost, and `InstallError` if the disk fails. The first two leave the output as
        it was. After the third, every task is whole, and the next render finishes the job.
        """
        check_output(self.template, os.fspath(output))
        return render_dataset(
            self._recipe(limit=limit, only=_ids(only)),
            os.fspath(output),
            force=force,
            prune=prune,
            dry_run=dry_run or check or diff,
            diff=diff,
            jobs=jobs,
            timeout=timeout,
            progress=progress,
        )

    def lint(self, *, progress: OnProgress | None = None) -> LintReport:
        """Everything that would stop a render, or make Harbor drop a task. It raises none of it."""
        return lint_dataset(self._recipe, progress)

    def show(self, task_id: str | int) -> dict[str, bytes]:
        """The content of each of the task's files, by its path."""
        recipe = attrs.evolve(self, limit=None)._recipe(only=(str(task_id),))
        tasks = list(map(recipe.load_template().task, recipe.rows()))
        recipe.problems.raise_if_any()
        files = sorted((from_disk(path), content) for path, content in tasks[0].files().items())
        return {path: c if isinstance(c, bytes) else c.read_bytes() for path, c in files}

    def main(self, arguments: Sequence[str] | None = None) -> None:
        """Be an adapter's command line. Exits with the command's status, unless that is 0."""
        run_adapter(self, arguments)

    def _recipe(self, **more: object) -> Recipe:
        if self.id is not None and self.task_id is not None:
            raise ParameterizedError("id and task_id are two names for one option. Give only one.")
        own = attrs.asdict(self, recurse=False)
        given = [*own.items(), ("id", self.task_id), *more.items()]
        return Recipe(self.template, {key: value for key, value in given if value is not None})


def render(
    template: StrPath,
    output: StrPath,
    *,
    rows: RowsInput | Callable[[], RowsInput] | None = None,
    encoding: str | None = None,
    columns: str | Sequence[str] | None = None,
    within: str | None = None,
    quotes: bool | None = None,
    files: StrPath | None = None,
    where: TemplateValue = None,
    id: TemplateValue = None,
    task_id: TemplateValue = None,
    fields: Mapping[str, TemplateValue] | None = None,
    variants: Sequence[TemplateValue] | TemplateValue = None,
    marked: Names | None = None,
    hidden: Names | None = None,
    beside: Names | None = None,
    task_data: bool | None = None,
    limit: int | None = None,
    only: TaskIds | None = None,
    force: bool = False,
    prune: bool = False,
    dry_run: bool = False,
    diff: bool = False,
    check: bool = False,
    jobs: int | None = None,
    timeout: float | None = None,
    progress: OnProgress | None = None,
) -> Report:
    """`Dataset(template, ...).render(output, ...)`."""
    keywords = locals().copy()
    options = {name: keywords.pop(name) for name in attrs.fields_dict(Dataset)}
    return Dataset(**options).render(**keywords)


def rows(
    path: StrPath | Iterable[StrPath],
    *,
    encoding: str | None = None,
    columns: str | Sequence[str] | None = None,
    within: str | None = None,
    quotes: bool | None = None,
) -> Iterator[dict[str, Any]]:
    """The rows of files, as they are in them. Raises `ParameterizedError` at the first bad one.

    A row from an object of rows also has its key, as `row_key`.
    """
    form, problems = row_format(locals()), Problems()
    for _, _, record in RowSource(path, form).records(problems):
        problems.raise_if_any()
        is_keyed = isinstance(record, Keyed) and isinstance(record.row, dict)
        yield {"row_key": record.key, **record.row} if is_keyed else record
    problems.raise_if_any()
