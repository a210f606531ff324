"""A rule that renders a template as a cached, reproducible build step."""

# Inputs are copied first: Bazel gives them as links, which a template may not hold. The
# installer's record holds inode stamps, which would make the output differ from run to run.
_RENDER = """set -eu; root=$PWD; tool=$1 out=$2 inputs=$3; shift 3
    tmp=$(mktemp -d); trap 'chmod -R u+w "$tmp"; rm -rf "$tmp"' EXIT
    mkdir "$tmp/in"; tar -chf - -T "$inputs" | tar -xf - -C "$tmp/in"; cd "$tmp/in"
    "$root/$tool" "$@" "$tmp/out"
    rm -r "$tmp/out/.fs-install"; cp -R "$tmp/out/." "$root/$out"
"""

def _command(ctx):
    def in_package(path):
        return "/".join([part for part in (ctx.label.workspace_root, ctx.label.package, path) if part])

    words = ["render", "--quiet"] + ["--rows=" + rows.path for rows in ctx.files.rows]
    words += ["--id=" + ctx.attr.task_id] if ctx.attr.task_id else []
    words += ["--encoding=" + ctx.attr.encoding] if ctx.attr.encoding else []
    words += ["--files=" + in_package(ctx.attr.files_folder)] if ctx.attr.files_folder else []
    return words + [in_package(ctx.attr.template)]

def _harbor_dataset(ctx):
    script = ctx.file.script
    if bool(script) == bool(ctx.attr.template):
        fail("give either template or script")
    out = ctx.actions.declare_directory(ctx.label.name)
    inputs = depset(ctx.files.srcs + ctx.files.rows + ([script] if script else [])).to_list()
    listing = ctx.actions.declare_file(ctx.label.name + ".inputs")
    ctx.actions.write(listing, "".join(["./%s\n" % file.path for file in inputs]))
    tool = (ctx.attr._script_runner if script else ctx.attr._taskmint)[DefaultInfo].files_to_run
    words = [file.path for file in [script] + ctx.files.rows] if script else _command(ctx)
    ctx.actions.run_shell(
        command = _RENDER,
        arguments = [tool.executable.path, out.path, listing.path] + words,
        inputs = inputs + [listing],
        tools = [tool],
        outputs = [out],
        mnemonic = "HarborDataset",
        use_default_shell_env = True,
    )
    return [DefaultInfo(files = depset([out]))]

harbor_dataset = rule(
    implementation = _harbor_dataset,
    attrs = {
        "encoding": attr.string(doc = "As --encoding."),
        "files_folder": attr.string(doc = "As --files: a folder in this package, whose files are in srcs."),
        "rows": attr.label_list(doc = "As --rows.", allow_files = True),
        "script": attr.label(doc = "In place of template: a script that is run as `SCRIPT ROWS... OUTPUT`.", allow_single_file = [".py"]),
        "srcs": attr.label_list(doc = "The template's files, the rows that its taskmint.toml names, and any attachments.", allow_files = True),
        "task_id": attr.string(doc = "As --id."),
        "template": attr.string(doc = "The template's folder, in this package."),
        "_script_runner": attr.label(default = "//packages/taskmint:python", executable = True, cfg = "exec"),
        "_taskmint": attr.label(default = "//packages/taskmint:cli", executable = True, cfg = "exec"),
    },
)
