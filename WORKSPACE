workspace(name = "taskmint")

load("//tools/rules:repos.bzl", "python_repositories")

python_repositories()
