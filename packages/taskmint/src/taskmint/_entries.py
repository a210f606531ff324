"""Tasks as entries for the installer, followed by the files that go beside them."""

import hashlib
from collections.abc import Iterable, Iterator, Mapping
from functools import lru_cache

from fs_install import Content, Entry, Installed, Layout, Policy
from harbor_names import LITTER, MANIFEST_FILE, METRIC_FILE, ROOT_FILES
from task_render import Problems, Row, Template, on_disk
from taskmint._keys import dataset_key, row_keys
from taskmint._listing import Listing
from taskmint._output import is_task_folder
from taskmint._source import Source

_layout = lru_cache(maxsize=256)(Layout.folder)


class Dataset:
    """What `output` should hold."""

    def __init__(self, source: Source, output: str) -> None:
        self._source, self._output = source, output
        self._kept: set[str] = set()

    @property
    def policy(self) -> Policy:
        return Policy(
            litter=LITTER,
            # A stray one of these would join the dataset unseen.
            claim=lambda path: path.name in ROOT_FILES or is_task_folder(path),
            keep=lambda path: path.name in self._kept,
            # `harbor sync` and `harbor publish` rewrite it.
            overwrite=MANIFEST_FILE,
        )

    def key(self) -> str:
        source = self._source
        key = dataset_key(source.template, source.reader)
        return "" if source.problems else key

    def entries(self, installed: Installed) -> Iterator[Entry]:
        """Raises `ParameterizedError` at the end if anything was wrong, so nothing is installed."""
        reader, problems = self._source.reader, self._source.problems
        foreign = installed.foreign() if reader.is_partial else set()
        foreign_tasks = {name for name in foreign if is_task_folder(f"{self._output}/{name}")}
        template, rows = self._source.template, self._source.rows(to_the_end=bool(foreign_tasks))
        listing = Listing(self._source.folder) if template.manifest else None
        chosen = set()
        for entry, harbor_name in _task_entries(template, rows, installed, problems):
            chosen.add(entry.name)
            if listing:
                listing.add(entry, harbor_name)
            yield entry
        problems.raise_if_any()

        if reader.is_partial:
            # Without a record, as in a clone, a task is no stray if some row has its id.
            adoptable = filter(reader.has_id, foreign_tasks)
            self._kept = {*installed.keys() - foreign, *adoptable} - chosen - {*ROOT_FILES}
        if listing:
            for name in sorted(self._kept):
                if is_task_folder(f"{self._output}/{name}"):
                    listing.add_earlier(installed, name, template.naming, self._output)
        yield from _dataset_files(template, listing.digests if listing else {})


def _task_entries(
    template: Template[Content], rows: Iterable[Row], installed: Installed, problems: Problems
) -> Iterator[tuple[Entry, str | None]]:
    """Each row's entry and, where there is a manifest, its Harbor name."""
    key_of, paths = row_keys(template), None
    naming = template.naming if template.manifest else None
    for row in rows:
        name, key = on_disk(row.task_id), key_of(row)
        if entry := installed.made_from(name, key):
            yield entry, naming.named(row.task_id)[1] if naming else None
        elif (task := template.task(row)) and not problems:
            if task.paths is not paths:
                paths, layout = task.paths, _layout(task.paths)
            yield Entry.from_layout(name, layout, task.contents, key), task.harbor_name
        elif not problems:  # Or the row's task would be removed as stale.
            raise AssertionError(f"{row.location} gave neither a task nor a problem")


def _dataset_files(template: Template[Content], digests: Mapping[str, str]) -> Iterator[Entry]:
    files = template.dataset_files
    for name, (data, mode) in files.items():
        if name == MANIFEST_FILE and template.manifest and digests:
            listed = {}
            if METRIC_FILE in files:
                listed[METRIC_FILE] = f"sha256:{hashlib.sha256(files[METRIC_FILE][0]).hexdigest()}"
            data = template.manifest.listing(digests, listed).encode()
        yield Entry.file(name, data, mode=mode)
