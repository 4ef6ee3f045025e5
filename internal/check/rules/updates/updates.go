package updates

import (
	"fmt"
	"reflect"
	"slices"

	"k8s.io/apimachinery/pkg/util/version"

	"github.com/capi-ls/capi-ls/internal/check/finding"
	"github.com/capi-ls/capi-ls/internal/check/rule"
	"github.com/capi-ls/capi-ls/internal/check/subject"
	"github.com/capi-ls/capi-ls/internal/cluster/admission"
	"github.com/capi-ls/capi-ls/internal/cluster/model"
	"github.com/capi-ls/capi-ls/internal/input/contract"
	"github.com/capi-ls/capi-ls/internal/input/pack"
	"github.com/capi-ls/capi-ls/internal/syntax/manifest"
	"github.com/capi-ls/capi-ls/internal/syntax/text"
)

func updateTopicOf(fault admission.Fault) subject.UpdateTopic {
	switch {
	case fault.Code == admission.Immutable:
		return subject.ImmutableChange
	case fault.Path.Last() == "version":
		return subject.VersionChange
	case fault.Code == admission.InUse:
		return subject.StillInUse
	}
	return subject.OtherChange
}

func eachUpdateFault(wanted subject.UpdateTopic, explain func(*rule.UpdatePass, admission.Fault)) func(*rule.UpdatePass) {
	return func(p *rule.UpdatePass) {
		for _, fault := range subject.ChangeOf(p).Faults {
			if updateTopicOf(fault) == wanted {
				explain(p, fault)
			}
		}
		reportChanges(p, wanted)
	}
}

var updateRefused = &rule.Rule{
	ID:       "update-refused",
	Severity: finding.Error,
	Update:   eachUpdateFault(subject.OtherChange, explainUpdate),
	Doc: rule.Doc{
		Summary: "A webhook, or a CEL rule or a policy that compares old and new, refuses a change.",
		Details: "The object would be accepted as a new one, but not as an update.",
		Before: `
apiVersion: controlplane.cluster.x-k8s.io/v1beta2
kind: ToyManagedControlPlane
metadata: {name: edge}
spec: {version: v1.34.1, tier: standard}
`,
		Example: `
 apiVersion: controlplane.cluster.x-k8s.io/v1beta2
 kind: ToyManagedControlPlane
 metadata: {name: edge}
-spec: {version: v1.34.1, tier: free}
+spec: {version: v1.34.2, tier: standard}
`,
	},
}

func explainUpdate(p *rule.UpdatePass, fault admission.Fault) {
	p.Report(rule.ValueOf(p.Object, fault.Path), "%s", rule.Describe(rule.Label(fault.Path), fault, p.Object.Value))
}

var immutableField = &rule.Rule{
	ID:       "immutable-field",
	Severity: finding.Error,
	Update:   eachUpdateFault(subject.ImmutableChange, explainImmutable),
	Doc: rule.Doc{
		Summary: "A change edits a field that cannot change once the object exists.",
		Details: "The update is refused. Create a new object under another name.",
		Before: `
kind: KubeadmControlPlaneTemplate
metadata: {name: base}
`,
		Example: `
 kind: KubeadmControlPlaneTemplate
+metadata: {name: base-2}
 spec:
   template:
     spec:
       kubeadmConfigSpec: {postKubeadmCommands: [sync]}
+---
+kind: ClusterClass
+spec:
+  controlPlane:
+    templateRef: {name: base-2}
`,
	},
}

func explainImmutable(p *rule.UpdatePass, fault admission.Fault) {
	fault.Text = "cannot be changed on an existing " + p.Object.Kind
	if changed := firstDifference(p.Old.Value, p.Object.Value, fault.Path); changed != nil && p.Old.APIVersion == p.Object.APIVersion {
		fault.Path = changed
	}
	explainUpdate(p, fault)
}

func explainVersionChange(p *rule.UpdatePass, fault admission.Fault) {
	if fault.Code == admission.SkipsMinorVersion {
		fault.Text = fmt.Sprintf("cannot skip a minor version, as from %q to %q", fault.Args[0], fault.Args[1])
		if old, err := version.ParseGeneric(fault.Args[0]); err == nil {
			fault.Text += fmt.Sprintf("; go to v%d.%d first", old.Major(), old.Minor()+1)
		}
	}
	explainUpdate(p, fault)
}

// firstDifference returns the innermost first path, at or below path, at which two values differ, or nil.
func firstDifference(old, current any, path manifest.Path) manifest.Path {
	before, _ := manifest.Get(old, path)
	after, _ := manifest.Get(current, path)
	if reflect.DeepEqual(before, after) {
		return nil
	}
	for _, segment := range manifest.Segments(after) {
		if changed := firstDifference(old, current, path.Child(segment)); changed != nil && before != nil {
			return changed
		}
	}
	return path
}

var templateEdited = &rule.Rule{
	ID:       "template-edited",
	Severity: finding.Warning,
	Update:   checkTemplateEdit,
	Doc: rule.Doc{
		Summary: "A provider's machine or cluster template is edited under the same name.",
		Details: "By Cluster API's contract, providers refuse this. It is an error where a [rule pack](providers.md) has proven that, and\n" +
			"is not reported where a pack knows that the provider allows it.",
		Before: `
kind: ToyClusterTemplate
spec: {template: {spec: {region: north}}}
`,
		Example: `
 kind: ToyClusterTemplate
+metadata: {name: base-2}
 spec: {template: {spec: {region: south}}}
+---
+kind: ClusterClass
+spec:
+  infrastructure:
+    templateRef: {name: base-2}
`,
	},
}

// checkTemplateEdit falls back on Cluster API's contract, by which templates are immutable, where no pack knows better.
func checkTemplateEdit(p *rule.UpdatePass) {
	o := p.Object
	if reportChanges(p, subject.TemplateChange); slices.ContainsFunc(p.Now.Target.Packs.Kinds(o.Group(), o.Kind), (*pack.Kind).KnowsEdits) {
		return
	}
	role, isTemplate := model.RoleOf(o.Group(), o.Kind)
	isInfrastructure := role == model.InfraMachine || role == model.InfraCluster
	if !isTemplate || !isInfrastructure || model.IsUpstream(o.Group(), o.Kind) || len(subject.ChangeOf(p).Faults) > 0 {
		return
	}
	if changed := firstDifference(p.Old.Value, o.Value, contract.TemplateSpec); changed != nil {
		p.Report(rule.ValueOf(o, changed), "providers refuse changes to the spec of an existing %s; %s", o.Kind, subject.UseNewName)
	}
}

var removedInUse = &rule.Rule{
	ID:       "removed-in-use",
	Severity: finding.Error,
	Update:   checkRemovedInUse,
	Doc: rule.Doc{
		Summary: "A change removes a class, a worker class or a variable that a Cluster still uses.",
		Details: "The update is refused, or the Clusters stop reconciling. A cluster stores a variable's default in each " +
			"Cluster, so that\n" +
			"counts as a use.",
		Before: `
kind: ClusterClass
spec:
  variables:
  - name: image
    required: false
    schema: {openAPIV3Schema: {type: string, default: toy-linux}}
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
        valueFrom: {variable: image}
`,
		Example: `
 kind: ClusterClass
+spec:
+  variables:
+  - name: image
+    required: false
+    schema: {openAPIV3Schema: {type: string, default: toy-linux-2}}
+  patches:
+  - name: example
+    definitions:
+    - selector:
+        apiVersion: infrastructure.cluster.x-k8s.io/v1beta2
+        kind: ToyMachineTemplate
+        matchResources: {controlPlane: true}
+      jsonPatches:
+      - op: add
+        path: /spec/template/spec/image
+        valueFrom: {variable: image}
-spec: {variables: null, patches: null}
`,
	},
}

func checkRemovedInUse(p *rule.UpdatePass) {
	eachUpdateFault(subject.StillInUse, explainUpdate)(p)
	switch {
	case p.Object.Is("Cluster"):
		checkRemovedClass(p)
	case p.Object.Is("ClusterClass") && p.IsChange():
		checkRemovedVariables(p)
	}
}

func checkRemovedClass(p *rule.UpdatePass) {
	if !p.Now.ResolveClass(p.Object).Missing {
		return
	}
	if old := p.Base.ResolveClass(p.Old).Object; old != nil && old.Name == model.ViewOf(p.Object.Value).String(model.ClassNamePath) {
		p.Report(rule.ClassNameOf(p.Object), "this change removes ClusterClass %q, which a cluster refuses while this Cluster uses it",
			old.Name)
	}
}

func checkRemovedVariables(p *rule.UpdatePass) {
	class := p.Now.Written(p.Object)
	for _, variable := range p.Base.Written(p.Old).Variables {
		if class.Variable(variable.Name) != nil || class.DiscoversVariables() {
			continue
		}
		at, scope := rule.KeyOf(p.Object, subject.VariablesPath), subject.VariablesPath.Child(variable.Name)
		if setting, defaulted := usersOf(p.Update, variable); setting != nil {
			p.Report(at, "this change removes the variable %q, which is still set by %s",
				variable.Name, text.List(setting, rule.MostClustersNamed)).About(scope)
		} else if defaulted != nil {
			p.Report(at, "this change removes the variable %q, whose default a cluster has stored in %s; "+
				"they stop reconciling until it is removed there too", variable.Name, text.List(defaulted, rule.MostClustersNamed)).
				About(scope).As(finding.Warning)
		}
	}
}

// usersOf names the Clusters that set a variable and are not reported themselves, and the unchanged ones that hold its default.
func usersOf(u rule.Update, variable *model.Variable) (setting, defaulted []string) {
	hasDefault := variable.Schema != nil && variable.Schema.Default.Object != nil
	for _, cluster := range u.Now.Users(u.Object) {
		sets := slices.ContainsFunc(model.VariableEntries(cluster.Value), func(entry manifest.Path) bool {
			return manifest.String(cluster.Value, entry.Child("name")) == variable.Name
		})
		before := u.Base.Counterpart(cluster, u.Now.Units)
		if sets && !u.IsReported(cluster) {
			setting = append(setting, cluster.Name)
		} else if !sets && hasDefault && before != nil && before.Digest() == cluster.Digest() {
			defaulted = append(defaulted, cluster.Name)
		}
	}
	return setting, defaulted
}

func reportChanges(p *rule.UpdatePass, wanted subject.UpdateTopic) {
	for _, o := range subject.ChangeOf(p).Objections {
		switch {
		case o.Topic != wanted:
		case o.Generated != nil:
			if i := o.Trial.ReportObjection(p.Reporter, o.Generated, o.Objection); i != nil {
				i.Cluster, i.Suppressible = p.Object, true
			}
		default:
			i := p.Report(o.PlaceIn(p.Object), "%s", o.Words)
			o.Qualify(i)
			subject.OfferPackFix(i, p.Object, o.Fix)
		}
	}
}
