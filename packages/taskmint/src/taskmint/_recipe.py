"""A dataset's options over those of its `taskmint.toml`, for one pass over its rows."""

import os
import time
from collections.abc import Iterator, Mapping
from typing import Any

from fs_install import stamp_of_input
from harbor_names import TASKS_FILE
from templating import did_you_mean
lazy from task_render import (
    Options,
    ParameterizedError,
    Problems,
    Row,
    RowFormat,
    RowReader,
    Settings,
    Template,
    check_template_folder,
    refusal,
    snapshot,
)


def row_format(options: Mapping[str, Any]) -> RowFormat:
    columns = options.get("columns")
    if columns is not None:
        columns = tuple(columns.split(",") if isinstance(columns, str) else columns)
        if not any(map(str.strip, columns)):
            raise ParameterizedError("--columns names no column. Give names such as q,a.")
    others = {key: options.get(key) for key in ("encoding", "within", "quotes")}
    return RowFormat(columns=columns, **others)


class Recipe:
    """`given` are the options that are set, under the names of the file's keys."""

    def __init__(self, folder: str, given: Mapping[str, Any]) -> None:
        check_template_folder(folder)
        self.folder, self.problems = folder, Problems()
        settings = Settings(folder, self.problems)
        in_file = settings.options
        options = {**in_file, **given}
        self._files = options.get("files")
        self._options = Options(
            **{key: tuple(options.get(key, ())) for key in ("marked", "hidden", "beside")},
            task_data=options.get("task_data", True),
            has_variants="variants" in options,
            left_out=(*in_file.get("rows", ()), *filter(None, [in_file.get("files")])),
            places={key: (settings.file, settings.line_of(key)) for key in in_file.keys() - given},
        )
        if options.get("limit", 0) < 0:
            raise ParameterizedError(f"limit can't be negative, and it is {options['limit']}.")
        rows = options.get("rows", os.path.join(folder, TASKS_FILE))
        if "rows" not in options and not os.path.lexists(rows):
            fix = "Add this file, or name the rows with --rows FILE or in taskmint.toml."
            self.problems.add(refusal("the template has no rows.", rows, fix=fix))
            self.problems.raise_if_any()
        self._check_paths({key: in_file[key] for key in in_file.keys() - given})
        self.reader = RowReader(
            rows() if callable(rows) else rows,
            task_id=options.get("id"),
            fields={**in_file.get("fields", {}), **given.get("fields", {})},
            variants=options.get("variants", ()),
            reserved=self._options.beside,
            **{key: options.get(key) for key in ("limit", "only", "where")},
            form=row_format(options),
        )

    def _check_paths(self, in_force: Mapping[str, Any]) -> None:
        """Here, so that the message can name the line of `taskmint.toml`."""
        named = [("rows", path) for path in in_force.get("rows", ())]
        named += [("files", in_force["files"])] if "files" in in_force else []
        if missing := [(key, path) for key, path in named if not os.path.exists(path)]:
            for key, path in missing:
                fix = f"A path is relative to this file. Correct it, or give --{key}."
                self.problems.add(self._options.refusal(key, f"{path} does not exist.", fix))
            self.problems.raise_if_any()

    def load_template(self, umask: int = 0) -> Template:
        """The template as it is now, less the files that the rows come from."""
        source, files, options = self.reader.source, self._files, self._options
        rows, started = [*source.paths, *source.folders], time.time_ns()
        try:
            return Template(
                self.folder,
                snapshot,
                self.problems,
                rows=rows,
                files=files,
                umask=umask,
                options=options,
                stamp=lambda status: stamp_of_input(status, started),
            )
        except ParameterizedError as error:
            self.problems.add(error)
            raise ParameterizedError(*self.problems.all()) from None

    def rows(self, **how: Any) -> Iterator[Row]:
        """The chosen rows. `how` goes to the reader."""
        unseen, names = set(self._options.hidden), dict[str, None]()
        for row in self.reader.read(self.problems, **how):
            if unseen := unseen and {name for name in unseen if not _has(row, name)}:
                names |= dict.fromkeys(row.fields)
                names |= dict.fromkeys(n for name in unseen for n in _beside(row, name))
            yield row
        # A field that these rows lack needs no hiding, but a mistyped one would hide nothing.
        shown = tuple(name for name in names if name not in self._options.hidden)
        for name in () if self.problems or self.reader.is_partial else sorted(unseen):
            parent, _, last = name.rpartition(".")
            siblings = tuple(n.rpartition(".")[2] for n in shown if n.rpartition(".")[0] == parent)
            if hint := did_you_mean(last, siblings) or (
                name.partition(".")[0] not in {*names, "task_data"}
                and did_you_mean(name.partition(".")[0], shown)
            ):
                message = f"no row has a field {name!r}.{hint}"
                self.problems.add(self._options.refusal("hidden", message, "Correct or remove it."))


def _has(row: Row, name: str) -> bool:
    return name in row.scope or name in _beside(row, name)


def _beside(row: Row, name: str) -> list[str]:
    """For a name with dots: the full names of all keys of the table that it points into."""
    *parents, _ = name.split(".")
    table: object = row.scope
    for key in parents:
        table = table.get(key) if isinstance(table, Mapping) else None
    return [".".join([*parents, key]) for key in table] if isinstance(table, Mapping) else []
