"""Make FOLDER equal to SOURCE, each entry in one step, without losing anyone's work."""

import argparse
import io
import os
import signal
import sys
from collections.abc import Iterator

from fs_install import ConflictError, InstallError, Report, mirror

_FAILED, _INTERRUPTED = 1, 130
_STATUSES = "Exit status: 0 when done, 1 if refused or failed, 2 for wrong usage."


def main() -> int:
    options = _options()
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        report = mirror(**vars(options))
    except InstallError as error:
        lines = [*f"error: {error}".split("\n"), *getattr(error, "__notes__", ())]
        print(*map(_shown, lines), sep="\n", file=sys.stderr)
        if isinstance(error, ConflictError):
            print("Nothing was changed. To discard them, add --force.", file=sys.stderr)
        return _FAILED
    except KeyboardInterrupt:
        return _INTERRUPTED
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)  # The work is done, so `| head` may end it.
    print(*_lines(report, options.dry_run), sep="\n")
    return 0


def _options() -> argparse.Namespace:
    parser = argparse.ArgumentParser("python -m fs_install", description=__doc__, epilog=_STATUSES)
    add = parser.add_argument
    add("source", metavar="SOURCE", help="the folder to copy from")
    add("folder", metavar="FOLDER", help="the folder to change; it is made if need be")
    add("-n", "--dry-run", action="store_true", help="list what would change, and write nothing")
    add("--force", action="store_true", help="discard edits, and all else that SOURCE lacks")
    add("--jobs", type=int, metavar="N", help="worker processes; by default one a core, up to 8")
    add("--timeout", type=float, metavar="SECONDS", help="the longest wait for each folder's lock")
    options = parser.parse_args()
    if options.jobs is not None and options.jobs < 1:
        parser.error("--jobs must be at least 1")
    if options.timeout is not None and not options.timeout >= 0:
        parser.error("--timeout must be at least 0")
    return options


def _lines(report: Report, dry_run: bool) -> Iterator[str]:
    changes = {"create": report.created, "update": report.updated, "remove": report.removed}
    if dry_run:
        yield from (f"{verb} {_shown(name)}" for verb, names in changes.items() for name in names)
    counts = [f"{len(n):,} to {v}" if dry_run else f"{len(n):,} {v}d" for v, n in changes.items()]
    yield ", ".join([*counts, f"{len(report.unchanged):,} unchanged"])
    yield from (f"An edit was saved as {_shown(path)}" for path in report.saved)
    yield from (f"An old version could not be deleted: {_shown(path)}" for path in report.leftovers)
    if report.not_atomic:
        yield f"This file system can't exchange, so {len(report.not_atomic):,} were briefly missing"


def _shown(path: str | os.PathLike[str]) -> str:
    """On one line, and with nothing that a terminal would act on."""
    return "".join(c if c.isprintable() else ascii(c)[1:-1] for c in os.fspath(path))


if __name__ == "__main__":
    sys.exit(main())
