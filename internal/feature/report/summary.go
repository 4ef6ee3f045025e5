package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/capi-ls/capi-ls/internal/base/ledger"
	"github.com/capi-ls/capi-ls/internal/check/finding"
	"github.com/capi-ls/capi-ls/internal/input/workspace"
	"github.com/capi-ls/capi-ls/internal/syntax/text"
)

// skipWords names what is skipped for each reason: a noun that can be counted, and what follows it.
var skipWords = map[ledger.Reason]struct{ noun, rest string }{
	ledger.NoCRD:           {"object", " without a CRD"},
	ledger.Template:        {"template", ""},
	ledger.NotSimulated:    {"Cluster", " not simulated"},
	ledger.PartlySimulated: {"Cluster", " simulated in part"},
	ledger.Incomplete:      {"incomplete object", ""},
	ledger.Unreadable:      {"unreadable part", ""},
	ledger.Excluded:        {"excluded path", ""},
	ledger.Encrypted:       {"encrypted file", ""},
	ledger.OtherRelease:    {"object", " held to another release's CRD"},
	ledger.DeadRule:        {"mistake", " in a rule pack"},
	ledger.NotCompared:     {"path", " not compared with the base"},
	ledger.Remote:          {"remote resource", " not fetched"},
	ledger.Plugin:          {"plugin", " not run"},
	ledger.NotBuilt:        {"part", " left out of a build"},
	ledger.Nested:          {"nested manifest", ""},
	ledger.EmbeddedText:    {"object", " with a text that was not read"},
	ledger.Internal:        {"internal error", ""},
}

func countSkips(reason ledger.Reason, n int) string {
	return text.Count(n, skipWords[reason].noun) + skipWords[reason].rest
}

// SkipCount is all that was skipped for one reason.
type SkipCount struct {
	Reason ledger.Reason `json:"reason"`
	Count  int           `json:"count"`
	// Summary is the count in words, such as "2 templates". Details has a line with examples for each remedy.
	Summary string   `json:"summary"`
	Details []string `json:"details"`
}

// CountSkips returns a count for each reason, in order of reason.
func CountSkips(skips []workspace.Gap) (counts []SkipCount) {
	for _, group := range byReason(skips) {
		counts = append(counts, SkipCount{group[0].Reason, len(group), countSkips(group[0].Reason, len(group)), skipLines(group)})
	}
	return counts
}

// groupBy keeps the order in which the keys first appear.
func groupBy[K comparable](skips []workspace.Gap, key func(workspace.Gap) K) (groups [][]workspace.Gap) {
	index := map[K]int{}
	for _, skip := range skips {
		at, known := index[key(skip)]
		if !known {
			at, groups = len(groups), append(groups, nil)
			index[key(skip)] = at
		}
		groups[at] = append(groups[at], skip)
	}
	return groups
}

func byReason(skips []workspace.Gap) [][]workspace.Gap {
	groups := groupBy(skips, func(s workspace.Gap) ledger.Reason { return s.Reason })
	slices.SortFunc(groups, func(a, b []workspace.Gap) int { return cmp.Compare(a[0].Reason, b[0].Reason) })
	return groups
}

// skipLines says what was not checked and how to get it checked, in a line for each reason and remedy.
func skipLines(skips []workspace.Gap) (lines []string) {
	for _, ofReason := range byReason(skips) {
		for _, group := range groupBy(ofReason, func(s workspace.Gap) string { return s.Remedy }) {
			first := group[0]
			line := fmt.Sprintf("%s (%s)", countSkips(first.Reason, len(group)), examples(group))
			if first.Reason != ledger.NoCRD && len(groupBy(group, func(s workspace.Gap) string { return s.Detail })) == 1 {
				line += since(first.Detail)
			}
			lines = append(lines, Printable(line+": "+first.Remedy))
		}
	}
	return lines
}

func since(detail string) string {
	if detail == "" {
		return ""
	}
	return ", since " + detail
}

func examples(skips []workspace.Gap) string {
	var names []string
	for _, group := range groupBy(skips, skipName) {
		names = append(names, skipName(group[0]))
	}
	return someOf(names, 3)
}

func skipName(s workspace.Gap) string {
	switch {
	case s.Kind == "":
		return Path(s.File.Path)
	case s.Reason == ledger.NoCRD:
		return s.Kind
	}
	return strings.TrimSpace(s.Kind + " " + s.Name)
}

// describeSkip is one skip as a sentence without its place.
func describeSkip(s workspace.Gap) string {
	subject := "not checked"
	if s.Kind != "" {
		subject = fmt.Sprintf("%s %q is not checked in full", s.Kind, s.Name)
	}
	return Printable(subject + since(s.Detail) + "; " + s.Remedy)
}

// someOf writes names as "a, b and 3 more", showing at most limit of them.
func someOf(names []string, limit int) string {
	if len(names) > limit {
		names = append(names[:limit:limit], fmt.Sprintf("%d more", len(names)-limit))
	}
	if last := len(names) - 1; last > 0 {
		return strings.Join(names[:last], ", ") + " and " + names[last]
	}
	return strings.Join(names, "")
}

// closing returns the lines that end a report in text: what was not checked, and the summary.
func closing(r finding.Report) string {
	var out strings.Builder
	for _, line := range skipLines(r.Skipped) {
		out.WriteString("Not checked: " + line + "\n")
	}
	return out.String() + Summary(r) + "\n"
}

// Summary returns the last line of a check.
func Summary(r finding.Report) string {
	errors, warnings := r.Count(finding.Error), r.Count(finding.Warning)
	summary := fmt.Sprintf("%s and %s in %s (%s)", text.Count(errors, "error"), text.Count(warnings, "warning"),
		text.Count(r.Files, "file"), text.Count(r.Objects, "object"))
	if r.Objects == 0 && errors+warnings == 0 {
		summary = "No Cluster API object was found, so nothing was checked"
	}
	if unchecked, _ := r.Unchecked(); unchecked > 0 {
		summary += fmt.Sprintf("; %d unchecked for want of a CRD", unchecked)
	}
	var counts []string
	for _, group := range byReason(r.Skipped) {
		if group[0].Reason != ledger.NoCRD {
			counts = append(counts, countSkips(group[0].Reason, len(group)))
		}
	}
	if counts != nil {
		summary += "; skipped: " + strings.Join(counts, ", ")
	}
	if r.Assumed != nil {
		summary += "; assumed: " + strings.Join(r.Assumed, ", ")
	}
	if r.Existing > 0 {
		summary += fmt.Sprintf("; %s not shown", text.Count(r.Existing, "existing finding"))
	}
	return summary
}
