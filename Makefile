export CGO_ENABLED ?= 0

PACK := schema/builtin/crds.zip

.PHONY: build test demo

build: $(PACK)
	go build -ldflags '-s -w' -o bin/capi-ls ./cmd/capi-ls

$(PACK): go.mod $(wildcard internal/crd/*.go)
	go generate ./schema

test: $(PACK)
	go test ./...

-include editors/editors.mk
