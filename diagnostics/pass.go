package diagnostics

import (
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/capi-ls/capi-ls/internal/admission"
	"github.com/capi-ls/capi-ls/internal/analysis"
	"github.com/capi-ls/capi-ls/internal/finding"
	"github.com/capi-ls/capi-ls/internal/manifest"
	"github.com/capi-ls/capi-ls/internal/model"
	"github.com/capi-ls/capi-ls/internal/shape"
	"github.com/capi-ls/capi-ls/internal/text"
	"github.com/capi-ls/capi-ls/internal/workspace"
)

// place is a spot in the workspace: a field of an object, or failing that a span of a file.
type place struct {
	object *workspace.Object
	path   manifest.Path
	onKey  bool
	inside *text.Span // within the string at path

	file *workspace.File
	span text.Span
}

func valueOf(object *workspace.Object, path manifest.Path) place {
	return place{object: object, path: path, file: object.File}
}

func keyOf(object *workspace.Object, path manifest.Path) place {
	return place{object: object, path: path, file: object.File, onKey: true}
}

func partOf(object *workspace.Object, path manifest.Path, inside text.Span) place {
	return place{object: object, path: path, file: object.File, inside: &inside}
}

func nameOf(object *workspace.Object) place { return valueOf(object, manifest.P("metadata.name")) }

func (p place) locate() text.Span {
	if p.object == nil {
		return p.span
	}
	at := p.object.Locate(p.path)
	switch {
	case p.onKey:
		return at.KeySpan()
	case p.inside != nil && at.Found && at.Node.Resolved().Kind == manifest.Scalar:
		return at.Node.Resolved().SpanOf(p.inside.Start, p.inside.End)
	}
	return at.ValueSpan()
}

// issue is a finding before it is merged with others and located in the text.
type issue struct {
	rule     string
	severity finding.Severity
	at       place
	message  string
	related  []note
	fixes    []finding.Fix
	// scope is the part of the object that the issue is about. An error silences the warnings whose scope overlaps its own.
	scope manifest.Path
	// yields marks an issue that an earlier one with the same scope says better.
	yields bool
	// clusters are those that an issue of a class or a template breaks.
	clusters []*workspace.Object
	provider string
}

type note struct {
	at      place
	message string
}

func newIssue(severity finding.Severity, rule string, at place, format string, args ...any) *issue {
	return &issue{rule: rule, severity: severity, at: at, scope: at.path, message: fmt.Sprintf(format, args...)}
}

func (i *issue) adding(format string, args ...any) *issue {
	i.message += fmt.Sprintf(format, args...)
	return i
}

func (i *issue) relate(at place, format string, args ...any) *issue {
	i.related = append(i.related, note{at, fmt.Sprintf(format, args...)})
	return i
}

func (i *issue) about(scope manifest.Path) *issue {
	i.scope = scope
	return i
}

// The risks of a fix.
const (
	safe   = true
	unsafe = false
)

// fix offers groups of edits as one fix, unless a group could not be made.
func (i *issue) fix(isSafe bool, title string, groups ...[]text.Edit) *issue {
	edits := slices.Concat(groups...)
	if slices.ContainsFunc(groups, func(group []text.Edit) bool { return group == nil }) {
		return i
	}
	lost := i.losesPlaceholder(edits)
	// The fault is then in the placeholder's value, which a literal in its place would only hide.
	hides := lost && slices.ContainsFunc(edits, func(edit text.Edit) bool { return edit.Span.Covers(i.at.locate()) && edit.Text != "" }) && !i.at.onKey
	if _, err := text.InOrder(edits); err == nil && !hides {
		i.fixes = append(i.fixes, finding.Fix{Title: title, Safe: isSafe && !lost, Edits: edits})
	}
	return i
}

func (i *issue) losesPlaceholder(edits []text.Edit) bool {
	return slices.ContainsFunc(edits, func(edit text.Edit) bool { return strings.Contains(edit.Span.In(i.at.file.Text), "${") }) &&
		!slices.ContainsFunc(edits, func(edit text.Edit) bool { return strings.Contains(edit.Text, "${") })
}

// suggest offers the candidate nearest to the misspelled string at the issue's place, and returns it.
func (i *issue) suggest(written string, candidates []string) string {
	near := text.Nearest(written, candidates)
	if near != "" {
		i.adding("; did you mean %q?", near).changeTo(near)
	}
	return near
}

func (i *issue) changeTo(value string) *issue {
	edits := i.at.object.Replace(i.at.path, value)
	if i.at.inside != nil {
		edits = []text.Edit{{Span: i.at.locate(), Text: value}}
	}
	return i.fix(unsafe, fmt.Sprintf("Change to %q", value), edits)
}

func (i *issue) remove(isSafe bool, path manifest.Path) {
	i.fix(isSafe, "Remove "+label(path), i.at.object.Remove(path))
}

// label names a field briefly: its key, and its index if it is an item.
func label(path manifest.Path) string {
	start := len(path) - 1
	for start > 0 && manifest.IsIndex(path[start]) {
		start--
	}
	if start < 0 {
		return "the object"
	}
	return path[start] + path[start+1:].String()
}

// outcome is what checking one object leaves behind.
type outcome struct {
	issues    []*issue
	failures  []string
	unchecked []string
}

// pass is the check of one object.
type pass struct {
	*checker
	*workspace.Object
	outcome
	view model.View
	// simulation and admitted are computed on first use. Only a Cluster has a simulation, and an object without a schema is not admitted.
	simulation func() *analysis.Simulation
	admitted   func() *admission.Result
	// explained lists the paths whose faults follow from an issue that is already reported.
	explained []manifest.Path
}

func newPass(c *checker, object *workspace.Object) *pass {
	p := &pass{checker: c, Object: object, view: model.ViewOf(object.Value)}
	p.admitted = func() *admission.Result { return c.Admit(object) }
	if object.Is("Cluster") {
		p.simulation = sync.OnceValue(func() *analysis.Simulation { return c.Simulate(object) })
		p.admitted = func() *admission.Result { return p.simulation().Admission }
	}
	return p
}

func (p *pass) add(i *issue) *issue {
	p.issues = append(p.issues, i)
	return i
}

func (p *pass) errorf(rule string, at place, format string, args ...any) *issue {
	return p.add(newIssue(finding.Error, rule, at, format, args...))
}

func (p *pass) warnf(rule string, at place, format string, args ...any) *issue {
	return p.add(newIssue(finding.Warning, rule, at, format, args...))
}

func (p *pass) value(path manifest.Path) place { return valueOf(p.Object, path) }

func (p *pass) key(path manifest.Path) place { return keyOf(p.Object, path) }

// class returns the object as a class, or its class if it is a Cluster, or nil.
func (p *pass) class() *analysis.Class {
	if p.Is("ClusterClass") {
		return p.Class(p.Object)
	}
	return p.ClassOf(p.Object)
}

// isWhole reports whether the object shows all that a cluster will get at a path.
func (p *pass) isWhole(path manifest.Path) bool {
	return !p.IsFragment(p.Object) && !p.Document.Incomplete && !slices.ContainsFunc(p.Patched(p.Object), path.Overlaps)
}

// schemaAt looks into a Cluster's variables too.
func (p *pass) schemaAt(path manifest.Path) *shape.Schema {
	if class := p.class(); class != nil && model.IsVariableValue(path) {
		return class.ValueSchema(p.Value, path)
	}
	return shape.At(p.Schema(p.Object).Schema(), path)
}

func newWarning(rule string, at place, format string, args ...any) *issue {
	return newIssue(finding.Warning, rule, at, format, args...)
}
