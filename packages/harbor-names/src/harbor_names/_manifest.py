"""Listing tasks and files in a `dataset.toml`, keeping what its author wrote."""

from collections.abc import Mapping
from typing import Self

import attrs
lazy import tomlkit
lazy from tomlkit.items import Array

from harbor_names._errors import NamingError
from harbor_names._toml import load_toml

# Each array of the manifest, and the key that identifies an entry in it.
_IDENTITY = {"tasks": "name", "files": "path"}


@attrs.frozen
class Manifest:
    """The text of a `dataset.toml` that has a `[dataset]` table."""

    _text: str
    _authored: tuple[str, ...]

    @classmethod
    def parse(cls, text: str) -> Self | None:
        """None if there is no `[dataset]` table. Raises `NamingError`."""
        document = load_toml(text)
        if not isinstance(document.get("dataset"), dict):
            return None
        authored = tuple(array for array in _IDENTITY if array in document)
        for array in authored:
            entries, key = document[array], _IDENTITY[array]
            if not isinstance(entries, list) or not all(
                isinstance(entry, dict) and isinstance(entry.get(key), str) for entry in entries
            ):
                raise NamingError(repr(array), f"must be [[{array}]] tables, each with a {key}.")
        return cls(text, authored)

    def listing(self, tasks: Mapping[str, str], files: Mapping[str, str]) -> str:
        """The text with these Harbor names and plain file names, mapped to digests, listed."""
        unlisted = {"tasks": tasks, "files": files}
        text = self._update_authored(unlisted) if self._authored else self._text
        if not any(unlisted.values()):
            return text
        end = "\r\n" if "\r\n" in text else "\n"
        # A list of the pieces would take more than twice the memory.
        listed = bytearray((text if text.endswith("\n") else text + end).encode())
        for array, key in _IDENTITY.items():
            for identity in sorted(digests := unlisted[array]):
                table = f'\n[[{array}]]\n{key} = "{identity}"\ndigest = "{digests[identity]}"\n'
                listed += table.replace("\n", end).encode()
        return listed.decode()

    def _update_authored(self, unlisted: dict[str, Mapping[str, str]]) -> str:
        """Update the author's entries in place, and take what is now listed out of `unlisted`."""
        document = tomlkit.parse(self._text)
        for array in self._authored:
            entries, key, digests = document[array], _IDENTITY[array], dict(unlisted[array])
            unlisted[array] = digests
            assert isinstance(entries, list)
            listed = [entry for entry in entries if entry[key] in digests]
            for entry in listed:
                entry["digest"] = digests[entry[key]]
            for entry in listed:
                digests.pop(entry[key], None)
            if isinstance(entries, Array) and digests:
                # TOML doesn't let [[tables]] extend an inline array, so that array grows itself.
                added = (
                    f'\n{{ {key} = "{i}", digest = "{digests[i]}" }},' for i in sorted(digests)
                )
                document[array] = tomlkit.array(f"[{''.join(added)}\n{entries.as_string()[1:]}")
                digests.clear()
        return document.as_string()
