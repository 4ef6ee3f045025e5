package report

import (
	"encoding/json"
	"fmt"
	"io"
	"reflect"
	"strings"

	"github.com/capi-ls/capi-ls/internal/base/ledger"
	"github.com/capi-ls/capi-ls/internal/check/finding"
	"github.com/capi-ls/capi-ls/internal/input/workspace"
)

// JSONTypes has what each command prints as JSON. The manual's reference is generated from it.
var JSONTypes = map[string]reflect.Type{"check": reflect.TypeFor[jsonReport](), "diff": reflect.TypeFor[jsonImpact]()}

type jsonReport struct {
	Version     int              `json:"version"`
	Diagnostics []jsonDiagnostic `json:"diagnostics"`
	Summary     jsonSummary      `json:"summary"`
	Skipped     []jsonSkip       `json:"skipped"`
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

type jsonSkip struct {
	location
	Reason   ledger.Reason `json:"reason"`
	Kind     string        `json:"kind"`
	Name     string        `json:"name"`
	Detail   string        `json:"detail"`
	Remedy   string        `json:"remedy"`
	Accepted bool          `json:"accepted,omitempty"`
}

func jsonSkips(skips []workspace.Gap) []jsonSkip {
	converted := make([]jsonSkip, len(skips))
	for i, s := range skips {
		converted[i] = jsonSkip{locate(s.File, s.Span), s.Reason, s.Kind, s.Name, s.Detail, s.Remedy, s.IsAccepted}
	}
	return converted
}

type jsonSummary struct {
	Files     int      `json:"files"`
	Objects   int      `json:"objects"`
	Unchecked int      `json:"unchecked"`
	Errors    int      `json:"errors"`
	Warnings  int      `json:"warnings"`
	Existing  int      `json:"existing,omitempty"`
	Assumed   []string `json:"assumed,omitempty"`
}

func writeJSON(w io.Writer, r finding.Report, _ Options) error {
	unchecked, _ := r.Unchecked()
	summary := jsonSummary{r.Files, r.Objects, unchecked, r.Count(finding.Error), r.Count(finding.Warning), r.Existing, r.Assumed}
	out := jsonReport{1, []jsonDiagnostic{}, summary, jsonSkips(r.Skipped)}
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

// encodeJSON also escapes the control characters that JSON allows as they are. A parser reads the same, and a terminal only text.
func encodeJSON[T any](w io.Writer, value T) error {
	var encoded strings.Builder
	encoder := json.NewEncoder(&encoded)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	if err := encoder.Encode(value); err != nil {
		return err
	}
	var out strings.Builder
	out.Grow(encoded.Len())
	for _, r := range encoded.String() {
		if r > '~' && isControl(r) {
			fmt.Fprintf(&out, `\u%04x`, r)
		} else {
			out.WriteRune(r)
		}
	}
	_, err := io.WriteString(w, out.String())
	return err
}
