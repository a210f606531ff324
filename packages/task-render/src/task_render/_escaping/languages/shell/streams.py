"""Where the text goes that a script prints, and so which language reads it next."""

from collections.abc import Iterator

import attrs

from task_render._escaping.core.excerpt import Excerpt
from task_render._escaping.core.place import Fix, Rule
from task_render._escaping.core.reading import Language, Nested, everywhere
from task_render._escaping.core.skeleton import Change
from task_render._escaping.languages import language_of, named
from task_render._escaping.languages.shell.commands import Command
from task_render._escaping.languages.shell.words import Word

_READ = everywhere(Rule("in the input of read", "this read eats a backslash").refusing(r"\\"))


@attrs.frozen(eq=False)
class Stream:
    """All that one program or one file gets."""

    language: Language | None = None
    file_name: str = ""
    fixes: tuple[Fix, ...] = ()
    pieces: list[Excerpt] = attrs.Factory(list)


class Streams:
    def __init__(self) -> None:
        self.of: dict[object, Stream] = {}  # By command, `$(...)` or a redirection's target.
        self._by_path: dict[str, Stream] = {}

    def output(self, command: Command, text: Excerpt) -> None:
        """Follows `text`, which the command prints."""
        if command.output:
            self._to_file(command.output[1], text, appends=command.output[0].endswith(">>"))
        elif command.piped_to:
            self.input(command.piped_to, text)
        elif command.parent:
            self.output(command.parent, text)
        elif command in self.of:
            self.of[command].pieces.append(text)

    def input(self, command: Command, text: Excerpt) -> None:
        """Follows `text`, which the command gets."""
        if command not in self.of:
            self.of[command] = next(_readers(command), Stream())
        call, files = command.call, [command.words[index] for index in command.call.operands]
        is_read_on = command.piped_to and next(_readers(command.piped_to), None)
        if self.of[command].language:
            self.of[command].pieces.append(text)
        elif call.program == "tee" and files and not is_read_on:
            self._to_file(files[0], text, appends=bool(call.options & {"-a", "--append"}))
        elif call.program in ("cat", "tee", "sed"):
            self.output(command, text)

    def nested(self) -> Iterator[Nested]:
        for stream in dict.fromkeys(self.of.values()):
            text = Excerpt.joined(stream.pieces)
            by_name = language_of(stream.file_name, text.text, "prose")
            if stream.language or by_name != "prose":
                yield Nested(stream.language or named(by_name), text, fixes=stream.fixes)

    def _to_file(self, target: Word, text: Excerpt, appends: bool) -> None:
        if target not in self.of:
            if (path := target.excerpt.text) not in self._by_path or not appends:
                self._by_path[path] = Stream(file_name=path.rpartition("/")[2])
            self.of[target] = self._by_path[path]
        self.of[target].pieces.append(text)


def _readers(command: Command) -> Iterator[Stream]:
    """For the command, or those of its group, if they take their input for more than text."""
    for inner in (inner for inner in command.readers if not inner.input):
        yield from _readers(inner)
    if command.call.program == "read" and "-r" not in command.call.options:
        edit = Change(command.words[0].start, command.words[0].end, "read -r")
        yield Stream(_READ, fixes=(Fix("Write read -r", changes=(edit,)),))
    elif language := command.call.input_language():
        yield Stream(language)
