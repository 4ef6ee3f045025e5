# Run through `make dist`, which first makes the embedded CRDs and the notices, and sets VERSION.
version: 2
project_name: capi-ls

builds:
- main: ./cmd/capi-ls
  env: [CGO_ENABLED=0]
  ldflags: ["-s -w -X main.version={{ .Version }}"]
  targets: [linux_amd64, linux_arm64, darwin_amd64, darwin_arm64, windows_amd64]

archives:
- name_template: "{{ .ProjectName }}_{{ .Version }}_{{ .Os }}_{{ .Arch }}"
  formats: [tar.gz]
  format_overrides:
  - goos: windows
    formats: [zip]
  files:
  - LICENSE
  - README*
  - CHANGELOG.md
  - docs/*.md
  - docs/dev/*.md
  - docs/images/*
  - src: bin/THIRD_PARTY_NOTICES.txt
    strip_parent: true

checksum:
  name_template: checksums.txt

snapshot:
  version_template: "{{ .Env.VERSION }}"

release:
  disable: true
