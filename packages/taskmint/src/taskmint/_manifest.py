"""The files beside the tasks, and the names and Harbor digests that the manifest lists."""

import os
from collections.abc import Iterable, Iterator, Set
from contextlib import suppress
from hashlib import sha256

from fs_install import Entry, Installed, InstallError, Layout, Transaction
from harbor_names import (
    CONFIG_FILE,
    MANIFEST_FILE,
    METRIC_FILE,
    DigestRecipe,
    NamingError,
    TaskToml,
    is_ignore_file,
)
from task_render import File, Row, Template, from_disk, on_disk, refusal
from taskmint._output import is_task_folder

type IgnoreRules = tuple[tuple[str, bytes], ...]
"""The path and content of each .gitignore and .harborignore of a task."""


class Listing:
    """Collects the tasks for the manifest. `is_partial` says that earlier ones may be kept."""

    def __init__(self, template: Template, is_partial: bool) -> None:
        self._template, self._is_partial = template, is_partial
        self._digests: dict[str, str] = {}
        self._added, self._names = set[str](), set[str]()
        self._needs_names = bool(template.manifest) or template.keeps_names
        # Neighbours mostly share their layout and ignore files, and so their recipe.
        self._last: tuple[Layout, dict[int, bytes], DigestRecipe] | None = None

    def name_of(self, row: Row) -> str:
        """Its Harbor name. It is empty if there is none, or no use for one."""
        return (self._needs_names and self._template.harbor_name(row)) or ""

    def digest_of(self, entry: Entry, harbor_name: str) -> str:
        """Its Harbor digest. It is empty if no manifest lists the task."""
        is_listed = self._template.manifest and harbor_name
        return self._recipe(entry).digest(entry.digests) if is_listed else ""

    def add(self, name: str, harbor_name: str, digest: str) -> None:
        if self._needs_names and self._is_partial:
            self._added.add(name)
            self._names.add(harbor_name)
        if digest:
            self._digests.setdefault(harbor_name, digest)

    def check(self, files: Iterable[File], row: Row) -> None:
        """Raise what `digest_of` would for a task with these files."""
        if self._template.manifest and self._template.harbor_name(row):
            recipe_for((), ignore_rules(files), self._template.folder)

    def add_kept(self, names: Set[str], installed: Installed, output: str) -> None:
        """Tasks of earlier renders, each under the name that its own task.toml gives it."""
        for name in sorted(names - self._added) if self._needs_names else ():
            if not is_task_folder(folder := f"{output}/{name}"):
                continue
            try:
                entry = installed[name]
                harbor_name = self._name_in(entry) or ""
            except (InstallError, OSError, ValueError) as error:
                message = f"this task was not chosen, and can't be listed in the manifest: {error}"
                fix = f"Undo the edit, or discard it by adding --only {from_disk(name)} --force."
                raise refusal(message, folder, fix=fix) from None
            if self._template.keeps_names and harbor_name and harbor_name in self._names:
                message = f"this task was not chosen, and another has its name {harbor_name!r}."
                raise refusal(message, folder, fix="Render all rows, or correct the name.")
            self.add(name, harbor_name, self.digest_of(entry, harbor_name))

    def dataset_files(self) -> Iterator[File]:
        """The files that go beside the tasks, with the manifest filled in. Ask only once."""
        files, manifest = self._template.dataset_files, self._template.manifest
        for file in files.values():
            if file.path == MANIFEST_FILE and manifest and self._digests:
                listed = {}
                if metric := files.get(METRIC_FILE):
                    listed[METRIC_FILE] = f"sha256:{sha256(metric.read()).hexdigest()}"
                file = file._replace(content=manifest.listing(self._digests, listed).encode())
                self._digests.clear()  # The commit can use the memory.
            yield file

    def _name_in(self, entry: Entry) -> str | None:
        """The name in its task.toml. Reading is slow, so first see if it is the template's."""
        if (config := self._template.config()) and config.unmarked:
            with suppress(NamingError):
                text, name = config.unmarked.named(from_disk(entry.name))
                recorded = entry.digest_of(entry.layout.files.index(CONFIG_FILE))
                if sha256(text.encode()).digest() == recorded:
                    return name
        return TaskToml.parse(entry.read(CONFIG_FILE).decode()).name

    def _recipe(self, entry: Entry) -> DigestRecipe:
        if self._last:
            layout, ignore_files, recipe = self._last
            same_rules = (entry.digest_of(i) == digest for i, digest in ignore_files.items())
            if entry.layout == layout and all(same_rules):
                return recipe
        paths = entry.layout.files
        ignore_files = {i: entry.digest_of(i) for i, p in enumerate(paths) if is_ignore_file(p)}
        rules = tuple((paths[index], entry.read(paths[index])) for index in ignore_files)
        recipe = recipe_for(paths, rules, self._template.folder)
        self._last = entry.layout, ignore_files, recipe
        return recipe


def adopt_plain_manifest(template: Template, out: Transaction) -> None:
    """Gym copies the template's manifest as it is, and replacing such a copy loses nothing."""
    if template.manifest and MANIFEST_FILE in out.installed.foreign():
        (ours,) = (file for file in template.sources if file.path == MANIFEST_FILE)
        with suppress(InstallError):  # What can't be read is a conflict.
            found = out.installed[MANIFEST_FILE]
            if found.layout.files == ("",) and found.digests == sha256(ours.read()).digest():
                out.adopt(found)


def ignore_rules(files: Iterable[File]) -> IgnoreRules:
    return tuple((file.path, file.read()) for file in files if is_ignore_file(file.path))


def recipe_for(paths: tuple[str, ...], rules: IgnoreRules, template: str) -> DigestRecipe:
    """How Harbor hashes a task with these paths. An error names the file in `template`."""
    texts = {from_disk(path): data.decode(errors="replace") for path, data in rules}
    try:
        return DigestRecipe.for_files(list(map(from_disk, paths)), texts)
    except NamingError as error:
        file = os.path.join(template, on_disk(error.subject))
        raise refusal(f"this {error.rule}", file, fix="Correct the rule.") from None
