package newcluster

import (
	"maps"
	"regexp"
	"slices"

	"k8s.io/apimachinery/pkg/runtime"

	"github.com/capi-ls/capi-ls/internal/cluster/model"
	"github.com/capi-ls/capi-ls/internal/deploy/build"
	"github.com/capi-ls/capi-ls/internal/syntax/manifest"
)

var substitutable = regexp.MustCompile(`\$[${]`)

// Varied returns the text of a Cluster with other variables, and with another version unless that is empty. A null takes a variable out.
func Varied(cluster *build.Object, variables map[string]any, version string) string {
	value, list := runtime.DeepCopyJSON(cluster.Value), model.TopologyPath.Child("variables").InHub()
	entries := slices.DeleteFunc(manifest.List(value, list), func(entry any) bool {
		_, isGiven := variables[manifest.String(entry, manifest.P("name"))]
		return isGiven
	})
	for _, name := range manifest.Keys(variables) {
		if variables[name] != nil {
			entries = append(entries, map[string]any{"name": name, "value": variables[name]})
		}
	}
	if manifest.Delete(value, list); len(entries) > 0 {
		manifest.Set(value, list, entries)
	}
	if version != "" {
		manifest.Set(value, model.VersionPath(cluster), version)
	}
	return substitutable.ReplaceAllString(manifest.JSON(value), "$$$0") + "\n"
}

// TextFor returns the text of a Cluster with a setting, less the variables that the class does not declare.
func (t *Trials) TextFor(cluster *build.Object, setting Setting) string {
	variables := maps.Clone(setting.Variables)
	for _, name := range manifest.Keys(variables) {
		if t.class.Variable(name) == nil {
			variables[name] = nil
		}
	}
	for _, entry := range manifest.List(cluster.Value, model.TopologyPath.Child("variables").InHub()) {
		if name := manifest.String(entry, manifest.P("name")); t.class.Variable(name) == nil {
			variables[name] = nil
		}
	}
	return Varied(cluster, variables, setting.Version)
}
