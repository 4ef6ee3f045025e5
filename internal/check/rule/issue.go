package rule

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
	// Code says which fault the issue is, where a rule can find several in one field. It starts as the format of the message.
	Code string
	// Scope is the part of the object that the issue is about. An error silences the warnings whose scope overlaps its own.
	Scope manifest.Path
	// Suppressible marks an issue that is left out when another, whose scope holds its own, says the same better.
	Suppressible bool
	// Cluster is the Cluster whose simulation showed the issue, which may lie in its class or in a template.
	Cluster *build.Object
	// Applier is the object whose check found an issue in a ConfigMap or a Secret, which is never checked by itself.
	Applier *build.Object
	// Refused lists the fields for which admission refuses the object, if that is the issue. Ignoring the issue excuses them.
	Refused []manifest.Path
	// Refusal is the cluster's own words for the fault, by which it is recognised when an object that is generated from it has it too.
	Refusal string
	// IsAssumed marks an issue that holds only if the cluster runs the release which is assumed.
	IsAssumed bool
	// IsAbsence marks an issue about something that is not there.
	IsAbsence bool
	// IsAhead marks an issue that only comes on the way to another version of Kubernetes.
	IsAhead bool
	// OnlyOnCreate marks a refusal that a provider's webhook does not repeat on an update.
	OnlyOnCreate bool
	// IsAboutNewNames marks the failure of a naming template, which the objects that exist may not meet.
	IsAboutNewNames bool
	// Group is set where many places may have one cause.
	Group *Group
	// Provider and Migratable are as in finding.Finding.
	Provider   string
	Migratable bool
	// Fixes works out the fixes on first use, since most issues of a fleet are merged away before anyone asks.
	Fixes func() []finding.Fix

	Offers []Offer
	// Step orders the issues of one object by what happens first in a cluster, since of two equal issues the earlier is shown.
	Step int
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

// Reporter collects the issues of one rule.
type Reporter struct {
	rule   *Rule
	Issues []*Issue
}

// Report adds an issue with the rule's default severity. The rule may go on to refine it.
func (r *Reporter) Report(at Place, format string, args ...any) *Issue {
	i := &Issue{Rule: r.rule, Severity: r.rule.Severity, At: at, Scope: at.Path, Code: format, Message: fmt.Sprintf(format, args...)}
	r.Issues = append(r.Issues, i)
	return i
}

// Collect returns the issues that a function reports.
func (r *Reporter) Collect(explain func()) []*Issue {
	before := len(r.Issues)
	explain()
	return r.Issues[before:]
}

// Adding appends words to the message.
func (i *Issue) Adding(format string, args ...any) *Issue {
	i.Message += fmt.Sprintf(format, args...)
	return i
}

// Rewording replaces the message.
func (i *Issue) Rewording(format string, args ...any) *Issue {
	i.Message = fmt.Sprintf(format, args...)
	return i
}

// Relate adds the other end of a relationship.
func (i *Issue) Relate(at Place, format string, args ...any) *Issue {
	i.Related = append(i.Related, Note{at, fmt.Sprintf(format, args...)})
	return i
}

// About sets the scope.
func (i *Issue) About(scope manifest.Path) *Issue {
	i.Scope = scope
	return i
}

// As sets the severity.
func (i *Issue) As(severity finding.Severity) *Issue {
	i.Severity = severity
	return i
}

// Fix offers some edits as one fix. It is left out if any of them cannot be made with certainty.
func (i *Issue) Fix(risk Risk, title string, edits ...Edit) *Issue {
	i.Offers = append(i.Offers, Offer{risk, title, edits})
	return i
}

// Suggest offers the candidate nearest to the misspelled string at the issue's place, and returns it.
func (i *Issue) Suggest(written string, candidates []string) string {
	near := text.Nearest(written, candidates)
	if near != "" {
		i.Adding("; did you mean %q?", near).OfferValue(near)
	}
	return near
}

// OfferValue offers another string in place of the one at the issue's place.
func (i *Issue) OfferValue(value string) {
	change := Replace(i.At.Object, i.At.Path, value)
	if i.At.Inside != nil {
		change = Overwrite(i.At, value)
	}
	i.Fix(Unsafe, fmt.Sprintf("Change to %q", value), change)
}

// OfferRemoval offers to remove a field of the issue's object.
func (i *Issue) OfferRemoval(risk Risk, path manifest.Path) *Issue {
	return i.Fix(risk, "Remove "+Label(path), Remove(i.At.Object, path))
}

// objects returns those whose text the issue points to or edits.
func (i *Issue) objects() []*build.Object {
	objects := []*build.Object{i.At.Object, i.Cluster}
	for _, note := range i.Related {
		objects = append(objects, note.At.Object)
	}
	for _, offered := range i.Offers {
		for _, e := range offered.Edits {
			objects = append(objects, e.Object)
		}
	}
	return slices.DeleteFunc(objects, func(object *build.Object) bool { return object == nil })
}

// OnceAt marks an issue that only comes with a later minor of Kubernetes.
func (i *Issue) OnceAt(minor int) {
	if !i.IsAhead {
		i.IsAhead = true
		i.Rewording("at v1.%d: %s", minor, i.Message)
	}
}
