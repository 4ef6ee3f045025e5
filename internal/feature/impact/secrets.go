package impact

import (
	"slices"

	"github.com/capi-ls/capi-ls/internal/check/credential"
	"github.com/capi-ls/capi-ls/internal/cluster/model"
	"github.com/capi-ls/capi-ls/internal/cluster/topology"
	"github.com/capi-ls/capi-ls/internal/syntax/manifest"
	"github.com/capi-ls/capi-ls/internal/syntax/placeholder"
)

// secrets is what one Cluster's comparison must not show. A credential is found in two ways: by its text, wherever that is copied,
// and by the patches that read it, since those may encode it.
type secrets struct{ credential.Set }

// secrets adds, to the credentials among the workspace's variables, those that the Cluster's own files and class have.
func (p *pair) secrets(inVariables *credential.Set) *secrets {
	s, sides := &secrets{}, []*source{&p.before, &p.after}
	s.AddSet(inVariables)
	for _, side := range sides {
		for _, object := range side.inputs {
			if s.AddObject(object, nil); object.Is("ClusterClass") {
				s.AddClass(side.Written(object))
			}
		}
	}
	for _, side := range sides {
		if side.cluster != nil {
			s.AddCluster(side.cluster.Value)
		}
	}
	return s
}

// writtenFromSecrets returns where some operations have written in a generated object, in the form in which it is stored.
func writtenFromSecrets(object *topology.Object, stored map[string]any, operations map[string]bool) (paths []manifest.Path) {
	for _, write := range object.Writes {
		if !operations[write.Operation.Path.String()] {
			continue
		}
		path := object.FromTemplate(write.Path)
		if manifest.String(stored, apiVersionPath) != object.APIVersion() {
			paths = append(paths, inHub(object.Kind(), path)...)
		} else {
			paths = append(paths, path)
		}
	}
	return paths
}

// inHub returns the places in v1beta2 that hold what lies at a path in v1beta1.
func inHub(kind string, path manifest.Path) (paths []manifest.Path) {
	moved, move := model.ToV1Beta2(kind, path)
	if move != nil && move.Change == model.ToArgs {
		moved = moved[:len(move.New)] // the argument's index in the list is not known
	}
	if moved != nil {
		paths = append(paths, moved)
	}
	for _, inner := range model.Moves(kind) {
		if inner.New != nil && inner.Old.Under(path) {
			paths = append(paths, inner.New)
		}
	}
	return paths
}

// sentence returns a note as it may be shown.
func (s *secrets) sentence(note string) string { return placeholder.Restore(s.InMessage(note, false)) }

// text returns a value or a path as it may be shown: without credentials, and with placeholders as the author wrote them.
func (s *secrets) text(text string) string { return placeholder.Restore(s.InValue(text)) }

// value is text for a value at a path. All that lies under secretPaths is hidden.
func (s *secrets) value(value any, path manifest.Path, secretPaths []manifest.Path) any {
	switch value := value.(type) {
	case nil:
		return nil
	case []any:
		items := make([]any, len(value))
		for i, item := range value {
			items[i] = s.value(item, path.Index(i), secretPaths)
		}
		return items
	case map[string]any:
		if slices.ContainsFunc(secretPaths, path.Under) {
			return credential.Hidden
		}
		fields := make(map[string]any, len(value))
		for key, child := range value {
			fields[s.text(key)] = s.value(child, path.Child(key), secretPaths)
		}
		return fields
	}
	text, isString := value.(string)
	switch {
	case slices.ContainsFunc(secretPaths, path.Under), !isString && s.IsIn(value):
		return credential.Hidden
	case isString:
		return s.text(text)
	}
	return value
}
