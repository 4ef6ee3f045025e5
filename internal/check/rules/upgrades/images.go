package upgrades

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"k8s.io/apimachinery/pkg/util/version"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"

	"github.com/capi-ls/capi-ls/internal/check/analysis"
	"github.com/capi-ls/capi-ls/internal/check/finding"
	"github.com/capi-ls/capi-ls/internal/check/node"
	"github.com/capi-ls/capi-ls/internal/check/rule"
	"github.com/capi-ls/capi-ls/internal/check/subject"
	"github.com/capi-ls/capi-ls/internal/cluster/model"
	"github.com/capi-ls/capi-ls/internal/cluster/topology"
	"github.com/capi-ls/capi-ls/internal/deploy/build"
	"github.com/capi-ls/capi-ls/internal/input/contract"
	"github.com/capi-ls/capi-ls/internal/syntax/manifest"
	"github.com/capi-ls/capi-ls/internal/syntax/placeholder"
)

// image is a string of an infrastructure object that may name what its Machines boot, with the versions that it has in it.
type image struct {
	path     manifest.Path
	versions []namedVersion
}

// namedVersion is something like a Kubernetes version in a name. patch is -1 if it has none.
type namedVersion struct {
	minor, patch int
	// isLabelled marks one that follows a word such as k8s.
	isLabelled bool
}

var (
	imageKey      = regexp.MustCompile(`(?i)image|^ami|^template$`)
	versionInName = regexp.MustCompile(`(?i)(?:(kube|kubernetes|k8s|node)[-_:.]?v?|^v?|[^a-z\d.]v?)1[-._]([2-9]\d)(?:[-._](\d\d?))?(?:\D|$)`)
)

func imagesIn(object node.Traced) (images []image) {
	spec := manifest.Path{"spec"}
	if manifest.Has(object.Value, contract.TemplateSpec) {
		spec = contract.TemplateSpec
	}
	manifest.Walk(manifest.Map(object.Value, spec), spec, func(path manifest.Path, value any) {
		name, _ := value.(string)
		if !strings.Contains(name, "1") || !slices.ContainsFunc(path[len(spec):], imageKey.MatchString) || !object.IsKnownAt(path) ||
			placeholder.IsUnknown(name) {
			return
		}
		found := image{path: slices.Clone(path)}
		for _, match := range versionInName.FindAllStringSubmatch(name, -1) {
			named := namedVersion{patch: -1, isLabelled: match[1] != ""}
			named.minor, _ = strconv.Atoi(match[2]) // the pattern matches digits
			if patch, err := strconv.Atoi(match[3]); err == nil {
				named.patch = patch
			}
			found.versions = append(found.versions, named)
		}
		if found.versions != nil {
			images = append(images, found)
		}
	})
	return images
}

func isMachineInfrastructure(role model.Role) bool {
	return role == model.InfraMachine || role == model.InfraMachinePool
}

// writtenMachines returns the infrastructure of an owner's Machines, if it is in the workspace.
func writtenMachines(refs []model.Ref, resolve func(build.Referent) build.Resolution) (found []node.Traced) {
	for _, ref := range refs {
		if isMachineInfrastructure(ref.Role) {
			if object := resolve(ref.Referent).Object; object != nil {
				found = append(found, node.AsWritten(object))
			}
		}
	}
	return found
}

// generatedMachines returns the infrastructure of the Machines of one part of a topology, or with nil of all. It leaves out the
// workers if any of them is held at an older version.
func generatedMachines(t *subject.Trial, part *topology.Part) (found []node.Traced) {
	isHeld := func(path manifest.Path) bool {
		return path.Last() == clusterv1.ClusterTopologyDeferUpgradeAnnotation ||
			path.Last() == clusterv1.ClusterTopologyHoldUpgradeSequenceAnnotation
	}
	holdsWorkers := slices.ContainsFunc(manifest.Expand(t.Cluster.Value, workerAnnotations), isHeld)
	for _, object := range t.Objects {
		if object.Slot != nil && isMachineInfrastructure(object.Slot.Role) && (part == nil || object.Part == part) && !object.External &&
			!object.Empty && (!holdsWorkers || object.TopologyPart == model.ControlPlanePart) {
			found = append(found, node.AsGenerated(t, object))
		}
	}
	return found
}

var workerAnnotations = manifest.P("spec.topology.workers.*.*.metadata.annotations.*")

// installsKubernetes are signs of a script that brings its own kubelet, whatever the image has.
var installsKubernetes = []string{"dl.k8s.io", "pkgs.k8s.io", "kubelet=", "kubelet-1", "kubelet-$", "kubernetes-release", "install-kubeadm"}

var imageVersion = &rule.Rule{
	ID:       "image-version",
	Severity: finding.Warning,
	Objects:  []rule.Check{node.Each(checkImages)},
	Update:   checkKeptImages,
	Doc: rule.Doc{
		Summary: "The name of a machine image has another Kubernetes version than its Machines.",
		Details: "kubeadm and the kubelet come from the image, so the node fails to join, or runs the old version under the new\n" +
			"one's name. Without a base the rule compares minor versions, for kubeadm, unless a script installs Kubernetes.\n" +
			"With one, it also finds any name that keeps the old version when the version moves.",
		Example: `
 kind: ToyMachineTemplate
 spec:
   template:
     spec:
-      image: ubuntu-2404-kube-v1.33.5
+      image: ubuntu-2404-kube-v1.34.1
`,
	},
}

// checkImages finds an image that is named after another minor than its Machines get. kubeadm takes the binaries from the image.
func checkImages(p *rule.Pass, n *node.Node) {
	for _, use := range n.Uses {
		var machines []node.Traced
		if use.Owner != nil {
			machines = writtenMachines(p.Refs(use.Owner), func(wanted build.Referent) build.Resolution { return p.Resolve(use.Owner, wanted) })
		} else if n.Trial != nil && n.Trial.Cluster != nil { // a real Cluster may name another image than a made-up one
			machines = generatedMachines(n.Trial, n.Generated.Part)
		}
		// Without a word before it, a version far from Kubernetes' is more likely the image's own.
		const nearby = 3
		isOther := func(v namedVersion) bool {
			return v.isLabelled || v.patch >= 0 && max(v.minor-use.Minor, use.Minor-v.minor) <= nearby
		}
		for _, object := range machines {
			for _, found := range imagesIn(object) {
				at := slices.IndexFunc(found.versions, isOther)
				if at < 0 || !n.IsKubeadm || slices.ContainsFunc(found.versions, func(v namedVersion) bool { return v.minor == use.Minor }) ||
					slices.ContainsFunc(installsKubernetes, n.ScriptsMention) || n.RunsUnseenScript() {
					continue
				}
				use.Explain(node.ReportIn(p.Reporter, object, node.Spot{Path: found.path}, "",
					"this image is named after Kubernetes 1.%d, but its Machines have version 1.%d, and get kubeadm and the kubelet from it",
					found.versions[at].minor, use.Minor))
			}
		}
	}
}

func (v namedVersion) is(other *version.Version) bool {
	return v.minor == int(other.Minor()) && (v.patch < 0 || v.patch == int(other.Patch()))
}

// checkKeptImages finds an image that still has the old version in its name, when a change moves the version.
func checkKeptImages(p *rule.UpdatePass) {
	at, old := rule.VersionOf(p.Object), rule.VersionOf(p.Old)
	if at.Text() == old.Text() || placeholder.IsUnknown(at.Text()+old.Text()) {
		return
	}
	from, fromErr := version.ParseGeneric(old.Text())
	to, toErr := version.ParseGeneric(at.Text())
	if fromErr != nil || toErr != nil {
		return
	}
	resolve := func(wanted build.Referent) build.Resolution { return p.Now.Resolve(p.Object.Unit, wanted) }
	machines := writtenMachines(p.Now.Refs(p.Object), resolve)
	var cluster *build.Object
	if analysis.HasTopology(p.Object) {
		if s := p.Now.Simulate(p.Object); s.Result != nil {
			cluster, machines = p.Object, generatedMachines(&subject.Trial{Result: s.Result, Class: s.Class, Cluster: p.Object}, nil)
		}
	}
	for _, object := range machines {
		for _, found := range imagesIn(object) {
			names := func(wanted *version.Version) bool {
				return slices.ContainsFunc(found.versions, func(v namedVersion) bool { return v.is(wanted) })
			}
			if names(from) && !names(to) {
				i := node.ReportIn(p.Reporter, object, node.Spot{Path: found.path}, "",
					"the version moves from %s to %s, but this image is still named after the old one", old.Text(), at.Text())
				i.Relate(at, "the Kubernetes version").Suppressible, i.Cluster = true, cluster
			}
		}
	}
}
