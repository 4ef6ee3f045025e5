package report

import (
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"

	"github.com/capi-ls/capi-ls/internal/impact"
	"github.com/capi-ls/capi-ls/internal/manifest"
	"github.com/capi-ls/capi-ls/internal/text"
)

// ImpactFormats holds each format of `capi-ls diff` by its name on the command line.
var ImpactFormats = map[string]func(io.Writer, []impact.Cluster) error{"text": writeImpactText, "markdown": writeImpactMarkdown, "json": writeImpactJSON}

func writeImpactJSON(w io.Writer, clusters []impact.Cluster) error {
	return encodeJSON(w, struct {
		Version  int              `json:"version"`
		Clusters []impact.Cluster `json:"clusters"`
	}{1, append([]impact.Cluster{}, clusters...)})
}

// group is the Clusters with the same change, and that change in words.
type group struct {
	names                 []string
	rolls, changes, notes []string
	// anonymous is changes without the first Cluster's name, and varies marks a group whose values differ by more than that.
	anonymous []string
	varies    bool
}

var listIndex = regexp.MustCompile(`\[\d+\]`)

// grouped puts the groups whose Machines roll first. What comes through one class to the same fields is one change, whatever the values.
func grouped(clusters []impact.Cluster) (groups []*group) {
	byChange := map[string]*group{}
	for _, c := range clusters {
		own := describeImpact(c, nil)
		own.names, own.anonymous = []string{c.Namespace + "/" + c.Name},
			describeImpact(c, regexp.MustCompile(`\b`+regexp.QuoteMeta(c.Name)+`\b`)).changes
		key := fmt.Sprintf("%q", [][]string{own.rolls, own.anonymous, own.notes})
		if c.Through != nil {
			key = fmt.Sprintf("%p %q %q", c.Through, own.rolls, own.notes)
			for _, change := range c.Changes {
				key += fmt.Sprintf("%q", []string{change.Kind, change.Name, change.Path})
			}
			key = listIndex.ReplaceAllString(key, "")
		}
		g := byChange[key]
		switch {
		case g == nil:
			groups, byChange[key] = append(groups, own), own
			continue
		case !slices.Equal(g.anonymous, own.anonymous):
			g.varies = true
		case !slices.Equal(g.changes, own.changes):
			g.changes = g.anonymous
		}
		g.names = append(g.names, own.names...)
	}
	for _, g := range groups {
		if g.varies {
			g.notes = append(slices.Clip(g.notes), "the values differ from Cluster to Cluster; these are of "+g.names[0])
		}
	}
	slices.SortStableFunc(groups, func(a, b *group) int { return min(len(b.rolls), 1) - min(len(a.rolls), 1) })
	return groups
}

// describeImpact writes <cluster> for what ownName matches in values.
func describeImpact(c impact.Cluster, ownName *regexp.Regexp) *group {
	g := &group{notes: c.Notes}
	for _, roll := range c.Rolls {
		verb := "may roll"
		if roll.Certain {
			verb = "rolls"
		}
		g.rolls = append(g.rolls, fmt.Sprintf("%s %s %s: %s", roll.Kind, roll.Name, verb, roll.Reason))
	}
	for _, change := range c.Changes {
		object := strings.TrimSpace(change.Kind + " " + change.Name)
		if change.Path == "" {
			g.changes = append(g.changes, fmt.Sprintf("%s is %s", object, change.Effect))
			continue
		}
		before, after := valueText(change.Before, ownName), valueText(change.After, ownName)
		g.changes = append(g.changes, fmt.Sprintf("%s: %s: %s -> %s (%s)", object, change.Path,
			around(before, after), around(after, before), strings.ReplaceAll(string(change.Effect), "-", " ")))
	}
	return g
}

func valueText(value any, ownName *regexp.Regexp) string {
	switch {
	case value == nil:
		return "unset"
	case ownName != nil:
		return ownName.ReplaceAllLiteralString(manifest.JSON(value), "<cluster>")
	}
	return manifest.JSON(value)
}

// around cuts a long value to the part where it starts to differ from another.
func around(value, other string) string {
	const lead, width = 20, 100
	runes, others, start := []rune(value), []rune(other), 0
	if len(runes) <= width {
		return value
	}
	for start < len(runes) && start < len(others) && runes[start] == others[start] {
		start++
	}
	start = max(0, start-lead)
	end := min(len(runes), start+width)
	return strings.Repeat("…", min(start, 1)) + string(runes[start:end]) + strings.Repeat("…", min(len(runes)-end, 1))
}

func impactSummary(clusters []impact.Cluster) string {
	if len(clusters) == 0 {
		return "No Cluster changes."
	}
	var certain, possible int
	for _, c := range clusters {
		if slices.ContainsFunc(c.Rolls, func(r impact.Roll) bool { return r.Certain }) {
			certain++
		} else if len(c.Rolls) > 0 {
			possible++
		}
	}
	summary := fmt.Sprintf("The change affects %s; Machines roll in %d", text.Count(len(clusters), "Cluster"), certain)
	if possible > 0 {
		summary += fmt.Sprintf(", and may roll in %d", possible)
	}
	return summary + "."
}

func writeImpactText(w io.Writer, clusters []impact.Cluster) error {
	var out strings.Builder
	for _, g := range grouped(clusters) {
		fmt.Fprintf(&out, "%s: %s\n", text.Count(len(g.names), "Cluster"), Printable(strings.Join(g.names, ", ")))
		for _, section := range []struct {
			mark  string
			lines []string
		}{{"!", g.rolls}, {"~", g.changes}, {"?", g.notes}} {
			for _, line := range section.lines {
				fmt.Fprintf(&out, "  %s %s\n", section.mark, Printable(line))
			}
		}
		out.WriteString("\n")
	}
	_, err := io.WriteString(w, out.String()+impactSummary(clusters)+"\n")
	return err
}
