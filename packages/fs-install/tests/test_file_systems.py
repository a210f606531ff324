"""Real mounts, in a mount namespace of the test's own. They are skipped where that is forbidden."""

import ctypes
import errno
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from folders import entries, in_child, read, state_files

from fs_install import InstallError, Policy, install
from fs_install._disk import system

OLD = {"file": b"1", "folder": {"a": b"1", "d/b": b"1"}, "gone": {"d/a": b"1"}}
NEW = {"file": b"2", "folder": {"a": b"2", "d/b": b"2"}, "new": {"a": b"2"}}
CLONE_NEWNS, CLONE_NEWUSER, CANNOT = 0x20000, 0x10000000, 77
CAPABILITIES_V3 = 0x20080522


def with_mounts(mounts, check):
    def child():
        user, group = os.geteuid(), os.getegid()
        if ctypes.CDLL(None).unshare(CLONE_NEWNS):
            if ctypes.CDLL(None).unshare(CLONE_NEWUSER | CLONE_NEWNS):
                return CANNOT
            maps = {"setgroups": "deny", "uid_map": f"0 {user} 1", "gid_map": f"0 {group} 1"}
            try:
                for name, text in maps.items():
                    Path("/proc/self", name).write_text(text)
            except OSError:
                return CANNOT
        for words in (["--make-rprivate", "/"], *mounts):
            if subprocess.run(["mount", *words]).returncode:
                return CANNOT
        return check()

    status = in_child(child) if sys.platform == "linux" and shutil.which("mount") else CANNOT
    if status == CANNOT:
        pytest.skip("mounting is not allowed here")
    assert status == 0


@pytest.mark.parametrize("jobs", [1, 2])
def test_a_full_disk_leaves_the_output_as_it_was(tmp_path, jobs):
    too_much = {f"n{number}": {"a": b"x" * 4000} for number in range(3000)}

    def check():
        install(tmp_path / "out", entries(OLD))
        for name in ("out", "fresh"):
            with pytest.raises(InstallError, match="No space left") as caught:
                install(tmp_path / name, entries(NEW | too_much), jobs=jobs)
            assert caught.value.errno == errno.ENOSPC
        assert (read(tmp_path / "out"), (tmp_path / "fresh").exists()) == (OLD, False)
        assert state_files(tmp_path / "out") == [".gitignore", "record"]
        assert install(tmp_path / "out", entries(NEW)).changed

    with_mounts([["-t", "tmpfs", "-o", "size=1m", "tmpfs", tmp_path]], check)


def test_a_mount_point_under_a_read_only_parent(tmp_path):
    out = tmp_path / "out"
    out.mkdir()

    def check():
        install(out, entries(OLD))
        assert (install(out, entries(NEW)).not_atomic, read(out)) == ((), NEW)
        assert os.listdir(tmp_path) == ["out"]

    read_only = [["--bind", tmp_path, tmp_path], ["-o", "remount,bind,ro", tmp_path]]
    with_mounts([*read_only, ["-t", "tmpfs", "tmpfs", out]], check)


def test_entries_in_the_lower_layer_of_an_overlay(tmp_path):
    install(tmp_path / "lower/out", entries(OLD))
    for name in ("upper", "work", "merged"):
        (tmp_path / name).mkdir()
    out = tmp_path / "merged/out"

    def check():
        report = install(out, entries(NEW))
        assert (set(report.not_atomic), report.saved, read(out)) == ({"folder", "gone"}, (), NEW)
        assert install(out, entries(OLD)).not_atomic == ()

    layers = (
        f"userxattr,lowerdir={tmp_path}/lower,upperdir={tmp_path}/upper,workdir={tmp_path}/work"
    )
    with_mounts([["-t", "overlay", "-o", layers, "overlay", tmp_path / "merged"]], check)


@pytest.mark.parametrize("code", [errno.EINVAL, errno.ENOSYS])
def test_without_an_exchange_the_report_says_so(tmp_path, monkeypatch, code):
    def unsupported(*_):
        raise OSError(code, os.strerror(code))

    monkeypatch.setattr(system, "_call", unsupported)
    install(tmp_path / "out", entries(OLD))
    assert install(tmp_path / "out", entries(NEW)).not_atomic == ("folder",)
    assert read(tmp_path / "out") == NEW


def as_ordinary_user(check):
    """Root runs it with no capabilities, so that permissions bind it too."""

    def child():
        if os.geteuid() == 0:
            header, nothing = (ctypes.c_uint32 * 2)(CAPABILITIES_V3, 0), (ctypes.c_uint32 * 6)()
            assert ctypes.CDLL(None).capset(header, nothing) == 0
        check()

    assert in_child(child) == 0


def test_a_read_only_parent_and_read_only_litter(tmp_path):
    out, policy = tmp_path / "parent/out", Policy(litter="cache")
    out.mkdir(parents=True)
    out.parent.chmod(0o555)

    def check():
        install(out, entries(OLD))
        (out / "gone/cache/deep").mkdir(parents=True)
        (out / "gone/cache").chmod(0o500)
        install(out, entries(NEW), policy=policy)
        assert (read(out), state_files(out)) == (NEW, [".gitignore", "record"])
        with pytest.raises(InstallError, match="parent/other: Permission denied"):
            install(tmp_path / "parent/other", [])

    as_ordinary_user(check)
    out.parent.chmod(0o755)


@pytest.mark.parametrize("wanted", [NEW, {"folder": {"a": b"1", "d/b": b"2"}}])
def test_entries_whose_folders_were_made_read_only(tmp_path, wanted):
    out = tmp_path / "out"
    install(out, entries(OLD))
    for folder in ("folder", "folder/d", "gone", "gone/d"):
        (out / folder).chmod(0o555)
    as_ordinary_user(lambda: install(out, entries(wanted)))
    assert (read(out), state_files(out)) == (wanted, [".gitignore", "record"])
