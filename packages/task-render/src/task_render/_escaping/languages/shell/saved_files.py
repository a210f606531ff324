"""Here-documents that are saved to a file, which the script may go on to run."""

from collections.abc import Iterator

from task_render._escaping.core.skeleton import Skeleton
from task_render._escaping.languages.shell.commands import (
    Use,
    runs_next_word,
    split_program,
    use_of_input,
)
from task_render._escaping.languages.shell.flow import code_use
from task_render._escaping.languages.shell.nodes import Node, command_of

_MOST_WORDS_TO_A_SCRIPT = 32
_ON_PATH = "\0"  # Before a program's name, which no file's can start with.


def saved_as(redirection: Node) -> str:
    """The file that gets the here-document at `redirection`, or "" for none."""
    command = command_of(redirection)
    while command:
        program, arguments = split_program(command.words())
        files = [word for word in arguments if program == "tee" and not word.startswith("-")]
        if files := files + command.redirected(">", ">>", ">|", "1>", "1>>", "&>"):
            return files[0]
        command = command.next_in_pipeline()
    return ""


def use_of_saved(skeleton: Skeleton, root: Node, file: str) -> Use:
    """What runs a file of this name, if anything in the script does."""
    uses, name = skeleton.once(_uses_by_name, root), _name(file)
    is_on_path = file.endswith(f"bin/{name}")
    return uses.get(name) or (is_on_path and uses.get(_ON_PATH + name)) or "text"


def _uses_by_name(skeleton: Skeleton, root: Node) -> dict[str, Use]:
    # Folders are left out, since the script may change its own.
    mentions = (mention for command in root.commands() for mention in _uses(skeleton, command))
    return {_name(file): use for file, use in mentions if use != "text"}


def _uses(skeleton: Skeleton, command: Node) -> Iterator[tuple[str, Use]]:
    """What `command` does with each of its words, if that is a file."""
    words = command.words()
    for file in command.redirected("<", "0<"):
        yield file, code_use(skeleton, command, is_input=True)
    for index, word in enumerate(words[:_MOST_WORDS_TO_A_SCRIPT]):
        if runs_next_word(words[:index]):
            program = word if "/" in word else _ON_PATH + word
            yield program, "python" if word.endswith(".py") else "shell"
        elif word in ("-", "-s"):  # The script is the input, and the rest are its arguments.
            return
        elif split_program(words[:index])[0] == "cat":
            yield word, code_use(skeleton, command, is_input=False)
        else:
            yield word, use_of_input(words[:index])


def _name(path: str) -> str:
    return path.rpartition("/")[2]
