RELEASE ?= v1.14
MUTANTS ?= 5000
CREATIONS ?= 500
UPDATES ?= 300
SEED ?= 1

.PHONY: conformance

conformance: $(PACK)
	go test -tags conformance -count=1 -timeout 0 -v ./internal/dev/conformance \
		-release $(RELEASE) -mutants $(MUTANTS) -creations $(CREATIONS) -updates $(UPDATES) -seed $(SEED)

.PHONY: conformance-providers

# FLAGS=-record writes the verdicts that `make test` replays, and FLAGS=-update each pack's types.json.
conformance-providers: $(PACK)
	go test -tags conformance -count=1 -timeout 0 -v ./internal/dev/conformance/providers -run TestRealWebhooks -seed $(SEED) $(FLAGS)
