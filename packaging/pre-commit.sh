#!/usr/bin/env bash
# pre-commit keeps a clone for each revision, so one build serves for good.
set -euo pipefail
root=$(cd "$(dirname -- "$0")/.." && pwd)
if [[ ! -x $root/bin/capi-ls ]]; then
  bash "$root/packaging/build.sh" "$root/bin"
fi
exec "$root/bin/capi-ls" "$@"
