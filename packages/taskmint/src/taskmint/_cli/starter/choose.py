"""Choosing what the agent sees, what it must answer and what names its task. No I/O."""

import re
from collections.abc import Sequence

import attrs

from taskmint._cli.starter.answers import plan_text
from taskmint._cli.starter.code import TESTS, plan_code
from taskmint._cli.starter.columns import (
    Column,
    Survey,
    UnclearError,
    holds_file,
    inside,
    is_filled,
    reference,
    slug,
    word,
)
from taskmint._cli.starter.options import (
    Options,
    find_options,
    is_named_as_options,
    letter_of,
    mixed_options,
    readings_of,
)
from taskmint._cli.starter.plan import Plan
from templating import did_you_mean

# These match a column's `word`.
_QUESTION = re.compile(r"(question|problem)(text|statement)?|prompt|instruction|input|query|stem|q")
_CONTEXT = re.compile(r"(context|passage|paragraph)s?|article|story|background")
_ANSWER = re.compile(
    r"(final|correct|best|gold|expected)?answers?|answer(key|index|idx|number)|targets?|label"
    r"|gold(label)?|groundtruth|expected(output)?|correct(option|choice)?|finaldecision"
)
_ANSWER_IF_ALONE = re.compile(r"(canonical)?solution|output|code|a")
_TELLING = re.compile(
    r".*(answer|explan|rational|solution|reason|correct|target|gold|support|cot).*|label(id)?"
)
_ABOUT_THE_ROW = re.compile(r"source|url|canary|title|category|subject|meta(data)?|other")
_WORDS_OF_PROSE = 6


@attrs.frozen
class Wishes:
    """What the user said."""

    ask: Sequence[str] = ()
    answer: str | None = None
    answer_is: str | None = None
    has_columns: bool = False


def choose(rows: Survey, wishes: Wishes, name: str) -> Plan:
    """Raises `UnclearError`. `name` starts the ids of rows that have none."""
    columns = [column for column in rows.columns if column.filled]
    try:
        return _plan(rows, columns, wishes, name)
    except UnclearError as error:
        names = ", ".join(column.name for column in columns)
        fix = (
            "Say what the agent sees with --ask COLUMN..., and what it must answer with "
            f"--answer COLUMN. The columns with values are: {names}."
        )
        if not wishes.has_columns and _may_be_table(columns) and not _like(_QUESTION, columns):
            fix += (
                " If those are a row and not a header, give names with --columns question,answer."
            )
        raise UnclearError(error.message, error.fix or fix) from None


def _plan(rows: Survey, columns: Sequence[Column], wishes: Wishes, name: str) -> Plan:
    if not wishes.ask and not _like(_QUESTION, columns):
        _refuse_misread(columns, wishes)
    asked = [_named(text, columns) for text in wishes.ask]
    named = None if wishes.answer is None else _named(wishes.answer, columns)
    if named in asked:
        raise UnclearError(f"--ask would show the agent the answer, {wishes.answer!r}.")
    options = find_options([column for column in columns if column is not named])
    others = [
        c for c in columns if c is not named and c not in (options.columns if options else ())
    ]
    tests = next((c for c in _like(TESTS, others) if "assert" in str(c.filled[0])), None)
    shown = [column for column in asked if column in others] or _questions(others, tests)
    answer = named or _answer([column for column in others if column not in shown], options)
    shown = [c for c in _like(_CONTEXT, others) if c not in shown] + shown
    _refuse_unfit([*shown, answer], shown)

    plan = Plan({column.field for column in rows.columns})
    for column in shown:
        plan.show(column, headed=len(shown) > 1 and not _QUESTION.fullmatch(column.word))
    if not all(map(is_filled, answer.values)):
        plan.where = f"{answer.jinja} | default('') | string | trim != ''"
    mixed = None if options else mixed_options(others, answer, f"{shown[-1].jinja} | default('')")
    if tests:
        plan_code(plan, columns, shown[-1], answer, tests)
    elif options := options or mixed:
        _plan_choice(plan, options, answer, "text" if mixed else wishes.answer_is)
    else:
        plan_text(plan, answer, is_named=named is not None)
        if _is_unexplained_mark(answer, shown):
            message = f"{answer.name!r} seems to name an option, and init finds no options."
            if named is None:
                raise UnclearError(message)
            plan.notes.append(f"{message} Check that instruction.template.md says what to answer")

    seen = [*shown, *(options.columns if options and not mixed else ())]
    unseen = [column for column in columns if column not in seen]
    if not asked and not tests:
        _refuse_unplaced(
            [c for c in unseen if c is not answer and not (mixed and c in mixed.columns)]
        )
    id_name = _plan_id(plan, rows, answer, name)
    public = {*(c.field for c in seen), id_name, "task_id", "row_key"}
    every = dict.fromkeys(column.field for column in rows.columns)
    plan.hidden[:0] = [field for field in every if field not in public]
    if plan.where:
        plan.notes.append(f"rows with no {answer.name!r} make no task: see where in taskmint.toml")
    judged = f"runs {tests.name!r}" if tests else f"expects {answer.name!r}"
    plan.summary = f"it asks {', '.join(repr(column.name) for column in seen)} and {judged}"
    return plan


def _like(pattern: re.Pattern[str], columns: Sequence[Column]) -> list[Column]:
    return [column for column in columns if pattern.fullmatch(column.word)]


def _named(text: str, columns: Sequence[Column]) -> Column:
    exact = [column for column in columns if column.name == text]
    for column in exact or [column for column in columns if word(column.name) == word(text)]:
        return column
    hint = did_you_mean(text, tuple(column.name for column in columns))
    raise UnclearError(f"no row has a value for {text!r}.{hint}")


def _questions(columns: Sequence[Column], tests: Column | None) -> list[Column]:
    found = _like(_QUESTION, columns) or [c for c in columns if tests and c.word == "text"]
    if {column.word for column in found} == {"instruction", "input"}:
        return sorted(found, key=lambda column: column.word == "input")
    if len(found) != 1 or not all(isinstance(value, str) for value in found[0].filled):
        raise UnclearError("it is not clear which column is the question.")
    return found


def _answer(columns: Sequence[Column], options: Options | None) -> Column:
    found = _like(_ANSWER, columns) or _like(_ANSWER_IF_ALONE, columns)
    if options and len(found) > 1:  # Such as a letter and an index, which may well agree.
        places = [{p for _, p in readings_of(c, options, "").values()} for c in found]
        if set.intersection(*places):
            return found[places.index(min(places, key=len))]
    if len(found) != 1:
        raise UnclearError("it is not clear which column is the answer.")
    return found[0]


def _plan_choice(plan: Plan, options: Options, answer: Column, answer_is: str | None) -> None:
    texts = plan.field("option_texts", f"{{{{ {options.jinja} }}}}")
    listing = plan.field("option_lines", options.listing(texts))
    jinja = f"{{{{ {letter_of(answer, options, texts, answer_is)} }}}}"
    letter = plan.field("letter", jinja, hidden=True)
    plan.instruction += f"{{{{ {listing} }}}}\nAnswer with the letter of the right option.\n\n"
    plan.solution, plan.expected = f"{{{{ {letter} }}}}", f"[{{{{ {letter} | json }}}}]"


def _plan_id(plan: Plan, rows: Survey, answer: Column, prefix: str) -> str | None:
    """Gives the column that it takes. An agent may see its task's id."""
    by_name = {column.name: column for column in rows.columns}
    for name, filters in rows.ids:
        if not _TELLING.fullmatch(word(name)) and not _gives_away(by_name[name], answer):
            is_own = (name, filters) == ("task_id", "")
            plan.id = None if is_own else f"{{{{ {reference(name)}{filters} }}}}"
            return name
    if (own := by_name.get("row_number")) and len(set(map(str, own.values))) < len(own.values):
        message = "the rows have no ids, and their column row_number hides their real numbers."
        raise UnclearError(message, "Rename that column.")
    plan.id = f"{prefix}-{{{{ row_number }}}}"
    return None


def _gives_away(ids: Column, answer: Column) -> bool:
    """A short answer may be in a few ids by chance."""
    told = [
        max((len(text) for text in texts if f"-{text}-" in f"-{slug(task_id)}-"), default=0)
        for task_id, value in zip(ids.values, answer.values, strict=True)
        for texts in [[slug(item) for item in inside(value) if isinstance(item, str | int)]]
    ]
    return ids is answer or max(told) > 4 or 2 * sum(map(bool, told)) > len(told)


def _may_be_table(columns: Sequence[Column]) -> bool:
    return all(isinstance(value, str) for column in columns for value in column.values)


def _keys_inside(column: Column) -> set[str]:
    return {word(k) for item in inside(column.filled) if isinstance(item, dict) for k in item}


def _refuse_misread(columns: Sequence[Column], wishes: Wishes) -> None:
    """For rows with no question, where the reason may be how the file was read."""
    for column in columns:
        if any(map(_QUESTION.fullmatch, _keys_inside(column))):
            raise _nested(column)
    if not wishes.has_columns and _may_be_table(columns):
        for column in columns:
            if column.name[:1].isdigit() or column.name.count("_") >= 4:
                example = "question,A,B,C,D,answer" if len(columns) == 6 else "question,answer"
                fix = f"If the table has no header, name its columns, as in --columns {example}."
                raise UnclearError(f"the header looks like data: {column.name!r}.", fix)


def _nested(column: Column) -> UnclearError:
    message = f"{column.name!r} holds questions or answers of its own, so these are not the rows."
    fix = "Write a file with one row for each question. taskmint.rows(path) reads this one."
    return UnclearError(message, fix)


def _refuse_unfit(used: Sequence[Column], shown: Sequence[Column]) -> None:
    for column in used:
        if holds_file(column.filled):
            fix = "Leave it out, then add a marked file that holds only {{ field | file }}."
            raise UnclearError(f"{column.name!r} holds files, and init places only text.", fix)
    for column in shown:
        # The turns of a chat have a role, and one of them is the reply.
        keys = _keys_inside(column)
        if any(key == "role" or _TELLING.fullmatch(key) or _ANSWER.fullmatch(key) for key in keys):
            raise _nested(column)


def _is_unexplained_mark(answer: Column, shown: Sequence[Column]) -> bool:
    """A class's number or an option's letter means nothing to an agent that sees no list."""
    texts = [str(value) for value in answer.values]
    is_class = "label" in answer.word and not all(t.lower() in ("true", "false") for t in texts)
    is_letter = all(re.fullmatch(r"\(?[A-J]\)?", text) for text in texts) and not all(
        re.search(r"\bB[).:]", str(question)) for question in shown[-1].values
    )
    return is_class or is_letter


def _refuse_unplaced(unseen: Sequence[Column]) -> None:
    """Such a column may be a part of the question, or may give the answer away."""
    for column in unseen:
        is_known = _TELLING.fullmatch(column.word) or _ABOUT_THE_ROW.fullmatch(column.word)
        may_be_needed = column.usual_words >= _WORDS_OF_PROSE or holds_file(column.filled)
        if is_named_as_options(column) or (may_be_needed and not is_known):
            raise UnclearError(f"it is not clear whether the agent needs {column.name!r}.")
