"""Values read back by Compose, by a real `docker build`, and by Harbor's own resolver."""

import json
import shlex
import subprocess
import tomllib

import pytest
from harbor.environments.docker import write_env_compose_file
from harbor.models.task.config import TaskConfig
from harbor.utils.env import resolve_env_vars
from places import awkward_values, render, run
from stacks import PRINTERS, in_shell, stack

from support import IMAGE, engine, needs_engine  # noqa: F401 (pytest finds the fixture here)

REFERENCES = [
    "${HOME}",
    "${HOME:-a}",
    "${a b}",
    "$HOME",
    "a ${HOME} b",
    "$$",
    "${",
    "$5",
    "${HOME}\n",
]


def docker(*words, **options):
    done = subprocess.run(["docker", *map(str, words)], capture_output=True, **options)
    assert done.returncode == 0, done.stdout[-2000:] + done.stderr
    return done.stdout.decode()


def numbered(text, number):
    return text.replace("@", f"{{{{ q[{number}] }}}}").replace("{{ q |", f"{{{{ q[{number}] |")


def services(file):
    """As Compose reads them. It prints each `$` doubled, so that its output can be read again."""
    printed = docker("compose", "-p", "p", "-f", file, "config", "--format", "json")
    return json.loads(printed.replace("$$", "$"))["services"]


@pytest.mark.parametrize("table", ["verifier", "solution", "environment"])
@pytest.mark.parametrize("written", ['"@"', "'''@'''", "{{ q | json }}"])
def test_harbor_resolves_an_env_value_to_itself(table, written, monkeypatch):
    monkeypatch.setenv("HOME", "/secret")
    for value in REFERENCES + awkward_values(written, 300):
        result = render("task.toml", f"[{table}.env]\nA = {written}", value)
        if isinstance(result, str):
            config = TaskConfig.model_validate(tomllib.loads(result))
            assert resolve_env_vars(getattr(config, table).env) == {"A": value}
        else:
            assert "${" in value or (table == "environment" and "$" in value)


@needs_engine
def test_the_containers_env_passes_through_compose_unchanged(tmp_path, monkeypatch):
    """Harbor writes this table into a Compose file, with no escaping."""
    values = [v for v in REFERENCES + awkward_values("env", 200) if v.isprintable()]
    fits = [v for v in values if isinstance(render("task.toml", 'environment.env.A = "@"', v), str)]
    assert "costs $20" in fits

    def through_compose(chosen):
        file = write_env_compose_file(
            tmp_path / "c.json", {f"A{n}": v for n, v in enumerate(chosen)}
        )
        file.write_text(file.read_text().replace('"main": {', '"main": {"image": "x",'))
        env = services(file)["main"]["environment"]
        return [env[f"A{n}"] for n in range(len(chosen))]

    fits = [value for value in fits if max(value, default="") <= "\uffff"]
    assert through_compose(fits) == fits
    monkeypatch.setenv("TOKEN", "secret")
    assert through_compose(["at $TOKEN"]) == ["at secret"]


@needs_engine
@pytest.mark.parametrize(
    ("written", "expected"),
    [
        ("@", "@"),
        ("{{ q | json }}", "@"),
        ('"$$a ${UNSET:-b} @"', "$a b @"),
        ("'it''s @'", "it's @"),
        ("|\n        @", "@\n"),
    ],
)
def test_a_compose_value_is_exact(written, expected, tmp_path):
    values = REFERENCES + awkward_values(written, 300) + ["true", "1.5", "0x1", "1_0", "~"]
    lines = [f"      A{n}: {numbered(written, n)}\n" for n in range(len(values))]
    text = "services:\n  a:\n    image: x\n    environment:\n" + "".join(lines)
    (tmp_path / "compose.yaml").write_bytes(render("compose.yaml", text, values).encode())
    assert services(tmp_path / "compose.yaml")["a"]["environment"] == {
        f"A{n}": expected.replace("@", value) for n, value in enumerate(values)
    }


def cases(seed, count, layers):
    """Shell programs that need only Python's own library, each with a value."""
    programs = (stack(n, layers, in_shell) for n in range(seed, seed + 9 * count))
    fit = [*PRINTERS[:5], *(p for p in programs if "yaml" not in p.text)][:count]
    values = [v for v in awkward_values(seed, 2 * count) if "\0" not in v]
    return fit, values[-count:]


@needs_engine
def test_a_compose_command_is_exact(tmp_path):
    programs, values = cases(1, 30, 1)
    ways = [
        lambda text: "command: " + json.dumps(["sh", "-c", text]),
        lambda text: "command: " + json.dumps(f"sh -c {shlex.quote(text)}"),
        lambda text: f"entrypoint: [sh, -c]\n    command: [{json.dumps(text)}]",
        lambda text: "healthcheck:\n      test: " + json.dumps(["CMD-SHELL", text]),
    ]
    entries = (ways[n % 4](p.text.replace("$", "$$")) for n, p in enumerate(programs))
    text = "".join(f"  s{n}:\n    image: x\n    {numbered(e, n)}\n" for n, e in enumerate(entries))
    rendered = render("docker-compose.yaml", f"services:\n{text}", values)
    (tmp_path / "compose.yaml").write_bytes(rendered.encode())
    for name, service in services(tmp_path / "compose.yaml").items():
        script = (service.get("command") or service["healthcheck"]["test"])[-1]
        number = int(name[1:])
        assert run("sh s", {"s": script}) == programs[number].prints.replace("@", values[number])


@needs_engine
def test_a_docker_build_gets_exactly_the_values(tmp_path):
    programs, values = cases(2, 24, 1)
    steps = []
    for n, program in enumerate(programs):
        script = f"exec > /out{n}; {program.text}"
        if "\n" in script or n % 3 == 0:
            steps.append(numbered("RUN " + json.dumps(["sh", "-c", script]), n))
        else:
            steps.append(numbered(f"RUN true && \\\n  # why\n  {script}", n))
    plain = [v for v in awkward_values("ENV", 100) if not set(v) & set("\0\r\n")]
    quoted = ['"<@>"', "'<@>'", "'<'{{ q | shell }}'>'"]
    pairs = [numbered(f"A{n}={quoted[n % 3]}", n + len(values)) for n in range(len(plain))]
    text = "\n".join([f"FROM {IMAGE}", *steps, "ENV " + " \\\n".join(pairs), ""])
    (tmp_path / "Dockerfile").write_bytes(render("Dockerfile", text, values + plain).encode())
    image = docker("build", "-q", tmp_path).strip()
    try:
        code = "import json, os; print(json.dumps([dict(os.environ), "
        code += f"[open(f'/out{{n}}', newline='').read() for n in range({len(programs)})]]))"
        env, outputs = json.loads(docker("run", "--rm", image, "python", "-X", "utf8", "-c", code))
    finally:
        docker("rmi", image)
    assert outputs == [p.prints.replace("@", v) for p, v in zip(programs, values, strict=True)]
    assert [env[f"A{n}"] for n in range(len(plain))] == [f"<{value}>" for value in plain]
