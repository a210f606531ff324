"""The basic layout: an environment, an instruction and a verifier."""

from collections.abc import Iterator

from harbor_names import COMPOSE_FILE
from task_render import from_disk
from taskmint._lint.task import GYM_VERIFIER, Finding, RenderedTask, table

_BUILD_FILES = ("Dockerfile", COMPOSE_FILE, "singularity-compose.yaml")
_VERIFIERS = ("test.sh", "test.bat", *_BUILD_FILES)


def missing_environment(task: RenderedTask) -> Iterator[Finding]:
    """Harbor's loader takes any folder for one, and the trial then fails."""
    has_image = table(task.settings, "environment").get("docker_image")
    if not (has_image or any(task.has(f"environment/{name}") for name in _BUILD_FILES)):
        fix = "Add environment/Dockerfile, or set docker_image under [environment]."
        yield task.finding("environment", "Harbor has no environment to run the task in.", fix)


def missing_files(task: RenderedTask) -> Iterator[Finding]:
    """For where Harbor can't be asked. Whatever could be a verifier passes for one."""
    for prefix, step in task.steps.items():
        if not task.has(path := f"{prefix}instruction.md"):
            fix = f"Add {from_disk(prefix)}instruction.template.md."
            yield task.finding(path, "Harbor would skip a task with no instruction.", fix)
        files = [f"{start}tests/{name}" for start in (prefix, "") for name in _VERIFIERS]
        images = [table(t, "verifier", "environment") for t in (step, task.settings)]
        has_image = any(image.get("docker_image") for image in images)
        if not (has_image or any(map(task.has, [*files, GYM_VERIFIER]))):
            fix = f"Add {from_disk(files[0])}."
            yield task.finding(files[0], "Harbor would skip a task with no test script.", fix)
