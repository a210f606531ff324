"""Real processes and threads that share one output."""

import fcntl
import json
import os
import subprocess
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

import fs_install
import taskmint
from support import COMMAND, contents, json_lines, template

COUNT = 150


def rows(version, count=COUNT):
    return [{"task_id": f"t{n}", "q": version} for n in range(count)]


def start(*words):
    command = [*COMMAND, "render", *map(str, words), "--json"]
    return subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True)


def finish(process):
    output, errors = process.communicate(timeout=120)
    assert process.returncode == 0, errors + output
    return json.loads(output)


def in_processes(folder, output, row_sets):
    for number, row_set in enumerate(row_sets):
        (folder.parent / f"{number}.jsonl").write_text(json_lines(row_set))
    files = [folder.parent / f"{number}.jsonl" for number in range(len(row_sets))]
    processes = [start(folder, output, "--rows", file) for file in files]
    return [len(finish(process)["created"]) for process in processes]


def in_threads(folder, output, row_sets):
    with ThreadPoolExecutor(len(row_sets)) as pool:
        reports = pool.map(lambda r: taskmint.render(folder, output, rows=r), row_sets)
        return [len(report.created) for report in reports]


@pytest.fixture
def folder(tmp_path):
    return template(tmp_path / "template", {"tests/answer.template": "{{ q }}"}, rows("v0"))


@pytest.mark.parametrize("at_once", [in_processes, in_threads])
def test_of_renders_of_the_same_rows_only_one_writes(at_once, folder, tmp_path):
    created = at_once(folder, tmp_path / "out", [rows("v")] * 5)
    assert sorted(created) == [0, 0, 0, 0, COUNT]


@pytest.mark.parametrize("at_once", [in_processes, in_threads])
def test_renders_of_different_rows_leave_exactly_one_of_them(at_once, folder, tmp_path):
    row_sets = [rows(str(n), COUNT + 10 * n) for n in range(5)]
    at_once(folder, tmp_path / "out", row_sets)
    last = int((tmp_path / "out/t0/tests/answer").read_text())
    taskmint.render(folder, tmp_path / "alone", rows=row_sets[last])
    assert contents(tmp_path / "out") == contents(tmp_path / "alone")


def test_a_reader_never_finds_a_task_missing(folder, tmp_path):
    output, few = tmp_path / "out", 4
    taskmint.render(folder, output, rows=rows("start", few))
    script = (
        "import sys, taskmint\n"
        "for n in range(150):\n"
        f"    rows = [dict(task_id=f't{{i}}', q=n) for i in range({few})]\n"
        "    taskmint.render(*sys.argv[1:], rows=rows)"
    )
    reads = missing = 0
    with subprocess.Popen([COMMAND[0], "-c", script, folder, output]) as writer:
        while writer.poll() is None:
            for number in range(few):
                reads += 1
                missing += not os.path.lexists(f"{output}/t{number}")
    assert (writer.returncode, missing) == (0, 0)
    assert reads > 1000


def test_copies_are_never_mixed(folder, tmp_path):
    output = tmp_path / "out"
    taskmint.render(folder, output, rows=rows("start", 3))
    with ThreadPoolExecutor(1) as pool:
        renders = [pool.submit(taskmint.render, folder, output, rows=rows(n, 3)) for n in range(40)]
        copies = []
        while not renders[-1].done():
            copies.append(fs_install.copy_entry(output, "t1", tmp_path / f"copy{len(copies)}"))
    assert all(render.result().updated for render in renders)
    pairs = {((c / "instruction.md").read_text(), (c / "tests/answer").read_text()) for c in copies}
    assert len(pairs) > 1
    assert all(instruction == answer + "\n" for instruction, answer in pairs)


def test_a_record_writers_temporary_survives(folder, tmp_path):
    output = tmp_path / "out"
    taskmint.render(folder, output)
    processes = [
        start(folder, output, "--force", "--id", f"{n}-{{{{ task_id }}}}") for n in range(3)
    ]
    writes = 0
    while any(process.poll() is None for process in processes):
        writes += 1
        (output / ".manifest.toml.1234.tmp").write_text(str(writes))
        (output / ".manifest.toml.1234.tmp").replace(output / "manifest.toml")
    assert [len(finish(process)["removed"]) for process in processes] == [COUNT] * 3
    assert (output / "manifest.toml").read_text() == str(writes)


@pytest.mark.parametrize("locked", [".out.lock", "out"])
def test_a_plain_flock_makes_a_render_wait_and_then_read_the_newest_inputs(
    locked, folder, tmp_path
):
    (tmp_path / "out").mkdir()
    (tmp_path / ".out.lock").touch()
    (tmp_path / "link").symlink_to("out")
    descriptor = os.open(tmp_path / locked, os.O_RDONLY)
    fcntl.flock(descriptor, fcntl.LOCK_EX)
    with start(folder, tmp_path / "link") as process:
        try:
            assert "waiting" in process.stderr.readline()
            assert list((tmp_path / "out").iterdir()) == []
            (folder / "tasks.jsonl").write_text(json_lines(rows("newest", 1)))
            (folder / "instruction.template.md").write_text("edited {{ q }}")
        finally:
            os.close(descriptor)
        assert finish(process)["created"] == ["t0"]
    assert (tmp_path / "out/t0/instruction.md").read_text() == "edited newest"
    assert (tmp_path / ".out.lock").exists()


def test_a_template_edited_during_a_render_gives_no_mix(folder, tmp_path):
    (folder / "copied.txt").write_text("old")

    def edit(row):
        if row["row_number"] == COUNT // 2:
            (folder / "copied.txt").write_text("new")
            (folder / "instruction.template.md").write_text("new")

    taskmint.render(folder, tmp_path / "out", fields={"unused": edit})
    assert {path.read_text() for path in tmp_path.glob("out/*/copied.txt")} == {"old"}
    assert {path.read_text() for path in tmp_path.glob("out/*/instruction.md")} == {"v0\n"}


def test_a_slow_render_can_not_overwrite_a_newer_one(folder, tmp_path):
    reading, newer_waits = threading.Event(), threading.Event()

    def slow_rows():
        reading.set()
        assert newer_waits.wait(60)
        yield from rows("old")

    with ThreadPoolExecutor(1) as pool:
        older = pool.submit(taskmint.render, folder, tmp_path / "out", rows=slow_rows())
        reading.wait()
        taskmint.render(
            folder, tmp_path / "out", rows=rows("new"), progress=lambda _: newer_waits.set()
        )
    assert len(older.result().created) == COUNT
    assert (tmp_path / "out/t0/tests/answer").read_text() == "new"


def test_slow_rows_hold_up_no_render_into_another_folder(folder, tmp_path):
    reading, other_is_done = threading.Event(), threading.Event()

    def slow_rows():
        reading.set()
        assert other_is_done.wait(60)
        yield from rows("slow", 1)

    with ThreadPoolExecutor(1) as pool:
        slow = pool.submit(taskmint.render, folder, tmp_path / "slow", rows=slow_rows())
        reading.wait()
        taskmint.render(folder, tmp_path / "other")
        other_is_done.set()
    assert slow.result().created == ("t0",)


def test_a_short_soak_with_random_kills():
    soak = Path(__file__).parents[1] / "tools/soak.py"
    results = json.loads(subprocess.check_output([COMMAND[0], soak, "--copies", "400"]))
    assert results["whole"] == 400
    assert results["versions"] > 1
