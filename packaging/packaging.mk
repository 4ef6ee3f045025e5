VERSION ?= $(shell git describe --tags --always --dirty)

.PHONY: dist lint-dist

# A snapshot is GoReleaser's run that needs no remote and publishes nothing.
dist: $(PACK)
	go run ./internal/dev/cmd/notices bin/THIRD_PARTY_NOTICES.txt
	VERSION='$(VERSION)' goreleaser release --snapshot --clean

# actionlint checks an action only through a workflow that uses it, in what looks like a repository.
lint-dist:
	goreleaser check
	rm -rf bin/lint-dist
	mkdir -p bin/lint-dist/.git bin/lint-dist/.github/workflows bin/lint-dist/tools/capi-ls
	cp action.yml bin/lint-dist/tools/capi-ls/
	cp packaging/example-workflow.yml bin/lint-dist/.github/workflows/
	cd bin/lint-dist && actionlint
	rm -rf bin/lint-dist
