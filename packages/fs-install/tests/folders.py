"""Folders as plain dicts, and ways to run an install under adverse conditions."""

import ctypes
import errno
import os
import traceback
from pathlib import Path
from types import SimpleNamespace

from fs_install import Entry


def entries(wanted):
    """From `{name: bytes}` for a file and `{name: {path: bytes}}` for a folder."""
    return [
        Entry.file(name, value) if isinstance(value, bytes) else Entry.folder(name, value)
        for name, value in wanted.items()
    ]


def read(folder):
    """The inverse of `entries`."""
    return {
        top.name: top.read_bytes()
        if top.is_file()
        else {str(p.relative_to(top)): p.read_bytes() for p in top.rglob("*") if p.is_file()}
        for top in (Path(folder).iterdir() if os.path.exists(folder) else ())
        if top.name != ".fs-install"
    }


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
    return [path.read_bytes() for path in Path(folder).rglob("*") if path.is_file()]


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
