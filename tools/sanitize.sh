#!/usr/bin/env bash
# Runs the tests on a build with gcc's sanitizers, in a temporary library.
# The argument is "address" (with undefined behaviour) or "thread"; a second
# one filters the test files.
set -euo pipefail
cd "$(dirname "$0")/.."

if [ "$1" = address ]; then
  flags="-fsanitize=address,undefined -fno-sanitize-recover=all" runtime=libasan.so
  filter=.
else
  flags="-fsanitize=thread" runtime=libtsan.so
  filter='numerics|bootstrap|maxima|covariance|panel-ml|smoothing'
fi

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
mkdir "$work/library" "$work/selfselect"
cp -r DESCRIPTION NAMESPACE R data src "$work/selfselect"
find "$work" -name '*.o' -delete -o -name '*.so' -delete
printf 'CXX17FLAGS = -O1 -g1 %s\nLDFLAGS += %s\n' "$flags" "$flags" >"$work/Makevars"
MAKEFLAGS=-j2 R_MAKEVARS_USER="$work/Makevars" R CMD INSTALL --no-test-load \
  --no-byte-compile --library="$work/library" "$work/selfselect"

# R itself is not instrumented, so the runtime is preloaded into its binary
# alone. libstdc++ follows, so that exceptions can be intercepted.
preload="$(g++ -print-file-name=$runtime):$(g++ -print-file-name=libstdc++.so)"
R_LIBS="$work/library:${R_LIBS:-}" SELFSELECT_SANITIZED=true \
  ASAN_OPTIONS=detect_leaks=0 UBSAN_OPTIONS=print_stacktrace=1 \
  TSAN_OPTIONS=halt_on_error=1 \
  R CMD setarch -R env LD_PRELOAD="$preload" "$(R RHOME)/bin/exec/R" \
  --no-echo --no-restore -f tools/test.R --args "${2:-$filter}"
