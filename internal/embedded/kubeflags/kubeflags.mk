# KUBE_BINARIES holds a folder for each release, named like 1.34.3, with its programs under bin.
KUBE_BINARIES ?= .tools/kubernetes
KUBE_RELEASES_COMPARED ?= 1.30.3 1.34.3
KUBE_RELEASES_READ := 1.21.2 1.23.6 1.25.3 1.29.4 1.30.3 1.31.4 1.32.3 1.33.4 1.34.3

$(KUBE_BINARIES)/%/bin/kubelet:
	micromamba create --yes --quiet --prefix $(abspath $(KUBE_BINARIES))/$* --channel conda-forge kubernetes-server=$*

.PHONY: conformance-flags flag-table

conformance-flags: $(KUBE_RELEASES_COMPARED:%=$(KUBE_BINARIES)/%/bin/kubelet)
	go test -tags conformance -count=1 -v ./internal/embedded/kubeflags -run TestRealBinaries -seed $(SEED) \
		-binaries $(abspath $(KUBE_BINARIES)) -releases '$(KUBE_RELEASES_COMPARED)'

flag-table: $(KUBE_RELEASES_READ:%=$(KUBE_BINARIES)/%/bin/kubelet)
	go run ./internal/dev/cmd/kubeflags -binaries $(KUBE_BINARIES) -work .tools/kubeflags -o internal/embedded/kubeflags/table.txt
