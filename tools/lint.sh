#!/usr/bin/env bash
# The linters, on all code, and the static checks, on the package's source.
# The package must be installed.
set -euo pipefail
cd "$(dirname "$0")/.."

include() { Rscript -e "cat(system.file('include', package = '$1'))"; }
flags=(-std=c++17 -DNDEBUG -I. -isystem "$(Rscript -e 'cat(R.home("include"))')"
  -isystem "$(include Rcpp)" -isystem "$(include RcppEigen)")
warnings=(-Wall -Wextra -Wpedantic -Werror)
sources() { find . -name '*.cpp' ! -name RcppExports.cpp; }

echo "clang-format"
find src -name '*.h' -o -name '*.cpp' ! -name RcppExports.cpp |
  xargs clang-format --dry-run --Werror

echo "lintr"
Rscript tools/lint.R

echo "compiler warnings"
(cd src && sources | xargs -P 2 -n 1 g++ -fsyntax-only "${flags[@]}" "${warnings[@]}")

echo "clang-tidy"
(cd src && sources |
  xargs -P 2 -I{} clang-tidy --quiet {} -- "${flags[@]}" "${warnings[@]}" 2>&1 |
  { grep -v 'warnings generated' || true; })

echo "R CMD check's code analysis"
Rscript tools/check_code.R
