"""Small Harbor tasks, good and broken, each with what Harbor's Docker environment makes of it."""

from dataclasses import dataclass
from pathlib import Path

ONE, ZERO = {"reward": 1.0}, {"reward": 0.0}


@dataclass(frozen=True)
class Sample:
    """`oracle` and `nop` are that agent's rewards, or the first exception that the trial records.

    `needs_sidecar` marks a task that Harbor's own environment can run only with a registry, from
    which it builds its network filter. Without one it raises a ValueError that ends the whole job,
    so the values given are those that should result.
    """

    files: dict[str, str | bytes]
    oracle: dict[str, float] | str
    nop: dict[str, float] | str
    needs_sidecar: bool = False


def dockerfile(*lines):
    return "\n".join(["FROM python:3.12-slim", "WORKDIR /app", *lines, ""])


def script(*lines):
    """Stops at the first line that fails, which its log shows."""
    return "\n".join(["#!/bin/bash", "set -ex", *lines, ""])


def solution(*lines):
    """Gives the answer if every line succeeds."""
    return script(*lines, "echo 42 > /tmp/answer")


def grader(*lines):
    """Gives 1 if every line succeeds and the answer is there, and otherwise 0."""
    reward = "echo {} > /logs/verifier/reward.txt"
    return script(reward.format(0), *lines, "grep -x 42 /tmp/answer", reward.format(1))


def sample(
    files=(), *, toml="", image=(), solve=(), check=(), oracle=ONE, nop=ZERO, needs_sidecar=False
):
    """Lays `files` over a good task, where None removes a file.

    `image`, `solve` and `check` are more lines for its Dockerfile, its solution and its test.
    """
    merged = {
        "instruction.md": "Write 42 to /tmp/answer.\n",
        "task.toml": toml + "\n",
        "environment/Dockerfile": dockerfile(*image),
        "solution/solve.sh": solution(*solve),
        "tests/test.sh": grader(*check),
        **dict(files),
    }
    kept = {path: content for path, content in merged.items() if content is not None}
    return Sample(kept, oracle, nop, needs_sidecar)


def broken(exception, files=(), **parts):
    return sample(files, oracle=exception, nop=exception, **parts)


def same(command, text):
    return f'test "$({command})" = "{text}"'


def entrypoint(*lines, image=(), **parts):
    files = {"environment/enter.sh": "\n".join(["#!/bin/bash", *lines, 'exec "$@"', ""])}
    return sample(files, image=["COPY enter.sh /", 'ENTRYPOINT ["/enter.sh"]', *image], **parts)


def separate(*artifacts):
    paths = ["/tmp/answer", *artifacts]
    return f'artifacts = {paths}\n[verifier]\nenvironment_mode = "separate"\n'


def health(command, retries):
    return (
        f"[environment.healthcheck]\ncommand = '{command}'\ninterval_sec = 0.2\nretries = {retries}"
    )


def steps(**parts):
    """The files of a task with steps, from each step's solution and test."""
    files = dict.fromkeys(["instruction.md", "solution/solve.sh", "tests/test.sh"])
    for name, (solve, test) in parts.items():
        files[f"steps/{name}/instruction.md"] = f"Do the {name} step.\n"
        files[f"steps/{name}/solution/solve.sh"] = solve
        files[f"steps/{name}/tests/test.sh"] = test
    return files


USERS = "RUN groupadd crew && useradd -m -G crew worker && useradd -m -d /srv/judge judge"
ROOT = [same("id -u", "0"), same("echo $HOME", "/root")]
WORKER = [same("id -un", "worker"), same("id -Gn", "worker crew"), "test $HOME = /home/worker"]
JUDGE = [same("id -un", "judge"), same("id -Gn", "judge"), "test $HOME = /srv/judge"]
# One value as TOML and as bash write it.
AWKWARD = r'''"it's \"so\" `id` \\n é *\n  second line\n"'''
AWKWARD_IN_BASH = r"""$'it\'s "so" `id` \\n é *\n  second line\n'"""
SERVE = "python3 -m http.server 8000 --bind 127.0.0.1"
CONNECT = ": < /dev/tcp/127.0.0.1/8000"
AWAIT_SERVER = f"for _ in $(seq 100); do ({CONNECT}) && break; sleep 0.1; done"
EVERY_BYTE = bytes(range(256)) * 1200
IS_EVERY_BYTE = "python3 -c 'assert open(0, \"rb\").read() == bytes(range(256)) * 1200' <"
FLOOD = "head -c 8000000 /dev/zero | tr '\\0' x; seq 200000 >&2; printf '\\0\\377'"
ALLOCATE = "python3 -c 'b\"x\" * ({} << 20)'"
PREBUILT = '[environment]\ndocker_image = "python:3.12-slim"\n'
NO_DOCKERFILE = {"environment/Dockerfile": None}

SAMPLES: dict[str, Sample] = {
    "plain": sample(solve=[*ROOT, "test ! -e /tests", "touch left"], check=["test -e /app/left"]),
    # Users
    "image-user": sample(image=[USERS, "USER worker"], solve=WORKER, check=WORKER),
    "agent-and-verifier-users": sample(
        toml='[agent]\nuser = "worker"\n[verifier]\nuser = "judge"',
        image=[USERS],
        solve=[*WORKER, "test ! -w /etc/passwd"],
        check=[*JUDGE, same("stat -c %U:%G /tmp/answer", "worker:worker")],
    ),
    "root-over-image-user": sample(
        toml='[verifier]\nuser = "root"', image=[USERS, "USER worker"], solve=WORKER, check=ROOT
    ),
    "user-without-a-name": sample(
        toml='[agent]\nuser = 4321\n[verifier]\nuser = "4321:77"',
        image=["ENV HOME=/tmp/home"],
        solve=[same("id -u; id -G", "4321\n0"), "test $HOME = /tmp/home"],
        check=[same("id -u; id -G", "4321\n77"), "test $HOME = /tmp/home"],
    ),
    "unknown-user": sample(toml='[agent]\nuser = "absent"', oracle=ZERO),
    # Variables and folders
    "image-env-and-workdir": sample(
        image=['ENV WORDS="two  words" PATH=/opt/bin:$PATH', 'WORKDIR "/my work"'],
        solve=[same("pwd", "/my work"), "test $DEBIAN_FRONTEND = noninteractive", "cd /"],
        check=[
            same("pwd; printenv WORDS", "/my work\ntwo  words"),
            same("echo ${PATH%%:*} ${DEBIAN_FRONTEND-unset}", "/opt/bin unset"),
        ],
    ),
    "task-env": sample(
        toml=f"""
            environment.env = {{ ALL = {AWKWARD}, WHO = "all", EMPTY = "", "a.b" = "dotted" }}
            solution.env = {{ SOLVER = {AWKWARD}, WHO = "solver $HOME" }}
            verifier.env = {{ GRADER = {AWKWARD}, FALLBACK = "${{NOT_ON_THE_HOST:-default}}" }}
        """,
        image=["ENV WHO=image EMPTY=full"],
        solve=[
            f'test "$ALL" = {AWKWARD_IN_BASH}; test "$SOLVER" = "$ALL"',
            same('echo "$WHO ${GRADER-unset} <$EMPTY>"', "solver \\$HOME unset <>"),
        ],
        check=[
            f'test "$GRADER" = {AWKWARD_IN_BASH}; test "$ALL" = "$GRADER"',
            same("echo $WHO ${SOLVER-unset} $FALLBACK; printenv a.b", "all unset default\ndotted"),
        ],
    ),
    "task-workdir": sample(
        toml='[environment]\nworkdir = "/srv"',
        solve=[same("pwd", "/srv")],
        check=[same("pwd", "/srv")],
    ),
    "missing-workdir": broken("RuntimeError", toml='[environment]\nworkdir = "/absent"'),
    # Entrypoints
    "entrypoint-exports-moves-and-prints": entrypoint(
        'echo "$GIVEN $PWD" > /tmp/entered; export ENTERED=yes; cd /srv; umask 077',
        "echo hello; printf 'no line end' >&2; printf 'nor here'",
        toml=f'environment.env.GIVEN = "given"\n{health("test -s /tmp/entered", 50)}',
        solve=[same("pwd; umask; echo ${ENTERED-unset}", "/app\n0022\nunset")],
        check=[same("cat /tmp/entered", "given /app")],
    ),
    "entrypoint-reads-stdin": entrypoint(
        "cat > /tmp/read; touch /tmp/done",
        toml=health("test -e /tmp/done", 50),
        check=["test ! -s /tmp/read"],
    ),
    "entrypoint-starts-server": entrypoint(
        f"id -un > /tmp/server-user; {SERVE} &",
        image=[USERS, "USER worker"],
        toml=health(CONNECT, 50),
        solve=[CONNECT],
        check=[CONNECT, same("cat /tmp/server-user", "worker")],
    ),
    "entrypoint-ignores-command": sample(image=["ENTRYPOINT sleep 600"]),
    "entrypoint-fails": broken("RuntimeError", image=['ENTRYPOINT ["/absent"]']),
    # Images
    "prebuilt-with-files": sample(
        {**NO_DOCKERFILE, "environment/data/given.txt": "given\n"},
        toml=PREBUILT + 'workdir = "/made"',
        solve=[same("pwd; cat data/given.txt", "/made\ngiven")],
    ),
    "prebuilt-over-dockerfile": sample(toml=PREBUILT, image=["RUN false"], solve=["test $PWD = /"]),
    "no-tar": sample(
        {"solution/data/bytes": EVERY_BYTE},
        toml=separate("/app/out"),
        image=["RUN rm /usr/bin/tar"],
        solve=["cp -r /solution/data out"],
        check=[f"{IS_EVERY_BYTE} out/bytes"],
    ),
    "no-bash": broken("RuntimeError", image=["RUN rm /usr/bin/bash"]),
    "missing-image": broken(
        "RuntimeError",
        {**NO_DOCKERFILE, "environment/note.txt": ""},
        toml='[environment]\ndocker_image = "registry.invalid/absent:1"',
    ),
    "failed-build": broken("RuntimeError", image=["RUN echo no such package && false"]),
    "compose": sample(
        {
            "environment/docker-compose.yaml": """
              services:
                main: {depends_on: [helper], volumes: ["shared:/shared"]}
                helper:
                  image: python:3.12-slim
                  command: [sh, -c, "touch /shared/ready; sleep 600"]
                  stop_signal: SIGKILL
                  volumes: ["shared:/shared"]
              volumes: {shared: {}}
            """.rstrip(" ")
        },
        toml=health("test -e /shared/ready", 50),
    ),
    # Verifiers and files
    "separate-verifier": sample(
        toml=separate("/app/never-made") + 'user = "judge"',
        image=[USERS],
        solve=["touch left; echo kept > /logs/artifacts/note"],
        check=[*JUDGE, "test ! -e left -a ! -e /solution", "grep kept /logs/artifacts/note"],
    ),
    "verifier-image": sample(
        {"tests/Dockerfile": dockerfile("ENV ROLE=verifier", "COPY test.sh /tests/")},
        toml=separate(),
        image=["ENV ROLE=agent"],
        solve=["test $ROLE = agent"],
        check=["test $ROLE = verifier", "test ! -e /tests/Dockerfile"],
    ),
    "binary-artifact": sample(
        {"solution/bytes": EVERY_BYTE},
        toml=separate("/app/my bytes é.bin", "/app/empty"),
        solve=["cp /solution/bytes 'my bytes é.bin'; touch empty"],
        check=[f"{IS_EVERY_BYTE} 'my bytes é.bin'", "test -f empty -a ! -s empty"],
    ),
    "folder-artifact": sample(
        toml=separate("/app/out"),
        solve=[
            "mkdir -p out/deep out/empty; cd out; echo text > deep/.file; chmod 751 deep/.file",
            "ln -s deep/.file link; ln deep/.file twin",
        ],
        check=[
            "cd out; test -d empty",
            same("readlink link; cat link twin", "deep/.file\ntext\ntext"),
            same("stat -c %a deep/.file", "751"),
        ],
    ),
    "uploaded-owners-and-modes": sample(
        {"solution/data/note.txt": "", "tests/data/note.txt": "", "tests/helper.sh": script()},
        image=[USERS, "RUN mkdir /tests && touch /tests/from-image", "USER worker"],
        solve=[same("stat -c %u:%g:%a /solution/{solve.sh,data/note.txt}", "0:0:755\n0:0:644")],
        check=[
            same("stat -c %u:%g:%a /tests/{helper.sh,data/note.txt}", "0:0:755\n0:0:644"),
            same("stat -c %a /logs/{agent,verifier,artifacts}", "777\n777\n777"),
            "test -e /tests/from-image",
        ],
    ),
    "steps": sample(
        steps(
            first=(solution("touch first"), grader()),
            second=(
                script("test ! -e /tests/test.sh", "cat first set-up > second"),
                grader("ls second"),
            ),
        )
        | {"steps/second/workdir/setup.sh": script("touch set-up")},
        toml='[[steps]]\nname = "first"\n[[steps]]\nname = "second"',
    ),
    "steps-second-fails": sample(
        steps(first=(solution(), grader()), second=(script("rm /tmp/answer"), grader())),
        toml=separate() + '[[steps]]\nname = "first"\nmin_reward = 1\n[[steps]]\nname = "second"',
        oracle={"reward": 0.5},
    ),
    # Limits
    "agent-timeout": sample(
        toml="[agent]\ntimeout_sec = 2", solve=["sleep 600"], oracle="AgentTimeoutError"
    ),
    "verifier-timeout": broken(
        "VerifierTimeoutError", toml="[verifier]\ntimeout_sec = 2", check=["sleep 600"]
    ),
    "within-limits": sample(
        toml="[environment]\nmemory_mb = 128\ncpus = 0.5",
        solve=[ALLOCATE.format(32)],
        check=["cd /sys/fs/cgroup; cat cpu.max cpu/cpu.cfs_quota_us | grep -w ^50000"],
    ),
    "over-memory": sample(
        toml="[environment]\nmemory_mb = 64", solve=[ALLOCATE.format(512)], oracle=ZERO
    ),
    "network": sample(solve=["test -e /sys/class/net/eth0"]),
    "no-network": sample(
        toml='[environment]\nnetwork_mode = "no-network"',
        solve=["test -e /sys/class/net/lo -a ! -e /sys/class/net/eth0"],
        check=["test ! -e /sys/class/net/eth0"],
        needs_sidecar=True,
    ),
    "unhealthy": broken("HealthcheckError", toml=health("false", 2)),
    "image-health-is-awaited": entrypoint(
        "(sleep 2; touch /tmp/ready) &",
        image=["HEALTHCHECK --interval=1s --retries=30 CMD test -e /tmp/ready"],
        solve=["test -e /tmp/ready"],
    ),
    "image-unhealthy": broken(
        "RuntimeError", image=["HEALTHCHECK --interval=1s --retries=1 CMD false"]
    ),
    # Processes
    "background-process": sample(solve=[f"{SERVE} &", AWAIT_SERVER], check=[CONNECT]),
    "finds-no-process-of-ours": sample(
        check=["test -z $(cat /proc/[0-9]*/cmdline | grep -a 'watche[r]\\|jo[b]')"]
    ),
    "knows-its-name": sample(solve=["getent hosts main"]),
    "removes-tar": sample(toml=separate(), solve=["rm /usr/bin/tar"]),
    "entrypoint-gets-expanded-values": entrypoint(
        'echo "$GIVEN" > /tmp/entered',
        toml=f'environment.env.GIVEN = "a$$b"\n{health("test -s /tmp/entered", 50)}',
        check=["grep -Fx 'a$b' /tmp/entered"],
    ),
    "large-output": sample(toml=health("seq 500000", 1), solve=[FLOOD], check=[FLOOD]),
    "reads-stdin": sample(solve=["test ! -t 0", same("cat", "")], check=[same("cat", "")]),
    "kills-its-parent": sample(solve=["echo 42 > /tmp/answer", "kill -9 $PPID"]),
    "kills-its-group": sample(solve=["trap 'kill 0' EXIT", "sleep 600 &"]),
    "interrupts-itself": sample(
        solve=[same("bash -c 'kill -INT $$; echo deaf'; bash -c 'kill -PIPE $$; echo deaf'", "")]
    ),
    # Rewards
    "reward-json": sample(
        {
            "tests/test.sh": script(
                "cd /logs/verifier; echo 0.25 > reward.txt; solved=$(ls /tmp/answer | wc -l)",
                """printf '{"reward": %s, "style": 0.5}' $solved > reward.json""",
            )
        },
        oracle={"reward": 1, "style": 0.5},
        nop={"reward": 0, "style": 0.5},
    ),
    "failing-scripts": sample(
        {"solution/solve.sh": solution() + "exit 3\n", "tests/test.sh": grader() + "exit 4\n"}
    ),
    "failing-solution-and-no-reward": broken(
        "RewardFileNotFoundError", {"tests/test.sh": script()}, solve=["exit 3"]
    ),
    "wrong-solution": sample({"solution/solve.sh": script("echo 41 > /tmp/answer")}, oracle=ZERO),
    "missing-solution": sample({"solution/solve.sh": None}, oracle="FileNotFoundError"),
    "always-one": sample({"tests/test.sh": script("echo 1 > /logs/verifier/reward.txt")}, nop=ONE),
    "no-reward": broken(
        "RewardFileNotFoundError",
        {"tests/test.sh": script()},
        solve=["echo 1 > /logs/verifier/reward.txt"],
    ),
    "empty-reward": broken(
        "RewardFileEmptyError", {"tests/test.sh": script("touch /logs/verifier/reward.txt")}
    ),
}


def write(folder, names=None):
    """Writes the named samples, or all of them, as task folders in `folder`, and returns it."""
    for name in SAMPLES if names is None else names:
        for relative, content in SAMPLES[name].files.items():
            path = Path(folder, name, relative)
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content if isinstance(content, bytes) else content.encode())
            path.chmod(0o755 if path.suffix == ".sh" else 0o644)
    return Path(folder)
