"""An argument of the wrong type gets an error that says how to mend it, and nothing is written."""

from pathlib import Path

import pytest

from fs_install import Entry, Layout, create, install, transaction

ONE = Layout.folder([("x", 0o644)])


def put(*arguments):
    with transaction("out") as out:
        out.put(*arguments)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: Entry.file("a", "text"), "'a' must be bytes or a Content, not str; for text, use"),
        (lambda: Entry.file("a", Path("x")), "not Path; to copy a file, use Content.from_path"),
        (lambda: Entry.file("a", bytearray()), "use bytes(data)"),
        (lambda: Entry.file("a", None), "must be bytes or a Content, not NoneType"),
        (lambda: Entry.file(Path("a"), b""), "a name must be a str, not Path; use str()"),
        (lambda: Entry.file(b"a", b""), "a name must be a str, not bytes; decode it"),
        (lambda: Entry.file("a", b"", mode="755"), "write it like 0o644"),
        (lambda: Entry.file("a", b"", key=b"k"), "a key must be a str"),
        (lambda: Entry.link("a", 1), "target must be a str or a Path"),
        (lambda: Entry.folder("a", {"x": "text"}), "text.encode()"),
        (lambda: Entry.folder("a", {"d": {"x": b""}}), "by its whole path"),
        (lambda: Entry.folder("a", {Path("x"): b""}), "a path in 'a' must be a str"),
        (lambda: Entry.folder("a", [("x", b"")]), "the files of 'a' must be a dict, not list"),
        (lambda: Entry.folder("a", {"x": b""}, modes=0o755), "the modes of 'a' must be a dict"),
        (lambda: Entry.folder("a", {"x": b""}, modes={"x": "755"}), "the mode of 'x' must be"),
        (lambda: Entry.from_layout("a", ONE, ["text"]), "text.encode()"),
        (lambda: Entry.from_layout("a", ONE, b"x"), "contents must be a list, not bytes"),
        (lambda: Entry.from_layout("a", ONE, {"x": b""}), "contents must be a list, not dict"),
        (lambda: Entry.from_layout("a", ONE, iter([b""])), "contents must be a list"),
        (lambda: Entry.from_layout("a", [("x", 0o644)], [b""]), "Layout.folder"),
        (lambda: Layout.folder(["x"]), "must be (path, mode)"),
        (lambda: put("a", [("x", 0o644, "text")]), "text.encode()"),
        (lambda: put("a", [(Path("x"), 0o644, b"")]), "a path must be a str"),
        (lambda: put("a", [("x", b"", 0o644)]), "the mode of 'x' must be an int"),
        (lambda: put("a", [("x", b"")]), "must be (path, mode, content)"),
        (lambda: put("a", {"x": b""}), "must be a list, not dict"),
        (lambda: put("a", b"text"), "must be (path, mode, content)"),
        (lambda: put(1, []), "a name must be a str"),
        (lambda: put("a", [], b"key"), "a key must be a str"),
        (lambda: install("out", {"a": b""}), "make one with Entry.file"),
        (lambda: install("out", Entry.file("a", b"")), "give a list"),
        (lambda: install("out", [Entry.file("a", b"")], key=lambda: b"k"), "a key must be a str"),
        (lambda: create("out", [("a", b"")]), "make one with Entry.file"),
    ],
)
def test_the_error_says_the_fix(tmp_path, monkeypatch, call, message):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(TypeError) as caught:
        call()
    assert message in str(caught.value)
    assert not (tmp_path / "out").exists()
