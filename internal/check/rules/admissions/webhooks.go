package admissions

import (
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/capi-ls/capi-ls/internal/check/finding"
	"github.com/capi-ls/capi-ls/internal/check/rule"
	"github.com/capi-ls/capi-ls/internal/check/subject"
	"github.com/capi-ls/capi-ls/internal/cluster/admission"
	"github.com/capi-ls/capi-ls/internal/cluster/model"
	"github.com/capi-ls/capi-ls/internal/syntax/gotemplate"
	"github.com/capi-ls/capi-ls/internal/syntax/manifest"
	"github.com/capi-ls/capi-ls/internal/syntax/placeholder"
	"github.com/capi-ls/capi-ls/internal/syntax/text"
)

var invalidReference = &rule.Rule{
	ID:       "invalid-reference",
	Severity: finding.Error,
	Objects: []rule.Check{
		subject.EachRefusal(subject.AboutReference, explainRefusedReference),
		subject.EachReference(subject.IncompleteRef, explainIncompleteRef),
	},
	Doc: rule.Doc{
		Summary: "A reference is not well formed, or is not allowed where it stands.",
		Details: "The webhook refuses the object. A ClusterClass may refer only to kinds that end in `Template`. A v1beta1 reference\n" +
			"that lacks `apiVersion`, `kind` or `name` may be accepted, but no controller can follow it.",
		Example: `
 kind: ClusterClass
 spec:
   infrastructure:
     templateRef:
       apiVersion: infrastructure.cluster.x-k8s.io/v1beta2
-      kind: ToyCluster
+      kind: ToyClusterTemplate
       name: base
`,
	},
}

// explainRefusedReference gives way to the check of the reference itself, which has a fix.
func explainRefusedReference(p *rule.Pass, r subject.Refusal) {
	subject.ReportWebhook(p, r.Fault).Suppressible = true
}

var invalidPatch = &rule.Rule{
	ID:       "invalid-patch",
	Severity: finding.Error,
	Objects:  []rule.Check{subject.EachRefusal(subject.AboutPatch, explainPatch), rule.ForKind("ClusterClass", checkEmptyPatches)},
	Doc: rule.Doc{
		Summary: "A patch has a path, an index, a value source or a Go template that is not allowed.",
		Details: "The webhook refuses the class. A path starts with `/spec`, only `add` may name an index and only 0, and " +
			"Helm's functions\n" +
			"such as `toYaml` do not exist. A patch with an empty list of definitions is accepted, and then no Cluster reconciles.",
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
-        path: /spec/template/spec/kubeadmConfigSpec/preKubeadmCommands/1
+        path: /spec/template/spec/kubeadmConfigSpec/preKubeadmCommands/-
         value: sync
`,
	},
}

func explainPatch(p *rule.Pass, r subject.Refusal) {
	if !p.Has(r.Path) {
		r.Path = manifest.Present(p.Object.Value, r.Path)
	}
	i := subject.ReportWebhook(p, r.Fault)
	switch {
	case r.Path.Last() == "variable":
		i.About(r.Path.Parent().Parent())
	case r.Code == admission.TemplateSyntax:
		if span, isBroken := gotemplate.ParseErrorSpan(p.StringAt(r.Path)); isBroken && strings.Contains(p.StringAt(r.Path), "\n") {
			i.At.Inside = &span
			i.Rewording("the Go template does not parse: %s", r.Args[0])
		}
	}
}

var invalidTaint = &rule.Rule{
	ID:       "invalid-taint",
	Severity: finding.Error,
	Objects:  []rule.Check{subject.EachRefusal(subject.AboutTaints, explainTaints)},
	Doc: rule.Doc{
		Summary: "A taint has a key that is reserved, or stands where taints are not supported.",
		Details: "The webhook refuses the object. A MachinePool shares the Machine's spec, but takes no taints.",
		Example: `
 kind: MachinePool
 spec:
   template:
     spec:
       clusterName: dev
-      taints:
-      - {key: batch, effect: NoSchedule, propagation: Always}
`,
	},
}

func explainTaints(p *rule.Pass, r subject.Refusal) {
	i := subject.ReportWebhook(p, r.Fault)
	if r.Type == field.ErrorTypeForbidden && p.Object.Is("MachinePool") && r.Path.Last() == "taints" {
		i.Rewording("a MachinePool shares the Machine's spec, but refuses taints; set them in its bootstrap config or its provider's pool").
			OfferRemoval(rule.Unsafe, r.Path)
	}
}

var clusterNameMismatch = &rule.Rule{
	ID:       "cluster-name-mismatch",
	Severity: finding.Error,
	Objects:  []rule.Check{subject.EachRefusal(subject.ClusterNamesDiffer, explainClusterNames)},
	Doc: rule.Doc{
		Summary: "`spec.clusterName` and the `clusterName` in the Machine template differ.",
		Details: "The webhook refuses the object.",
		Example: `
 kind: MachineDeployment
 spec:
   clusterName: dev
   template:
     spec:
-      clusterName: prod
+      clusterName: dev
`,
	},
}

func explainClusterNames(p *rule.Pass, _ subject.Refusal) {
	name, inner := p.StringAt(subject.ClusterNamePath), p.StringAt(subject.MachinesClusterNamePath)
	p.Report(p.At(subject.MachinesClusterNamePath), "the Machines' clusterName %q differs from spec.clusterName %q", inner, name).
		About(subject.ClusterNamePath).Relate(p.At(subject.ClusterNamePath), "spec.clusterName").OfferValue(name)
}

var unknownWorkerClass = &rule.Rule{
	ID:       "unknown-worker-class",
	Severity: finding.Error,
	Objects:  []rule.Check{subject.EachRefusal(subject.UnknownWorkerClass, explainWorkerClass)},
	Doc: rule.Doc{
		Summary: "A Cluster's worker names a class that its ClusterClass does not have.",
		Details: "The webhook refuses the Cluster.",
		Example: `
 kind: Cluster
 spec:
   topology:
     workers:
       machineDeployments:
-      - {class: wroker, name: spot}
+      - {class: worker, name: spot}
`,
	},
}

func explainWorkerClass(p *rule.Pass, r subject.Refusal) {
	class, name, part, other := p.OwnClass(), p.StringAt(r.Path), model.DeploymentPart, model.PoolPart
	if slices.Contains(r.Path, other.List().Last()) {
		part, other = other, part
	}
	workers := class.WorkerNames(part)
	if slices.ContainsFunc(workers, func(worker string) bool { return placeholder.MayEqual(worker, name) }) {
		return
	}
	i := p.Report(p.At(r.Path), "ClusterClass %q has no %s class %q", class.Object.Name, part.Kind(), name).
		Relate(rule.KeyOf(class.Object, manifest.P("spec").Child(part.List()...)), "its %s classes", part.Kind())
	if slices.Contains(class.WorkerNames(other), name) {
		i.Adding("; that is a %s class", other.Kind())
	} else if i.Suggest(name, workers) == "" && workers != nil {
		i.Adding("; it has %s", text.List(workers, 5))
	}
}

var invalidVersion = &rule.Rule{
	ID:       "invalid-version",
	Severity: finding.Error,
	Objects: []rule.Check{subject.EachRefusal(subject.AboutVersion, subject.ExplainWebhook),
		subject.EachRefusal(subject.VersionNotInClass, explainClassVersion)},
	Doc: rule.Doc{
		Summary: "A Kubernetes version is not a full semantic version, or is not among those that the class allows.",
		Details: "The webhook refuses the object.",
		Example: `
 kind: Cluster
 spec:
   topology:
-    version: v1.34
+    version: v1.34.1
`,
	},
}

func explainClassVersion(p *rule.Pass, r subject.Refusal) {
	class, list := p.OwnClass().Object, manifest.P("spec.kubernetesVersions")
	if manifest.HoldsUnknown(manifest.List(class.Value, list)) {
		return
	}
	var versions []string
	for _, version := range manifest.List(class.Value, list) {
		versions = append(versions, manifest.String(version, nil))
	}
	p.Report(p.At(r.Path), "ClusterClass %q allows the versions %s, not %q", class.Name, text.List(versions, 6), p.StringAt(r.Path)).
		Relate(rule.KeyOf(class, list), "the versions that it allows")
}

var patchSelector = &rule.Rule{
	ID:       "patch-selector",
	Severity: finding.Error,
	Objects:  []rule.Check{subject.EachRefusal(subject.AboutPatchSelector, explainPatchSelector)},
	Doc: rule.Doc{
		Summary: "A patch's selector matches none of the class's templates.",
		Details: "The webhook refuses the class. `apiVersion` and `kind` must equal those of a reference exactly, for every part that\n" +
			"`matchResources` names.",
		Example: `
 kind: ClusterClass
 spec:
   patches:
   - name: example
     definitions:
     - selector:
         apiVersion: infrastructure.cluster.x-k8s.io/v1beta2
-        kind: ToyClusterTemplate
+        kind: ToyMachineTemplate
         matchResources: {controlPlane: true}
       jsonPatches:
       - op: add
         path: /spec/template/spec/image
         value: toy-linux
`,
	},
}

// explainPatchSelector says which part of a selector keeps it from matching.
func explainPatchSelector(p *rule.Pass, r subject.Refusal) {
	selector := r.Path[:len(manifest.P("spec.patches.*.definitions.*.selector"))]
	i := subject.ReportWebhook(p, r.Fault).About(selector)
	i.Suppressible = true
	for _, part := range model.WorkerParts {
		name, workers := p.StringAt(r.Path), p.OwnClass().WorkerNames(part)
		isName := r.Path.Under(selector.Child("matchResources", string(part)+"Class", "names", "*"))
		if isName && !strings.Contains(name, "*") && !slices.Contains(workers, name) {
			i.Rewording("this ClusterClass has no %s class %q", part.Kind(), name).Suggest(name, workers)
			return
		}
	}
	adviseSelectedType(p, i, selector)
}

func adviseSelectedType(p *rule.Pass, i *rule.Issue, selector manifest.Path) {
	var kinds []string
	kind, apiVersion := p.StringAt(selector.Child("kind")), p.StringAt(selector.Child("apiVersion"))
	for _, slot := range p.OwnClass().Slots {
		if !slot.SelectedBy(manifest.Map(p.Object.Value, selector.Child("matchResources"))) || slices.Contains(kinds, slot.Kind) {
			continue
		}
		kinds = append(kinds, slot.Kind)
		if slot.Kind == kind && slot.APIVersion != apiVersion {
			i.At = p.At(selector.Child("apiVersion"))
			i.Rewording("the selector matches nothing: the class refers to %s as %s", kind, slot.APIVersion).
				Relate(p.AtKey(slot.Path), "the reference").OfferValue(slot.APIVersion)
			return
		}
	}
	if kinds != nil && !slices.Contains(kinds, kind) {
		i.At = p.At(selector.Child("kind"))
		i.Rewording("the selector matches nothing: matchResources takes %s, not %q", text.List(kinds, 4), kind)
		for _, offered := range kinds {
			i.OfferValue(offered)
		}
	}
}

func explainIncompleteRef(p *rule.Pass, ref subject.Reference) {
	p.Report(p.AtKey(ref.Path), "%s needs %s", ref.Path.Last(), text.List(ref.Lacking, len(ref.Lacking)))
}

var variableSchema = &rule.Rule{
	ID:       "variable-schema",
	Severity: finding.Error,
	Objects:  []rule.Check{subject.EachRefusal(subject.AboutVariableSchema, subject.ExplainWebhook)},
	Doc: rule.Doc{
		Summary: "A ClusterClass variable has a name, a schema, a default or a CEL rule that is not valid.",
		Details: "The webhook refuses the class.",
		Example: `
 kind: ClusterClass
 spec:
   variables:
   - name: image
     required: false
     schema:
-      openAPIV3Schema: {type: string, default: 12}
+      openAPIV3Schema: {type: string, default: toy-linux-12}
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
	},
}

var invalidHealthCheck = &rule.Rule{
	ID:       "invalid-health-check",
	Severity: finding.Error,
	Objects:  []rule.Check{subject.EachRefusal(subject.AboutHealthCheck, subject.ExplainWebhook)},
	Doc: rule.Doc{
		Summary: "A health check has a timeout or a limit that is not allowed, or is enabled with nothing to check.",
		Details: "The webhook refuses the object.",
		Example: `
 kind: MachineHealthCheck
 spec:
   checks:
-    nodeStartupTimeoutSeconds: 10
+    nodeStartupTimeoutSeconds: 600
`,
	},
}

var invalidKubeadmConfig = &rule.Rule{
	ID:       "invalid-kubeadm-config",
	Severity: finding.Error,
	Objects:  []rule.Check{subject.EachRefusal(subject.AboutKubeadmConfig, subject.ExplainWebhook)},
	Doc: rule.Doc{
		Summary: "A kubeadm configuration contradicts itself, as with two files at one path, or a file with two sources.",
		Details: "The webhook refuses the object.",
		Example: `
 apiVersion: bootstrap.cluster.x-k8s.io/v1beta2
 kind: KubeadmConfig
 metadata: {name: edge}
 spec:
   files:
   - {path: /etc/motd, content: hello}
-  - {path: /etc/motd, content: again}
+  - {path: /etc/issue, content: again}
`,
	},
}

var invalidRollout = &rule.Rule{
	ID:       "invalid-rollout",
	Severity: finding.Error,
	Objects:  []rule.Check{subject.EachRefusal(subject.AboutRollout, subject.ExplainWebhook)},
	Doc: rule.Doc{
		Summary: "A rollout or remediation strategy could never make progress, or has a limit that is not well formed.",
		Details: "The webhook refuses the object.",
		Example: `
 kind: MachineDeployment
 spec:
   rollout:
     strategy:
       type: RollingUpdate
-      rollingUpdate: {maxSurge: 0, maxUnavailable: 0}
+      rollingUpdate: {maxSurge: 1, maxUnavailable: 0}
`,
	},
}

var invalidSelector = &rule.Rule{
	ID:       "invalid-selector",
	Severity: finding.Error,
	Objects:  []rule.Check{subject.EachRefusal(subject.AboutSelector, subject.ExplainWebhook)},
	Doc: rule.Doc{
		Summary: "A label selector is not well formed, or does not match the object's own Machine template.",
		Details: "The webhook refuses the object.",
		Example: `
 kind: MachineDeployment
 spec:
   selector:
-    matchLabels: {group: other}
+    matchLabels: {group: general}
   template:
     metadata:
       labels: {group: general}
`,
	},
}

var invalidNetwork = &rule.Rule{
	ID:       "invalid-network",
	Severity: finding.Error,
	Objects:  []rule.Check{subject.EachRefusal(subject.AboutNetwork, subject.ExplainWebhook)},
	Doc: rule.Doc{
		Summary: "A CIDR block or an address is not well formed.",
		Details: "The webhook refuses the object.",
		Example: `
 kind: Cluster
 spec:
   clusterNetwork:
     pods:
-      cidrBlocks: [192.168.0.0/33]
+      cidrBlocks: [192.168.0.0/16]
`,
	},
}

var invalidReplicas = &rule.Rule{
	ID:       "invalid-replicas",
	Severity: finding.Error,
	Objects:  []rule.Check{subject.EachRefusal(subject.AboutReplicas, subject.ExplainWebhook)},
	Doc: rule.Doc{
		Summary: "A number of replicas is not allowed, as an even one is not for a control plane with stacked etcd.",
		Details: "The webhook refuses the object.",
		Example: `
 apiVersion: controlplane.cluster.x-k8s.io/v1beta2
 kind: KubeadmControlPlane
 metadata: {name: edge}
 spec:
-  replicas: 2
+  replicas: 3
   version: v1.34.1
   machineTemplate:
     spec:
       infrastructureRef: {apiGroup: infrastructure.cluster.x-k8s.io, kind: ToyMachineTemplate, name: base}
`,
	},
}

var invalidSpec = &rule.Rule{
	ID:       "invalid-spec",
	Severity: finding.Error,
	Objects:  []rule.Check{subject.EachRefusal(subject.AboutOtherFields, subject.ExplainWebhook)},
	Doc: rule.Doc{
		Summary: "One of Cluster API's webhooks refuses the object, for a reason that no other rule covers.",
		Details: "The message is the webhook's own, on the field that it names.",
		Example: `
 apiVersion: cluster.x-k8s.io/v1beta2
 kind: Cluster
 metadata: {name: edge}
 spec:
   paused: true
+  topology: {classRef: {name: base}, version: v1.34.1}
`,
	},
}
