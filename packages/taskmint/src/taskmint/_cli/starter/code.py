"""Rows whose answer is Python that tests judge, as in HumanEval and MBPP. No I/O."""

import ast
import re
import sys
import warnings
from collections.abc import Sequence

from taskmint._cli.starter.columns import Column, UnclearError
from taskmint._cli.starter.plan import Plan

TESTS = re.compile(r"(unit)?tests?(list|cases|code)?")
_SETUP = re.compile(r"testsetupcode|testimports")
OWN_VERIFIER = "Run init without --rows, and write a tests/test.sh that runs the answer."


def plan_code(
    plan: Plan, columns: Sequence[Column], question: Column, answer: Column, tests: Column
) -> None:
    entry = next((c for c in columns if c.word == "entrypoint"), None)
    parts = [*(c for c in columns if _SETUP.fullmatch(c.word)), tests]
    checks = [
        _parsed("\n".join(map(_lines, row))) for row in zip(*(c.values for c in parts), strict=True)
    ]
    has_check = entry is not None and all("check" in _defined(tree) for tree in checks)
    # HumanEval's answer is only the body of the function that its question starts.
    is_body = all(_lines(value).lstrip("\r\n")[:1].isspace() for value in answer.filled)
    programs = [
        _parsed(_lines(start) * is_body + _lines(rest))
        for start, rest in zip(question.values, answer.values, strict=True)
    ]
    asserts = all(any(isinstance(node, ast.Assert) for node in tree.body) for tree in checks)
    if not (has_check or asserts) or not all(map(_defined, programs)):
        message = f"{answer.name!r} and {tests.name!r} are not Python with plain asserts."
        raise UnclearError(f"{message} init can't judge such answers.", OWN_VERIFIER)
    if (
        needed := {m for tree in checks + programs for m in _imported(tree)}
        - sys.stdlib_module_names
    ):
        message = f"the code needs {', '.join(sorted(needed))}, which the starter's image lacks."
        raise UnclearError(message, OWN_VERIFIER)

    lines = [
        f"{{{{ {c.jinja} | default('')" + " | join('\\n')" * (type(c.filled[0]) is list) + " }}\n"
        for c in parts
    ]
    lines += [f"check({{{{ {entry.jinja} }}}})\n"] if entry and has_check else []
    checks_field = plan.field("checks", "".join(lines), hidden=True)
    start = f"{{{{ {question.jinja} }}}}" * is_body
    program = plan.field("program", f"{start}{{{{ {answer.jinja} }}}}", hidden=True)
    plan.is_code, plan.solution = True, f"{{{{ {program} }}}}"
    plan.expected = f"{{{{ {checks_field} | json }}}}"
    if is_body:
        plan.instruction += "Complete this code, and keep all that is given.\n\n"
    else:  # The agent can't guess the names that the tests call.
        signatures = (
            f"{{% for line in {answer.jinja}.splitlines() "
            f"if line.startswith(('def ', 'class ')) %}}\n"
            "{% set name = line.split()[1].split('(')[0].rstrip(':') %}\n"
            f"{{% if name ~ '(' in {checks_field}.replace(' (', '(') %}}\n"
            "{{ line.split(':')[0] if line.startswith('class ') else line.split(')')[0] ~ ')' }}\n"
            "{% endif %}\n{% endfor %}"
        )
        plan.instruction += f"The tests call:\n{{{{ {plan.field('signatures', signatures)} }}}}\n"


def _lines(value: object) -> str:
    return "\n".join(map(str, value)) if isinstance(value, list) else str(value or "")


def _parsed(source: str) -> ast.Module:
    """Empty if it is not Python."""
    with warnings.catch_warnings(action="ignore"):
        try:
            return ast.parse(source)
        except SyntaxError, ValueError, RecursionError:
            return ast.parse("")


def _defined(tree: ast.Module) -> list[str]:
    return [node.name for node in tree.body if isinstance(node, ast.FunctionDef | ast.ClassDef)]


def _imported(tree: ast.Module) -> set[str]:
    nodes = list(ast.walk(tree))
    modules = [alias.name for n in nodes if isinstance(n, ast.Import) for alias in n.names]
    modules += [n.module or "" for n in nodes if isinstance(n, ast.ImportFrom)]
    return {module.partition(".")[0] for module in modules}
