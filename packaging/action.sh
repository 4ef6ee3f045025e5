#!/usr/bin/env bash
# The last step of action.yml. Inputs arrive in the environment, and are only ever arguments, never code.
set -euo pipefail

binary=${INPUT_BINARY:-$RUNNER_TEMP/capi-ls-bin/capi-ls}
if [[ $binary == */* ]]; then
  binary=$(cd "$(dirname -- "$binary")" && pwd)/$(basename -- "$binary")
fi

# GitHub checks out a pull request merged into the tip of its base branch, while base.sha may be an older commit of that branch.
# What has landed in between is not the pull request's change, so the merge is compared with its first parent.
base=$INPUT_BASE
if [[ -n $base && $base == "${PULL_REQUEST_BASE:-}" ]]; then
  parents=$(git cat-file commit HEAD 2>/dev/null | sed -n '/^$/q; s/^parent //p' | tr '\n' ' ') || true
  read -r first second _ <<<"$parents"
  if [[ -n $second && $second == "${PULL_REQUEST_HEAD:-}" ]]; then base=$first; fi
fi

arguments=()
# Adds an argument for each line of $2 that is not empty, with $1 before it.
add_each() {
  while IFS= read -r line; do
    line=${line%$'\r'}
    if [[ -n $line ]]; then arguments+=("$1$line"); fi
  done <<<"$2"
}
add_each --base= "$base"
add_each --crds= "$INPUT_CRDS"
add_each --var= "$INPUT_VARIABLES"
# As a submodule, the action lies in the repository that it checks, with examples that have mistakes on purpose.
own=$(cd -- "$(dirname -- "$0")/.." && pwd -P)
own=${own#"$(pwd -P)"/}
if [[ $own != /* ]]; then arguments+=("--exclude=$own"); fi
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

if [[ $INPUT_FETCH_CHARTS == true ]]; then
  GITHUB_TOKEN=$INPUT_TOKEN "$binary" fetch "${arguments[@]}" >&2
fi

# The step ends with the highest exit code of its commands.
status=0
keep_highest() {
  if (($1 > status)); then status=$1; fi
}

check=(check)
if [[ -n $INPUT_FAIL_ON ]]; then check+=("--fail-on=$INPUT_FAIL_ON"); fi
if [[ $INPUT_STRICT == true ]]; then check+=(--strict); fi

summary=${GITHUB_STEP_SUMMARY:-}
if [[ $INPUT_SUMMARY != true ]]; then summary=; fi
# This comes first, since the output may be a file in the workspace. The report that follows gives its exit code and its errors.
if [[ -n $summary ]]; then
  printf '## capi-ls check\n\n' >>"$summary"
  "$binary" "${check[@]}" --format=markdown "${arguments[@]}" >>"$summary" 2>/dev/null ||
    if (($? > 1)); then printf '\nThe check could not run in full. The log of the step says why.\n' >>"$summary"; fi
fi
if [[ -n $base && -n $summary ]]; then
  printf '\n## capi-ls diff\n\n' >>"$summary"
  "$binary" diff --format=markdown "${arguments[@]}" >>"$summary" 2>/dev/null ||
    if (($? > 1)); then printf '\nThe change could not be compared.\n' >>"$summary"; fi
fi
if [[ -n $base && -n $INPUT_DIFF_FAIL_ON ]]; then
  "$binary" diff "--fail-on=$INPUT_DIFF_FAIL_ON" "${arguments[@]}" >&2 || keep_highest $?
fi
if [[ -n $INPUT_OUTPUT ]]; then exec >"$INPUT_OUTPUT"; fi
"$binary" "${check[@]}" "--format=${INPUT_FORMAT:-text}" "${arguments[@]}" || keep_highest $?
exit "$status"
