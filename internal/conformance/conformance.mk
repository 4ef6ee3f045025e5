MUTANTS ?= 5000
SEED ?= 1

.PHONY: conformance

conformance: $(PACK)
	go test -tags conformance -count=1 -timeout 0 -v ./internal/conformance -mutants $(MUTANTS) -seed $(SEED)
