"""A worker process: runs pickled calls from standard input and answers on standard output."""

import os
import pickle
import sys
from _thread import start_new_thread
from queue import SimpleQueue
from typing import Any


def _listen(calls: SimpleQueue[Any]) -> None:
    try:
        while True:
            calls.put(pickle.load(sys.stdin.buffer))
    finally:
        # The input ends when the parent does, even by `kill -9`. Stop at once, in mid-batch too.
        os._exit(0)


def serve() -> None:
    calls: SimpleQueue[Any] = SimpleQueue()
    start_new_thread(_listen, (calls,))
    with open(sys.stdout.fileno(), "wb", closefd=False) as answers:
        while True:
            function, arguments = calls.get()
            try:
                answer = function(*arguments)
            except Exception as error:
                answer = error
            pickle.dump(answer, answers, pickle.HIGHEST_PROTOCOL)
            answers.flush()
