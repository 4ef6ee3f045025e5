package report

import (
	"encoding/json"
	"io"

	"github.com/capi-ls/capi-ls/internal/finding"
)

type jsonReport struct {
	Version     int              `json:"version"`
	Diagnostics []jsonDiagnostic `json:"diagnostics"`
	Summary     jsonSummary      `json:"summary"`
}

type jsonDiagnostic struct {
	location
	Severity finding.Severity `json:"severity"`
	Rule     string           `json:"rule"`
	Message  string           `json:"message"`
	Related  []jsonRelated    `json:"related"`
	Fixes    []jsonFix        `json:"fixes"`
}

type jsonRelated struct {
	location
	Message string `json:"message"`
}

type jsonFix struct {
	Title string `json:"title"`
	Safe  bool   `json:"safe"`
}

type jsonSummary struct {
	Files     int `json:"files"`
	Objects   int `json:"objects"`
	Unchecked int `json:"unchecked"`
	Errors    int `json:"errors"`
	Warnings  int `json:"warnings"`
	Existing  int `json:"existing,omitempty"`
}

func writeJSON(w io.Writer, r finding.Report, _ Options) error {
	out := jsonReport{
		1, []jsonDiagnostic{}, jsonSummary{r.Files, r.Objects, r.Unchecked, r.Count(finding.Error), r.Count(finding.Warning), r.Existing},
	}
	for _, f := range r.Findings {
		diagnostic := jsonDiagnostic{locate(f.File, f.Span), f.Severity, f.Rule, f.Message, []jsonRelated{}, []jsonFix{}}
		for _, related := range f.Related {
			diagnostic.Related = append(diagnostic.Related, jsonRelated{locate(related.File, related.Span), related.Message})
		}
		for _, fix := range f.Fixes {
			diagnostic.Fixes = append(diagnostic.Fixes, jsonFix{fix.Title, fix.Safe})
		}
		out.Diagnostics = append(out.Diagnostics, diagnostic)
	}
	return encodeJSON(w, out)
}

func encodeJSON[T any](w io.Writer, value T) error {
	encoder := json.NewEncoder(w)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	return encoder.Encode(value)
}
