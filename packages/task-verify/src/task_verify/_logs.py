"""One log for a failed trial, joined from the files that Harbor leaves."""

import os
import shutil
from pathlib import Path

import attrs

from task_verify._messages import Trial
from task_verify._report import Failure

_OUTPUTS = {"agent/oracle.txt": "the solution", "verifier/test-stdout.txt": "the test"}
_LINES_AT_THE_END = 6
_BYTES_AT_THE_END = 1_500


def with_log(failure: Failure, trial: Trial) -> Failure:
    top, ends = Path(trial.folder), []
    top.mkdir(parents=True, exist_ok=True)
    steps = sorted(top.glob("steps/*"), key=os.path.getctime)
    with open(top / "verify.log", "xb") as log:
        for path, who in [(f / name, who) for f in (top, *steps) for name, who in _OUTPUTS.items()]:
            if path.is_symlink() or not path.is_file() or not (size := path.stat().st_size):
                continue
            step = "" if path.parents[1] == top else f" of {path.parents[1].name}"
            with path.open("rb") as output:
                log.write(f"==> {who}{step} printed\n".encode(errors="replace"))
                shutil.copyfileobj(output, log)
                output.seek(max(0, size - _BYTES_AT_THE_END))
                ends.append(_end(f"{who}{step} printed", output.read().decode(errors="replace")))
        if trial.message:
            log.write(f"==> Harbor said\n{trial.message}\n".encode(errors="replace"))
            ends.append(_end("Harbor said", trial.message[-_BYTES_AT_THE_END:]))
        log.write(f"==> {failure.cause}\n".encode(errors="replace"))
    return attrs.evolve(failure, log=log.name, log_end="\n".join(ends[-3:]))


def _end(title: str, text: str) -> str:
    lines = [line for line in text.splitlines() if line.strip()][-_LINES_AT_THE_END:]
    return "\n  ".join([f"{title}:", *lines])
