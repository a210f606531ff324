"""What a dataset is made from: the options that `render`, `show` and `lint` all start with."""

import os
from collections.abc import Iterable, Mapping

import attrs

from harbor_names import TASKS_FILE
from task_render import (
    ParameterizedError,
    Problems,
    RowReader,
    RowsInput,
    StrPath,
    Template,
    check_template_folder,
    refusal,
    snapshot,
)

TaskIds = str | int | Iterable[str | int]


def _path(path: StrPath) -> str:
    return os.fspath(path)


def _ids(ids: TaskIds) -> tuple[str, ...]:
    return tuple(map(str, [ids] if isinstance(ids, (str, int)) else ids))


@attrs.frozen(kw_only=True)
class Dataset:
    """Options only: making one reads no file."""

    template: str = attrs.field(converter=_path)
    rows: RowsInput | None = None
    encoding: str | None = None
    task_id: object = None
    fields: Mapping[str, object] | None = None
    limit: int | None = None
    only: tuple[str, ...] | None = attrs.field(
        default=None, converter=attrs.converters.optional(_ids)
    )
    files: str | None = attrs.field(default=None, converter=attrs.converters.optional(_path))

    def reader(self) -> RowReader:
        """Good for one pass over the rows."""
        check_template_folder(self.template)
        if self.limit is not None and self.limit < 0:
            raise ParameterizedError(f"limit can't be negative, and it is {self.limit}.")
        own_rows = os.path.join(self.template, TASKS_FILE)
        if self.rows is None and not os.path.lexists(own_rows):
            fix = "Add this file, or name the rows with --rows FILE."
            raise refusal("the template has no rows.", own_rows, fix=fix)
        return RowReader(
            own_rows if self.rows is None else self.rows,
            encoding=self.encoding,
            task_id=self.task_id,
            fields=self.fields,
            limit=self.limit,
            only=self.only,
        )

    def load_template(self, reader: RowReader, problems: Problems, umask: int = 0) -> Template:
        """The template as it is now, less the files that `reader` takes its rows from."""
        rows = reader.source.paths
        return Template(self.template, snapshot, problems, rows=rows, files=self.files, umask=umask)
