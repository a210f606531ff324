"""An install fails, or is killed, at each of its file operations in turn."""

import errno
import itertools
import json
import os
import resource
import shutil
import signal
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

import pytest
from folders import (
    assert_no_inode_is_shared,
    bytes_under,
    entries,
    in_child,
    inodes,
    read,
    state_files,
    unsupported,
)

from fs_install import ConflictError, InstallError, Policy, install, plan, transaction
from fs_install._system import calls

OLD = {
    "same": b"1",
    "whole": {"a": b"1", "d/b": b"1", "kept": b"1", "kept-link": "kept", "link": "../../outside"},
    "one": {"a": b"1", "b": b"1"},
    "gone": {"a": b"1"},
    "top": "../outside",
}
NEW = {
    "same": b"1",
    "whole": {"a": b"2", "d/c": b"2", "kept": b"1", "kept-link": "kept", "link": "nowhere"},
    "one": {"a": b"1", "b": b"2"},
    "new": {"a": b"2"},
    "top": "whole",
}
THIRD = {"whole": {"a": b"3", "link/a": b"1", "kept": b"1"}, "one": b"3", "top": {"a": b"1"}}
REUSED = ["same", "whole/kept", "whole/kept-link", "one/a"]
OPERATIONS = "open read write fsync fchmod utime mkdir rename link unlink rmdir listdir lstat fstat"
OPERATIONS += " symlink readlink"
NOT_REACHED, REFUSED = 10, 11
SYMLINK = os.symlink  # An edit must not count as an operation of the install.


def install_with(out, can_exchange, at_operation, progress=None):
    """Runs in a child. `at_operation` maps the number of a file operation to what happens first."""
    counter = itertools.count()

    def watched(operation):
        def call(*arguments, **options):
            at_operation.get(next(counter), int)()
            return operation(*arguments, **options)

        return call

    for name in OPERATIONS.split():
        setattr(os, name, watched(getattr(os, name)))
    calls._call = watched(calls._call if can_exchange else unsupported)
    signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        install(out, entries(NEW), progress=progress)
    except InstallError, KeyboardInterrupt:
        return REFUSED
    return NOT_REACHED if next(counter) <= max(at_operation) else 0


def fail():
    raise OSError(errno.EIO, "injected")


FAULTS = {
    "error": (fail, (0, REFUSED)),
    "kill": (lambda: os.kill(os.getpid(), signal.SIGKILL), (-signal.SIGKILL,)),
    "terminate": (lambda: os.kill(os.getpid(), signal.SIGTERM), (-signal.SIGTERM,)),
    "interrupt": (lambda: os.kill(os.getpid(), signal.SIGINT), (REFUSED,)),
}


@pytest.fixture
def out(tmp_path, monkeypatch):
    monkeypatch.setattr(os, "fsync", lambda _: None)  # Nothing here cuts the power.
    (outside := tmp_path / "outside").mkdir()  # Links lead here.
    (outside / "a").write_bytes(b"1")
    before = inodes(outside)
    yield tmp_path / "out"
    assert inodes(outside) == before


def each_operation(out, old, run):
    """Yields the step and the status of `run(step)`, in a child, from `old` each time."""
    for step in itertools.count():
        assert step < 2_000, "the install never gets through"
        shutil.rmtree(out, ignore_errors=True)
        if old:
            install(out, entries(old))
        if (status := in_child(lambda step=step: run(step))) == NOT_REACHED:
            assert step > 60
            return
        yield step, status


@pytest.mark.parametrize("fault", FAULTS)
@pytest.mark.parametrize(("old", "can_exchange"), [({}, True), (OLD, True), (OLD, False)])
def test_a_fault_at_every_operation(out, old, can_exchange, fault):
    (strike, statuses), outcomes = FAULTS[fault], set()
    noted, rewritten = out.with_name("inodes"), 0

    def run(step):
        noted.write_text(json.dumps(inodes(out)))
        return install_with(out, can_exchange, {step: strike})

    for step, status in each_operation(out, old, run):
        assert status in statuses, step
        found = read(out)
        gaps = [None, {"a": b"1"}] if fault == "kill" and not can_exchange else []
        for name in {*old, *NEW, *found}:
            assert found.get(name) in (old.get(name), NEW.get(name), *gaps), (step, name)
        outcomes.add("old" if found == old else "new" if found == NEW else "part way")
        assert found == NEW or status != 0
        assert_no_inode_is_shared(out)
        before, after = json.loads(noted.read_text()), inodes(out)
        rewritten += sum(before[p] != list(after[p]) for p in REUSED if p in before and p in after)

        # What the next run wants need not be what this one did.
        wanted = (NEW, THIRD, old)[step % 3]
        saved = install(out, entries(wanted)).saved
        assert all(path.name.startswith("unchecked-") for path in saved)
        assert read(out) == wanted, step
        assert_no_inode_is_shared(out)
        # After an error in the midst of a check, the installer would rather keep too much.
        kept = [name for name in state_files(out) if not name.startswith("unchecked-")]
        assert (kept if fault == "error" else state_files(out)) == [".gitignore", "record"]
    # Each of the two files that are taken over is copied if its `lstat` or its `link` fails.
    assert rewritten == (4 if old and fault == "error" else 0)
    is_deferred = fault in ("interrupt", "terminate")
    assert outcomes == ({"old", "new"} if is_deferred else {"old", "new", "part way"})


EDITED = ["whole/a", "whole/d/added", "one/b", "gone/a"]
REPOINTED = ["whole/link", "whole/kept-link", "top"]
TAKEN_OVER = "whole/kept"  # An edit to it stays in place, and is a conflict for the next install.


def edit(out, paths=(*EDITED, TAKEN_OVER, *REPOINTED)):
    """Each edit that goes through is noted beside `out`."""
    for path in paths:
        with suppress(FileNotFoundError):
            if path in REPOINTED:
                os.remove(out / path)
                SYMLINK(path, out / path)
            else:
                (out / path).write_bytes(path.encode())
            with open(out.with_name("edits"), "a") as edits:
                print(path, file=edits)


def assert_no_edit_is_lost(out, step):
    with suppress(ConflictError):
        install(out, entries(THIRD))
    assert_no_inode_is_shared(out)
    if (edits := out.with_name("edits")).exists():
        assert set(edits.read_bytes().split()) <= set(bytes_under(out)), step
        edits.unlink()
        return True
    return False


@pytest.mark.parametrize("fault", FAULTS)
@pytest.mark.parametrize("can_exchange", [True, False])
def test_an_edit_during_the_install_survives_a_fault_at_every_operation(out, can_exchange, fault):
    def run(step):
        def edit_once_checked(update):
            if update.phase == "flushing":
                edit(out)

        return install_with(out, can_exchange, {step: FAULTS[fault][0]}, edit_once_checked)

    assert sum(assert_no_edit_is_lost(out, step) for step, _ in each_operation(out, OLD, run)) > 60


@pytest.mark.parametrize("can_exchange", [True, False])
def test_an_edit_at_every_operation_survives(out, can_exchange):
    def run(step):
        return install_with(out, can_exchange, {step: lambda: edit(out)})

    assert sum(assert_no_edit_is_lost(out, step) for step, _ in each_operation(out, OLD, run)) > 60


@pytest.mark.parametrize("name", ["added", "b"])
def test_a_program_that_works_in_an_old_folder_loses_nothing(out, name):
    """Its write follows the folder out, and comes before each operation in turn."""

    def run(step):
        os.chdir(out / "whole/d")

        def write():
            # While the installer reads the file, another program would wait and write a step later.
            with suppress(FileNotFoundError, BlockingIOError):
                os.close(os.open(name, os.O_WRONLY | os.O_CREAT | os.O_NONBLOCK, 0o644))
                Path(name).write_bytes(b"precious")
                out.with_name("edits").write_bytes(b"precious")

        return install_with(out, True, {step: write})

    assert sum(assert_no_edit_is_lost(out, step) for step, _ in each_operation(out, OLD, run)) > 60


def test_a_file_that_is_deleted_and_written_again_in_an_old_folder_is_saved(out, monkeypatch):
    install(out, entries(OLD))
    monkeypatch.chdir(out / "whole")
    rename, rmdir = os.rename, os.rmdir

    def renaming(path, new, **folders):
        if path.endswith("/d/b"):
            Path("a").unlink(missing_ok=True)
        rename(path, new, **folders)

    def removing(path, *, dir_fd):
        with suppress(FileNotFoundError):
            if os.path.samestat(os.stat("."), os.stat(path, dir_fd=dir_fd)):
                Path("a").write_bytes(b"1")  # The program has not finished its save.
        rmdir(path, dir_fd=dir_fd)

    monkeypatch.setattr(os, "rename", renaming)
    monkeypatch.setattr(os, "rmdir", removing)
    (saved,) = install(out, entries(NEW)).saved
    assert os.path.samefile(saved, ".")


@pytest.mark.parametrize("fault", ["error", "kill"])
def test_an_edit_that_stamps_miss_survives_a_fault_at_every_operation(out, fault):
    """It is only found when its folder is being taken apart."""

    def run(step):
        os.chdir(out / "whole/d")
        rename = os.rename

        def renaming(path, new, **folders):
            if path.endswith("/d/b"):
                Path("b").write_bytes(b"precious")
                out.with_name("edits").write_bytes(b"precious")
            rename(path, new, **folders)

        os.rename = renaming
        return install_with(out, True, {step: FAULTS[fault][0]})

    assert sum(assert_no_edit_is_lost(out, step) for step, _ in each_operation(out, OLD, run)) > 20


def edit_and_die_after_the_swaps(out):
    def interfere(update):
        if update.phase == "flushing":
            edit(out, EDITED)
        if update.phase == "swapping" and update.done == update.total:
            os.kill(os.getpid(), signal.SIGKILL)

    assert in_child(lambda: install(out, entries(NEW), progress=interfere)) == -signal.SIGKILL


@pytest.mark.parametrize("fault", ["error", "kill"])
def test_the_rescue_of_edits_survives_a_fault_at_every_operation(out, fault):
    def run(step):
        edit_and_die_after_the_swaps(out)
        return install_with(out, True, {step: FAULTS[fault][0]})

    assert all(assert_no_edit_is_lost(out, step) for step, _ in each_operation(out, OLD, run))


def test_the_next_install_saves_and_names_just_the_edits(out):
    install(out, entries(OLD | {"unedited": {"a": b"1"}}))
    edit_and_die_after_the_swaps(out)
    saved = install(out, entries(NEW)).saved
    assert sorted("/".join(path.parts[len(out.parts) + 3 :]) for path in saved) == [
        "gone",
        "one/b",
        "whole",
    ]
    assert (read(out), state_files(out)) == (NEW, [".gitignore", "record", "saved"])


def test_an_edit_that_was_saved_before_sigterm_is_named_by_the_next_report(out):
    def interfere(update):
        if update.phase == "flushing":
            (out / "gone/a").write_bytes(b"late")
        if update.phase == "swapping":
            os.kill(os.getpid(), signal.SIGTERM)

    install(out, entries(OLD))
    assert in_child(lambda: install(out, entries(NEW), progress=interfere)) == -signal.SIGTERM
    assert [bytes_under(path) for path in install(out, entries(NEW)).saved] == [[b"late"]]
    assert install(out, entries(NEW)).saved == ()


def test_edits_that_a_transaction_saved_with_no_commit_are_named_by_the_next_report(out):
    install(out, entries(OLD))
    edit_and_die_after_the_swaps(out)
    with transaction(out) as abandoned:
        abandoned.plan()
    assert "saved" in state_files(out)
    assert len(install(out, entries(NEW)).saved) == 3


@pytest.mark.parametrize(("phase", "owner"), [("flushing", "A"), ("swapping", "B")])
def test_after_a_kill_an_entry_belongs_to_whoever_wrote_what_is_there(out, phase, owner):
    def killed(by, at, names):
        def die(update):
            if update.phase == at:
                os.kill(os.getpid(), signal.SIGKILL)

        wanted = entries(dict.fromkeys(names, by.encode()))
        options = {"policy": Policy(owner=by), "force": True, "progress": die}
        assert in_child(lambda: install(out, wanted, **options)) == -signal.SIGKILL

    install(out, entries({"t": b"A"}), policy=Policy(owner="A"))
    killed("B", phase, ["t"])
    killed("C", "swapping", ["first", "t"])  # It swaps only the first.
    (out / "first").unlink()
    for _ in range(2):  # By the journal, and then by the record.
        with pytest.raises(ConflictError, match=f"t: was installed by {owner}"):
            plan(out, [], policy=Policy(owner="other"))
        assert plan(out, [], policy=Policy(owner=owner)).removed == ("t",)
        install(out, entries({"t": owner.encode()}), policy=Policy(owner=owner))


@pytest.mark.parametrize("damage", [b"[", b'[["../../x", "", ".fs-install/staging/0/0"]]', b"[1]"])
def test_with_a_damaged_list_of_swaps_all_is_kept(out, damage):
    install(out, entries(OLD))
    edit_and_die_after_the_swaps(out)
    (out / ".fs-install/staging/swaps").write_bytes(damage)
    (saved,) = install(out, entries(NEW)).saved
    assert {path.encode() for path in EDITED} <= set(bytes_under(saved))


def test_a_second_crash_does_not_forget_the_first(tmp_path):
    def die_after_first_swap(update):
        if update.phase == "swapping":
            os.kill(os.getpid(), signal.SIGKILL)

    for wanted in ({"a": b"1", "b": b"1"}, {"c": b"2", "a": b"2"}, {"a": b"3", "c": b"3"}):
        status = in_child(
            lambda w=wanted: install(tmp_path, entries(w), progress=die_after_first_swap)
        )
        assert status == -signal.SIGKILL
    assert install(tmp_path, []).removed == ("a", "c")


@pytest.mark.parametrize("count", [1, 100])
def test_everything_is_flushed_before_the_first_swap(tmp_path, monkeypatch, count):
    events, fsync, call = [], os.fsync, calls._call
    monkeypatch.setattr(os, "fsync", lambda fd: events.append(os.fstat(fd).st_ino) or fsync(fd))
    monkeypatch.setattr(
        calls, "_call", lambda name, *rest: events.append(name) or call(name, *rest)
    )
    install(tmp_path / "out", entries({str(n): {"d/f": b"x"} for n in range(count)}))
    before = events[: next(i for i, event in enumerate(events) if str(event).startswith("rename"))]
    written = {p.stat().st_ino for p in tmp_path.glob("out/[0-9]*/**/*")}
    assert written
    assert "syncfs" in before or written <= set(before)


@pytest.mark.parametrize("count", [1, 900])
def test_an_old_file_is_deleted_only_after_its_swap_is_flushed(tmp_path, monkeypatch, count):
    def site(text):
        return entries({str(n): {"a": text, "b": b""} for n in range(count)})

    install(tmp_path / "out", site(b"old"))
    entry_of = {(tmp_path / f"out/{n}/a").stat().st_ino: str(n) for n in range(count)}
    durable, deleted = set(), {}
    flush, unlink = calls.flush, os.unlink

    def flushing(root, paths):
        paths = list(paths)
        flush(root, paths)
        durable.update(paths)

    def unlinking(path, *, dir_fd):
        if (inode := os.lstat(path, dir_fd=dir_fd).st_ino) in entry_of:
            deleted.setdefault(inode, entry_of[inode] in durable)
        unlink(path, dir_fd=dir_fd)

    monkeypatch.setattr(calls, "flush", flushing)
    monkeypatch.setattr(os, "unlink", unlinking)
    install(tmp_path / "out", site(b"new"), jobs=1)
    monkeypatch.undo()
    assert list(deleted.values()) == [True] * count


@pytest.mark.parametrize("change", [{"a": b"2"}, {"a": b"2", "b": b"2"}])
def test_late_edits_are_saved_though_a_later_swap_fails(tmp_path, change):
    out, files, names = tmp_path / "out", {"a": b"1", "b": b"1"}, list(map(str, range(600)))
    install(out, entries(dict.fromkeys(names, files)))

    def interfere(update):
        if update.phase == "flushing":
            (out / "0/a").write_bytes(b"late")
            (out / "599/a").write_bytes(b"later")
            (out / "new").touch()

    wanted = dict.fromkeys([*names, "new"], files | change)
    with pytest.raises(InstallError, match=r"File exists\nedited.*/0(/a)?, .*/599"):
        install(out, entries(wanted), jobs=2, progress=interfere)
    assert sorted(p.read_bytes() for p in out.glob(".fs-install/saved/*/*/a")) == [
        b"late",
        b"later",
    ]


def test_deleting_gets_by_with_few_descriptors_and_closes_them_all(tmp_path):
    out = tmp_path / "out"
    install(out, entries({str(n): {"a": b"1", "d/b": b"1"} for n in range(900)}))

    def remove_all():
        before = os.listdir("/dev/fd")
        resource.setrlimit(resource.RLIMIT_NOFILE, (len(before) + 50,) * 2)
        assert len(install(out, [], jobs=1).removed) == 900
        assert os.listdir("/dev/fd") == before

    assert in_child(remove_all) == 0
    assert (read(out), state_files(out)) == ({}, [".gitignore", "record"])


def children_of(pid):
    listing = subprocess.run(
        ["ps", "-Aww", "-o", "pid=,ppid=,args="], capture_output=True, text=True
    )
    rows = [line.split(None, 2) for line in listing.stdout.splitlines()]
    return [int(row[0]) for row in rows if row[1:2] == [str(pid)] and "-Xutf8" in row[-1]]


needs_ps = pytest.mark.skipif(not shutil.which("ps"), reason="needs ps")


@needs_ps
def test_a_worker_that_dies_fails_the_install_cleanly(tmp_path):
    def wanted():
        for number in range(3000):
            if number == 2000:
                os.kill(children_of(os.getpid())[0], signal.SIGKILL)
            yield from entries({str(number): {"a": b"", "b": b""}})

    with pytest.raises(InstallError, match="a worker process died"):
        install(tmp_path / "out", wanted(), jobs=2)
    assert (children_of(os.getpid()), (tmp_path / "out").exists()) == ([], False)


@needs_ps
@pytest.mark.parametrize("number", [signal.SIGKILL, signal.SIGTERM])
def test_workers_stop_in_mid_write_when_their_parent_is_killed(tmp_path, number):
    os.mkfifo(tmp_path / "endless")
    script = (
        "import fs_install as f\n"
        "stuck = f.Content(bytes(32), 'endless', 1 << 30)\n"
        "f.install('out', (f.Entry.file(n, stuck) for n in 'abc'), jobs=2)"
    )
    with subprocess.Popen([sys.executable, "-c", script], cwd=tmp_path, stderr=-1) as parent:
        while parent.poll() is None and len(list(tmp_path.glob("out/.fs-install/staging/*/0"))) < 2:
            time.sleep(0.01)
        workers = children_of(parent.pid)
        parent.send_signal(number)
        assert parent.stderr.read() == b""
    assert len(workers) == 2
    # Workers hold the lock, so getting it proves that they are gone.
    install(tmp_path / "out", entries(NEW), timeout=30)
    assert state_files(Path(tmp_path, "out")) == [".gitignore", "record"]
