"""Small templates, each with the bytes or the refusal that NeMo Gym's renderer gives for it.

Where taskmint differs on purpose, the case's `why` says so.
"""

import base64
import json
import os
import stat
from pathlib import Path

import pytest

import taskmint
from support import paths_in

CASES = json.loads(Path(__file__).with_name("conformance_cases.json").read_text("utf-8"))


def expanded(entry):
    """None for a folder, and otherwise the bytes and the mode."""
    entry = {"text": entry} if isinstance(entry, str) else entry
    if entry.get("dir"):
        return None
    data = base64.b64decode(entry["base64"]) if "base64" in entry else entry["text"].encode()
    return data, int(entry.get("mode", "644"), 8)


@pytest.fixture(autouse=True)
def usual_umask():
    previous = os.umask(0o022)
    yield
    os.umask(previous)


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["name"])
def test_case(case, tmp_path_factory):
    scratch = tmp_path_factory.mktemp("x")  # A path that holds none of the expected words.
    template, output = scratch / "template", scratch / "out"
    for name, entry in case["template"].items():
        path, file = template / name, expanded(entry)
        (path.parent if file else path).mkdir(parents=True, exist_ok=True)
        if file:
            path.write_bytes(file[0])
            path.chmod(file[1])

    if "refused" in case:
        with pytest.raises(taskmint.ParameterizedError) as caught:
            taskmint.render_template_folder(template, output)
        assert [words for words in case["refused"] if words not in str(caught.value)] == []
        assert not output.exists()
        return
    assert taskmint.render_template_folder(template, output) == output
    found = {
        name: None if path.is_dir() else (path.read_bytes(), stat.S_IMODE(path.stat().st_mode))
        for name, path in paths_in(output).items()
        if path.is_file() or not any(path.iterdir())
    }
    assert found == {name: expanded(entry) for name, entry in case["expect"].items()}
