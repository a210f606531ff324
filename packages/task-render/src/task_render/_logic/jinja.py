"""Jinja for `taskmint.toml`: sandboxed, strict, the same on every run, and with our filters."""

import re
from collections.abc import Callable, Iterable, Mapping
from functools import partial, wraps
from hashlib import sha256
from typing import Any

import jinja2
from jinja2 import nodes
from jinja2.filters import do_replace, make_attrgetter
from jinja2.runtime import Context

from task_render._limits import RunawayError
from task_render._logic import budget
from task_render._logic.sandbox import Sandbox, metered, subject_index
from task_render._logic.spelling import data_of, format_filter, percent, text_of
from task_render._rows.json_lines import decode_whole
from templating import FILTERS, MissingFieldError, as_text, did_you_mean, is_empty

type Evaluate = Callable[[Mapping[str, Any]], object]
_ON_TEXT = """
    trim upper lower title capitalize center indent e escape forceescape safe striptags
    truncate wordwrap urlize wordcount
""".split()  # noqa: SIM905
_FROM_OTHER_FILES = (nodes.Include, nodes.Import, nodes.FromImport, nodes.Extends)
_ABSENT = sentinel("_ABSENT")


class BadSyntaxError(Exception):
    def __init__(self, reason: str, line: int, fix: str = "Correct it.") -> None:
        self.reason, self.line, self.fix = reason, line, fix


def _shuffle(items: object, seed: object) -> list[object]:
    """By hashes, since Python's own shuffle may change from one version to the next."""
    if not isinstance(items := data_of(items), list):
        raise TypeError(f"shuffle takes a list, not {type(items).__name__}")
    text = as_text(data_of(seed))
    order = sorted(range(len(items)), key=lambda n: sha256(f"{n} {text}".encode()).digest())
    return [items[n] for n in order]


def _default(value: object, fallback: object = "", boolean: bool = False) -> object:
    is_missing = isinstance(value, jinja2.Undefined) or is_empty(value) or (boolean and not value)
    return fallback if is_missing else value


@jinja2.pass_environment
def _join(
    environment: Sandbox,
    items: Iterable[object],
    d: object = "",
    attribute: str | int | None = None,
) -> str:
    pick = make_attrgetter(environment, attribute)
    return text_of(d).join(text_of(pick(item)) for item in items)


def _on_text(
    function: Callable[..., object], spell: Callable[[object], object] = text_of
) -> Callable[..., object]:
    at = subject_index(function)
    return wraps(function)(lambda *a, **k: function(*a[:at], spell(a[at]), *a[at + 1 :], **k))


@jinja2.pass_eval_context
def _replace(
    context: nodes.EvalContext, text: object, old: object, new: object, count: int | None = None
) -> str:
    text, old, new = map(text_of, (text, old, new))
    budget.check_call("replace", (text, old, new))  # Keywords may have come in any order.
    return do_replace(context, text, old, new, count)


def _query(value: object) -> object:
    """For `urlencode`, which takes a text, a table or pairs."""
    if isinstance(value := data_of(value), dict):
        value = list(value.items())
    if isinstance(value, list):
        return [(text_of(key), text_of(item)) for key, item in value]
    return text_of(value)


def _attributes(table: Any) -> object:
    """For `xmlattr`, which leaves out what is null or undefined."""
    given = ((k, v) for k, v in table.items() if not isinstance(v, jinja2.Undefined | None))
    return {text_of(key): text_of(value) for key, value in given}


def _environment() -> Sandbox:
    environment = Sandbox(
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
        finalize=text_of,
        optimized=False,  # Or constants would be worked out while compiling, with no limit.
    )
    del environment.filters["random"], environment.globals["lipsum"]
    ours = {name: FILTERS[name] for name in ("strip", "slug", "json", "shell", "html")}
    environment.filters |= {name: lambda v, f=f: f(data_of(v)) for name, f in ours.items()}
    environment.filters |= {"default": _default, "d": _default, "shuffle": _shuffle}
    environment.filters["fromjson"] = lambda text: decode_whole(text_of(text))
    environment.globals["zip"] = zip
    # Jinja's own would write Python's spelling of null, a list or a function.
    environment.filters |= {name: _on_text(environment.filters[name]) for name in _ON_TEXT}
    environment.filters |= {
        "string": text_of,
        "format": format_filter,
        "join": _join,
        "replace": _replace,
    }
    for name, spell in {"urlencode": _query, "xmlattr": _attributes}.items():
        environment.filters[name] = _on_text(environment.filters[name], spell)
    environment.binop_table["%"] = lambda a, b: percent(a, b) if isinstance(a, str) else a % b
    environment.meter_filters(text_of)
    return environment


_ENVIRONMENT = _environment()


def compiled(source: object) -> Evaluate:
    if isinstance(source, list):
        items = list(map(compiled, source))
        return lambda row: [item(row) for item in items]
    if isinstance(source, dict):
        table = {key: compiled(item) for key, item in source.items()}
        return lambda row: {key: item(row) for key, item in table.items()}
    if not isinstance(source, str):
        return lambda _: source
    budget.renew()  # Jinja works out some constants while it compiles.
    try:
        tree = _ENVIRONMENT.parse(source)
        _refuse_unknown(tree)
        names = {name.name for name in tree.find_all(nodes.Name)}
        tree, around = _keeping_its_type(tree)
        return partial(_evaluate, _ENVIRONMENT.from_string(metered(tree)), names, around)
    except jinja2.TemplateSyntaxError as error:
        raise BadSyntaxError(f"{str(error.message).rstrip('.')}.", error.lineno) from None
    except RecursionError, SyntaxError, ValueError:  # Python's limits, on depth and digits.
        raise BadSyntaxError("it is too deep or too long.", 1, "Split it into fields.") from None


def _refuse_unknown(tree: nodes.Template) -> None:
    """Jinja itself lets an unknown filter pass until a row reaches it."""
    for node in tree.find_all(_FROM_OTHER_FILES):
        raise BadSyntaxError("it can't read other files.", node.lineno, "Write the text here.")
    for name in (name for name in tree.find_all(nodes.Name) if name.name == "self"):
        raise BadSyntaxError("Jinja keeps the name self.", name.lineno, 'Write task_data["self"].')
    for used in tree.find_all((nodes.Filter, nodes.Test)):
        is_filter = isinstance(used, nodes.Filter)
        known = _ENVIRONMENT.filters if is_filter else _ENVIRONMENT.tests
        if used.name not in known:
            hint = did_you_mean(used.name, tuple(known))
            reason = f"there is no {'filter' if is_filter else 'test'} {used.name!r}.{hint}"
            fix = "Use | shuffle(seed) | first." if used.name == "random" else "Correct the name."
            raise BadSyntaxError(reason, used.lineno, fix)


def _keeping_its_type(tree: nodes.Template) -> tuple[nodes.Template, list[str] | None]:
    """For a lone `{{ ... }}`: a tree that assigns it, and the white space before and after it."""
    parts = tree.body[0].nodes if [type(node) for node in tree.body] == [nodes.Output] else []  # type: ignore[attr-defined]
    texts = [part.data if isinstance(part, nodes.TemplateData) else None for part in parts]
    if texts.count(None) != 1 or "".join(filter(None, texts)).strip():
        return tree, None
    at = texts.index(None)
    assignment = nodes.Assign(nodes.Name("result", "store"), parts[at], lineno=1)
    around = ["".join(filter(None, side)) for side in (texts[:at], texts[at:])]
    return nodes.Template([assignment], lineno=1), around


def _evaluate(
    template: jinja2.Template, names: set[str], around: list[str] | None, row: Mapping[str, Any]
) -> object:
    budget.renew()
    variables = _ENVIRONMENT.globals.copy()
    for name in names:
        if (value := row.get(name, _ABSENT)) is not _ABSENT:
            variables[name] = value
    context = Context(_ENVIRONMENT, variables, None, template.blocks)
    try:
        text = "".join(template.root_render_func(context))
        value = text if around is None else data_of(context.vars["result"])
    except MemoryError:
        raise RunawayError from None
    except jinja2.UndefinedError as error:
        if missing := re.fullmatch(r"'(\w+)' is undefined", str(error)):
            raise MissingFieldError(missing[1], row) from None
        raise
    return value.join(around) if around and isinstance(value, str) else value
