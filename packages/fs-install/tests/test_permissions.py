"""Modes, and folders that several users share."""

import os
import struct
import subprocess
import tempfile
from itertools import count
from pathlib import Path

import pytest
from folders import as_ordinary_user, entries, in_child, read, state_files

from fs_install import ConflictError, Entry, InstallError, Policy, install, plan
from fs_install._stage import recheck, scan

GROUP = 4000


def modes(folder):
    paths = [path for path in folder.rglob("*") if ".fs-install" not in path.parts]
    return {str(path.relative_to(folder)): path.stat().st_mode & 0o777 for path in paths}


@pytest.fixture(autouse=True)
def usual_umask():
    previous = os.umask(0o022)
    yield
    os.umask(previous)


def test_folders_take_their_modes_and_lose_them_again(tmp_path):
    def install_with(wanted):
        install(tmp_path / "out", [Entry.folder("e", {"d/f": b""}, modes=wanted)])
        return list(modes(tmp_path / "out").values())

    assert install_with({}) == [0o755, 0o755, 0o644]
    assert install_with({"d": 0o700}) == [0o755, 0o700, 0o644]
    assert install_with({".": 0o750, "d/": 0o555, "d/f": 0o666}) == [0o750, 0o755, 0o666]
    (tmp_path / "out/e/d").chmod(0o777)
    assert install_with({".": 0o750, "d/f": 0o666}) == [0o750, 0o755, 0o666]


def test_no_key_outlives_the_umask(tmp_path):
    def wanted(installed):
        return [installed.made_from("e", "k") or Entry.folder("e", {"f": b""}, key="k")]

    for mask in (0o022, 0o022, 0o077, 0o002):
        os.umask(mask)
        install(tmp_path / "out", wanted, key=lambda: "k")
        assert modes(tmp_path / "out") == {"e": 0o777 & ~mask, "e/f": 0o644}


def test_a_file_with_no_mode_is_readable_by_all_under_any_umask(tmp_path):
    os.umask(0o077)
    install(tmp_path / "out", entries({"index.html": b""}))
    assert modes(tmp_path / "out") == {"index.html": 0o644}


def set_acl(folder, kind, *items):
    """Each item is a tag of linux/posix_acl.h, the permission bits, and a user's id or -1."""
    acl = b"\2\0\0\0" + b"".join(struct.pack("<HHi", *item) for item in items)
    try:
        os.setxattr(folder, f"system.posix_acl_{kind}", acl)
    except OSError, AttributeError:
        pytest.skip("no ACLs here")


def test_a_default_acl_that_comes_or_goes_later_counts_too(tmp_path):
    out = tmp_path / "out"
    install(out, entries({"e": {"d/f": b""}}))
    set_acl(out, "default", (1, 7, -1), (2, 7, 4002), (4, 7, -1), (0x10, 7, -1), (0x20, 0, -1))
    install(out, entries({"e": {"d/f": b""}}))
    assert modes(out)["e/d"] == 0o770
    assert "system.posix_acl_default" in os.listxattr(out / "e/d")
    os.removexattr(out, "system.posix_acl_default")
    install(out, entries({"e": {"d/f": b""}}))
    assert (modes(out)["e/d"], os.listxattr(out / "e/d")) == (0o755, [])


def test_a_folder_that_comes_out_with_another_mode_is_mended(tmp_path):
    def wanted():
        os.umask(0o077)
        yield Entry.folder("e", {"d/f": b""})

    install(tmp_path / "out", wanted())
    assert modes(tmp_path / "out") == {"e": 0o755, "e/d": 0o755, "e/d/f": 0o644}


def test_folders_follow_a_default_acl_rather_than_the_umask(tmp_path):
    set_acl(tmp_path, "default", (0x01, 7, -1), (0x04, 7, -1), (0x20, 0, -1))
    install(tmp_path / "out", entries({"e": {"d/f": b""}}))
    (tmp_path / "out/.fs-install/record").unlink()
    assert not plan(tmp_path / "out", entries({"e": {"d/f": b""}})).changed
    assert modes(tmp_path / "out")["e/d"] == 0o770


def test_a_folder_that_can_not_be_read_is_a_conflict(tmp_path):
    install(tmp_path / "out", entries({"e": {"d/f": b""}}))
    (tmp_path / "out/e/d").chmod(0)

    def check():
        with pytest.raises(ConflictError, match="e/d: edited"):
            install(tmp_path / "out", [])
        assert install(tmp_path / "out", [], force=True).leftovers == ()

    as_ordinary_user(check)


def test_very_deep_litter_is_named_and_blocks_nothing(tmp_path):
    out, policy = tmp_path / "out", Policy(litter="cache")
    install(out, entries({"e": {"f": b""}}))
    subprocess.run(["mkdir", "-p", out / "e/cache" / ("d/" * 1500)], check=True)
    for wanted in ({}, {"e": b"1"}, {"e": b"1"}):
        (leftover,) = install(out, entries(wanted), policy=policy).leftovers
        assert read(out) == wanted
    subprocess.run(["rm", "-r", leftover], check=True)
    assert install(out, []).leftovers == ()


@pytest.fixture
def shared():
    """A folder that all of `GROUP` may write to, on a path that they can reach."""
    with tempfile.TemporaryDirectory(dir="/tmp") as scratch:
        try:
            os.chown(scratch, 4001, GROUP)
        except OSError:
            pytest.skip("there is only one user here")
        os.chmod(scratch, 0o2775)
        # The other users may not be able to read the code, so load it all now.
        for version in b"12":
            install(Path(scratch, "warm-up"), [Entry.file("a", bytes(version))])
        (out := Path(scratch, "out")).mkdir()
        out.chmod(0o2775)
        yield out


def as_user(user, mask, check):
    def child():
        os.setgroups([GROUP])
        os.setgid(user)
        os.setuid(user)
        os.umask(mask)
        check()

    assert in_child(child) == 0


def test_two_users_take_turns_and_each_clears_what_the_other_could_not(shared):
    def turn(text, leftovers):
        entry = Entry.folder("e", {"d/f": text}, modes={"d": 0o755})
        assert len(install(shared, [entry]).leftovers) == leftovers

    for number in range(5):
        as_user(4001 + number % 2, 0o002, lambda n=number: turn(b"%d" % n, min(n, 1)))
        assert read(shared) == {"e": {"d/f": b"%d" % number}}
    as_user(4002, 0o002, lambda: turn(b"4", 0))
    assert state_files(shared) == [".gitignore", "record"]


def test_an_entry_that_another_user_did_not_share_is_refused_before_anything_changes(shared):
    def second_user():
        for attempt in (plan, install):
            with pytest.raises(InstallError, match="out/e: belongs to another user"):
                attempt(shared, entries({"a": b"2", "e": {"f": b"2"}}))
        assert install(shared, entries({"a": b"3"}), policy=Policy(keep=lambda _: True)).changed

    as_user(4001, 0o022, lambda: install(shared, entries({"a": b"1", "e": {"f": b"1"}})))
    as_user(4002, 0o022, second_user)
    assert read(shared) == {"a": b"3", "e": {"f": b"1"}}
    as_user(4001, 0o022, lambda: install(shared, []))
    assert read(shared) == {}


@pytest.mark.parametrize("way", ["group", "recursive", "acl"])
def test_an_output_that_is_shared_after_its_first_install(shared, way):
    def turn(text):
        install(shared, entries({"e": {"d/f": text, "g": text}}))

    os.chown(shared, 4001, 4001)
    shared.chmod(0o755)
    as_user(4001, 0o002, lambda: turn(b"1"))
    if way == "acl":
        for kind in ("access", "default"):
            users = [(2, 7, 4001), (2, 7, 4002)]
            set_acl(shared, kind, (1, 7, -1), *users, (4, 5, -1), (0x10, 7, -1), (0x20, 5, -1))
    else:
        for path in [shared, *shared.rglob("*")] if way == "recursive" else [shared]:
            os.chown(path, -1, GROUP)
        shared.chmod(0o2775)
    for number, user in enumerate([4002, 4001] if way == "recursive" else [4001, 4002, 4001]):
        as_user(user, 0o002, lambda n=number: turn(b"turn %d" % n))
        assert way == "acl" or (shared / "e/d/f").stat().st_gid == GROUP
    assert state_files(shared) == [".gitignore", "record"]


@pytest.mark.parametrize("wanted", [{"a": b"2", "z": {"f": b"2"}}, {"a": b"2"}])
def test_force_is_refused_too_before_anything_changes(shared, wanted):
    def second_user():
        with pytest.raises(ConflictError):
            install(shared, entries(wanted))
        with pytest.raises(InstallError, match="out/z: belongs to another user"):
            install(shared, entries(wanted), force=True)

    as_user(4001, 0o022, lambda: install(shared, entries({"a": b"1", "b": b"1", "z": {"f": b""}})))
    (shared / "z/f").write_bytes(b"edit")
    as_user(4002, 0o022, second_user)
    assert read(shared) == {"a": b"1", "b": b"1", "z": {"f": b"edit"}}


def test_a_guest_whom_only_the_access_acl_names_can_install(shared):
    for kind, users in {"access": [4001, 4002], "default": [4003]}.items():
        named = [(2, 7, user) for user in users]
        set_acl(shared, kind, (1, 7, -1), *named, (4, 5, -1), (0x10, 7, -1), (0x20, 5, -1))
    as_user(4001, 0o022, lambda: install(shared, entries({"a": b"1"})))
    as_user(4002, 0o022, lambda: install(shared, entries({"a": b"2"})))
    assert read(shared) == {"a": b"2"}


def test_the_owner_keeps_what_the_default_acl_gives_after_a_guest_installs_first(shared):
    shared.chmod(0o755)
    for kind, users in {"access": [4002], "default": [4001, 4002]}.items():
        named = [(2, 7, user) for user in users]
        set_acl(shared, kind, (1, 7, -1), *named, (4, 5, -1), (0x10, 7, -1), (0x20, 5, -1))
    as_user(4002, 0o022, lambda: install(shared, entries({"e": {"f": b"1"}})))
    as_user(4001, 0o022, lambda: install(shared, entries({"e": {"f": b"2"}})))
    assert read(shared) == {"e": {"f": b"2"}}


def test_the_record_is_closed_again_with_the_output(tmp_path):
    (out := tmp_path / "out").mkdir()
    for mode in (0o2777, 0o755):
        out.chmod(mode)
        install(out, entries({"a": b"%d" % mode}))
        assert (out / ".fs-install").stat().st_mode & 0o7777 == mode


@pytest.mark.parametrize("reading", [1, 2, 3])
def test_a_file_added_beside_hard_links_while_they_are_checked_is_saved(
    tmp_path, monkeypatch, reading
):
    install(out := tmp_path / "out", entries({"e": {"a": b"1", "b": b"1"}}))
    (out / "e/b").unlink()
    (out / "e/b").hardlink_to(out / "e/a")
    monkeypatch.chdir(out / "e")
    real, readings = scan.digest_of, count(1)

    def digest_of(file):
        if "staging" in os.getcwd() and next(readings) == reading:
            Path("notes").write_text("mine")
        return real(file)

    for module in (scan, recheck):
        monkeypatch.setattr(module, "digest_of", digest_of)
    (saved,) = install(out, entries({"e": {"a": b"2", "b": b"2"}})).saved
    assert (saved / "notes").read_text() == "mine"
