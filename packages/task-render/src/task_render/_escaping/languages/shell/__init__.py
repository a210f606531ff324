"""Shell scripts: what each command does with the words that hold a placeholder."""

import re
from collections.abc import Iterator
from functools import partial

from task_render._escaping.core import rules
from task_render._escaping.core.excerpt import Excerpt
from task_render._escaping.core.place import AS_IT_IS, Fix, Place, Rule
from task_render._escaping.core.reading import Language, Nested, Reading, everywhere
from task_render._escaping.core.skeleton import HOLE, MARKS, NEXT_WORD, Change, Skeleton
from task_render._escaping.languages import named, patterns
from task_render._escaping.languages.shell import printing
from task_render._escaping.languages.shell.commands import Command, Script, past_subscript
from task_render._escaping.languages.shell.streams import Stream, Streams
from task_render._escaping.languages.shell.words import Word

_DECLARATIONS = ("export", "declare", "typeset", "local", "readonly", "env")
_ASSIGNED = Rule("in an assignment", "a list would give more than one word", (rules.IN_QUOTES,))
_EVAL = Fix("Let eval run it, apart from the rest of the line", ('eval "', '"'))
_SHARES_LINE = Rule("for a command that has more on its line", "it must be one command", (_EVAL,))
_PART_OF_CODE = everywhere(rules.word("in text that becomes part of some code"))


def _read(skeleton: Skeleton, is_bash: bool) -> Reading:
    script, streams = Script(skeleton, is_bash), Streams()
    reading = script.reading
    reading.fences.append(((0, len(skeleton.text)), rules.NO_NUL))
    # A command comes before those in its `$(...)`, so it has said by then whether it runs them.
    for command in script.commands:
        _add_words(command, skeleton.text, reading)
        for words, language in _read_again(command, named("bash" if is_bash else "sh")):
            text = Excerpt.joined([word.excerpt for word in words], " ")
            reading.nested.append(Nested(language, text, fixes=tuple(_for_grep(command, text))))
            for inner in (inner for word in words for inner in word.substitutions):
                streams.of[inner] = Stream(language if text.text == HOLE else _PART_OF_CODE)
        if command.input:
            reading.add(command.input.excerpt)
            streams.input(command, command.input.excerpt)
        call, words = command.call, command.words[command.call.at :]
        if call.program == "echo":
            streams.output(command, printing.echoed(words, is_bash, reading))
        elif call.program == "printf":
            streams.output(command, printing.printed(words, reading))
    reading.nested += streams.nested()
    return reading


read_bash, read_sh = partial(_read, is_bash=True), partial(_read, is_bash=False)


def _add_words(command: Command, text: str, reading: Reading) -> None:
    words = command.words
    declared = words[1:] if words and words[0].excerpt.text in _DECLARATIONS else []
    for word in (word for word in command.assignments + declared if "=" in word.excerpt.text):
        word.excerpt = past_subscript(word.excerpt).after(_ASSIGNED.refusing(NEXT_WORD))
    for word in words + command.assignments:
        reading.add(word.excerpt)
    if len(words) == 1 and not command.assignments:  # If that is a placeholder, it is the code.
        found = re.compile(rf"([{MARKS}]+)([ \t]*(?:#|\r?\n|\Z))?").match(text, words[0].start)
        if found and found.end(1) == words[0].end:
            in_line = Place(_SHARES_LINE.refusing(r"[\n#;&|]|\\\Z|\A\Z"))
            reading.put(found.span(1), in_line if found[2] is None else AS_IT_IS)


def _read_again(command: Command, own: Language) -> Iterator[tuple[list[Word], Language]]:
    """Words that, joined by spaces, another language reads."""
    words, call = command.words, command.call
    operands = [words[index] for index in call.operands]
    if call.program in ("eval", "watch", "parallel"):
        yield words[call.at + 1 :], own
    elif call.program == "ssh":
        yield operands[1:], named("sh")
    elif call.program in ("trap", "alias"):
        yield operands[:1], own if call.program == "trap" else _PART_OF_CODE
    yield from (([words[index]], language) for index, language in call.argument_languages())
    # In `bash <(...)`, what is printed takes the place of a script.
    is_script = operands and operands[0].excerpt.text == HOLE and "-c" not in call.options
    if is_script and (call.language or call.program in ("source", ".")):
        yield operands[:1], named(call.language) if call.language else own


def _for_grep(command: Command, pattern: Excerpt) -> Iterator[Fix]:
    """The edits that make grep take the pattern as text."""
    if (call := command.call).program == "grep":
        end = command.words[call.at].end
        start = command.words[(call.code or call.operands or [0])[0]].start
        if not re.search(f"[{patterns.BASIC}]", pattern.text) and not call.options & {
            "-E",
            "-P",
            "-G",
        }:
            advice = "Add -F to match it as text (for a pattern, set a variable to it and use that)"
            yield Fix(advice, changes=(Change(end, end + 1, " -F "),))
        if not call.code:
            yield Fix("Put -e before it", changes=(Change(start - 1, start, " -e "),))
