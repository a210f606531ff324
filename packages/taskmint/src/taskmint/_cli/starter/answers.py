"""What to expect, where the agent's answer is compared as text. No I/O."""

import re
from collections.abc import Sequence

from taskmint._cli.starter.code import OWN_VERIFIER
from taskmint._cli.starter.columns import Column, UnclearError, inside, is_filled
from taskmint._cli.starter.plan import Plan

_CODE_NAME = re.compile(r".*(code|patch|sql|program|canonicalsolution)|tests?(list|cases)?")
_CODE = re.compile(
    r"(?m)^\s*(def \w+\(|assert |#include|diff --git|function \w+\(|SELECT .* FROM )"
)
_CLOSED_SETS = (("true", "false"), ("yes", "no"), ("yes", "no", "maybe"))
_MOST_WORDS = 10
# A row with no mark counts only if it is a bare answer, of one word.
_MARKED = r"""{% set text = ANSWER | default('') | string | trim %}
{% if '####' in text or text.split() | length == 1 %}
{{ (text.split('####')[-1] | trim).split('\n')[0] | trim }}{% endif %}"""
# LaTeX lets one character go without braces (`\boxed 9`), and `\{` opens nothing.
_BOXED = r"""{% set text = (ANSWER | default('') | string).replace('\\boxed{}', '') %}
{% set parts = text.split('\\boxed') if '\\boxed' in text
   else text.replace('\\fboxsep', '').replace('\\fboxrule', '').split('\\fbox') %}
{% set rest = parts[-1] | trim if parts | length > 1 else '' %}
{% set box = namespace(open=1, escaped=false) %}
{% for c in rest[1:] if rest[0] == '{' %}
{% if box.open %}
{% set box.open = box.open + (0 if box.escaped else {'{': 1, '}': -1}.get(c, 0)) %}
{% set box.escaped = c == '\\' and not box.escaped %}
{{ c if box.open else '' }}{% endif %}
{% else %}
{% set bare = rest.split('$')[0].split('\\)')[0].split('\\]')[0] %}
{{ (bare.split() or [''])[0].rstrip('.,') }}{% endfor %}"""
_TEXT = "(ANSWER | default('') | string)"
_HAS_MARK = (
    f"{_TEXT}.split('####')[-1] | trim != '' "
    f"and ('####' in {_TEXT} or {_TEXT}.split() | length == 1)"
)
_HAS_BOX = (
    rf"'\\boxed' in ({_TEXT}.split() | join).replace('\\fboxsep', '').replace('\\fboxrule', '')"
    r".replace('\\fbox', '\\boxed').replace('\\boxed{}', '')"
)
# Patterns for what most rows have and for a sure result, then Jinja to test for it and to get it.
_WORKED = (
    (r"(?:^|\s)#### *\S.*\s*\Z", r"#### *[^\s#][^#]*\Z", _HAS_MARK, _MARKED),
    (r"\\(boxed|fbox)\b", r"\\(boxed|fbox)\b(?!\s*\{\s*\})", _HAS_BOX, _BOXED),
)


def plan_text(plan: Plan, answer: Column, *, is_named: bool) -> None:
    """`is_named` says that the user chose the column."""
    values, name = answer.filled, answer.jinja
    if any(isinstance(value, list | dict) for value in values):
        lists = [value for value in values if isinstance(value, list) and len(value) > 1]
        if lists and not any(isinstance(item, str | dict) for items in lists for item in items):
            message = f"{answer.name!r} holds lists of numbers, and any one of them would count."
            if not is_named:  # The whole list may be the answer, as after sorting.
                raise UnclearError(message)
            plan.notes.append(f"{message} Edit tests/expected.template.json to ask for all")
        accepted = plan.field("accepted", f"{{{{ {_accepted(plan, answer)} }}}}", hidden=True)
        plan.solution, plan.expected = f"{{{{ {accepted}[0] }}}}", f"{{{{ {accepted} | json }}}}"
        values = [item for value in values for item in inside(value) if isinstance(item, str)]
    else:
        for pattern, whole, has_result, worked_out in _WORKED:
            if _mostly(pattern, values):
                name = plan.field("result", worked_out.replace("ANSWER", name), hidden=True)
                if not all(re.search(whole, str(value)) for value in values):
                    plan.where = has_result.replace("ANSWER", answer.jinja)
                    plan.notes.append(f"a {answer.name!r} with no marked result counts as missing")
                values = []
                break
            if 20 * sum(bool(re.search(pattern, str(value))) for value in values) > len(values):
                message = f"only some of {answer.name!r} is working that ends in a marked result."
                if not is_named:
                    raise UnclearError(message)
                plan.notes.append(f"{message} Those tasks expect all of it")
        plan.solution, plan.expected = f"{{{{ {name} }}}}", f"[{{{{ {name} | json }}}}]"
    texts = [str(value) for value in values]
    is_long = 2 * sum(len(t.split()) > _MOST_WORDS or "\n" in t.strip() for t in texts) > len(texts)
    is_code = _CODE_NAME.fullmatch(answer.word) and any(" " in text for text in texts)
    if is_code or 2 * sum(bool(_CODE.search(text)) for text in texts) > len(texts):
        raise UnclearError(f"{answer.name!r} is code, which can't be judged as text.", OWN_VERIFIER)
    if is_long:
        message = f"{answer.name!r} holds long texts, which an agent would have to match exactly."
        if not is_named:
            raise UnclearError(message)
        plan.notes.append(f"{message} Edit tests/check.py to judge them otherwise")
    for words in _CLOSED_SETS:
        if texts and {text.lower() for text in texts} <= set(words):
            plan.instruction += f"Answer {' or '.join(words)}.\n\n"
            break


def _mostly(pattern: str, values: Sequence[object]) -> bool:
    """One odd row must not make all the others expect their whole working."""
    return 2 * sum(bool(re.search(pattern, str(value))) for value in values) > len(values)


def _accepted(plan: Plan, answer: Column) -> str:
    """Jinja for the list of right answers. Rows with none are left out."""
    name, values = answer.jinja, answer.filled
    if all(isinstance(value, dict) for value in values):
        # SQuAD's key and TriviaQA's.
        key = next((k for k in ("text", "aliases") if all(k in v for v in values)), "")
        name, values = f"{name}.{key}", [value.get(key, value) for value in values]
        if not all(map(is_filled, values)):
            plan.where = f"{answer.jinja} | default('') != '' and {name} | default('') != ''"
    if not all(isinstance(value, list) for value in values):
        name = f"([{name}] if {name} is string or {name} is number else {name})"
    items = [item for value in values for item in (value if type(value) is list else [value])]
    if all(isinstance(item, dict) and "text" in item for item in items):
        name += " | map(attribute='text')"
    elif any(isinstance(item, list | dict) for item in items):
        raise UnclearError(f"{answer.name!r} holds neither an answer nor a list of answers.")
    return f"{name} | reject('in', [none, '']) | list"
