package server

import (
	"go.lsp.dev/uri"

	"github.com/capi-ls/capi-ls/internal/check/finding"
	"github.com/capi-ls/capi-ls/internal/feature/report"
)

// status is the parameter of the capi-ls/status notification.
type status struct {
	UncheckedKinds []string `json:"uncheckedKinds"`
	// Skipped has an entry for each reason for which something was not checked, in the words of the command line's summary.
	Skipped []report.SkipCount `json:"skipped"`
	// SetUp is a folder in which the init command would get more checked. A client may offer that.
	SetUp uri.URI `json:"setUp,omitempty"`
}

func statusOf(all finding.Report) status {
	skipped := convertAll(report.CountSkips(all.Skipped), func(count report.SkipCount) report.SkipCount {
		count.Details = convertAll(count.Details, inEditorTerms)
		return count
	})
	_, kinds := all.Unchecked()
	return status{UncheckedKinds: kinds, Skipped: skipped}
}

func (c *client) sendStatus(current status) {
	if c.StatusNotifications {
		_ = c.conn.Notify(c.ctx, "capi-ls/status", current)
	}
}
