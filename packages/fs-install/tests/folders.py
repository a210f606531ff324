"""Folders as plain dicts, and ways to run an install under adverse conditions."""

import ctypes
import errno
import os
import traceback
from pathlib import Path
from types import SimpleNamespace

from fs_install import Entry


def entries(wanted):
    """From `{name: bytes}` for a file, `{name: str}` for a link and `{name: {path: either}}`."""
    return [entry(name, value) for name, value in wanted.items()]


def entry(name, value):
    if not isinstance(value, dict):
        return Entry.link(name, value) if isinstance(value, str) else Entry.file(name, value)
    links = {path: target for path, target in value.items() if isinstance(target, str)}
    return Entry.folder(name, {p: c for p, c in value.items() if p not in links}, links=links)


def read(folder):
    """The inverse of `entries`."""
    return {
        top.name: {str(p.relative_to(top)): content(p) for p in below(top) if not is_folder(p)}
        if is_folder(top)
        else content(top)
        for top in (Path(folder).iterdir() if os.path.exists(folder) else ())
        if top.name != ".fs-install"
    }


def is_folder(path):
    return path.is_dir() and not path.is_symlink()


def content(path):
    return os.readlink(path) if path.is_symlink() else path.read_bytes()


def below(folder):
    """Every path in it. Follows no link."""
    for path in folder.iterdir() if is_folder(folder) else ():
        yield path
        yield from below(path)


def inodes(folder):
    """The inode and mtime of each file and link of each entry, by path."""
    paths = {str(path.relative_to(folder)): path for path in below(folder) if not is_folder(path)}
    statuses = {p: path.lstat() for p, path in paths.items() if not p.startswith(".fs-install/")}
    return {path: (status.st_ino, status.st_mtime_ns) for path, status in statuses.items()}


def assert_no_inode_is_shared(folder):
    numbers = [number for number, _ in inodes(folder).values()]
    assert len(set(numbers)) == len(numbers)


def state_files(folder):
    return sorted(os.listdir(Path(folder, ".fs-install")))


def in_child(function):
    """Run it in a forked process. The status is what it returns, 1 if it raises, or -signal."""
    if not (pid := os.fork()):
        try:
            os._exit(function() or 0)
        except BaseException:
            traceback.print_exc()
        finally:
            os._exit(1)
    return os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1])


def as_ordinary_user(check):
    """Root runs it with no capabilities, so that permissions bind it too."""

    def child():
        if os.geteuid() == 0:
            version_3 = 0x20080522
            header, nothing = (ctypes.c_uint32 * 2)(version_3, 0), (ctypes.c_uint32 * 6)()
            assert ctypes.CDLL(None).capset(header, nothing) == 0
        check()

    assert in_child(child) == 0


def unsupported(*_):
    """In place of a call to the C library, as on a file system that can't exchange."""
    raise OSError(errno.EINVAL, "no such call here")


def bytes_under(folder):
    """Of each file, and of each link's target."""
    return [os.fsencode(content(path)) for path in below(Path(folder)) if not is_folder(path)]


def coarsen_times(monkeypatch, grain_ns):
    """Make the installer see a file system whose clock ticks only every `grain_ns`."""

    def coarse(stat):
        def call(*arguments, **options):
            status = stat(*arguments, **options)
            times = {
                k: getattr(status, k) // grain_ns * grain_ns for k in ("st_ctime_ns", "st_mtime_ns")
            }
            others = ("st_mode", "st_dev", "st_ino", "st_nlink", "st_size")
            return SimpleNamespace(**{k: getattr(status, k) for k in others}, **times)

        return call

    fake = SimpleNamespace(**vars(os) | {"lstat": coarse(os.lstat), "fstat": coarse(os.fstat)})
    steps = ("_stage.scan", "_stage.recheck", "_stage.write", "_stage.clock")
    for module in ("_record.stamps", *steps):
        monkeypatch.setattr(f"fs_install.{module}.os", fake)
