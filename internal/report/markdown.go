package report

import (
	"fmt"
	"io"
	"regexp"
	"strings"

	"github.com/capi-ls/capi-ls/internal/impact"
	"github.com/capi-ls/capi-ls/internal/text"
)

// A pull-request comment on GitHub holds 65,536 characters.
const (
	roomInComment   = 60_000
	mostInGroupList = 200
)

func writeImpactMarkdown(w io.Writer, clusters []impact.Cluster) error {
	var out strings.Builder
	fmt.Fprintf(&out, "**%s**\n", impactSummary(clusters))
	groups := grouped(clusters)
	for i, g := range groups {
		section := g.markdown()
		if out.Len()+len(section) > roomInComment {
			fmt.Fprintf(&out, "\n%s did not fit; `--format text` shows all.\n", text.Count(len(groups)-i, "more group"))
			break
		}
		out.WriteString(section)
	}
	_, err := io.WriteString(w, out.String())
	return err
}

func (g *group) markdown() string {
	var out strings.Builder
	fmt.Fprintf(&out, "\n### %s\n\n%s\n\n", text.Count(len(g.names), "Cluster"), plainMarkdown(strings.Join(abridged(g.names), ", ")))
	for _, roll := range g.rolls {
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
	return strings.NewReplacer("@", "@&#8203;", "://", ":&#8203;//").Replace(markdownSyntax.ReplaceAllString(Printable(s), `\$0`))
}
