"""Copying files into and out of a container as `docker cp` does, through its shell."""

import asyncio
import posixpath
import stat
import tarfile
from pathlib import Path
from shlex import quote
from tempfile import SpooledTemporaryFile
from typing import IO

from task_verify._harbor.fast.client import Output
from task_verify._harbor.fast.shell import Shell
from task_verify._harbor.fast.unfit import UnfitError

_MOST_BYTES_IN_MEMORY = 1 << 22
_TAR = "TAR_OPTIONS= tar"
_ABSENT = 44  # No status of tar or bash.
_CHANGED_WHILE_READ = 1  # GNU tar's status. The archive is whole all the same.


async def upload(shell: Shell, sources: dict[str, Path], folder: str, mode: int = 0o755) -> None:
    """Put each source in `folder`, under its key. `mode` is the folder's, if it must be made."""
    with SpooledTemporaryFile(_MOST_BYTES_IN_MEMORY) as archive:
        await asyncio.to_thread(_pack, sources, archive)
        size, output, folder = archive.tell(), Output(), quote(posixpath.join("/", folder))
        archive.seek(0)
        make = f"[[ -d {folder} ]] || mkdir -p -m {stat.S_IMODE(mode):o} {folder}"
        script = f"{{ {make}; head -c {size} | {_TAR} -xpf - -C {folder}; }} 2>&1"
        if await shell.run(script, output.add, archive):  # The task may have removed `tar`.
            raise UnfitError(f"could not copy into {folder}: {output.text}")


async def download(shell: Shell, folder: str, name: str, target: Path) -> None:
    """Copy `name`, which may be `.`, from the container's `folder` to `target`."""
    with SpooledTemporaryFile(_MOST_BYTES_IN_MEMORY) as archive:
        folder, member = quote(posixpath.join("/", folder)), quote(f"./{name}")
        exists = f"[[ -e {folder}/{member} || -L {folder}/{member} ]]"
        script = f"if {exists}; then {_TAR} -cf - -C {folder} {member}; else (exit {_ABSENT}); fi"
        if (status := await shell.run(script, archive.write)) == _ABSENT:
            raise RuntimeError(f"there is no {name} in {folder}")
        if status > _CHANGED_WHILE_READ:
            raise UnfitError(f"could not copy {name} from {folder}")
        archive.seek(0)
        await asyncio.to_thread(_unpack, archive, name, target)


def _pack(sources: dict[str, Path], archive: IO[bytes]) -> None:
    def as_roots(member: tarfile.TarInfo) -> tarfile.TarInfo:
        member.uid, member.gid, member.uname, member.gname = 0, 0, "", ""
        member.mtime = int(member.mtime)
        return member

    with tarfile.open(fileobj=archive, mode="w", format=tarfile.GNU_FORMAT) as tar:
        for name, source in sources.items():
            tar.add(source, name, filter=as_roots)


def _unpack(archive: IO[bytes], name: str, target: Path) -> None:
    """The task may have replaced `tar`, so nothing in the archive is taken on trust."""

    def renamed(path: str) -> str:
        inside = posixpath.relpath(f"/{path}", f"/{name}")
        if inside.partition("/")[0] == "..":
            raise tarfile.FilterError(f"{path} was not asked for")
        return inside if name == "." else posixpath.normpath(f"{target.name}/{inside}")

    (top := target if name == "." else target.parent).mkdir(parents=True, exist_ok=True)
    with tarfile.open(fileobj=archive, mode="r:") as tar:
        for member in tar:
            try:
                link = renamed(member.linkname) if member.islnk() else member.linkname
                tar.extract(
                    member.replace(name=renamed(member.name), linkname=link), top, filter="data"
                )
            except tarfile.FilterError, KeyError:  # The second: a hard link to nothing.
                continue
