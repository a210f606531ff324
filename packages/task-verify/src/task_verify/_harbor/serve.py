"""Harbor's process: reads an order from standard input, and answers on standard output."""

import asyncio
import os
import pickle
import sys
from collections.abc import Callable
from contextlib import suppress

from harbor.environments.factory import EnvironmentFactory
from harbor.models.environment_type import EnvironmentType

from task_verify._harbor.fast.client import call
from task_verify._harbor.fast.networks import networks_of
from task_verify._harbor.trial import run_trial
from task_verify._host import probe_of
from task_verify._messages import AGENTS, Order, Trial
from task_verify._report import VerifyError

type Answer = Callable[[Trial | VerifyError | None], None]
_STOPPED = 130


def serve(janitor: int) -> None:
    os.set_inheritable(janitor, False)
    order = pickle.load(sys.stdin.buffer)
    answers = open(os.dup(1), "wb", buffering=0)  # noqa: SIM115
    os.dup2(2, 1)  # A library's `print` must not reach the answers.
    # Nor may a child of Harbor's wait for, or keep open, our input.
    orders = os.dup(0)
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)

    def answer(message: Trial | VerifyError | None) -> None:
        with suppress(BrokenPipeError):
            answers.write(pickle.dumps(message))

    if refusal := _preflight(order.env):
        answer(refusal)
    else:
        asyncio.run(_run_all(order, answer, orders))
    os.write(janitor, b"done\n")
    os._exit(0)  # A cloud's library may have threads that never end.


def _preflight(env: str) -> VerifyError | None:
    if env and env not in (names := EnvironmentFactory.registered_names()):
        return VerifyError(f"Harbor has no environment {env!r}.", f"It has {', '.join(names)}.")
    try:
        EnvironmentFactory.run_preflight(EnvironmentType(env) if env else None)
    except (Exception, SystemExit) as error:
        return VerifyError(f"Harbor can't use {env}: {error}")
    return None


async def _engine_trouble(engine: str) -> VerifyError | None:
    """So that no task is blamed for an engine that has stopped."""
    status, complaint = await call(*probe_of(engine)) if engine else (0, "")
    fix = "Start it again. The passes so far are kept."
    return VerifyError(f"{engine} stopped answering: {complaint.strip()}", fix) if status else None


async def _run_all(order: Order, answer: Answer, orders: int) -> None:
    waiting = enumerate((task, agent) for task in order.tasks for agent in AGENTS)

    async def work() -> None:
        for number, (task, agent) in waiting:
            trial = await run_trial(order, task, agent, number)
            answer((trial.error and await _engine_trouble(order.engine)) or trial)

    workers = [asyncio.create_task(work()) for _ in range(order.jobs)]
    loop = asyncio.get_running_loop()

    def stop() -> None:
        if order.engine:  # The janitor removes containers much faster than Harbor does.
            os._exit(_STOPPED)
        loop.remove_reader(orders)
        for worker in workers:
            worker.cancel()

    loop.add_reader(orders, stop)
    pending = set(workers)
    while pending:
        answer(None)
        done, pending = await asyncio.wait(pending, timeout=1)
        for worker in done:
            if not worker.cancelled():
                worker.result()
    await networks_of(order.engine).close()
