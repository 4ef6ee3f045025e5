# A change to one file, or its deletion, can break another, so both hooks check the whole workspace on every commit.
- id: capi-ls
  name: capi-ls
  description: Check Cluster API manifests. The first run builds capi-ls, and needs Go.
  # Not `language: golang`, which skips `go generate` and then deletes the module cache, and so leaves no built-in CRDs.
  entry: packaging/pre-commit.sh check
  language: script
  pass_filenames: false
  always_run: true
- id: capi-ls-system
  name: capi-ls
  description: Check Cluster API manifests with the capi-ls on PATH.
  entry: capi-ls check
  language: system
  pass_filenames: false
  always_run: true
