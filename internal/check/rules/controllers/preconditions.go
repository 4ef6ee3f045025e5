package controllers

import (
	"slices"
	"strings"

	addonsv1 "sigs.k8s.io/cluster-api/api/addons/v1beta2"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"

	"github.com/capi-ls/capi-ls/internal/check/finding"
	"github.com/capi-ls/capi-ls/internal/check/rule"
	"github.com/capi-ls/capi-ls/internal/check/subject"
	"github.com/capi-ls/capi-ls/internal/cluster/model"
	"github.com/capi-ls/capi-ls/internal/cluster/topology"
	"github.com/capi-ls/capi-ls/internal/deploy/build"
	"github.com/capi-ls/capi-ls/internal/embedded"
	"github.com/capi-ls/capi-ls/internal/syntax/manifest"
	"github.com/capi-ls/capi-ls/internal/syntax/placeholder"
	"github.com/capi-ls/capi-ls/internal/syntax/shape"
)

func isHidden(s string) bool { return embedded.IsOpaque(s) || strings.HasPrefix(s, "ENC[") }

var resourceSetSecret = &rule.Rule{
	ID:       "resource-set-secret",
	Severity: finding.Error,
	Objects:  []rule.Check{checkResourceSecrets},
	Doc: rule.Doc{
		Summary: "A ClusterResourceSet names a Secret whose type is not `addons.cluster.x-k8s.io/resource-set`.",
		Details: "The controller refuses to apply it. The rule looks in the same file, overlay or release. For a Secret in another\n" +
			"file of the folder, it is a warning.",
		Example: `
 apiVersion: addons.cluster.x-k8s.io/v1beta2
 kind: ClusterResourceSet
 metadata: {name: cni}
 spec:
   clusterSelector:
     matchLabels: {cluster.x-k8s.io/cluster-name: dev}
   resources: [{kind: Secret, name: cni}]
 ---
 apiVersion: v1
 kind: Secret
 metadata: {name: cni}
-type: Opaque
+type: addons.cluster.x-k8s.io/resource-set
`,
	},
}

func checkResourceSecrets(p *rule.Pass) {
	if p.Object.Kind != "ClusterResourceSet" {
		return
	}
	for _, resource := range manifest.Expand(p.Object.Value, manifest.P("spec.resources.*")) {
		if p.StringAt(resource.Child("kind")) != "Secret" {
			continue
		}
		secret, inUnit := p.Secret(p.Object, p.StringAt(resource.Child("name")))
		if secret == nil || secret.Type == string(addonsv1.ClusterResourceSetSecretType) || isHidden(secret.Type) {
			continue
		}
		i := p.Report(p.At(resource.Child("name")), "Secret %q has the type %s, and a ClusterResourceSet applies only those of type %s",
			secret.Name, secret.Type, addonsv1.ClusterResourceSetSecretType)
		if !inUnit {
			i.As(finding.Warning)
		}
	}
}

const capacityPrefix = "capacity.cluster-autoscaler.kubernetes.io/"

// lacksCapacity returns the annotations without which the autoscaler cannot grow a group from zero, given its machine template's kind.
func lacksCapacity(p *rule.Pass, annotations map[string]any, group, kind string) (missing []string) {
	if annotations[clusterv1.AutoscalerMinSizeAnnotation] != "0" || slices.ContainsFunc(manifest.Keys(annotations), placeholder.IsUnknown) {
		return nil
	}
	template := p.Catalog().Kind(group, kind)
	if template == nil {
		return nil
	}
	for _, version := range template.Versions {
		if version.Err() != nil {
			return nil
		}
		if capacity, isAllowed := shape.Child(shape.At(version.Schema(), manifest.Path{"status"}), "capacity"); capacity != nil ||
			isAllowed && shape.At(version.Schema(), manifest.Path{"status"}) != nil {
			return nil
		}
	}
	for _, resource := range []string{"cpu", "memory"} {
		if annotations[capacityPrefix+resource] == nil {
			missing = append(missing, capacityPrefix+resource)
		}
	}
	return missing
}

const noCapacity = "at zero Machines the autoscaler cannot tell what a node offers, and never scales up again, " +
	"since a %s reports no capacity; add the annotation %s"

var (
	annotationsPath = manifest.P("metadata.annotations")
	minSizePath     = annotationsPath.Child(clusterv1.AutoscalerMinSizeAnnotation)
)

var scaleFromZero = &rule.Rule{
	ID:       "scale-from-zero",
	Severity: finding.Warning,
	Objects:  []rule.Check{checkScaleFromZero, subject.EachGenerated(checkGeneratedScaleFromZero)},
	Doc: rule.Doc{
		Summary: "The autoscaler may shrink a MachineDeployment to zero, and nothing says what its nodes offer.",
		Details: "With no node to look at, the autoscaler needs `status.capacity` in the machine template, or the annotations for\n" +
			"CPU and memory. The template's CRD tells whether its provider reports a capacity.",
		Example: `
 kind: MachineDeployment
 metadata:
   annotations:
     cluster.x-k8s.io/cluster-api-autoscaler-node-group-min-size: "0"
     cluster.x-k8s.io/cluster-api-autoscaler-node-group-max-size: "8"
+    capacity.cluster-autoscaler.kubernetes.io/cpu: "4"
+    capacity.cluster-autoscaler.kubernetes.io/memory: 16Gi
`,
	},
}

func checkScaleFromZero(p *rule.Pass) {
	if !p.Object.Is("MachineDeployment") && !p.Object.Is("MachineSet") || !p.Has(minSizePath) || !p.Object.IsWholeAt(annotationsPath) {
		return
	}
	template, _ := subject.Follow(p, p.Object, model.InfraMachine)
	if missing := lacksCapacity(p, manifest.Map(p.Object.Value, annotationsPath), template.Group, template.Kind); missing != nil {
		p.Report(p.At(minSizePath), noCapacity, template.Kind, strings.Join(missing, " and "))
	}
}

func checkGeneratedScaleFromZero(p subject.TrialPass, object *topology.Object) {
	if object.Slot != nil || object.Kind() != "MachineDeployment" || p.Trial.Cluster == nil || !manifest.Has(object.Value, minSizePath) {
		return
	}
	template := p.Trial.Class.Slot(object.TopologyPart, object.Worker, model.InfraMachine)
	if missing := lacksCapacity(p.Pass, manifest.Map(object.Value, annotationsPath), template.Group, template.Kind); missing != nil {
		inCluster, inClass := object.Setting(minSizePath)
		at := p.Trial.InCluster(inCluster)
		if at.Text() == "" {
			at = p.Trial.InClass(p.Trial.Class.View.Path(inClass))
		}
		p.Report(at, noCapacity, template.Kind, strings.Join(missing, " and "))
	}
}

var sharedObject = &rule.Rule{
	ID:       "shared-object",
	Severity: finding.Error,
	Objects:  []rule.Check{checkSharedObjects},
	Doc: rule.Doc{
		Summary: "Two Clusters, Machines or MachinePools refer to one object that is no template.",
		Details: "Each makes itself the object's controller, and an object can have only one. The second never comes up.",
		Example: `
 apiVersion: infrastructure.cluster.x-k8s.io/v1beta2
 kind: ToyCluster
 metadata: {name: east}
 spec: {region: north}
 ---
 apiVersion: cluster.x-k8s.io/v1beta2
 kind: Cluster
 metadata: {name: east}
 spec:
   infrastructureRef: {apiGroup: infrastructure.cluster.x-k8s.io, kind: ToyCluster, name: east}
 ---
+apiVersion: infrastructure.cluster.x-k8s.io/v1beta2
+kind: ToyCluster
+metadata: {name: west}
+spec: {region: north}
+---
 apiVersion: cluster.x-k8s.io/v1beta2
 kind: Cluster
 metadata: {name: west}
 spec:
-  infrastructureRef: {apiGroup: infrastructure.cluster.x-k8s.io, kind: ToyCluster, name: east}
+  infrastructureRef: {apiGroup: infrastructure.cluster.x-k8s.io, kind: ToyCluster, name: west}
`,
	},
}

// checkSharedObjects finds an object, other than a template, that two owners name. Each would have to be its controller.
func checkSharedObjects(p *rule.Pass) {
	if !p.Object.Is("Cluster") && !p.Object.Is("Machine") && !p.Object.Is("MachinePool") {
		return
	}
	for _, ref := range p.Refs(p.Object) {
		if ref.Template || ref.Role == model.ClassRole || ref.Role == model.ClusterRole {
			continue
		}
		owned := p.Resolve(p.Object, ref.Referent).Object
		if owned == nil || owned.Unit != p.Object.Unit {
			continue
		}
		owners := p.Referrers(owned, p.Object.Kind)
		first := slices.IndexFunc(owners, func(owner *build.Object) bool { return owner.Unit == p.Object.Unit })
		if first >= 0 && !placeholder.MayEqual(owners[first].Name, p.Object.Name) && owners[first].Namespace == p.Object.Namespace {
			p.Report(p.At(ref.NamePath), "%s %q already belongs to %s %q, and can have only one owner, so this %[3]s never comes up",
				owned.Kind, owned.Name, p.Object.Kind, owners[first].Name).Relate(rule.NameOf(owners[first]), "its other owner")
		}
	}
}

// distinctFields are patterns for the values that must all differ within one object, with what they are.
var distinctFields = []struct {
	noun     string
	patterns []string
}{
	{"the pod and the service network", []string{"spec.clusterNetwork.*.cidrBlocks", "spec.clusterNetwork.*.cidrBlocks.*"}},
	{"two workers' names", []string{"spec.topology.workers.machineDeployments.*.name"}},
	{"two pools' names", []string{"spec.topology.workers.machinePools.*.name"}},
	{"two subnets", []string{"spec.*.subnets.*.cidrBlock", "spec.*.subnets.*.cidrBlocks", "spec.*.subnets.*.cidrBlocks.*"}},
}

var sharedPlaceholder = &rule.Rule{
	ID:       "shared-placeholder",
	Severity: finding.Warning,
	Text:     checkSharedPlaceholders,
	Doc: rule.Doc{
		Summary: "One placeholder fills two fields that must differ.",
		Details: "Different defaults hide the mistake until someone sets the variable. The rule knows the pod and service\n" +
			"networks, the names of a topology's workers, and the ranges of subnets.",
		Example: `
 apiVersion: cluster.x-k8s.io/v1beta2
 kind: Cluster
 metadata: {name: edge}
 spec:
   topology: {classRef: {name: base}, version: v1.34.1}
   clusterNetwork:
     pods:
       cidrBlocks: ["${POD_CIDR:=192.168.0.0/16}"]
     services:
-      cidrBlocks: ["${POD_CIDR:=10.96.0.0/12}"]
+      cidrBlocks: ["${SERVICE_CIDR:=10.96.0.0/12}"]
`,
	},
}

// checkSharedPlaceholders reads the text, since different defaults make the values differ until someone sets the variable.
func checkSharedPlaceholders(p *rule.TextPass) {
	if uses := p.File.Expansion.Uses; len(uses) < 2 {
		return
	}
	for _, object := range p.Unit.Objects {
		for _, fields := range distinctFields {
			var paths []manifest.Path
			for _, pattern := range fields.patterns {
				paths = append(paths, manifest.Expand(object.Value, manifest.P(pattern))...)
			}
			if len(paths) > 1 {
				reportSharedPlaceholders(p, object, paths, fields.noun)
			}
		}
	}
}

func reportSharedPlaceholders(p *rule.TextPass, object *build.Object, paths []manifest.Path, noun string) {
	first := map[string]placeholder.Use{}
	for _, path := range paths {
		at := object.Locate(path)
		uses := p.File.Expansion.UsesIn(at.Node.Span)
		if len(uses) == 0 || uses[0].Name == "" || strings.Trim(at.Node.Span.In(p.File.Text), `"'`) != uses[0].Source.In(p.File.Text) {
			continue
		}
		use := uses[0]
		if earlier, isRepeated := first[use.Name]; !isRepeated {
			first[use.Name] = use
		} else if earlier.Source != use.Source {
			p.Report(rule.ValueOf(object, path), "${%s} fills %s, which must differ; setting it makes them the same", use.Name, noun).
				Relate(rule.InText(p.File, earlier.Source), "its other use").Suppressible = true
		}
	}
}
