"""Random histories of installs and interference agree with a simple model."""

import os
import shutil
import tempfile
from pathlib import Path

import pytest
from folders import (
    assert_no_inode_is_shared,
    below,
    coarsen_times,
    content,
    entries,
    inodes,
    is_folder,
)
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, invariant, rule

from fs_install import ConflictError, Policy, create, install, mirror

NAMES = st.sampled_from(["a", "b", "claimed"])
PATHS = st.sampled_from(["x", "y", "d/z"])
# Text is a link's target. One is just like a file's bytes, and the others lead to folders.
DATA = st.sampled_from([b"1", b"2", b"3", "1", "../outside", "../../outside"])
FOLDERS = st.dictionaries(PATHS | st.just("d"), DATA, min_size=1)
WANTED = st.dictionaries(NAMES, DATA | FOLDERS.filter(lambda f: not {"d", "d/z"} <= f.keys()))
POLICY = Policy(litter="*.pyc", claim=lambda path: path.name == "claimed")


def facts(value):
    """An entry as a set of `(path, content)`, with None for that of a folder."""
    if not isinstance(value, dict):
        return {(".", value)}
    return {(".", None), *value.items(), *[("d", None)] * ("d/z" in value)}


def remove(path):
    shutil.rmtree(path) if is_folder(path) else path.unlink(missing_ok=True)


class History(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.scratch, self.patch = Path(tempfile.mkdtemp()), pytest.MonkeyPatch()
        self.patch.setattr(os, "fsync", lambda _: None)
        self.out = self.scratch / "out"
        self.owned, self.last = {}, {}
        self.source, self.in_source = self.scratch / "source", {}
        create(self.scratch, entries({"outside": {"x": b"1", "z": b"1"}, "source": {}}))
        self.outside = inodes(self.scratch / "outside")

    def teardown(self):
        self.patch.undo()
        shutil.rmtree(self.scratch)

    @initialize(
        grain_ns=st.sampled_from([1, 3_000_000, 10**18]), wanted=WANTED, mirrors=st.booleans()
    )
    def start(self, grain_ns, wanted, mirrors):
        self.mirrors = mirrors
        coarsen_times(self.patch, grain_ns)
        self.patch.setattr("fs_install._stage.clock._LONGEST_TICK_SECONDS", 0)
        self.install(wanted, force=False)

    def disk(self):
        return {
            top.name: {
                (str(path.relative_to(top)), None if is_folder(path) else content(path))
                for path in (top, *below(top))
                if path.suffix != ".pyc"
            }
            for top in self.out.glob("[!.]*")
        }

    def make(self, wanted, force=False):
        if not self.mirrors:
            return install(self.out, entries(wanted), policy=POLICY, force=force)
        for name in self.in_source.keys() | wanted.keys():
            if self.in_source.get(name) != wanted.get(name):
                remove(self.source / name)
                create(self.source, entries({name: wanted[name]} if name in wanted else {}))
        self.in_source = wanted
        return mirror(self.source, self.out, policy=POLICY, force=force)

    @invariant()
    def no_link_is_followed_and_no_inode_shared(self):
        assert inodes(self.scratch / "outside") == self.outside
        assert_no_inode_is_shared(self.scratch)

    @rule(wanted=WANTED, force=st.booleans())
    def install(self, wanted, force):
        before, goal = self.disk(), {name: facts(value) for name, value in wanted.items()}
        managed = {name for name in before if name in (*goal, *self.owned, "claimed")}
        conflicts = {
            name
            for name in managed
            if (
                before[name] - self.owned[name] - goal.get(name, set())
                if name in self.owned
                else before[name] != goal.get(name)
            )
        }
        if conflicts and not force:
            with pytest.raises(ConflictError) as caught:
                self.make(wanted)
            assert {conflict.name for conflict in caught.value.conflicts} == conflicts
            assert self.disk() == before
            return
        old_inodes = inodes(self.out)
        report = self.make(wanted, force)
        assert self.disk() == {name: before[name] for name in before.keys() - managed} | goal
        assert set(report.unchanged) == {name for name in goal if before.get(name) == goal[name]}
        assert set(report.created) == goal.keys() - before.keys()
        assert (set(report.removed), report.saved) == (managed - goal.keys(), ())
        new_inodes = inodes(self.out)
        for name in goal.keys() & before.keys():
            for path in (
                os.path.normpath(f"{name}/{p}") for p, c in goal[name] & before[name] if c
            ):
                assert new_inodes[path] == old_inodes[path]
        self.owned, self.last = goal, wanted

    @rule()
    def install_the_same_again(self):
        self.install(self.last, force=False)

    @rule(name=NAMES, path=PATHS, data=DATA)
    def install_with_one_more_change(self, name, path, data):
        """Most files then stay as they are, and are reused."""
        if isinstance(files := self.last.get(name), dict) and "d" not in files:
            other = b"1" if files.get("y") != b"1" else b"2"
            self.install(self.last | {name: files | {"y": other, path: data}}, force=False)

    def reached(self, name, path):
        """The path, or the file or link that is on the way to it."""
        place = self.out / name
        for step in path.split("/"):
            if os.path.lexists(place) and not is_folder(place):
                break
            place /= step
        return place

    @rule(name=NAMES, path=PATHS | st.sampled_from(["notes", "litter.pyc"]), data=DATA)
    def write_by_hand(self, name, path, data):
        file = self.reached(name, path)
        file.parent.mkdir(parents=True, exist_ok=True)
        before = file.lstat() if os.path.lexists(file) else None
        if isinstance(data, str) or file.is_symlink():
            remove(file)
        file.symlink_to(data) if isinstance(data, str) else file.write_bytes(data)
        if before:
            os.utime(file, ns=(before.st_atime_ns, before.st_mtime_ns), follow_symlinks=False)

    @rule(name=NAMES, path=PATHS | st.sampled_from(["d", ""]))
    def delete_by_hand(self, name, path):
        remove(self.reached(name, path))

    @rule(at=st.integers(20, 999), how=st.sampled_from(["flip", "cut", "delete"]))
    def damage_the_record(self, at, how):
        record = self.out / ".fs-install/record"
        if record.exists() and self.owned:
            data = bytearray(record.read_bytes())
            at = min(at, len(data) - 1)
            data[at] ^= 0x55
            record.write_bytes(data[:at] if how == "cut" else data)
            if how == "delete":
                shutil.rmtree(record.parent)
            self.owned = {}


TestHistory = History.TestCase
TestHistory.settings = settings(
    max_examples=150, stateful_step_count=25, derandomize=True, database=None, deadline=None
)
