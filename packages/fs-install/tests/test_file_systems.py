"""Real mounts, in a mount namespace of the test's own. They are skipped where that is forbidden."""

import ctypes
import errno
import mmap
import os
import shutil
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import pytest
from folders import as_ordinary_user, bytes_under, entries, in_child, read, state_files

from fs_install import InstallError, Policy, install
from fs_install._system import calls

OLD = {"file": b"1", "folder": {"a": b"1", "d/b": b"1"}, "gone": {"d/a": b"1"}}
NEW = {"file": b"2", "folder": {"a": b"2", "d/b": b"2"}, "new": {"a": b"2"}}
CLONE_NEWNS, CLONE_NEWUSER, CANNOT = 0x20000, 0x10000000, 77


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


def test_an_edit_is_saved_though_the_disk_fills_up(tmp_path):
    out = tmp_path / "out"

    def interfere(update):
        if update.phase == "flushing":
            (out / "folder/a").write_bytes(b"late")
        if update.phase == "swapping":
            with suppress(OSError):
                for number in range(99):
                    (tmp_path / f"filler{number}").touch()

    def check():
        install(out, entries(OLD))
        with pytest.raises(InstallError, match=r"No space left.*\nedited files were saved as"):
            install(out, entries(OLD | {"folder": NEW["folder"]}), progress=interfere)
        for filler in tmp_path.glob("filler*"):
            filler.unlink()
        install(out, entries(NEW))
        assert (read(out), bytes_under(out).count(b"late")) == (NEW, 1)

    with_mounts([["-t", "tmpfs", "-o", "nr_inodes=60", "tmpfs", tmp_path]], check)


def test_an_edit_that_changes_no_timestamp_is_saved(tmp_path):
    def check():
        for _ in range(2):
            install(tmp_path / "out", entries(OLD))
        with open(tmp_path / "out/file", "r+b") as file, mmap.mmap(file.fileno(), 0) as memory:
            memory[0] += 5
        (saved,) = install(tmp_path / "out", entries(NEW)).saved
        assert saved.read_bytes() == b"6"

    with_mounts([["-t", "tmpfs", "tmpfs", tmp_path]], check)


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

    def edit(update):
        if update.phase == "flushing":
            (out / "gone/d/a").write_bytes(b"late")

    def check():
        report = install(out, entries(NEW), progress=edit)
        assert (set(report.not_atomic), read(out)) == ({"folder", "gone"}, NEW)
        assert [bytes_under(path) for path in report.saved] == [[b"late"]]
        assert install(out, entries(OLD)).not_atomic == ()

    layers = (
        f"userxattr,lowerdir={tmp_path}/lower,upperdir={tmp_path}/upper,workdir={tmp_path}/work"
    )
    with_mounts([["-t", "overlay", "-o", layers, "overlay", tmp_path / "merged"]], check)


@pytest.mark.parametrize("code", [errno.EINVAL, errno.ENOSYS])
def test_without_an_exchange_the_report_says_so(tmp_path, monkeypatch, code):
    def unsupported(*_):
        raise OSError(code, os.strerror(code))

    monkeypatch.setattr(calls, "_call", unsupported)
    install(tmp_path / "out", entries(OLD))
    assert install(tmp_path / "out", entries(NEW)).not_atomic == ("file", "folder")
    assert read(tmp_path / "out") == NEW


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux tells")
def test_a_file_that_is_open_for_writing_is_saved_without_an_exchange_too(tmp_path, monkeypatch):
    monkeypatch.setattr(calls, "_c_function", lambda _: None)
    install(tmp_path / "out", entries(OLD))
    with open(tmp_path / "out/file", "ab") as writer:
        (saved,) = install(tmp_path / "out", entries(NEW)).saved
        writer.write(b" and more")
    assert saved.read_bytes() == b"1 and more"


def test_where_every_file_seems_to_have_a_writer_none_is_saved_for_that(tmp_path, monkeypatch):
    monkeypatch.setattr(calls, "has_writer", lambda _: True)
    install(tmp_path / "out", entries(OLD))
    assert install(tmp_path / "out", entries(NEW)).saved == ()


def in_new_python(setup, tmp_path, *flags, **options):
    """Two installs that are large enough for workers. Gives what was not atomic, as printed."""
    script = (
        f"{setup}\nimport fs_install as f\n"
        "for text in b'1', b'2':\n"
        "    wanted = [f.Entry.folder(str(n), {'a': text, 'b': text}) for n in range(700)]\n"
        "    count = len(f.install('out', wanted, jobs=2).not_atomic)\n"
        "open('count', 'w').write(str(count))"
    )
    subprocess.run([sys.executable, *flags, "-c", script], cwd=tmp_path, check=True, **options)
    assert read(tmp_path / "out") == {str(n): {"a": b"2", "b": b"2"} for n in range(700)}
    return int((tmp_path / "count").read_text())


@pytest.mark.skipif(sys.platform != "linux", reason="the C library of Linux")
def test_a_c_library_without_renameat2_or_syncfs_still_exchanges(tmp_path):
    like_musl = (
        "import ctypes\nfind = ctypes.CDLL.__getattr__\n"
        "absent = {'renameat2': 'absent', 'syncfs': 'absent'}\n"
        "ctypes.CDLL.__getattr__ = lambda library, name: find(library, absent.get(name, name))"
    )
    assert in_new_python(like_musl, tmp_path) == 0


def test_a_python_without_ctypes(tmp_path):
    assert in_new_python("import sys; sys.modules['_ctypes'] = None", tmp_path) == 700


@pytest.mark.parametrize("streams", [(0,), (0, 1), (0, 1, 2)])
def test_workers_with_closed_standard_streams(tmp_path, streams):
    assert in_new_python(f"import os; [*map(os.close, {streams})]", tmp_path) == 0


def test_workers_ignore_the_environment_if_their_parent_does(tmp_path):
    assert in_new_python("", tmp_path, "-I", env=os.environ | {"PYTHONHOME": "/nowhere"}) == 0


def test_the_record_means_the_same_in_every_locale(tmp_path):
    script = (
        "import os, sys, fs_install as f\n"
        "name = os.fsdecode(b'caf\\xc3\\xa9')\n"
        "f.install('out', [f.Entry.folder(name, {name: sys.argv[1].encode()})])"
    )
    for step, utf8 in enumerate("101"):
        settings = {"LC_ALL": "C", "PYTHONCOERCECLOCALE": "0", "PYTHONUTF8": utf8}
        command = [sys.executable, "-c", script, str(step)]
        subprocess.run(command, cwd=tmp_path, env=os.environ | settings, check=True)
    assert [*read(tmp_path / "out").values()] == [{os.fsdecode(b"caf\xc3\xa9"): b"2"}]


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
