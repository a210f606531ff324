"""The commands of a shell script, and how they are joined. It reads the text once."""

import re
from collections.abc import Collection
from contextlib import suppress
from functools import cached_property

from task_render._escaping.core import rules
from task_render._escaping.core.excerpt import Excerpt
from task_render._escaping.core.place import Place, Rule
from task_render._escaping.core.skeleton import Skeleton
from task_render._escaping.languages.programs import Call
from task_render._escaping.languages.shell import here_documents
from task_render._escaping.languages.shell import words as w

_BLANK, _END = r"(?:[ \t]|\\\n)*+", r"(?![^\s|&;()<>])"
_CLOSERS = {"(": ")", "{": "}", "if": "fi"}  # And `done` for a loop.
_REDIRECTION = r"(\d+|\{\w+\})?(<<<|<<-?|&>>?|>>|>[|&]|<[&>]|[<>](?!\())"
_ASSIGNMENT = re.compile(r"\w+(?:\[[^\n\]]*\]+)?\+?=")
_ITEM = Rule("in an array", "bash corrupts U+0001 and U+007F there").refusing_any("\1\x7f")
_IN_PATTERN = Rule("after =~", "it would not match as text", (rules.IN_QUOTES,)).refusing("[.+]")


class Command:
    """A simple command, or a group of commands such as a loop or `$(...)`."""

    def __init__(self, parent: Command | None) -> None:
        self.parent, self.is_group = parent, True
        self.words, self.assignments = list[w.Word](), list[w.Word]()
        self.input: w.Word | None = None  # A here-document or a here-string.
        self.output: tuple[str, w.Word] | None = None  # The redirection's operator and target.
        self.piped_to: Command | None = None
        self.readers: list[Command] = []  # The commands of a group that get the group's input.

    @cached_property
    def call(self) -> Call:
        return Call([word.excerpt.text for word in self.words])


class Script(w.WordReader):
    """After a syntax error nothing is known, so it has only the statements before that one."""

    def __init__(self, skeleton: Skeleton, is_bash: bool) -> None:
        super().__init__(skeleton, is_bash)
        self.substitution, self.array = self._substitution, self._array
        self.commands, self._top, self._sure = list[Command](), Command(None), (0, 0)
        self._waiting: list[tuple[str, w.Word, w.Word]] = []  # Here-documents, until the line ends.
        with suppress(w.UnreadableError, RecursionError):
            self._list(self._top, {""})
        del self.commands[self._sure[0] :]
        self.reading.put((self._sure[1], len(self.text)), Place(rules.UNSURE))

    def _list(self, group: Command, closers: Collection[str]) -> str:
        """Reads the group's commands, and gives the closer that ends them."""
        command = piped = None
        while self._skip():
            at_start = command is None or command.is_group
            if self._end_line() or self.at == self.end:
                command, at_start = None, True
                if group is self._top and not piped:
                    self._sure = len(self.commands), self.at
                if self.at < self.end:
                    continue
            if closer := self.take(r"\Z|;;&?|;&|\)" + rf"|(?:fi|done|esac|\}}){_END}" * at_start):
                if closer[0] in closers:
                    return closer[0]
                break
            if operator := self.take(r"&&|\|\||\|&?|;|&(?!>)"):
                command, piped = None, command if operator[0] in ("|", "|&") else None
            elif at_start and self.take(
                rf"(?:then|elif|else|do|!|time){_END}|function[ \t]+[^\s(]+(?:{_BLANK}\(\))?"
            ):
                command = None
            elif command and len(command.words) == 1 and self.take(rf"\({_BLANK}\)"):
                command.assignments.append(command.words.pop())  # It names a function.
                command = None
            elif command:
                self._add_to(command)
            else:
                command, piped = self._start(group, piped), None
        raise w.UnreadableError

    def _start(self, group: Command, piped: Command | None) -> Command:
        self.commands.append(command := Command(group))
        if piped:
            piped.piped_to = command
        else:
            group.readers.append(command)
        if self.take(rf"case{_END}"):
            self._case(command)
        elif self.take(rf"\[\[{_END}"):
            self._test()
        elif self.arithmetic(r"\(\("):
            pass
        elif found := self.take(rf"\(|(?:\{{|if|while|until|for|select){_END}"):
            if found[0] in ("for", "select") and self._skip() and not self.arithmetic(r"\(\("):
                self.word()
            self._list(command, {_CLOSERS.get(found[0], "done")})
        else:
            command.is_group = False
        return command

    def _add_to(self, command: Command) -> None:
        if redirection := self.take(f"{_REDIRECTION}{_BLANK}"):
            (descriptor, operator), target = redirection.groups(), self.word()
            self.reading.add(target.excerpt)
            if operator in ("<<", "<<-"):
                command.input = w.Word(target.end)
                self._waiting.append((operator, target, command.input))
            elif operator == "<<<":
                command.input = target
            elif operator[0] in "&>" and descriptor in (None, "1"):
                command.output = operator, target
        elif not command.words and _ASSIGNMENT.match(self.text, self.at):
            command.assignments.append(self.word())
        else:
            prints = command.words and command.words[0].excerpt.text in ("echo", "printf", "export")
            command.words.append(self.word(w.BARE_TEXT if prints else w.BARE))

    def _substitution(self) -> Command:
        outer, self._waiting = self._waiting, []
        self._list(group := Command(None), {")"})
        self._waiting[:0] = outer
        return group

    def _array(self) -> None:
        while self._skip(lines=True) and not self.take(r"\)"):
            self.reading.add(past_subscript(self.word().excerpt).after(_ITEM))

    def _case(self, group: Command) -> None:
        while self._skip(lines=True) and not self.take(f"in{_END}"):
            self.reading.add(self.word().excerpt)
        while self._skip(lines=True) and not self.take(f"esac{_END}"):
            while self.take(rf"{_BLANK}[(|]?{_BLANK}") and not self.take(r"\)"):
                self.reading.add(self.word().excerpt)
            if self._list(group, {";;", ";&", ";;&", "esac"}) == "esac":
                return

    def _test(self) -> None:
        """`[[ ... ]]`, which evaluates the operands of `-eq` and has a pattern after `=~`."""
        words = [Excerpt.fixed("")]
        while self._skip(lines=True) and not self.take(rf"\]\]{_END}"):
            if words[-1].text == "=~":
                words.append(self.word(w.BARE.after(_IN_PATTERN), r"[|()<>]").excerpt)
            elif not self.take(r"&&|\|\||[()<>]"):
                words.append(self.word().excerpt)
        for index, word in enumerate(words[1:]):
            beside = " ".join(other.text for other in words[index : index + 3])
            is_evaluated = re.search(r"(?<!\S)-(?:eq|ne|[lg][te])\b|\A-v ", beside)
            self.reading.add(word.after(rules.ARITHMETIC) if is_evaluated else word)

    def _skip(self, lines: bool = False) -> bool:
        """Skips white space and comments. It is always true, for use in a condition."""
        if self.take(_BLANK) and (found := self.take(r"#[^\n]*")):
            self.reading.put(found.span(), rules.comment(found))
        while lines and self._end_line():
            self._skip()
        return True

    def _end_line(self) -> bool:
        if not self.take("\n"):
            return False
        waiting, self._waiting, known = self._waiting, [], len(self.commands)
        for opening in waiting:
            here_documents.read(self, *opening)
        # Quotes in a body's `$(...)` can't protect a value's line breaks, so it only takes a word.
        del self.commands[known:]
        return True


def past_subscript(word: Excerpt) -> Excerpt:
    """In `a[i]=x`, bash evaluates `i`, even in quotes."""
    end = found.end() if (found := re.match(r"\w*\[.*\]\+?=", word.text)) else 0
    return Excerpt.joined([word[:end].after(rules.word("in a subscript")), word[end:]])
