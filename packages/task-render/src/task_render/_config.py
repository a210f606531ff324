"""Each task's `task.toml`: rendered if it is marked, and then named."""

from collections.abc import Iterator
from contextlib import suppress

from harbor_names import CONFIG_FILE, NamingError, TaskToml
from task_render._file_names import names_a_field, stray_placeholders
from task_render._problems import ParameterizedError, Problem, refusal
from task_render._prose import parse_pattern
from task_render._rows.reader import DERIVE_IDS
from task_render._text_file import TextFile, Values
from templating import Pattern

_RENAME = "Rename the file to task.template.toml, so that it is rendered."
_NAME_MARK = "\0"  # Escaping keeps it out of every value.


class PlainConfig:
    def __init__(self, text: str, file: str) -> None:
        self._text, self._file = text, file
        self._strays = stray_placeholders(text)
        try:
            self.naming = TaskToml.parse(text)
        except NamingError as error:
            fix = _RENAME if self._strays else "Correct that line."
            raise refusal(str(error), file, error.line, fix) from None

    def render(self, task_id: str, fields: Values, extras: Values) -> tuple[str, str | None]:
        """The text, and the task's Harbor name."""
        for field, span in self._strays:
            if names_a_field(field, fields, extras):
                message = "this placeholder would be shipped as it is."
                raise ParameterizedError(
                    Problem.in_text(message, self._file, self._text, span, _RENAME)
                )
        return _named(self.naming, task_id, self._file)


class MarkedConfig:
    def __init__(self, text: str, file: str) -> None:
        self._file = file
        pattern = parse_pattern(text, file)
        self.text_file = TextFile(text, pattern, file, CONFIG_FILE)
        self._always_valid = self._with_marked_name(text, pattern)
        self.naming = self._always_valid[0] if self._always_valid else None

    def render(self, task_id: str, fields: Values, extras: Values) -> tuple[str, str | None]:
        if self._always_valid:
            toml, text_file = self._always_valid
            _, name = _named(toml, task_id, self._file)
            return text_file.render(fields, extras).replace(_NAME_MARK, name or ""), name
        try:
            toml = TaskToml.parse(self.text_file.render(fields, extras))
        except NamingError as error:
            fix = "Correct the template's line, or the row."
            raise refusal(f"once rendered, {error}", self._file, error.line, fix) from None
        return _named(toml, task_id, self._file)

    def _with_marked_name(self, text: str, pattern: Pattern) -> tuple[TaskToml, TextFile] | None:
        """If no row can break the file or move its name: the file with a mark for that name.

        Parsing takes ten times as long as the rest of a row, so it is done here, once, on probes.
        """
        import tomllib

        if any("raw" in placeholder.filters for placeholder in pattern.placeholders):
            return None
        with suppress(NamingError, tomllib.TOMLDecodeError):
            # An array fits only where a whole value does, and a changed digit shows up in a key.
            probes = ["".join(self._probe(pattern, *fill)) for fill in (("0", "[]"), ("1", "0"))]
            first, second = map(tomllib.loads, probes)
            toml = TaskToml.parse(probes[0])
            if _keys(first) != _keys(second) or first.get("task") == []:
                return None
            if toml.name is None:
                return toml, self.text_file
            parts, start = list(pattern.parts), 0
            for index, piece in enumerate(self._probe(pattern, "0", "[]")):
                left, right = len(toml.before) - start, len(probes[0]) - len(toml.after) - start
                if left >= 0 and right <= len(piece) and piece is parts[index]:
                    parts[index] = f'{piece[:left]}"{_NAME_MARK}"{piece[right:]}'
                    return toml, TextFile(text, Pattern(tuple(parts)), self._file, CONFIG_FILE)
                start += len(piece)
        return None

    def _probe(self, pattern: Pattern, quoted: str, bare: str) -> Iterator[str]:
        places = iter(self.text_file.places)
        for part in pattern.parts:
            yield part if isinstance(part, str) else bare if next(places).literal else quoted


def _keys(value: object) -> list[object]:
    if isinstance(value, dict):
        return [(key, _keys(item)) for key, item in value.items()]
    return [_keys(item) for item in value] if isinstance(value, list) else []


def _named(toml: TaskToml, task_id: str, file: str) -> tuple[str, str | None]:
    try:
        return toml.named(task_id)
    except NamingError as error:
        raise refusal(f"the task's name {error}", file, fix=DERIVE_IDS) from None
