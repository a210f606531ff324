"""The readers of the text formats."""

from collections.abc import Iterator
from typing import Any

from task_render._problems import Problems
from task_render._rows.files import RowFile
from task_render._rows.formats import JSON
from task_render._rows.json_lines import count_json_lines, json_lines
from task_render._rows.suffixes import format_of
lazy from task_render._rows.csv_rows import Table
lazy from task_render._rows.json_values import count_json_values, json_values


class JsonLinesRows(RowFile):
    def records(self, problems: Problems) -> Iterator[tuple[int, Any]]:
        return json_lines(self.file.text(), self.name)

    def counts(self) -> Iterator[int]:
        return count_json_lines(self.file.text(), self.name)


class JsonRows(RowFile):
    def records(self, problems: Problems) -> Iterator[tuple[int, Any]]:
        may_wrap_rows = self.file.is_only and format_of(self.name) is JSON
        return json_values(self.file.text(), self.name, self.file.form.within, may_wrap_rows)

    def counts(self) -> Iterator[int]:
        return count_json_values(self.file.text(), self.name, self.file.form.within)


class CsvRows(RowFile):
    usual_delimiter = ","

    def records(self, problems: Problems) -> Iterator[tuple[int, Any]]:
        return self._table().rows(problems)

    def counts(self) -> Iterator[int]:
        return self._table().counts()

    def _table(self) -> Table:
        return Table(self.file.text(), self.name, self.usual_delimiter, self.file.form)


class TsvRows(CsvRows):
    usual_delimiter = "\t"
