"""The names and Harbor digests that go into the manifest."""

from contextlib import suppress
from functools import lru_cache
from hashlib import sha256

from fs_install import Entry, Installed, InstallError, Layout
from harbor_names import CONFIG_FILE, DigestRecipe, NamingError, TaskToml, is_ignore_file
from task_render import ParameterizedError, Problem
from taskmint._source import bytes_of


class Listing:
    """`template` is the folder that errors name."""

    def __init__(self, template: str) -> None:
        self.digests: dict[str, str] = {}
        self._template = template
        # Neighbours mostly share their paths and ignore files, and so their recipe.
        self._layout: Layout | None = None
        self._ignore_indexes: list[int] = []
        self._ignore_digests: list[bytes] | None = None

    def add(self, entry: Entry, harbor_name: str | None) -> None:
        if harbor_name and harbor_name not in self.digests:
            if entry.layout is not self._layout or self._ignore_indexes:
                self._update_recipe(entry)
            self.digests[harbor_name] = self._recipe.digest(entry.digests)

    def add_earlier(
        self, installed: Installed, folder: str, naming: TaskToml | None, output: str
    ) -> None:
        """A task of an earlier render, under the name that its own task.toml gives it."""
        text, name = "", None
        with suppress(NamingError):
            text, name = naming.named(folder) if naming else (text, name)
        try:
            entry = installed[folder]
            # Reading and parsing are slow, and needed only if the template has changed since.
            if sha256(text.encode()).digest() != entry.digest_of(
                entry.layout.files.index(CONFIG_FILE)
            ):
                name = TaskToml.parse(entry.read(CONFIG_FILE).decode()).name
        except (InstallError, ValueError) as error:
            message = f"this task was not chosen, and can't be listed in the manifest: {error}"
            fix = f"Undo the edit, or discard it by adding --only {folder} --force."
            raise ParameterizedError(Problem(message, f"{output}/{folder}", fix=fix)) from None
        self.add(entry, name)

    def _update_recipe(self, entry: Entry) -> None:
        paths = entry.layout.files
        if entry.layout is not self._layout:
            self._layout, self._ignore_digests = entry.layout, None
            self._ignore_indexes = [i for i, path in enumerate(paths) if is_ignore_file(path)]
        digests = list(map(entry.digest_of, self._ignore_indexes))
        if digests != self._ignore_digests:
            rules = tuple((paths[i], bytes_of(entry.contents[i])) for i in self._ignore_indexes)
            try:
                self._ignore_digests, self._recipe = digests, recipe_for(paths, rules)
            except NamingError as error:
                file = f"{self._template}/{error.subject}"
                problem = Problem(f"this {error.rule}", file, fix="Correct the rule.")
                raise ParameterizedError(problem) from None


@lru_cache(maxsize=256)
def recipe_for(paths: tuple[str, ...], rules: tuple[tuple[str, bytes], ...]) -> DigestRecipe:
    return DigestRecipe.for_files(paths, {p: data.decode(errors="replace") for p, data in rules})
