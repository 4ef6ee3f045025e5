package topology

import (
	"maps"
	"slices"

	utiljson "k8s.io/apimachinery/pkg/util/json"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	runtimehooksv1 "sigs.k8s.io/cluster-api/api/runtime/hooks/v1alpha1"

	"github.com/capi-ls/capi-ls/internal/cluster/model"
	"github.com/capi-ls/capi-ls/internal/syntax/gotemplate"
	"github.com/capi-ls/capi-ls/internal/syntax/manifest"
	"github.com/capi-ls/capi-ls/internal/syntax/placeholder"
)

// data is what the patches of one part can read.
type data struct {
	values  map[string]any
	floats  map[string]any           // the same as a Go template sees it, made on first use
	entries map[string]model.HubPath // where the Cluster sets each variable
}

func (g *generation) newData(global *data, part *Part, written []clusterv1.ClusterVariable, own []runtimehooksv1.Variable) *data {
	d := &data{values: map[string]any{}, entries: map[string]model.HubPath{}}
	list, builtins := part.InCluster.Child("variables"), map[string]any{}
	if global != nil {
		d.values, d.entries, list = maps.Clone(global.values), maps.Clone(global.entries), list.Child("overrides")
		maps.Copy(builtins, manifest.Map(global.values, manifest.Path{model.Builtin}))
	}
	for _, variable := range own {
		var value any
		_ = utiljson.Unmarshal(variable.Value.Raw, &value) // no bytes are a null
		d.values[variable.Name] = value
	}
	maps.Copy(builtins, manifest.Map(d.values, manifest.Path{model.Builtin}))
	d.values[model.Builtin] = builtins
	for i, variable := range written {
		d.entries[variable.Name] = list.Index(i)
	}
	// The placeholders go back in, so that whatever reads one is seen to be unknown.
	for _, standIn := range g.cluster.StandIns {
		for i, variable := range written {
			if value := list.Index(i).Child("value"); standIn.Hub.Under(value) {
				manifest.Set(d.values, manifest.Path{variable.Name}.Child(standIn.Hub[len(value):]...), standIn.Text)
			}
		}
		if standIn.Hub.Matches(part.InCluster.Child("replicas")) {
			manifest.Set(builtins, manifest.Path{string(part.TopologyPart), "replicas"}, standIn.Text)
		}
	}
	return d
}

// forTemplates returns the values with every number a float64, as upstream's JSON round trip leaves them.
func (d *data) forTemplates(private bool) map[string]any {
	if private {
		return manifest.Map(withFloats(d.values), nil)
	}
	if d.floats == nil {
		d.floats = manifest.Map(withFloats(d.values), nil)
	}
	return d.floats
}

func withFloats(value any) any {
	switch value := value.(type) {
	case int64:
		return float64(value)
	case []any:
		items := make([]any, len(value))
		for i, item := range value {
			items[i] = withFloats(item)
		}
		return items
	case map[string]any:
		fields := make(map[string]any, len(value))
		for key, field := range value {
			fields[key] = withFloats(field)
		}
		return fields
	}
	return value
}

// unknownAbove returns the placeholder that a path leads into, or "".
func (d *data) unknownAbove(path manifest.Path) string {
	present := manifest.Present(d.values, path)
	if value := manifest.String(d.values, present); len(present) < len(path) && placeholder.IsWhollyUnknown(value) {
		return value
	}
	return ""
}

// decidedByUnknown reports whether an unknown value can change a template's output in more than the text that it prints as.
func (d *data) decidedByUnknown(template *gotemplate.Template) bool {
	return slices.ContainsFunc(template.Reads, func(read gotemplate.Read) bool {
		if d.unknownAbove(read.Path) != "" {
			return true
		}
		return read.Use != gotemplate.Printed && slices.ContainsFunc(manifest.Expand(d.values, read.Path), func(path manifest.Path) bool {
			value, _ := manifest.Get(d.values, path)
			if read.Use == gotemplate.Computed {
				return manifest.HoldsUnknown(value)
			}
			return placeholder.IsWhollyUnknown(manifest.String(value, nil))
		})
	})
}

// builtinSources says where a Cluster sets the builtins that are not a worker's or the control plane's own.
var builtinSources = []struct{ builtin, source string }{
	{"cluster.name", "metadata.name"}, {"cluster.metadata", "metadata"}, {"*.version", "spec.topology.version"},
	{"cluster.topology.version", "spec.topology.version"}, {"cluster.network", "spec.clusterNetwork"},
}

// SourceOf returns the v1beta2 path at which the Cluster sets, or would set, what a patch reads at a path. It may be nil.
func (p *Part) SourceOf(read manifest.Path) model.HubPath {
	if len(read) == 0 {
		return nil
	}
	if entry, ok := p.data.entries[read[0]]; ok {
		return entry.Child("value").Child(read[1:]...)
	}
	if read[0] != model.Builtin {
		return model.TopologyPath.Child("variables")
	}
	for _, row := range builtinSources {
		if builtin := manifest.P(row.builtin); read[1:].Under(builtin) {
			return model.Hub(row.source).Child(read[1+len(builtin):]...)
		}
	}
	if len(read) > 2 && read[1] == string(p.TopologyPart) {
		return p.InCluster.Child(read[2:]...)
	}
	return nil
}

// Data returns what the part's patches can read: the variables, and builtin.
func (p *Part) Data() map[string]any { return p.data.values }
