package patches

import (
	"regexp"
	"slices"
	"strings"

	"github.com/capi-ls/capi-ls/internal/check/finding"
	"github.com/capi-ls/capi-ls/internal/check/rule"
	"github.com/capi-ls/capi-ls/internal/check/subject"
	"github.com/capi-ls/capi-ls/internal/cluster/model"
	"github.com/capi-ls/capi-ls/internal/cluster/release"
	"github.com/capi-ls/capi-ls/internal/cluster/topology"
	"github.com/capi-ls/capi-ls/internal/input/contract"
	"github.com/capi-ls/capi-ls/internal/syntax/manifest"
	"github.com/capi-ls/capi-ls/internal/syntax/shape"
	"github.com/capi-ls/capi-ls/internal/syntax/text"
)

var patchDropped = &rule.Rule{
	ID:       "patch-dropped",
	Severity: finding.Warning,
	Objects:  []rule.Check{subject.EachOperation(subject.DroppedTarget, explainDroppedTarget), subject.EachGenerated(checkPatchedNetworking)},
	Doc: rule.Doc{
		Summary: "A patch writes outside the part of the template that reaches the generated object.",
		Details: "Only `/spec/template/spec`, and the labels and annotations under `/spec/template/metadata`, are kept. The rest\n" +
			"is dropped, and nothing fails. From v1.11 on, a v1beta1 control plane's `clusterConfiguration.networking` is dropped too,\n" +
			"and that can stop the Cluster reconciling: kube-apiserver 1.34 refuses the controller's next apply.",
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
-        path: /spec/image
+        path: /spec/template/spec/image
         value: toy-linux
`,
	},
}

func explainDroppedTarget(p *rule.Pass, o subject.Operation) {
	i := p.Report(p.At(o.Path.Child("path")), "this is dropped silently: only /spec/template/spec, "+
		"and the labels and annotations under /spec/template/metadata, reach the generated object")
	if running := p.Target().Release; !running.Has(release.PatchedMetadata) {
		i.Rewording("this is dropped silently: in Cluster API %s only /spec/template/spec reaches the generated object", running)
	}
	advisePath(p, i, o.Operation)
}

var patchPath = &rule.Rule{
	ID:       "patch-path",
	Severity: finding.Warning,
	Objects: []rule.Check{
		subject.EachOperation(subject.UnknownTarget, explainUnknownTarget),
		subject.EachEvent(topology.MissingPath, explainMissingPath),
		subject.EachGeneratedFault(subject.PatchedPath, explainPatchedPath),
	},
	Doc: rule.Doc{
		Summary: "A patch's path is not in the schema of what it patches, or needs a key that the template does not have.",
		Details: "The class and the Cluster are accepted, and then the topology fails to reconcile. `add` needs the parent " +
			"to exist, and\n" +
			"`replace` and `remove` need the key itself. It is a warning on a class alone, and an error once a " +
			"Cluster runs into it.",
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
-      - op: replace
+      - op: add
         path: /spec/template/spec/image
         value: toy-linux
`,
	},
}

func explainUnknownTarget(p *rule.Pass, o subject.Operation) {
	patched := o.Definition.Kind
	if !slices.ContainsFunc(o.Definition.Slots, (*model.Slot).StaysTemplate) {
		patched = "the " + contract.GeneratedKind(patched) + " made from this template"
	}
	_, depth := shape.Descend(o.Root, o.Target)
	advisePath(p, p.Report(p.At(o.Path.Child("path")), "%s has no %s", patched, o.Target[:depth+1].Pointer()), o.Operation)
}

// advisePath says how a path that is not in the schema was probably meant, and reports whether it is such a path.
func advisePath(p *rule.Pass, i *rule.Issue, o *model.Operation) bool {
	root, target := model.PatchSchema(p.Catalog(), o.Definition, false), o.Target
	parent, depth := shape.Descend(root, target)
	if root == nil || depth == len(target) {
		return false
	}
	offer := func(path manifest.Path) bool {
		isKept := slices.ContainsFunc(p.Target().Release.KeptByPatching(), path.Overlaps)
		if !subject.Reaches(root, path) || len(path) <= len(contract.TemplateSpec) || !isKept {
			return false
		}
		i.Adding("; did you mean %s?", path.Pointer()).
			Fix(rule.Unsafe, "Change the path to "+path.Pointer(), rule.Replace(i.At.Object, o.Path.Child("path"), path.Pointer()))
		return true
	}
	inV1Beta2, moved := model.ToV1Beta2(o.Definition.Kind, target)
	inV1Beta1, _ := model.ToV1Beta1(o.Definition.Kind, target)
	near := text.Nearest(target[depth], shape.FieldNames(parent))
	isArgumentList := moved != nil && moved.Change == model.ToArgs
	isInMapValue := parent.Type == "string" && depth > 1 && shape.At(root, target[:depth-1]).AdditionalProperties != nil
	switch {
	case isArgumentList && parent.Type == "array":
		i.Adding("; in v1beta2 %s is a list, so add {name: %s, value: ...} at %s/-", target[depth-1], target[depth], target[:depth].Pointer())
	case parent.Type == "array":
		i.Adding("; %s is a list, which a patch can only extend, at /- or /0", target[depth-1])
	case isArgumentList && target.Last() == "-":
		i.Adding("; in v1beta1 %s is a map", target[depth-1])
	case moved != nil && inV1Beta2 != nil && offer(inV1Beta2), offer(inV1Beta1):
	case near != "" && offer(slices.Concat(target[:depth], manifest.Path{near}, target[depth+1:])):
	case isInMapValue && offer(target[:depth-1].Child(strings.Join(target[depth-1:], "/"))):
		i.Adding(" A slash in a key is written ~1")
	case offer(contract.TemplateSpec.Child(target[1:]...)), offer(contract.TemplateSpec.Child(target[min(2, len(target)):]...)):
	case target.Under(contract.TemplateSpec):
		for _, name := range shape.FieldNames(parent) { // a level may be left out, such as kubeadmConfigSpec
			if parent.Properties[name].AdditionalProperties == nil && offer(slices.Concat(target[:depth], manifest.Path{name}, target[depth:])) {
				break
			}
		}
	}
	return true
}

var templateInValue = &rule.Rule{
	ID:       "template-in-value",
	Severity: finding.Warning,
	Objects:  []rule.Check{subject.EachOperation(subject.TemplateInLiteral, explainTemplateInLiteral), checkUnrendered},
	Doc: rule.Doc{
		Summary: "A Go template stands under a patch's `value`, or in a template object.",
		Details: "Only `valueFrom.template` and `enabledIf` are rendered, so the braces reach the generated object as text.",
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
-        value: toy-{{ .builtin.controlPlane.version }}
+        valueFrom:
+          template: toy-{{ .builtin.controlPlane.version }}
`,
	},
}

func explainTemplateInLiteral(p *rule.Pass, o subject.Operation) {
	p.Report(p.At(subject.UnrenderedIn(p.OwnClass(), o.Operation)),
		"value is never rendered, so the braces reach the cluster as text; use valueFrom.template").
		Fix(rule.Unsafe, "Move it to valueFrom.template", rule.ToBlockText(p.Object, o.Path.Child("value"), manifest.P("valueFrom.template")))
}

var readsBuiltin = regexp.MustCompile(`\{\{[^}]*\.builtin\.(cluster|controlPlane|machineDeployment|machinePool)\.`)

// checkUnrendered finds a patch's Go template in a template object, where nothing renders it.
func checkUnrendered(p *rule.Pass) {
	if _, isTemplate := p.TemplateRole(); !isTemplate {
		return
	}
	manifest.Walk(manifest.Map(p.Object.Value, contract.TemplateSpec), slices.Clone(contract.TemplateSpec),
		func(path manifest.Path, value any) {
			if source := manifest.String(value, nil); !strings.Contains(source, ".builtin.") || !readsBuiltin.MatchString(source) {
				return
			}
			if _, supplier := p.Supplier(p.Object, path); supplier == nil || supplier.Target.Last() == "-" {
				p.Report(p.At(slices.Clone(path)), "a %s is never rendered, so the braces reach the cluster as text; "+
					"write this value in a patch's valueFrom.template", p.Object.Kind)
			}
		})
}
