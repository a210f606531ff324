"""Reading `taskmint.toml` into the options that it sets."""

import os
import re
import tomllib
from collections.abc import Callable, Mapping
from typing import Any

from task_render._logic.expression import Expression
from task_render._problems import ParameterizedError, Problems, refusal
from task_render._template.decoding import text_of
from task_render._template.names import SETTINGS_FILE
from templating import did_you_mean


def _is_text(value: object) -> bool:
    return isinstance(value, str) and "\0" not in value


def _is_texts(value: object) -> bool:
    return _is_text(value) or (isinstance(value, list) and all(map(_is_text, value)))


_TEXT, _TEXTS = (_is_text, "a string"), (_is_texts, "a list of strings")
_KEYS: Mapping[str, tuple[Callable[[object], bool], str]] = {
    **dict.fromkeys(("rows", "columns", "variants", "marked", "hidden", "beside"), _TEXTS),
    **dict.fromkeys(("encoding", "within", "files", "where", "id"), _TEXT),
    **dict.fromkeys(("quotes", "task_data"), (lambda v: isinstance(v, bool), "true or false")),
    "fields": (lambda value: isinstance(value, dict), "a table"),
}
_LONG_STRING = re.compile(
    r'''#.*|(?s:"""(?:[^\\]|\\.)*?"""|\'\'\'.*?\'\'\')|"(?:[^"\\\n]|\\.)*"|'.*?\''''
)


class Settings:
    """`options` has each key that is set, with paths resolved and Jinja as `Expression`s."""

    def __init__(self, folder: str, problems: Problems) -> None:
        self.file, self._folder = os.path.join(folder, SETTINGS_FILE), folder
        self.options: dict[str, Any] = {}
        self._text = ""
        given = self._load() if os.path.lexists(self.file) else {}
        for key, value in sorted(given.items(), key=lambda item: item[0] == "fields"):
            try:
                self.options[key] = self._option(key, value, problems)
            except ParameterizedError as error:
                problems.add(error)

    def line_of(self, key: str, table: str = "") -> int | None:
        """`tomllib` reports no positions. The lines of long strings and comments don't count."""
        text = _LONG_STRING.sub(_without_text, self._text)
        start = re.search(rf"(?<![\w-]){table}(?![\w-])", text) if table else None
        pattern = rf"""(?m)(?:^|[{{,.\[])[ \t]*["']?{re.escape(key)}["']?[ \t]*[=.\]]"""
        found = re.compile(pattern).search(text, start.end() if start else 0)
        return found and text.count("\n", 0, found.end()) + 1

    def _load(self) -> dict[str, Any]:
        try:
            with open(self.file, "rb") as file:
                self._text = text_of(file.read(), self.file, is_toml=True)
            return tomllib.loads(self._text)
        except OSError as error:
            fix = "Check that it is a readable file."
            raise refusal(f"this can't be read: {error.strerror}.", self.file, fix=fix) from None
        except (ValueError, RecursionError) as error:
            if isinstance(error, ParameterizedError):
                raise
            line = re.search(r"line (\d+)", str(error))
            fix = "Correct it. Jinja goes in quotes, and in ''' it needs no escapes."
            at = int(line[1]) if line else self._text.rstrip().count("\n") + 1
            raise refusal(f"this is not TOML: {error}.", self.file, at, fix) from None

    def _option(self, key: str, value: Any, problems: Problems) -> object:
        if key not in _KEYS:
            hint = did_you_mean(key, tuple(_KEYS))
            raise self._refusal(
                key, f"is not a key of this file.{hint}", f"Use: {', '.join(_KEYS)}."
            )
        fits, kind = _KEYS[key]
        if not fits(value):
            raise self._refusal(key, f"must be {kind}.", "Correct it.")
        items = [value] if isinstance(value, str) else value
        match key:
            case "rows":
                return [os.path.join(self._folder, path) for path in items]
            case "files":
                return self._inside(os.path.join(self._folder, value))
            case "where":  # Braces around all of it are forgiven. Text would always be true.
                braced = re.fullmatch(r"(?s)\s*\{\{[-+]?(?!.*\}\}.*\{\{)(.*?)-?\}\}\s*", value)
                return self._expression(braced[1] if braced else value, key, is_bare=True)
            case "id":
                return self._expression(value, key)
            case "variants":
                return [self._expression(item, key) for item in items]
            case "fields":
                for name in (name for name in value if self._is_misplaced(name, value[name])):
                    fix = "Move it above [fields], or rename the field. Ids are set by id."
                    problems.add(self._refusal(name, "stands in [fields].", fix, "fields"))
                return {name: self._expression(v, name, "fields") for name, v in value.items()}
            case "columns":
                return value
        return items if _KEYS[key] is _TEXTS else value

    def _inside(self, path: str) -> str:
        """A template that came from someone else must not publish the reader's own files."""
        if not os.path.realpath(path).startswith(os.path.join(os.path.realpath(self._folder), "")):
            fix = "Name a folder in it, or give one elsewhere with --files."
            raise self._refusal("files", "does not lead to a folder inside the template.", fix)
        return path

    def _expression(
        self, value: object, key: str, table: str = "", is_bare: bool = False
    ) -> Expression:
        line = self.line_of(key, table)
        # TOML drops a line break right after three quotes, so the text starts on the next line.
        if line and re.search(r"""=\s*(?:"{3}|'{3})\r?$""", self._text.split("\n")[line - 1]):
            line += 1
        return Expression(value, f"{table}.{key}" if table else key, self.file, line, is_bare)

    def _is_misplaced(self, name: str, value: object) -> bool:
        """Whatever follows `[fields]` is a field, so a `hidden` there would hide nothing."""
        if name in ("id", "task_id"):
            return "id" not in self.options
        is_jinja = "{{" in str(value) or "{%" in str(value)
        return (
            name in _KEYS
            and _KEYS[name][0](value)
            and (name in ("where", "variants") or not is_jinja)
        )

    def _refusal(self, key: str, says: str, fix: str, table: str = "") -> ParameterizedError:
        return refusal(f"{key} {says}", self.file, self.line_of(key, table), fix)


def _without_text(found: re.Match[str]) -> str:
    return "\n" * found[0].count("\n") if found[0].startswith(("#", '"""', "'''")) else found[0]
