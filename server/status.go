package server

import (
	"github.com/capi-ls/capi-ls/internal/finding"
	"github.com/capi-ls/capi-ls/internal/report"
)

// status is the parameter of the capi-ls/status notification.
type status struct {
	UncheckedKinds []string `json:"uncheckedKinds"`
	// Skipped has an entry for each reason for which something was not checked, in the words of the command line's summary.
	Skipped []report.SkipCount `json:"skipped"`
}

func statusOf(all finding.Report) status {
	return status{append([]string{}, all.UncheckedKinds...), append([]report.SkipCount{}, report.CountSkips(all.Skipped)...)}
}

func (c *client) sendStatus(current status) {
	if c.StatusNotifications {
		_ = c.conn.Notify(c.ctx, "capi-ls/status", current)
	}
}
