# require_serial keeps the files in one run, so that their references resolve.
- id: capi-ls
  name: capi-ls
  description: Check Cluster API manifests. The first run builds capi-ls, and needs Go.
  # Not `language: golang`, which skips `go generate` and then deletes the module cache, and so leaves no built-in CRDs.
  entry: packaging/pre-commit.sh check
  language: script
  types: [yaml]
  require_serial: true
- id: capi-ls-system
  name: capi-ls
  description: Check Cluster API manifests with the capi-ls on PATH.
  entry: capi-ls check
  language: system
  types: [yaml]
  require_serial: true
