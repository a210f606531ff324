"""External repositories: interpreters from the toolchain, wheels from requirements.lock."""

load(":versions.bzl", "PYTHONS")

def _run(ctx, args, **kwargs):
    result = ctx.execute(args, timeout = 1200, **kwargs)
    if result.return_code:
        fail("%s failed:\n%s%s" % (args, result.stdout, result.stderr))
    return result.stdout

_LOCK = attr.label(default = "//tools:requirements.lock")

def _python_env(ctx):
    toolchain = ctx.workspace_root.get_child(".toolchain")
    ctx.watch(toolchain.get_child("installed.toml"))
    ctx.watch(ctx.attr.lock)
    ctx.watch(ctx.attr._generator)

    python = toolchain.get_child(ctx.attr.env, "bin", "python").realpath
    ctx.symlink(python, "python")
    uv = toolchain.get_child("bazel", "bin", "uv")
    _run(ctx, [uv, "pip", "install", "--python", python, "--target", "site", "--link-mode=copy", "--require-hashes", "--no-deps", "--only-binary=:all:", "-r", ctx.path(ctx.attr.lock)])
    ctx.file("BUILD.bazel", _run(ctx, [python, "-I", "-S", "-B", ctx.path(ctx.attr._generator)]))

python_env = repository_rule(
    implementation = _python_env,
    attrs = {
        "env": attr.string(mandatory = True),
        "lock": _LOCK,
        "_generator": attr.label(default = "//tools/rules:gen_build.py"),
    },
)

def _wheelhouse(ctx):
    pins = [line.removesuffix("\\") for line in ctx.read(ctx.attr._lock).splitlines() if line[:1].isalnum()]
    ctx.file("pins.txt", "\n".join(pins))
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
        "_lock": _LOCK,
        "_python": attr.label(default = "@py311//:python"),
    },
)

def _pypi_hub(ctx):
    names = {line.split("==")[0]: None for line in ctx.read(ctx.attr._lock).splitlines() if line[:1].isalnum()}
    ctx.file("BUILD.bazel", "\n".join([
        'alias(name = %r, actual = select(%r), visibility = ["//visibility:public"])' % (
            name,
            {str(Label("//tools/rules:" + env)): "@%s//:%s" % (env, name) for env in PYTHONS},
        )
        for name in names.keys() + ["_interpreter"]
    ]))

pypi_hub = repository_rule(implementation = _pypi_hub, attrs = {"_lock": _LOCK})

def _no_coverage_tools(ctx):
    ctx.file("BUILD.bazel", "\n".join([
        'filegroup(name = %r, visibility = ["//visibility:public"])' % name
        for name in ("coverage_report_generator", "lcov_merger")
    ]))

no_coverage_tools = repository_rule(implementation = _no_coverage_tools)

# buildifier: disable=unnamed-macro
def python_repositories():
    """Declares @pypi, one repository per interpreter, @harbor, @wheelhouse and a coverage stub."""
    for env in PYTHONS:
        python_env(name = env, env = env)
    pypi_hub(name = "pypi")

    # Harbor needs a newer Python than we do and a hundred packages, so it is locked apart.
    python_env(name = "harbor", env = "py314", lock = Label("//tools:harbor.lock"))
    wheelhouse(
        name = "wheelhouse",
        names = ["attrs", "filelock", "hatchling", "jinja2", "pathspec", "pyyaml", "tomlkit", "tqdm", "webencodings", "xopen"],
    )

    # Every test rule implicitly points at this repository, and `bazel query` would download it.
    no_coverage_tools(name = "remote_coverage_tools")
