version: "2"
run:
  build-tags: [conformance]
linters:
  default: standard
  enable: [bodyclose, errorlint, lll, nilerr, revive, unconvert, unparam, wastedassign]
  settings:
    lll: {line-length: 140, tab-width: 2}
    revive:
      rules:
      - name: exported
      - name: package-comments
      - name: context-as-argument
        arguments: [{allowTypesBefore: "*testing.T,testing.TB"}]
      - name: error-return
      - name: unused-parameter
      - name: var-naming
  exclusions:
    rules:
    # Checking the deprecated API versions is the product's job.
    - linters: [staticcheck]
      text: 'SA1019: "sigs.k8s.io/cluster-api/api/'
    # So is building the kustomizations that still use deprecated fields.
    - linters: [staticcheck]
      path: internal/deploy/kustomize/
      text: 'SA1019: \w+\.(Bases|Vars|PatchesStrategicMerge|PatchesJson6902|CommonLabels|ImageTags) '
formatters:
  enable: [gofmt]
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
