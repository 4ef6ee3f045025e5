package patches

import (
	"fmt"
	"slices"
	"strings"

	"github.com/capi-ls/capi-ls/internal/check/finding"
	"github.com/capi-ls/capi-ls/internal/check/rule"
	"github.com/capi-ls/capi-ls/internal/check/subject"
	"github.com/capi-ls/capi-ls/internal/cluster/model"
	"github.com/capi-ls/capi-ls/internal/cluster/topology"
	"github.com/capi-ls/capi-ls/internal/syntax/manifest"
	"github.com/capi-ls/capi-ls/internal/syntax/placeholder"
	"github.com/capi-ls/capi-ls/internal/syntax/shape"
)

func forPartOf(event topology.Event) string {
	return forPart(event.Object.TopologyPart, event.Object.Worker)
}

func explainUnset(p subject.TrialPass, event topology.Event) {
	i := subject.ReportEvent(p, event, "patch %q reads %s, which is not set%s", event.Patch.Name, rule.DataName(event.Path), forPartOf(event))
	if event.Path[0] != model.Builtin {
		i.Adding("; guard the patch with enabledIf, or give the value a default")
	}
	i.IsAbsence = true
	groupAsUnset(i, p.Trial.Class, event.Patch, event.Path)
	p.Trial.RelateInputs(i.As(finding.Error), event.Object, subject.EventSource(event))
}

var patchTemplate = &rule.Rule{
	ID:       "patch-template",
	Severity: finding.Error,
	Objects: []rule.Check{
		subject.EachEvent(topology.TemplateFails, explainTemplateFailure),
		subject.EachEvent(topology.NotYAML, explainNotYAML),
	},
	Doc: rule.Doc{
		Summary: "A Go template fails when it runs, or prints something that is not YAML.",
		Details: "The class and the Cluster are accepted, and then the topology fails to reconcile. Admission only parses the template.",
		Example: `
 kind: ClusterClass
 spec:
   variables:
   - name: flavour
     required: false
     schema: {openAPIV3Schema: {type: string}}
   patches:
   - name: example
     definitions:
     - selector:
         apiVersion: infrastructure.cluster.x-k8s.io/v1beta2
         kind: ToyMachineTemplate
         matchResources: {controlPlane: true}
       jsonPatches:
       - op: add
         path: /spec/template/spec/image
         valueFrom:
-          template: 'toy-{{ .flavour | lower }}'
+          template: 'toy-{{ .flavour | default "linux" | lower }}'
`,
	},
}

func explainTemplateFailure(p subject.TrialPass, event topology.Event) {
	failure := event.Failure
	if p.Trial.Cluster == nil && !failure.AnyValue { // another string in place of a made-up one may work
		return
	}
	i := subject.ReportEvent(p, event, "the template of patch %q fails %s", event.Patch.Name, failure.Reason)
	i.At.Inside = failure.Span
	if failure.IntegerCompared {
		i.Adding("; numbers reach a template as floats, so compare with 1.0 and not 1")
	}
	for _, input := range p.Trial.InputsAt(subject.EventSource(event)) {
		if set := manifest.Present(event.Object.Data(), input); len(set) < len(input) && i.Group == nil && !failure.IntegerCompared {
			groupAsUnset(i, p.Trial.Class, event.Patch, input[:len(set)+1])
		}
	}
	p.Trial.ShowInputs(i, event.Object, subject.EventSource(event))
}

func explainNotYAML(p subject.TrialPass, event topology.Event) {
	i := subject.ReportEvent(p, event, "patch %q prints %s, which is not YAML (%s); quote or indent what it inserts",
		event.Patch.Name, rule.Shown(event.Output), event.Detail)
	p.Trial.ShowInputs(i, event.Object, subject.EventSource(event))
}

var patchNoValue = &rule.Rule{
	ID:       "patch-no-value",
	Severity: finding.Warning,
	Objects:  []rule.Check{subject.EachEvent(topology.PrintsNoValue, explainNoValue)},
	Doc: rule.Doc{
		Summary: "A Go template prints `<no value>`.",
		Details: "A missing key is no error in these templates, so that text reaches the generated object.",
		Example: `
 kind: ClusterClass
 spec:
   patches:
   - name: example
     definitions:
     - selector:
         apiVersion: infrastructure.cluster.x-k8s.io/v1beta2
         kind: ToyMachineTemplate
         matchResources: {controlPlane: true}
       jsonPatches:
       - op: add
         path: /spec/template/spec/image
         valueFrom:
-          template: 'toy-{{ .builtin.cluster.network.serviceDomain }}'
+          template: 'toy-{{ .builtin.cluster.name }}'
`,
	},
}

func explainNoValue(p subject.TrialPass, event topology.Event) {
	i := subject.ReportEvent(p, event, "patch %q prints %s%s, since it reads a value that is not set",
		event.Patch.Name, topology.NoValue, forPartOf(event))
	p.Trial.ShowInputs(i, event.Object, subject.EventSource(event))
}

func explainExponent(p subject.TrialPass, event topology.Event) {
	if p.Trial.Cluster != nil {
		i := subject.ReportEvent(p, event, "patch %q prints %s as %s, since numbers reach a template as floats; pipe it through int64",
			event.Patch.Name, rule.DataName(event.Path), event.Output)
		p.Trial.ShowInputs(i, event.Object, subject.EventSource(event))
	}
}

func explainNotBoolean(p subject.TrialPass, event topology.Event) {
	if p.Trial.Cluster != nil || !placeholder.IsUnknown(event.Output) {
		i := subject.ReportEvent(p, event, "enabledIf prints %s, and only true enables patch %q; write {{ if ... }}true{{ end }}",
			rule.Shown(event.Output), event.Patch.Name)
		p.Trial.ShowInputs(i, event.Object, subject.EventSource(event))
	}
}

// showCondition shows what enabled the patch, for an event that does not come from an expression.
func showCondition(t *subject.Trial, i *rule.Issue, event topology.Event) {
	if event.Patch.EnabledIf != "" {
		t.ShowInputs(i, event.Object, event.Patch.Path.Child("enabledIf"))
	}
}

func explainMissingPath(p subject.TrialPass, event topology.Event) {
	t, o, slot := p.Trial, event.Operation, event.Object.Slot
	if placeholder.IsUnknown(o.Pointer) {
		return
	}
	i := p.Report(t.InClass(o.Path.Child("path")), "patch %q cannot %s here: %s %q has no %s",
		event.Patch.Name, o.Op, slot.Kind, slot.Name, event.Path.Pointer()).
		As(finding.Error).Relate(rule.KeyOf(t.Class.Templates[slot], event.Path), "the template")
	i.IsAbsence = true
	if !advisePath(p.Pass, i, o) {
		adviseAbsence(p, i, event)
		offerParent(p, i, o, event.Path)
	}
	showCondition(t, i, event)
}

// adviseAbsence says why a field that the schema allows is not there when an operation needs it.
func adviseAbsence(p subject.TrialPass, i *rule.Issue, event topology.Event) {
	class, slot := p.Trial.Class, event.Object.Slot
	addsIt := func(other *model.Operation) bool {
		return other != event.Operation && other.Op == "add" && other.Definition.Kind == event.Operation.Definition.Kind &&
			other.Target.Equal(event.Path)
	}
	if at := slices.IndexFunc(class.Operations(), addsIt); at >= 0 {
		maker := class.Operations()[at]
		i.Adding("; patch %q adds it, but later, or only when it is enabled", maker.Patch.Name).
			Relate(p.Trial.InClass(maker.Path.Child("path")), "this adds it")
	} else if manifest.Has(class.Templates[slot].Value, event.Path) && model.IsUpstream(slot.Group, slot.Kind) {
		i.Adding(" as stored, since a cluster drops an empty value")
	}
	if p.Target().MayFillIn(slot.APIVersion, slot.Kind) {
		i.Adding(", unless the provider's webhook adds it").As(finding.Warning)
	}
}

// offerParent mends an operation that needs what is missing: replace becomes add, and a literal is added with its parents.
func offerParent(p subject.TrialPass, i *rule.Issue, o *model.Operation, missing manifest.Path) {
	class, valuePath := p.Trial.Class.Object, o.Path.Child("value")
	switch {
	case o.Op == "replace" && missing.Equal(o.Target):
		i.Adding("; add sets a key whether or not it is there").
			Fix(rule.Unsafe, `Change op to "add"`, rule.Replace(class, o.Path.Child("op"), "add"))
	case o.Op == "add" && len(missing) < len(o.Target):
		i.Adding("; add needs the parent to exist")
		// With several templates selected, another may have the parent, and would lose it.
		if !rule.IsScalar(o.Value) || len(o.Definition.Slots) != 1 || p.UsesPlaceholder(class, valuePath) ||
			strings.Contains(p.Source(class, valuePath), "\n") {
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
		i.Fix(rule.Unsafe, "Add "+missing.Last()+" whole", rule.Replace(class, o.Path.Child("path"), missing.Pointer()),
			rule.SetInline(class, valuePath, value))
	}
}

var patchOverwrites = &rule.Rule{
	ID:       "patch-overwrites",
	Severity: finding.Warning,
	Objects:  []rule.Check{subject.EachEvent(topology.Overwrites, explainOverwrite)},
	Doc: rule.Doc{
		Summary: "`add` replaces a list or a map that already has entries.",
		Details: "The entries are lost silently. Add one entry at a time, or write `replace` where that is meant.",
		Example: `
 kind: ClusterClass
 spec:
   patches:
   - name: example
     definitions:
     - selector:
         apiVersion: controlplane.cluster.x-k8s.io/v1beta2
         kind: KubeadmControlPlaneTemplate
         matchResources: {controlPlane: true}
       jsonPatches:
       - op: add
-        path: /spec/template/spec/kubeadmConfigSpec/preKubeadmCommands
-        value: [sync]
+        path: /spec/template/spec/kubeadmConfigSpec/preKubeadmCommands/-
+        value: sync
`,
	},
}

func explainOverwrite(p subject.TrialPass, event topology.Event) {
	t, o, earlier := p.Trial, event.Operation, event.Lost
	template := t.Class.Templates[event.Object.Slot]
	lost := rule.KeyOf(template, event.Path)
	switch {
	case earlier != nil && earlier.Patch != o.Patch && (earlier.Patch.EnabledIf == "" || o.Patch.EnabledIf == "" || t.Cluster != nil):
		lost = t.InClass(earlier.Path.Child("path"))
	case earlier != nil || !manifest.Has(template.Value, event.Path):
		return // two patches that may exclude each other, or a default that the author never wrote
	}
	noun := strings.TrimPrefix(shape.Noun(manifest.TypeName(event.Found)), "a ")
	i := p.Report(t.InClass(o.Path.Child("path")), "add replaces the whole %s %s, and drops what is in it; "+
		"extend it one entry at a time, or write replace if that is meant", noun, event.Path.Last()).
		Relate(lost, "this is dropped").Fix(rule.Unsafe, `Change op to "replace"`, rule.Replace(t.Class.Object, o.Path.Child("op"), "replace"))
	showCondition(t, i, event)
}

func partNoun(part model.TopologyPart) string {
	if part == model.ControlPlanePart {
		return "the control plane"
	}
	return "a " + part.Kind()
}

// forPart ends a sentence with the part of the topology that it is about.
func forPart(part model.TopologyPart, worker string) string {
	switch part {
	case model.ClusterPart:
		return ""
	case model.ControlPlanePart:
		return " for the control plane"
	}
	return fmt.Sprintf(" for the %s class %q", part.Kind(), worker)
}
