package report

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/capi-ls/capi-ls/internal/check/finding"
	"github.com/capi-ls/capi-ls/internal/input/workspace"
	"github.com/capi-ls/capi-ls/internal/syntax/text"
)

var (
	githubLevels   = map[finding.Severity]string{finding.Error: "error", finding.Warning: "warning", finding.Info: "notice"}
	githubData     = strings.NewReplacer("%", "%25", "\n", "%0A")
	githubProperty = strings.NewReplacer("%", "%25", ":", "%3A", ",", "%2C")
	// githubPlain breaks the older form of a command, which a runner finds anywhere in a line that is no command itself.
	githubPlain = strings.NewReplacer("##[", "## [")
)

// writeGitHub prints the workflow commands that GitHub Actions shows as annotations.
// GitHub shows ten of each level for a step, and logs only the message of the rest, so each message starts with its place.
func writeGitHub(w io.Writer, r finding.Report, o Options) error {
	var out strings.Builder
	for _, f := range r.Findings {
		at := locateInRepository(f.File, f.Span)
		fmt.Fprintf(&out, "::%s file=%s,line=%d,endLine=%d",
			githubLevels[f.Severity], githubProperty.Replace(Printable(at.File)), at.Start.Line, at.End.Line)
		if at.Start.Line == at.End.Line { // GitHub takes columns on one line only
			fmt.Fprintf(&out, ",col=%d,endColumn=%d", at.Start.Column, at.End.Column)
		}
		lines := slices.Insert(details(f, locateInRepository), 0, fmt.Sprintf("%s: %s [%s]", at, Printable(f.Message), f.Rule))
		fmt.Fprintf(&out, ",title=%s::%s\n", f.Rule, githubData.Replace(strings.Join(lines, "\n")))
	}
	_, err := io.WriteString(w, out.String()+githubPlain.Replace(closing(r, o)))
	return err
}

// details is a finding's related places and fixes, a line each.
func details(f finding.Finding, locate func(*workspace.File, text.Span) location) (lines []string) {
	for _, related := range f.Related {
		lines = append(lines, fmt.Sprintf("See %s: %s", locate(related.File, related.Span), Printable(related.Message)))
	}
	for _, fix := range f.Fixes {
		lines = append(lines, "Fix: "+Printable(fix.Title))
	}
	return lines
}
