"""Runs trials in a process of their own, and sees to it that no container outlives them.

Harbor fills in a task's `${NAME}` from its own variables, so it needs a process that has few. That
process ends when its input closes, as it does when ours ends in any way. A third, the *janitor*,
waits for that end and then removes what is left on the engine.
"""

import os
import pickle
import subprocess
import sys
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from task_verify._messages import Order, Trial
from task_verify._report import VerifyError

_SECONDS_TO_CLEAN_UP = 120
_RUNNER = """
import pickle, sys
sys.path[:] = pickle.load(sys.stdin.buffer)
from task_verify._harbor.serve import serve
serve(int(sys.argv[1]))
"""
# It reads the runner's process group, and then `done` if every trial came to its end.
_JANITOR = """
engine=$1 mark=$2 scratch=$3
read -r group; read -r state; read -r _
remove() {
  for name in $("$engine" "$1" ls $2 --format "$3" | grep -F "$mark" | cut -d' ' -f1); do
    "$engine" "$1" rm $4 "$name"
  done
}
containers() { remove container --all '{{.ID}} {{.Names}} {{.Labels}}' "$force"; }
force='--force --volumes'
[ "$engine" = podman ] && force="$force --time=0"
[ "$state" = done ] || kill -TERM "-$group"
[ -n "$engine" ] && containers
if [ "$state" != done ] && [ -n "$engine" ]; then
  # The engine may still be creating one.
  sleep 1; kill -KILL "-$group"; containers
  remove network '' '{{.Name}}'; remove volume '' '{{.Name}}'; remove image '' '{{.Repository}}'
fi
rm -rf "$scratch"
"""


@contextmanager
def running(order: Order, variables: Mapping[str, str]) -> Iterator[Iterator[Trial | None]]:
    """Gives each trial as it ends, and None every second. The block's end stops the rest."""
    scratch, errors = tempfile.mkdtemp(prefix="task-verify-"), Path(order.logs, ".harbor.log")
    with ExitStack() as stack:
        # In sessions of their own, neither gets the terminal's Ctrl-C or a signal to our group.
        janitor = subprocess.Popen(
            ["/bin/sh", "-c", _JANITOR, "janitor", order.engine, order.mark, scratch],
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            start_new_session=True,
        )
        stack.callback(_wait_for, janitor)
        assert janitor.stdin
        with janitor.stdin, errors.open("wb") as log:
            runner = subprocess.Popen(
                [sys.executable, "-P", "-c", _RUNNER, str(janitor.stdin.fileno())],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=log,
                env={**variables, "HARBOR_TELEMETRY": "0", "TMPDIR": scratch},
                cwd=scratch if order.engine else None,  # Podman leaves files where it is run.
                pass_fds=[janitor.stdin.fileno()],
                start_new_session=True,
            )
            janitor.stdin.write(b"%d\n" % runner.pid)
        stack.enter_context(runner)
        assert runner.stdin
        with suppress(BrokenPipeError):
            runner.stdin.write(pickle.dumps(list(map(os.path.abspath, sys.path))))
            runner.stdin.write(pickle.dumps(order))
            runner.stdin.flush()
        yield _answers(runner, errors)
    errors.unlink()


def _wait_for(janitor: subprocess.Popen[bytes]) -> None:
    """If the engine hangs, the janitor goes on alone, so that the verdicts are told."""
    with suppress(subprocess.TimeoutExpired):
        janitor.wait(_SECONDS_TO_CLEAN_UP)


def _answers(runner: subprocess.Popen[bytes], errors: Path) -> Iterator[Trial | None]:
    assert runner.stdout
    with suppress(EOFError, pickle.UnpicklingError):
        while True:
            if isinstance(answer := pickle.load(runner.stdout), VerifyError):
                raise answer
            yield answer
    if status := runner.wait():
        last = errors.read_text(errors="replace").strip().rpartition("\n")[2]
        raise VerifyError(f"Harbor's process ended with status {status}. {last}", f"See {errors}.")
