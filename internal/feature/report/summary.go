package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/capi-ls/capi-ls/internal/base/ledger"
	"github.com/capi-ls/capi-ls/internal/check/finding"
	"github.com/capi-ls/capi-ls/internal/check/rules"
	"github.com/capi-ls/capi-ls/internal/input/config"
	"github.com/capi-ls/capi-ls/internal/input/workspace"
	"github.com/capi-ls/capi-ls/internal/syntax/text"
)

func countSkips(reason ledger.Reason, n int) string {
	return text.Count(n, ledger.Reasons[reason].Noun) + ledger.Reasons[reason].Rest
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
func groupBy[T any, K comparable](items []T, key func(T) K) (groups [][]T) {
	index := map[K]int{}
	for _, item := range items {
		at, known := index[key(item)]
		if !known {
			at, groups = len(groups), append(groups, nil)
			index[key(item)] = at
		}
		groups[at] = append(groups[at], item)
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
			lines = append(lines, skipLine(group))
		}
	}
	return lines
}

// skipLine counts some skips of one reason, and gives the remedy that most of them have.
func skipLine(skips []workspace.Gap) string {
	byRemedy := groupBy(skips, func(s workspace.Gap) string { return s.Remedy })
	most := slices.MaxFunc(byRemedy, func(a, b []workspace.Gap) int { return len(a) - len(b) })
	line := fmt.Sprintf("%s (%s)", countSkips(skips[0].Reason, len(skips)), examples(skips))
	if len(byRemedy) > 1 {
		return Printable(fmt.Sprintf("%s: for %d of them, %s; --verbose has the rest", line, len(most), most[0].Remedy))
	}
	if skips[0].Reason != ledger.NoCRD && len(groupBy(skips, func(s workspace.Gap) string { return s.Detail })) == 1 {
		line += since(skips[0].Detail)
	}
	return Printable(line + ": " + most[0].Remedy)
}

// noteLines counts the notes of each rule, less those that only repeat a skip.
func noteLines(findings []finding.Finding) (lines []string) {
	isLeftOut := func(f finding.Finding) bool { return f.Severity != finding.Info || rules.All().Find(f.Rule).NamesGap }
	for _, group := range groupBy(slices.DeleteFunc(slices.Clone(findings), isLeftOut), func(f finding.Finding) string { return f.Rule }) {
		byMessage := groupBy(group, func(f finding.Finding) string { return f.Message })
		first := slices.MaxFunc(byMessage, func(a, b []finding.Finding) int { return len(a) - len(b) })[0]
		place := locate(first.File, first.Span).String()
		if len(group) > 1 {
			place += " and " + text.Count(len(group)-1, "more place")
		}
		lines = append(lines, fmt.Sprintf("%s: %s [%s]", place, Printable(first.Message), first.Rule))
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
func closing(r finding.Report, o Options) string {
	var out strings.Builder
	if o.Verbose {
		for _, s := range r.Skipped {
			fmt.Fprintf(&out, "%s: %s [%s]\n", locate(s.File, s.Span), describeSkip(s), s.Reason)
		}
	} else {
		for _, ofReason := range byReason(r.Unaccepted()) {
			out.WriteString("Not checked: " + skipLine(ofReason) + "\n")
		}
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
	if accepted := len(r.Skipped) - len(r.Unaccepted()); accepted > 0 {
		summary += fmt.Sprintf("; %d of those accepted in %s", accepted, config.FileName)
	}
	if r.Assumed != nil {
		summary += "; assumed: " + strings.Join(r.Assumed, ", ")
	}
	if r.Existing > 0 {
		summary += fmt.Sprintf("; %s not shown", text.Count(r.Existing, "existing finding"))
	}
	return summary
}
