package patches

import (
	"github.com/capi-ls/capi-ls/internal/check/finding"
	"github.com/capi-ls/capi-ls/internal/check/rule"
	"github.com/capi-ls/capi-ls/internal/check/subject"
	"github.com/capi-ls/capi-ls/internal/cluster/admission"
	"github.com/capi-ls/capi-ls/internal/cluster/model"
	"github.com/capi-ls/capi-ls/internal/syntax/manifest"
)

func reportPatched(p subject.TrialPass, path manifest.Path, g subject.GeneratedFault) *rule.Issue {
	o := g.Write.Operation
	i := subject.ReportGenerated(p, p.Trial.InClass(path), g).About(o.Path)
	return i.Rewording("after patch %s, %s", rule.Shown(o.Patch.Name), i.Message)
}

// showPatchContext points at what a faulty write was made from.
func showPatchContext(t *subject.Trial, i *rule.Issue, g subject.GeneratedFault) {
	if path := g.Object.ToTemplate(g.Path); !path.Under(g.Write.Path) {
		i.Relate(rule.KeyOf(t.Class.Templates[g.Object.Slot], g.Object.BeforePatches(path)), "the template's own value")
	}
	t.ShowInputs(i, g.Object, g.Write.Operation.ValuePath())
}

func explainPatchedPath(p subject.TrialPass, g subject.GeneratedFault) {
	i := reportPatched(p, g.Write.Operation.Path.Child("path"), g)
	advisePath(p.Pass, i, g.Write.Operation)
	showPatchContext(p.Trial, i, g)
}

func explainPatchedValue(p subject.TrialPass, g subject.GeneratedFault) {
	t, o, path := p.Trial, g.Write.Operation, g.Object.ToTemplate(g.Path)
	inputs := t.InputsAt(o.ValuePath())
	inValue, below := path.Under(g.Write.Path), path[min(len(g.Write.Path), len(path)):]
	if t.Cluster == nil && len(inputs) > 0 && inValue && !g.IsStructural() && g.Code != admission.NotUnique {
		return // the made-up value may be all that is wrong
	}
	i := reportPatched(p, o.ValuePath(), g)
	if g.IsNullField() && o.Value == nil && o.Variable == "" {
		i.Adding("; no output reads as null, so quote a string, or leave the field out when it is empty")
	}
	switch {
	case inValue && o.Value != nil:
		i.At.Path, i.At.OnKey = i.At.Path.Child(below...), g.Stage == admission.UnknownField
	case inValue && o.Variable != "" && t.Cluster != nil && !g.IsStructural() && g.Stage != admission.Rule:
		if t.MoveToVariable(i, g.Object, inputs[0].Child(below...)) {
			return
		}
	}
	showPatchContext(t, i, g)
}

var generatedInvalid = &rule.Rule{
	ID:       "generated-invalid",
	Severity: finding.Error,
	Objects:  []rule.Check{subject.EachGeneratedFault(subject.UnpatchedSetting, explainUnpatched), rule.ForKind("Cluster", checkGenerator)},
	Doc: rule.Doc{
		Summary: "An object that a Cluster's topology generates would be refused, because of a setting or a template.",
		Details: "The class and the Cluster are accepted, and then the topology fails to reconcile. Some checks exist only on the\n" +
			"generated kind, and its error names no field of yours.",
		Example: `
 kind: Cluster
 spec:
   topology:
     controlPlane:
-      replicas: 2
+      replicas: 3
`,
	},
}

func explainUnpatched(p subject.TrialPass, g subject.GeneratedFault) {
	t, slot := p.Trial, g.Object.Slot
	at, found := t.PlaceOfSetting(g)
	mayBeFilledIn := slot != nil && g.IsMissing() && !model.IsUpstream(slot.Group, slot.Kind) &&
		!p.Target().KnowsDefaults(g.Object.APIVersion(), g.Object.Kind())
	// A field that the template's own schema does not require is, as a rule, one that the provider fills in.
	isFilledIn := mayBeFilledIn && p.Target().MayFillIn(slot.APIVersion, slot.Kind) &&
		!p.IsLeftToPatch(t.Class.Templates[slot], g.Object.ToTemplate(g.Path))
	if !found || isFilledIn {
		return
	}
	i := subject.ReportGenerated(p, at, g)
	if mayBeFilledIn {
		i.Adding(", unless the provider's webhook fills it in").As(finding.Warning)
	}
	if t.Cluster != nil && g.Code == admission.TooFewReplicas && at.Object != t.Cluster {
		i.Relate(t.InCluster(g.Object.InCluster.Child("replicas")), "the replicas of Cluster %q", t.Cluster.Name)
	}
}

func checkGenerator(p *rule.Pass) {
	if s := p.Simulation(); s.GeneratorFails && s.Result == nil {
		p.Report(rule.ClassNameOf(p.Object), "the topology controller cannot generate this Cluster: %s", s.Detail).
			Relate(rule.NameOf(s.Class.Object), "its class")
	}
}
