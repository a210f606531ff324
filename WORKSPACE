workspace(name = "taskmint")

load("//tools/rules:repos.bzl", "no_coverage_tools", "taskmint_repositories")

taskmint_repositories()

# Every test rule implicitly points at this repository, and `bazel query` would download it.
no_coverage_tools(name = "remote_coverage_tools")
