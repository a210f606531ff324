"""A task as it is before it runs, and the key under which its pass is remembered."""

from collections.abc import Collection, Iterable
from contextlib import suppress
from hashlib import sha256

import attrs

from task_verify._host import Host
from task_verify._needs.record import Needs
from task_verify._needs.task import needs_of
from task_verify._snapshot import content_of, stamp_of

_RULES = 1
"""Raise it when a task that passed could now fail."""


@attrs.frozen
class Candidate:
    folder: str
    stamp: int
    content: str
    needs: Needs

    @classmethod
    def read(cls, folder: str) -> Candidate:
        return cls(folder, stamp_of(folder), content_of(folder), needs_of(folder))

    def can_be_remembered(self) -> bool:
        """Not if it has changed since it was read, nor if one of its images is unknown."""
        if any("$" in name for name in self.needs.images):
            return False
        # The stamp tells of an edit that was undone. Only the content tells of one that kept the
        # file's size and time, as `cp -p` may.
        with suppress(OSError):
            return stamp_of(self.folder) == self.stamp and content_of(self.folder) == self.content
        return False


class Keys:
    def __init__(
        self, host: Host, env: str, passed: Collection[str], candidates: Iterable[Candidate]
    ) -> None:
        self._host, self._passed = host, passed
        self._common = (_RULES, host.harbor_version, host.engine, env)
        names = {
            name for candidate in candidates for name in candidate.needs.images if "$" not in name
        }
        self._images = host.image_ids(sorted(names))
        self._missing = names - self._images.keys()

    def of(self, candidate: Candidate) -> str:
        needs = candidate.needs
        images = [(name, self._images.get(name)) for name in sorted(needs.images)]
        asked = [(n, self._host.variables[n]) for n in sorted(needs.variables) if n in self._passed]
        return sha256(ascii((self._common, candidate.content, images, asked)).encode()).hexdigest()

    def after_run(self, candidate: Candidate) -> str:
        """With the images that the run has pulled."""
        self._images |= self._host.image_ids(sorted(candidate.needs.images & self._missing))
        self._missing -= candidate.needs.images
        return self.of(candidate)
