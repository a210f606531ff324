"""A worker process: runs pickled calls from standard input and answers on standard output."""

import gc
import os
import pickle
import sys
from collections.abc import Callable
from queue import SimpleQueue
from threading import Thread

from fs_install._system.closer import allow_enough_descriptors

type Call = tuple[Callable[..., object], tuple[object, ...]]


def _listen(calls: SimpleQueue[Call]) -> None:
    try:
        while True:
            calls.put(pickle.load(sys.stdin.buffer))
    finally:
        # The input ends when the parent does, even by `kill -9`. Stop at once, in mid-batch too.
        os._exit(0)


def serve(shared_root: int) -> None:
    gc.disable()  # Steps make next to no cycles.
    allow_enough_descriptors()
    # Processes that share an open folder would fight over its reference count at every call.
    root = os.open(".", os.O_RDONLY, dir_fd=shared_root)
    calls = SimpleQueue[Call]()
    Thread(target=_listen, args=(calls,), daemon=True).start()
    with open(sys.stdout.fileno(), "wb", closefd=False) as answers:
        while True:
            step, arguments = calls.get()
            try:
                answer = step(root, *arguments)
            except Exception as error:
                answer = error
            pickle.dump(answer, answers, pickle.HIGHEST_PROTOCOL)
            answers.flush()
