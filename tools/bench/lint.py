"""Time `taskmint lint` beside `harbor lint`. Run it with a Python that has both installed."""

import json
import os
import resource
import subprocess
import time
from pathlib import Path

from measure import PYTHON, TASKMINT, awkward_rows, main, show, template, timed, write_rows

ROWS, BAD_ROW = 10_000, 7_777
HARBOR = str(Path(PYTHON).with_name("harbor"))
VERIFIER = '[verifier]\nenvironment_mode = "separate"\n'
TEST = (
    "#!/bin/bash\ncmp /app/answer.txt /tests/expected.txt && echo 1 > /logs/verifier/reward.txt\n"
)


def usual(scratch: Path) -> None:
    """The instruction, the expected answer and the solution differ by row."""
    files = {"task.toml": f'[task]\nname = "a/b"\n{VERIFIER}', "tests/test.sh": TEST}
    files["instruction.template.md"] = "{{ question }}\n"
    compare("usual", template(scratch / "t", 0, {**files}), {"question": ""})


def all_by_row(scratch: Path) -> None:
    """So do task.toml, the Dockerfile and the test script."""
    config = '[task]\nname = "a/b"\ndescription = "{{ question }}"\n'
    files = {
        "task.template.toml": config + VERIFIER + "timeout_sec = {{ row_number }}\n",
        "environment/Dockerfile.template": "FROM a:{{ task_id }}\nRUN pip install {{ package }}\n",
        "tests/test.template.sh": TEST + 'echo "{{ answer }}"\n',
    }
    folder = template(scratch / "t", 0, {**files})
    for name in ("task.toml", "environment/Dockerfile", "tests/test.sh"):
        (folder / name).unlink()
    compare("all by row", folder, {"package": "unpinned"})


def compare(case: str, folder: Path, bad: dict[str, str]) -> None:
    """Both must find the one row with the `bad` fields, and nothing else."""
    folder = folder.resolve()
    rows = [row | {"package": f"p=={n}"} for n, row in enumerate(awkward_rows(ROWS))]
    rows[BAD_ROW] |= bad
    write_rows(folder / "tasks.jsonl", rows)
    timed(TASKMINT, "render", folder, output := folder.with_name("out"))
    ours, our_seconds, our_cpu = run(output, TASKMINT, "lint", "--json", str(folder))
    ids = [row["task_id"] for row in rows]
    theirs, seconds, cpu = run(output, HARBOR, "lint", "--json", *ids)
    report = json.loads(ours)
    found = [(item["task_id"], item["count"]) for item in report["errors"] + report["warnings"]]
    assert found == [(ids[BAD_ROW], 1)], found
    assert [f"/{ids[BAD_ROW]}/" in item["path"] for item in json.loads(theirs)] == [True], theirs
    show(
        case,
        f"{seconds:.1f} ({cpu:.1f})",
        f"{our_seconds:.2f} ({our_cpu:.2f})",
        f"{seconds / our_seconds:.0f} ({cpu / our_cpu:.0f})",
    )


def run(folder: Path, *command: str) -> tuple[bytes, float, float]:
    """What it prints, and its seconds on the clock and on a CPU."""
    environment = os.environ | {"HARBOR_TELEMETRY": "0"}
    start, cpu = time.perf_counter(), cpu_seconds()
    done = subprocess.run(command, cwd=folder, env=environment, capture_output=True)
    return done.stdout, time.perf_counter() - start, cpu_seconds() - cpu


def cpu_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


if __name__ == "__main__":
    show(f"{ROWS:,} tasks", "harbor lint, s (CPU)", "taskmint lint, s (CPU)", "times faster (CPU)")
    main(__doc__, usual, all_by_row)
