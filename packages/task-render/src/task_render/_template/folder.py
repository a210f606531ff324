"""Reading a template folder, as it was at one moment."""

import os
import stat
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import suppress
from pathlib import Path

from harbor_names import CONFIG_FILE, ROOT_FILES, TASKS_FILE, is_litter, is_record_file
from task_render._limits import FOLDERS_TOO_DEEP, MAX_FOLDER_DEPTH
from task_render._problems import Problems, refusal
from task_render._rows.formats import JSON
from task_render._rows.suffixes import format_of
from task_render._template.file import File
from task_render._template.names import (
    SETTINGS_FILE,
    SKIPPED_FILES,
    from_disk,
    is_copied,
    rendered_name,
)
from task_render._template.options import Options

type Identity = tuple[int, int]
type Load = Callable[[str], bytes | Path]
_CONFIG_NAMES = (CONFIG_FILE, "task.template.toml", "task.toml.template")
_ATTEMPTS = 20
_LARGEST_HELD = 1 << 20


def is_template_folder(path: str | os.PathLike[str]) -> bool:
    """Whether `path` holds both a task.toml, plain or marked, and a tasks.jsonl."""
    return _has_config(os.fspath(path)) and os.path.isfile(os.path.join(path, TASKS_FILE))


def check_template_folder(folder: str) -> None:
    """Raise `ParameterizedError` unless `folder` is a folder with a task.toml."""
    if not os.path.isdir(folder):
        reason = "is a file" if os.path.exists(folder) else "does not exist"
        fix = "Give the template's folder first. `taskmint init DIR` starts one."
        raise refusal(f"this {reason}, so it is no template.", folder, fix=fix)
    # Where there are settings, each variant may have its own.
    if not _has_config(folder) and not os.path.lexists(os.path.join(folder, SETTINGS_FILE)):
        fix = "Add one, or check that the template comes before the output."
        raise refusal(f"there is no {CONFIG_FILE} here, so this is no template.", folder, fix=fix)


def _has_config(folder: str) -> bool:
    return any(os.path.isfile(os.path.join(folder, name)) for name in _CONFIG_NAMES)


def identities(paths: Iterable[str | int]) -> frozenset[Identity]:
    """What identifies these files however they are reached, for those that exist."""
    found = set()
    for path in paths:
        with suppress(OSError):
            status = os.stat(path)
            found.add((status.st_dev, status.st_ino))
    return frozenset(found)


def read_folder(
    folder: str, load: Load, left_out: Collection[Identity], options: Options, problems: Problems
) -> list[File]:
    """Everything that goes into the dataset. If it changes meanwhile, it is read again."""
    failure = refusal("the template keeps changing.", folder, fix="Run again once it is saved.")
    for _ in range(_ATTEMPTS):
        try:
            listing = list(_walk(folder, "", left_out, options))
            modes = {path: signature[0] for path, signature in listing}
            files = [
                _read(folder, p, mode, load) for p, mode in modes.items() if _is_ordinary(mode)
            ]
            if list(_walk(folder, "", left_out, options)) == listing:
                break
        except OSError as error:
            fix = "Check that it exists and is readable."
            failure = refusal(
                f"this can't be read: {error.strerror}.", error.filename or folder, fix=fix
            )
    else:
        raise failure
    for path, mode in modes.items():
        if not _is_ordinary(mode):
            kind = "a symbolic link" if stat.S_ISLNK(mode) else "a special file"
            message, fix = f"this is {kind}, which a task can't hold.", "Put a real copy here."
            problems.add(refusal(message, os.path.join(folder, path), fix=fix))
    return files


def snapshot(path: str) -> bytes | Path:
    """A file's bytes as they are now, or its path if it is too large to hold in memory."""
    with open(path, "rb") as file:
        return file.read() if os.fstat(file.fileno()).st_size <= _LARGEST_HELD else Path(path)


def _is_ordinary(mode: int) -> bool:
    return stat.S_ISREG(mode) or stat.S_ISDIR(mode)


def _walk(
    folder: str, prefix: str, left_out: Collection[Identity], options: Options
) -> Iterator[tuple[str, tuple[int, ...]]]:
    """Each path with its mode and what else shows a change, parents first."""
    if prefix.count("/") > MAX_FOLDER_DEPTH:
        raise refusal(FOLDERS_TOO_DEEP, os.path.join(folder, prefix), fix="Flatten them.")
    for name in sorted(os.listdir(os.path.join(folder, prefix))):
        path = prefix + name
        is_beside = path in ROOT_FILES or (
            from_disk(path) in options.beside and _may_go_beside(path)
        )
        is_at_a_root = options.split_variant(path)[1] == name
        if not is_beside and (
            is_litter(name) or (is_at_a_root and _stays_behind(os.path.join(folder, path)))
        ):
            continue
        full = os.path.join(folder, path)
        status = os.stat(full, follow_symlinks=path in ROOT_FILES)
        is_link = stat.S_ISLNK(status.st_mode)
        own = identities([full]) if is_link else [(status.st_dev, status.st_ino)]
        if any(identity in left_out for identity in own):
            continue
        if stat.S_ISDIR(status.st_mode):
            yield path, (status.st_mode,)
            yield from _walk(folder, f"{path}/", left_out, options)
        else:
            yield path, (status.st_mode, status.st_ino, status.st_size, status.st_ctime_ns)


def _may_go_beside(path: str) -> bool:
    return "/" not in path and not is_record_file(path)


def _stays_behind(path: str) -> bool:
    """For what stands at the root."""
    name = os.path.basename(path)
    if name in (*SKIPPED_FILES, SETTINGS_FILE) or is_record_file(name):
        return True
    # Harbor reads no such file there, and another split or a backup holds other rows' answers.
    has_rows = name.startswith(f"{TASKS_FILE}.") or format_of(name) not in (None, JSON)
    is_hidden = name[0] == "." and name != ".gitignore"
    return is_hidden or (has_rows and not rendered_name(name) and not os.path.isdir(path))


def _read(folder: str, path: str, mode: int, load: Load) -> File:
    full, permissions = os.path.join(folder, path), mode & 0o777
    if stat.S_ISDIR(mode):
        return File(path, permissions, None)
    return File(path, permissions, load(full) if is_copied(path) else Path(full).read_bytes())
