"""Giving the installer each row's task: the installed one if it is still right, or a new one."""

from fs_install import Entry, Transaction
from task_render import KEY_LENGTH, Row, Template, from_disk, on_disk
from taskmint._keys import Keys
from taskmint._manifest import Listing
from taskmint._receipt import Receipt, joined_names
lazy from taskmint._diff import Differ


class Tasks:
    """`through` is `out`, or what watches the entries on their way there.

    With `force`, no attachment's stamp is trusted, so each is read again.
    """

    def __init__(
        self,
        template: Template,
        keys: Keys,
        listing: Listing,
        out: Transaction,
        through: Transaction | Differ,
        force: bool,
    ) -> None:
        self._template, self._keys, self._listing, self._force = template, keys, listing, force
        self._out, self._through, self._installed_keys = out, through, out.installed.key_by_name

    def reuse_all(self) -> bool:
        """Want every installed entry again, if no input has changed and none was touched."""
        if self._out.installed.key_of_all != (key := self._keys.of_all):
            return False
        keys = self._installed_keys.values() if self._template.has_attachments else ()
        receipts = filter(None, map(Receipt.read, keys))
        return all(map(self._has_same_attachments, receipts)) and self._out.reuse_all(key)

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
        copies = () if has_same_copies else self._template.copies(receipt.variants)
        if not (entry := self._through.reuse(name, key, copies)):
            return False
        if not has_same_copies:
            stamp = receipt.attachments_stamp
            self._give_receipt(entry, row, receipt.harbor_name, stamp, receipt.names)
        else:
            self._listing.add(name, receipt.harbor_name, receipt.harbor_digest)
        self._template.claim_name(receipt.harbor_name, row)
        return True

    def render(self, row: Row) -> None:
        files, attachments = self._template.render(row), self._template.attachments
        stamp = str(attachments.stamp(attachments.asked_for)) if attachments.asked_for else ""
        names = joined_names(row.variants, attachments.asked_for)
        entry = self._through.put(on_disk(row.task_id), files)
        self._give_receipt(entry, row, self._listing.name_of(row), stamp, names)

    def _give_receipt(
        self, entry: Entry, row: Row, harbor_name: str, attachments_stamp: str, names: str
    ) -> None:
        digest = self._listing.digest_of(entry, harbor_name)
        self._listing.add(entry.name, harbor_name, digest)
        keys = (row.key, self._keys.of_copies)
        receipt = Receipt(*keys, harbor_name, digest, attachments_stamp, names)
        self._out.set_key(entry.name, receipt.key)

    def _has_same_attachments(self, receipt: Receipt) -> bool:
        if not receipt.attachments_stamp:
            return True
        stamp = 0 if self._force else self._template.attachments.stamp(receipt.attachments)
        return stamp != 0 and str(stamp) == receipt.attachments_stamp
