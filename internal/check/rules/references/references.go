package references

import (
	"github.com/capi-ls/capi-ls/internal/check/finding"
	"github.com/capi-ls/capi-ls/internal/check/rule"
	"github.com/capi-ls/capi-ls/internal/check/subject"
	"github.com/capi-ls/capi-ls/internal/cluster/model"
	"github.com/capi-ls/capi-ls/internal/deploy/build"
	"github.com/capi-ls/capi-ls/internal/input/contract"
)

var unknownCluster = &rule.Rule{
	ID:       "unknown-cluster",
	Severity: finding.Warning,
	Objects:  []rule.Check{subject.EachReference(subject.MissingCluster, explainMissingCluster)},
	Doc: rule.Doc{
		Summary: "`clusterName` names none of the Clusters in the workspace.",
		Details: "The object is accepted, and no Machine is created until such a Cluster exists. A workspace with no " +
			"Cluster at all draws\n" +
			"nothing.",
		Example: `
 kind: MachineHealthCheck
 spec:
-  clusterName: dve
+  clusterName: dev
`,
	},
}

func explainMissingCluster(p *rule.Pass, ref subject.Reference) {
	// Workers are often kept apart from their Cluster.
	if len(p.OfKind(p.Object, ref.Group, ref.Kind)) > 0 {
		explainMissingTarget(p, ref)
	}
}

var unresolvedRef = &rule.Rule{
	ID:       "unresolved-ref",
	Severity: finding.Warning,
	Objects:  []rule.Check{subject.EachReference(subject.MissingTarget, explainMissingTarget)},
	Doc: rule.Doc{
		Summary: "A reference names an object that is not in the workspace.",
		Details: "It is a warning, since the object may exist in the cluster. If it does not, the owner is accepted and " +
			"waits for ever.\n" +
			"capi-ls looks in the same file or build, then the same folder, then the workspace. Where an overlay renames the\n" +
			"object, as `namePrefix` does, the finding is on that line.",
		Example: `
 kind: MachineDeployment
 spec:
   template:
     spec:
       infrastructureRef:
-        name: bsae
+        name: base
`,
	},
}

func explainMissingTarget(p *rule.Pass, ref subject.Reference) {
	if renamed := p.Object.Unit.Renamed(ref.Referent); renamed != nil {
		explainRenamed(p, ref, renamed)
		return
	}
	i := p.Report(p.At(ref.NamePath), "%s %q is not in the workspace", ref.Kind, ref.Name)
	var names []string
	for _, other := range p.OfKind(p.Object, ref.Group, ref.Kind) {
		if other.Name == ref.Name {
			i.Adding(" in namespace %q, only in %q", ref.Namespace, other.Namespace).Relate(rule.NameOf(other), "the one in %q", other.Namespace)
			return
		}
		if build.SameNamespace(ref.Namespace, other.Namespace) {
			names = append(names, other.Name)
		}
	}
	if i.Suggest(ref.Name, names) == "" {
		adviseSameName(p, i, ref.Ref)
	}
}

var wrongRefKind = &rule.Rule{
	ID:       "wrong-ref-kind",
	Severity: finding.Warning,
	Objects:  []rule.Check{subject.EachReference(subject.UnfitKind, explainUnfitKind)},
	Doc: rule.Doc{
		Summary: "A reference names a kind that cannot play its role, such as a template where an object is needed.",
		Details: "The owner is accepted, and never becomes ready. Pools and Machines take objects; deployments, sets and classes take\n" +
			"templates.",
		Example: `
 kind: MachinePool
 spec:
   template:
     spec:
       infrastructureRef:
-        kind: ToyMachinePoolTemplate
+        kind: ToyMachinePool
         name: batch
`,
	},
}

func explainUnfitKind(p *rule.Pass, ref subject.Reference) {
	i := p.Report(p.At(ref.Path.Child("kind")), "a %s's %s takes %s, and %s is not one",
		p.Object.Kind, ref.Path.Last(), withArticle(ref.Wants()), ref.Kind)
	for _, kind := range []string{ref.Kind + "Template", contract.GeneratedKind(ref.Kind)} {
		if role, _ := model.RoleOf(ref.Group, kind); ref.Fits(ref.Group, kind) && role == ref.Role {
			if !ref.Template {
				i.Adding(": a %s does not copy a template, so it would wait for ever", p.Object.Kind)
			}
			i.OfferValue(kind)
			return
		}
	}
	adviseSameName(p, i, ref.Ref)
}

// adviseSameName offers the kind of a fitting object that has the reference's name.
func adviseSameName(p *rule.Pass, i *rule.Issue, ref model.Ref) {
	if subject.IsBareName(ref) {
		return
	}
	for _, candidate := range p.Candidates(p.Object, ref.RefField) {
		if candidate.Name == ref.Name && candidate.Group() == ref.Group {
			i.Adding("; there is a %s of that name", candidate.Kind).Relate(rule.NameOf(candidate), "the %s", candidate.Kind).
				Fix(rule.Unsafe, "Change the kind to "+candidate.Kind, rule.Replace(p.Object, ref.Path.Child("kind"), candidate.Kind))
			return
		}
	}
}

func withArticle(noun string) string {
	if noun[0] == 'i' {
		return "an " + noun
	}
	return "a " + noun
}
