"""Patterns outside program files, where nothing is escaped, and their errors as problems."""

from collections.abc import Mapping
from functools import lru_cache
from typing import Any

from task_render._problems import ParameterizedError, Problem, refusal
from task_render._rows.values import NotJsonError, plain
from templating import FieldError, Pattern, PatternError, Placeholder, as_text, parse

_parse = lru_cache(maxsize=64)(parse)


def parse_pattern(text: str, file: str, *, may_attach: bool = False) -> Pattern:
    """Compile `text`, raising `ParameterizedError` about `file`."""
    try:
        pattern = _parse(text)
    except PatternError as error:
        problem = Problem.in_text(
            error.reason, file, text, (error.offset, error.offset + 2), error.fix
        )
        raise ParameterizedError(problem) from None
    for placeholder in pattern.placeholders if "file" in text else ():
        if {"file", "files"} & {*placeholder.filters} and not (
            may_attach and text.strip() == placeholder.source
        ):
            message = "the filters file and files turn a whole marked file into the row's."
            fix = "Move this placeholder into a marked file that holds nothing else."
            raise ParameterizedError(Problem.in_text(message, file, text, placeholder.span, fix))
    return pattern


def field_problem(error: FieldError, placeholder: Placeholder, file: str, text: str) -> Problem:
    return Problem.in_text(str(error), file, text, placeholder.span, error.fix)


def render_text(text: str, fields: Mapping[str, Any], *, where: str) -> str:
    """Fill the placeholders of prose. `where` opens any error message."""
    pattern = parse_pattern(text, where)
    try:
        row = plain(fields)
        return pattern(row)
    except NotJsonError as error:
        raise refusal(str(error), where, fix=error.fix) from None
    except FieldError:
        problems = []
        for placeholder in pattern.placeholders:
            try:
                as_text(placeholder.value(row))
            except FieldError as error:
                problems.append(field_problem(error, placeholder, where, text))
        raise ParameterizedError(*problems) from None
