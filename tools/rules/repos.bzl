"""External repositories: interpreters from the toolchain, wheels from the lock files."""

load(":versions.bzl", "PYTHON")

def _run(ctx, args, **kwargs):
    result = ctx.execute(args, timeout = 1200, **kwargs)
    if result.return_code:
        fail("%s failed:\n%s%s" % (args, result.stdout, result.stderr))
    return result.stdout

def _pins(ctx, lock):
    return [line.removesuffix("\\") for line in ctx.read(lock).splitlines() if line[:1].isalnum()]

def _python_env(ctx):
    # The toolchain is in taskmint's own folder, which need not be the workspace that is being built.
    root = ctx.path(Label("//:BUILD.bazel")).dirname.realpath
    toolchain = root.get_child(".toolchain")
    ctx.watch(toolchain.get_child("installed.toml"))
    if not toolchain.get_child("installed.toml").exists:
        fail("taskmint's toolchain is not installed. Start Bazel as %s/tools/bazel, which installs it." % root)
    ctx.watch(ctx.attr.lock)
    ctx.watch(ctx.attr._generator)

    python = toolchain.get_child(PYTHON, "bin", "python").realpath
    ctx.symlink(python, "python")
    uv = toolchain.get_child("bazel", "bin", "uv")
    _run(ctx, [uv, "pip", "install", "--python", python, "--target", "site", "--link-mode=copy", "--require-hashes", "--no-deps", "--only-binary=:all:", "-r", ctx.path(ctx.attr.lock)])
    ctx.file("BUILD.bazel", _run(ctx, [python, "-I", "-S", "-B", ctx.path(ctx.attr._generator), str(Label(":defs.bzl"))]))

python_env = repository_rule(
    implementation = _python_env,
    attrs = {
        "lock": attr.label(mandatory = True),
        "_generator": attr.label(default = "//tools/rules:gen_build.py"),
    },
)

def _wheelhouse(ctx):
    ctx.file("pins.txt", "\n".join(_pins(ctx, ctx.attr._lock)))
    python = ctx.path(ctx.attr._python)
    download = ["download", "--quiet", "--only-binary=:all:", "--dest=wheels", "--constraint=pins.txt"]
    environment = {"PYTHONPATH": str(python.dirname.get_child("site"))}
    _run(ctx, [python.realpath, "-B", "-m", "pip"] + download + ctx.attr.names, environment = environment)
    ctx.file("BUILD.bazel", 'filegroup(name = "wheels", srcs = glob(["wheels/*"]), visibility = ["//visibility:public"])')

wheelhouse = repository_rule(
    doc = "Wheels from which a test can run a real `pip install` with no network.",
    implementation = _wheelhouse,
    attrs = {
        "names": attr.string_list(),
        "_lock": attr.label(default = "//tools:requirements.lock"),
        "_python": attr.label(default = "@taskmint_%s_dev//:python" % PYTHON),
    },
)

def _pypi_hub(ctx):
    def names(lock):
        return {pin.split("==")[0]: None for pin in _pins(ctx, Label("//tools:" + lock))}

    runtime, lowest = names("runtime.lock"), names("lowest.lock")
    aliases = []
    for name in (names("requirements.lock") | lowest).keys() + ["_interpreter"]:
        is_for_tests = name != "_interpreter" and name not in runtime
        latest = PYTHON + "_dev" if is_for_tests else PYTHON
        repos = {PYTHON: latest, "lowest": "lowest" if name in lowest else latest}
        choices = {str(Label(":" + env)): "@taskmint_%s//:%s" % (repo, name) for env, repo in repos.items()}
        aliases.append('alias(name = %r, actual = select(%r), visibility = ["//visibility:public"])' % (name, choices))
    ctx.file("BUILD.bazel", "\n".join(aliases))

pypi_hub = repository_rule(
    doc = "One label for each distribution, which leads to its copy in the chosen environment.",
    implementation = _pypi_hub,
)

def _no_coverage_tools(ctx):
    ctx.file("BUILD.bazel", "\n".join([
        'filegroup(name = %r, visibility = ["//visibility:public"])' % name
        for name in ("coverage_report_generator", "lcov_merger")
    ]))

no_coverage_tools = repository_rule(implementation = _no_coverage_tools)

# buildifier: disable=unnamed-macro
def taskmint_repositories():
    """Declares the `@taskmint_*` repositories. Bazel fetches each only once a target needs it."""
    python_env(name = "taskmint_" + PYTHON, lock = Label("//tools:runtime.lock"))
    python_env(name = "taskmint_%s_dev" % PYTHON, lock = Label("//tools:requirements.lock"))
    python_env(name = "taskmint_lowest", lock = Label("//tools:lowest.lock"))
    pypi_hub(name = "taskmint_pypi")

    # Harbor needs a hundred packages, so it is locked apart.
    python_env(name = "taskmint_harbor", lock = Label("//tools:harbor.lock"))
    wheelhouse(
        name = "taskmint_wheelhouse",
        names = ["attrs", "filelock", "hatchling", "jinja2", "pathspec", "pyyaml", "tomlkit", "tqdm", "webencodings", "xopen"],
    )
