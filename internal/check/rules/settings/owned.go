package settings

import (
	"fmt"
	"regexp"

	"github.com/capi-ls/capi-ls/internal/check/analysis"
	"github.com/capi-ls/capi-ls/internal/check/finding"
	"github.com/capi-ls/capi-ls/internal/check/rule"
	"github.com/capi-ls/capi-ls/internal/check/subject"
	"github.com/capi-ls/capi-ls/internal/cluster/model"
	"github.com/capi-ls/capi-ls/internal/input/contract"
	"github.com/capi-ls/capi-ls/internal/input/pack"
	"github.com/capi-ls/capi-ls/internal/syntax/manifest"
	"github.com/capi-ls/capi-ls/internal/syntax/placeholder"
	"github.com/capi-ls/capi-ls/internal/syntax/shape"
)

func forControlPlaneTemplate(run rule.Check) rule.Check {
	return func(p *rule.Pass) {
		if role, _ := p.TemplateRole(); role == model.ControlPlane {
			run(p)
		}
	}
}

// needingVersion returns what is known of a template that the cluster's release of its provider refuses without a version, or nil.
// Such a release writes an empty version into the template, and has a pattern that does not match it.
func needingVersion(p *rule.Pass) *pack.Kind {
	for _, kind := range p.KnownKinds(p.Object.Group(), p.Object.Kind) {
		if kind.NeedsVersion != "" {
			pattern, err := regexp.Compile(shape.Constraints(p.SchemaAt(subject.TemplateVersionPath)).Pattern)
			if err == nil && !pattern.MatchString("") {
				return kind
			}
		}
	}
	return nil
}

var providerQuirk = &rule.Rule{
	ID:       "provider-quirk",
	Severity: finding.Warning,
	Objects:  []rule.Check{forControlPlaneTemplate(checkNeededVersion)},
	Doc: rule.Doc{
		Summary: "A provider's release refuses something that its CRD does not show.",
		Details: "The provider's own webhook causes the refusal. The message gives the evidence; the example is for the " +
			"RKE2 provider's\n" +
			"v0.3.0.",
		Example: `
 apiVersion: controlplane.cluster.x-k8s.io/v1beta1
 kind: RKE2ControlPlaneTemplate
 metadata: {name: edge}
 spec:
   template:
     spec:
       registrationMethod: internal-first
+      version: v1.30.0+rke2r1
`,
	},
}

func checkNeededVersion(p *rule.Pass) {
	if kind := needingVersion(p); kind != nil && !p.Has(subject.TemplateVersionPath) && p.Object.IsWholeAt(subject.TemplateVersionPath) {
		p.Report(p.AtKey(subject.TemplateVersionPath),
			"this release of the provider refuses a template without a version, although the topology overwrites it: %s", kind.Evidence).
			Fix(rule.Unsafe, "Add a version", rule.Insert(p.Object, contract.TemplateSpec,
				manifest.Field{Key: "version", Value: kind.NeedsVersion}))
	}
}

var ownedField = &rule.Rule{
	ID:       "owned-field",
	Severity: finding.Warning,
	Objects: []rule.Check{
		forControlPlaneTemplate(checkPinnedVersion),
		forControlPlaneTemplate(checkOverwrittenFields),
		subject.EachOperation(subject.RestoredTarget, explainRestoredTarget),
	},
	Doc: rule.Doc{
		Summary: "A template or a patch sets a field of the control plane that the topology owns.",
		Details: "The topology overwrites it silently. It owns `version`, the machine template's reference and metadata, " +
			"and whatever the\n" +
			"Cluster or the class sets, such as `replicas`.",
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
-        path: /spec/template/spec/version
-        value: v1.33.0
+        path: /spec/template/spec/kubeadmConfigSpec/format
+        value: cloud-config
`,
	},
}

func checkPinnedVersion(p *rule.Pass) {
	path := subject.TemplateVersionPath
	if pinned := p.StringAt(path); pinned == "" || placeholder.IsUnknown(pinned) || !p.Object.IsWholeAt(path) || p.Schema(p.Object) == nil {
		return
	}
	isNeeded := needingVersion(p) != nil || shape.Requires(p.SchemaAt(contract.TemplateSpec), "version")
	if !isNeeded && !p.UsesPlaceholder(p.Object, path) {
		p.Report(p.AtKey(path), "the topology overwrites this version with the Cluster's spec.topology.version").OfferRemoval(rule.Unsafe, path)
	}
}

// checkOverwrittenFields finds what a control plane template sets in vain, given the classes that use it.
func checkOverwrittenFields(p *rule.Pass) {
	for _, user := range p.Referrers(p.Object, "ClusterClass") {
		class := p.Class(user)
		if plane := subject.ControlPlaneSlot(class); class.Templates[plane] == p.Object {
			checkMachineReference(p, class)
			checkOwnedSettings(p, class)
		}
	}
}

func checkMachineReference(p *rule.Pass, class *analysis.Class) {
	machines := class.Slot(model.ControlPlanePart, "", model.InfraMachine)
	if machines == nil {
		return
	}
	for _, pattern := range model.MachineRefPatterns {
		ref := contract.TemplateSpec.Dot(pattern)
		namePath, kindPath := ref.Child("name"), ref.Child("kind")
		name := p.StringAt(namePath)
		if name == "" || p.StringAt(kindPath) == machines.Kind && placeholder.MayEqual(name, machines.Name) {
			continue
		}
		p.Report(p.At(namePath), "the control plane's Machines come from the class's machineInfrastructure, %s %q, not from this reference",
			machines.Kind, machines.Name).
			About(ref).Relate(rule.ValueOf(class.Object, machines.NamePath), "the class's machine template").
			Fix(rule.Unsafe, fmt.Sprintf("Change to %q", machines.Name),
				rule.Replace(p.Object, kindPath, machines.Kind), rule.Replace(p.Object, namePath, machines.Name))
	}
}

func checkOwnedSettings(p *rule.Pass, class *analysis.Class) {
	for _, owned := range model.OwnedFields {
		if owned.Source == nil {
			continue
		}
		field, parts := contract.TemplateSpec.Child(owned.Path...), []manifest.Path{nil}
		if owned.Always { // metadata is merged key by key
			parts = manifest.Expand(manifest.Map(p.Object.Value, field), manifest.P("*.*"))
		}
		for _, part := range parts {
			path := field.Child(part...)
			own := p.Get(path)
			if own == nil {
				continue
			}
			setter, value := subject.SetterOf(p, class, owned.Source.Child(part...))
			if value != nil && manifest.JSON(value) != manifest.JSON(own) && !manifest.HoldsUnknown([]any{value, own}) {
				p.Report(p.AtKey(path), "the topology overwrites %s with the value from %s %q", path.Last(), setter.Object.Kind,
					setter.Object.Name).
					Relate(setter, "the value that wins").OfferRemoval(rule.Unsafe, path)
			}
		}
	}
}

func explainRestoredTarget(p *rule.Pass, o subject.Operation) {
	owned := subject.RestoredField(p, o.Operation)
	i := p.Report(p.At(o.Path.Child("path")), "this does nothing: the topology restores the control plane's %s after patching", owned.Path).
		Fix(rule.Safe, "Remove the operation", rule.Remove(p.Object, outermostAlone(o.Operation)))
	if !owned.Always {
		setter, _ := subject.SetterOf(p, p.OwnClass(), owned.Source)
		i.Relate(setter, "the value that wins")
	}
}

// outermostAlone returns the operation, or the definition or the patch of which it is the only one, since neither may be left empty.
func outermostAlone(o *model.Operation) manifest.Path {
	switch {
	case len(o.Definition.Operations) > 1:
		return o.Path
	case len(o.Patch.Definitions) > 1:
		return o.Definition.Path
	}
	return o.Patch.Path
}
