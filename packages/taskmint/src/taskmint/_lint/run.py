"""`lint`: the loop over the rows."""

from collections.abc import Callable, Iterator
from functools import lru_cache
from importlib.util import find_spec

from fs_install import Progress
from task_render import File, ParameterizedError, Problem, Problems, Row
from taskmint._lint.ignore_files import ignore_findings
from taskmint._lint.instructions import instruction_findings
from taskmint._lint.layout import missing_environment, missing_files
from taskmint._lint.rewards import names_reward, reward_findings
from taskmint._lint.scripts import script_findings
from taskmint._lint.task import Finding, RenderedTask
from taskmint._recipe import Recipe
from taskmint._report import LintReport, OnProgress
lazy from taskmint._lint.harbor.ask import Harbor

_TASKS_PER_UPDATE = 256


def lint(make_recipe: Callable[[], Recipe], progress: OnProgress | None) -> LintReport:
    warnings, count = Problems(), 0
    harbor = _installed_harbor(warnings)
    try:
        recipe = make_recipe()
        for count, _ in enumerate(_checked_rows(recipe, harbor, warnings), 1):
            if progress and count % _TASKS_PER_UPDATE == 0:
                progress(Progress("staging", count, recipe.reader.estimate()))
        errors = tuple(recipe.problems.all())
    except ParameterizedError as error:
        errors = error.problems
    finally:
        if harbor:
            harbor.close()
    return LintReport(errors, count, harbor is not None, tuple(warnings.all()))


def _installed_harbor(warnings: Problems) -> Harbor | None:
    if not find_spec("harbor"):
        return None
    try:
        return Harbor()  # This is what imports it.
    except ImportError as error:
        message = f"Harbor is installed, but lint can't use it: {error}."
        fix = "Upgrade taskmint, or install harbor==0.32.*."
        warnings.add(ParameterizedError(Problem(message, "", fix=fix)))
        return None


def _checked_rows(recipe: Recipe, harbor: Harbor | None, warnings: Problems) -> Iterator[Row]:
    """Those that can be rendered. The errors go to the recipe's problems."""
    template, errors, names = recipe.load_template(), recipe.problems, set[str | None]()
    has_reward = lru_cache(maxsize=256)(names_reward)  # For this run only: files may be edited.

    def tell(findings: list[Finding], row: Row | None = None) -> None:
        for problems, is_error in ((errors, True), (warnings, False)):
            # By cause, so that a row counts once for what it has twice.
            if faults := {f.fault.cause: f.fault for f in findings if f.is_error is is_error}:
                problems.add(ParameterizedError(*faults.values()), row)

    for row in recipe.rows():
        try:
            if (task := RenderedTask.of(template, row)) is None:
                continue
            yield row
            if not names:
                errors.add(ParameterizedError(*template.forgotten_marks(row)))
            names.add(task.name)
            errors.add(ParameterizedError(*template.unnamed_leaks(row)), row)
            tell(_findings(task, harbor, has_reward), row)
        except ParameterizedError as error:
            errors.add(error, row)
    if harbor:
        # Rows that were not chosen, or failed, may have any name.
        is_complete = not (recipe.reader.is_partial or errors)
        tell(harbor.manifest_findings(template, names if is_complete else None))


def _findings(
    task: RenderedTask, harbor: Harbor | None, has_reward: Callable[[File], bool]
) -> list[Finding]:
    own = [
        *ignore_findings(task),
        *missing_environment(task),
        *instruction_findings(task, harbor.strip_canary if harbor else None),
        *script_findings(task),
    ]
    faulty = {finding.path for finding in own if finding.is_error}
    own += [finding for finding in reward_findings(task, has_reward) if finding.path not in faulty]
    layout = harbor.findings(task) if harbor else missing_files(task)
    return own + [f for f in layout if not (f.is_error and f.path in faulty)]
