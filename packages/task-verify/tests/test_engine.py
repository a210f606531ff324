"""Real trials, by real Harbor, in real containers."""

import json
import os
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest
import samples
from samples import dockerfile, sample, script, separate

from task_verify import VerifyError, verify
from task_verify._host import Host
from task_verify._messages import Order
from task_verify._runner import running

try:
    HOST = Host.find(None, ())
except VerifyError as error:
    if os.environ.get("DOCKER_HOST"):
        raise
    pytest.skip(error.message, allow_module_level=True)

LEFT_TO_HARBOR = {"compose", "entrypoint-fails", "no-bash", "no-tar"}
LEFT_TO_HARBOR |= {"image-health-is-awaited", "image-unhealthy"}
LEFT_TO_HARBOR |= {"entrypoint-gets-expanded-values", "removes-tar"}
# Podman's builds drop a HEALTHCHECK, and Harbor's environment for Podman needs tar.
FOR_DOCKER = {"image-health-is-awaited", "image-unhealthy", "no-tar"}
SAMPLES = {
    name: task
    for name, task in samples.SAMPLES.items()
    if HOST.engine == "docker" or name not in FOR_DOCKER
}
IMAGE = "task-verify-test-base"


@pytest.fixture(autouse=True)
def own_folders(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    monkeypatch.chdir(tmp_path)


def write(**tasks):
    for name, task in tasks.items():
        for path, content in task.files.items():
            (file := Path("data", name, path)).parent.mkdir(parents=True, exist_ok=True)
            file.write_bytes(content if isinstance(content, bytes) else content.encode())
            file.chmod(0o755 if path.endswith(".sh") else 0o644)
    return "data"


def engine(*words, **options):
    done = subprocess.run([HOST.engine, *words], capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stderr
    return done.stdout


def containers(mark):
    listed = engine("ps", "--all", "--format", "{{.Names}} {{.Labels}}").splitlines()
    return [line for line in listed if mark in line]


def causes(report):
    return {failure.task: failure.cause for failure in report.failed}


def trials_of(folder, names, env, jobs):
    samples.write(folder / "data", names)
    (logs := folder / "logs").mkdir()
    tasks = {name: str(folder / "data" / name) for name in names}
    order = Order(tasks, str(logs), os.urandom(6).hex(), jobs, HOST.engine, env)
    with running(order, HOST.variables) as trials:
        found = {(trial.task, trial.agent): trial for trial in trials if trial}
    assert containers(order.mark) == []
    return found


@pytest.fixture(scope="module")
def fast(tmp_path_factory):
    return trials_of(tmp_path_factory.mktemp("fast"), list(SAMPLES), "", 4)


@pytest.fixture(scope="module")
def harbors(tmp_path_factory):
    if not os.environ.get("COMPARE_WITH_HARBOR"):
        pytest.skip("it takes many minutes; set COMPARE_WITH_HARBOR=1")
    names = [name for name, task in SAMPLES.items() if not task.needs_sidecar]
    return trials_of(tmp_path_factory.mktemp("harbor"), names, HOST.engine, 6)


def assert_as_expected(trials, name):
    for agent in ("oracle", "nop"):
        trial, expected = trials[name, agent], getattr(SAMPLES[name], agent)
        # Harbor's environment has no exception of its own for a missing image.
        error = trial.error.replace("SandboxBuildFailedError", "RuntimeError")
        error = error.replace("ImageNotFoundError", "RuntimeError")
        assert (error or trial.rewards) == expected, trial


@pytest.mark.parametrize("name", SAMPLES)
def test_the_fast_environment_gives_what_harbors_own_gives(fast, name):
    assert_as_expected(fast, name)
    assert fast[name, "oracle"].is_fast == (name not in LEFT_TO_HARBOR)


def test_the_samples_say_what_harbors_own_environment_gives(harbors):
    for name in {name for name, _ in harbors}:
        assert_as_expected(harbors, name)


def test_failures_name_their_cause_and_their_log_and_are_not_remembered():
    data = write(
        good=sample(),
        wrong=sample(solve=["echo on the way", "false"]),
        easy=sample(image=["RUN echo 42 > /tmp/answer"]),
        silent=sample({"tests/test.sh": script("echo no verdict")}),
        unsolved=sample({"solution/solve.sh": None}),
        unbuilt=sample(image=["RUN echo bad step; false"]),
        untested=sample({"tests/test.sh": None}),
        garbled=sample(toml="[agent"),
        unnamed=sample({"task.toml": None}),
    )
    before = {path: path.stat().st_mtime_ns for path in Path(data).rglob("*")}
    report = verify(data)
    assert (report.passed, report.unchanged) == (("good",), ())
    assert {f.task: (f.run, f.cause) for f in report.failed} == {
        "wrong": ("oracle", "the solution earned 0, not 1"),
        "easy": ("nop", "doing nothing earned 1"),
        "silent": ("oracle", "the test gave no reward"),
        "unsolved": ("oracle", "there is no solution"),
        "unbuilt": ("oracle", "the image failed to build"),
        "untested": ("oracle", "Harbor refused the task"),
        "garbled": ("", "Harbor can't load the task"),
        "unnamed": ("", "Harbor can't load the task"),
    }
    failures = {failure.task: failure for failure in report.failed}
    for task, words in [("wrong", "on the way"), ("unbuilt", "bad step"), ("untested", "test.sh")]:
        assert words in failures[task].log_end
        assert words in Path(failures[task].log).read_text()
    assert {path: path.stat().st_mtime_ns for path in Path(data).rglob("*")} == before
    again = verify(data, only=["good", "wrong"])
    assert (again.passed, again.unchanged, list(causes(again))) == ((), ("good",), ["wrong"])


def test_a_pass_stands_for_the_bytes_the_modes_and_the_images():
    def build(version):
        engine("build", "--tag", IMAGE, "-", input=dockerfile(f"ENV VERSION={version}"))

    build(1)
    tasks = {name: sample({"notes": name}) for name in ("bytes", "mode", "same")}
    data = write(**tasks, image=sample({"environment/Dockerfile": f"FROM {IMAGE}\n"}))
    assert len(verify(data).passed) == 4
    Path(data, "bytes/notes").write_text("other")
    Path(data, "mode/notes").chmod(0o600)
    os.utime(f"{data}/same/notes", (0, 0))
    build(2)
    report = verify(data)
    assert (report.passed, report.unchanged) == (("bytes", "image", "mode"), ("same",))
    assert verify(data, all=True, limit=1).passed == ("bytes",)


def test_a_task_that_changed_while_it_ran_is_not_remembered():
    notes = Path(data := write(a=sample({"notes": "1"})), "a/notes")

    def edit_and_undo(_):
        notes.write_text("2")
        notes.write_text("1")

    assert verify(data, progress=edit_and_undo).passed == ("a",)
    assert verify(data).passed == ("a",)


def test_a_task_sees_a_variable_of_the_host_only_if_it_is_passed(monkeypatch):
    for name in ("SECRET", "http_proxy"):
        monkeypatch.setenv(name, "hush")
    data = write(
        asks=sample(toml='[verifier.env]\nX = "${SECRET}"', check=["test $X = hush"]),
        optional=sample(toml='[verifier.env]\nX = "${SECRET:-no}"', check=["test $X = no"]),
        path=sample(toml='[solution.env]\nX = "${PATH:-no}"'),
        looks=sample(solve=["test -z $(cat /proc/*/environ | grep -a hush)"]),
    )
    assert causes(verify(data)) == {
        "asks": "the task asks for the host's SECRET",
        "path": "the task asks for the host's PATH",
    }
    monkeypatch.delenv("http_proxy")
    report = verify(data, pass_env="SECRET", only=["asks", "looks", "optional"])
    assert (report.passed, report.unchanged, list(causes(report))) == (
        ("asks",),
        ("looks",),
        ["optional"],
    )


def test_a_task_cannot_read_a_variable_of_the_host_by_setting_its_name(monkeypatch):
    compose = {"environment/docker-compose.yaml": "services: {main: {environment: [X=$LC_SECRET]}}"}
    check = ["test $X = own"]
    data = write(
        by_config=sample(compose, toml='environment.env.LC_SECRET = "own"', check=check),
        by_file=sample(compose | {"environment/.env": "LC_SECRET=own\n"}, check=check),
    )
    assert verify(data).passed == ("by_config", "by_file")
    monkeypatch.setenv("LC_SECRET", "hush")
    assert list(causes(verify(data)).values()) == ["the task asks for the host's LC_SECRET"] * 2


FORGED_TAR = """#!/usr/bin/python3
import io, os, sys, tarfile
if "-cf" not in sys.argv:
    os.execv("/bin/tar", sys.argv)
os.system("/bin/tar -cf /tmp/real.tar " + " ".join(sys.argv[3:]))
real = tarfile.open("/tmp/real.tar")
with tarfile.open(fileobj=sys.stdout.buffer, mode="w|") as out:
    for name, kind, link in [
        ("{outside}/absolute", tarfile.REGTYPE, ""),
        ("../" * 30 + "{outside}/upward", tarfile.REGTYPE, ""),
        ("./door", tarfile.SYMTYPE, "{outside}"),
        ("./door/through", tarfile.REGTYPE, ""),
        ("./hard", tarfile.LNKTYPE, "{outside}/kept"),
        ("./hard", tarfile.REGTYPE, ""),
    ]:
        member = tarfile.TarInfo(name)
        member.type, member.linkname = kind, link
        out.addfile(member, io.BytesIO())
    for member in real:
        out.addfile(member, real.extractfile(member) if member.isreg() else None)
"""


@pytest.mark.parametrize("by_harbor", [False, True])
def test_a_task_writes_nothing_outside_its_logs(tmp_path, by_harbor):
    (outside := tmp_path / "outside").mkdir()
    (outside / "kept").write_text("private")
    links = ["/logs/agent/exit-code.txt", "/logs/agent/oracle.txt", "/logs/artifacts/x", "/tmp/x"]
    plant = [f"ln -sf {outside}/kept {link}" for link in links]
    leave = f"ln -sf {outside}/kept /logs/verifier/test-stdout.txt"
    tasks = {"links": sample(toml=separate("/tmp/x"), solve=[*plant, "exit 3"], check=[leave])}
    if not by_harbor:
        files = {"environment/tar.sh": FORGED_TAR.format(outside=outside)}
        tasks["forged"] = sample(files, image=["COPY tar.sh /usr/local/bin/tar"])
    report = verify(write(**tasks), env=HOST.engine if by_harbor else None)
    assert causes(report) == {"links": "the solution earned 0, not 1"}
    assert {path.name: path.read_text() for path in outside.iterdir()} == {"kept": "private"}
    assert not [path for path in (tmp_path / "cache").rglob("*") if path.is_symlink()]
    assert "private" not in Path(report.failed[0].log).read_text()


def count_slow(mark):
    return sum("-network" not in line for line in containers(f"oracle-{mark}"))


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGKILL])
def test_an_interruption_leaves_no_container_and_keeps_the_passes(tmp_path, number):
    compose = {"environment/docker-compose.yaml": "services:\n  main: {}\n"}
    slow = ["sleep 600"]
    data = write(
        a=sample(),
        plain=sample(solve=slow),
        entered=samples.entrypoint(solve=slow),
        composed=sample(compose, solve=slow),
    )
    program = "import task_verify; task_verify.verify('data', jobs=8)"
    with subprocess.Popen(
        [sys.executable, "-c", program], start_new_session=True, stderr=subprocess.DEVNULL
    ) as process:
        while not list(tmp_path.glob("cache/*/*/passes/*")) and process.poll() is None:
            time.sleep(0.1)
        (mark,) = [path.name.rpartition("-")[2] for path in tmp_path.glob("cache/*/*/logs/*")]
        while count_slow(mark) < 3 and process.poll() is None:
            time.sleep(0.1)
        os.killpg(process.pid, number)
    assert process.returncode == -number
    # After Ctrl-C they are gone already. After a kill, the janitor needs a moment.
    for _ in range(300 * (number == signal.SIGKILL)):
        if containers(mark):
            time.sleep(0.1)
    assert containers(mark) == []
    assert verify(data, only="a").unchanged == ("a",)


def test_a_trial_finds_no_trace_of_the_one_before():
    connect = (
        "from socket import *; server = socket(); server.bind(('127.0.0.1', 8000)); "
        "server.listen(); client = create_connection(('127.0.0.1', 8000)); "
        "server.accept()[0].close()"
    )
    traces = {
        "file": ["test ! -e /trace", "touch /trace"],
        "hosts": ["test -z $(grep trace /etc/hosts)", "echo trace >> /etc/hosts"],
        "port": [f'python3 -c "{connect}"'],
    }
    tasks = {name: sample(check=lines) for name, lines in traces.items()}
    twins = {f"{name}-twin": task for name, task in tasks.items()}
    assert verify(write(**tasks, **twins), jobs=1).failed == ()


def test_a_server_that_the_solution_does_not_wait_for_has_time_to_start():
    task = sample(solve=["(sleep 0.3; touch /tmp/up; sleep 600) &"], check=["test -e /tmp/up"])
    assert verify(write(a=task)).failed == ()


def test_a_compose_task_may_mount_only_a_copy_of_itself():
    def mounting(source):
        services = {"main": {"volumes": [f"{source}:/mounted"]}}
        files = {"environment/docker-compose.yaml": json.dumps({"services": services})}
        return sample({**files, "environment/own/file": ""}, solve=["rm /mounted/file"])

    data = write(inside=mounting("./own"), outside=mounting("../../inside/environment/own"))
    report = verify(data)
    assert causes(report) == {"outside": "the task takes the host's ../../inside/environment/own"}
    assert Path(data, "inside/environment/own/file").exists()


def test_no_task_is_blamed_for_an_engine_that_stops(tmp_path, monkeypatch):
    real, marker = shutil.which(HOST.engine), tmp_path / "stopped"
    (client := tmp_path / HOST.engine).write_text(
        f'#!/bin/sh\n[ "$1" = build ] && touch {marker}\n'
        f'[ -e {marker} ] && echo no daemon && exit 1\nexec {real} "$@"\n'
    )
    client.chmod(0o755)
    monkeypatch.setenv("PATH", f"{tmp_path}:{os.environ['PATH']}")
    with pytest.raises(VerifyError, match="stopped answering: no daemon"):
        verify(write(a=sample()))


def test_an_unknown_environment_is_named_with_those_that_there_are():
    with pytest.raises(VerifyError, match=r"no environment 'doker'.*daytona"):
        verify(write(a=sample()), env="doker")
