"""Giving the installer each row's task: the installed one if it is still right, or a new one."""

from typing import NamedTuple, Self

from fs_install import Entry, Transaction
from task_render import KEY_LENGTH, Row, Template, from_disk, on_disk
from taskmint._diff import Differ
from taskmint._keys import Keys
from taskmint._manifest import Listing


class Receipt(NamedTuple):
    """What a task was made from, and what would take a render to learn. It is the task's key."""

    row_key: str
    copies_key: str
    variants: str
    """Joined by slashes."""
    harbor_name: str
    harbor_digest: str
    stamp: str
    """That of `attachments`. It is "0" if there can be none, which never counts as the same."""
    attachments: str
    """Their references, joined by NULs."""

    @classmethod
    def read(cls, key: str) -> Self | None:
        parts = key.split("\0", len(cls._fields) - 1)
        return cls._make(parts) if len(parts) == len(cls._fields) else None

    @property
    def key(self) -> str:
        return "\0".join(self) if self.row_key else ""


class Tasks:
    """`through` is `out`, or what watches the entries on their way there."""

    def __init__(
        self,
        template: Template,
        keys: Keys,
        listing: Listing,
        out: Transaction,
        through: Transaction | Differ,
    ) -> None:
        self._template, self._keys, self._listing = template, keys, listing
        self._out, self._through, self._installed_keys = out, through, out.installed.key_by_name

    def reuse_all(self) -> bool:
        """Want every installed entry again, if no input has changed and none was touched."""
        if self._out.installed.key_of_all != self._keys.of_all:
            return False
        keys = self._installed_keys.values() if self._template.has_attachments else ()
        receipts = filter(None, map(Receipt.read, keys))
        return all(map(self._has_same_attachments, receipts)) and self._out.reuse_all(
            self._keys.of_all
        )

    def ids_by_row_key(self) -> dict[str, str]:
        """Those of the installed tasks."""
        return {k[:KEY_LENGTH]: from_disk(name) for name, k in self._installed_keys.items() if k}

    def reuse(self, row: Row) -> bool:
        """Want the row's installed task again, if rendering it would give the same."""
        name = on_disk(row.task_id)
        receipt = Receipt.read(key := self._installed_keys.get(name, ""))
        if not (receipt and receipt.row_key == row.key and self._has_same_attachments(receipt)):
            return False
        has_same_copies = receipt.copies_key == self._keys.of_copies
        variants = () if has_same_copies else tuple(filter(None, receipt.variants.split("/")))
        copies = () if has_same_copies else self._template.copies(variants)
        if not (entry := self._through.reuse(name, key, copies)):
            return False
        self._template.claim_name(receipt.harbor_name, row)
        if has_same_copies:
            self._listing.add(name, receipt.harbor_name, receipt.harbor_digest)
        else:
            self._add(entry, row.key, receipt.variants, receipt.harbor_name, *receipt[-2:])
        return True

    def render(self, row: Row) -> None:
        template = self._template
        files, attached = template.render(row), template.attachments.asked_for
        stamp = str(template.attachments.stamp(attached)) if attached else ""
        entry = self._through.put(on_disk(row.task_id), files)
        harbor_name = self._listing.name_of(row)
        self._add(entry, row.key, "/".join(row.variants), harbor_name, stamp, "\0".join(attached))

    def _add(
        self, entry: Entry, row_key: str, variants: str, name: str, stamp: str, attachments: str
    ) -> None:
        """List the entry under its Harbor `name`, and give it its receipt."""
        digest = self._listing.digest_of(entry, name)
        self._listing.add(entry.name, name, digest)
        receipt = Receipt(row_key, self._keys.of_copies, variants, name, digest, stamp, attachments)
        self._out.set_key(entry.name, receipt.key)

    def _has_same_attachments(self, receipt: Receipt) -> bool:
        if not receipt.attachments:
            return True
        stamp = self._template.attachments.stamp(receipt.attachments.split("\0"))
        return bool(stamp) and str(stamp) == receipt.stamp
