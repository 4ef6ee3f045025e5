export CGO_ENABLED ?= 0

PACK := schema/builtin/crds.zip

.PHONY: build test demo

build: $(PACK)
	go build -ldflags '-s -w' -o bin/capi-ls ./cmd/capi-ls

$(PACK): go.mod $(wildcard internal/crd/*.go)
	go generate ./schema

test: $(PACK)
	go test ./...

# The examples hold mistakes on purpose, so the check must exit with 1.
demo: build
	bin/capi-ls check examples; test $$? -eq 1

-include editors/editors.mk
