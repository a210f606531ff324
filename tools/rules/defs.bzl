"""Small Python rules. They use no toolchain resolution, so Bazel fetches nothing for them."""

load(":versions.bzl", "ENVIRONMENTS", "PYTHON")

PyLibInfo = provider("Transitive files and import roots.", fields = ["files", "imports"])
InterpreterInfo = provider("A pinned interpreter.", fields = ["executable", "stamp", "version"])

string_flag = rule(implementation = lambda ctx: [], build_setting = config.string(flag = True))

_select_python = transition(
    implementation = lambda settings, attr: {"//tools/rules:python": attr.python},
    inputs = [],
    outputs = ["//tools/rules:python"],
)

py_interpreter = rule(
    implementation = lambda ctx: [InterpreterInfo(executable = ctx.file.executable, stamp = ctx.file.stamp, version = ctx.attr.version)],
    attrs = {
        "executable": attr.label(allow_single_file = True),
        "stamp": attr.label(allow_single_file = True),
        "version": attr.string(),
    },
)

def _collect(ctx, imports = []):
    deps = [dep[PyLibInfo] for dep in ctx.attr.deps]
    return PyLibInfo(
        files = depset(ctx.files.srcs, transitive = [dep.files for dep in deps]),
        imports = depset(imports, transitive = [dep.imports for dep in deps]),
    )

def _join(*parts):
    return "/".join([part for part in parts if part]) or "."

def _py_library(ctx):
    repo = "../" + ctx.label.workspace_name if ctx.label.workspace_name else ""
    imports = [_join(repo, ctx.label.package, path) for path in ctx.attr.imports]
    return [DefaultInfo(files = depset(ctx.files.srcs)), _collect(ctx, imports)]

py_library = rule(
    implementation = _py_library,
    attrs = {
        "deps": attr.label_list(providers = [PyLibInfo]),
        "imports": attr.string_list(),
        "srcs": attr.label_list(allow_files = True),
    },
)

def _py_executable(ctx):
    info = _collect(ctx)
    python = ctx.attr._interpreter[0][InterpreterInfo]
    if ctx.file.main and ctx.attr.command:
        fail("give main or command, not both")
    words = ['"$runfiles/%s"' % ctx.file.main.short_path] if ctx.file.main else []
    words += ["-m"] + ctx.attr.command if ctx.attr.command else []
    launcher = ctx.actions.declare_file(ctx.label.name + ".sh")
    ctx.actions.expand_template(
        template = ctx.file._launcher,
        output = launcher,
        is_executable = True,
        substitutions = {
            "%args%": " ".join(words),
            "%imports%": " ".join(info.imports.to_list()),
            "%python%": python.executable.short_path,
            "%version%": python.version,
            "%workspace%": ctx.workspace_name,
        },
    )
    return [DefaultInfo(executable = launcher, runfiles = ctx.runfiles([python.executable, python.stamp] + ctx.files.main, info.files))]

_EXECUTABLE_ATTRS = {
    "command": attr.string_list(doc = "Shell words that follow `python -m`. Without these or `main`, it is plain `python`."),
    "deps": attr.label_list(providers = [PyLibInfo], cfg = _select_python),
    "main": attr.label(doc = "A script to run.", allow_single_file = [".py"]),
    "python": attr.string(default = PYTHON, values = ENVIRONMENTS),
    "srcs": attr.label_list(allow_files = True),
    "_interpreter": attr.label(default = "@taskmint_pypi//:_interpreter", cfg = _select_python),
    "_launcher": attr.label(default = ":launcher.sh.tpl", allow_single_file = True),
}

py_binary = rule(implementation = _py_executable, attrs = _EXECUTABLE_ATTRS, executable = True)
py_test = rule(implementation = _py_executable, attrs = _EXECUTABLE_ATTRS, test = True)

def _py_wheel(ctx):
    out = ctx.actions.declare_directory(ctx.label.name)

    # Copy first: build backends treat Bazel's symlinks as files outside the project.
    ctx.actions.run_shell(
        command = """set -eu; root=$PWD; tool=$1 out=$2 pkg=$3; shift 3
            tmp=$(mktemp -d); trap 'rm -rf "$tmp"' EXIT
            tar -chf - "$@" | tar -xf - -C "$tmp"; cd "$tmp/$pkg"
            "$root/$tool" build -t wheel -d "$root/$out" >/dev/null""",
        arguments = [ctx.executable._hatchling.path, out.path, _join(ctx.label.workspace_root, ctx.label.package)] + [f.path for f in ctx.files.srcs],
        inputs = ctx.files.srcs,
        tools = [ctx.attr._hatchling[DefaultInfo].files_to_run],
        outputs = [out],
        mnemonic = "PyWheel",
        use_default_shell_env = True,
    )
    return [DefaultInfo(files = depset([out]))]

py_wheel = rule(
    implementation = _py_wheel,
    attrs = {
        "srcs": attr.label_list(allow_files = True),
        "_hatchling": attr.label(default = ":hatchling", executable = True, cfg = "exec"),
    },
)

def pytest_test(name, srcs, deps = [], data = [], environments = [PYTHON], size = "medium", not_with_lowest = None, **kwargs):
    """One pytest target per environment, and a suite called `name` that runs them all.

    Args:
      name: the suite.
      srcs: the test files, in this package.
      deps: libraries that they may import.
      data: other files that they read.
      environments: some of ENVIRONMENTS.
      size: Bazel's test size.
      not_with_lowest: part of the names of the tests that the `lowest` environment leaves out.
      **kwargs: passed to each test target.
    """
    for python in environments:
        chosen = ["-k", "'not %s'" % not_with_lowest] if python == "lowest" and not_with_lowest else []
        py_test(
            name = "%s_%s" % (name, python),
            srcs = srcs + data + ["//:pyproject.toml"],
            deps = deps + ["@taskmint_pypi//:pytest"],
            python = python,
            command = ["pytest", "-c", "pyproject.toml", "-p", "no:cacheprovider", '--junitxml="$XML_OUTPUT_FILE"'] + chosen +
                      [native.package_name() + "/" + src for src in srcs],
            size = size,
            **kwargs
        )
    native.test_suite(name = name, tests = ["%s_%s" % (name, python) for python in environments], tags = kwargs.get("tags", []))

def ruff_test(name):
    """Checks the style and the format of every Python file in this package.

    Args:
      name: the style check. The format check is `<name>_format`.
    """
    srcs = native.glob(["**/*.py"], exclude = ["**/*.template.py"])
    for target, command in {name: ["check"], name + "_format": ["format", "--check"]}.items():
        # Files are named one by one: ruff must not depend on how it walks Bazel's symlinks.
        py_test(
            name = target,
            srcs = srcs + ["//:pyproject.toml"],
            deps = ["@taskmint_pypi//:ruff"],
            command = ["ruff"] + command + ["--no-cache"] + [native.package_name() + "/" + src for src in srcs],
            size = "small",
        )

def py_package(name, used_by, deps = [], test_deps = [], type_deps = [], own_tests = [], not_with_lowest = None):
    """The standard targets of packages/<name>: library, test, mypy, ruff and wheel.

    Args:
      name: the library target.
      used_by: the sibling packages that may import it.
      deps: first- and third-party libraries it may import.
      test_deps: what only its tests import.
      type_deps: stubs that only mypy reads.
      own_tests: test files that the caller gives a target of their own.
      not_with_lowest: as in pytest_test.
    """
    py_library(
        name = name,
        srcs = native.glob(["src/**"], exclude = ["**/__pycache__/**"]),
        imports = ["src"],
        deps = deps,
        visibility = ["//packages/%s:__pkg__" % user for user in used_by] + ["//:outside_packages"],
    )
    native.filegroup(
        name = "project",
        srcs = [name, "README.md", "pyproject.toml"],
        visibility = ["//:outside_packages"],
    )
    helpers = native.glob(["tests/*.py"], exclude = ["tests/test_*.py"], allow_empty = True)
    native.filegroup(name = "test_helpers", srcs = helpers, visibility = ["//:outside_packages"])
    pytest_test(
        name = "test",
        size = "large",
        srcs = native.glob(["tests/test_*.py"], exclude = own_tests),
        data = helpers,
        not_with_lowest = not_with_lowest,
        environments = ENVIRONMENTS,
        deps = [name] + test_deps,
    )
    py_test(
        name = "mypy",
        srcs = ["//:pyproject.toml"],
        deps = [name, "@taskmint_pypi//:mypy"] + type_deps,
        command = ["mypy", "--strict", "--cache-dir=/dev/null", native.package_name() + "/src"],
        size = "small",
    )
    ruff_test(name = "ruff")
    py_wheel(name = "wheel", srcs = [":project"], visibility = ["//visibility:public"])
