"""Following text from the command that gets it to a program that would run it."""

from collections.abc import Iterator

from tree_sitter import Node

from task_render._escaping.shell.commands import (
    CODE_USES,
    Use,
    split_program,
    use_of_argument,
    use_of_input,
)
from task_render._escaping.shell.syntax import ancestors, command_of, later_in_pipeline, words_of


def code_use(node: Node, *, is_input: bool) -> Use:
    """Whether what `node`'s command reads or prints is run: by it, down a pipe or by `eval`."""
    return next((use for use in _uses(node, is_input) if use in CODE_USES), "text")


def _uses(node: Node, is_input: bool) -> Iterator[Use]:
    command = command_of(node)
    if command and is_input:
        yield use_of_input(words_of(command))
    # Only these print their arguments or input as they are.
    if not command or split_program(words_of(command))[0] not in ("echo", "printf", "cat", "tee"):
        return
    for reader in later_in_pipeline(command):
        yield use_of_input(words_of(reader))
    for above in ancestors(command.parent):
        outer = above.parent
        if outer and outer.type == "command" and (words := words_of(outer, above.start_byte)):
            is_script = above.type in ("process_substitution", "herestring_redirect")
            yield use_of_input(words) if is_script else use_of_argument(words, "")
