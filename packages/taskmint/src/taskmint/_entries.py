"""Tasks as entries for the installer, followed by the files that go beside them."""

import hashlib
from collections.abc import Iterator, Mapping
from functools import lru_cache

from fs_install import Content, Entry, Layout
from harbor_names import (
    MANIFEST_FILE,
    METRIC_FILE,
    DigestRecipe,
    NamingError,
    is_ignore_file,
)
from task_render import ParameterizedError, Problem, Template
from taskmint._output import is_task_folder
from taskmint._source import Source, bytes_of

_layout = lru_cache(maxsize=256)(Layout.folder)


def dataset_entries(source: Source, output: str, installed: Mapping[str, Entry]) -> Iterator[Entry]:
    """Raises `ParameterizedError` at the end if anything was wrong, so nothing is installed."""
    template, tasks = source.open()
    problems, digester = source.problems, _Digester(source.folder)
    digests: dict[str, str] = {}
    chosen: set[str] = set()
    paths = None
    for task in tasks:
        if problems:
            continue
        if task.paths is not paths:
            paths, layout = task.paths, _layout(task.paths)
        entry = Entry(task.folder_name, layout, task.contents)
        if template.manifest:
            chosen.add(entry.name)
            if task.harbor_name:
                digests[task.harbor_name] = digester.digest(entry)
        yield entry
    problems.raise_if_any()

    if template.manifest and source.reader.is_partial:
        for name in installed:
            if name not in chosen and is_task_folder(f"{output}/{name}"):
                entry = installed[name]
                harbor_name = template.harbor_name_in(name, entry.read("task.toml"))
                if harbor_name and harbor_name not in digests:
                    digests[harbor_name] = digester.digest(entry)
    yield from _dataset_files(template, digests)


def _dataset_files(template: Template[Content], digests: Mapping[str, str]) -> Iterator[Entry]:
    files = template.dataset_files
    for name, (data, mode) in files.items():
        if name == MANIFEST_FILE and template.manifest and digests:
            listed = {}
            if METRIC_FILE in files:
                listed[METRIC_FILE] = f"sha256:{hashlib.sha256(files[METRIC_FILE][0]).hexdigest()}"
            data = template.manifest.listing(digests, listed).encode()
        yield Entry.file(name, data, mode=mode)


class _Digester:
    """Harbor's digest of each entry. Neighbours mostly share paths and ignore files."""

    def __init__(self, template: str) -> None:
        self._template = template
        self._layout: Layout | None = None
        self._ignore_indexes: list[int] = []
        self._ignore_contents: list[bytes | Content] | None = None

    def digest(self, entry: Entry) -> str:
        paths = entry.layout.files
        if entry.layout is not self._layout:
            self._layout, self._ignore_contents = entry.layout, None
            self._ignore_indexes = [i for i, path in enumerate(paths) if is_ignore_file(path)]
        contents = [entry.contents[index] for index in self._ignore_indexes]
        if contents != self._ignore_contents:
            pairs = zip(self._ignore_indexes, contents, strict=True)
            rules = tuple((paths[i], bytes_of(c).decode(errors="replace")) for i, c in pairs)
            try:
                self._ignore_contents, self._recipe = contents, _recipe(paths, rules)
            except NamingError as error:
                file = f"{self._template}/{error.subject}"
                raise ParameterizedError(
                    Problem(f"this {error.rule}", file, fix="Correct it.")
                ) from None
        return self._recipe.digest(entry.digests)


@lru_cache(maxsize=256)
def _recipe(paths: tuple[str, ...], rules: tuple[tuple[str, str], ...]) -> DigestRecipe:
    return DigestRecipe.for_files(paths, dict(rules))
