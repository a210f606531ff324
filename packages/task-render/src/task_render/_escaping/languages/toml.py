"""TOML. Its parsers report no positions, but its strings and comments are regular."""

import re
import tomllib
from collections import Counter
from contextlib import suppress
from functools import partial

from harbor_names import host_references, may_refer_to_host
from task_render._escaping.core import literals, rules
from task_render._escaping.core.excerpt import Excerpt
from task_render._escaping.core.literals import CONTROL
from task_render._escaping.core.place import Place, Rule, UnwritableError, first_of
from task_render._escaping.core.reading import Nested, Reading
from task_render._escaping.core.skeleton import MARKS, Skeleton
from task_render._escaping.languages import named

_TOKEN = (
    rf"""(?s)#[^\n]*|(?P<mark>[{MARKS}]+)|(?P<command>(?<![\w-])["']?command["']?\s*=\s*)?"""
    r"""(?P<string>"{3}(?:[^\\]|\\.)*?"{3,5}|'{3}.*?'{3,5}|"(?:[^"\\\n]|\\.)*"|'[^'\n]*')"""
)
_IN_LINES = literals.backslashes(CONTROL, r'"(?="|\Z)')
_IN_QUOTES = literals.backslashes(f'"\n{CONTROL}')
_LITERAL = literals.literal_writer(_IN_QUOTES, ("false", "true"), " = ")
_HOST = Rule("in an env or headers table", "Harbor would put a variable of the host in its place")


def read(skeleton: Skeleton, is_task: bool = False) -> Reading:
    reading, text = Reading(skeleton, literals.in_data("TOML", _LITERAL)), skeleton.text
    # Harbor runs a command in the task's own container with bash, and in any other with sh.
    shell = "sh" if re.search(r"\bservice\W*=", text) else "bash"
    for token in re.finditer(_TOKEN, text):
        if not (slots := skeleton.slots_in(*token.span())):
            continue
        if token["mark"]:
            finished = (at for at in slots if skeleton.last_filter(at) == "json")
            reading.places |= dict.fromkeys(finished, literals.as_json(_LITERAL))
            continue
        # A string that can't be read most likely has an escape that takes in a placeholder.
        reading.put(token.span(), Place(rules.JOINED) if token["string"] else rules.comment(token))
        with suppress(tomllib.TOMLDecodeError):
            value = Excerpt.fixed(tomllib.loads(f"x = {token['string']}")["x"], slots)
            if token["string"] == f'"{value.text}"':  # With no escapes, a value fits in place.
                start, end = token.span("string")
                value = Excerpt.of(text, start + 1, end - 1, Place(_IN_QUOTES))
            respell = token.span("string"), partial(_spelled_like, token["string"][:4])
            language = named(shell if is_task and token["command"] else "prose")
            reading.nested.append(Nested(language, value, respell))
    if is_task:
        without_lines = re.sub(rf"(?m)^[ \t]*[{MARKS}]+[ \t]*(?:#.*|\r)?$", "", text)
        own = _references(re.sub(_TOKEN, lambda t: "10" if t["mark"] else t[0], without_lines))
        reading.fences.append(((0, len(text)), partial(_only_these, own)))
    return reading


read_task = partial(read, is_task=True)


def _spelled_like(opening: str, value: str) -> str:
    """`value` as a string of the same kind as one with this opening, if that can hold it."""
    if opening[:3] not in ('"""', "'''"):
        fits = opening[0] == "'" and not first_of(f"'\n{CONTROL}", value)
        return f"'{value}'" if fits else _LITERAL(value)
    first = "\n" if opening[3] in "\r\n" or value.startswith("\n") else ""  # TOML drops this one.
    fits = opening[0] == "'" and not (re.search(r"'(?:''|\Z)", value) or first_of(CONTROL, value))
    return f"'''{first}{value}'''" if fits else f'"""{first}{_IN_LINES(value)}"""'


def _references(text: str) -> Counter[tuple[object, str]]:
    """To variables of the host, by table. What is not TOML is reported later, with its line."""
    with suppress(tomllib.TOMLDecodeError):
        config = tomllib.loads(text) if may_refer_to_host(text) else {}
        return Counter((keys[:-1], start) for keys, start in host_references(config))
    return Counter()


def _only_these(own: Counter[tuple[object, str]], rendered: str) -> None:
    for _, start in _references(rendered) - own:
        raise UnwritableError(_HOST, start)
