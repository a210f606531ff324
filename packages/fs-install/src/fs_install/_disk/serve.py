"""A worker process: runs pickled calls from standard input and answers on standard output."""

# The public modules around these three take as long to import as the interpreter to start.
import _pickle
import _queue
import _thread
import gc
import os
import sys
from collections.abc import Callable

Call = tuple[Callable[..., object], tuple[object, ...]]


def _listen(calls: _queue.SimpleQueue[Call]) -> None:
    try:
        while True:
            calls.put(_pickle.load(sys.stdin.buffer))
    finally:
        # The input ends when the parent does, even by `kill -9`. Stop at once, in mid-batch too.
        os._exit(0)


def serve(shared_root: int) -> None:
    gc.disable()  # Steps make no cycles.
    # Processes that share an open folder would fight over its reference count at every call.
    root = os.open(".", os.O_RDONLY, dir_fd=shared_root)
    calls = _queue.SimpleQueue[Call]()
    _thread.start_new_thread(_listen, (calls,))
    with open(sys.stdout.fileno(), "wb", closefd=False) as answers:
        while True:
            step, arguments = calls.get()
            try:
                answer = step(root, *arguments)
            except Exception as error:
                answer = error
            _pickle.dump(answer, answers, -1)
            answers.flush()
