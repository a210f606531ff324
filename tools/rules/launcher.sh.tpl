#!/usr/bin/env bash
# Runs Python in a throwaway venv that holds this target's declared dependencies and nothing else.
set -euo pipefail
runfiles="$(cd "${TEST_SRCDIR:-$0.runfiles}" && pwd)/%workspace%"
venv="$(mktemp -d "${TEST_TMPDIR:-${TMPDIR:-/tmp}}/venv.XXXXXX")"
trap 'rm -rf "$venv"' EXIT
site="$venv/lib/python%version%/site-packages"
python="$(readlink -f "$runfiles/%python%")"
mkdir -p "$venv/bin" "$site"
ln -s "$python" "$venv/bin/python"
printf 'home = %s\ninclude-system-site-packages = false\n' "${python%/*}" >"$venv/pyvenv.cfg"
for path in %imports%; do
  echo "$runfiles/$path" >>"$site/deps.pth"
  for tool in "$runfiles/$path"/bin/*; do
    if [[ -e "$tool" ]]; then ln -sf "$tool" "$venv/bin/"; fi
  done
done
export PATH="$venv/bin:${PATH:-/usr/bin:/bin}"
# Tests start many child processes, which share one byte-code cache outside the sources.
unset PYTHONDONTWRITEBYTECODE
export PYTHONPYCACHEPREFIX="$venv/pycache"
# Under `bazel run`, paths on the command line are the caller's.
cd "${BUILD_WORKING_DIRECTORY:-.}"
"$venv/bin/python" -I -B %args% "$@"
