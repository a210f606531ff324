"""Everything that the command prints. Results go to standard output, the rest to standard error."""

import os
import sys
import time
from threading import RLock
from typing import Any

lazy from tqdm import tqdm

from fs_install import Progress
from task_render import printable

_COLOURS = {"error": "1;31", "note": "1;33", "done": "1;32"}
_LABELS = {"staging": "Rendering", "flushing": "Flushing to disk", "swapping": "Installing"}
_SECONDS_BEFORE_BAR = 0.5
_STANDARD_OUTPUT, _STANDARD_ERROR = 1, 2


class Console:
    def __init__(self, *, quiet: bool) -> None:
        self._quiet, self._started = quiet, time.monotonic()
        self._said_waiting = False
        self._bar: Any = None
        self._phase = ""

    @property
    def elapsed(self) -> str:
        return f"{time.monotonic() - self._started:.2f} s"

    def error(self, message: str) -> None:
        self._say(f"{_painted('error:', 'error')} {printable(message)}")

    def note(self, message: str, *, even_if_quiet: bool = False) -> None:
        if even_if_quiet or not self._quiet:
            self._say(f"{_painted('note:', 'note')} {printable(message)}")

    def summary(self, verb: str, rest: str, kind: str = "done") -> None:
        if not self._quiet:
            self._say(f"{_painted(verb, kind)} {printable(rest)}")

    def result(self, data: bytes) -> None:
        """Exact bytes for a pipe or a file; for a terminal, nothing that could steer it."""
        self.close()
        if os.isatty(_STANDARD_OUTPUT):
            data = printable(data.decode(errors="backslashreplace")).encode()
        view = memoryview(data)
        try:
            while view:
                view = view[os.write(_STANDARD_OUTPUT, view) :]
        except OSError as error:
            error.filename = "standard output"
            raise

    def progress(self, update: Progress) -> None:
        if update.phase == "waiting":
            if not self._said_waiting:
                self.note("waiting for another process that is using the output")
            self._said_waiting = True
        else:
            shape = "{desc}" if update.phase == "flushing" else None
            self.bar(_LABELS[update.phase], update.done, update.total, bar_format=shape)

    def bar(self, label: str, done: int, total: int | None, remark: str = "", **style: Any) -> None:
        """Shown only to someone who watches, and only once there is something to wait for."""
        if (
            self._quiet
            or time.monotonic() - self._started < _SECONDS_BEFORE_BAR
            or not _is_watched()
        ):
            return
        if label != self._phase:
            self.close()
            tqdm.set_lock(RLock())  # Its own is a semaphore, which is reported as leaked at exit.
            self._phase, style = (
                label,
                style | {"unit": " tasks", "leave": False, "postfix": remark},
            )
            self._bar = tqdm(desc=label, total=total, initial=done, **style)
        self._bar.total = total
        self._bar.set_postfix_str(remark, refresh=False)
        self._bar.update(done - self._bar.n)

    def close(self) -> None:
        if self._bar is not None:
            self._bar.close()
        self._bar, self._phase = None, ""

    def _say(self, line: str) -> None:
        self.close()
        if sys.stderr:  # It is None if the caller closed it.
            print(line, file=sys.stderr, flush=True)


def occupy_closed_streams() -> None:
    """Or the next file to be opened would get a stream's number, and be read or written as it."""
    # Each is opened the wrong way round, so that using it still fails.
    for number, flags in enumerate((os.O_WRONLY, os.O_RDONLY, os.O_RDONLY)):
        try:
            os.fstat(number)
        except OSError:
            os.set_inheritable(os.open(os.devnull, flags), True)


def _is_watched() -> bool:
    return os.isatty(_STANDARD_ERROR) and os.environ.get("TERM") != "dumb"


def _painted(text: str, kind: str) -> str:
    if os.environ.get("NO_COLOR") or not _is_watched():
        return text
    return f"\x1b[{_COLOURS[kind]}m{text}\x1b[0m"


def as_utf8(text: str) -> str:
    """An argument or a path as UTF-8 in any locale. Other bytes stay as the locale reads them."""
    try:
        return os.fsencode(text).decode()
    except UnicodeError:
        return text


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
