#!/usr/bin/env bash
# Runs clang-format or clang-tidy over all of the project's C++, from the repository's root.
#
# Usage: clang_tools.sh format | check-format | tidy BUILD_FOLDER JOBS
set -euo pipefail

if [[ $(uname) == Darwin ]]; then
  PATH=$(brew --prefix llvm)/bin:$PATH
fi
clang_format=$(command -v clang-format-14 || echo clang-format)

find_files() { find backend bindings tests benchmarks examples \( "$@" \) -print0; }
format_files() { find_files -name '*.cpp' -o -name '*.h' | xargs -0 "$clang_format" "$@"; }

case $1 in
  format) format_files -i ;;
  check-format) format_files --dry-run --Werror ;;
  tidy)
    # The last option drops the count of warnings in system headers that follows every file.
    find_files -name '*.cpp' |
      xargs -0 -n 1 -P "$3" clang-tidy -p "$2" --quiet --extra-arg=-fno-caret-diagnostics
    ;;
  *)
    echo "Unknown action: $1" >&2
    exit 2
    ;;
esac
