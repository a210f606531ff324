"""The parts of one task, from the template and the variants over it, and where their files land."""

import os
from collections.abc import Iterable, Sequence
from functools import cached_property

from harbor_names import CONFIG_FILE, collision_key
from task_render._problems import ParameterizedError, Problems, refusal
from task_render._scope import Row
from task_render._template.config import Config
from task_render._template.file import File, Part
from task_render._template.hidden import Leak, unnamed_leaks
from task_render._template.names import from_disk

_Claim = tuple[str, bool, Part, int]
"""A path, whether it is a folder, the part that gives it, and that part's layer."""


class Layout:
    """`layers` are the template's own parts, and then each variant's."""

    def __init__(self, layers: Sequence[Iterable[Part]], problems: Problems) -> None:
        self._parts: list[tuple[Part, int]] = []
        for layer, parts in enumerate(map(list, layers)):
            replaced = {part.path for part in parts if not part.is_folder}
            self._parts = [(p, n) for p, n in self._parts if p.is_folder or p.path not in replaced]
            self._parts += [(part, layer) for part in parts]
        self.config = next((p for p, _ in self._parts if isinstance(p, Config)), None)
        self._varies = any(part.varies for part, _ in self._parts)
        self.copies = tuple(p.fixed for p, _ in self._parts if p.fixed and not p.is_folder)
        self._claims: dict[str, _Claim] = {}
        for part, layer in self._parts:
            try:
                if not part.varies:
                    self._claim((part.path, part.is_folder, part, layer), self._claims)
            except ParameterizedError as error:
                problems.add(error)

    def render(self, row: Row) -> list[File]:
        """Raises `ParameterizedError` with all of the row's faults."""
        scope, failed, faults = row.scope, row.failed, []
        files, claims = dict[str, File](), self._claims.copy() if self._varies else self._claims
        for part, layer in self._parts:
            if part.fixed:
                files[part.path] = part.fixed
                continue
            if failed and not failed.isdisjoint(part.names_used):
                continue
            try:
                for file in part.files(scope):
                    if part.varies:
                        self._claim((file.path, file.content is None, part, layer), claims)
                        if file.content is None and file.path in files:
                            continue  # A folder of the template keeps its mode.
                    files[file.path] = file
            except ParameterizedError as error:
                faults += error.faults
        if faults:
            raise ParameterizedError(*faults)
        return list(files.values())

    def part_for(self, row: Row, path: str) -> Part | None:
        """The one that gives the row's task its file at `path`."""
        for part, _ in reversed(self._parts):
            paths = [file.path for file in part.files(row.scope)] if part.varies else [part.path]
            if path in paths:
                return part
        return None

    @cached_property
    def unnamed_leaks(self) -> list[Leak]:
        return list(unnamed_leaks([part for part, _ in self._parts]))

    def _claim(self, claim: _Claim, claims: dict[str, _Claim]) -> None:
        """Folders merge, and a variant's file replaces one below, unless the row chose its path."""
        path, is_folder, part, layer = claim
        if (other := claims.setdefault(collision_key(from_disk(path)), claim)) is claim:
            return
        other_path, other_is_folder, other_part, other_layer = other
        name, origin = from_disk(path), from_disk(other_part.origin)
        if other_path != path:
            message = (
                f"{name} and {from_disk(other_path)} ({origin}) differ only in letter case or "
                "Unicode form, so some systems would take them for one."
            )
        elif (
            is_folder != other_is_folder
            or (
                not is_folder and (layer == other_layer or (part.is_folder and layer > other_layer))
            )
            or os.path.normpath(path) == CONFIG_FILE
        ):
            message = f"this and {origin} would both be {name}."
        else:
            return
        raise refusal(message, part.origin, fix="Rename or delete it.")
