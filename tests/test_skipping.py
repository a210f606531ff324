"""Work that a re-render skips must never show."""

import itertools
import os
import random
import time
from decimal import Decimal
from pathlib import Path

import pytest

import fs_install
import taskmint
from support import MANIFEST, NAMED, contents, json_lines, modes, template, umask, write
from task_render import RowReader, Template
from task_render._rows.fields import Logic


def test_any_history_of_edits_ends_as_a_fresh_render_would(tmp_path):
    rng, out = random.Random(1), tmp_path / "out"
    choices = {
        "a.template.md": ["{{ q }}", "{{ row_number }}", "{{ task_data }}", "{{ task_id }}"],
        "{{ row_number }}.template": [None, None, ""],
        "tests/copied": ["1", "2", None],
        "tests/.harborignore": [None, "copied"],
        "task.toml": [NAMED, NAMED.replace("org", "gro")],
        "dataset.toml": [MANIFEST, None],
        "variants/one/tests/copied": ["3", "4"],
        "variants/two/c.md": ["plain", None],
        "variants/two/b": [""],
        "tests.template": [None, "{{ more | default('') | files }}"],
        "marked.txt": ["{{ q }}", "{{ extra | default('none') }}"],
        "LICENSE": ["1", "2"],
    }
    settings = {
        "variants": ["", "variants = ['one']", """variants = ["{{ 'one' if q == 1 else '' }}"]"""],
        "marked": ["", "marked = ['marked.txt']"],
        "beside": ["", "beside = ['LICENSE']"],
        "where": ["", "where = \"task_id != 'b'\"", "where = \"row_number < 2 or task_id == 'a'\""],
        "id": [
            "",
            "id = '{{ task_id }}'",
            "id = \"{{ task_id ~ ('' if task_id == 'a' else row_number) }}\"",
        ],
        "extra": ["", "fields.extra = '{{ row_number }}'", "fields.extra = '{{ [q] * 2 }}'"],
        "more": ["", "fields.more.x = '#!{{ q }}'", "fields.more = \"{{ {task_id ~ '/y': ''} }}\""],
    }
    chosen = dict.fromkeys(settings, "")
    values = [1, 1.0, True, "1", {"a": 1, "b": 2}, {"b": 2, "a": 1}, [1], 0.0, -0.0]
    files = {name: options[0] for name, options in choices.items()}
    rows, mode = [{"task_id": name, "q": 1} for name in "abc"], 0o644
    mask, folder_mode = 0o022, 0o755
    for step in range(240):
        match rng.randrange(9):
            case 0:
                name = rng.choice(list(choices))
                files[name] = rng.choice(choices[name])
            case 1:
                rng.shuffle(rows)
            case 2:
                rng.choice(rows)["q"] = rng.choice(values)
            case 3:
                mode ^= 0o111
            case 4:
                mask = rng.choice([0o002, 0o022, 0o077])
            case 5:
                folder_mode = rng.choice([0o700, 0o755, 0o777])
            case _:
                name = rng.choice(list(settings))
                chosen[name] = rng.choice(settings[name])
        files["taskmint.toml"] = "\n".join(chosen.values())
        folder = template(tmp_path / f"t{step}", files, rows)
        (folder / "a.template.md").chmod(mode)
        for tests in (folder / "tests", *folder.glob("variants/*/tests")):
            tests.mkdir(exist_ok=True)
            tests.chmod(folder_mode)
        fresh = tmp_path / f"fresh{step}"
        with umask(mask):
            taskmint.render(folder, out)
            taskmint.render(folder, fresh)
        assert (contents(out), modes(out)) == (contents(fresh), modes(fresh)), step
        found = [modes(out)[path] for path in ("a", "a/a.md", "a/tests", "a/task_data.json")]
        assert found == [0o777 & ~mask, mode, folder_mode & ~mask, 0o666 & ~mask]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_a_row_that_moves_is_rendered_again_if_its_number_is_used(tmp_path, encoding):
    config = f"{NAMED}number = {{{{ row_number }}}}\n".encode(encoding)
    folder = template(tmp_path / "t", {"task.toml": None, "task.template.toml": config})
    for ids in ("a", "ba"):
        taskmint.render(folder, tmp_path / "out", rows=[{"task_id": i, "q": 1} for i in ids])
    assert (tmp_path / "out/a/task.toml").read_text().endswith("number = 2\n")


def test_a_row_that_moves_is_not_rendered_again_if_its_number_is_unused(tmp_path, monkeypatch):
    folder = template(tmp_path / "t", {"notes.template.md": "Not a placeholder: row_number"})
    for _ in range(2):  # On a coarse clock, the first can't vouch for everything.
        taskmint.render(folder, tmp_path / "out")
    monkeypatch.delattr(Template, "render")
    lines = (folder / "tasks.jsonl").read_text().splitlines()
    write(folder, {"tasks.jsonl": "\n".join(reversed(lines))})
    assert taskmint.render(folder, tmp_path / "out").unchanged == ("b", "a")


def test_the_manifest_lists_skipped_tasks_whose_org_is_the_rows(tmp_path):
    config = NAMED.replace("org", "{{ q }}")
    files = {"task.toml": None, "task.template.toml": config, "dataset.toml": MANIFEST}
    folder = template(tmp_path / "t", files)
    for orgs, output in [("xy", "out"), ("xz", "out"), ("xz", "fresh")]:
        rows = [{"task_id": f"t{n}", "q": org} for n, org in enumerate(orgs)]
        taskmint.render(folder, tmp_path / output, rows=rows)
    assert contents(tmp_path / "out") == contents(tmp_path / "fresh")
    assert b'"x/t0"' in contents(tmp_path / "out")["dataset.toml"]


def test_an_edit_to_a_large_copied_file_is_seen(tmp_path):
    for letter in b"ab":
        folder = template(tmp_path / "t", {"large": bytes([letter]) * (2 << 20)})
        taskmint.render(folder, tmp_path / "out")
    assert (tmp_path / "out/b/large").read_bytes() == b"b" * (2 << 20)


def settled():
    """Wait until what was just written can get a stamp."""
    time.sleep(0.04)


def rendered_ids(monkeypatch):
    ids, real = [], Template.render
    monkeypatch.setattr(Template, "render", lambda t, row: ids.append(row.task_id) or real(t, row))
    return ids


def rewrite_unnoticed(path):
    before = path.stat()
    path.write_text(path.read_text().upper())
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))


def relink(link, target):
    link.unlink()
    link.symlink_to(target)


ATTACHMENT_EDITS = {
    "content": lambda store: rewrite_unnoticed(store / "1/deep/x"),
    "linked content": lambda store: rewrite_unnoticed(store / "near"),
    "mode": lambda store: (store / "1/deep/x").chmod(0o755),
    "folder's mode": lambda store: (store / "1/deep").chmod(0o700),
    "new file": lambda store: (store / "1/deep/y").touch(),
    "deleted file": lambda store: (store / "1/deep/x").unlink(),
    "renamed file": lambda store: (store / "1/deep/x").rename(store / "1/deep/z"),
    "link": lambda store: relink(store / "1/link", "../far"),
    "link on the way": lambda store: relink(store / "1", "other"),
}


@pytest.mark.parametrize("wait", [settled, int])
@pytest.mark.parametrize("as_path", [False, True])
@pytest.mark.parametrize("edit", ATTACHMENT_EDITS)
def test_any_edit_to_an_attachment_is_seen(tmp_path, monkeypatch, edit, as_path, wait):
    files = {"tests/got.template": "{{ q | file }}", "instruction.template.md": "Go"}
    folder = template(tmp_path / "t", {"dataset.toml": MANIFEST, **files})
    files = {"one/deep/x": "old", "other/deep/x": "new", "2": "same", "near": "a", "far": "b"}
    store, out = write(tmp_path / "store", files), tmp_path / "out"
    (store / "1").symlink_to("one")
    (store / "one/link").symlink_to("../near")
    rows = [{"task_id": "a", "q": Path("1")}, {"task_id": "b", "q": store / "2"}]
    options = {"files": store, "rows": rows if as_path else None}
    settled()
    for _ in range(2):  # On a coarse clock, the first can't vouch for everything.
        taskmint.render(folder, out, **options)
    rendered = rendered_ids(monkeypatch)
    assert (taskmint.render(folder, out, **options).changed, rendered) == (False, [])
    ATTACHMENT_EDITS[edit](store)
    wait()
    assert (taskmint.render(folder, out, **options).updated, rendered) == (("a",), ["a"])
    taskmint.render(folder, fresh := tmp_path / "fresh", **options)
    assert (contents(out), modes(out)) == (contents(fresh), modes(fresh))


def test_an_attachment_that_was_just_written_is_read_again(tmp_path, monkeypatch):
    """Another edit in the same tick of the clock would leave its times as they are."""
    folder = template(tmp_path / "t", {"got.template": "{{ q | file }}"})
    store = write(tmp_path / "store", {"1": "", "2": ""})
    monkeypatch.setattr(time, "time_ns", lambda: (store / "1").stat().st_ctime_ns)
    for _ in range(2):
        taskmint.render(folder, tmp_path / "out", files=store)
    rendered = rendered_ids(monkeypatch)
    taskmint.render(folder, tmp_path / "out", files=store)
    assert rendered == ["a", "b"]


def test_an_attachment_that_is_gone_is_an_error_though_its_task_is_installed(tmp_path):
    folder = template(tmp_path / "t", {"got.template": "{{ q | file }}"})
    store = write(tmp_path / "store", {"1": "", "2": ""})
    settled()
    taskmint.render(folder, tmp_path / "out", files=store)
    (store / "2").unlink()
    with pytest.raises(taskmint.ParameterizedError, match="'2' can't be read"):
        taskmint.render(folder, tmp_path / "out", files=store)


LOGIC = """
id = "{{ name }}"
variants = ["{{ 'v' if q == 1 else '' }}"]
hidden = ["twice"]
fields.twice = "{{ q * 2 }}"
"""


@pytest.fixture
def with_logic(tmp_path):
    """Renders `(name, q)` rows. Three are installed, under Harbor names of their own."""
    config = NAMED.replace("blank", "n{{ twice }}")
    files = {"taskmint.toml": LOGIC, "task.toml": None, "task.template.toml": config}
    files |= {"dataset.toml": MANIFEST, "tests/x": "0", "variants/v/tests/x": "1"}
    folder = template(tmp_path / "t", files)

    def render(*rows, output="out"):
        rows = [{"name": name, "q": q} for name, q in rows]
        return taskmint.render(folder, tmp_path / output, rows=rows)

    for _ in range(2):  # On a coarse clock, the first can't vouch for everything.
        render(("a", 1), ("b", 2), ("é", 3))
    return render


@pytest.mark.parametrize("copy", ["0", "edited"])
def test_an_unchanged_row_is_not_computed_again(tmp_path, monkeypatch, with_logic, copy):
    write(tmp_path / "t", {"tests/x": copy})
    computed, real = [], Logic.apply
    monkeypatch.setattr(Logic, "apply", lambda s, r, *a: computed.append(r["q"]) or real(s, r, *a))
    rows = [("b", 4), ("é", 3), ("a", 1)]
    with_logic(*rows)
    assert computed == [4]
    with_logic(*rows, output="fresh")
    assert contents(tmp_path / "out") == contents(tmp_path / "fresh")


def test_an_unchanged_row_still_repairs_its_task(tmp_path, with_logic):
    before = contents(tmp_path / "out")
    (tmp_path / "out/b/task.toml").unlink()
    assert with_logic(("a", 1), ("b", 2), ("é", 3)).updated == ("b",)
    assert contents(tmp_path / "out") == before


@pytest.mark.parametrize("place", [0, 2])
@pytest.mark.parametrize(
    ("row", "says"), [(("b", 2), "also the id"), (("B", 5), "letter case"), (("c", 2), "also that")]
)
def test_an_unchanged_row_still_collides(with_logic, row, says, place):
    rows = [("a", 1), ("b", 2)]
    rows.insert(place, row)
    with pytest.raises(taskmint.ParameterizedError, match=says):
        with_logic(*rows)


def test_with_all_inputs_the_same_no_row_is_read(tmp_path, monkeypatch):
    folder = template(tmp_path / "t", {"dataset.toml": MANIFEST})
    for _ in range(2):  # On a coarse clock, the first can't vouch for everything.
        taskmint.render(folder, tmp_path / "out")
    monkeypatch.delattr(RowReader, "read")
    report = taskmint.render(folder, tmp_path / "out")
    assert (report.unchanged, report.changed) == (("a", "b"), False)


def test_any_option_after_any_other_ends_as_a_fresh_render_would(tmp_path):
    folder = template(tmp_path / "t", {"dataset.toml": MANIFEST})
    write(tmp_path, {"r.csv": "task_id,q\nc,é\n", "one.csv": "q\n1\n", "two.csv": "q\n2\n"})
    write(tmp_path, {"same.csv": "q\né\t\n", "same.tsv": "q\né\t\n"})
    numbered = taskmint.parse("n{{ row_number }}")
    variants = [
        {},
        {"task_id": numbered},
        {"task_id": taskmint.parse("m{{ row_number }}")},
        {"task_id": lambda row: f"f{row['q']}"},
        {"fields": {"q": "computed"}},
        {"rows": tmp_path / "r.csv"},
        {"rows": tmp_path / "r.csv", "encoding": "latin-1"},
        {"rows": [tmp_path / "one.csv", tmp_path / "two.csv"], "task_id": numbered},
        {"rows": [tmp_path / "two.csv", tmp_path / "one.csv"], "task_id": numbered},
        {"rows": tmp_path / "same.csv", "task_id": numbered},
        {"rows": tmp_path / "same.tsv", "task_id": numbered},
    ]
    fresh = []
    for number, options in enumerate(variants):
        taskmint.render(folder, tmp_path / str(number), **options)
        fresh.append(contents(tmp_path / str(number)))
    assert all(one != other for one, other in itertools.combinations(fresh, 2))
    for number in itertools.chain(*itertools.combinations(range(len(variants)), 2)):
        taskmint.render(folder, tmp_path / "out", **variants[number])
        assert contents(tmp_path / "out") == fresh[number], variants[number]


@pytest.mark.parametrize("choice", [{"limit": 1}, {"only": "a"}])
def test_a_subset_does_not_stand_for_all_rows(tmp_path, choice):
    folder = template(tmp_path / "t")
    taskmint.render(folder, tmp_path / "out", **choice)
    assert taskmint.render(folder, tmp_path / "out").created == ("b",)
    assert taskmint.render(folder, tmp_path / "out", **choice).kept == ("b",)


def test_a_row_edit_that_keeps_size_and_mtime_is_seen(tmp_path):
    rows = template(tmp_path / "t") / "tasks.jsonl"
    taskmint.render(rows.parent, tmp_path / "out")
    before = rows.stat()
    rows.write_text(rows.read_text().replace("2", "3"))
    os.utime(rows, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert taskmint.render(rows.parent, tmp_path / "out").updated == ("b",)


@pytest.mark.parametrize("by_link", [False, True])
def test_rows_that_were_swapped_for_the_time_of_a_render_are_not_remembered(tmp_path, by_link):
    folder, link = template(tmp_path / "t"), tmp_path / "current.jsonl"
    versions = {name: json_lines([{"task_id": name, "q": ""}]) for name in ("usual", "other")}
    write(tmp_path, versions)
    link.symlink_to("usual")
    coming = ["other", "usual"]

    def swap(update):
        is_first, is_last = len(coming) == 2, update.done == update.total == 3
        if coming and (is_first or is_last):
            if by_link:
                link.unlink()
                link.symlink_to(coming.pop(0))
            else:
                write(tmp_path, {"usual": versions[coming.pop(0)]})

    rows = [folder / "tasks.jsonl", link]
    assert "other" in taskmint.render(folder, tmp_path / "out", rows=rows, progress=swap).created
    assert taskmint.render(folder, tmp_path / "out", rows=rows).created == ("usual",)


def test_a_kept_task_toml_is_read_only_if_it_is_not_the_templates(tmp_path, monkeypatch):
    rows = [{"task_id": name, "q": 1} for name in "abc"]
    folder, out = template(tmp_path / "t", {"dataset.toml": MANIFEST}, rows), tmp_path / "out"
    taskmint.render(folder, out)
    write(out, {"c/task.toml": NAMED.replace("blank", "renamed")})
    read, real = [], fs_install.Entry.read
    monkeypatch.setattr(fs_install.Entry, "read", lambda e, p: read.append(e.name) or real(e, p))
    taskmint.render(folder, out, only="a")
    assert read == ["c"]
    assert all(f'"org/{n}"' in (out / "dataset.toml").read_text() for n in ("a", "b", "renamed"))


@pytest.mark.parametrize("edited", [["tests/a"], ["tests/a", "tests/.harborignore", "b"]])
def test_an_edit_to_copied_files_renders_no_row(tmp_path, monkeypatch, edited):
    files = dict.fromkeys(["tests/a", "tests/.harborignore", "b"], "old")
    folder, out = template(tmp_path / "t", {"dataset.toml": MANIFEST, **files}), tmp_path / "out"
    for _ in range(2):  # On a coarse clock, the first can't vouch for everything.
        taskmint.render(folder, out)
    write(folder, dict.fromkeys(edited, "a"))
    taskmint.render(folder, tmp_path / "fresh")
    monkeypatch.delattr(Template, "render")
    assert taskmint.render(folder, out, dry_run=True, diff=True).diff.count("\n-old") == 2 * len(
        edited
    )
    assert taskmint.render(folder, out).updated == ("a", "b")
    assert contents(out) == contents(tmp_path / "fresh")


def test_a_copy_that_a_row_replaces_stays_replaced_when_it_is_edited(tmp_path):
    files = {"taskmint.toml": "variants = ['v']", "variants/v/{{ q }}.template": "the row's"}
    for text in ("old", "old", "new"):
        taskmint.render(template(tmp_path / "t", {**files, "1": text}), tmp_path / "out")
    found = contents(tmp_path / "out")
    assert (found["a/1"], found["b/1"]) == (b"the row's", b"new")


@pytest.mark.parametrize("remedy", ["force", "move"])
def test_attachments_whose_stamps_lie_can_be_read_again(tmp_path, monkeypatch, remedy):
    monkeypatch.setattr("taskmint._recipe.stamp_of_input", lambda *_: 1)
    folder, out = template(tmp_path / "t", {"got.template": "{{ q | file }}"}), tmp_path / "out"
    for text in ("old", "old", "new"):
        store = write(tmp_path / "store", {"1": text, "2": ""})
        taskmint.render(folder, out, files=store)
    assert (out / "a/got").read_text() == "old"
    store = store.rename(tmp_path / "moved") if remedy == "move" else store
    assert taskmint.render(folder, out, files=store, force=remedy == "force").updated == ("a",)


def test_a_stray_placeholder_is_refused_once_the_rows_have_its_name(tmp_path):
    folder, row = template(tmp_path / "t", {"{{ row_file }}.txt": ""}), {"task_id": "a", "q": ""}
    for _ in range(2):
        taskmint.render(folder, tmp_path / "out", rows=[row])
    rows = write(tmp_path, {"r.json": f"[{json_lines([row])}]"}) / "r.json"
    with pytest.raises(taskmint.ParameterizedError, match="shipped as it is"):
        taskmint.render(folder, tmp_path / "out", rows=rows)


def test_a_number_that_is_spelled_like_another_has_a_key_of_its_own(tmp_path):
    folder = template(tmp_path / "t")
    for number in (100, 100, Decimal("1E+2")):
        rows = [{"task_id": "a", "q": number, "p": Decimal("1.10")}]
        report = taskmint.render(folder, tmp_path / "out", rows=rows)
    assert report.updated == ("a",)
