// Package rule is what a rule is made of: its value, the pass through which it looks at its subject, and the issues and fixes that
// it reports.
//
// It knows no rule. A rule never reads another's findings, so their order does not matter. Rules know nothing of LSP or of the disk,
// and do not match upstream's messages.
package rule

import (
	"strings"

	"github.com/capi-ls/capi-ls/internal/check/finding"
)

// Rule finds one mistake. To add one, put a value in its family's list; the tests run the example in its Doc.
type Rule struct {
	// ID is what users configure and ignore. It never changes.
	ID       string
	Severity finding.Severity
	Doc
	// OncePerFile marks a rule whose equal findings are shown only at their first place in a file.
	OncePerFile bool
	// NamesGap marks a rule whose findings say at their place what the ledger has as a gap.
	NamesGap bool

	// The functions that a rule has say what it needs.
	Text      func(*TextPass)      // a file's text
	Objects   []Check              // an object, and whatever it leads to
	Update    func(*UpdatePass)    // an object and the one that it replaces
	Build     func(*BuildPass)     // something that a build could not do
	Workspace func(*WorkspacePass) // all objects together, on every check, so it must be cheap
	Applied   func(*BuildPass)     // something that a deployer does with a change
	Settings  func(*WorkspacePass) // the configuration and the packs that it names
	Ignore    func(*IgnorePass)    // an ignore comment, after all other rules have run
}

// Check looks at one object.
type Check func(*Pass)

// NeedsBase reports whether the rule finds something only against a base revision.
func (r *Rule) NeedsBase() bool { return r.Update != nil || r.Applied != nil }

// JudgesIgnores reports whether the rule is about ignore comments, and so cannot be silenced by one.
func (r *Rule) JudgesIgnores() bool { return r.Ignore != nil }

// Doc is the one text of a rule, in Markdown. It feeds `capi-ls explain`, docs/rules.md and SARIF.
type Doc struct {
	// Family is the title of the list that the rule is in.
	Family string
	// Summary says in one sentence what the rule finds, and Details what then happens in a cluster.
	Summary, Details string
	// Example is a diff, whose old side draws the finding and whose new side draws none.
	Example string
	// Before is what both sides of the example replace, for a rule about updates.
	Before string
}

// Bad returns the side of the example that draws the finding.
func (d Doc) Bad() string { return d.side('-') }

// Good returns the side of the example that draws no finding.
func (d Doc) Good() string { return d.side('+') }

func (d Doc) side(mark byte) string {
	var lines strings.Builder
	for line := range strings.Lines(d.Example) {
		if line[0] == ' ' || line[0] == mark {
			lines.WriteString(line[1:])
		}
	}
	return lines.String()
}

// Markdown returns the whole text, without a heading.
func (d Doc) Markdown() string {
	block := func(title, yaml string) string {
		return title + ":\n\n```yaml\n" + strings.TrimPrefix(yaml, "\n") + "```"
	}
	parts := []string{d.Summary}
	if d.Details != "" {
		parts = append(parts, d.Details)
	}
	if d.Before != "" {
		parts = append(parts, block("Before", d.Before))
	}
	return strings.Join(append(parts, block("Bad", d.Bad()), block("Good", d.Good())), "\n\n")
}

// Set is some rules that are run together.
type Set []*Rule

// Family returns some rules as a set, and gives each the set's title.
func Family(title string, members ...*Rule) Set {
	for _, rule := range members {
		rule.Family = title
	}
	return members
}

// Find returns the rule with an ID, or nil.
func (s Set) Find(id string) *Rule {
	for _, rule := range s {
		if rule.ID == id {
			return rule
		}
	}
	return nil
}

// IDs returns the IDs of the rules, in their order.
func (s Set) IDs() (ids []string) {
	for _, rule := range s {
		ids = append(ids, rule.ID)
	}
	return ids
}
