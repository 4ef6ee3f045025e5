package report

import (
	"fmt"
	"io"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/capi-ls/capi-ls/internal/feature/impact"
	"github.com/capi-ls/capi-ls/internal/input/workspace"
	"github.com/capi-ls/capi-ls/internal/syntax/text"
)

// ImpactFormats holds each format of `capi-ls diff` by its name on the command line.
var ImpactFormats = map[string]func(io.Writer, impact.Result) error{
	"text": writeImpactText, "markdown": writeImpactMarkdown, "json": writeImpactJSON,
}

type jsonImpact struct {
	Version     int              `json:"version"`
	Clusters    []impact.Cluster `json:"clusters"`
	Samples     []impact.Sample  `json:"samples,omitempty"`
	NotCompared []jsonSkip       `json:"notCompared"`
}

func writeImpactJSON(w io.Writer, r impact.Result) error {
	return encodeJSON(w, jsonImpact{1, append([]impact.Cluster{}, r.Clusters...), r.Samples, jsonSkips(r.NotCompared)})
}

// impactSummary returns the closing line. The gravest comes last, where a reader of a log looks.
func impactSummary(r impact.Result) string {
	var sentences []string
	switch {
	case len(r.Clusters) > 0:
		sentences = append(sentences, fmt.Sprintf("The change affects %s%s.", text.Count(len(r.Clusters), "Cluster"), rollSummary(r)))
	case r.IsComplete() && r.Samples == nil:
		return "No Cluster changes."
	case r.IsComplete():
		sentences = append(sentences, "The Clusters here stay as they are.")
	default:
		sentences = append(sentences, "No change was found in what could be compared.")
	}
	if r.Samples != nil {
		sentences = append(sentences, sampleSummary(r.Samples))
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

func sampleSummary(samples []impact.Sample) string {
	if slices.ContainsFunc(samples, func(s impact.Sample) bool { return len(s.Rolls) > 0 }) {
		return "With other values, Machines would roll."
	}
	return "With other values, a Cluster may change."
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
	groups := grouped(r.Clusters)
	if len(r.Clusters) > 1 {
		table := tabwriter.NewWriter(&out, 0, 0, 2, ' ', 0)
		for _, row := range tableOf(groups) {
			_, _ = fmt.Fprintln(table, strings.Join(mapped(row, Printable), "\t")) // a builder takes all
		}
		_ = table.Flush()
		out.WriteString("\n")
	}
	for _, g := range slices.Concat(groups, sampleGroups(r.Samples)) {
		fmt.Fprintf(&out, "%s: %s\n", Printable(g.title()), Printable(strings.Join(g.names, ", ")))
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
