package report

import "github.com/capi-ls/capi-ls/internal/base/ledger"

func init() {
	skipWords[ledger.Outside] = struct{ noun, rest string }{"path", " outside the repository"}
}
