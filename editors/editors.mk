# The editors' targets. They find nvim, hx, tmux, code-server and chromium on PATH.

EXTENSION := editors/vscode
NODE_MODULES := $(EXTENSION)/node_modules/.package-lock.json
VSIX := $(abspath bin/capi-ls.vsix)
# The package holds one platform's server, which GOOS and GOARCH choose.
VSIX_TARGET = $(subst windows,win32,$(shell go env GOOS))-$(subst amd64,x64,$(shell go env GOARCH))

.PHONY: vsix e2e e2e-nvim e2e-helix e2e-vscode lint-editors

$(NODE_MODULES): $(EXTENSION)/package.json $(EXTENSION)/package-lock.json
	cd $(EXTENSION) && npm ci --ignore-scripts --no-audit --no-fund

vsix: $(PACK) $(NODE_MODULES)
	rm -rf $(EXTENSION)/dist
	mkdir -p bin $(EXTENSION)/dist/server
	go build -ldflags '-s -w' -o $(EXTENSION)/dist/server/ ./cmd/capi-ls
	cp LICENSE $(EXTENSION)/dist/LICENSE.txt
	GOOS= GOARCH= go run ./internal/dev/cmd/notices $(EXTENSION)/dist/THIRD_PARTY_NOTICES.txt
	cd $(EXTENSION) && for bundled in $$(npm ls --omit=dev --all --parseable | tail -n +2); do \
		printf '\n\n== %s ==\n\n' "$${bundled##*/}" && cat "$$bundled"/[Ll][Ii][Cc][Ee][Nn]* || exit 1; \
	done >> dist/THIRD_PARTY_NOTICES.txt
	cd $(EXTENSION) && npm run --silent package -- --target $(VSIX_TARGET) --out '$(VSIX)'

e2e: e2e-nvim e2e-helix e2e-vscode

e2e-nvim: build
	PATH='$(abspath bin)':"$$PATH" nvim --headless --clean -n -l editors/nvim/test/e2e.lua

e2e-helix: build
	PATH='$(abspath bin)':"$$PATH" editors/helix/test/e2e.sh

e2e-vscode: vsix
	cd $(EXTENSION) && npm run --silent e2e

lint-editors: $(NODE_MODULES)
	cd $(EXTENSION) && npm run --silent lint
