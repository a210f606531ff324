"""`mirror`, and `python -m fs_install`."""

import fcntl
import os
import shutil
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from types import SimpleNamespace

import pytest
from folders import as_ordinary_user, assert_no_inode_is_shared, entries, inodes, read

from fs_install import (
    ConflictError,
    InstallError,
    LockTimeoutError,
    Policy,
    create,
    install,
    mirror,
)
from fs_install._stage import original

TREE = {
    "file": b"1",
    "folder": {"a": b"1", "d/b": b"2", "link": "../..", ".fs-install/record": b"mere data"},
    "empty": {},
    "link": "folder",
    "dangling": "nowhere",
    "-odd \n\x1b\udcff": {"caf\udce9": b""},
}


@pytest.fixture
def source(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    create("source", entries(TREE))
    return Path("source")


@pytest.fixture
def out(source):
    """A mirror that is old enough for all its stamps to be trusted."""
    mirror(source, "out")
    time.sleep(0.05 if source.stat().st_ctime_ns % 10**9 else 2.1)
    mirror(source, "out")
    return Path("out")


@pytest.fixture
def reads(monkeypatch):
    """The source files that are read."""
    paths, real = [], original.read_file
    monkeypatch.setattr(
        original, "read_file", lambda p, *a: paths.append(os.path.relpath(p)) or real(p, *a)
    )
    return paths


def test_it_follows_every_kind_of_change(source, out):
    assert read(out) == TREE
    (source / "folder/d/new").write_bytes(b"x" * 3_000_000)
    (source / "file").chmod(0o755)
    (source / "dangling").unlink()
    (source / "link").unlink()
    (source / "link").mkdir()
    (source / "twin").hardlink_to(source / "folder/a")
    planned = mirror(source, out, dry_run=True)
    assert (read(out), mirror(source, out)) == (TREE, planned)
    assert (planned.created, planned.removed) == (("twin",), ("dangling",))
    assert planned.updated == ("file", "folder", "link")
    assert (read(out), (out / "file").stat().st_mode & 0o777) == (read(source), 0o755)
    assert_no_inode_is_shared(out)


def test_only_the_source_files_that_changed_are_read(source, out, reads):
    record = (out / ".fs-install/record").stat()
    assert (mirror(source, out).changed, reads) == (False, [])
    assert os.path.samestat(record, (out / ".fs-install/record").stat())
    before = (source / "folder/a").stat()
    (source / "folder/a").write_bytes(b"9")
    os.utime(source / "folder/a", ns=(before.st_atime_ns, before.st_mtime_ns))
    assert (mirror(source, out).updated, reads) == (("folder",), ["source/folder/a"])
    assert read(out) == read(source)


@pytest.mark.parametrize("tick_ns", [10_000_000, 2 * 10**9])
def test_a_second_change_within_one_tick_is_seen(source, monkeypatch, tick_ns):
    start = 10**18 + tick_ns

    def lstat(*arguments, real=os.lstat, **options):
        status = real(*arguments, **options)
        facts = {name: getattr(status, name) for name in dir(status) if name.startswith("st_")}
        is_source = arguments[0] == str(source.absolute() / "file") or (
            arguments[0] == "file" and status.st_ino == inode
        )
        return (
            SimpleNamespace(**facts | {"st_ctime_ns": start, "st_mtime_ns": start})
            if is_source
            else status
        )

    inode = (source / "file").stat().st_ino
    monkeypatch.setattr(os, "lstat", lstat)
    monkeypatch.setattr(original, "time", SimpleNamespace(time_ns=lambda: start + tick_ns - 1))
    mirror(source, "out")
    (source / "file").write_bytes(b"2")
    assert mirror(source, "out").updated == ("file",)


def test_what_is_missing_is_repaired_from_an_unchanged_source(source, out):
    (out / "folder/d/b").unlink()
    (out / "folder/link").unlink()
    (out / "link").unlink()
    mirror(source, out)
    assert read(out) == TREE


def test_changing_2_of_3000_files_writes_only_those(tmp_path):
    source, files = tmp_path / "source", {f"{n % 30}/{n}": b"%d" % n for n in range(3000)}
    changed = {"0/0": b"new", "29/2999": b"new"}
    create(source, entries({"e": files}))
    mirror(source, tmp_path / "mirrored")
    install(tmp_path / "installed", entries({"e": files}))
    before = {name: inodes(tmp_path / name) for name in ("mirrored", "installed")}
    for path, data in changed.items():
        (source / "e" / path).write_bytes(data)
    mirror(source, tmp_path / "mirrored")
    install(tmp_path / "installed", entries({"e": files | changed}))
    for name, old in before.items():
        assert read(tmp_path / name) == {"e": files | changed}
        assert {path for path, _ in inodes(tmp_path / name).items() - old.items()} == {
            f"e/{path}" for path in changed
        }


def test_workers_read_and_copy_a_large_source(tmp_path, reads):
    tree = {str(n): {"a": b"%d" % n, "d/b": b"", "l": "a"} for n in range(900)}
    create(source := tmp_path / "source", entries(tree))
    assert len(mirror(source, tmp_path / "out", jobs=2).created) == 900
    assert (read(tmp_path / "out"), reads) == (tree, [])
    os.mkfifo(source / "899/pipe")
    with pytest.raises(InstallError, match="source/899/pipe: is a pipe"):
        mirror(source, tmp_path / "second", jobs=2)
    assert not (tmp_path / "second").exists()


def test_edited_and_foreign_entries_go_only_by_force(source, out):
    (out / "folder/a").write_bytes(b"mine")
    (out / "notes").write_bytes(b"mine")
    before = read(out)
    for dry_run in (True, False):
        with pytest.raises(ConflictError) as caught:
            mirror(source, out, dry_run=dry_run)
        assert [conflict.name for conflict in caught.value.conflicts] == ["folder", "notes"]
    assert mirror(source, out, dry_run=True, force=True).removed == ("notes",)
    assert read(out) == before
    mirror(source, out, force=True, policy=Policy())
    assert read(out) == TREE | {"notes": b"mine"}
    mirror(source, out, force=True)
    assert read(out) == TREE


def test_a_plain_copy_is_adopted(source):
    before = inodes(shutil.copytree(source, Path("copy"), symlinks=True))
    assert (mirror(source, "copy").changed, inodes(Path("copy"))) == (False, before)


def test_the_record_of_a_source_is_not_copied_and_its_installs_are_waited_for(out):
    for folder in ("before", "past"):  # The order of the paths is that of the locks.
        mirror(out, folder)
        assert read(folder) == TREE
        assert not mirror(out, folder).changed
        lock = os.open(out, os.O_RDONLY)
        fcntl.flock(lock, fcntl.LOCK_EX)
        with pytest.raises(LockTimeoutError, match="out: is in use"):
            mirror(out, folder, timeout=0)
        os.close(lock)


def test_opposite_mirrors_do_not_block_each_other(out):
    mirror(out, "twin")
    with ThreadPoolExecutor(2) as threads:
        pairs = [(out, "twin"), ("twin", out)] * 20
        assert not any(threads.map(lambda pair: mirror(*pair, timeout=30).changed, pairs))


@pytest.mark.parametrize(
    ("paths", "message"),
    [
        (("source", "source/."), "is the source"),
        (("source", "alias"), "is the source"),
        (("source", "alias/new/deep"), "lies inside the source"),
        (("source/folder", "source"), "holds the source"),
        (("source", "."), "holds the source"),
        (("typo", "out"), "typo: No such file or directory; check"),
        (("source/file", "out"), "the source must be a folder"),
        (("source/folder", "source/file"), "the folder must be a folder"),
        (("", "out"), "name the source"),
        (("source", ""), "name the folder"),
    ],
)
def test_paths_that_are_refused_even_with_force(source, paths, message):
    Path("alias").symlink_to("source")
    before = inodes(Path())
    with pytest.raises(InstallError, match=message):
        mirror(*paths, force=True)
    assert (inodes(Path()), sorted(os.listdir())) == (before, ["alias", "source"])


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: os.mkfifo("source/pipe"), "source/pipe: is a pipe"),
        (lambda: Path("source/.fs-install").touch(), "source/.fs-install: has the name"),
        (lambda: os.chmod("source/folder/a", 0), "source/folder/a: Permission denied"),
        (lambda: os.chmod("source/empty", 0), "source/empty: Permission denied"),
    ],
)
def test_what_cant_be_copied_stops_it_with_nothing_changed(source, out, make, message):
    def check():
        with pytest.raises(InstallError, match=message):
            mirror(source, out)

    (source / "file").write_bytes(b"2")
    make()
    as_ordinary_user(check)
    assert read(out) == TREE


def command(*arguments):
    environment = os.environ | {"PYTHONPATH": os.pathsep.join(map(os.path.abspath, sys.path))}
    done = subprocess.run(
        [sys.executable, "-m", "fs_install", *arguments], capture_output=True, env=environment
    )
    assert b"Traceback" not in done.stderr
    return done.returncode, (done.stdout + done.stderr).decode()


def test_the_command(source):
    status, text = command("-n", "source", "out")
    assert (status, text.splitlines()[0]) == (0, r"create -odd \n\x1b\udcff")
    assert text.endswith("6 to create, 0 to update, 0 to remove, 0 unchanged\n")
    assert os.listdir() == ["source"]
    assert command("source/", "out") == (0, "6 created, 0 updated, 0 removed, 0 unchanged\n")
    Path("out/mine\x1b").touch()
    status, text = command("source", "out")
    assert (status, "add --force" in text, "mine\\x1b" in text) == (1, True, True)
    assert (
        command("source", "out", "--force")[1] == "0 created, 0 updated, 1 removed, 6 unchanged\n"
    )
    assert read("out") == TREE
    assert [command(*a)[0] for a in (["typo", "out"], ["source"], ["a", "b", "--jobs=0"])] == [
        1,
        2,
        2,
    ]


def test_a_new_folder_is_as_private_as_its_source(tmp_path):
    create(tmp_path / "private", entries({"a": {"f": b"1"}}))
    (tmp_path / "private").chmod(0o700)
    mirror(tmp_path / "private", tmp_path / "new/copy")
    assert (tmp_path / "new/copy").stat().st_mode & 0o777 == 0o700


@pytest.mark.parametrize(
    ("link", "named"), [("s/.fs-install", "fs-install"), (".d.lock", "lock file")]
)
def test_a_link_with_one_of_the_installers_own_names_is_refused(tmp_path, link, named):
    create(tmp_path / "s", entries({"a": {"f": b"1"}}))
    (tmp_path / link).symlink_to(tmp_path / "s/a")
    with pytest.raises(InstallError, match=named):
        mirror(tmp_path / "s", tmp_path / "d")
    assert not (tmp_path / "d").exists()
