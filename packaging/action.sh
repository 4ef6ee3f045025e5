#!/usr/bin/env bash
# The last step of action.yml. Inputs arrive in the environment, and are only ever arguments, never code.
set -euo pipefail

binary=${INPUT_BINARY:-$RUNNER_TEMP/capi-ls-bin/capi-ls}
if [[ $binary == */* ]]; then
  binary=$(cd "$(dirname -- "$binary")" && pwd)/$(basename -- "$binary")
fi

arguments=(check)
# Adds an argument for each line of $2 that is not empty, with $1 before it.
add_each() {
  while IFS= read -r line; do
    line=${line%$'\r'}
    if [[ -n $line ]]; then arguments+=("$1$line"); fi
  done <<<"$2"
}
add_each --format= "$INPUT_FORMAT"
add_each --base= "$INPUT_BASE"
add_each --fail-on= "$INPUT_FAIL_ON"
add_each --crds= "$INPUT_CRDS"
add_each --var= "$INPUT_VARIABLES"
arguments+=(--)
first_path=${#arguments[@]}
add_each "" "${INPUT_PATHS:-.}"

fetch_pinned() {
  (cd -- "$1" && GITHUB_TOKEN=$INPUT_TOKEN "$binary" schemas add >&2)
}
# A path's configuration is in it or above it, and the folders under it may have their own.
for path in "${arguments[@]:first_path}"; do
  if [[ -f $path ]]; then
    fetch_pinned "$(dirname -- "$path")"
  elif [[ -d $path ]]; then
    fetch_pinned "$path"
    while IFS= read -r -d '' config; do
      fetch_pinned "$path/$(dirname -- "$config")"
    done < <(cd -- "$path" && find . -mindepth 2 -name .capi-ls.yaml -print0)
  fi
done

if [[ -n $INPUT_OUTPUT ]]; then exec >"$INPUT_OUTPUT"; fi
exec "$binary" "${arguments[@]}"
