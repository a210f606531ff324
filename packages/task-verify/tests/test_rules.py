"""What needs neither Harbor nor an engine."""

import os
from importlib import metadata
from pathlib import Path

import pytest

from task_verify import VerifyError, verify
from task_verify import _judge as judge
from task_verify._candidates import Candidate
from task_verify._messages import Trial
from task_verify._needs.task import needs_of
from task_verify._snapshot import content_of
from task_verify._tasks import chosen_tasks


def written(folder, files):
    for path, text in {"task.toml": "", **files}.items():
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        (folder / path).write_text(text)
    return str(folder)


@pytest.mark.parametrize(
    ("rewards", "as_oracle", "as_nop"),
    [
        ({"reward": 1}, None, "doing nothing earned 1"),
        ({"reward": 0.999999999}, "the solution earned 0.999999999, not 1", None),
        ({"reward": 100}, "the solution earned 100, not 1", "doing nothing earned 100"),
        ({"reward": 1, "style": 0}, None, "doing nothing earned 1"),
        ({"a": 1, "b": 0}, "the solution earned 0, not 1", None),
        ({}, "the test gave no reward", "the test gave no reward"),
    ],
)
def test_rewards(rewards, as_oracle, as_nop):
    failures = [judge.failure(Trial("t", agent, "", rewards)) for agent in ("oracle", "nop")]
    assert [failure and failure.cause for failure in failures] == [as_oracle, as_nop]


def test_a_full_reward_does_not_make_up_for_a_timeout():
    failure = judge.failure(Trial("t", "oracle", "", {"reward": 1}, "AgentTimeoutError"))
    assert failure.cause == "the solution ran out of time"


def test_the_images_that_a_task_starts_from(tmp_path):
    files = {
        "task.toml": '[verifier.environment]\ndocker_image = "grader:1"',
        "environment/Dockerfile": (
            "ARG N=base V=3\n# FROM no\nfrom --platform=linux/amd64 \\\n $N:${V} as first\n"
            "FROM first\nCOPY --from=tools:2 /a /a\nCOPY --from=0 /b /b\nFROM scratch\n"
        ),
        "environment/docker-compose.yaml": "services: {db: {image: '${DB:-db:4}'}, b: {build: b}}",
        "environment/b/Dockerfile": "FROM $UNKNOWN",
        "steps/s/tests/Dockerfile": 'ARG AT=""\nFROM ${AT}step${END:-}',
    }
    images = {"grader:1", "base:3", "tools:2", "db:4", "step", "$UNKNOWN"}
    assert needs_of(written(tmp_path, files)).images == images


def test_the_variables_and_paths_that_a_task_asks_for(tmp_path):
    files = {
        "task.toml": (
            'metadata.note = "${NOT_READ}"\nenvironment.env = { OWN = "a $INSIDE $$ESCAPED" }\n'
            'verifier.env = { A = "${KEY}", B = "${MODEL:-small}", C = "text ${LITERAL}" }'
        ),
        "environment/.env": "LOCAL=1 # $COST\nWORD='pa$word'\nBOTH=$LOCAL\n",
        "environment/docker-compose.yaml": """
            # $COMMENT
            services:
              main:
                command: echo $$SHELLS $OWN $LOCAL ${CPUS} ${NEEDED:?} ${MODEL}
                environment: [HANDED_ON, SET=1]
                build: {args: {BARE: }}
                ports: !reset []
                volumes:
                  - ./data:/data
                  - named:/named
                  - /anonymous
                  - /etc:/host:ro
                  - {type: bind, source: ../../other, target: /other}
            secrets: {token: {environment: TOKEN}}
        """,
    }
    needs = needs_of(written(tmp_path, files))
    required = dict.fromkeys(["INSIDE", "KEY", "MODEL", "NEEDED", "TOKEN"], False)
    assert needs.variables == required | dict.fromkeys(["HANDED_ON", "BARE", "OWN", "LOCAL"], True)
    assert needs.host_paths == ["/etc", "../../other"]
    assert needs.images == {"$"}, "a build's arguments may choose its images"


@pytest.mark.parametrize(
    ("line", "name"),
    [
        ('A="a \\" #$SECRET" # $COST', "SECRET"),
        ("export SECRET", "SECRET"),
        ('SIZE=5"\n# $COST\nP = \'pa$word\'\nB="x #$SECRET"', "SECRET"),
        ('A: "x\n  word\n" B=$SECRET # $COST', "SECRET"),
        ("  SECRET # why", "SECRET"),
        ("A=$HOST_KEY_PATH $HOST_ARTIFACTS_PATH", "HOST_KEY_PATH"),
    ],
)
def test_a_file_of_variables_may_ask_for_the_hosts(tmp_path, line, name):
    compose = "services: {main: {}}"
    files = {"task.toml": "", "environment/.env": line, "environment/docker-compose.yaml": compose}
    assert list(needs_of(written(tmp_path, files)).variables) == [name]


@pytest.mark.parametrize(
    ("compose", "outside"),
    [
        ("services: {main: {volumes: ['${DATA:-/srv}:/data']}}", "${DATA:-/srv}"),
        ("services: {main: {volumes: ['${CONTEXT_DIR}/data:/data']}}", None),
        ("services: {main: {volumes: ['~/.ssh:/keys']}}", "~/.ssh"),
        ("services: {main: {env_file: [{path: /srv/.env}]}}", "/srv/.env"),
        ("services: {main: {build: ../..}}", "../.."),
        ("services: {main: {extends: {file: more/base.yaml, service: a}}}", "/srv"),
        ("include: [more/base.yaml, docker-compose.yaml]", "/srv"),
        ("x: &x {volumes: ['/srv:/a']}\nservices: {main: {<<: [*x]}}", "/srv"),
        ("services: {main: {volumes: ['${HOST_AGENT_LOGS_PATH}:${ENV_AGENT_LOGS_PATH}']}}", None),
        ("services: {main: {build: {additional_contexts: ['x=/srv']}}}", "/srv"),
        ("include: [{path: absent.yaml, project_directory: ..}]", ".."),
        ("secrets: {key: {file: /srv/key}}", "/srv/key"),
        ("volumes: {v: {driver_opts: {o: bind, device: /srv}}}", "/srv"),
    ],
)
def test_each_way_for_compose_to_a_path_of_the_host(tmp_path, compose, outside):
    files = {"environment/more/base.yaml": "services: {a: {volumes: ['/srv:/a']}}"}
    task = written(tmp_path, {"environment/docker-compose.yaml": compose, **files})
    assert needs_of(task).host_paths == [outside] * bool(outside)


def test_content_follows_a_link_that_stands_for_a_part(tmp_path):
    task, shared = Path(written(tmp_path / "task", {})), Path(written(tmp_path / "shared", {}))
    (task / "environment").symlink_to(shared)
    (task / "loop").symlink_to(".")
    before = content_of(str(task))
    os.utime(shared / "task.toml", (0, 0))
    assert content_of(str(task)) == before
    (shared / "task.toml").write_text("#")
    assert content_of(str(task)) != before


def test_a_pass_is_not_remembered_after_an_edit_that_keeps_size_and_time(tmp_path):
    candidate, file = Candidate.read(written(tmp_path, {"data": "a"})), tmp_path / "data"
    assert candidate.can_be_remembered()
    before = file.stat()
    file.write_text("b")
    os.utime(file, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert not candidate.can_be_remembered()


def test_choosing_tasks(tmp_path):
    for name in ("b", "a", "capital", ".hidden"):
        written(tmp_path / name, {})
    (tmp_path / "notes").mkdir()
    assert list(chosen_tasks(str(tmp_path), None, None)) == ["a", "b", "capital"]
    assert list(chosen_tasks(str(tmp_path), ["capital", "b"], 1)) == ["b"]
    assert list(chosen_tasks(str(tmp_path / "a"), None, None)) == ["a"]
    with pytest.raises(VerifyError, match=r"no task 'capitol'\. One is 'capital'"):
        chosen_tasks(str(tmp_path), ["capitol"], None)
    with pytest.raises(VerifyError, match="there is no task here"):
        chosen_tasks(str(tmp_path / "notes"), None, None)


def test_without_harbor_or_an_engine_it_says_what_to_install(tmp_path, monkeypatch):
    task = written(tmp_path / "task", {})
    monkeypatch.setenv("PATH", str(tmp_path))
    find = metadata.version
    monkeypatch.setattr(metadata, "version", lambda name: find(f"no-{name}"))
    with pytest.raises(VerifyError, match=r"Harbor is not installed.*\[harbor\]"):
        verify(task)
    monkeypatch.setattr(metadata, "version", lambda _: "1")
    with pytest.raises(VerifyError, match=r"no docker or podman command\. Install and start"):
        verify(task)


def test_only_harbors_own_variables_for_paths_are_taken_on_trust(tmp_path):
    volumes = "['${HOST_KEY_PATH}:/key', '${HOST_AGENT_LOGS_PATH}:/logs']"
    files = {"task.toml": "", "environment/.env": "HOST_KEY_PATH=/etc"}
    files["environment/docker-compose.yaml"] = f"services: {{main: {{volumes: {volumes}}}}}"
    assert needs_of(written(tmp_path, files)).host_paths == ["${HOST_KEY_PATH}"]
