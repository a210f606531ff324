"""The key that a task is installed with. No I/O."""

from collections.abc import Sequence
from typing import NamedTuple, Self


class Receipt(NamedTuple):
    """What a task was made from, and what would otherwise take a render to learn."""

    row_key: str
    copies_key: str
    harbor_name: str
    harbor_digest: str
    attachments_stamp: str
    names: str
    """The row's variants and attachments. It comes last, since it alone may hold spaces."""

    @classmethod
    def read(cls, key: str) -> Self | None:
        parts = key.split(" ", len(cls._fields) - 1)
        return cls._make(parts) if len(parts) == len(cls._fields) else None

    @property
    def key(self) -> str:
        return " ".join(self) if self.row_key else ""

    @property
    def variants(self) -> tuple[str, ...]:
        return tuple(filter(None, self.names.partition("\0")[0].split("/")))

    @property
    def attachments(self) -> list[str]:
        return self.names.split("\0")[1:]


def joined_names(variants: Sequence[str], attachments: Sequence[str]) -> str:
    """For `Receipt.names`. A variant is a folder's name, and an attachment has a path."""
    return "\0".join(["/".join(variants), *attachments])
