package report

import (
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"

	"github.com/capi-ls/capi-ls/internal/check/credential"
	"github.com/capi-ls/capi-ls/internal/feature/impact"
	"github.com/capi-ls/capi-ls/internal/input/workspace"
	"github.com/capi-ls/capi-ls/internal/syntax/manifest"
	"github.com/capi-ls/capi-ls/internal/syntax/text"
)

// ImpactFormats holds each format of `capi-ls diff` by its name on the command line.
var ImpactFormats = map[string]func(io.Writer, impact.Result) error{
	"text": writeImpactText, "markdown": writeImpactMarkdown, "json": writeImpactJSON,
}

func writeImpactJSON(w io.Writer, r impact.Result) error {
	return encodeJSON(w, struct {
		Version     int              `json:"version"`
		Clusters    []impact.Cluster `json:"clusters"`
		NotCompared []jsonSkip       `json:"notCompared"`
	}{1, append([]impact.Cluster{}, r.Clusters...), jsonSkips(r.NotCompared)})
}

// group is the Clusters with the same change, and that change in words.
type group struct {
	names                          []string
	deletes, rolls, changes, notes []string
	// anonymous is changes without the first Cluster's name, and varies marks a group whose values differ by more than that.
	anonymous []string
	varies    bool
}

var listIndex = regexp.MustCompile(`\[\d+\]`)

// grouped puts the gravest groups first.
// What comes through one class to the same fields is one change, whatever the values.
func grouped(clusters []impact.Cluster) (groups []*group) {
	byChange := map[string]*group{}
	for _, c := range clusters {
		own := describeImpact(c, nil)
		own.names = []string{c.Namespace + "/" + c.Name}
		own.anonymous = describeImpact(c, regexp.MustCompile(`\b`+regexp.QuoteMeta(c.Name)+`\b`)).changes
		key := fmt.Sprintf("%q", [][]string{own.deletes, own.rolls, own.anonymous, own.notes})
		if c.Through != nil {
			key = fmt.Sprintf("%p %q %q %q", c.Through, own.deletes, own.rolls, own.notes)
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
	slices.SortStableFunc(groups, func(a, b *group) int { return b.gravity() - a.gravity() })
	return groups
}

func (g *group) gravity() int { return 2*min(len(g.deletes), 1) + min(len(g.rolls), 1) }

var effectWords = map[impact.Effect]string{
	impact.InPlace: "in place", impact.NewMachines: "new Machines only", impact.NoEffect: "no effect on Machines",
	impact.Deferred: "deferred", impact.MayRoll: "may roll", impact.Rolls: "rolls",
}

// describeImpact writes <cluster> for what ownName matches in values.
func describeImpact(c impact.Cluster, ownName *regexp.Regexp) *group {
	g := &group{notes: c.Notes}
	for _, roll := range c.Rolls {
		verb := "may roll"
		if roll.Certain {
			verb = "rolls"
		}
		g.rolls = append(g.rolls, fmt.Sprintf("%s %s: %s", strings.TrimSpace(roll.Kind+" "+roll.Name), verb, roll.Reason))
	}
	for _, change := range c.Changes {
		object := strings.TrimSpace(change.Kind + " " + change.Name)
		if change.Effect == impact.Deleted && slices.Contains(c.Deletes, impact.Deletion{Kind: change.Kind, Name: change.Name}) {
			g.deletes = append(g.deletes, object+" is DELETED")
			continue
		}
		if change.Path == "" {
			g.changes = append(g.changes, fmt.Sprintf("%s is %s", object, change.Effect))
			continue
		}
		if change.Before == nil && change.After == nil {
			g.changes = append(g.changes, fmt.Sprintf("%s: %s differs (%s)", object, change.Path, effectWords[change.Effect]))
			continue
		}
		before, after := valueText(change.Before, ownName), valueText(change.After, ownName)
		g.changes = append(g.changes, fmt.Sprintf("%s: %s: %s -> %s (%s)", object, change.Path,
			around(before, after), around(after, before), effectWords[change.Effect]))
	}
	return g
}

func valueText(value any, ownName *regexp.Regexp) string {
	switch {
	case value == nil:
		return "unset"
	case value == any(credential.Hidden):
		return credential.Hidden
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

// impactSummary returns the closing line. The gravest comes last, where a reader of a log looks.
func impactSummary(r impact.Result) string {
	var sentences []string
	switch {
	case len(r.Clusters) > 0:
		sentences = append(sentences, fmt.Sprintf("The change affects %s%s.", text.Count(len(r.Clusters), "Cluster"), rollSummary(r)))
	case r.IsComplete():
		return "No Cluster changes."
	default:
		sentences = append(sentences, "No change was found in what could be compared.")
	}
	var partial, files, deleted []string
	for _, c := range r.Clusters {
		name := c.Namespace + "/" + c.Name
		if !c.Complete {
			partial = append(partial, name)
		}
		for _, d := range c.Deletes {
			if d.Kind == "Cluster" {
				deleted = slices.Insert(deleted, 0, "Cluster "+name)
			} else {
				deleted = append(deleted, strings.TrimSpace(d.Kind+" "+d.Name)+" of "+name)
			}
		}
	}
	for _, skip := range r.NotCompared {
		files = append(files, Path(skip.File.Path))
	}
	const mostNamed = 5
	if partial != nil {
		sentences = append(sentences, "Compared only in part: "+someOf(partial, mostNamed)+".")
	}
	if files != nil {
		sentences = append(sentences, "Not compared: "+someOf(slices.Compact(files), mostNamed)+".")
	}
	if deleted != nil {
		sentences = append(sentences, "It DELETES "+someOf(deleted, mostNamed)+".")
	}
	return strings.Join(sentences, " ")
}

// rollSummary counts the Clusters in which Machines roll. It claims that none do only if all was compared.
func rollSummary(r impact.Result) string {
	var certain, possible int
	for _, c := range r.Clusters {
		if slices.ContainsFunc(c.Rolls, func(r impact.Roll) bool { return r.Certain }) {
			certain++
		} else if len(c.Rolls) > 0 {
			possible++
		}
	}
	switch {
	case certain > 0 && possible > 0:
		return fmt.Sprintf("; Machines roll in %d, and may roll in %d", certain, possible)
	case possible > 0:
		return fmt.Sprintf("; Machines may roll in %d", possible)
	case certain > 0 || r.IsComplete():
		return fmt.Sprintf("; Machines roll in %d", certain)
	}
	return ""
}

func describeNotCompared(s workspace.Gap) string {
	place := Path(s.File.Path)
	if s.Span != (text.Span{}) {
		place += fmt.Sprintf(":%d", locate(s.File, s.Span).Start.Line)
	}
	return fmt.Sprintf("%s: %s; %s", place, s.Detail, s.Remedy)
}

func writeImpactText(w io.Writer, r impact.Result) error {
	var out strings.Builder
	write := func(mark string, lines ...string) {
		for _, line := range lines {
			fmt.Fprintf(&out, "  %s %s\n", mark, Printable(line))
		}
	}
	for _, g := range grouped(r.Clusters) {
		fmt.Fprintf(&out, "%s: %s\n", text.Count(len(g.names), "Cluster"), Printable(strings.Join(g.names, ", ")))
		write("X", g.deletes...)
		write("!", g.rolls...)
		write("~", g.changes...)
		write("?", g.notes...)
		out.WriteString("\n")
	}
	if len(r.NotCompared) > 0 {
		out.WriteString("Not compared:\n")
		for _, skip := range r.NotCompared {
			write("?", describeNotCompared(skip))
		}
		out.WriteString("\n")
	}
	_, err := io.WriteString(w, out.String()+Printable(impactSummary(r))+"\n")
	return err
}
