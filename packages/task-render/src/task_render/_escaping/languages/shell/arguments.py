"""Commands that change an argument which the shell delivered intact: echo, printf, grep, awk."""

import re
from collections.abc import Sequence

import attrs

from task_render._escaping.core import rules
from task_render._escaping.core.place import LONGEST_REWRITTEN, SLOT, Edit, Fix, Place
from task_render._escaping.core.skeleton import Skeleton
from task_render._escaping.core.text_index import Span
from task_render._escaping.languages.shell.commands import (
    Use,
    split_program,
    use_of_argument,
)
from task_render._escaping.languages.shell.nodes import Node, readers_of

NOT_BASH = re.compile(r"#![^\n]*\b(?:da|a|z|k|mk)?sh\b")


@attrs.frozen
class Argument:
    """The word of a command that holds `slot`."""

    skeleton: Skeleton
    slot: Span
    span: Span
    command_start: int
    words_before: Sequence[str]

    @property
    def is_long(self) -> bool:
        return self.span[1] - self.span[0] > LONGEST_REWRITTEN

    @property
    def head(self) -> str:
        """The word up to the slot, or the start of that if the word `is_long`."""
        return self._text(self.span[0], self.slot[0])

    @property
    def tail(self) -> str:
        return self._text(self.slot[1], self.span[1])

    def _text(self, start: int, end: int) -> str:
        return self.skeleton.text[start : min(end, start + LONGEST_REWRITTEN)]

    @property
    def use(self) -> Use:
        return (
            use_of_argument(self.words_before, _unquoted(self.head))
            if self.words_before
            else "text"
        )


def as_received(place: Place, argument: Argument) -> Place:
    """`place`, less the values that the command would not take as they are."""
    match argument.use:
        case "format":
            return Place("in printf's format", rules.word(_as_printf_argument(argument)))
        case "arithmetic":
            return Place("in an argument that is evaluated", rules.word(rules.RAW))
        case "echo":
            return _given_to_echo(place, argument)
        case "escapes":
            fix = Fix('Pass it in the environment, and read it with ENVIRON["name"].')
            return rules.guarded(place, r"\\", "awk would read a backslash as an escape", fix)
        case "regex":
            fix = Fix("Add -F to match it as text. Pass a pattern in a variable.")
            extended = any(re.fullmatch(r"egrep|-\w*[EP]\w*", w) for w in argument.words_before)
            special = r"\\[*^$\n" + "+?(){|" * extended
            return rules.guarded(place, f"[{special}]", "grep would read it as a pattern", fix)
    return place


def as_read(place: Place, redirection: Node) -> Place:
    """`place`, less the values that the command would not take as they are from its input."""
    for command in readers_of(redirection):
        program, arguments = split_program(command.words())
        if program == "read" and not any(re.match(r"-\w*r", word) for word in arguments):
            fix = Fix("Write read -r.")
            return rules.guarded(place, r"\\", "this read would eat a backslash", fix)
    return place


def _unquoted(text: str) -> str:
    return re.sub("['\"]", "", text)


def _as_printf_argument(argument: Argument) -> Fix:
    advice = "Put %s in the format, and pass the value as an argument"
    if argument.is_long or "%" in "".join([argument.head, argument.tail, *argument.words_before]):
        return Fix(f"{advice}.")
    text, span = f'%s{argument.tail} "{SLOT}"', (argument.slot[0], argument.span[1])
    return Edit(f"{advice}:", text=text, span=span)


def _given_to_echo(place: Place, argument: Argument) -> Place:
    _, earlier = split_program(argument.words_before)
    options = [word for word in earlier if re.fullmatch("-[neE]+", word)]
    advice = "Use printf '%s\\n', which prints any text as it is"
    fix = Fix(f"{advice}.")
    if len(options) == len(earlier):
        if argument.words_before[0] == "echo" and not argument.is_long:
            line_end = "" if "n" in "".join(options) else "\\n"
            text = f"printf '%s{line_end}' {argument.head}{SLOT}"
            fix = Edit(f"{advice}:", text=text, span=(argument.command_start, argument.slot[1]))
        if not _unquoted(argument.head + argument.tail):
            rule = "echo would take this value for an option"
            place = rules.guarded(place, r"\A-[neE]+\Z", rule, fix)
    if NOT_BASH.match(argument.skeleton.text) or "e" in "".join(options):
        place = rules.guarded(place, r"\\", "this echo would eat a backslash", fix)
    return place
