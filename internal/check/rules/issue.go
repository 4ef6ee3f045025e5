package rules

import (
	"fmt"
	"slices"

	"github.com/capi-ls/capi-ls/internal/check/finding"
	"github.com/capi-ls/capi-ls/internal/deploy/build"
	"github.com/capi-ls/capi-ls/internal/syntax/manifest"
	"github.com/capi-ls/capi-ls/internal/syntax/text"
)

// Issue is what a rule has found, before it is merged with others and located in the text.
// It may be kept from one check to the next, so nothing changes it once its rule has returned.
type Issue struct {
	Rule     *Rule
	Severity finding.Severity
	At       Place
	Message  string
	Related  []Note
	// Scope is the part of the object that the issue is about. An error silences the warnings whose scope overlaps its own.
	Scope manifest.Path
	// Suppressible marks an issue that is left out when another, whose scope holds its own, says the same better.
	Suppressible bool
	// Cluster is the Cluster whose simulation showed the issue, which may lie in its class or in a template.
	Cluster *build.Object
	// Refused lists the fields for which admission refuses the object, if that is the issue. Ignoring the issue excuses them.
	Refused []manifest.Path
	// IsAbsence marks an issue about something that is not there.
	IsAbsence bool
	// IsAhead marks an issue that only comes on the way to another version of Kubernetes.
	IsAhead bool
	// onlyOnCreate marks a refusal that a provider's webhook does not repeat on an update.
	onlyOnCreate bool
	// isAboutNewNames marks the failure of a naming template, which the objects that exist may not meet.
	isAboutNewNames bool
	// Group is set where many places may have one cause.
	Group *Group
	// Provider and Migratable are as in finding.Finding.
	Provider   string
	Migratable bool
	// Fixes works out the fixes on first use, since most issues of a fleet are merged away before anyone asks.
	Fixes func() []finding.Fix

	fixes []fix
	// step orders the issues of one object by what happens first in a cluster, since of two equal issues the earlier is shown.
	step int
}

// Group is the cause that the issues of one object may share. If several do, they are shown as one finding.
type Group struct {
	// At is where the cause is mended. Message is the same for all of the group's issues, and Note introduces this one's place.
	At            Place
	Message, Note string
}

// Note is the other end of a relationship.
type Note struct {
	At      Place
	Message string
}

// reporter collects the issues of one rule.
type reporter struct {
	rule   *Rule
	issues []*Issue
}

// report adds an issue with the rule's default severity. The rule may go on to refine it.
func (r *reporter) report(at Place, format string, args ...any) *Issue {
	i := &Issue{Rule: r.rule, Severity: r.rule.Severity, At: at, Scope: at.Path, Message: fmt.Sprintf(format, args...)}
	r.issues = append(r.issues, i)
	return i
}

// collect returns the issues that a function reports.
func (r *reporter) collect(explain func()) []*Issue {
	before := len(r.issues)
	explain()
	return r.issues[before:]
}

func (i *Issue) adding(format string, args ...any) *Issue {
	i.Message += fmt.Sprintf(format, args...)
	return i
}

func (i *Issue) rewording(format string, args ...any) *Issue {
	i.Message = fmt.Sprintf(format, args...)
	return i
}

func (i *Issue) relate(at Place, format string, args ...any) *Issue {
	i.Related = append(i.Related, Note{at, fmt.Sprintf(format, args...)})
	return i
}

func (i *Issue) about(scope manifest.Path) *Issue {
	i.Scope = scope
	return i
}

func (i *Issue) as(severity finding.Severity) *Issue {
	i.Severity = severity
	return i
}

// fix offers some edits as one fix. It is left out if any of them cannot be made with certainty.
func (i *Issue) fix(risk risk, title string, edits ...edit) *Issue {
	i.fixes = append(i.fixes, fix{risk, title, edits})
	return i
}

// suggest offers the candidate nearest to the misspelled string at the issue's place, and returns it.
func (i *Issue) suggest(written string, candidates []string) string {
	near := text.Nearest(written, candidates)
	if near != "" {
		i.adding("; did you mean %q?", near).offerValue(near)
	}
	return near
}

// offerValue offers another string in place of the one at the issue's place.
func (i *Issue) offerValue(value string) {
	change := replace(i.At.Object, i.At.Path, value)
	if i.At.Inside != nil {
		change = overwrite(i.At, value)
	}
	i.fix(unsafe, fmt.Sprintf("Change to %q", value), change)
}

func (i *Issue) offerRemoval(risk risk, path manifest.Path) *Issue {
	return i.fix(risk, "Remove "+label(path), remove(i.At.Object, path))
}

// objects returns those whose text the issue points to or edits.
func (i *Issue) objects() []*build.Object {
	objects := []*build.Object{i.At.Object, i.Cluster}
	for _, note := range i.Related {
		objects = append(objects, note.At.Object)
	}
	for _, offered := range i.fixes {
		for _, e := range offered.edits {
			objects = append(objects, e.object)
		}
	}
	return slices.DeleteFunc(objects, func(object *build.Object) bool { return object == nil })
}
