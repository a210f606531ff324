"""The options of a multiple-choice question, and the letter of the right one. No I/O."""

import json
import re
from collections.abc import Sequence
from string import ascii_uppercase
from typing import Any

import attrs

from taskmint._cli.starter.columns import Column, UnclearError, is_filled

_ALL_IN_ONE = re.compile(r"(answer)?(options|choices)|endings|candidates")
_ONE_EACH = re.compile(r"(?:option|choice|op|answer|)([a-j])|(?:option|choice|ending|sol)(\d\d?)")
_SERIES = (list("abcdefghij"), [str(n) for n in range(26)], [str(n + 1) for n in range(26)])
_WRONG = re.compile(r"(best)?(incorrect|wrong)answer\d?|distractor\d?")
_WRONG_LIST = re.compile(r"(incorrect|wrong)answers|distractors")
_LETTER = f"'{ascii_uppercase}'[%s]"


@attrs.frozen
class Options:
    columns: Sequence[Column]
    jinja: str
    """Gives a list of their texts."""
    texts: Sequence[Any]
    """That list for each row."""
    labels_jinja: str = ""
    labels: Sequence[Any] = ()
    """What the rows themselves call the options, if they do."""

    def listing(self, field: str) -> str:
        """Jinja for a line for each option in `field`."""
        has_letters = all(
            re.match(rf"\(?{letter}[).:]", str(text))
            for texts in self.texts
            for letter, text in zip(ascii_uppercase, texts or (), strict=False)
        )
        letter = "" if has_letters else f"{{{{ {_LETTER % 'loop.index0'} }}}}) "
        return (
            f"{{% for option in {field} %}}\n{{% if option | default('') != '' %}}\n"
            f"{letter}{{{{ option }}}}\n{{% endif %}}\n{{% endfor %}}"
        )


def find_options(columns: Sequence[Column]) -> Options | None:
    for column in columns:
        if _ALL_IN_ONE.fullmatch(column.word) and not isinstance(column.filled[0], str):
            return _in_one(column)
    found = {m[1] or m[2]: c for c in columns if (m := _ONE_EACH.fullmatch(c.word))}
    marks = sorted(found, key=lambda mark: (len(mark), mark))
    if len(marks) < 2 or not any(series[: len(marks)] == marks for series in _SERIES):
        return None
    each = [found[mark] for mark in marks]
    jinja = ", ".join(c.jinja + " | default('')" * (None in c.values) for c in each)
    return Options(each, f"[{jinja}]", list(zip(*(c.values for c in each), strict=True)))


def is_named_as_options(column: Column) -> bool:
    return bool(_ALL_IN_ONE.fullmatch(column.word))


def _in_one(column: Column) -> Options:
    name, first = column.jinja, column.filled[0]
    try:
        if isinstance(first, dict) and {"text", "label"} <= first.keys():
            texts, labels = ([v and v[key] for v in column.values] for key in ("text", "label"))
            return Options([column], f"{name}.text", texts, f"{name}.label", labels)
        if isinstance(first, dict) and all(len(key) == 1 for key in first):
            texts = [list((v or {}).values()) for v in column.values]
            labels = [list(v or {}) for v in column.values]
            return Options([column], f"{name}.values() | list", texts, f"({name} | list)", labels)
        if isinstance(first[0], dict):
            texts, labels = (
                [[item[key] for item in v or ()] for v in column.values]
                for key in ("text", "label")
            )
            part = f"({name} | map(attribute='%s') | list)"
            return Options([column], part % "text", texts, part % "label", labels)
        return Options([column], name, column.values)
    except KeyError, TypeError, AttributeError:
        fix = "Make them a list of texts, or a column each."
        raise UnclearError(f"init can't read the options in {column.name!r}.", fix) from None


def mixed_options(columns: Sequence[Column], answer: Column, seed: str) -> Options | None:
    """For rows that keep wrong answers apart from the right one, whose place must not tell."""
    single = [c for c in columns if _WRONG.fullmatch(c.word)]
    lists = [c for c in columns if _WRONG_LIST.fullmatch(c.word) and type(c.filled[0]) is list]
    if not single and not lists:
        return None
    items = ", ".join([answer.jinja, *(f"{c.jinja} | default('')" for c in single)])
    everything = " + ".join([f"[{items}]", *(f"{c.jinja} | default([])" for c in lists)])
    jinja = f"({everything}) | reject('eq', '') | unique(true) | list | shuffle({seed})"
    return Options([*single, *lists], jinja, [[value] for value in answer.values])


def letter_of(answer: Column, options: Options, field: str, answer_is: str | None) -> str:
    """Jinja for the right letter. `field` holds the options' texts."""
    readings = readings_of(answer, options, field)
    if answer_is:
        readings = {name: found for name, found in readings.items() if name == answer_is}
    if not readings:
        kinds = answer_is or "a letter, an index or an option's text"
        raise UnclearError(f"{answer.name!r} does not name one option in every row, as {kinds}.")
    if len({places for _, places in readings.values()}) > 1:
        fix = f"Say which: {' or '.join(f'--answer-is {name}' for name in readings)}."
        raise UnclearError(f"{answer.name!r} could name its option in more than one way.", fix)
    return _LETTER % next(iter(readings.values()))[0]


def readings_of(
    answer: Column, options: Options, field: str
) -> dict[str, tuple[str, tuple[int, ...]]]:
    """Each reading that fits all rows: Jinja for the option's place, and that place by row."""
    rows = [at for at, value in enumerate(answer.values) if is_filled(value)]
    texts = [options.texts[at] or () for at in rows]
    most = min(max(map(len, texts)), len(ascii_uppercase))
    labels = "(%s | map('string') | map('upper') | list)"
    ways: dict[str, tuple[str, Sequence[Any]]] = {
        name: (json.dumps(marks), [marks] * len(rows))
        for name, marks in {
            "letter": list(ascii_uppercase[:most]),
            "index-from-0": [str(n) for n in range(most)],
            "index-from-1": [str(n + 1) for n in range(most)],
        }.items()
    }
    if options.labels:
        own = [[str(label).upper() for label in options.labels[at] or ()] for at in rows]
        ways["letter"] = (labels % options.labels_jinja, own)
    ways["text"] = (f"({field} | map('string') | map('trim') | list)", texts)
    readings = {}
    for name, (jinja, marks) in ways.items():
        keys = [str(answer.values[at]).strip() for at in rows]
        key_jinja = f"{answer.jinja} | string | trim"
        if name != "text":
            keys, key_jinja = (
                [k.strip("()").upper() for k in keys],
                f"{key_jinja} | trim('()') | upper",
            )
        try:
            places = tuple(
                [str(mark).strip() for mark in row[: len(row_texts)]].index(key)
                for key, row, row_texts in zip(keys, marks, texts, strict=True)
            )
        except ValueError:
            continue
        readings[name] = (f"{jinja}.index({key_jinja})", places)
    return readings
