import fcntl
import io
import json
import os
import pickle
import shutil
import subprocess
import sys
import zlib
from pathlib import Path

import pytest
from folders import coarsen_times, entries, read, state_files

import fs_install
from fs_install import (
    Conflict,
    ConflictError,
    Content,
    Entry,
    InstallError,
    Layout,
    LockTimeoutError,
    NewerRecordError,
    Policy,
    copy_entry,
    create,
    install,
    plan,
)
from fs_install._record.format import Settings, decode

SITE = {"index.html": b"home", "posts": {"a/index.html": b"one", "b.html": b"two"}}
EDITED = {"index.html": b"home", "posts": {"a/index.html": b"ONE", "b.html": b"two"}}


@pytest.fixture
def out(tmp_path):
    install(tmp_path / "out", entries(SITE))
    return tmp_path / "out"


def test_a_plan_is_the_report_of_the_install_and_writes_nothing(out):
    wanted = {"posts": EDITED["posts"], "new": {}}
    before = (out / ".fs-install").stat().st_ctime_ns
    planned = plan(out, entries(wanted))
    assert (read(out), (out / ".fs-install").stat().st_ctime_ns) == (SITE, before)
    assert (planned.created, planned.updated, planned.removed) == (
        ("new",),
        ("posts",),
        ("index.html",),
    )
    assert install(out, entries(wanted)) == planned
    assert (read(out), state_files(out)) == (wanted, [".gitignore", "record"])
    assert plan(out / "no/where", entries(wanted)).created == ("posts", "new")
    assert not (out / "no").exists()


def test_an_unchanged_install_opens_no_entry_and_writes_nothing(out, monkeypatch):
    install(out, entries(SITE))  # On a coarse clock, the first could not vouch for everything.
    opened, real_open = [], os.open
    monkeypatch.setattr(
        os, "open", lambda path, *a, **k: opened.append(path) or real_open(path, *a, **k)
    )
    assert not install(out, entries(SITE)).changed
    assert {p for p in opened if not str(p).startswith("/")} == {
        ".fs-install",
        ".fs-install/record",
    }


@pytest.mark.parametrize("grain_ns", [1, 10**18])
def test_an_edit_that_keeps_size_and_mtime_is_seen(tmp_path, monkeypatch, grain_ns):
    coarsen_times(monkeypatch, grain_ns)
    for _ in range(2):
        install(tmp_path / "out", entries(SITE))
    file = tmp_path / "out/posts/b.html"
    before = file.stat()
    file.write_bytes(b"TWO")
    os.utime(file, ns=(before.st_atime_ns, before.st_mtime_ns))
    with pytest.raises(ConflictError) as caught:
        install(tmp_path / "out", entries(SITE))
    assert pickle.loads(pickle.dumps(caught.value)).conflicts == (
        Conflict("posts", ("posts/b.html",)),
    )


def test_missing_files_and_changed_modes_are_repaired(out):
    (out / "posts/b.html").unlink()
    (out / "index.html").chmod(0o600)
    assert install(out, entries(SITE)).updated == ("index.html", "posts")
    assert (read(out), (out / "index.html").stat().st_mode & 0o777) == (SITE, 0o644)


def test_litter_is_no_edit_only_while_the_caller_says_so(out):
    (out / "posts/a/x.pyc").touch()
    for _ in range(2):
        assert not install(out, entries(SITE), policy=Policy(litter="*.pyc")).changed
    with pytest.raises(ConflictError):
        install(out, entries(SITE))


@pytest.mark.parametrize("name", ["results~", ".DS_Store", "__pycache__", "a.egg-info"])
def test_litter_files_match_no_folder(out, name):
    policy = Policy(litter=["__pycache__", "*.egg-info"], litter_files=["*~", ".DS_Store"])
    (out / "posts/a/.DS_Store").touch()
    (out / "posts" / name).mkdir()
    (out / "posts/b.html~").touch()
    if name in ("__pycache__", "a.egg-info"):
        assert install(out, [], policy=policy).saved == ()
    else:
        with pytest.raises(ConflictError, match=f"  posts/{name}: edited"):
            install(out, [], policy=policy)


def test_another_owners_entries_are_neither_removed_nor_replaced(out):
    ours, theirs = Policy(owner="ours"), Policy(owner="theirs", keep=lambda _: True)
    assert not install(out, entries(SITE), policy=ours).changed  # It had no owner.
    for wanted, policy in [({}, Policy()), (EDITED, theirs)]:
        with pytest.raises(ConflictError, match="posts: was installed by ours"):
            install(out, entries(wanted), policy=policy)
    install(out, entries({"extra": b"", "posts": SITE["posts"]}), policy=theirs)
    with pytest.raises(ConflictError) as caught:
        install(out, [], policy=ours)
    assert [conflict.name for conflict in caught.value.conflicts] == ["extra"]
    assert len(install(out, [], policy=ours, force=True).removed) == 3


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux tells")
def test_a_write_to_a_file_that_was_open_during_the_install_lands_in_a_saved_copy(out):
    with open(out / "index.html", "ab") as writer, open(out / "posts/b.html", "rb"):
        (saved,) = install(out, []).saved
        writer.write(b" and more")
    assert saved.read_bytes() == b"home and more"


def test_an_entry_may_change_between_file_and_folder(out):
    swapped = {"index.html": SITE["posts"], "posts": b"x"}
    install(out, entries(swapped))
    assert read(out) == swapped


def test_an_edit_made_while_an_install_runs_is_saved(out):
    def edit(update):
        if update.phase == "flushing":
            (out / "posts/a/index.html").write_bytes(b"late")
            (out / "index.html").write_bytes(b"later")

    report = install(out, entries({"posts": EDITED["posts"]}), progress=edit)
    assert sorted(path.read_bytes() for path in report.saved) == [b"late", b"later"]


@pytest.mark.parametrize("change", [{"a": b"2"}, {"a": b"2", "b": b"2"}, None])
def test_in_a_large_install_just_the_late_edits_are_saved(tmp_path, change):
    out, files = tmp_path / "out", {"a": b"1", "b": b"1"}
    install(out, entries(dict.fromkeys(map(str, range(900)), files)), jobs=2)

    def edit_keeping_size_and_mtime(update):
        for name in ("0", "450", "899") if update.phase == "flushing" else ():
            before = (out / name / "a").stat()
            (out / name / "a").write_bytes(b"x")
            os.utime(out / name / "a", ns=(before.st_atime_ns, before.st_mtime_ns))

    wanted = dict.fromkeys(map(str, range(900)), files | change) if change else {}
    report = install(out, entries(wanted), jobs=2, progress=edit_keeping_size_and_mtime)
    saved = [(path if path.is_file() else path / "a").read_bytes() for path in report.saved]
    assert (saved, read(out)) == ([b"x"] * 3, wanted)
    assert state_files(out) == [".gitignore", "record", "saved"]


def test_the_saved_copy_of_an_overwritten_entry_has_its_last_edit(out):
    def edit_again(update):
        if update.phase == "flushing":
            (out / "index.html").write_bytes(b"second")

    (out / "index.html").write_bytes(b"first")
    policy = Policy(overwrite="index.html")
    report = install(out, entries(SITE), policy=policy, progress=edit_again)
    assert ([path.read_bytes() for path in report.saved], read(out)) == ([b"second"], SITE)


def test_a_file_that_appears_while_an_install_runs_is_not_replaced(out):
    def appear(update):
        if update.phase == "flushing":
            (out / "new").write_bytes(b"theirs")

    with pytest.raises(InstallError, match="out/new: File exists"):
        install(out, entries(SITE | {"new": b"ours"}), progress=appear)
    install(out, entries(SITE), force=True)
    assert read(out)["new"] == b"theirs"


def test_entries_from_an_existing_folder(tmp_path):
    source = tmp_path / "source"
    (source / "empty").mkdir(parents=True, mode=0o700)
    (source / "large").write_bytes(b"x" * 3_000_000)
    (source / "large").chmod(0o777)
    entry = Entry.from_path(source, "copy")
    install(tmp_path / "out", [entry])
    assert read(tmp_path / "out") == {"copy": {"large": b"x" * 3_000_000}}
    modes = [(tmp_path / "out/copy" / name).stat().st_mode & 0o777 for name in ("empty", "large")]
    assert modes == [0o700, 0o777]
    (source / "large").write_bytes(b"y" * 3_000_000)
    with pytest.raises(InstallError, match="source/large: changed while"):
        install(tmp_path / "second", [entry])
    os.mkfifo(source / "pipe")
    with pytest.raises(InstallError, match="source/pipe: is a pipe"):
        Entry.from_path(source)


def test_a_function_sees_what_is_installed(out):
    def wanted(installed):
        yield installed["posts"]
        yield Entry.file("index.html", installed["posts"].read("b.html"))

    assert install(out, wanted).unchanged == ("posts",)
    assert read(out)["index.html"] == b"two"


@pytest.mark.parametrize(
    "make",
    [
        *(
            lambda name=name: Entry.file(name, b"")
            for name in ("", "..", "a/b", "a\0", ".FS-install")
        ),
        *(
            lambda path=path: Entry.folder("a", {path: b""})
            for path in ("../x", "/x", "a//b", ".", "")
        ),
        lambda: Entry.folder("a", {"x": b"", "x/y": b""}),
        lambda: Entry.folder("a", {"x": b""}, modes={"y": 0o755}),
        lambda: Entry.file("\ud800", b""),
        lambda: Entry.folder("a", {"x/y": b"", "x": b""}),
        lambda: Layout((("", 0o40755), ("/../x", 0o100644))),
        lambda: Layout.folder([("../x", 0o644)]),
        lambda: Entry.from_layout("a", Layout.folder([("x", 0o644)]), []),
        lambda: Content.from_path("no such file"),
        lambda: copy_entry(".", "../x", "y"),
    ],
)
def test_names_and_paths_that_could_lead_outside(make):
    with pytest.raises(InstallError):
        make()


def test_a_name_wanted_twice(out):
    with pytest.raises(InstallError, match="twice"):
        install(out, entries(EDITED) * 2)


@pytest.mark.parametrize("wanted", [EDITED, {}])
@pytest.mark.parametrize(
    "planted",
    [
        *("posts", "posts/a", "posts/a/index.html", ".fs-install", ".fs-install/staging"),
        *(".fs-install/record", ".fs-install/journal", ".fs-install/.gitignore"),
    ],
)
def test_planted_links_are_never_followed(out, tmp_path, planted, wanted):
    victim = tmp_path / "victim"
    install(victim, entries({"index.html": b"one", "staging": {"x": b"keep"}}))
    before = read(victim), state_files(victim)
    if (out / planted).exists():
        (out / planted).rename(tmp_path / "moved")
    (out / planted).symlink_to(victim)
    install(out, entries(wanted), force=True, policy=Policy(claim=lambda _: True))
    assert (read(out), read(victim), state_files(victim)) == (wanted, *before)


def test_a_link_planted_after_the_check_is_not_followed(out, tmp_path):
    def plant(update):
        if update.phase == "flushing":
            (out / "posts/a").rename(tmp_path / "victim")
            (out / "posts/a").symlink_to(tmp_path / "victim")

    with pytest.raises(InstallError):
        install(out, entries(EDITED), progress=plant)
    assert (tmp_path / "victim/index.html").read_bytes() == b"one"


def rewrite_record(out, old, new):
    rest = (out / ".fs-install/record").read_bytes().partition(b"\n")[2]
    assert old in rest
    rest = rest.replace(old, new)
    header = json.dumps({"format": 2, "crc32": zlib.crc32(rest)})
    (out / ".fs-install/record").write_bytes(header.encode() + b"\n" + rest)


@pytest.mark.parametrize(
    ("old", "new"), [(b'"index.html"', b'"../x"'), (b"/a/index.html", b"/../x"), (b'"/a', b'"../a')]
)
def test_a_forged_record_leads_nowhere(out, tmp_path, old, new):
    (tmp_path / "x").write_bytes(b"home")
    rewrite_record(out, old, new)
    assert "index.html" not in install(out, [], force=True).removed
    assert (tmp_path / "x").exists()


def test_a_newer_record_is_refused_even_with_force(out):
    (out / ".fs-install/record").write_text('{"format": 3}\nwho knows')
    with pytest.raises(NewerRecordError, match=r"format 3.*upgrade"):
        install(out, [], force=True)
    assert read(out) == SITE


FORMAT_2 = (
    b'[""], "outlines":[[[0],[33188]]], "outline_of":[0], "key":"", "umask":18, "owners":[""]'
)


@pytest.mark.parametrize(("version", "more"), [(1, b'[[["",33188]]]'), (2, FORMAT_2)])
def test_a_record_of_each_format_opens(tmp_path, version, more):
    """Built by hand from the documented format, so that a change of format fails here."""
    index = b'{"litter":[], "names":["a"], "keys":[""], "layout_of":[0], "layouts":'
    rest = index + more + b"}\n" + Entry.file("a", b"x").digests + bytes(8)
    (tmp_path / "out/.fs-install").mkdir(parents=True)
    header = b'{"format": %d, "crc32": %d}\n' % (version, zlib.crc32(rest))
    (tmp_path / "out/.fs-install/record").write_bytes(header + rest)
    (tmp_path / "out/a").write_bytes(b"x")
    assert install(tmp_path / "out", []).removed == ("a",)


def test_format_1_has_names_as_the_locale_decoded_them(monkeypatch):
    name = "caf\xc3\xa9"  # What Latin-1 makes of the UTF-8 bytes.
    monkeypatch.setattr(sys, "getfilesystemencoding", lambda: "iso8859-1")
    monkeypatch.setattr(os, "fsdecode", lambda data: data.decode("latin-1"))
    index = {"layouts": [[["", 0o40755], [f"/{name}", 0o100644]]], "names": [name]}
    rest = json.dumps(index | {"keys": [""], "layout_of": [0]}).encode() + b"\n" + bytes(48)
    data = b'{"format": 1, "crc32": %d}\n' % zlib.crc32(rest) + rest
    ((found, version),) = decode(io.BytesIO(data), Settings(((), ()), 0), "record").versions
    assert (found, version.shape.files) == (name, [f"/{name}"])


def test_what_a_killed_install_of_format_1_swapped_out_is_kept(out):
    rest = b'{"litter":[], "layouts":[], "names":[], "keys":[], "layout_of":[]}\n'
    header = b'{"format": 1, "crc32": %d}\n' % zlib.crc32(rest)
    (out / ".fs-install/journal").write_bytes(header + rest)
    (out / ".fs-install/staging/0").mkdir(parents=True)
    (out / ".fs-install/staging/0/0").write_bytes(b"edit")
    (out / "stranger").touch()
    for _ in range(3):  # What these stage is their own, and is not kept.
        with pytest.raises(ConflictError):
            install(out, entries({"stranger": b"1"}))
    (saved,) = install(out, entries(SITE)).saved
    assert (saved / "0/0").read_bytes() == b"edit"
    assert install(out, entries(EDITED)).saved == ()


def test_an_output_that_was_copied_or_is_reached_by_a_link(out, tmp_path):
    (tmp_path / "link").symlink_to(shutil.copytree(out, tmp_path / "copy"))
    assert install(tmp_path / "link", entries(EDITED)).updated == ("posts",)
    assert (tmp_path / "link").is_symlink()
    assert (tmp_path / ".copy.lock").exists()


@pytest.mark.parametrize("locked", [".out.lock", "out"])
def test_the_wait_for_a_lock_is_reported_and_can_time_out(out, tmp_path, locked):
    descriptor, phases = os.open(tmp_path / locked, os.O_RDONLY), []
    fcntl.flock(descriptor, fcntl.LOCK_EX)
    with pytest.raises(LockTimeoutError) as caught:
        install(out, [], timeout=0.2, progress=lambda update: phases.append(update.phase))
    os.close(descriptor)
    assert (set(phases), pickle.loads(pickle.dumps(caught.value)).path) == ({"waiting"}, str(out))
    assert install(out, [], timeout=0).changed


def test_copy_entry_never_overwrites(out, tmp_path):
    for name in SITE:
        assert copy_entry(out, name, tmp_path / "copies" / name) == Path(tmp_path, "copies", name)
        with pytest.raises(InstallError, match="exists"):
            copy_entry(out, name, tmp_path / "copies" / name)
    assert read(tmp_path / "copies") == SITE
    with pytest.raises(InstallError, match="out/nope: No such file"):
        copy_entry(out, "nope", tmp_path / "x")


def test_create_adds_all_or_nothing_and_keeps_no_record(tmp_path):
    create(tmp_path, entries(SITE))
    with pytest.raises(ConflictError):
        create(tmp_path, entries({"new": b"", "posts": b""}))
    assert sorted(os.listdir(tmp_path)) == sorted(SITE)


def test_unchanged_files_keep_their_inodes_when_others_in_their_entry_change(tmp_path):
    def identities():
        statuses = {path.name: path.stat() for path in tmp_path.glob("e/d/*")}
        return {name: (s.st_ino, s.st_mtime_ns, s.st_nlink) for name, s in statuses.items()}

    files = {f"d/{n}": b"same" for n in range(30)}
    for _ in range(2):  # On a coarse clock, the first can't vouch for everything.
        install(tmp_path, entries({"e": files}))
    os.link(tmp_path / "e/d/2", tmp_path / "elsewhere")
    install(tmp_path, entries({"e": files}))
    before = identities()
    files |= {"d/0": b"new", "d/1": b"new"}
    report = install(tmp_path, entries({"e": files}))
    after = identities()
    assert (read(tmp_path)["e"], report.saved) == (files, ())
    # The third had a name outside its entry, which the new version must not share.
    assert {name for name in after if after[name] != before[name]} == {"0", "1", "2"}
    assert {links for _, _, links in after.values()} == {1}


def change_two_of_four(folder, interfere, phase):
    files = dict.fromkeys("abcd", b"1")
    install(folder, entries({"e": files}))

    def progress(update):
        if update.phase == phase and update.done == (update.total or 0):
            interfere()

    return install(folder, entries({"e": files | {"a": b"2", "b": b"2"}}), progress=progress)


def test_a_file_that_is_deleted_before_it_is_taken_over_stops_the_install(tmp_path):
    with pytest.raises(InstallError, match="e: lost a file while"):
        change_two_of_four(tmp_path, (tmp_path / "e/c").unlink, "staging")
    assert read(tmp_path) == {"e": dict.fromkeys("abd", b"1")}


def test_a_saved_copy_shares_no_file_with_the_new_version(tmp_path):
    def edit():
        for name in "ac":
            (tmp_path / "e" / name).write_bytes(b"mine")

    (saved,) = change_two_of_four(tmp_path, edit, "flushing").saved
    assert read(saved) == {"a": b"mine", "b": b"1"}
    assert read(tmp_path) == {"e": {"a": b"2", "b": b"2", "c": b"mine", "d": b"1"}}


def test_an_install_from_a_thread_that_outlives_the_main_one(tmp_path):
    install(tmp_path / "out", entries({str(n): b"" for n in range(60)}))
    program = (
        "import fs_install, threading\n"
        "def late(): threading.main_thread().join(); fs_install.install('out', [])\n"
        "threading.Thread(target=late).start()"
    )
    done = subprocess.run([sys.executable, "-c", program], cwd=tmp_path, capture_output=True)
    assert (done.stderr, read(tmp_path / "out")) == (b"", {})


@pytest.mark.parametrize("others", [0, 1500])
def test_an_install_may_remove_the_installer_that_runs_it(tmp_path, others):
    import_path = tmp_path / "lib"
    more = [Entry.file(f"old-{number}", b"") for number in range(others)]
    install(import_path, [Entry.from_path(Path(fs_install.__file__).parent), *more])
    script = """if True:
        import sys
        sys.path.insert(0, sys.argv[1])
        from fs_install import Entry, __file__, install
        assert __file__.startswith(sys.argv[1])
        print(install(sys.argv[1], [Entry.file("new", b"")], jobs=2).removed[0])"""
    done = subprocess.run([sys.executable, "-B", "-c", script, import_path], capture_output=True)
    assert (done.stdout, done.stderr) == (b"fs_install\n", b"")
