"""A key spares the caller work, and never changes the result."""

import shutil

import pytest
from folders import entries, read

from fs_install import ConflictError, Entry, Policy, install, plan

SITE = {"b": {"x": b"1"}, "a": b"1"}


def test_a_key_spares_making_an_entry_only_while_that_is_safe(tmp_path):
    made = []

    def build(key):
        def wanted(installed):
            if entry := installed.made_from("page", key):
                return [entry]
            made.append(key)
            return [Entry.folder("page", {"a": b"same"}, key=key)]

        return install(tmp_path / "out", wanted)

    assert [build(key).changed for key in ("k1", "k1", "k2", "k2", "", "")] == [True] + [False] * 5
    assert made == ["k1", "k2", "", ""]
    build("k3")
    (tmp_path / "out/page/a").unlink()
    assert build("k3").updated == ("page",)


def never_read(_):
    raise AssertionError


@pytest.fixture
def out(tmp_path):
    for _ in range(2):  # On a coarse clock, the first can't vouch for everything.
        install(tmp_path / "out", entries(SITE), key=lambda: "k")
    return tmp_path / "out"


@pytest.mark.parametrize("run", [install, plan])
def test_with_the_same_key_for_all_no_entry_is_made(out, run):
    assert run(out, never_read, key=lambda: "k").unchanged == ("b", "a")


def test_strays_are_still_found(out):
    (out / "stray").touch()
    options = {"key": lambda: "k", "policy": Policy(claim=lambda _: True)}
    with pytest.raises(ConflictError):
        install(out, never_read, **options)
    assert install(out, never_read, force=True, **options).removed == ("stray",)
    assert (install(out, never_read, **options).changed, read(out)) == (False, SITE)


@pytest.mark.parametrize(
    "disturb",
    [
        lambda out: (out / "b/x").unlink(),
        lambda out: (out / "a").write_bytes(b"2"),
        lambda out: shutil.rmtree(out / "b"),
        lambda out: install(out, entries({"a": b"1"})),
        lambda out: install(out, entries({"a": b"2"}), key=lambda: "other"),
        lambda out: install(out, entries({"c": b""}), policy=Policy(keep=lambda _: True)),
        lambda out: (
            (out / "a").unlink(),
            install(out, [], policy=Policy(keep=lambda _: True)),
        ),
        lambda out: (
            install(out, entries({"c": b""})),
            install(out, entries(SITE), key=lambda: "k", policy=Policy(keep=lambda _: True)),
        ),
        lambda out: install(out, entries({"a": b"2"}), key=iter(["changed", "meanwhile"]).__next__),
    ],
)
@pytest.mark.parametrize("key", ["k", "changed", "meanwhile"])
def test_a_key_vouches_only_for_a_folder_that_is_just_what_it_stood_for(out, disturb, key):
    disturb(out)
    assert install(out, entries(SITE), key=lambda: key, force=True).changed
    assert read(out) == SITE
