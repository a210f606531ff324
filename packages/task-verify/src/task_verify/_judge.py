"""Whether a task may run, whether its trials prove it, and what to do if not. No I/O."""

from collections.abc import Collection, Mapping

from task_verify._messages import Trial
from task_verify._needs.record import Needs
from task_verify._report import Failure

_NO_REWARD = (
    "the test gave no reward",
    "Have tests/test.sh write a number to /logs/verifier/reward.txt, however the checks end.",
)
_AGENT_TIMEOUT = (
    "the solution ran out of time",
    "Raise timeout_sec under [agent], or use fewer --jobs.",
)
_BUILD = ("the image failed to build", "Correct the Dockerfile.")
_BY_ERROR = {
    "AgentTimeoutError": _AGENT_TIMEOUT,
    "EnvironmentStartTimeoutError": (
        "the container was not built and started in time",
        "Raise build_timeout_sec under [environment], or use fewer --jobs.",
    ),
    "HealthcheckError": ("the health check failed", "Correct it, or what it waits for."),
    "ImageNotFoundError": ("the image could not be pulled", "Correct docker_image, or log in."),
    "RewardFileEmptyError": _NO_REWARD,
    "RewardFileNotFoundError": _NO_REWARD,
    "SandboxBuildFailedError": _BUILD,
    "VerifierOutputParseError": (
        "the reward is not a number",
        "Write one number to reward.txt, or an object of numbers to reward.json.",
    ),
    "VerifierTimeoutError": (
        "the test ran out of time",
        "Raise timeout_sec under [verifier], or use fewer --jobs.",
    ),
}
# For these Harbor has no exception of its own.
_NO_SOLUTION = ("there is no solution", "Add solution/solve.sh.")
_NO_BASH = (
    "the image has no bash",
    "Install it in the Dockerfile. Harbor runs everything with it.",
)
_BY_MESSAGE = {
    "solution script": _NO_SOLUTION,
    "command timed out after": ("a command ran out of time", "Raise its timeout_sec."),
    '"bash": executable file not found': _NO_BASH,
    "`bash` not found": _NO_BASH,
    "range of cpus is from": (
        "the task asks for more cores than the engine has",
        "Lower cpus under [environment], or run it elsewhere with --env.",
    ),
    " build. return code:": _BUILD,
    "setup.sh exited with code": ("a step's setup.sh failed", "Correct it."),
}


def unreadable(task: str, reason: str) -> Failure:
    fix = "Correct it, since Harbor would skip the task without a word."
    return Failure(task, "", "Harbor can't load the task", fix, log_end=reason)


def refusal(
    task: str, needs: Needs, passed: Collection[str], visible: Collection[str], may_mount: bool
) -> Failure | None:
    """Why the task must not run. `visible` are the variables that Harbor's process has."""
    names = sorted(
        name
        for name, has_default in needs.variables.items()
        if name not in passed and (name in visible or not has_default)
    )
    if names:
        fix = f"If it may read that, add {' '.join(f'--pass-env {name}' for name in names)}."
        return Failure(task, "", f"the task asks for the host's {', '.join(names)}", fix)
    if needs.host_paths and not may_mount:
        fix = "Move that into the task, or allow it by naming Harbor's environment: --env docker."
        return Failure(task, "", f"the task takes the host's {needs.host_paths[0]}", fix)
    return None


def failure(trial: Trial) -> Failure | None:
    if not trial.has_started:
        return Failure(trial.task, trial.agent, "Harbor refused the task", "Correct what it names.")
    if trial.error:
        return Failure(trial.task, trial.agent, *_explained(trial))
    if (reward := _reward(trial.rewards)) is None:
        return Failure(trial.task, trial.agent, *_NO_REWARD)
    if trial.agent == "oracle" and reward != 1:
        fix = "Correct the solution, the test or the row. The log shows what they printed."
        return Failure(trial.task, trial.agent, f"the solution earned {reward:.15g}, not 1", fix)
    if trial.agent == "nop" and reward >= 1:
        fix = "Have the test check the agent's work, and keep the answer out of the image."
        return Failure(trial.task, trial.agent, f"doing nothing earned {reward:g}", fix)
    return None


def _explained(trial: Trial) -> tuple[str, str]:
    message = trial.message.lower()
    by_message = (explained for words, explained in _BY_MESSAGE.items() if words in message)
    other = f"Harbor stopped with {trial.error}", "The log has its message."
    return _BY_ERROR.get(trial.error) or next(by_message, other)


def _reward(rewards: Mapping[str, float]) -> float | None:
    """Of several, the one that Harbor reports by default. Without that one, each must be earned."""
    return rewards.get("reward", min(rewards.values(), default=None))
