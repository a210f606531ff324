"""A symbolic link is installed as a link, and never followed."""

import os
import stat

import pytest
from folders import entries, inodes, read, unsupported

from fs_install import (
    ConflictError,
    Entry,
    InstallError,
    Layout,
    copy_entry,
    create,
    install,
    transaction,
)

LINKED = {
    "e": {"file": b"1", "near": "file", "d/up": "..", "loop": "loop", "odd": "no\n\udcff//./"},
    "top": "e",
}


@pytest.fixture
def out(tmp_path):
    for _ in range(2):  # On a coarse clock, the first can't vouch for everything.
        install(tmp_path / "out", entries(LINKED))
    return tmp_path / "out"


def test_links_are_installed_copied_and_created_as_they_are(out, tmp_path):
    for name in LINKED:
        copy_entry(out, name, tmp_path / "copies" / name)
    create(tmp_path / "created", entries(LINKED))
    assert read(out) == read(tmp_path / "copies") == read(tmp_path / "created") == LINKED
    assert not install(out, entries(LINKED)).changed
    assert (install(out, []).saved, read(out)) == ((), {})


def test_from_path_follows_only_the_path_that_it_is_given(out):
    assert Entry.from_path(out / "top") == Entry.from_path(out / "e", "top")
    assert install(out, [Entry.from_path(out / "e")]).unchanged == ("e",)


def test_without_a_record_only_the_wanted_links_are_adopted(out):
    (out / ".fs-install/record").unlink()
    (out / "e/near").unlink()
    with pytest.raises(ConflictError, match="e: is in the way"):
        install(out, entries(LINKED))
    (out / "e/near").symlink_to("file")
    assert not install(out, entries(LINKED)).changed


@pytest.mark.parametrize("is_touched", [False, True])
def test_installed_gives_its_links_as_links(out, tmp_path, is_touched):
    for path in ("e/near", "top") if is_touched else ():
        os.utime(out / path, (0, 0), follow_symlinks=False)
    with transaction(out) as locked:
        assert (locked.installed["e"].read("near"), locked.installed["top"].read()) == (
            b"file",
            b"e",
        )
        install(tmp_path / "installed", locked.installed.values())
        create(tmp_path / "created", locked.installed.values())
    assert read(tmp_path / "installed") == read(tmp_path / "created") == LINKED


@pytest.mark.parametrize("path", ["e/file", "e/added", "stranger"])
def test_installed_refuses_a_planted_link(out, path):
    (out / path).unlink(missing_ok=True)
    (out / path).symlink_to(out / "e")
    with transaction(out) as locked, pytest.raises(InstallError, match=f"{path}: is a link that"):
        locked.installed[path.split("/")[0]]


@pytest.mark.parametrize("inside", [False, True])
@pytest.mark.parametrize(("ours", "theirs"), [("1", "2"), ("1", b"1"), (b"1", "1")])
def test_another_target_or_kind_is_an_edit_even_during_the_install(tmp_path, inside, ours, theirs):
    def wanted(value):
        return entries({"e": {"x": value} if inside else value})

    def edit():
        path.unlink()
        path.symlink_to(theirs) if isinstance(theirs, str) else path.write_bytes(theirs)

    out = tmp_path / "out"
    path = out / ("e/x" if inside else "e")
    install(out, wanted(ours))
    report = install(out, wanted("new"), progress=lambda at: at.phase == "flushing" and edit())
    assert [read(saved.parent) for saved in report.saved] == [{path.name: theirs}]
    edit()
    with pytest.raises(ConflictError, match="edited or added"):
        install(out, [])


@pytest.mark.parametrize("can_link", [True, False])
def test_an_unchanged_link_is_taken_over(out, monkeypatch, can_link):
    if not can_link:
        monkeypatch.setattr(os, "link", lambda *_, **__: unsupported())
    before, wanted = inodes(out), LINKED | {"e": LINKED["e"] | {"file": b"2", "new": b""}}
    assert (install(out, entries(wanted)).saved, read(out)) == ((), wanted)
    assert (inodes(out)["e/near"] == before["e/near"]) == can_link


def test_a_link_that_becomes_a_folder_is_not_followed_to_a_second_name(tmp_path):
    def second_name(update):
        if update.phase == "swapping":
            os.link(tmp_path / "out/e/d/x", tmp_path / "outside/x")

    (tmp_path / "outside").mkdir()
    install(tmp_path / "out", entries({"e": {"d": str(tmp_path / "outside")}}))
    install(tmp_path / "out", entries({"e": {"d/x": b"1"}}), progress=second_name)
    assert read(tmp_path / "outside") == {"x": b"1"}


@pytest.mark.parametrize(
    "make",
    [
        lambda: Entry.link("a", ""),
        lambda: Entry.link("a", "x\0"),
        lambda: Entry.folder("a", {"d/x": b""}, links={"d": "/tmp"}),
        lambda: Entry.folder("a", {"d": b""}, links={"d": "x"}),
        lambda: Layout.folder([("d", stat.S_IFLNK), ("d/x", 0o644)]),
        lambda: Layout((("", 0o120777), ("/x", 0o100644))),
    ],
)
def test_nothing_is_written_through_a_link_and_each_has_a_target(make):
    with pytest.raises(InstallError):
        make()
