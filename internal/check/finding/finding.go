// Package finding holds the results of a check as plain data, for the server and the reports.
//
// It knows nothing of how anything is checked or shown.
package finding

import (
	"slices"

	"github.com/capi-ls/capi-ls/internal/input/workspace"
	"github.com/capi-ls/capi-ls/internal/syntax/text"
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
	// Sensitive marks a finding whose line and edits must not be shown, since they hold a Secret's data or a credential.
	Sensitive bool
	// Provider is clusterctl's name for the provider whose CRDs are missing, where that is the finding and the name is known.
	Provider string
	// Migratable marks a deprecation that `capi-ls migrate` ends.
	Migratable bool
}

// Related is the other end of a relationship.
type Related struct {
	File    *workspace.File
	Span    text.Span
	Message string
}

// Fix is a change that mends a finding. A safe one keeps the author's intent and cannot roll Machines.
type Fix struct {
	Title string
	Safe  bool
	// Changes has one entry for each file that the fix edits, which need not be the finding's.
	Changes []Change
}

// Change is the edits that a fix makes in one file.
type Change struct {
	File  *workspace.File
	Edits []text.Edit
	// Creates marks a file that does not exist yet.
	Creates bool
}
