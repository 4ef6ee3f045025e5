package report

import (
	"fmt"
	"io"
	"strings"

	"github.com/capi-ls/capi-ls/internal/finding"
)

var (
	githubLevels   = map[finding.Severity]string{finding.Error: "error", finding.Warning: "warning", finding.Info: "notice"}
	githubData     = strings.NewReplacer("%", "%25", "\r", "%0D", "\n", "%0A")
	githubProperty = strings.NewReplacer("%", "%25", "\r", "%0D", "\n", "%0A", ":", "%3A", ",", "%2C")
)

// writeGitHub prints the workflow commands that GitHub Actions shows as annotations.
func writeGitHub(w io.Writer, r finding.Report, _ Options) error {
	var out strings.Builder
	for _, f := range r.Findings {
		at := locate(f.File, f.Span)
		fmt.Fprintf(&out, "::%s file=%s,line=%d,endLine=%d", githubLevels[f.Severity],
			githubProperty.Replace(at.File), at.Start.Line, at.End.Line)
		if at.Start.Line == at.End.Line { // GitHub takes columns on one line only
			fmt.Fprintf(&out, ",col=%d,endColumn=%d", at.Start.Column, at.End.Column)
		}
		fmt.Fprintf(&out, ",title=%s::%s\n", f.Rule, githubData.Replace(details(f)))
	}
	_, err := io.WriteString(w, out.String()+Summary(r)+"\n")
	return err
}

// details is a finding's message with its related places and fixes, a line each.
func details(f finding.Finding) string {
	lines := []string{f.Message}
	for _, related := range f.Related {
		lines = append(lines, fmt.Sprintf("See %s: %s", locate(related.File, related.Span), related.Message))
	}
	for _, fix := range f.Fixes {
		lines = append(lines, "Fix: "+fix.Title)
	}
	return strings.Join(lines, "\n")
}
