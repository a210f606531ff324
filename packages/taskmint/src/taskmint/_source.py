"""A template joined with its rows: what `render`, `show` and `lint` all start from."""

import os
from collections.abc import Iterable, Iterator, Mapping

from fs_install import Content
from harbor_names import TASKS_FILE
from task_render import (
    ParameterizedError,
    Problem,
    Problems,
    Row,
    RowReader,
    RowsInput,
    Template,
    check_template_folder,
)

StrPath = str | os.PathLike[str]


class Source:
    """Files are read only when they are asked for, which a render does under its lock.

    Faults collect in `problems` as they are met.
    """

    def __init__(
        self,
        template: StrPath,
        *,
        rows: RowsInput | None = None,
        encoding: str | None = None,
        task_id: object = None,
        fields: Mapping[str, object] | None = None,
        limit: int | None = None,
        only: str | int | Iterable[str | int] | None = None,
        files: StrPath | None = None,
    ) -> None:
        self.folder = os.fspath(template)
        check_template_folder(self.folder)
        if limit is not None and limit < 0:
            raise ParameterizedError(f"limit can't be negative, and it is {limit}.")
        if rows is None:
            rows = os.path.join(self.folder, TASKS_FILE)
            if not os.path.lexists(rows):
                fix = "Add this file, or name the rows with --rows FILE."
                raise ParameterizedError(Problem("the template has no rows.", rows, fix=fix))
        several = [only] if isinstance(only, (str, int)) else only
        chosen = None if several is None else list(map(str, several))
        self.reader = RowReader(
            rows, encoding=encoding, task_id=task_id, fields=fields, limit=limit, only=chosen
        )
        self.problems = Problems()
        self._template: Template[Content] | None = None
        self._files = None if files is None else os.fspath(files)

    @property
    def template(self) -> Template[Content]:
        self._template = self._template or Template(
            self.folder,
            Content.from_path,
            self.problems,
            rows=self.reader.source.paths,
            files=self._files,
        )
        return self._template

    def rows(self, *, to_the_end: bool = False) -> Iterator[Row]:
        return self.reader.read(self.problems, to_the_end=to_the_end)


def bytes_of(content: bytes | Content) -> bytes:
    return content if isinstance(content, bytes) else content.read()
