"""Following text from the command that gets it to a program that would run it."""

from collections.abc import Iterator

from task_render._escaping.shell.commands import (
    CODE_USES,
    Use,
    split_program,
    use_of_argument,
    use_of_input,
)
from task_render._escaping.shell.nodes import Node, command_of
from task_render._escaping.skeleton import Skeleton


def code_use(skeleton: Skeleton, node: Node, *, is_input: bool) -> Use:
    """Whether what `node`'s command reads or prints is run: by it, down a pipe or by `eval`."""
    command = command_of(node)
    return skeleton.once(_code_use, command, is_input) if command else "text"


def _code_use(skeleton: Skeleton, command: Node, is_input: bool) -> Use:
    return next((use for use in _uses(skeleton, command, is_input) if use in CODE_USES), "text")


def _uses(skeleton: Skeleton, command: Node, is_input: bool) -> Iterator[Use]:
    if is_input:
        yield use_of_input(command.words())
    # Only these print their arguments or input as they are.
    if split_program(command.words())[0] not in ("echo", "printf", "cat", "tee"):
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
        inner = stage.named_children[0] if stage.type == "redirected_statement" else stage
        if inner.type == "command" and (use := use_of_input(inner.words())) in CODE_USES:
            later = use
    return uses
