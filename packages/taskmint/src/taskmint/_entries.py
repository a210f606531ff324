"""Tasks as entries for the installer, followed by the files that go beside them."""

import hashlib
from collections.abc import Iterator, Mapping
from functools import lru_cache

from fs_install import Content, Entry, Installed, Layout
from harbor_names import (
    MANIFEST_FILE,
    METRIC_FILE,
)
from task_render import Template, on_disk
from taskmint._keys import key_function
from taskmint._listing import Listing
from taskmint._output import is_task_folder
from taskmint._source import Source

_layout = lru_cache(maxsize=256)(Layout.folder)


def dataset_entries(source: Source, output: str, installed: Installed) -> Iterator[Entry]:
    """Raises `ParameterizedError` at the end if anything was wrong, so nothing is installed."""
    template, rows = source.open()
    problems, key_of, naming = source.problems, key_function(template), template.naming
    listing = Listing(source.folder) if template.manifest else None
    paths = None
    for row in rows:
        name, key = on_disk(row.task_id), key_of(row)
        if naming and (entry := installed.made_from(name, key)):
            harbor_name = naming.named(row.task_id)[1] if listing else None
        elif (task := template.task(row)) and not problems:
            if task.paths is not paths:
                paths, layout = task.paths, _layout(task.paths)
            entry, harbor_name = (
                Entry.from_layout(name, layout, task.contents, key),
                task.harbor_name,
            )
        else:
            continue
        if listing:
            listing.add(entry, harbor_name)
        yield entry
    problems.raise_if_any()

    if listing and source.reader.is_partial:
        for name in installed:
            if name not in listing.folders and is_task_folder(f"{output}/{name}"):
                listing.add_earlier(installed[name], naming)
    yield from _dataset_files(template, listing.digests if listing else {})


def _dataset_files(template: Template[Content], digests: Mapping[str, str]) -> Iterator[Entry]:
    files = template.dataset_files
    for name, (data, mode) in files.items():
        if name == MANIFEST_FILE and template.manifest and digests:
            listed = {}
            if METRIC_FILE in files:
                listed[METRIC_FILE] = f"sha256:{hashlib.sha256(files[METRIC_FILE][0]).hexdigest()}"
            data = template.manifest.listing(digests, listed).encode()
        yield Entry.file(name, data, mode=mode)
