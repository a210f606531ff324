"""From tasks to verdicts: run both trials of each, and keep the log only if one failed."""

import os
import shutil
from collections.abc import Generator
from contextlib import suppress

from task_verify import _judge as judge
from task_verify._cache import Cache
from task_verify._host import Host
from task_verify._logs import with_log
from task_verify._messages import AGENTS, Order, Trial
from task_verify._report import Failure
from task_verify._runner import running


def verdicts(
    tasks: dict[str, str], host: Host, cache: Cache, env: str, jobs: int
) -> Generator[str | Failure | None]:
    """As each task ends, its id if it passed or else its failure. None in between."""
    if not tasks:
        return
    logs, ended = cache.new_logs(mark := os.urandom(6).hex()), dict[str, dict[str, Trial]]()
    with running(Order(tasks, str(logs), mark, jobs, host.engine, env), host.variables) as trials:
        for trial in trials:
            if trial:
                ended.setdefault(trial.task, {})[trial.agent] = trial
            if trial and len(ended[trial.task]) == len(AGENTS):
                yield _verdict(list(map(ended.pop(trial.task).__getitem__, AGENTS)))
            else:
                yield None
    with suppress(OSError):
        logs.rmdir()


def _verdict(trials: list[Trial]) -> str | Failure:
    for trial in trials:
        if failure := judge.failure(trial):
            return with_log(failure, trial)
    shutil.rmtree(os.path.dirname(trials[0].folder), ignore_errors=True)
    return trials[0].task
