#!/usr/bin/env bash
# Drives real Helix in tmux on a copy of examples/, with capi-ls on PATH. `make e2e-helix` runs it from the project's top.
set -euo pipefail

home=$(mktemp -d)
terminal() { tmux -S "$home/tmux" -f /dev/null "$@"; }
trap 'terminal kill-server || true; rm -rf "$home"' EXIT

export XDG_CONFIG_HOME=$home XDG_CACHE_HOME=$home GIT_CONFIG_GLOBAL=/dev/null
mkdir "$home/helix"
cp editors/helix/languages.toml "$home/helix/"
# Each finding is then on the screen, wherever the cursor is.
printf '[editor]\nend-of-line-diagnostics = "hint"\n' >"$home/helix/config.toml"
cp -R examples "$home/work"
cd "$home/work"

screen() { terminal capture-pane -p; }
shows() { [[ $(screen) == *"$1"* ]]; }
lacks() { ! shows "$1"; }

await() {
  local deadline=$((SECONDS + 120))
  until "$@"; do
    if ((SECONDS > deadline)); then
      printf 'gave up waiting until the screen %s:\n%s\n' "$*" "$(screen)" >&2
      exit 1
    fi
    sleep 0.1
  done
}

enter() {
  terminal send-keys -l "$1"
  terminal send-keys Enter
}

# Chooses the code action with a title, by going down the menu to its place.
act() {
  terminal send-keys Space a
  await shows "$1"
  local place
  place=$(screen | grep -E 'Preview generated|Describe class|New Cluster' | grep -n -m 1 "$1" | cut -d: -f1)
  for ((; place > 1; place--)); do terminal send-keys Down; done
  terminal send-keys Enter
}

reloaded_shows() {
  enter ':reload'
  sleep 0.3
  shows "$1"
}

commit() { git -c user.name=test -c user.email=test@example.com commit --quiet --all --message "$1"; }
git init --quiet --initial-branch=narrow
git add --all
sed -i.old 's/enum: \[north, south, east, west\]/enum: [north, south]/' class.yaml
commit 'Allow two regions'
git checkout --quiet -b wide
mv class.yaml.old class.yaml
commit 'Allow four regions'
git checkout --quiet narrow

terminal new-session -d -x 220 -y 100 hx cluster.yaml
finding='cannot be "west"'
await shows "$finding"
echo 'ok - a finding shows'

git checkout --quiet wide
await lacks "$finding"
git checkout --quiet narrow
await shows "$finding"
git checkout --quiet wide
await lacks "$finding"
echo 'ok - findings follow git checkout'

enter ':goto 5'
act 'Preview generated objects'
await shows 'cluster: production'
sed -i.old 's/^\( *\)cluster: /\1clusterName: /' class.yaml
await reloaded_shows 'clusterName: production'
echo 'ok - the preview opens, and follows the class'

enter ':open class.yaml'
enter ':goto 5'
await shows 'kind: ClusterClass'
act 'Describe class'
await shows 'Read by patch workers'
echo 'ok - a class is described'

enter ':buffer-close'
await shows 'kind: ClusterClass'
act 'New Cluster of class'
await shows 'name: new-cluster'
enter ':write'
await grep -qs 'name: new-cluster' new-cluster.yaml
capi-ls check --strict --fail-on warning new-cluster.yaml >/dev/null
echo 'ok - a new Cluster checks clean'
