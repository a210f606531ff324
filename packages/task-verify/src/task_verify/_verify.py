"""`verify`: choose the tasks, run those that have not passed as they are, and judge them."""

import os
from collections.abc import Callable, Iterable
from contextlib import closing

from task_verify import _judge as judge
from task_verify._cache import Cache
from task_verify._candidates import Candidate, Keys
from task_verify._host import Host
from task_verify._report import Failure, VerifyError, VerifyProgress, VerifyReport
from task_verify._tasks import chosen_tasks
from task_verify._verdicts import verdicts

_FEWEST_JOBS_BY_DEFAULT = 4  # Harbor's default. Much of a trial is waiting for the engine.


def verify(
    dataset: str | os.PathLike[str],
    *,
    only: str | Iterable[str] | None = None,
    limit: int | None = None,
    all: bool = False,
    env: str | None = None,
    pass_env: str | Iterable[str] = (),
    jobs: int | None = None,
    progress: Callable[[VerifyProgress], object] | None = None,
) -> VerifyReport:
    """Run each task's solution, which must earn 1, and no agent, which must earn less.

    `all` also runs the tasks that passed before. `env` names one of Harbor's environments, in place
    of the fast one. `pass_env` names the host's variables that tasks may read. `jobs` is the number
    of trials at a time. A task that fails is in the report; any other trouble is a `VerifyError`.
    """
    if (jobs is not None and jobs < 1) or (limit is not None and limit < 0):
        raise VerifyError("jobs must be at least 1, and limit at least 0.")
    tasks = chosen_tasks(os.fspath(dataset), None if only is None else _names(only), limit)
    allowed = _names(pass_env)
    host, cache = Host.find(env, allowed), Cache()
    candidates, failed = dict[str, Candidate](), list[Failure]()
    for task, folder in tasks.items():
        try:
            candidate = Candidate.read(folder)
        except (OSError, ValueError, RecursionError) as error:
            failed.append(judge.unreadable(task, f"{folder}: {error}"))
            continue
        if refusal := judge.refusal(task, candidate.needs, allowed, host.variables, bool(env)):
            failed.append(refusal)
        else:
            candidates[task] = candidate
    keys = Keys(host, env or "", allowed, candidates.values())
    to_run = {t: c.folder for t, c in candidates.items() if all or not cache.has_passed(keys.of(c))}
    passed, total = list[str](), len(failed) + len(to_run)
    ended = verdicts(to_run, host, cache, env or "", jobs or _usual_jobs())
    with cache.failing_as_verify_error(), closing(ended):
        for verdict in ended:
            if isinstance(verdict, Failure):
                failed.append(verdict)
                cache.forget(keys.of(candidates[verdict.task]))
            elif verdict is not None:
                passed.append(verdict)
                if candidates[verdict].can_be_remembered():
                    cache.remember(keys.after_run(candidates[verdict]))
            if progress:
                progress(VerifyProgress(len(passed) + len(failed), total, tuple(failed)))
    unchanged = tuple(task for task in candidates if task not in to_run)
    failed.sort(key=lambda failure: failure.task)
    return VerifyReport(tuple(sorted(passed)), unchanged, tuple(failed))


def _names(names: str | Iterable[str]) -> set[str]:
    return {names} if isinstance(names, str) else set(map(str, names))


def _usual_jobs() -> int:
    return max(os.process_cpu_count() or 1, _FEWEST_JOBS_BY_DEFAULT)
