package rules

import (
	"slices"
	"strings"

	"github.com/capi-ls/capi-ls/internal/check/finding"
	"github.com/capi-ls/capi-ls/internal/cluster/model"
	"github.com/capi-ls/capi-ls/internal/cluster/topology"
	"github.com/capi-ls/capi-ls/internal/syntax/manifest"
	"github.com/capi-ls/capi-ls/internal/syntax/placeholder"
	"github.com/capi-ls/capi-ls/internal/syntax/shape"
)

// eventSource returns the expression of the class that an event comes from, and eventScope the operation or the enabledIf that holds it.
func eventSource(event topology.Event) manifest.Path {
	if event.Operation == nil {
		return event.Patch.Path.Child("enabledIf")
	}
	return event.Operation.ValuePath()
}

func eventScope(event topology.Event) manifest.Path {
	if event.Operation == nil {
		return eventSource(event)
	}
	return event.Operation.Path
}

// reportEvent reports an event on the expression that it comes from.
func reportEvent(p trialPass, event topology.Event, format string, args ...any) *Issue {
	return p.report(p.trial.inClass(eventSource(event)), format, args...)
}

func forPartOf(event topology.Event) string {
	return forPart(event.Object.TopologyPart, event.Object.Worker)
}

func explainUnset(p trialPass, event topology.Event) {
	i := reportEvent(p, event, "patch %q reads %s, which is not set%s", event.Patch.Name, dataName(event.Path), forPartOf(event))
	if event.Path[0] != model.Builtin {
		i.adding("; guard the patch with enabledIf, or give the value a default")
	}
	i.IsAbsence = true
	groupAsUnset(i, p.trial.class, event.Patch, event.Path)
	p.trial.relateInputs(i.as(finding.Error), event.Object, eventSource(event))
}

func explainTemplateFailure(p trialPass, event topology.Event) {
	failure := event.Failure
	if p.trial.cluster == nil && !failure.AnyValue { // another string in place of a made-up one may work
		return
	}
	i := reportEvent(p, event, "the template of patch %q fails %s", event.Patch.Name, failure.Reason)
	i.At.Inside = failure.Span
	if failure.IntegerCompared {
		i.adding("; numbers reach a template as floats, so compare with 1.0 and not 1")
	}
	p.trial.showInputs(i, event.Object, eventSource(event))
}

func explainNotYAML(p trialPass, event topology.Event) {
	i := reportEvent(p, event, "patch %q prints %s, which is not YAML (%s); quote or indent what it inserts",
		event.Patch.Name, shown(event.Output), event.Detail)
	p.trial.showInputs(i, event.Object, eventSource(event))
}

func explainNoValue(p trialPass, event topology.Event) {
	i := reportEvent(p, event, "patch %q prints %s%s, since it reads a value that is not set",
		event.Patch.Name, topology.NoValue, forPartOf(event))
	p.trial.showInputs(i, event.Object, eventSource(event))
}

func explainExponent(p trialPass, event topology.Event) {
	if p.trial.cluster != nil {
		i := reportEvent(p, event, "patch %q prints %s as %s, since numbers reach a template as floats; pipe it through int64",
			event.Patch.Name, dataName(event.Path), event.Output)
		p.trial.showInputs(i, event.Object, eventSource(event))
	}
}

func explainNotBoolean(p trialPass, event topology.Event) {
	if p.trial.cluster != nil || !placeholder.IsUnknown(event.Output) {
		i := reportEvent(p, event, "enabledIf prints %s, and only true enables patch %q; write {{ if ... }}true{{ end }}",
			shown(event.Output), event.Patch.Name)
		p.trial.showInputs(i, event.Object, eventSource(event))
	}
}

func explainStoppedTemplate(p trialPass, event topology.Event) {
	i := reportEvent(p, event, "the template of patch %q was stopped, and its result is not checked: %s", event.Patch.Name, event.Detail)
	p.trial.relateInputs(i.as(finding.Warning), event.Object, eventSource(event))
}

// showCondition shows what enabled the patch, for an event that does not come from an expression.
func (t *trial) showCondition(i *Issue, event topology.Event) {
	if event.Patch.EnabledIf != "" {
		t.showInputs(i, event.Object, event.Patch.Path.Child("enabledIf"))
	}
}

func explainMissingPath(p trialPass, event topology.Event) {
	t, o, slot := p.trial, event.Operation, event.Object.Slot
	if placeholder.IsUnknown(o.Pointer) {
		return
	}
	i := p.report(t.inClass(o.Path.Child("path")), "patch %q cannot %s here: %s %q has no %s",
		event.Patch.Name, o.Op, slot.Kind, slot.Name, event.Path.Pointer()).
		as(finding.Error).relate(keyOf(t.class.Templates[slot], event.Path), "the template")
	i.IsAbsence = true
	if !advisePath(p.facts, i, o) {
		adviseAbsence(p, i, event)
		offerParent(p, i, o, event.Path)
	}
	t.showCondition(i, event)
}

// adviseAbsence says why a field that the schema allows is not there when an operation needs it.
func adviseAbsence(p trialPass, i *Issue, event topology.Event) {
	class, slot := p.trial.class, event.Object.Slot
	addsIt := func(other *model.Operation) bool {
		return other != event.Operation && other.Op == "add" && other.Definition.Kind == event.Operation.Definition.Kind &&
			other.Target.Equal(event.Path)
	}
	if at := slices.IndexFunc(class.Operations(), addsIt); at >= 0 {
		maker := class.Operations()[at]
		i.adding("; patch %q adds it, but later, or only when it is enabled", maker.Patch.Name).
			relate(p.trial.inClass(maker.Path.Child("path")), "this adds it")
	} else if manifest.Has(class.Templates[slot].Value, event.Path) && model.IsUpstream(slot.Group, slot.Kind) {
		i.adding(" as stored, since a cluster drops an empty value")
	}
	if p.Target().MayFillIn(slot.APIVersion, slot.Kind) {
		i.adding(", unless the provider's webhook adds it").as(finding.Warning)
	}
}

// offerParent mends an operation that needs what is missing: replace becomes add, and a literal is added with its parents.
func offerParent(p trialPass, i *Issue, o *model.Operation, missing manifest.Path) {
	class, valuePath := p.trial.class.Object, o.Path.Child("value")
	switch {
	case o.Op == "replace" && missing.Equal(o.Target):
		i.adding("; add sets a key whether or not it is there").fix(unsafe, `Change op to "add"`, replace(class, o.Path.Child("op"), "add"))
	case o.Op == "add" && len(missing) < len(o.Target):
		i.adding("; add needs the parent to exist")
		// With several templates selected, another may have the parent, and would lose it.
		if !isScalar(o.Value) || len(o.Definition.Slots) != 1 || p.usesPlaceholder(class, valuePath) ||
			strings.Contains(p.source(class, valuePath), "\n") {
			return
		}
		value := o.Value
		for _, segment := range slices.Backward(o.Target[len(missing):]) {
			if segment == "-" || manifest.IsIndex(segment) {
				value = []any{value}
			} else {
				value = manifest.Fields{{Key: segment, Value: value}}
			}
		}
		i.fix(unsafe, "Add "+missing.Last()+" whole", replace(class, o.Path.Child("path"), missing.Pointer()),
			setInline(class, valuePath, value))
	}
}

func explainOverwrite(p trialPass, event topology.Event) {
	t, o, earlier := p.trial, event.Operation, event.Lost
	template := t.class.Templates[event.Object.Slot]
	lost := keyOf(template, event.Path)
	switch {
	case earlier != nil && earlier.Patch != o.Patch && (earlier.Patch.EnabledIf == "" || o.Patch.EnabledIf == "" || t.cluster != nil):
		lost = t.inClass(earlier.Path.Child("path"))
	case earlier != nil || !manifest.Has(template.Value, event.Path):
		return // two patches that may exclude each other, or a default that the author never wrote
	}
	noun := strings.TrimPrefix(shape.Noun(manifest.TypeName(event.Found)), "a ")
	i := p.report(t.inClass(o.Path.Child("path")), "add replaces the whole %s %s, and drops what is in it; "+
		"extend it one entry at a time, or write replace if that is meant", noun, event.Path.Last()).
		relate(lost, "this is dropped").fix(unsafe, `Change op to "replace"`, replace(t.class.Object, o.Path.Child("op"), "replace"))
	t.showCondition(i, event)
}
