"""Python: its statements, and the calls that hand a string to another language."""

import keyword
import re
from contextlib import suppress
from itertools import takewhile

from task_render._escaping.core import literals, rules
from task_render._escaping.core.excerpt import Excerpt
from task_render._escaping.core.place import Fix, Place, Rule
from task_render._escaping.core.reading import Reading
from task_render._escaping.core.skeleton import HOLE, MARKS, SLOT, Skeleton
from task_render._escaping.languages import named
from task_render._escaping.languages import python_strings as strings
from task_render._escaping.languages.programs import languages_in

_TOKEN = re.compile(
    rf"""#[^\r\n]*|((?i:[rbuft]{{0,2}}))('''|"{{3}}|['"])|[\w.{MARKS}]+|\\\s+|\n|\S"""
)
# Calls whose first argument is code, and in which language.
_LANGUAGE_BY_CALL = {
    r"eval|exec|compile|(?:ast\.)?literal_eval": "python",
    r"(?:\w+\.)*(?:system|popen|getoutput|getstatusoutput)|shlex\.split": "sh",
    r".*\.execute(?:script|many)?": "sql",
    r"json\.loads": "json",
}
_ENDS = re.compile(rf"[{MARKS}]+[ \t]*(?:#|\r?\n|\Z)")
_LITERAL = literals.literal_writer(strings.escaper('"'), ("False", "True", "None"))
_KEYWORDS = {*keyword.kwlist} - {"True", "False", "None"}
_BEFORE_A_NAME = ("from", "import", "def", "class", "as")  # There, quotes would be no fix.
_INDENT = Fix("Give each of its lines this indentation", filter="indent")
_INDENTED = Rule("for an indented statement", "its further lines would not be indented", (_INDENT,))

type Argument = list[Excerpt | str]  # The strings in it, and the text of its other tokens.


def read(skeleton: Skeleton) -> Reading:
    text, reading, at = skeleton.text, Reading(skeleton), 0
    brackets: list[tuple[str, list[Argument]]] = [("", [[]])]  # Each open one's callee, arguments.
    with suppress(ValueError):  # After a string that never ends, nothing is known.
        while found := _TOKEN.search(text, at):
            token, at, items = found[0], found.end(), brackets[-1][1][-1]
            last = items[-1] if items else ""
            if token[0] == "#":
                names_encoding = "coding[:=]" if at < 500 else "(?!)"
                reading.put(found.span(), rules.comment(found, names_encoding))
            elif found[2]:
                string, at = strings.read(text, at, found[1].lower(), found[2])
                reading.add(string)
                items.append(string)
            elif isinstance(last, Excerpt) and token in ("%", ".format", ".format_map"):
                count = len(list(takewhile(lambda i: isinstance(i, Excerpt), reversed(items))))
                string = strings.formatted(_text_of(items[-count:]), "%" if token == "%" else "{}")
                reading.add(string)
                items[-count:] = [string, "%"]
            elif token in "([{":
                brackets.append((last if isinstance(last, str) and token == "(" else "", [[]]))
            elif token in ")]}" and len(brackets) > 1:
                brackets[-2][1][-1].append(_close(*brackets.pop(), reading))
            elif token == "," or (token == "\n" and len(brackets) == 1):
                brackets[-1][1].append([])
            elif token[0] not in "\\\n":
                starts = len(brackets) == 1 and (not last or (last == ";" and ":" not in items))
                for slot in skeleton.slots_in(*found.span()):
                    if starts and _ENDS.match(text, found.start()):
                        reading.places[slot] = _statement(skeleton, slot)
                    else:
                        is_value = token == SLOT and last not in _BEFORE_A_NAME
                        reading.places[slot] = _outside(skeleton, slot, is_value)
                items.append(token)
    return reading


def _statement(skeleton: Skeleton, at: int) -> Place:
    fits = "indent" in skeleton.slots[at].placeholder.filters or not skeleton.indentation(at)
    return Place(str if fits else _INDENTED.refusing(r"[\r\n](?=\s*\S)"), _LITERAL)


def _outside(skeleton: Skeleton, at: int, may_be_string: bool) -> Place:
    if skeleton.last_filter(at) == "json":
        return literals.as_json(_LITERAL)
    fix = rules.IN_QUOTES if may_be_string else Fix("Correct the row")
    return Place(literals.in_program(skeleton.text[at - 1 : at], fix, 4_000, _KEYWORDS), _LITERAL)


def _close(callee: str, arguments: list[Argument], reading: Reading) -> Excerpt | str:
    """Hands on the strings that the call or list runs. Gives what stands for it."""
    is_call = re.search(r"\w\Z(?<!dedent)", callee) and not keyword.iskeyword(callee)
    if not is_call and len(arguments) == 1 and all(isinstance(i, Excerpt) for i in arguments[0]):
        return _text_of(arguments[0])  # It is only in parentheses, and `.format` may follow.
    arguments.sort(key=lambda argument: argument[:2] != ["args", "="])
    if any(isinstance(item, Excerpt) and SLOT in item.text for a in arguments for item in a):
        words = [_text_of(argument) for argument in arguments]
        listed = (name for call, name in _LANGUAGE_BY_CALL.items() if re.fullmatch(call, callee))
        if language := "sh" if ["shell", "=", "True"] in arguments else next(listed, None):
            reading.add(words[0], named(language))
        for index, inner in languages_in([word.text for word in words]):
            reading.add(words[index], inner)
    return "()"


def _text_of(argument: Argument) -> Excerpt:
    """Its strings, joined, with a hole for all that is added to them."""
    items = argument[2 * (argument[1:2] == ["="]) :]
    items = items if "+" in items else list(takewhile(lambda item: item != "%", items))
    known = {"+": "", "sys.executable": "python"}
    return Excerpt.joined(
        Excerpt.fixed(known.get(i, HOLE)) if isinstance(i, str) else i for i in items
    )
