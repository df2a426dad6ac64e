#!/usr/bin/env bash
# Runs every benchmark, from the repository's root: the programs that CMake built from benchmarks/,
# then the Python scripts there. A script whose name starts with an underscore is a helper.
#
# Usage: run_benchmarks.sh BUILD_FOLDER PYTHON
set -euo pipefail
shopt -s nullglob

for program in "$1"/benchmarks/*; do
  if [[ -f $program && -x $program ]]; then
    echo "== $program"
    "$program"
  fi
done
for script in benchmarks/[!_]*.py; do
  echo "== $script"
  "$2" "$script"
done
