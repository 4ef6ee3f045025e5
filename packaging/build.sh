#!/usr/bin/env bash
# Builds capi-ls, with its CRDs, into the folder at the absolute path $1. It needs only Go.
set -euo pipefail
cd "$(dirname -- "$0")/.."
export CGO_ENABLED=0 GOWORK=off GOFLAGS=-buildvcs=false
go generate ./schema
go build -ldflags "-s -w -X main.version=$(git describe --tags --always --dirty 2>/dev/null)" -o "$1/" ./cmd/capi-ls
