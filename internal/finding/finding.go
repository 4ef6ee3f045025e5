// Package finding holds the results of a check as plain data, for the server and the reports.
//
// It knows nothing of how anything is checked or shown.
package finding

import (
	"slices"

	"github.com/capi-ls/capi-ls/internal/text"
	"github.com/capi-ls/capi-ls/internal/workspace"
)

// Severity is a promise about what a real cluster does.
type Severity string

// The severities.
const (
	Error   Severity = "error"   // a cluster refuses it, or fails to reconcile it
	Warning Severity = "warning" // accepted but almost surely a mistake, or dependent on something unseen
	Info    Severity = "info"    // not checked, or deprecated
)

// AtLeast reports whether s is as severe as other.
func (s Severity) AtLeast(other Severity) bool {
	order := []Severity{Info, Warning, Error}
	return slices.Index(order, s) >= slices.Index(order, other)
}

// Finding is one problem, at the text that causes it.
type Finding struct {
	Rule     string
	Severity Severity
	File     *workspace.File
	Span     text.Span
	Message  string
	Related  []Related
	// Fixes are alternatives, the preferred one first.
	Fixes []Fix
	// Sensitive marks a finding in a Secret, whose line must not be shown.
	Sensitive bool
	// Provider is clusterctl's name for the provider whose CRDs are missing, where that is the finding and the name is known.
	Provider string
}

// Related is the other end of a relationship.
type Related struct {
	File    *workspace.File
	Span    text.Span
	Message string
}

// Fix is a change to the finding's own file. A safe one keeps the author's intent and cannot roll Machines.
type Fix struct {
	Title string
	Safe  bool
	Edits []text.Edit
}

// Report is the result of checking some files.
type Report struct {
	// Findings are in order of path and position.
	Findings []Finding
	// Files counts those with Cluster API content, and Unchecked the objects without a schema.
	Files, Objects, Unchecked int
	// UncheckedKinds are the kinds of those objects, in order.
	UncheckedKinds []string
	// Existing counts the findings left out because the base revision has them too.
	Existing int
	// Failures say what could not be checked: an unreadable file or CRD, or an internal error.
	Failures []string
}

// Count returns how many findings have a severity.
func (r *Report) Count(severity Severity) (n int) {
	for _, f := range r.Findings {
		if f.Severity == severity {
			n++
		}
	}
	return n
}

// Add appends the report of another workspace.
func (r *Report) Add(other Report) {
	r.Findings, r.Failures = append(r.Findings, other.Findings...), append(r.Failures, other.Failures...)
	r.Files, r.Objects, r.Unchecked, r.Existing = r.Files+other.Files, r.Objects+other.Objects, r.Unchecked+other.Unchecked, r.Existing+other.Existing
	r.UncheckedKinds = slices.Compact(slices.Sorted(slices.Values(slices.Concat(r.UncheckedKinds, other.UncheckedKinds))))
}

// Edits returns the edits of each finding's preferred fix, leaving out a fix that touches an earlier one.
// The findings must be of one file. Unsafe fixes count only if allowed.
func Edits(findings []Finding, unsafe bool) (edits []text.Edit, fixed int) {
	for _, f := range findings {
		if len(f.Fixes) == 0 || !f.Fixes[0].Safe && !unsafe {
			continue
		}
		collides := slices.ContainsFunc(f.Fixes[0].Edits, func(edit text.Edit) bool {
			return slices.ContainsFunc(edits, func(earlier text.Edit) bool {
				return earlier.Span.Touches(edit.Span.Start) || edit.Span.Touches(earlier.Span.Start)
			})
		})
		if !collides {
			edits, fixed = append(edits, f.Fixes[0].Edits...), fixed+1
		}
	}
	return edits, fixed
}

// MaxFixRounds bounds how often fixing is repeated for the findings that a fix uncovers.
const MaxFixRounds = 10

// Fixed returns the text of each file, by path, after its Edits, and how many findings those fix.
func Fixed(findings []Finding, unsafe bool) (texts map[string]string, fixed int) {
	texts = map[string]string{}
	byFile := map[*workspace.File][]Finding{}
	for _, f := range findings {
		byFile[f.File] = append(byFile[f.File], f)
	}
	for file, own := range byFile {
		edits, n := Edits(own, unsafe)
		if after, err := text.Apply(file.Text, edits); err == nil && after != file.Text {
			texts[file.Path], fixed = after, fixed+n
		}
	}
	return texts, fixed
}
