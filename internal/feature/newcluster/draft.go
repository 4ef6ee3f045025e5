package newcluster

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/version"

	"github.com/capi-ls/capi-ls/internal/check/analysis"
	"github.com/capi-ls/capi-ls/internal/cluster/model"
	"github.com/capi-ls/capi-ls/internal/deploy/build"
	"github.com/capi-ls/capi-ls/internal/input/workspace"
	"github.com/capi-ls/capi-ls/internal/provider/builtin"
	"github.com/capi-ls/capi-ls/internal/syntax/gotemplate"
	"github.com/capi-ls/capi-ls/internal/syntax/manifest"
	"github.com/capi-ls/capi-ls/internal/syntax/placeholder"
)

// fallbackVersion is a release of Kubernetes that every Cluster API from v1.10 to v1.14 supports.
const fallbackVersion = "v1.33.0"

// draft is a Cluster whose variables may still change.
type draft struct {
	Request
	class     *analysis.Class
	variables []*variable
}

func newDraft(a *analysis.Analysis, request Request) *draft {
	d := &draft{Request: request, class: a.Class(request.Class)}
	d.Namespace = cmp.Or(d.Namespace, request.Class.Namespace)
	if listed := manifest.List(request.Class.Value, manifest.P("spec.kubernetesVersions")); d.Version == "" && len(listed) > 0 {
		d.Version = manifest.String(listed[len(listed)-1], nil)
	}
	ofOtherClasses, _, _ := strings.Cut(newestVersion(a.OfKind(workspace.CoreGroup, "Cluster")), "+")
	d.Version = cmp.Or(d.Version, newestVersion(a.Users(request.Class)), cmp.Or(ofOtherClasses, fallbackVersion)+d.versionSuffix())
	d.variables = variablesOf(a, d.class)
	return d
}

// versionSuffix is the end of a version in the distribution of Kubernetes that the class's control plane installs.
func (d *draft) versionSuffix() string {
	plane := d.class.Slot(model.ControlPlanePart, "", model.ControlPlane)
	if plane == nil {
		return ""
	}
	return builtin.Of(plane.Kind).VersionSuffix
}

func newestVersion(clusters []*build.Object) (newest string) {
	for _, cluster := range clusters {
		written := manifest.String(cluster.Value, manifest.P("spec.topology.version"))
		parsed, err := version.ParseSemantic(written)
		if err == nil && !placeholder.IsUnknown(written) && (newest == "" || parsed.GreaterThan(version.MustParseSemantic(newest))) {
			newest = written
		}
	}
	return newest
}

var style = manifest.Format{Indent: "  "}

func (d *draft) text() string {
	metadata := manifest.Fields{{Key: "name", Value: asRead(d.Name)}}
	if d.Namespace != "" {
		metadata = append(metadata, manifest.Field{Key: "namespace", Value: asRead(d.Namespace)})
	}
	spec := append(d.network(), manifest.Field{Key: "topology", Value: d.topology()})
	lines := style.Lines(manifest.Fields{
		{Key: "apiVersion", Value: d.Class.APIVersion}, {Key: "kind", Value: "Cluster"},
		{Key: "metadata", Value: metadata}, {Key: "spec", Value: spec},
	})
	lines = append(lines, manifest.Indent(d.variableLines(), strings.Repeat(style.Indent, 2))...)
	return strings.Join(lines, "\n") + "\n"
}

// asRead turns a placeholder that the user gave into its stand-in, which is written out again without quotes.
func asRead(given string) string {
	return placeholder.Expand(given, placeholder.Values{DistrustDefaults: true}).Text
}

// network gives the Cluster the parts of a network that the class's patches read.
func (d *draft) network() manifest.Fields {
	blocks := func(cidr string) manifest.Fields { return manifest.Fields{{Key: "cidrBlocks", Value: []any{cidr}}} }
	network := slices.DeleteFunc(manifest.Fields{
		{Key: "pods", Value: blocks("192.168.0.0/16")}, {Key: "services", Value: blocks("10.96.0.0/12")},
		{Key: "serviceDomain", Value: "cluster.local"},
	}, func(field manifest.Field) bool {
		return !d.reads(manifest.P("builtin.cluster.network").Child(field.Key))
	})
	if len(network) == 0 {
		return nil
	}
	return manifest.Fields{{Key: "clusterNetwork", Value: network}}
}

func (d *draft) reads(variable manifest.Path) bool {
	return slices.ContainsFunc(d.class.Inputs().ByName[model.Builtin], func(e *analysis.Expression) bool {
		return slices.ContainsFunc(e.Reads, func(read gotemplate.Read) bool { return read.Path.Overlaps(variable) })
	})
}

func (d *draft) topology() manifest.Fields {
	topology := append(d.classReference(), manifest.Field{Key: "version", Value: asRead(d.Version)})
	if d.class.Slot(model.ControlPlanePart, "", model.InfraMachine) != nil || d.reads(manifest.P("builtin.controlPlane.replicas")) {
		topology = append(topology, manifest.Field{Key: "controlPlane", Value: manifest.Fields{{Key: "replicas", Value: 3}}})
	}
	var workers manifest.Fields
	prefixes := map[model.TopologyPart]string{model.DeploymentPart: "md", model.PoolPart: "mp"}
	for _, part := range model.WorkerParts {
		var entries []any
		for i, class := range d.class.WorkerNames(part) {
			entries = append(entries, manifest.Fields{
				{Key: "class", Value: class}, {Key: "name", Value: fmt.Sprint(prefixes[part], "-", i)}, {Key: "replicas", Value: 1},
			})
		}
		if entries != nil {
			workers = append(workers, manifest.Field{Key: part.List().Last(), Value: entries})
		}
	}
	if workers != nil {
		topology = append(topology, manifest.Field{Key: "workers", Value: workers})
	}
	return topology
}

func (d *draft) classReference() manifest.Fields {
	nameKey, namespaceKey := "name", "namespace"
	if d.class.View.Old {
		nameKey, namespaceKey = "class", "classNamespace"
	}
	fields := manifest.Fields{{Key: nameKey, Value: d.Class.Name}}
	if own := d.Class.Namespace; own != "" && own != asRead(d.Namespace) {
		fields = append(fields, manifest.Field{Key: namespaceKey, Value: own})
	}
	if d.class.View.Old {
		return fields
	}
	return manifest.Fields{{Key: "classRef", Value: fields}}
}

// variableLines writes the variables that are set, and below them the others as comments.
func (d *draft) variableLines() []string {
	var set, unset []string
	for _, v := range d.variables {
		if v.value != nil {
			set = slices.Concat(set, v.explanation(), v.entry(v.value))
		} else {
			unset = slices.Concat(unset, v.explanation(), manifest.Indent(v.entry(v.suggestion), "# "))
		}
	}
	if d.class.DiscoversVariables() {
		unset = append(unset, "# A runtime extension adds more variables, and may require some.")
	}
	switch {
	case set != nil:
		return slices.Concat([]string{"variables:"}, set, unset)
	case unset != nil:
		return append([]string{"# variables:"}, unset...)
	}
	return nil
}
