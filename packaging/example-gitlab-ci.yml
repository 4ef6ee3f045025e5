# A job for .gitlab-ci.yml. It shows what a merge request adds in the Code Quality widget, and fails on it.
# It takes capi-ls from a submodule at tools/capi-ls, and keeps the binary for as long as that does not change.
capi-ls:
  image: golang:1.26
  rules:
  - if: $CI_PIPELINE_SOURCE == "merge_request_event"
  variables:
    GIT_DEPTH: "0"
    GIT_SUBMODULE_STRATEGY: normal
  cache:
    key:
      files: [tools/capi-ls]
    paths: [.capi-ls-bin]
  script:
  - test -x .capi-ls-bin/capi-ls || bash tools/capi-ls/packaging/build.sh "$PWD/.capi-ls-bin"
  - export PATH=$PWD/.capi-ls-bin:$PATH
  - capi-ls fetch --exclude tools/capi-ls --base "$CI_MERGE_REQUEST_DIFF_BASE_SHA"
  - capi-ls diff --exclude tools/capi-ls --base "$CI_MERGE_REQUEST_DIFF_BASE_SHA"
  - capi-ls check --exclude tools/capi-ls --base "$CI_MERGE_REQUEST_DIFF_BASE_SHA" --format gitlab > code-quality.json
  artifacts:
    when: always
    reports:
      codequality: code-quality.json
