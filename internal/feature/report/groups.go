package report

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/capi-ls/capi-ls/internal/check/credential"
	"github.com/capi-ls/capi-ls/internal/feature/impact"
	"github.com/capi-ls/capi-ls/internal/syntax/manifest"
	"github.com/capi-ls/capi-ls/internal/syntax/text"
)

// This file puts the Clusters with the same change together, and words that change.

// group is the Clusters with the same change.
type group struct {
	names []string
	wording
	// general is the first Cluster's change without its own name, and with each worker named by its class.
	general wording
	// varies marks a group whose values differ by more than that.
	varies        bool
	rolled, taken machines
	// sampleOf is set for a sample, whose one name is then its setting.
	sampleOf string
}

// wording is a change in words. rolling and deleted only name the parts.
type wording struct{ deletes, rolls, changes, notes, rolling, deleted []string }

// machines is a count, which isPartial if the files do not give the size of every part.
type machines struct {
	count     int64
	isPartial bool
}

func (m *machines) add(part impact.Part) {
	if part.Machines == nil {
		m.isPartial = true
	} else {
		m.count += *part.Machines
	}
}

func (m machines) String() string {
	switch {
	case m.isPartial && m.count == 0:
		return "not known"
	case m.isPartial:
		return fmt.Sprintf("%d or more", m.count)
	}
	return strconv.FormatInt(m.count, 10)
}

var listIndex = regexp.MustCompile(`\[\d+\]`)

// grouped puts the gravest groups first.
// What comes through one class to the same fields is one change, whatever the values.
func grouped(clusters []impact.Cluster) (groups []*group) {
	byChange := map[string]*group{}
	for _, c := range clusters {
		own, general := describeImpact(c, false), describeImpact(c, true)
		key := fmt.Sprintf("%q", general)
		if c.Through != nil {
			var fields []string
			for _, change := range c.Changes {
				fields = appendNew(fields, listIndex.ReplaceAllString(partName(c, change.Kind, change.Name, true)+" "+change.Path, ""))
			}
			key = listIndex.ReplaceAllString(fmt.Sprintf("%p %q", c.Through, [][]string{general.deletes, general.rolls, c.Notes, fields}), "")
		}
		g := byChange[key]
		switch {
		case g == nil:
			g = &group{wording: own, general: general}
			groups, byChange[key] = append(groups, g), g
		case !slices.Equal(g.general.changes, general.changes):
			g.varies = true
		}
		// The first Cluster's own names serve for as long as the others have them too.
		if !slices.Equal(g.rolls, own.rolls) || !slices.Equal(g.deletes, own.deletes) || !g.varies && !slices.Equal(g.changes, own.changes) {
			g.wording = g.general
		}
		g.add(c)
	}
	for _, g := range groups {
		if g.varies {
			g.notes = append(slices.Clip(g.notes), "the values differ from Cluster to Cluster; these are of "+g.names[0])
		}
	}
	slices.SortStableFunc(groups, func(a, b *group) int { return b.gravity() - a.gravity() })
	return groups
}

func (g *group) add(c impact.Cluster) {
	g.names = append(g.names, c.Namespace+"/"+c.Name)
	for _, roll := range c.Rolls {
		g.rolled.add(c.Parts[roll.Name])
	}
	for name, part := range c.Parts {
		if slices.ContainsFunc(c.Deletes, func(d impact.Deletion) bool { return d.Kind == "Cluster" || d.Name == name }) {
			g.taken.add(part)
		}
	}
}

func sampleGroups(samples []impact.Sample) (groups []*group) {
	for _, s := range samples {
		setting := "with its defaults"
		if s.With != "" {
			setting = "with " + s.With
		}
		groups = append(groups, &group{names: []string{setting}, wording: describeImpact(s.Cluster, false), sampleOf: s.Of})
	}
	return groups
}

func (g *group) title() string {
	if g.sampleOf != "" {
		return "A sample Cluster of the " + g.sampleOf
	}
	return text.Count(len(g.names), "Cluster")
}

func (g *group) gravity() int { return 2*min(len(g.deletes), 1) + min(len(g.rolls), 1) }

// tableOf returns the heading, and a row for each group.
func tableOf(groups []*group) [][]string {
	const mostNamed = 3
	orNothing := func(parts []string) string {
		if parts == nil {
			return "nothing"
		}
		return someOf(parts, mostNamed)
	}
	rows := [][]string{{"Clusters", "What rolls", "Machines", "What is deleted"}}
	for _, g := range groups {
		clusters, deleted := g.names[0], orNothing(g.general.deleted)
		if len(g.names) > 1 {
			clusters = fmt.Sprintf("%s and %d more", g.names[0], len(g.names)-1)
		}
		if g.taken.count > 0 {
			deleted += fmt.Sprintf(" (Machines: %s)", g.taken)
		}
		rows = append(rows, []string{clusters, orNothing(g.general.rolling), g.rolled.String(), deleted})
	}
	return rows
}

var effectWords = map[impact.Effect]string{
	impact.InPlace: "in place", impact.NewMachines: "new Machines only", impact.NoEffect: "no effect on Machines",
	impact.Deferred: "deferred", impact.MayRoll: "may roll", impact.Rolls: "rolls",
}

func partName(c impact.Cluster, kind, name string, inGeneral bool) string {
	if class := c.Parts[name].WorkerClass; inGeneral && class != "" {
		return kind + " of class " + class
	} else if inGeneral && c.Name != "" {
		name = replaceWord(name, c.Name, "<cluster>")
	}
	return strings.TrimSpace(kind + " " + name)
}

// shortName is a part's name in the table.
func shortName(c impact.Cluster, name, full string) string {
	if class := c.Parts[name].WorkerClass; class != "" {
		return "workers of class " + class
	} else if strings.Contains(full, "ControlPlane") {
		return "control plane"
	}
	return full
}

func appendNew(lines []string, line string) []string {
	if slices.Contains(lines, line) {
		return lines
	}
	return append(lines, line)
}

func describeImpact(c impact.Cluster, inGeneral bool) wording {
	w := wording{notes: c.Notes}
	for _, roll := range c.Rolls {
		part, verb, doubt := partName(c, roll.Kind, roll.Name, inGeneral), "may roll", " (perhaps)"
		if roll.Certain {
			verb, doubt = "rolls", ""
		}
		w.rolls, w.rolling = appendNew(w.rolls, fmt.Sprintf("%s %s: %s", part, verb, roll.Reason)),
			appendNew(w.rolling, shortName(c, roll.Name, part)+doubt)
	}
	seen := map[string]bool{}
	for _, change := range c.Changes {
		object := partName(c, change.Kind, change.Name, inGeneral)
		if change.Effect == impact.Deleted && slices.Contains(c.Deletes, impact.Deletion{Kind: change.Kind, Name: change.Name}) {
			w.deletes, w.deleted = appendNew(w.deletes, object+" is DELETED"), appendNew(w.deleted, shortName(c, change.Name, object))
			continue
		}
		before, after := valueText(change.Before), valueText(change.After)
		if inGeneral && c.Name != "" {
			before, after = replaceWord(before, c.Name, "<cluster>"), replaceWord(after, c.Name, "<cluster>")
		}
		line := fmt.Sprintf("%s: %s: %s -> %s (%s)", object, change.Path, around(before, after), around(after, before),
			effectWords[change.Effect])
		if change.Path == "" {
			line = fmt.Sprintf("%s is %s", object, change.Effect)
		} else if change.Before == nil && change.After == nil {
			line = fmt.Sprintf("%s: %s differs (%s)", object, change.Path, effectWords[change.Effect])
		}
		if !seen[line] {
			seen[line], w.changes = true, append(w.changes, line)
		}
	}
	return w
}

func replaceWord(in, word, by string) string {
	if !strings.Contains(in, word) {
		return in
	}
	return regexp.MustCompile(`\b`+regexp.QuoteMeta(word)+`\b`).ReplaceAllLiteralString(in, by)
}

func valueText(value any) string {
	switch value {
	case nil:
		return "unset"
	case any(credential.Hidden):
		return credential.Hidden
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

func mapped[T any](items []T, word func(T) string) (lines []string) {
	for _, item := range items {
		lines = append(lines, word(item))
	}
	return lines
}
