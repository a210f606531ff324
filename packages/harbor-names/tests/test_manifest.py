import hashlib
import tomllib

import pytest

from harbor_names import DigestRecipe, Manifest, NamingError

HEAD = '# ours\n[dataset]\nname = "org/set"  # keep\n'
TASKS = {"org/b": "sha256:b", "org/a": "sha256:a"}


def listing(text):
    return Manifest.parse(text).listing(TASKS, {"metric.py": "sha256:m"})


def test_without_a_dataset_table_it_is_no_manifest():
    assert Manifest.parse("[gym]\n") is None


@pytest.mark.parametrize("text", [HEAD, HEAD.rstrip(), HEAD.replace("\n", "\r\n")])
def test_entries_are_added_in_order_after_the_authors_text(text):
    result = listing(text)
    assert result.startswith(text)
    assert tomllib.loads(result)["tasks"] == [
        {"name": "org/a", "digest": "sha256:a"},
        {"name": "org/b", "digest": "sha256:b"},
    ]
    assert tomllib.loads(result)["files"] == [{"path": "metric.py", "digest": "sha256:m"}]


@pytest.mark.parametrize(
    "text",
    [
        HEAD + '[[tasks]]\nname = "org/b" # why\ndigest = "old"\n[[files]]\npath = "metric.py"\n'
        '[[tasks]]\nname = "far/away"\ndigest = "sha256:f"\n',
        'files = []\ntasks = [{name = "org/b"}, # why\n {name = "far/away", digest = "sha256:f"}]\n'
        + HEAD,
    ],
)
def test_the_authors_entries_are_kept_or_updated(text):
    result = listing(text)
    document = tomllib.loads(result)
    pairs = sorted((task["name"], task["digest"]) for task in document["tasks"])
    assert pairs == [("far/away", "sha256:f"), *sorted(TASKS.items())]
    assert document["files"] == [{"path": "metric.py", "digest": "sha256:m"}]
    assert HEAD in result
    assert "# why" in result


def test_entries_of_the_wrong_shape():
    with pytest.raises(NamingError, match="each with a name"):
        Manifest.parse('tasks = ["a"]\n' + HEAD)


def test_the_digest_covers_the_packaged_files_in_order():
    paths = ["tests/100%", "task_data.json", "task.toml", "tests/a.log", "tests/.harborignore"]
    recipe = DigestRecipe.for_files(paths, {"tests/.harborignore": "*.log\n"})
    assert recipe.paths == ("task.toml", "tests/100%")
    hashes = b"".join(bytes([n]) * 32 for n in range(5))
    lines = f"task.toml\0{'02' * 32}\ntests/100%\0{'00' * 32}\n"
    assert recipe.digest(hashes) == "sha256:" + hashlib.sha256(lines.encode()).hexdigest()
