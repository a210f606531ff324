"""One trial, by Harbor's own code, in the environment that suits the task."""

import asyncio
import os
import shutil
import tempfile
from contextlib import suppress
from pathlib import Path
from typing import Any

from harbor.agents.installed.base import NonZeroAgentExitCodeError
from harbor.models.environment_type import EnvironmentType
from harbor.models.trial.config import AgentConfig, EnvironmentConfig, TaskConfig, TrialConfig
from harbor.trial.hooks import TrialEvent, TrialHookEvent
from harbor.trial.trial import Trial as HarborTrial

from harbor_names import COMPOSE_FILE
from task_verify._harbor.contained import CONTAINED
from task_verify._harbor.fast.environment import FastEnvironment
from task_verify._harbor.fast.unfit import reasons_to_give_up
from task_verify._messages import Agent, Order, Trial
from task_verify._needs.task import build_contexts


async def run_trial(order: Order, task: str, agent: Agent, number: int) -> Trial:
    folder = Path(order.logs, os.path.basename(order.tasks[task]), f"{agent}-{order.mark}-{number}")
    source = order.tasks[task]
    if not order.env:
        fast = _import_path(FastEnvironment)
        environment = EnvironmentConfig(import_path=fast, kwargs={"engine": order.engine})
        with reasons_to_give_up() as reasons:
            trial = await _run(task, agent, source, folder, environment)
        if not reasons:
            return trial
        shutil.rmtree(folder, ignore_errors=True)
    if not order.engine:
        remote = EnvironmentConfig(type=EnvironmentType(order.env))
        return await _run(task, agent, source, folder, remote)
    environment = EnvironmentConfig(import_path=_import_path(CONTAINED[order.engine]))
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        # A Compose file may mount a part of its task, and the dataset is not to be written to.
        if any(os.path.exists(f"{context}/{COMPOSE_FILE}") for context in build_contexts(source)):
            copy = f"{scratch}/{os.path.basename(source)}"
            source = await asyncio.to_thread(shutil.copytree, source, copy, symlinks=True)
        return await _run(task, agent, source, folder, environment)


async def _run(
    task: str, agent: Agent, source: str, folder: Path, environment: EnvironmentConfig
) -> Trial:
    config = TrialConfig(
        task=TaskConfig(path=Path(source)),
        trials_dir=folder.parent,
        trial_name=folder.name,
        agent=AgentConfig(name=agent),
        environment=environment,
    )
    try:
        trial = await HarborTrial.create(config)
        _overlook_exit_status(trial)
        is_fast = _give_background_processes_time(trial)
        result = await trial.run()
    except Exception as error:
        return Trial(
            task, agent, str(folder), {}, type(error).__name__, str(error), has_started=False
        )
    rewards = dict((result.verifier_result and result.verifier_result.rewards) or {})
    errors = [(e.exception_type, e.exception_message) for e in result.recorded_exceptions()]
    kind, message = errors[0] if errors else ("", "")
    return Trial(task, agent, str(folder), rewards, kind, message, is_fast)


def _overlook_exit_status(trial: HarborTrial) -> None:
    """The reward alone judges a solution.

    Harbor 0.32 grades one that exits with an error, but records that as the trial's one exception.
    It would hide any later one, such as the test's timeout.
    """
    run = trial.agent.run

    async def run_to_any_end(*arguments: Any, **options: Any) -> None:
        with suppress(NonZeroAgentExitCodeError):
            await run(*arguments, **options)

    trial.agent.run = run_to_any_end


def _give_background_processes_time(trial: HarborTrial) -> bool:
    """Gives whether the environment is the fast one. Others are slow enough as they are."""
    if not isinstance(environment := trial.agent_environment, FastEnvironment):
        return False

    async def pause(_: TrialHookEvent) -> None:
        await environment.pause_for_new_processes()

    trial.add_hook(TrialEvent.AGENT_START, pause)
    trial.add_hook(TrialEvent.AGENT_END, pause)
    return True


def _import_path(kind: type) -> str:
    return f"{kind.__module__}:{kind.__name__}"
