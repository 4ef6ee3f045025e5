name: capi-ls
description: Find what a Cluster API management cluster would refuse, without a cluster.

inputs:
  paths:
    description: The files and folders to check, one to a line.
    default: .
  base:
    description: Report only what is new since this git revision, and apply the update rules. Empty checks everything.
    default: ${{ github.event.pull_request.base.sha }}
  fail-on:
    description: The least severity that fails the step, of error, warning and info. The default is error, or warning with a base.
  strict:
    description: Whether anything that was not checked fails the step.
    default: "false"
  diff-fail-on:
    description: What else fails the step when there is a base, as a list with commas of rolls, deletes and not-compared.
  fetch-charts:
    description: Whether to download the Helm charts that releases and dependencies name, so that they are checked.
    default: "false"
  summary:
    description: Whether to write the report and the diff to the job summary.
    default: "true"
  format:
    description: The output format, as for capi-ls check.
    default: github
  output:
    description: A file to write the report to, instead of the log.
  crds:
    description: Files and folders of provider CRDs, one to a line, besides those that .capi-ls.yaml pins.
  variables:
    description: Values for placeholders, as one NAME=VALUE to a line.
  token:
    description: The GitHub token for fetching pinned schemas.
    default: ${{ github.server_url == 'https://github.com' && github.token || '' }}
  binary:
    description: A capi-ls that is already installed. Without it, the action builds its own source, and caches the result.

runs:
  using: composite
  steps:
  - id: source
    if: inputs.binary == ''
    shell: bash
    run: |
      cd "$GITHUB_ACTION_PATH"
      digest=$(find . -type f ! -path './.git*' ! -name '*.zip' | LC_ALL=C sort | git hash-object --stdin-paths | git hash-object --stdin)
      echo "digest=$digest" >> "$GITHUB_OUTPUT"
  - id: cache
    if: inputs.binary == ''
    uses: actions/cache/restore@v4
    with:
      path: ${{ runner.temp }}/capi-ls-bin
      key: capi-ls-${{ runner.os }}-${{ runner.arch }}-${{ steps.source.outputs.digest }}
  - if: inputs.binary == '' && steps.cache.outputs.cache-hit != 'true'
    uses: actions/setup-go@v6
    with:
      go-version-file: ${{ github.action_path }}/go.mod
      cache: false
  - if: inputs.binary == '' && steps.cache.outputs.cache-hit != 'true'
    shell: bash
    run: bash "$GITHUB_ACTION_PATH/packaging/build.sh" "$RUNNER_TEMP/capi-ls-bin"
  # Saved now, since a job that finds something fails, and a failed job saves no cache at its end.
  - if: inputs.binary == '' && steps.cache.outputs.cache-hit != 'true'
    uses: actions/cache/save@v4
    with:
      path: ${{ runner.temp }}/capi-ls-bin
      key: ${{ steps.cache.outputs.cache-primary-key }}
  - id: check
    shell: bash
    env:
      INPUT_PATHS: ${{ inputs.paths }}
      INPUT_BASE: ${{ inputs.base }}
      INPUT_FAIL_ON: ${{ inputs.fail-on }}
      INPUT_STRICT: ${{ inputs.strict }}
      INPUT_DIFF_FAIL_ON: ${{ inputs.diff-fail-on }}
      INPUT_FETCH_CHARTS: ${{ inputs.fetch-charts }}
      INPUT_SUMMARY: ${{ inputs.summary }}
      INPUT_FORMAT: ${{ inputs.format }}
      INPUT_OUTPUT: ${{ inputs.output }}
      INPUT_CRDS: ${{ inputs.crds }}
      INPUT_VARIABLES: ${{ inputs.variables }}
      INPUT_TOKEN: ${{ inputs.token }}
      INPUT_BINARY: ${{ inputs.binary }}
      PULL_REQUEST_BASE: ${{ github.event.pull_request.base.sha }}
      PULL_REQUEST_HEAD: ${{ github.event.pull_request.head.sha }}
    run: bash "$GITHUB_ACTION_PATH/packaging/action.sh"
