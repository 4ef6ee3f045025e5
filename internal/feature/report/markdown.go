package report

import (
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"

	"github.com/capi-ls/capi-ls/internal/check/finding"
	"github.com/capi-ls/capi-ls/internal/feature/impact"
	"github.com/capi-ls/capi-ls/internal/syntax/text"
)

// A pull-request comment on GitHub holds 65,536 characters.
const (
	roomInComment = 60_000
	// roomForList keeps a list from taking the room of what follows it.
	roomForList     = roomInComment / 6
	mostInGroupList = 200
)

func writeImpactMarkdown(w io.Writer, r impact.Result) error {
	var out strings.Builder
	fmt.Fprintf(&out, "**%s**\n", plainMarkdown(clipped(impactSummary(r))))
	groups := grouped(r.Clusters)
	if groups != nil {
		var rows []string
		for _, row := range tableOf(groups) {
			rows = append(rows, "| "+strings.Join(mapped(mapped(row, clipped), plainMarkdown), " | ")+" |\n")
		}
		out.WriteString("\n" + rows[0] + "|---|---|---:|---|\n")
		writeWhatFits(&out, rows[1:], roomForList, "more group")
	}
	writeList(&out, "Not compared", mapped(r.NotCompared, describeNotCompared))
	sections := mapped(slices.Concat(groups, sampleGroups(r.Samples)), (*group).markdown)
	writeWhatFits(&out, sections, roomInComment-out.Len(), "more group")
	_, err := io.WriteString(w, out.String())
	return err
}

// writeWhatFits writes pieces for as long as they fit into some bytes, and counts the rest.
func writeWhatFits(out *strings.Builder, pieces []string, room int, noun string) {
	for i, piece := range pieces {
		if room -= len(piece); room < 0 {
			fmt.Fprintf(out, "\n%s did not fit; `--format text` shows all.\n", text.Count(len(pieces)-i, noun))
			return
		}
		out.WriteString(piece)
	}
}

func clipped(line string) string {
	const longest = 1000
	if runes := []rune(line); len(runes) > longest {
		return string(runes[:longest]) + "…"
	}
	return line
}

func writeList(out *strings.Builder, heading string, items []string) {
	if len(items) > 0 {
		fmt.Fprintf(out, "\n### %s\n\n", heading)
		writeWhatFits(out, mapped(items, func(item string) string { return "- " + plainMarkdown(clipped(item)) + "\n" }), roomForList,
			"more line")
	}
}

// writeMarkdown writes a check's report for a job summary or a pull-request comment, the most severe findings first.
func writeMarkdown(w io.Writer, r finding.Report, _ Options) error {
	var out strings.Builder
	fmt.Fprintf(&out, "**%s**\n", plainMarkdown(Summary(r)))
	writeList(&out, "Could not be checked", r.Failures)
	writeList(&out, "Not checked", skipLines(r.Skipped))
	if len(r.Findings) > 0 {
		out.WriteString("\n| Severity | Place | Finding | Rule |\n|---|---|---|---|\n")
	}
	severities := []finding.Severity{finding.Error, finding.Warning, finding.Info}
	ordered := slices.SortedStableFunc(slices.Values(r.Findings), func(a, b finding.Finding) int {
		return slices.Index(severities, a.Severity) - slices.Index(severities, b.Severity)
	})
	writeWhatFits(&out, mapped(ordered, func(f finding.Finding) string {
		place := locateInRepository(f.File, f.Span).String()
		return fmt.Sprintf("| %s | %s | %s | `%s` |\n", f.Severity, plainMarkdown(place), plainMarkdown(f.Message), f.Rule)
	}), roomInComment-out.Len(), "more finding")
	_, err := io.WriteString(w, out.String())
	return err
}

func (g *group) markdown() string {
	var out strings.Builder
	fmt.Fprintf(&out, "\n### %s\n\n%s\n\n", plainMarkdown(g.title()), plainMarkdown(strings.Join(abridged(g.names), ", ")))
	for _, roll := range slices.Concat(g.deletes, g.rolls) {
		fmt.Fprintf(&out, "- **%s**\n", plainMarkdown(roll))
	}
	for _, note := range g.notes {
		fmt.Fprintf(&out, "- %s\n", plainMarkdown(note))
	}
	if len(g.changes) > 0 {
		// Each line starts with a kind, so none can close the fence.
		fmt.Fprintf(&out, "\n<details><summary>%s</summary>\n\n```text\n", text.Count(len(g.changes), "change"))
		for _, change := range abridged(g.changes) {
			out.WriteString(Printable(change) + "\n")
		}
		out.WriteString("```\n\n</details>\n")
	}
	return out.String()
}

func abridged(lines []string) []string {
	if len(lines) <= mostInGroupList {
		return lines
	}
	return append(lines[:mostInGroupList:mostInGroupList], fmt.Sprintf("and %d more", len(lines)-mostInGroupList))
}

var markdownSyntax = regexp.MustCompile("[\\\\`*_\\[\\]<>|~#&$!]")

// plainMarkdown keeps users' text from becoming markup. A zero-width space keeps it from becoming a mention or a link.
func plainMarkdown(s string) string {
	breakLinks := strings.NewReplacer("@", "@&#8203;", "://", ":&#8203;//", "www.", "www&#8203;.")
	return breakLinks.Replace(markdownSyntax.ReplaceAllString(Printable(s), `\$0`))
}
