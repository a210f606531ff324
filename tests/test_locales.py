"""The same inputs give the same output, record and reports in any locale."""

import json
import os
import shutil
import subprocess
import sys
import tarfile
import zlib
from pathlib import Path

import pytest

from support import MANIFEST, NAMED, contents, json_lines, run, template, write

UTF_8 = os.environ | {"PYTHONUTF8": "1"}


@pytest.fixture(scope="module", params=["C", "en_US.ISO-8859-1"])
def other(request, tmp_path_factory):
    """An environment in which Python doesn't take file names for UTF-8."""
    settings = {"LC_ALL": request.param, "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    if request.param != "C":
        folder = settings["LOCPATH"] = str(tmp_path_factory.mktemp("locales"))
        command = f"localedef -i en_US -f ISO-8859-1 {folder}/{request.param}"
        if subprocess.run(command, shell=True, capture_output=True).returncode:
            pytest.skip("no Latin-1 locale can be built here")
    return os.environ | settings


@pytest.fixture(autouse=True)
def in_scratch(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def render(environment, *words):
    done = run("render", "t", *words, "--json", env=environment, errors="replace")
    return json.loads(done.stdout)


@pytest.mark.parametrize("by_locale", [True, False])
def test_format_1_is_read_in_the_locale_that_wrote_it(other, by_locale):
    """Its names are as Python decoded them, which was by the locale before 3.15."""
    with tarfile.open(Path(__file__).with_name("record_format_1.tar.gz")) as archive:
        archive.extractall(".", filter="tar")
    os.rename("out/t1", "out/é")
    for task in ("é", "t2", "t3"):
        os.rename(f"out/{task}/instruction.md", f"out/{task}/à.md")
    encoding = "latin-1" if by_locale and other["LC_ALL"] != "C" else "utf-8"
    record = Path("out/.fs-install/record")
    _, index, body = record.read_bytes().split(b"\n", 2)
    for old, new in {"t1": "é", "/instruction.md": "/à.md"}.items():
        stored = json.dumps(new.encode().decode(encoding))
        index = index.replace(f'"{old}"'.encode(), stored.encode())
    rest = b"\n".join([index, body])
    record.write_bytes(b'{"format": 1, "crc32": %d}\n%s' % (zlib.crc32(rest), rest))
    report = render({k: v for k, v in other.items() if k != "PYTHONUTF8"}, "out")
    assert (report["removed"], report["updated"]) == (["é"], ["t2", "t3"])


def test_names_and_digests(other):
    files = {
        "dataset.toml": MANIFEST,
        "tests/café.txt": "x",
        "tests/à/{{ é }}-ü.template.txt": "{{ é }}",
        "tests/à/.harborignore": "ö*",
        "tests/à/öl": "not published",
        "tests/日.template": "{{ q | file }}",
    }
    template("t", files, [{"task_id": "a", "q": "ß", "é": "日本"}])
    write("store", {"ß/ñ": "attached"})
    for output, environment in {"one": UTF_8, "two": other}.items():
        assert render(environment, output, "--files", "store")["created"] == ["a"]
    assert contents("one") == contents("two")
    assert {"a/tests/à/日本-ü.txt", "a/tests/日/ñ"} < contents("two").keys()


@pytest.fixture
def with_accents():
    rows = [{"task_id": name, "q": 1} for name in ("é", "à", "日")]
    template("t", {"task.toml": NAMED.replace("name", "other"), "tests/café": ""}, rows)
    render(UTF_8, "out")


@pytest.mark.usefixtures("with_accents")
def test_an_output_is_owned_in_another_locale(other):
    assert render(other, "out")["unchanged"] == ["é", "à", "日"]
    write("t", {"tasks.jsonl": json_lines([{"task_id": "é", "q": 2}])})
    assert render(other, "out", "--diff") == render(UTF_8, "out", "--diff")
    report = render(other, "out")
    assert (report["updated"], report["removed"]) == (["é"], ["à", "日"])
    write("out", {"é/tests/café": "mine"})
    (conflict,) = render(other, "out")["errors"]
    assert conflict["message"].startswith("é/tests/café: edited")


@pytest.mark.usefixtures("with_accents")
def test_ids_on_the_command_line_and_in_a_clone(other):
    shutil.rmtree("out/.fs-install")
    report = render(other, "out", "--only", "é")
    assert (report["unchanged"], report["kept"]) == (["é"], ["à", "日"])
    assert render(other, "new", "--id", "ü{{ task_id }}")["created"] == ["üé", "üà", "ü日"]
    assert run("show", "t", "日", "tests/café", env=other).returncode == 0


@pytest.mark.usefixtures("with_accents")
def test_conflicts_in_python(other):
    write("out", {"é/tests/café": "mine"})
    script = (
        "import taskmint\n"
        "try: taskmint.render('t', 'out')\n"
        "except taskmint.ConflictError as e:\n"
        "    print(ascii([(c.name, c.edited) for c in e.conflicts]))"
    )
    printed = subprocess.check_output([sys.executable, "-c", script], env=other, text=True)
    assert printed.strip() == ascii([("é", ("é/tests/café",))])


def test_two_files_with_one_name(other):
    template("t", {"à/{{ q }}.template": "", "à/é": ""}, [{"task_id": "a", "q": "é"}])
    (error,) = render(other, "out")["errors"]
    assert error["message"] == "this and t/à/é would both be à/é."
    assert error["file"] == "t/à/{{ q }}.template"


def test_a_placeholder_in_an_unmarked_name(other):
    template("t", {"{{ é }}": ""}, [{"task_id": "a", "q": 1, "é": 1}])
    assert "would be shipped" in render(other, "out")["errors"][0]["message"]
