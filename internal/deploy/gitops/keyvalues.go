package gitops

import (
	"fmt"
	"strings"
	"sync"

	"github.com/capi-ls/capi-ls/internal/base/digest"
	"github.com/capi-ls/capi-ls/internal/deploy/helm"
	"github.com/capi-ls/capi-ls/internal/deploy/origin"
	"github.com/capi-ls/capi-ls/internal/input/workspace"
	"github.com/capi-ls/capi-ls/internal/syntax/manifest"
	"github.com/capi-ls/capi-ls/internal/syntax/placeholder"
)

// Reference names a ConfigMap or a Secret in the namespace of a Flux object.
type Reference struct{ Kind, Name string }

// KeyValues is a ConfigMap, a Secret or a Kustomization's own variables. Of a Secret it holds only the keys.
type KeyValues struct {
	Reference
	Namespace string
	// Inputs are the files that the object is made from.
	Inputs []*workspace.File

	values map[string]string
	at     origin.Finder
	// hidden has a digest of each value that is not kept.
	hidden map[string]digest.Sum
	// parsed keeps the results of Values, each a func() *helm.Values.
	parsed sync.Map
}

// ReadKeyValues returns the variables of a ConfigMap or a Secret, and nil for any other object.
// A build takes a Secret's data out, so stateOf gives some text that changes whenever the value of a key does.
func ReadKeyValues(object *manifest.Object, at origin.Finder, stateOf func(key string) string) *KeyValues {
	if object.APIVersion != "v1" || object.Kind != "ConfigMap" && object.Kind != "Secret" {
		return nil
	}
	k := &KeyValues{Reference: Reference{object.Kind, object.Name}, Namespace: object.Namespace, at: at.Under("data")}
	k.values, k.hidden = map[string]string{}, map[string]digest.Sum{}
	for _, field := range []string{"data", "stringData"} {
		for name, value := range manifest.Map(object.Value, manifest.Path{field}) {
			// SOPS leaves the keys readable.
			if k.values[name] = fmt.Sprint(value); object.Kind == "Secret" || strings.HasPrefix(k.values[name], "ENC[") {
				k.hidden[name], k.values[name] = digest.Of(k.values[name], stateOf(name)), placeholder.StandIn("${"+name+"}")
			}
		}
	}
	return k
}

// KeyValuesIn returns the ConfigMaps and the Secrets of a file, as they are written.
func KeyValuesIn(file *workspace.File) []*KeyValues {
	if !file.Mentions(workspace.KeyValues) {
		return nil
	}
	return workspace.Derive(file, func(file *workspace.File) (found []*KeyValues) {
		EachObject(file, func(object *manifest.Object, at origin.Finder) {
			if k := ReadKeyValues(object, at, func(string) string { return "" }); k != nil {
				k.Inputs, found = []*workspace.File{file}, append(found, k)
			}
		})
		return found
	})
}

// Fingerprint differs between two objects whose hidden value of a key does. The object may be nil.
func (k *KeyValues) Fingerprint(key string) string {
	if k == nil {
		return ""
	}
	sum := k.hidden[key]
	return string(sum[:])
}

// Values returns the values that a source takes from a ConfigMap, or nil if it lacks the key. The result is the same each time.
func (k *KeyValues) Values(source ValuesSource) *helm.Values {
	content, has := k.values[source.Key]
	if !has || placeholder.IsWhollyUnknown(content) && source.Assign == nil {
		return nil
	}
	use := fmt.Sprintf("%q %q %t", source.Key, source.TargetPath, source.IsLiteral)
	entry, _ := k.parsed.LoadOrStore(use, sync.OnceValue(func() *helm.Values {
		at := k.at.Under(source.Key)
		if source.Assign != nil {
			return source.Assign(Unknown(content), at)
		}
		// A generator takes the text from a file of its own.
		if file := at(nil).File; file != nil && strings.TrimSpace(file.Text) == strings.TrimSpace(content) {
			return ParseValues(content, origin.InFile(file))
		}
		return ParseValues(content, at.Embedded(0))
	}))
	return entry.(func() *helm.Values)()
}
