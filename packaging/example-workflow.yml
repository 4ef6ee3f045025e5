# For a repository that has capi-ls as a git submodule at tools/capi-ls.
name: Cluster API
on: pull_request
permissions:
  contents: read
jobs:
  check:
    runs-on: ubuntu-latest
    steps:
    - uses: actions/checkout@v5
      with:
        fetch-depth: 0 # the base revision must be there
        submodules: true
    - uses: ./tools/capi-ls
      with:
        paths: clusters
        diff-fail-on: deletes
        variables: |
          KUBERNETES_VERSION=v1.34.1
