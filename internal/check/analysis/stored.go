package analysis

import (
	"reflect"
	"slices"

	"k8s.io/apimachinery/pkg/runtime"

	"github.com/capi-ls/capi-ls/internal/cluster/model"
	"github.com/capi-ls/capi-ls/internal/deploy/build"
	"github.com/capi-ls/capi-ls/internal/syntax/manifest"
	"github.com/capi-ls/capi-ls/internal/syntax/shape"
)

// The Cluster's webhook writes the defaults of variables into the Cluster. No file shows them, and a server-side apply leaves them there.

// StoredDefault is a variable that holds, whole or in part, a default which the Cluster's class no longer gives.
type StoredDefault struct {
	Name  string
	Value any
	// List is where the Cluster has the variable: among its own, or among the overrides of its control plane or of a worker.
	List manifest.Path
	// IsDeclared is false if the class no longer has the variable.
	IsDeclared bool
}

var clusterVariables = model.TopologyPath.Child("variables").InHub()

// StoredDefaults returns the variables that have another value after a change than they would have in a new Cluster.
func (a *Analysis) StoredDefaults(cluster *build.Object, base *Analysis, old *build.Object) (found []StoredDefault) {
	class, oldClass := a.ClassOf(cluster), base.ClassOf(old)
	if class == nil || oldClass == nil || class.Prepared == oldClass.Prepared {
		return nil
	}
	oldLists, lists := variableLists(old), variableLists(cluster)
	for _, owner := range manifest.Keys(lists) {
		if oldLists[owner] == nil {
			continue
		}
		oldEntries, entries := manifest.List(old.Value, oldLists[owner]), manifest.List(cluster.Value, lists[owner])
		for _, was := range oldClass.Variables {
			written, wasSet := variableIn(oldEntries, was.Name)
			value, isSet := variableIn(entries, was.Name)
			// An override gets the defaults of its properties, but is never added.
			if was.Schema == nil || wasSet != isSet || !wasSet && (owner != "" || was.Schema.Default.Object == nil) {
				continue
			}
			kept := withDefaults(was.Schema, written, wasSet)
			if isSet {
				kept = withUnwritten(value, kept, written)
			}
			is := class.Variable(was.Name)
			if is == nil && !isSet && !class.DiscoversVariables() ||
				is != nil && is.Schema != nil && !reflect.DeepEqual(withDefaults(is.Schema, kept, true), withDefaults(is.Schema, value, isSet)) {
				found = append(found, StoredDefault{was.Name, kept, lists[owner], is != nil})
			}
		}
	}
	return found
}

// variableLists returns the places of a Cluster's lists of variables, by a name for their owner that a change keeps.
// That of the Cluster's own list is "".
func variableLists(cluster *build.Object) map[string]manifest.Path {
	lists := map[string]manifest.Path{"": clusterVariables}
	for _, entry := range model.VariableEntries(cluster.Value) {
		if list := entry.Parent(); !list.Equal(clusterVariables) {
			part := list.Parent().Parent()
			lists[part.Parent().Last()+"/"+manifest.String(cluster.Value, part.Child("name"))] = list
		}
	}
	return lists
}

// AsStored returns a changed Cluster with the old defaults that it keeps of the variables which its class still has, and their names.
func (a *Analysis) AsStored(cluster *build.Object, base *Analysis, old *build.Object) (stored *build.Object, names []string) {
	for _, kept := range a.StoredDefaults(cluster, base, old) {
		if kept.IsDeclared {
			cluster, names = WithStored(cluster, kept), append(names, kept.Name)
		}
	}
	return cluster, slices.Compact(slices.Sorted(slices.Values(names)))
}

// WithStored returns a Cluster with a stored default written out.
func WithStored(cluster *build.Object, stored StoredDefault) *build.Object {
	value := runtime.DeepCopyJSON(cluster.Value)
	entries := manifest.List(value, stored.List)
	if at := indexOfVariable(entries, stored.Name); at >= 0 {
		manifest.Set(entries[at].(map[string]any), manifest.Path{"value"}, stored.Value)
	} else {
		manifest.Set(value, stored.List, append(entries, map[string]any{"name": stored.Name, "value": stored.Value}))
	}
	return cluster.WithValue(value)
}

func indexOfVariable(entries []any, name string) int {
	return slices.IndexFunc(entries, func(entry any) bool { return manifest.String(entry, manifest.Path{"name"}) == name })
}

func variableIn(entries []any, name string) (value any, isSet bool) {
	if at := indexOfVariable(entries, name); at >= 0 {
		value, _ = manifest.Get(entries[at], manifest.Path{"value"})
		return value, true
	}
	return nil, false
}

func withDefaults(schema *shape.Schema, value any, isSet bool) any {
	if !isSet {
		value = schema.Default.Object
	}
	value = runtime.DeepCopyJSONValue(value)
	shape.Default(schema, value)
	return value
}

// withUnwritten adds to a new value the keys of the stored one that the old file did not write. A list is replaced whole.
func withUnwritten(value, stored, written any) any {
	fields, storedFields, writtenFields := manifest.Map(value, nil), manifest.Map(stored, nil), manifest.Map(written, nil)
	if fields == nil || storedFields == nil {
		return value
	}
	merged := runtime.DeepCopyJSON(fields)
	for key, inStored := range storedFields {
		inValue, isSet := fields[key]
		if _, wasSet := writtenFields[key]; isSet {
			merged[key] = withUnwritten(inValue, inStored, writtenFields[key])
		} else if !wasSet {
			merged[key] = inStored
		}
	}
	return merged
}
