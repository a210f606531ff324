"""The staging folder, where new parts wait for their swap and old parts land."""

import os
import time
from contextlib import suppress
lazy from concurrent.futures import Future

from fs_install._record.paths import GITIGNORE, JOURNAL, RECORD, STAGING, STATE_FOLDER
from fs_install._record.state import StateFolder
from fs_install._stage.clean_up import CleanUp
from fs_install._system import calls
from fs_install._system.background import Background
from fs_install._system.delete import delete
from fs_install._system.permissions import share_like_root

# Each flush writes the same blocks of bookkeeping again, so many small ones only cost time.
_SECONDS_BETWEEN_FLUSHES = 0.1


class StagingArea:
    """Nothing is written until `open` is called."""

    def __init__(self, state: StateFolder) -> None:
        self.state, self.clean_up = state, CleanUp(state)
        self._root, self._is_open, self._made_state_folder = state.root, False, False
        self._flusher = Background(threads=1)
        self._early_flush: Future[None] | None = None
        self._next_flush = 0.0

    def open(self, *, is_large: bool = False) -> None:
        if self._is_open:
            return
        self._made_state_folder = not self.state.exists
        if self._made_state_folder:
            delete(self._root, STATE_FOLDER)
        else:
            self.clean_up.clear_staging_of_earlier_install()
        self._is_open = True  # From here on, a staging folder is our own.
        if self._made_state_folder:
            os.mkdir(STATE_FOLDER, dir_fd=self._root)
        share_like_root(self._root, STATE_FOLDER)
        os.mkdir(STAGING, dir_fd=self._root)
        share_like_root(self._root, STAGING)
        if is_large:
            calls.spread_children(self._root, STAGING)
        if not calls.kind_of(self._root, GITIGNORE):
            self.state.write_bytes(GITIGNORE, b"*\n")

    def close(self) -> None:
        """No worker may be running."""
        self._flusher.wait()
        if self._is_open:
            self._is_open = False
            with suppress(OSError):  # The next install clears what this one can't.
                if self.state.exists:
                    self.clean_up.clear_staging()
                if self._made_state_folder and not any(map(self.state.size_of, (RECORD, JOURNAL))):
                    delete(self._root, STATE_FOLDER)

    def flush_early(self) -> None:
        """Let the disk work on what is staged while more is being written."""
        is_idle = self._early_flush is None or self._early_flush.done()
        if is_idle and time.monotonic() >= self._next_flush:
            self._next_flush = time.monotonic() + _SECONDS_BETWEEN_FLUSHES
            self._early_flush = self._flusher.offer(calls.start_flushing, self._root)
