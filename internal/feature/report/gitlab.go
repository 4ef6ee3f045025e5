package report

import (
	"io"
	"slices"

	"github.com/capi-ls/capi-ls/internal/check/finding"
	"github.com/capi-ls/capi-ls/internal/check/rules"
)

// gitlabIssue is an entry of GitLab's Code Quality report.
type gitlabIssue struct {
	Description string `json:"description"`
	Check       string `json:"check_name"`
	Fingerprint string `json:"fingerprint"`
	Severity    string `json:"severity"`
	Location    struct {
		Path  string `json:"path"`
		Lines struct {
			Begin int `json:"begin"`
			End   int `json:"end"`
		} `json:"lines"`
	} `json:"location"`
}

var gitlabSeverities = map[finding.Severity]string{finding.Error: "critical", finding.Warning: "minor", finding.Info: "info"}

// writeGitLab lists the gaps too, since the format has no summary in which they could be counted.
func writeGitLab(w io.Writer, r finding.Report, o Options) error {
	findings := slices.DeleteFunc(slices.Clone(r.Findings), func(f finding.Finding) bool {
		return f.Severity == finding.Info && rules.All().Find(f.Rule).NamesGap
	})
	for _, s := range r.Unaccepted() {
		gap := finding.Finding{Rule: "not-checked/" + string(s.Reason), Severity: finding.Info, File: s.File, Span: s.Span,
			Message: describeSkip(s)}
		if o.Strict {
			gap.Severity = finding.Error
		}
		findings = append(findings, gap)
	}
	issues, seen := make([]gitlabIssue, len(findings)), fingerprints{}
	for i, f := range findings {
		at := locateInRepository(f.File, f.Span)
		issues[i] = gitlabIssue{Description: Printable(f.Message), Check: f.Rule, Fingerprint: seen.of(f, at.File),
			Severity: gitlabSeverities[f.Severity]}
		issues[i].Location.Path, issues[i].Location.Lines.Begin, issues[i].Location.Lines.End = at.File, at.Start.Line, at.End.Line
	}
	return encodeJSON(w, issues)
}
