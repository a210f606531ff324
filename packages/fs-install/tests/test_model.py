"""Random histories of installs and interference agree with a simple model."""

import os
import shutil
import tempfile
from pathlib import Path

import pytest
from folders import coarsen_times, entries
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, rule

from fs_install import ConflictError, Policy, install

NAMES = st.sampled_from(["a", "b", "claimed"])
PATHS = st.sampled_from(["x", "y", "d/z"])
DATA = st.sampled_from([b"1", b"2", b"3"])
WANTED = st.dictionaries(NAMES, DATA | st.dictionaries(PATHS, DATA, min_size=1))
POLICY = Policy(litter="*.pyc", claim=lambda path: path.name == "claimed")


def facts(value):
    """An entry as a set of `(path, bytes)`, with None for the bytes of a folder."""
    if isinstance(value, bytes):
        return {(".", value)}
    return {(".", None), *value.items(), *[("d", None)] * ("d/z" in value)}


class History(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.scratch, self.patch = Path(tempfile.mkdtemp()), pytest.MonkeyPatch()
        self.patch.setattr(os, "fsync", lambda _: None)
        self.out = self.scratch / "out"
        self.owned, self.last = {}, {}

    def teardown(self):
        self.patch.undo()
        shutil.rmtree(self.scratch)

    @initialize(grain_ns=st.sampled_from([1, 3_000_000, 10**18]), wanted=WANTED)
    def start(self, grain_ns, wanted):
        coarsen_times(self.patch, grain_ns)
        self.patch.setattr("fs_install._stage.clock._LONGEST_TICK_SECONDS", 0)
        self.install(wanted, force=False)

    def disk(self):
        return {
            top.name: {
                (str(path.relative_to(top)), path.read_bytes() if path.is_file() else None)
                for path in (top, *top.rglob("*"))
                if path.suffix != ".pyc"
            }
            for top in self.out.glob("[!.]*")
        }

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
                install(self.out, entries(wanted), policy=POLICY)
            assert {conflict.name for conflict in caught.value.conflicts} == conflicts
            assert self.disk() == before
            return
        report = install(self.out, entries(wanted), policy=POLICY, force=force)
        assert self.disk() == {name: before[name] for name in before.keys() - managed} | goal
        assert set(report.unchanged) == {name for name in goal if before.get(name) == goal[name]}
        assert set(report.created) == goal.keys() - before.keys()
        assert (set(report.removed), report.saved) == (managed - goal.keys(), ())
        self.owned, self.last = goal, wanted

    @rule()
    def install_the_same_again(self):
        self.install(self.last, force=False)

    @rule(name=NAMES, path=PATHS | st.sampled_from(["notes", "litter.pyc"]), data=DATA)
    def write_by_hand(self, name, path, data):
        file = self.out / name if (self.out / name).is_file() else self.out / name / path
        file.parent.mkdir(parents=True, exist_ok=True)
        before = file.stat() if file.exists() else None
        file.write_bytes(data)
        if before:
            os.utime(file, ns=(before.st_atime_ns, before.st_mtime_ns))

    @rule(name=NAMES, path=PATHS | st.sampled_from(["d", ""]))
    def delete_by_hand(self, name, path):
        target = self.out / name / path
        shutil.rmtree(target) if target.is_dir() else target.exists() and target.unlink()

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
