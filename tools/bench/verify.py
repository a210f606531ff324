"""Time `taskmint verify` beside `harbor run` with both agents, and beside bare `docker run`.

Usage: tools/with-docker python tools/bench/verify.py
The tasks are the GSM8K example's, so a trial has one container for the agent and one for the test.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import taskmint

TEMPLATE = Path(__file__).parents[2] / "docs/examples/gsm8k/template"
CONTAINERS_PER_TASK = 4
HARBORS_DEFAULT_JOBS = 4


def dataset(folder: Path, tasks: int) -> Path:
    rows = [{"question": f"What is {n} + 1?", "answer": f"#### {n + 1}"} for n in range(tasks)]
    taskmint.render(TEMPLATE, folder, rows=rows)
    return folder


def seconds(*command: str | Path, text: str = "") -> float:
    start = time.perf_counter()
    subprocess.run(command, check=True, input=text.encode(), stdout=subprocess.DEVNULL)
    return time.perf_counter() - start


def harbor(scratch: Path, tasks: int, jobs: int) -> float:
    folder, total = dataset(scratch / f"harbor-{jobs}", tasks), 0.0
    for agent, reward in {"oracle": 1, "nop": 0}.items():
        logs = scratch / f"{agent}-{jobs}"
        options = ["-p", str(folder), "-a", agent, "-n", str(jobs), "-o", str(logs), "--quiet"]
        total += seconds(Path(sys.executable).with_name("harbor"), "run", *options)
        results = [json.loads(path.read_text()) for path in logs.glob("*/*/result.json")]
        if errors := [r["exception_info"] for r in results if r["exception_info"]]:
            sys.exit(f"a trial of Harbor's failed: {errors[0]['exception_message']}")
        assert [r["verifier_result"]["rewards"]["reward"] for r in results] == [reward] * tasks
    return total / tasks


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tasks", type=int, default=64, help="for verify")
    # Harbor makes a network for each trial, and Docker has addresses for about 30.
    parser.add_argument("--harbor-jobs", type=int, nargs="*", default=[16, 28])
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        scratch, tasks = Path(name), arguments.tasks
        os.environ.update(XDG_CACHE_HOME=name, HARBOR_TELEMETRY="0")
        command = [sys.executable, "-m", "taskmint", "verify", "--quiet"]
        ours = seconds(*command, dataset(scratch / "ours", tasks)) / tasks

        def show(label: str, per_task: float) -> None:
            print(f"| {label} | {per_task:.2f} | {per_task / ours:.1f} |", flush=True)

        print("| both trials of a task | seconds | times verify's |\n|---|---|---|")
        show(f"`taskmint verify`, {tasks} tasks", ours)
        bare = ["xargs", "-P4", "-I{}", "docker", "run", "--rm", "python:3.12-slim", "true"]
        show("4 bare `docker run`", seconds(*bare, text="x\n" * 16 * CONTAINERS_PER_TASK) / 16)
        for jobs in (HARBORS_DEFAULT_JOBS, *arguments.harbor_jobs):
            count = max(jobs, 12)  # Whole rounds, so that none of its workers is idle.
            show(f"`harbor run`, {count} tasks, {jobs} at a time", harbor(scratch, count, jobs))


if __name__ == "__main__":
    main()
