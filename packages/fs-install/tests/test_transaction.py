"""An install that its caller drives."""

import hashlib
from contextlib import nullcontext
from types import SimpleNamespace

import pytest
from folders import read

from fs_install import ConflictError, InstallError, stamp_of_input, transaction


def page(text):
    return [("a/index.html", 0o644, text), ("empty", 0o700, None)]


def test_put_reuse_keep_and_commit(tmp_path):
    with transaction(tmp_path / "out") as out:
        for name in "abcd":
            out.put(name, page(b"1"), key="k")
        out.put("file", [("", 0o600, b"2")])
        assert out.commit().created == (*"abcd", "file")
    with transaction(tmp_path / "out") as out:
        assert out.reuse("a", "k").read("a/index.html") == b"1"
        assert out.reuse("b", "other") is None
        assert out.put("b", page(b"2")) != out.installed["b"]
        out.keep(["c", "file"])
        planned = out.plan()
        assert "d" in read(tmp_path / "out")
        assert out.commit() == planned
    assert (planned.unchanged, planned.updated, planned.removed) == (("a",), ("b",), ("d",))
    assert read(tmp_path / "out") == {
        **{name: {"a/index.html": b"1"} for name in "ac"},
        "b": {"a/index.html": b"2"},
        "file": b"2",
    }


def test_without_a_commit_nothing_changes(tmp_path):
    with transaction(tmp_path / "out") as out:
        for number in range(1000):
            out.put(str(number), page(b""))
    assert not (tmp_path / "out").exists()
    for late in (out.commit, lambda: out.put("late", page(b""))):
        with pytest.raises(RuntimeError, match="has ended"):
            late()


def test_a_file_is_hashed_once_and_must_then_stay_as_it_was(tmp_path):
    source = tmp_path / "large"
    source.write_bytes(b"1" * 100_000)
    with transaction(tmp_path / "out") as out:
        assert out.digest(source) == hashlib.sha256(source.read_bytes()).digest()
        source.write_bytes(b"2" * 100_000)
        for name in "ab":
            out.put(name, page(b""))
        out.put("c", page(source))
        with pytest.raises(InstallError, match="large: changed while"):
            out.commit()


def test_large_contents_that_come_and_go_are_never_mistaken_for_each_other(tmp_path):
    with transaction(tmp_path / "out") as out:
        for number in range(200):
            entry = out.put(str(number), page(b"%05d" % number * 2000))
            assert entry.digests == hashlib.sha256(b"%05d" % number * 2000).digest()


def test_a_small_file_is_put_as_it_was_when_it_went_into_a_key(tmp_path):
    (source := tmp_path / "small").write_bytes(b"1")
    with transaction(tmp_path / "out") as out:
        key = out.digest(source).hex()
        source.write_bytes(b"2")
        for name in "ab":
            out.put(name, page(b""))
        out.put("c", page(source), key)
        out.commit()
    assert read(tmp_path / "out")["c"] == {"a/index.html": b"1"}


def test_text_is_not_taken_for_a_path(tmp_path):
    with transaction(tmp_path / "out") as out:
        for call in (out.digest, lambda text: out.put("a", page(text))):
            with pytest.raises(TypeError, match="bytes or a Path, not str"):
                call(__file__)


@pytest.mark.parametrize(("jobs", "count"), [(1, 0), (1, 9000), (2, 9000)])
def test_the_first_failure_to_stage_ends_the_transaction(tmp_path, jobs, count):
    (source := tmp_path / "large").write_bytes(b"1" * 9000)

    def go_on(out):
        for number in range(count):
            out.put(str(number), page(b""))
        out.plan()

    with transaction(tmp_path / "out", jobs=jobs) as out:
        out.put("first", page(source))
        source.write_bytes(b"2" * 9000)
        with pytest.raises(InstallError, match="large: changed while"):
            go_on(out)
        for late in (lambda: out.put("late", page(b"")), out.plan, out.commit):
            with pytest.raises(RuntimeError, match="has ended"):
                late()
    assert not (tmp_path / "out").exists()


def put_or_reuse(folder, shared, names="ab"):
    """Gives the report, and the names that had to be made."""
    made = []
    with transaction(folder) as out:
        for name in names:
            if not out.reuse(name, name, shared):
                made.append(name)
                out.put(name, [("own", 0o644, name.encode()), *shared], name)
        return out.commit(), made


@pytest.mark.parametrize("new", [(b"1", b"1"), (b"2", b"1"), (b"2", b"3" * 5000)])
def test_a_reused_entry_takes_the_shared_files(tmp_path, new):
    for _ in range(2):  # On a coarse clock, the first can't vouch for everything.
        put_or_reuse(tmp_path, (("x", 0o644, b"1"), ("d/y", 0o644, b"1")))
    inode = (tmp_path / "a/own").stat().st_ino
    report, made = put_or_reuse(tmp_path, (("x", 0o644, new[0]), ("d/y", 0o644, new[1])))
    assert read(tmp_path) == {n: {"own": n.encode(), "x": new[0], "d/y": new[1]} for n in "ab"}
    assert (made, report.changed) == ([], new != (b"1", b"1"))
    assert (tmp_path / "a/own").stat().st_ino == inode


def test_a_shared_file_that_the_entry_lacks_is_an_error(tmp_path):
    for _ in range(2):
        put_or_reuse(tmp_path, ())
    with pytest.raises(InstallError, match="x: is shared, but"):
        put_or_reuse(tmp_path, (("x", 0o644, b""),))


def test_an_entry_whose_files_cant_be_taken_over_is_made_anew(tmp_path):
    for _ in range(2):
        put_or_reuse(tmp_path / "out", (("x", 0o644, b"1"), ("y", 0o644, b"1")))
    (tmp_path / "link").hardlink_to(tmp_path / "out/a/own")
    put_or_reuse(tmp_path / "out", (("x", 0o644, b"1"), ("y", 0o644, b"1")))
    assert put_or_reuse(tmp_path / "out", (("x", 0o644, b"2"), ("y", 0o644, b"2")))[1] == ["a"]


@pytest.mark.parametrize("is_edited", [False, True])
def test_an_adopted_entry_is_replaced_unless_it_changes(tmp_path, is_edited):
    (tmp_path / "a").write_bytes(b"theirs")
    with transaction(tmp_path) as out:
        out.adopt(out.installed["a"])
        (tmp_path / "a").write_bytes(b"edit" if is_edited else b"theirs")
        out.put("a", [("", 0o644, b"ours")])
        with pytest.raises(ConflictError) if is_edited else nullcontext():
            assert out.commit().saved == ()
    assert read(tmp_path) == {"a": b"edit" if is_edited else b"ours"}


def test_a_key_can_be_set_once_the_entry_is_known(tmp_path):
    with transaction(tmp_path) as out:
        out.set_key("a", key := out.put("a", page(b"")).digests.hex())
        with pytest.raises(InstallError, match="b: is not wanted"):
            out.set_key("b", "")
        out.commit("all")
    with transaction(tmp_path) as out:
        assert (out.installed.key_by_name, out.installed.key_of_all) == ({"a": key}, "all")


def test_a_large_file_that_changes_between_entries_is_hashed_again(tmp_path):
    source = tmp_path / "large"
    with transaction(tmp_path / "out", dry_run=True) as out:
        for number, data in enumerate([b"1" * 300_000, b"2" * 300_001]):
            source.write_bytes(data)
            assert out.put(f"a{number}", page(source)).digests == hashlib.sha256(data).digest()
            out.put(f"b{number}", page(b""))


@pytest.mark.parametrize(
    ("changed", "has_stamp"),
    [(1.5, True), (0.01, False), (-5.5, False), (1, False), (3, True), (1.9e9 - 0.5, False)],
)
def test_an_input_has_a_stamp_only_if_its_time_can_show_the_next_change(changed, has_stamp):
    now = 1_900_000_000 * 10**9
    times = dict.fromkeys(["st_ctime_ns", "st_mtime_ns"], now - round(changed * 10**9))
    assert bool(stamp_of_input(SimpleNamespace(st_ino=1, st_size=1, **times), now)) == has_stamp
