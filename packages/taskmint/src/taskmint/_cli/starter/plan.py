"""What a starter's files need to know about the rows."""

from collections.abc import Collection

import attrs

from taskmint._cli.starter.columns import Column, is_filled, word


@attrs.define
class Plan:
    """`instruction`, `solution` and `expected` are template text, with placeholders."""

    taken: Collection[str]
    """The names that no new field may have."""
    instruction: str = ""
    solution: str = ""
    expected: str = ""
    is_code: bool = False
    fields: dict[str, str] = attrs.Factory(dict)
    hidden: list[str] = attrs.Factory(list)
    id: str | None = None
    where: str | None = None
    summary: str = ""
    notes: list[str] = attrs.Factory(list)

    def field(self, name: str, jinja: str, *, hidden: bool = False) -> str:
        """Add a computed field, and give the name that it got."""
        while name in self.taken or name in self.fields:
            name += "_"
        self.fields[name] = jinja
        self.hidden += [name] * hidden
        return name

    def show(self, column: Column, *, headed: bool) -> None:
        """Add a column to the instruction, for the rows that have it."""
        heading = f"{word(column.name).capitalize()}:\n" * headed
        value = column.jinja
        if all(isinstance(v, list) and all(type(i) is str for i in v) for v in column.filled):
            value += " | join('\\n')"
        text = f"{heading}{{{{ {value} }}}}\n\n"
        if value != column.jinja or not all(map(is_filled, column.values)):
            text = f"{{% if {column.jinja} | default('') != '' %}}\n{text}{{% endif %}}"
            text = f"{{{{ {self.field('passage', text)} }}}}"
        self.instruction += text
