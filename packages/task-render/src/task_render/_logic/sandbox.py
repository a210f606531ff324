"""Jinja's sandbox, in which a key wins over a method and every step is paid for."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from functools import partial, wraps
from pathlib import PurePath
from typing import Any

from jinja2 import nodes, pass_context
from jinja2.runtime import Context, LoopContext
from jinja2.sandbox import ImmutableSandboxedEnvironment
from jinja2.visitor import NodeTransformer

from task_render._logic import budget
from task_render._logic.spelling import Formatter

_PICKING = ("default", "d", "first", "last", "min", "max")  # They make nothing new.
_PLAIN = (*budget.SCALARS, list, dict)
# Jinja takes long to tell which attributes are safe. For these, the type alone decides it.
_KNOWN_BY_TYPE = (*_PLAIN, LoopContext)
_is_safe: dict[tuple[type, str], bool] = {}


class Sandbox(ImmutableSandboxedEnvironment):
    intercepted_binops = frozenset({"+", "-", "*", "**", "%"})

    def getattr(self, obj: Any, attribute: str) -> Any:
        if budget.is_table(obj):
            with suppress(KeyError):
                return obj[attribute]
        return super().getattr(obj, attribute)

    def is_safe_attribute(self, obj: Any, attr: str, value: Any) -> bool:
        if isinstance(obj, PurePath):  # Its methods read and write files.
            return attr in ("name", "stem", "suffix")
        if type(obj) not in _KNOWN_BY_TYPE:
            return super().is_safe_attribute(obj, attr, value)
        if (asked := (type(obj), attr)) not in _is_safe:
            _is_safe[asked] = super().is_safe_attribute(obj, attr, value)
        return _is_safe[asked]

    def wrap_str_format(self, value: Any) -> Callable[..., str] | None:
        wrapped = super().wrap_str_format(value)
        if wrapped is None or type(value.__self__) is not str:
            return wrapped
        fill = partial(Formatter(self).vformat, value.__self__)
        if value.__name__ == "format_map":
            return wraps(value)(lambda table, /: fill((), table))
        return wraps(value)(lambda *values, **named: fill(values, named))

    def call_binop(self, context: Context, operator: str, left: Any, right: Any) -> Any:
        budget.check_operator(operator, left, right)
        return _paid(super().call_binop(context, operator, left, right))

    def call(self, context: Context, function: Any, /, *arguments: Any, **keywords: Any) -> Any:
        method = getattr(function, "__wrapped__", function)  # The sandbox wraps `str.format`.
        if hasattr(method, "__self__"):
            budget.check_call(method.__name__, [method.__self__, *arguments, *keywords.values()])
        result = super().call(context, function, *arguments, **keywords)
        is_in_table = budget.is_table(getattr(method, "__self__", None))
        return budget.spend_on_looking_at(result) if is_in_table else _paid(result)

    def meter_filters(self, as_text: Callable[[object], str]) -> None:
        self.filters = {name: _metered(name, function) for name, function in self.filters.items()}
        # No template can spell these names. `metered` puts them in.
        hidden: dict[str, Callable[[Any], object]] = {
            "$paid": _paid,
            "$each": _each,
            "$seen": budget.spend_on_looking_at,
            "$text": as_text,
        }
        # Jinja runs a filter on constants while it compiles, unless the filter wants the context.
        self.filters |= {n: pass_context(lambda _, v, f=f: f(v)) for n, f in hidden.items()}


def _paid(value: object) -> object:
    """Neither a generator's address nor a set's order is the same on every run."""
    if isinstance(value, _PLAIN):
        return budget.spend_on(value)
    if isinstance(value, set):
        return budget.spend_on(sorted(value))
    is_lazy = isinstance(value, Iterator) and not isinstance(value, LoopContext)
    return list(map(budget.spend_on, value)) if is_lazy else budget.spend_on(value)  # type: ignore[call-overload]


def _each(items: Iterable[object]) -> list[object]:
    budget.check_call("$each", [items])
    return [item for item in items if budget.spend_on(True)]


def subject_index(function: Callable[..., object]) -> int:
    """Which argument a filter works on. Jinja passes some filters its context or such first."""
    return int(hasattr(function, "jinja_pass_arg"))


def _metered(name: str, function: Callable[..., object]) -> Callable[..., object]:
    skipped = subject_index(function)

    @wraps(function)
    def metered_filter(*arguments: object, **keywords: object) -> object:
        budget.check_call(name, [*arguments[skipped:], *keywords.values()])
        result = function(*arguments, **keywords)
        return budget.spend_on_looking_at(result) if name in _PICKING else _paid(result)

    return metered_filter


class _Meter(NodeTransformer):
    """Makes the steps pay that the sandbox doesn't see."""

    def generic_visit(self, node: nodes.Node, *_: Any, **__: Any) -> nodes.Node:
        node = super().generic_visit(node)
        if isinstance(node, nodes.For):
            node.iter = _through("$each", node.iter)
        elif isinstance(node, nodes.Operand):
            node.expr = _through("$seen", node.expr)
        elif isinstance(node, nodes.Concat):
            node.nodes = [_through("$text", part) for part in node.nodes]
        elif isinstance(node, nodes.Output):
            node.nodes = [_through("$paid", part) for part in node.nodes]
        elif isinstance(node, nodes.List | nodes.Dict) or (
            isinstance(node, nodes.Tuple) and node.ctx == "load"
        ):
            return _through("$paid", node)
        return node


def _through(name: str, node: nodes.Node) -> nodes.Expr:
    return nodes.Filter(node, name, [], [], None, None, lineno=node.lineno)


def metered(tree: nodes.Template) -> nodes.Template:
    _Meter().visit(tree)
    return tree
