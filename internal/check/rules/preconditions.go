package rules

import (
	"slices"
	"strings"

	addonsv1 "sigs.k8s.io/cluster-api/api/addons/v1beta2"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"

	"github.com/capi-ls/capi-ls/internal/check/finding"
	"github.com/capi-ls/capi-ls/internal/cluster/model"
	"github.com/capi-ls/capi-ls/internal/cluster/topology"
	"github.com/capi-ls/capi-ls/internal/deploy/build"
	"github.com/capi-ls/capi-ls/internal/embedded/nodetext"
	"github.com/capi-ls/capi-ls/internal/syntax/manifest"
	"github.com/capi-ls/capi-ls/internal/syntax/placeholder"
	"github.com/capi-ls/capi-ls/internal/syntax/shape"
	"github.com/capi-ls/capi-ls/internal/syntax/text"
)

// The rules in this file find what a cluster accepts, and a controller then cannot work with.

func isHidden(s string) bool { return nodetext.IsOpaque(s) || strings.HasPrefix(s, "ENC[") }

func checkResourceSecrets(p *pass) {
	if p.object.Kind != "ClusterResourceSet" {
		return
	}
	for _, resource := range manifest.Expand(p.object.Value, manifest.P("spec.resources.*")) {
		if p.stringAt(resource.Child("kind")) != "Secret" {
			continue
		}
		secret, inUnit := p.Secret(p.object, p.stringAt(resource.Child("name")))
		if secret == nil || secret.Type == string(addonsv1.ClusterResourceSetSecretType) || isHidden(secret.Type) {
			continue
		}
		i := p.report(p.at(resource.Child("name")), "Secret %q has the type %s, and a ClusterResourceSet applies only those of type %s",
			secret.Name, secret.Type, addonsv1.ClusterResourceSetSecretType)
		if !inUnit {
			i.as(finding.Warning)
		}
	}
}

var secretSources = []manifest.Path{manifest.P("files.*.contentFrom.secret"), manifest.P("users.*.passwdFrom.secret")}

func checkSecretKeys(p *pass, n *node) {
	from := p.object
	if n.isPatchable || n.trial != nil && n.trial.cluster == nil {
		return
	}
	for _, pattern := range secretSources {
		for _, source := range manifest.Expand(n.value, n.spec.Child(pattern...)) {
			key := n.stringAt(source.Child("key"))
			secret, _ := p.Secret(from, n.stringAt(source.Child("name")))
			// An empty Secret is there to be filled by something else.
			if secret == nil || secret.Keys == nil || slices.Contains(secret.Keys, key) || key == "" || isHidden(key) ||
				slices.ContainsFunc(secret.Keys, isHidden) || !n.isKnownAt(source) {
				continue
			}
			p.reportIn(n.traced, spotIn{path: source.Child("key")}, text.Nearest(key, secret.Keys),
				"Secret %q has no key %q, so no Machine gets bootstrap data; it has %s", secret.Name, key, text.List(secret.Keys, mostInputsShown))
		}
	}
}

const capacityPrefix = "capacity.cluster-autoscaler.kubernetes.io/"

// lacksCapacity returns the annotations without which the autoscaler cannot grow a group from zero, given its machine template's kind.
func (f *facts) lacksCapacity(annotations map[string]any, group, kind string) (missing []string) {
	if annotations[clusterv1.AutoscalerMinSizeAnnotation] != "0" || slices.ContainsFunc(manifest.Keys(annotations), placeholder.IsUnknown) {
		return nil
	}
	template := f.Catalog().Kind(group, kind)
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

func checkScaleFromZero(p *pass) {
	if !p.object.Is("MachineDeployment") && !p.object.Is("MachineSet") || !p.has(minSizePath) || !p.object.IsWholeAt(annotationsPath) {
		return
	}
	template, _ := p.follow(p.object, model.InfraMachine)
	if missing := p.lacksCapacity(manifest.Map(p.object.Value, annotationsPath), template.Group, template.Kind); missing != nil {
		p.report(p.at(minSizePath), noCapacity, template.Kind, strings.Join(missing, " and "))
	}
}

func checkGeneratedScaleFromZero(p trialPass, object *topology.Object) {
	if object.Slot != nil || object.Kind() != "MachineDeployment" || p.trial.cluster == nil || !manifest.Has(object.Value, minSizePath) {
		return
	}
	template := p.trial.class.Slot(object.TopologyPart, object.Worker, model.InfraMachine)
	if missing := p.lacksCapacity(manifest.Map(object.Value, annotationsPath), template.Group, template.Kind); missing != nil {
		inCluster, inClass := object.Setting(minSizePath)
		at := p.trial.inCluster(inCluster)
		if at.text() == "" {
			at = p.trial.inClass(p.trial.class.View.Path(inClass))
		}
		p.report(at, noCapacity, template.Kind, strings.Join(missing, " and "))
	}
}

// checkSharedObjects finds an object, other than a template, that two owners name. Each would have to be its controller.
func checkSharedObjects(p *pass) {
	if !p.object.Is("Cluster") && !p.object.Is("Machine") && !p.object.Is("MachinePool") {
		return
	}
	for _, ref := range p.Refs(p.object) {
		if ref.Template || ref.Role == model.ClassRole || ref.Role == model.ClusterRole {
			continue
		}
		owned := p.Resolve(p.object, ref.Referent).Object
		if owned == nil || owned.Unit != p.object.Unit {
			continue
		}
		owners := p.Referrers(owned, p.object.Kind)
		first := slices.IndexFunc(owners, func(owner *build.Object) bool { return owner.Unit == p.object.Unit })
		if first >= 0 && !placeholder.MayEqual(owners[first].Name, p.object.Name) && owners[first].Namespace == p.object.Namespace {
			p.report(p.at(ref.NamePath), "%s %q already belongs to %s %q, and can have only one owner, so this %[3]s never comes up",
				owned.Kind, owned.Name, p.object.Kind, owners[first].Name).relate(NameOf(owners[first]), "its other owner")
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

// checkSharedPlaceholders reads the text, since different defaults make the values differ until someone sets the variable.
func checkSharedPlaceholders(p *textPass) {
	if uses := p.file.Expansion.Uses; len(uses) < 2 {
		return
	}
	for _, object := range p.unit.Objects {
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

func reportSharedPlaceholders(p *textPass, object *build.Object, paths []manifest.Path, noun string) {
	first := map[string]placeholder.Use{}
	for _, path := range paths {
		at := object.Locate(path)
		uses := p.file.Expansion.UsesIn(at.Node.Span)
		if len(uses) == 0 || uses[0].Name == "" || strings.Trim(at.Node.Span.In(p.file.Text), `"'`) != uses[0].Source.In(p.file.Text) {
			continue
		}
		use := uses[0]
		if earlier, isRepeated := first[use.Name]; !isRepeated {
			first[use.Name] = use
		} else if earlier.Source != use.Source {
			p.report(valueOf(object, path), "${%s} fills %s, which must differ; setting it makes them the same", use.Name, noun).
				relate(inText(p.file, earlier.Source), "its other use").Suppressible = true
		}
	}
}
