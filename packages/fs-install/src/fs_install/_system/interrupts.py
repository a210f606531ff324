"""Keeping Ctrl-C and SIGTERM out of work that should not stop half way."""

import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def deferred(number: signal.Signals) -> Iterator[None]:
    """Hold this signal back until the block ends. Only the main thread can."""
    previous = signal.getsignal(number)
    if threading.current_thread() is not threading.main_thread() or previous is None:
        yield
        return
    caught: list[int] = []
    signal.signal(number, lambda *_: caught.append(number))
    try:
        yield
    finally:
        signal.signal(number, previous)
        if caught:
            signal.raise_signal(number)
