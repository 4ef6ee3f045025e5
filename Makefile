export CGO_ENABLED ?= 0

# One run of the generator writes this archive and the one of Cluster API's own CRDs.
PACK := internal/input/schema/builtin/providers.zip

.PHONY: build test race lint bench fuzz demo

build: $(PACK)
	go build -ldflags '-s -w -X main.version=$(shell git describe --tags --always --dirty 2>/dev/null)' -o bin/capi-ls ./cmd/capi-ls

$(PACK): go.mod $(wildcard internal/input/crd/*.go internal/dev/modules/*.go internal/provider/builtin/*/provider.yaml)
	go generate ./schema

test: $(PACK)
	go test ./...

RACED ?= ./...
race: $(PACK)
	CGO_ENABLED=1 go test -race -timeout 30m $(RACED)

lint: $(PACK)
	go vet -tags conformance ./...
	golangci-lint run

bench: $(PACK)
	go test -p 1 -run '^$$' -bench . -benchmem ./...

# Go fuzzes one target at a time.
FUZZTIME ?= 30s
fuzz: $(PACK)
	@grep -r --include '*_test.go' -o '^func Fuzz[A-Za-z]*' . | while IFS=: read -r file target; do \
		go test -run '^$$' -fuzz "^$${target#func }\$$" -fuzztime $(FUZZTIME) -fuzzminimizetime 2s "$$(dirname $$file)" || exit 1; \
	done

# These folders hold mistakes on purpose, so each check must exit with 1.
demo: build
	bin/capi-ls check demo/aws; test $$? -eq 1
	bin/capi-ls check demo/overlays; test $$? -eq 1
	bin/capi-ls check examples; test $$? -eq 1
	bin/capi-ls test examples --coverage

include internal/dev/conformance/conformance.mk internal/embedded/kubeflags/kubeflags.mk packaging/packaging.mk editors/editors.mk
