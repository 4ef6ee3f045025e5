package diagnostics

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/capi-ls/capi-ls/internal/finding"
	"github.com/capi-ls/capi-ls/internal/manifest"
	"github.com/capi-ls/capi-ls/internal/model"
	"github.com/capi-ls/capi-ls/internal/placeholder"
	"github.com/capi-ls/capi-ls/internal/shape"
	"github.com/capi-ls/capi-ls/internal/text"
	"github.com/capi-ls/capi-ls/internal/topology"
)

const (
	patchTemplate   = "patch-template"
	patchNoValue    = "patch-no-value"
	patchOverwrites = "patch-overwrites"
)

// explainEvent words what happened while a patch was applied, or returns nil if it is no fault.
func (t trial) explainEvent(event topology.Event) *issue {
	source, scope := event.Patch.Path.Child("enabledIf"), event.Patch.Path.Child("enabledIf")
	if event.Operation != nil {
		source, scope = event.Operation.ValuePath(), event.Operation.Path
	}
	at := valueOf(t.class.Object, source)
	var i *issue
	switch event.Kind {
	case topology.MissingPath:
		i = t.explainMissingPath(event)
	case topology.Overwrites:
		i = t.explainOverwrite(event)
	case topology.VariableUnset:
		i = newIssue(finding.Error, variableUnset, at, "patch %q reads %s, which is not set%s", event.Patch.Name, dataName(event.Path), forPart(event.Object.Holder, event.Object.Worker))
		if event.Path[0] != model.Builtin {
			i.adding("; guard the patch with enabledIf, or give the value a default")
		}
	case topology.TemplateFails:
		i = t.explainTemplateError(event, at)
	case topology.NotYAML:
		i = newIssue(finding.Error, patchTemplate, at, "patch %q prints %s, which is not YAML (%s); quote or indent what it inserts", event.Patch.Name, shown(event.Output), event.Detail)
	case topology.PrintsNoValue:
		i = newWarning(patchNoValue, at, "patch %q prints %s%s, since it reads a value that is not set", event.Patch.Name, topology.NoValue, forPart(event.Object.Holder, event.Object.Worker))
	case topology.PrintsExponent:
		if t.cluster != nil {
			i = newWarning(templateFormat, at, "patch %q prints %s as %s, since numbers reach a template as floats; pipe it through int64", event.Patch.Name, dataName(event.Path), event.Output)
		}
	case topology.NotBoolean:
		if t.cluster != nil || !placeholder.IsUnknown(event.Output) {
			i = newWarning(patchNeverEnabled, at, "enabledIf prints %s, and only true enables patch %q; write {{ if ... }}true{{ end }}", shown(event.Output), event.Patch.Name)
		}
	case topology.PastLimit:
		i = newWarning(inputLimit, at, "the template of patch %q was stopped, and its result is not checked: %s", event.Patch.Name, event.Detail)
	}
	if i == nil {
		return nil
	}
	if event.Kind != topology.MissingPath && event.Kind != topology.Overwrites {
		t.relateInputs(i, event.Object, t.inputsAt(source))
	} else if event.Patch.EnabledIf != "" {
		t.relateInputs(i, event.Object, t.inputsAt(event.Patch.Path.Child("enabledIf")))
	}
	return i.about(scope)
}

func forPart(holder model.Holder, worker string) string {
	switch holder {
	case model.ClusterHolder:
		return ""
	case model.ControlPlaneHolder:
		return " for the control plane"
	}
	return fmt.Sprintf(" for the %s class %q", holder.Kind(), worker)
}

// inputsAt returns the paths that a class's template or valueFrom.variable reads.
func (t trial) inputsAt(source manifest.Path) (inputs []manifest.Path) {
	written := manifest.String(t.class.Object.Value, source)
	switch source.Last() {
	case "variable":
		return []manifest.Path{model.ParseVariablePath(written)}
	case "template", "enabledIf":
		if template := t.class.Programs.Compiled(written); template != nil {
			for _, read := range template.Reads {
				if star := slices.Index(read.Path, shape.Element); star < 0 && !slices.ContainsFunc(inputs, read.Path.Equal) {
					inputs = append(inputs, read.Path)
				}
			}
		}
	}
	return inputs
}

// relateInputs points at where a real Cluster sets what a patch reads. For a made-up one it gives the values instead.
func (t trial) relateInputs(i *issue, object *topology.Object, inputs []manifest.Path) {
	const most = 3
	var values []string
	for _, input := range inputs[:min(len(inputs), most)] {
		value, isSet := manifest.Get(object.Data(), input)
		state := "is not set"
		if isSet {
			state = "is " + shown(value)
		}
		if source := object.SourceOf(input); t.cluster != nil && source != nil {
			i.relate(valueOf(t.cluster, t.view.Path(source)), "%s %s in Cluster %q", dataName(input), state, t.cluster.Name)
		} else if t.cluster == nil && len(input) > 0 && input[0] != model.Builtin && i.rule != variableUnset && i.rule != inputLimit {
			values = append(values, input.String()+" "+state)
		}
	}
	if values != nil {
		i.adding("; here %s", strings.Join(values, ", "))
	}
}

var (
	execError = regexp.MustCompile(`(?s)^template: tpl:(\d+):(\d+): executing "[^"]*" at <(.*?)>: (.*)$`)
	// shapeError recognises the failures that no other string in place of a made-up one would avoid.
	shapeError = regexp.MustCompile(`nil|invalid value|incompatible types|invalid type|wrong type|wrong number of args|can't (iterate|evaluate|give|index)|no such template|not defined`)
)

func (t trial) explainTemplateError(event topology.Event, at place) *issue {
	reason := event.Detail
	if match := execError.FindStringSubmatch(event.Detail); match != nil {
		source := manifest.String(t.class.Object.Value, at.path)
		line, _ := strconv.Atoi(match[1])
		column, _ := strconv.Atoi(match[2])
		start := min(len(strings.Join(strings.SplitAfter(source, "\n")[:line-1], ""))+column, len(source))
		at.inside, reason = &text.Span{Start: start, End: min(start+len(match[3]), text.LineEnd(source, start))}, "at "+match[3]+": "+match[4]
	}
	if t.cluster == nil && !shapeError.MatchString(reason) {
		return nil
	}
	i := newIssue(finding.Error, patchTemplate, at, "the template of patch %q fails %s", event.Patch.Name, reason)
	if strings.Contains(reason, "float64 and int") {
		i.adding("; numbers reach a template as floats, so compare with 1.0 and not 1")
	}
	return i
}

func (t trial) explainMissingPath(event topology.Event) *issue {
	operation, slot := event.Operation, event.Object.Slot
	if placeholder.IsUnknown(operation.Pointer) {
		return nil
	}
	template := t.class.Templates[slot]
	i := newIssue(finding.Error, patchPath, valueOf(t.class.Object, operation.Path.Child("path")),
		"patch %q cannot %s here: %s %q has no %s", event.Patch.Name, operation.Op, slot.Kind, slot.Name, event.Path.Pointer()).
		relate(keyOf(template, event.Path), "the template")
	if t.advisePath(i, operation) {
		return i
	}
	if maker := t.laterMaker(operation, event.Path); maker != nil {
		i.adding("; patch %q adds it, but later, or only when it is enabled", maker.Patch.Name).relate(valueOf(t.class.Object, maker.Path.Child("path")), "this adds it")
	} else if manifest.Has(template.Value, event.Path) && model.IsUpstream(slot.Group, slot.Kind) {
		i.adding(" as stored, since a cluster drops an empty value")
	}
	if model.IsMutated(t.Catalog(), slot.Group, slot.Kind) {
		i.adding(", unless the provider's webhook adds it").severity = finding.Warning
	}
	t.offerParent(i, operation, event.Path)
	return i
}

func (t trial) laterMaker(operation *model.Operation, missing manifest.Path) *model.Operation {
	for _, other := range t.class.Operations() {
		if other != operation && other.Op == "add" && other.Definition.Kind == operation.Definition.Kind && other.Target.Equal(missing) {
			return other
		}
	}
	return nil
}

// offerParent mends an operation that needs what is missing: replace becomes add, and a literal is added with its parents.
func (t trial) offerParent(i *issue, operation *model.Operation, missing manifest.Path) {
	class, target := t.class.Object, operation.Target
	switch {
	case operation.Op == "replace" && missing.Equal(target):
		i.adding("; add sets a key whether or not it is there").fix(unsafe, `Change op to "add"`, class.Replace(operation.Path.Child("op"), "add"))
	case operation.Op == "add" && len(missing) < len(target):
		i.adding("; add needs the parent to exist")
		node := class.Locate(operation.Path.Child("value")).Node
		isShortLiteral := operation.Value != nil && node.Kind == manifest.Scalar && node.Style != manifest.Block && len(class.File.Expansion.UsesIn(node.Span)) == 0
		if isShortLiteral && len(operation.Definition.Slots) == 1 { // another template may have the parent, and would lose it
			value := operation.Value
			for _, segment := range slices.Backward(target[len(missing):]) {
				if value = manifest.Nest(manifest.Path{segment}, value); segment == "-" || manifest.IsIndex(segment) {
					value = []any{value.(manifest.Fields)[0].Value}
				}
			}
			i.fix(unsafe, "Add "+missing.Last()+" whole", class.Replace(operation.Path.Child("path"), missing.Pointer()), []text.Edit{{Span: node.Span, Text: class.Document.Format().Inline(value)}})
		}
	}
}

func (t trial) explainOverwrite(event topology.Event) *issue {
	operation, template := event.Operation, t.class.Templates[event.Object.Slot]
	lost := keyOf(template, event.Path)
	switch {
	case event.Lost != nil && (event.Lost.Patch.EnabledIf == "" || operation.Patch.EnabledIf == "" || t.cluster != nil) && event.Lost.Patch != operation.Patch:
		lost = valueOf(t.class.Object, event.Lost.Path.Child("path"))
	case event.Lost != nil || !manifest.Has(template.Value, event.Path):
		return nil // two patches that may exclude each other, or a default that the author never wrote
	}
	noun := strings.TrimPrefix(shape.Noun(manifest.TypeName(event.Found)), "a ")
	i := newWarning(patchOverwrites, valueOf(t.class.Object, operation.Path.Child("path")),
		"add replaces the whole %s %s, and drops what is in it; extend it one entry at a time, or write replace if that is meant", noun, event.Path.Last()).
		relate(lost, "this is dropped")
	return i.fix(unsafe, `Change op to "replace"`, t.class.Object.Replace(operation.Path.Child("op"), "replace"))
}
