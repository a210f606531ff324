"""The sibling lock file behaves the same under every release of filelock that is allowed."""

import errno
import fcntl
import os
import stat

import pytest

from fs_install import Entry, InstallError, install

ENTRIES = [Entry.file("a", b"1")]


@pytest.mark.parametrize("umask", [0o002, 0o077])
def test_it_stays_and_keeps_the_mode_that_the_first_umask_gave(tmp_path, umask):
    before = os.umask(umask)
    try:
        install(tmp_path / "out", ENTRIES)
    finally:
        os.umask(before)
    install(tmp_path / "out", ENTRIES)
    assert stat.S_IMODE((tmp_path / ".out.lock").stat().st_mode) == 0o666 & ~umask


def test_a_link_in_its_place_is_not_followed(tmp_path):
    (tmp_path / "notes").write_text("mine")
    (tmp_path / ".out.lock").symlink_to("notes")
    with pytest.raises(InstallError, match="is the name of the lock file"):
        install(tmp_path / "out", ENTRIES)
    assert (tmp_path / "notes").read_text() == "mine"


def test_a_file_system_without_flock_is_an_error_and_no_wait(tmp_path, monkeypatch):
    def flock(descriptor, operation):
        raise OSError(errno.ENOSYS, os.strerror(errno.ENOSYS))

    (tmp_path / ".out.lock").touch()
    monkeypatch.setattr(fcntl, "flock", flock)
    with pytest.raises(InstallError, match=os.strerror(errno.ENOSYS)):
        install(tmp_path / "out", ENTRIES, timeout=5)
    assert os.listdir(tmp_path) == [".out.lock"]
