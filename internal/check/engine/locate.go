package engine

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/capi-ls/capi-ls/internal/check/finding"
	"github.com/capi-ls/capi-ls/internal/check/rule"
	"github.com/capi-ls/capi-ls/internal/input/config"
	"github.com/capi-ls/capi-ls/internal/input/workspace"
	"github.com/capi-ls/capi-ls/internal/syntax/placeholder"
	"github.com/capi-ls/capi-ls/internal/syntax/text"
)

// located is a finding, still without its fixes, and the cause that it came from.
type located struct {
	finding.Finding
	cause *cause
}

func locate(i *cause) located {
	at := i.At.Locate()
	if at.Note != "" && !i.Rule.OncePerFile {
		i.Message += " (" + at.Note + ")"
	}
	if at.Doubt != "" && i.Severity == finding.Error {
		i.Severity, i.Message = finding.Warning, i.Message+"; "+at.Doubt
	}
	f := finding.Finding{
		Rule: i.Rule.ID, Severity: i.Severity, File: at.File, Span: at.Span, Provider: i.Provider, Migratable: i.Migratable,
		Message: placeholder.Restore(i.Message + i.clustersAffected()), Sensitive: isSensitive(at.File, at.Span),
	}
	for _, note := range slices.Concat(i.Related, i.clusterNotes()) {
		other := note.At.Locate()
		f.Related = append(f.Related, finding.Related{File: other.File, Span: other.Span, Message: placeholder.Restore(note.Message)})
	}
	for _, other := range at.Others {
		f.Related = append(f.Related, finding.Related(other))
	}
	return located{f, i}
}

// affectsOthers reports whether the issue was found through Clusters other than the object that it is on.
func (i *cause) affectsOthers() bool {
	return len(i.clusters) > 1 || len(i.clusters) == 1 && i.clusters[0] != i.At.Object
}

func (i *cause) clustersAffected() string {
	if !i.affectsOthers() {
		return ""
	}
	var names []string
	for _, cluster := range i.clusters {
		names = append(names, cluster.Name)
	}
	verb, noun := "affects", "Cluster"
	if i.Severity == finding.Error {
		verb = "breaks"
	}
	if len(names) > 1 {
		noun = "Clusters"
	}
	return fmt.Sprintf(" (%s %s %s)", verb, noun, text.List(names, rule.MostClustersNamed))
}

// clusterNotes points at the first of the affected Clusters, unless the issue already does.
func (i *cause) clusterNotes() (notes []rule.Note) {
	if !i.affectsOthers() {
		return nil
	}
	for _, cluster := range i.clusters[:min(len(i.clusters), rule.MostClustersNamed)] {
		if !slices.ContainsFunc(i.Related, func(note rule.Note) bool { return note.At.Object == cluster }) {
			notes = append(notes, rule.Note{At: rule.NameOf(cluster), Message: fmt.Sprintf("Cluster %q is affected", cluster.Name)})
		}
	}
	return notes
}

// withFixes completes a finding that is to be shown. Fixes are costly, since each edit is proven by parsing its result.
func (l located) withFixes() finding.Finding {
	if l.cause.Fixes == nil || l.Sensitive && l.cause.At.Object == nil { // the diff of a fix would show a Secret's data
		return l.Finding
	}
	l.Fixes = l.cause.Fixes()
	for _, replaced := range l.cause.replaced {
		if l.Fixes == nil {
			l.Fixes = replaced.Fixes()
		}
	}
	return l.Finding
}

// withSeverities applies the configuration.
func (c *checker) withSeverities(all []located) (kept []located) {
	byFile := map[*workspace.File]map[string]string{}
	for _, l := range all {
		if byFile[l.File] == nil {
			byFile[l.File] = c.Config.Severities(l.File.Path)
		}
		if configured := byFile[l.File][l.Rule]; configured != config.Off {
			l.Severity = cmp.Or(finding.Severity(configured), l.Severity)
			kept = append(kept, l)
		}
	}
	return kept
}

func inOrder(all []located) []located {
	slices.SortStableFunc(all, func(a, b located) int {
		return cmp.Or(
			cmp.Compare(a.File.Path, b.File.Path), a.Span.Start-b.Span.Start, cmp.Compare(a.Rule, b.Rule), cmp.Compare(a.Message, b.Message))
	})
	return all
}
