package analysis

import (
	"reflect"
	"slices"

	"k8s.io/apimachinery/pkg/runtime"

	"github.com/capi-ls/capi-ls/internal/build"
	"github.com/capi-ls/capi-ls/internal/manifest"
	"github.com/capi-ls/capi-ls/internal/model"
	"github.com/capi-ls/capi-ls/internal/shape"
)

// The Cluster's webhook writes the defaults of variables into the Cluster. No file shows them, and a server-side apply leaves them there.

var clusterVariables = model.TopologyPath.Child("variables").InHub()

// StoredDefault is a variable that holds, whole or in part, a default which the Cluster's class no longer gives.
type StoredDefault struct {
	Name  string
	Value any
	// IsDeclared is false if the class no longer has the variable.
	IsDeclared bool
}

// StoredDefaults returns the variables that have another value after a change than they would have in a new Cluster.
func (a *Analysis) StoredDefaults(cluster *build.Object, base *Analysis, old *build.Object) (found []StoredDefault) {
	class, oldClass := a.ClassOf(cluster), base.ClassOf(old)
	if class == nil || oldClass == nil || class.Prepared == oldClass.Prepared {
		return nil
	}
	for _, was := range oldClass.Variables {
		written, wasSet := variableOf(old, was.Name)
		value, isSet := variableOf(cluster, was.Name)
		if was.Schema == nil || wasSet != isSet || !wasSet && was.Schema.Default.Object == nil {
			continue
		}
		kept := withDefaults(was.Schema, written, wasSet)
		if isSet {
			kept = withUnwritten(value, kept, written)
		}
		is := class.Variable(was.Name)
		if is == nil && !isSet && !class.DiscoversVariables() ||
			is != nil && is.Schema != nil && !reflect.DeepEqual(withDefaults(is.Schema, kept, true), withDefaults(is.Schema, value, isSet)) {
			found = append(found, StoredDefault{was.Name, kept, is != nil})
		}
	}
	return found
}

// WithStored returns a Cluster as the management cluster has it, with some stored defaults written out.
func WithStored(cluster *build.Object, defaults ...StoredDefault) *build.Object {
	value := runtime.DeepCopyJSON(cluster.Value)
	for _, stored := range defaults {
		entries := manifest.List(value, clusterVariables)
		if at := indexOfVariable(entries, stored.Name); at >= 0 {
			manifest.Set(entries[at].(map[string]any), manifest.Path{"value"}, stored.Value)
		} else {
			manifest.Set(value, clusterVariables, append(entries, map[string]any{"name": stored.Name, "value": stored.Value}))
		}
	}
	return cluster.WithValue(value)
}

func indexOfVariable(entries []any, name string) int {
	return slices.IndexFunc(entries, func(entry any) bool { return manifest.String(entry, manifest.Path{"name"}) == name })
}

func variableOf(cluster *build.Object, name string) (value any, isSet bool) {
	entries := manifest.List(cluster.Value, clusterVariables)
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
