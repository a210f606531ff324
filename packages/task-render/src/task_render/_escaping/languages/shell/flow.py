"""Following text from the command that gets it to a program that would run it."""

from collections.abc import Iterable, Iterator

from task_render._escaping.core.skeleton import Skeleton
from task_render._escaping.languages.shell.commands import (
    CODE_USES,
    Use,
    split_program,
    use_of_argument,
    use_of_input,
)
from task_render._escaping.languages.shell.nodes import Node, command_of, readers_of


def code_use(skeleton: Skeleton, node: Node, *, is_input: bool) -> Use:
    """Whether what `node`'s command reads or prints is run: by it, down a pipe or by `eval`."""
    commands = readers_of(node) if is_input else filter(None, [command_of(node)])
    return _first_code_use(skeleton.once(_code_use, command, is_input) for command in commands)


def _first_code_use(uses: Iterable[Use]) -> Use:
    return next((use for use in uses if use in CODE_USES), "text")


def _code_use(skeleton: Skeleton, command: Node, is_input: bool) -> Use:
    return _first_code_use(_uses(skeleton, command, is_input))


def _uses(skeleton: Skeleton, command: Node, is_input: bool) -> Iterator[Use]:
    # Any command may pass on its input, but only these print their arguments or files.
    if is_input:
        yield use_of_input(command.words())
    elif split_program(command.words())[0] not in ("echo", "printf", "cat", "tee"):
        return
    for step in command.ancestors():
        if step.type in ("command_substitution", "function_definition"):
            break
        if step.parent and step.parent.type == "pipeline":
            yield skeleton.once(_uses_downstream, step.parent)[step]
    for above in command.parent.ancestors() if command.parent else ():
        outer = above.parent
        if outer and outer.type == "command" and (words := outer.words(above.start)):
            is_script = above.type in ("process_substitution", "herestring_redirect")
            yield use_of_input(words) if is_script else use_of_argument(words, "")


def _uses_downstream(_: Skeleton, pipeline: Node) -> dict[Node, Use]:
    """For each stage, how the first later stage that runs its input does so."""
    uses: dict[Node, Use] = {}
    later: Use = "text"
    for stage in reversed(pipeline.named_children):
        uses[stage] = later
        own = (use_of_input(command.words()) for command in stage.commands())
        later = _first_code_use([*own, later])
    return uses
